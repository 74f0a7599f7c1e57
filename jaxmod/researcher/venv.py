"""A small, writable environment on top of a stack. It holds a pointer to the stack, and no copy of it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path

from jaxmod.catalog import Catalog
from jaxmod.errors import JaxmodError
from jaxmod.files import keys_on_disk, remove_folder, remove_if_empty, target_of_temporary, write_user_file
from jaxmod.installed import distributions_in, installed_in
from jaxmod.match.names import stored_name
from jaxmod.modules.index import Entry, read_index
from jaxmod.modules.loading import environment_of
from jaxmod.modules.lookup import find_module, visible_trees
from jaxmod.packages.project import Project
from jaxmod.packages.reading import read_requirements
from jaxmod.progress import SILENT, Progress
from jaxmod.researcher.activation import activated_path
from jaxmod.researcher.dependents import kernels_of_venv, note_venv
from jaxmod.researcher.installer import Installer
from jaxmod.researcher.own_packages import OwnPackages
from jaxmod.researcher.package_change import PackageChange
from jaxmod.researcher.packages import held_packages
from jaxmod.researcher.venv_files import attach, check_replaceable
from jaxmod.sources import uv
from jaxmod.sources.config import Sources, configured_sources
from jaxmod.sources.reachable import without_dead_places
from jaxmod.stack.environment import Environment
from jaxmod.stack.receipt import RECEIPT, Receipt, read_receipt, site_packages_of
from jaxmod.stack.tree import Tree
from jaxmod.stack.venv_record import FORMAT, RECORD, Venv, read_venv
from jaxmod.text import listed


def folder_at(text: str | Path) -> Path:
    folder = Path(os.path.abspath(os.path.expanduser(text)))
    if not str(text) or ":" in str(folder) or not str(folder).isprintable():
        raise JaxmodError(f"{str(text)!r} cannot be a venv.", "Give a path with no colon or line break in it.")
    return folder


def _existing_venv(folder: Path) -> Venv | None:
    if os.path.exists(folder / RECORD):
        return read_venv(folder)
    if not os.path.lexists(folder):
        return None
    # The record is written first, so a run that was killed earlier left only the record's temporary file.
    if not folder.is_dir() or any(target_of_temporary(path) != RECORD for path in folder.iterdir()):
        raise JaxmodError(f"{folder} exists, and was not made by `jaxmod venv`.", "Name a new or empty directory.")
    return None


def _write_record(venv: Venv, unfinished: bool, installing: Mapping[str, str], wanted: Sequence[str]) -> None:
    """The record says what is under way, so that the next run can finish an interrupted one."""
    record = keys_on_disk(venv.folder / RECORD)
    record.update(format=FORMAT, stack=venv.stack, root=str(venv.root), prefix=str(venv.prefix))
    record.update(operations=venv.operations, unfinished=unfinished, installing=installing)
    if wanted or "wanted" in record:
        record["wanted"] = list(wanted)
    write_user_file(venv.folder / RECORD, json.dumps(record, indent=1) + "\n")


def _objections(project: Project, entry: Entry) -> list[str]:
    contents = entry.contents
    objections = project.objections(entry.stack.version, contents["jaxlib"], contents["python"], contents["arch"])
    if not project.allows_python(f"{contents['python'].removesuffix('t')}.99"):
        objections.append(f"Python {project.requires_python}")
    return objections


def _stack_for(project: Project, trees: Sequence[Tree]) -> tuple[Tree, Entry]:
    """The loaded or default stack, or else the best that has the JAX which the requirements ask for."""
    found, entry = find_module(trees, None)
    if _objections(project, entry):
        for tree in trees:
            for other in read_index(tree).ranked():
                if not (other.is_an_application or _objections(project, other)):
                    return tree, other
    return found, entry


def _check_suits(project: Project, receipt: Receipt) -> None:
    python, jaxlib = str(receipt.python.version), receipt.combination.jaxlib
    objections = project.objections(receipt.name.version, jaxlib, python, receipt.arch)
    if not project.allows_python(python):
        objections.append(f"Python {project.requires_python}")
    if objections:
        hint = "Find a stack that fits with `jaxmod query -r FILE`, or build one with `jaxmod install -r FILE`."
        raise JaxmodError(f"The requirements ask for {listed(objections)}, which {receipt.name} does not have.", hint)


def _planned(tree: Tree, folder: Path, stack: str | None, before: Venv | None, project: Project) -> Venv:
    """Unless a stack is named, a venv stays on its prefix for as long as that prefix works."""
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
    trees = list(dict.fromkeys(trees))
    found, entry = _stack_for(project, trees) if stack is None else find_module(trees, stack)
    return Venv(folder, entry.name, found.root, Path(entry.prefix), environment_of(found, entry).operations)


def _check_python(folder: Path, receipt: Receipt) -> None:
    """A venv keeps its Python. If that is gone, any Python of the same series can run the venv's packages."""
    own = folder / "bin/python"
    if own.exists():
        fits = os.path.realpath(own) == os.path.realpath(receipt.python.path)
    else:
        fits = site_packages_of(folder, receipt.python).is_dir()
    if not fits:
        raise JaxmodError(
            f"{receipt.name} runs on {receipt.python.path}, and {folder} was made with another Python.",
            "Make a new venv in another directory. This venv was not changed.",
        )


