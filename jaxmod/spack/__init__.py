"""Spack: the recipes, ready environments, and Spack as a source of stacks.

In: the catalog, and a `Request` or the names of stacks.
Out: `spack_repo/`, a spack.yaml, or a prefix that points to what Spack installed.
Start at `generate.py`, `spack_yaml.py` and `installer.py`, in that order.
"""

import os


def extension_path() -> str:
    """For the `spack.extensions` entry point. Spack calls this on every command, so it imports nothing."""
    return os.path.join(os.path.dirname(__file__), "spack-jaxmod")
