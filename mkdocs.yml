site_name: jaxmod
site_description: Matched JAX, CUDA and cuDNN stacks as Lmod and Tcl modules
docs_dir: site-docs
site_dir: build/manual
theme: {name: readthedocs, highlightjs: false}
validation: {anchors: warn, omitted_files: warn}
nav:
  - index.md
  - Guides: [researcher.md, recipes.md, admin.md, integration.md, mirrors.md, shared.md, site-cuda.md, spack.md, troubleshooting.md]
  - Look-up: [requirements.md, matching.md, modules.md, reference.md, python.md, compatibility.md, figures.md, architecture.md]
