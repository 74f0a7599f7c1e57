"""A small, writable environment on top of a stack. It holds a pointer to the stack, and no copy of it."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from jaxmod.catalog import Catalog
from jaxmod.errors import JaxmodError
from jaxmod.files import keys_on_disk, remove_folder, remove_if_empty, target_of_temporary, write_user_file
from jaxmod.installed import installed_in
from jaxmod.modules.index import read_index
from jaxmod.modules.loading import environment_of
from jaxmod.modules.lookup import find_module, visible_trees
from jaxmod.progress import SILENT, Progress
from jaxmod.researcher.activation import activated_path
from jaxmod.researcher.dependents import kernels_of_venv, note_venv
from jaxmod.researcher.packages import held_packages, install_pins, resolve_additions
from jaxmod.researcher.venv_files import attach, check_replaceable
from jaxmod.sources import uv
from jaxmod.sources.config import Sources, configured_sources
from jaxmod.sources.reachable import without_dead_places
from jaxmod.stack.receipt import RECEIPT, Receipt, read_receipt, site_packages_of
from jaxmod.stack.request import read_extras
from jaxmod.stack.tree import Tree
from jaxmod.stack.venv_record import FORMAT, RECORD, Venv, read_venv
from jaxmod.text import counted, listed


def folder_at(text: str | Path) -> Path:
    folder = Path(os.path.abspath(os.path.expanduser(text)))
    if not str(text) or ":" in str(folder) or not str(folder).isprintable():
        raise JaxmodError(f"{str(text)!r} cannot be a venv.", "Its path goes on PATH: use no colon or line break.")
    return folder


def _existing_venv(folder: Path) -> Venv | None:
    if os.path.exists(folder / RECORD):
        return read_venv(folder)
    if not os.path.lexists(folder):
        return None
    # The record is the first file to be written, so this is all that a killed run can leave without one.
    if not folder.is_dir() or any(target_of_temporary(path) != RECORD for path in folder.iterdir()):
        raise JaxmodError(f"{folder} exists, and was not made by `jaxmod venv`.", "Name a new or empty directory.")
    return None


def _write_record(venv: Venv, unfinished: bool, installing: Mapping[str, str]) -> None:
    """It says what is under way, so that the next run can finish an interrupted one."""
    record = keys_on_disk(venv.folder / RECORD)
    record.update(format=FORMAT, stack=venv.stack, root=str(venv.root), prefix=str(venv.prefix))
    record.update(operations=venv.operations, unfinished=unfinished, installing=installing)
    write_user_file(venv.folder / RECORD, json.dumps(record, indent=1) + "\n")


def _planned(tree: Tree, folder: Path, stack: str | None, before: Venv | None) -> Venv:
    """Unless a stack is named, a venv stays on its build for as long as that works."""
    trees = visible_trees(tree)
    if before and stack:
        trees.append(Tree(before.root))
    elif before:
        if (before.prefix / RECEIPT).exists() and (before.prefix / "bin/python").exists():
            # The site may have changed the module's variables or dependencies without a new build.
            entry = read_index(Tree(before.root)).entries.get(before.stack)
            if entry and Path(entry.prefix) == before.prefix:
                return replace(before, operations=environment_of(Tree(before.root), entry).operations)
            return before
        stack, trees = before.stack, [Tree(before.root), *trees]
    found, entry = find_module(list(dict.fromkeys(trees)), stack)
    return Venv(folder, entry.name, found.root, Path(entry.prefix), environment_of(found, entry).operations)


def _check_python(folder: Path, receipt: Receipt) -> None:
    """A venv whose Python is gone can take another of the same version, for which its packages are built too."""
    own = folder / "bin/python"
    if own.exists():
        fits = os.path.realpath(own) == os.path.realpath(receipt.python.path)
    else:
        fits = site_packages_of(folder, receipt.python).is_dir()
    if not fits:
        raise JaxmodError(
            f"{receipt.name} runs on {receipt.python.path}, and {folder} was made with another Python.",
            "Make a new venv in another directory. This one is as it was.",
        )


def _start(folder: Path, receipt: Receipt) -> None:
    # uv leaves a link alone that is there already, even if it leads nowhere.
    for link in (folder / "bin").glob("python*"):
        if link.is_symlink():
            link.unlink()
    try:
        uv.make_venv(folder, receipt.python.path, receipt.python.environ(), ["--allow-existing"], umask=-1)
    except uv.UvFailed as failure:
        raise JaxmodError(f"Cannot make {folder}: {failure.message}") from None
    # uv's scripts would activate the venv without its stack.
    for name in uv.ACTIVATION_SCRIPTS:
        (folder / "bin" / name).unlink(missing_ok=True)


def _discard(folder: Path, existed: bool) -> None:
    """Undo a new venv. Its record goes last, so that an interruption leaves something that can be finished."""
    for name in ("bin", "lib", "lib64"):
        remove_folder(folder / name)
    for name in ("pyvenv.cfg", "constraints.txt", "pip.conf", *uv.VENV_MARKERS, RECORD):
        (folder / name).unlink(missing_ok=True)
    if not existed:
        remove_if_empty(folder)


def _additions(
    catalog: Catalog,
    receipt: Receipt,
    extras: Sequence[str],
    own: Mapping[str, str],
    sources: Callable[[], Sources],
    progress: Progress,
) -> dict[str, str]:
    wanted = list(extras)
    if "pip" not in {**receipt.packages, **installed_in(receipt.site_packages), **own}:
        wanted.append("pip")
    if not wanted:
        return {}
    progress.step(f"Choosing {listed(wanted)}, as published by 30 days after JAX {receipt.name.version}")
    return resolve_additions(catalog, receipt, wanted, own, sources(), progress)


def make_venv(
    catalog: Catalog,
    tree: Tree,
    folder: Path,
    stack: str | None = None,
    extras: Iterable[str] = (),
    progress: Progress = SILENT,
) -> tuple[Venv, dict[str, str]]:
    """Make a venv, or add to, repair or finish one of jaxmod's. Returns it with the packages that it has of its own."""
    wanted = read_extras(extras)
    existed, before = os.path.lexists(folder), _existing_venv(folder)
    record = keys_on_disk(folder / RECORD)
    unfinished = before is None or bool(record.get("unfinished"))
    venv = _planned(tree, folder, stack, before)
    receipt = read_receipt(venv.prefix)
    if not os.path.exists(receipt.python.path):
        raise JaxmodError(
            f"The Python of {venv.stack}, {receipt.python.path}, is gone.",
            f"Whoever published it can repair it with `jaxmod site apply` or `jaxmod install {venv.stack}`.",
        )
    published = read_index(Tree(venv.root)).entries.get(venv.stack)
    if published and published.deprecation:
        progress.warn(published.deprecation)
    if not unfinished:
        _check_python(folder, receipt)
        check_replaceable(folder)

    site_packages = site_packages_of(folder, receipt.python)
    interrupted = dict(record.get("installing") or {})
    own = installed_in(site_packages)
    sources = cache(lambda: without_dead_places(configured_sources(), progress))
    pins = interrupted | _additions(catalog, receipt, wanted, own | interrupted, sources, progress)
    old_path = activated_path(folder / "bin/activate") or folder
    needs_python = unfinished or not (folder / "bin/python").exists()
    try:
        _write_record(before or venv, needs_python, pins)
        if needs_python:
            _start(folder, receipt)
        if pins:
            progress.step(f"Installing {counted(len(pins), 'package')}")
            install_pins(folder, receipt, pins, sources())
        attach(catalog, venv, receipt, old_path, progress)
        _write_record(venv, False, {})
    except BaseException as error:
        if before is None:
            _discard(folder, existed)
        elif isinstance(error, JaxmodError):
            # uv changes nothing until it has every wheel, so a later run need not try these packages again.
            _write_record(before, needs_python, interrupted)
        raise
    finally:
        # uv makes this file writable by all.
        if folder.is_dir():
            (folder / ".lock").unlink(missing_ok=True)
    for path in (*folder.glob(".*.tmp"), *folder.glob("bin/.*.tmp")):
        if target_of_temporary(path):
            path.unlink()
    note_venv(folder)

    if not old_path.exists():
        for kernel in kernels_of_venv(old_path):
            progress.warn(
                f"The kernel {kernel} still points to {old_path}. Run: jaxmod kernel {folder} --name {kernel}"
            )
    held = held_packages(catalog, receipt)
    if hiding := [name for name, version in own.items() if held.get(name, version) != version]:
        progress.warn(
            f"The venv's own {listed(hiding)} hides the stack's. In it, run: pip uninstall {' '.join(hiding)}"
        )
    return venv, installed_in(site_packages)
