"""Whether the first `python` on PATH belongs to the loaded module or the active venv."""

from __future__ import annotations

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from jaxmod.diagnose.dependencies import asked_for, own_packages
from jaxmod.diagnose.findings import Finding, finding_for
from jaxmod.diagnose.installation import Installation, examine
from jaxmod.diagnose.origins import module_behind, same_file, stack_holding, unloading
from jaxmod.stack.receipt import RECEIPT, Receipt


class WrongPython(NamedTuple):
    finding: Finding
    stranded: Installation | None = None
    """A venv with no JAX, whose packages were meant to go with the loaded module's. Only a new venv has both."""


def loaded_stack(environ: Mapping[str, str]) -> Receipt | None:
    prefix = environ.get("JAXMOD_PREFIX")
    return stack_holding(f"{prefix}/{RECEIPT}") if prefix else None


def is_under_uv_run(environ: Mapping[str, str]) -> bool:
    return "UV_RUN_RECURSION_DEPTH" in environ


def conda_deactivations(environ: Mapping[str, str]) -> list[str]:
    """One for each level, since the base environment has a python too."""
    # conda's shell function exports CONDA_EXE. mamba's may export MAMBA_EXE, and micromamba's exports neither.
    program = "micromamba"
    if "CONDA_EXE" in environ:
        program = "conda"
    elif "MAMBA_EXE" in environ:
        program = os.path.basename(environ["MAMBA_EXE"])
    stated = environ.get("CONDA_SHLVL", "")
    levels = int(stated) if stated.isdecimal() else 1
    return [f"{program} deactivate" for _ in range(levels)]


def _wrong(message: str, fix: str, *steps: str) -> WrongPython:
    return WrongPython(finding_for("wrong-python", message, fix, command="; ".join(steps), steps=steps))


def _stranded(message: str, venv: Installation) -> WrongPython:
    fix = "An ordinary venv cannot see a module's JAX. Make the venv with `jaxmod venv` instead."
    return WrongPython(finding_for("wrong-python", message, fix), venv)


def activation(venv: str | Path) -> str:
    return shlex.join(["source", f"{venv}/bin/activate"])


def _something_in_front(installation: Installation, meant: str, title: str) -> WrongPython:
    environ, python = installation.environ, installation.python
    if same_file(environ.get("CONDA_PREFIX", "/"), str(installation.prefix)):
        message = f"python is {python}, from a conda environment that comes before {title} on PATH."
        return _wrong(message, "Deactivate the conda environment.", *conda_deactivations(environ))
    if module := module_behind(python, environ):
        message = f"python is {python}, from the module {module}, which was loaded after {title}."
    else:
        message = f"python is {python}, which comes before {title} on PATH."
    # The module may be needed for its other programs, so it stays loaded.
    first = f'export PATH={shlex.quote(f"{meant}/bin")}:"$PATH"'
    return _wrong(message, f"Put {title} first on PATH. In a job script, load or activate it last.", first)


def _module_over_venv(installation: Installation, venv: str, stack: Receipt) -> WrongPython | None:
    module = module_behind(str(stack.prefix), installation.environ)
    hidden = examine(f"{venv}/bin/python", installation.environ)
    message = f"{module or stack.name} was loaded after the venv {venv}, so python does not see the venv's packages."
    if "jax" not in hidden.modules:
        return _stranded(message, hidden) if asked_for(hidden, own_packages(hidden)) else None
    return _wrong(message, "The venv has its own JAX, and needs no module.", *unloading(module), activation(venv))


def _venv_over_module(installation: Installation, stack: Receipt) -> WrongPython:
    environ, venv = installation.environ, str(installation.prefix)
    if is_under_uv_run(environ):
        message = f"`uv run` starts the Python of {venv}, which does not see {stack.name}."
        fix = "Start python without `uv run`."
        if asked_for(installation, own_packages(installation)):
            return WrongPython(
                finding_for(
                    "wrong-python", message, f"{fix} Put the project's packages in a venv made by `jaxmod venv`."
                ),
                installation,
            )
        return _wrong(message, fix)
    module = module_behind(str(stack.prefix), environ)
    message = f"{module or stack.name} is loaded, but python comes from the venv {venv}, which cannot see the module."
    if "jax" not in installation.modules:
        return _stranded(message, installation)
    fix = "The venv has its own JAX, and the module's CUDA may not match it. Use the venv or the module, not both."
    if not module:
        return _wrong(message, f"{fix} To use the venv alone, start a new shell.")
    return _wrong(message, fix, "deactivate", *unloading(module), activation(venv))


def wrong_python(installation: Installation) -> WrongPython | None:
    """`installation` is that of the first python on PATH."""
    environ, prefix = installation.environ, str(installation.prefix)
    venv, stack = environ.get("VIRTUAL_ENV", ""), loaded_stack(environ)
    in_the_venv = bool(venv) and same_file(venv, prefix)
    if venv and not in_the_venv and os.path.exists(f"{venv}/bin/python"):
        if stack and same_file(prefix, str(stack.prefix)):
            return _module_over_venv(installation, venv, stack)
        return _something_in_front(installation, venv, f"the venv {venv}")
    if stack is None or installation.stack_below == stack:
        return None
    if in_the_venv:
        return _venv_over_module(installation, stack)
    return _something_in_front(installation, str(stack.prefix), str(stack.name))
