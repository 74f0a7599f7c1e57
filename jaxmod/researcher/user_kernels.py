"""Installing a kernel where the user's Jupyter looks for it."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import NamedTuple

from jaxmod.catalog import Catalog
from jaxmod.errors import JaxmodError
from jaxmod.files import user_folder, write_file
from jaxmod.installed import installed_in
from jaxmod.modules.index import find_module, visible_trees
from jaxmod.progress import SILENT, Progress
from jaxmod.researcher.kernel import MODULE_SETTINGS, kernel_name, kernel_spec
from jaxmod.researcher.venv import RECORD, folder_at, make_venv, read_venv
from jaxmod.stack.environment import Environment
from jaxmod.stack.receipt import read_receipt
from jaxmod.stack.tree import Tree


class Kernel(NamedTuple):
    name: str
    display_name: str
    path: Path
    stack: str
    python: str


def kernels_folder() -> Path:
    named = os.environ.get("JUPYTER_DATA_DIR")
    return Path(named or user_folder("XDG_DATA_HOME", "~/.local/share").with_name("jupyter")).absolute() / "kernels"


def _venv_meant(target: str | None) -> Path | None:
    """A folder that was named, or else the venv that is active."""
    if target is None:
        active = os.environ.get("VIRTUAL_ENV")
        return Path(active) if active and Path(active, RECORD).exists() else None
    folder = folder_at(target)
    is_path = target.startswith((".", "/", "~")) or (folder / "pyvenv.cfg").exists()
    return read_venv(folder).folder if is_path else None


def _check_is_ours(path: Path, venv: Path | None) -> None:
    """Two venvs are often called the same, such as `.venv`, and one must not take the other's kernel."""
    try:
        spec = json.loads(path.read_bytes())
        ours, python = "jaxmod" in spec["metadata"], spec["argv"][4]
        taken = venv and python != f"{venv}/bin/python" and os.path.exists(python)
    except FileNotFoundError:
        return
    except (ValueError, LookupError, TypeError):
        ours = taken = False
    if taken or not ours:
        raise JaxmodError(
            f"There is another kernel named {path.parent.name}, in {path.parent}.",
            f"Choose a name with --name, or remove that one: jupyter kernelspec remove {path.parent.name}",
        )


def install_kernel(
    catalog: Catalog,
    tree: Tree,
    target: str | None = None,
    name: str | None = None,
    title: str | None = None,
    progress: Progress = SILENT,
) -> Kernel:
    """A kernel for a stack or a venv. A stack that lacks ipykernel gets it in a small venv of the user's."""
    named = folder = _venv_meant(target)
    if named:
        stack, prefix = read_venv(named).stack, read_venv(named).prefix
    else:
        _, entry = find_module(visible_trees(tree), target)
        stack, prefix, environment = entry.name, Path(entry.prefix), Environment.from_json(entry.operations)
    if name is not None and (not name or kernel_name(name) != name.lower()):
        raise JaxmodError(f"{name!r} cannot be the name of a kernel.", "Use letters and digits, with . _ or - between.")
    name = kernel_name(name or (f"{named.name}-{stack}" if named else stack))
    path = kernels_folder() / name / "kernel.json"
    _check_is_ours(path, named)
    if not named and "ipykernel" not in installed_in((receipt := read_receipt(prefix)).site_packages):
        folder = user_folder("XDG_DATA_HOME", "~/.local/share") / "venvs" / f"{name}-py{receipt.python.version}"
    if folder:
        lacking = (
            [] if any(any(place.glob("lib/*/site-packages/ipykernel")) for place in (folder, prefix)) else ["ipykernel"]
        )
        venv, _ = make_venv(catalog, tree, folder, None if named else stack, lacking, progress)
        prefix, environment = venv.prefix, venv.environment
    title = title or (f"{named.name} ({stack})" if named else stack)
    python = f"{folder or prefix}/bin/python"
    settings = {variable: os.environ[variable] for variable in MODULE_SETTINGS if variable in os.environ}
    write_file(path, kernel_spec(title, stack, str(prefix), python, environment, settings))
    return Kernel(name, title, path.parent, stack, python)
