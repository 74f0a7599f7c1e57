"""The keys of site.yaml, with the text that the manual's reference gives for each."""

SITE_KEYS = {
    "version": "The format of this file: 1.",
    "root": "The directory for the stacks, absolute or relative to this file. Default: as for `--root`.",
    "group": "A Unix group. Any of its members may run `apply` and `gc`.",
    "python": "The stacks' Python: a path, a version, `{module: NAME}` or `managed`. Default: any that fits.",
    "modules": "The names and the directory of the modulefiles.",
    "depends_on": "The site's modules that every stack loads.",
    "env": "Variables that every module sets. `${NAME}` is expanded when a user loads the module.",
    "nodes": "The node classes, by name.",
    "stacks": "The stacks to publish. Each is a name, or a mapping of the keys below.",
    "index": "The main package index, in place of pip's or uv's. `${NAME}` stands for an environment variable.",
    "extra_indexes": "Indexes that are searched before the main one. `${NAME}` works here too.",
    "wheel_folders": "Directories of wheels, or pages of links to them.",
    "library_path": "`false` leaves `LD_LIBRARY_PATH` out of the modules of wheel stacks. Default: true.",
    "keep_days": "How many days `site gc` keeps what is no longer published. Default: 30.",
    "jaxmod_module": "`false` leaves out the `jaxmod` module. Default: true.",
    "title": "The heading of the page that `site docs` writes.",
    "intro": "The site's own text for that page, such as whom to ask for help. A blank line starts a paragraph.",
}
MODULES_KEYS = {
    "name": "A template with `{version}`, `{flavor}`, `{label}`, `{cuda}`, `{cudnn}` and `{python}`.",
    "dir": "Where the modulefiles go. `{arch}` stands for the architecture. Default: `ROOT/modules`.",
    "default": "`true` overrides the default among the site's own modules. `false` sets no default and no aliases.",
    "family": "A name for `family()`. Only one module of a family can be loaded at a time.",
    "conflict": "Modules that cannot be loaded together with a stack.",
}
NODE_KEYS = {
    "gpu": "The model or compute capability: A100, a100-sxm4-80gb, sm_80, 8.0.",
    "gpu_count": "The number of GPUs in one node.",
    "driver": "The NVIDIA driver's version.",
    "target": "x86_64, aarch64 or an archspec target. Default: x86_64 if another class names one, else this machine's.",
    "glibc": "The version of glibc. Default: this machine's.",
    "slurm": "sbatch options for `verify --slurm`. Users' job scripts get only those for nodes, CPUs and memory.",
    "network": "The network that NCCL must use, as NCCL prints it: `IB`, `AWS Libfabric` or `Socket`.",
    "env": "Variables for jobs on these nodes. They override the top-level `env`.",
}
STACK_KEYS = {
    "name": "The full name, such as jax/0.4.28-cuda12.",
    "module": "This stack's own module name, or a template as for `modules.name`.",
    "depends_on": "Modules that this stack loads, after the top-level `depends_on`.",
    "with": "Packages to add: names with optional version bounds, directories or URLs.",
    "requirements": "A requirements.txt or `pyproject.toml[EXTRA]`, or a list of them, relative to this file.",
    "build": "The packages to build from source, by name.",
    "published_before": "The cut-off date for added packages, or `none`. Default: 30 days after the JAX release.",
    "test": "A shell command that must succeed for the stack to pass verification.",
    "description": "The text for `module help` and `module whatis`.",
    "python": "This stack's own Python.",
    "nodes": "The node classes that this stack must run on. Default: all.",
    "cuda": "The site's own CUDA: `{modules: [...]}` or `{prefixes: [...]}`.",
    "cuda_compat": "NVIDIA's forward-compatibility package: its directory, or `{module: NAME}`.",
    "from": "`wheels` or `spack`. Default: wheels.",
    "default": "`true` makes `module load jax` load this stack.",
    "env": "Variables that the module sets. They override a node class's, but `XLA_FLAGS` values are joined.",
    "deprecated": "A message to show at each load, or `true` or `false`.",
    "hidden": "`true` hides the stack from `module avail` and `jaxmod query`. It still loads by name.",
    "library_path": "This stack's own `library_path`.",
    "kernel": "`true` adds ipykernel, and publishes a Jupyter kernel under `ROOT/share/jupyter`.",
}
SLURM_KEYS = ("account", "constraint", "gres", "mem", "nodelist", "nodes", "partition", "qos", "reservation", "time")
"""The usual options of a class. Any other option is allowed too, except those in OWN_SLURM_KEYS."""
OWN_SLURM_KEYS = ("array", "chdir", "error", "output", "parsable", "test-only", "wait", "wrap")
