"""Installing a kernel where the user's Jupyter looks for it."""

from __future__ import annotations

import os
import shlex
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from jaxmod.base.errors import JaxmodError
from jaxmod.base.files import keys_on_disk, write_user_file
from jaxmod.base.text import SILENT, Progress
from jaxmod.catalog import Catalog
from jaxmod.environment.operations import Environment
from jaxmod.in_venv import RECORD
from jaxmod.publish.jupyter import (
    MODULE_SETTINGS,
    SPEC,
    finding_modules,
    kernel_name,
    kernel_spec,
    read_kernel,
    with_added_keys,
)
from jaxmod.requirements.project import Project
from jaxmod.tree.loading import Venv, read_venv
from jaxmod.tree.lookup import find_module, visible_trees
from jaxmod.tree.receipt import read_receipt
from jaxmod.tree.root import Tree
from jaxmod.venv.create import WantedVenv, directory_at, exported_in, make_venv, rely_on
from jaxmod.venv.own_packages import active_venv, helper_venvs, kernels_directory, kernels_of_venv


class Kernel(NamedTuple):
    name: str
    display_name: str
    path: Path
    stack: str
    python: str


def _venv_meant(target: str | None) -> Path | None:
    """A directory that was named, or else the venv that is active."""
    if target is None:
        return active_venv()
    directory = directory_at(target)
    is_path = target.startswith((".", "/", "~")) or (directory / "pyvenv.cfg").exists()
    return read_venv(directory).directory if is_path else None


def _check_is_ours(path: Path, venv: Path | None) -> None:
    """Refuse to replace the kernel of another venv that still exists. Venvs often share a name, such as .venv."""
    if not os.path.lexists(path):
        return
    if kernel := read_kernel(path):
        environment = Path(kernel.python).parent.parent
        of_a_stack = not (environment / RECORD).exists() or environment.parent == helper_venvs()
        if environment == venv or not os.path.exists(kernel.python) or (of_a_stack and venv is None):
            return
    raise JaxmodError(
        f"There is another kernel named {path.parent.name}, in {path.parent}.",
        f"Choose a name with --name, or remove the old kernel: jupyter kernelspec remove {path.parent.name}",
    )


def _has_ipykernel(environment: Path) -> bool:
    return any(environment.glob("lib/*/site-packages/ipykernel"))


def _usual_names(venv: Venv) -> tuple[str, str]:
    return kernel_name(f"{venv.directory.name}-{venv.stack}"), f"{venv.directory.name} ({venv.stack})"


def install_kernel(
    catalog: Catalog,
    tree: Tree,
    target: str | None = None,
    name: str | None = None,
    title: str | None = None,
    progress: Progress = SILENT,
) -> Kernel:
    """A kernel for a stack or a venv. A stack gets a small venv of the user's, which follows it to new builds."""
    named = _venv_meant(target)
    if named:
        venv = read_venv(named)
        stack, prefix = venv.stack, venv.prefix
        default_name, default_title = _usual_names(venv)
    else:
        _, entry = find_module(visible_trees(tree), target)
        stack, prefix = entry.name, Path(entry.prefix)
        default_name = default_title = entry.module
    if name is not None and (not name or kernel_name(name) != name.lower()):
        raise JaxmodError(f"{name!r} cannot be the name of a kernel.", "Use letters and digits, with . _ or - between.")
    name, title = kernel_name(name or default_name), title or default_title
    path = kernels_directory() / name / SPEC
    _check_is_ours(path, named)
    directory = named or helper_venvs() / f"{name}-py{read_receipt(prefix).python.version}"
    lacking = [] if _has_ipykernel(directory) or _has_ipykernel(prefix) else ["ipykernel"]
    # A colleague's venv needs no change to serve as a kernel.
    if lacking or not named or os.access(directory, os.W_OK):
        make_venv(catalog, tree, WantedVenv(directory, None if named else stack, Project(tuple(lacking))), progress)
        rely_on(directory, "ipykernel")
    venv = read_venv(directory)
    python = f"{directory}/bin/python"
    settings = {variable: os.environ[variable] for variable in MODULE_SETTINGS if variable in os.environ}
    gone = f"The venv of this kernel, {directory}, is gone. Run `jaxmod kernel` again."
    setup = [
        f"[ -d {shlex.quote(str(directory))} ] || {{ echo {shlex.quote(gone)} >&2; exit 1; }}",
        *finding_modules(Environment(venv.operations), settings),
        f"source {shlex.quote(f'{directory}/bin/activate')} || exit",
    ]
    spec = kernel_spec(title, stack, python, setup)
    write_user_file(path, with_added_keys(path, spec))
    return Kernel(name, title, path.parent, stack, python)


def kernels_to_export(venv: Venv) -> list[dict[str, str]]:
    """For a pylock.toml. A name that comes from the venv's directory is left out, since the next one may differ."""
    rows = []
    for name in kernels_of_venv(venv.directory):
        names = {"name": name, "display-name": keys_on_disk(kernels_directory() / name / SPEC).get("display_name")}
        rows.append({key: text for key, text in names.items() if text and text not in _usual_names(venv)})
    return rows


def install_exported_kernels(
    catalog: Catalog, tree: Tree, venv: Venv, files: Sequence[str], progress: Progress
) -> list[Kernel]:
    """Those of the venv from which one of `files` was exported. Another venv's kernel keeps its name."""
    kernels = []
    for name, title in exported_in(files).kernels:
        try:
            _check_is_ours(kernels_directory() / kernel_name(name or _usual_names(venv)[0]) / SPEC, venv.directory)
        except JaxmodError:
            name = kernel_name(f"{name or _usual_names(venv)[0]}-{zlib.crc32(bytes(venv.directory)):08x}")
            title = f"{title or venv.stack} ({venv.directory})"
        kernels.append(install_kernel(catalog, tree, str(venv.directory), name, title, progress))
    return kernels
