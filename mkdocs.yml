site_name: jaxmod
site_description: Matched JAX, CUDA and cuDNN stacks as Lmod and Tcl modules
docs_dir: site-docs
site_dir: build/manual
theme: {name: readthedocs, highlightjs: false}
validation: {anchors: warn, omitted_files: warn}
nav:
  - index.md
  - Getting started: [tutorial.md, comparison.md, glossary.md]
  - Using JAX: [researcher.md, recipes.md, troubleshooting.md]
  - Running a site: [admin.md, integration.md, mirrors.md, spack.md]
  - Look-up: [reference.md, matching.md, modules.md, python.md, figures.md]
