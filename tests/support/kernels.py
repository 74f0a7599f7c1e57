"""A Mosaic GPU kernel, compiled in each order of loading a stack and a cuda module. The other ptxas is a stand-in."""

from jaxmod.base.files import write_file
from jaxmod.verify.probing import PROBE

_KERNEL = f"""
import os, sys
os.environ.update(JAX_PLATFORMS="cpu", JAX_SKIP_CUDA_CONSTRAINTS_CHECK="1")
sys.path.insert(0, {str(PROBE)!r})
import kernels
kernels.compile_for("9.0", kernels.pallas_kernel("mosaic"))
print("compiled")
"""
# XLA passes over a ptxas that is older than 11.8.
_PTXAS = """#!/bin/sh
[ "$1" = --version ] && echo "Cuda compilation tools, release 11.8, V11.8.89"
"""


def other_cuda(directory):
    """The variables that a cuda/11.8 module would set."""
    write_file(directory / "11.8/bin/ptxas", _PTXAS, mode=0o755)
    return {"PATH": f"{directory}/11.8/bin:/usr/bin:/bin", "CUDA_ROOT": f"{directory}/11.8"}


def assert_compiles_in_any_order(modules, directory, use, name, python=None, env=None):
    """`use` is the line that finds the module `name`. With `python`, that is also started with no module."""
    root = other_cuda(directory)["CUDA_ROOT"]
    write_file(directory / "other/oldcuda/11.8", f"#%Module\nprepend-path PATH {root}/bin\nsetenv CUDA_ROOT {root}\n")
    write_file(directory / "kernel.py", _KERNEL)
    orders = [f"module load oldcuda {name} && python", f"module load {name} oldcuda && python"]
    orders += [f"module load oldcuda && {python}"] if python else []
    lines = [f"({order} {directory}/kernel.py)" for order in orders]
    lines.append(f"! (module load {name} oldcuda && JAXMOD_STARTUP=off python {directory}/kernel.py)")
    session = modules.run(use, f"module use {directory}/other", *lines, env=env)
    assert session.stdout.split() == ["compiled"] * len(orders)