def _start(folder: Path, receipt: Receipt) -> None:
    # uv does not replace an existing link, even a broken one.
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
    """Delete a new venv. The record is deleted last, so that the next run recognises an interrupted deletion."""
    for name in ("bin", "lib", "lib64"):
        remove_folder(folder / name)
    for name in ("pyvenv.cfg", "constraints.txt", "pip.conf", *uv.VENV_MARKERS, RECORD):
        (folder / name).unlink(missing_ok=True)
    if not existed:
        remove_if_empty(folder)


def _warn_of_stale_kernels(folder: Path, old_path: Path, progress: Progress) -> None:
    for kernel in kernels_of_venv(old_path):
        progress.warn(f"The kernel {kernel} still points to {old_path}. Run: jaxmod kernel {folder} --name {kernel}")


def _warn_of_hidden_packages(held: Mapping[str, str], own: OwnPackages, progress: Progress) -> None:
    hiding = [name for name, version in own.versions.items() if name in held and held[name] != version]
    if hiding:
        progress.warn(
            f"The venv has its own {listed(hiding)}, which Python imports instead of the stack's. "
            f"Activate the venv, and run: pip uninstall {' '.join(hiding)}"
        )


def make_venv(
    catalog: Catalog,
    tree: Tree,
    folder: Path,
    stack: str | None = None,
    extras: Iterable[str] = (),
    progress: Progress = SILENT,
    files: Iterable[str] = (),
    project: Project | None = None,
    check: bool = True,
) -> tuple[Venv, dict[str, str]]:
    """Make a venv, or add to, move, repair or finish one of jaxmod's. Returns the venv and its own packages."""
    configured = cache(configured_sources)
    wanted = read_requirements(catalog, extras, files, project or Project(), configured)
    existed, before = os.path.lexists(folder), _existing_venv(folder)
    record = keys_on_disk(folder / RECORD)
    unfinished = before is None or bool(record.get("unfinished"))
    venv = _planned(tree, folder, stack, before, wanted.project)
    receipt = read_receipt(venv.prefix)
    if not os.path.exists(receipt.python.path):
        raise JaxmodError(
            f"The Python of {venv.stack}, {receipt.python.path}, is gone.",
            f"The stack's owner can rebuild the stack with `jaxmod site apply` or `jaxmod install {venv.stack}`.",
        )
    _check_suits(wanted.project, receipt)
    published = read_index(Tree(venv.root)).entries.get(venv.stack)
    if published and published.deprecation:
        progress.warn(published.deprecation)
    if not unfinished:
        _check_python(folder, receipt)
        check_replaceable(folder)

    @cache
    def sources() -> Sources:
        places = wanted.project.indexes, wanted.project.wheel_folders
        return without_dead_places(configured().with_places(*places), progress)

    site_packages = site_packages_of(folder, receipt.python)
    interrupted = dict(record.get("installing") or {})
    own = OwnPackages(distributions_in(site_packages), receipt.python.series, record.get("wanted", ()))
    # A new build of the same stack has the same JAX, for which the venv's packages were chosen.
    moving = before is not None and stored_name(before.stack).version != receipt.name.version
    change = PackageChange(catalog, venv, receipt, own, wanted, moving, sources, progress)
    old_path = activated_path(folder / "bin/activate") or folder
    needs_python = unfinished or not (folder / "bin/python").exists()
    with closing(Installer(receipt, Environment(venv.operations))) as installer:
        pins = change.tried_pins(installer, interrupted, check)
        try:
            _write_record(venv, needs_python, pins, change.recorded())
            if needs_python:
                _start(folder, receipt)
            if pins:
                installer.install(folder, pins, sources(), wanted.project.hashes)
            attach(catalog, venv, receipt, old_path, progress)
            _write_record(venv, False, {}, change.recorded())
        except BaseException as error:
            if before is None:
                _discard(folder, existed)
            elif isinstance(error, JaxmodError) and not moving:
                # uv changes nothing until it has every wheel, so a later run need not try these packages again.
                _write_record(before, needs_python, interrupted, own.recorded)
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
        _warn_of_stale_kernels(folder, old_path, progress)
    _warn_of_hidden_packages(held_packages(catalog, receipt), own, progress)
    return venv, installed_in(site_packages)
