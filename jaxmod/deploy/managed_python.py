"""The Pythons that uv puts inside a tree: finding, installing and repairing them."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

from jaxmod.deploy.audit import Hashes, python_damage
from jaxmod.deploy.change import Change
from jaxmod.deploy.group import share_own_directories
from jaxmod.deploy.python_files import LISTING_FORMAT, REPAIRING, directory_of, listed_files, listing_of, pythons_under
from jaxmod.deploy.tree_lock import LockLost
from jaxmod.errors import JaxmodError, explained
from jaxmod.files import files_under, make_folder, remove_folder, write_record
from jaxmod.process import MINUTE, run
from jaxmod.pythons import Interpreter, inspect_python
from jaxmod.sources import uv
from jaxmod.sources.config import Sources
from jaxmod.stack.manifest import is_bytecode
from jaxmod.stack.tree import Tree
from jaxmod.text import first_few
from jaxmod.versions import Version

_HINT = "Set UV_PYTHON_INSTALL_MIRROR to a mirror, or choose another Python with --python or `python` in site.yaml."


def is_inside(tree: Tree, python: Interpreter) -> bool:
    return directory_of(tree, python.path) is not None


def installed_pythons(tree: Tree) -> Iterator[Interpreter]:
    for directory in sorted(tree.pythons.glob("cpython-*"), reverse=True):
        if not directory.is_symlink():
            with suppress(JaxmodError):
                yield inspect_python(str(directory / "bin/python3"))


def managed_pythons(tree: Tree, series: str | None) -> Iterator[Interpreter]:
    """Newest first. A Python that is not installed yet gets its future path, so that a plan can name the prefix."""
    by_series = {python.series: python for python in installed_pythons(tree)}
    if series not in by_series:
        try:
            downloads = uv.python_downloads()
        except uv.UvFailed as failure:
            raise JaxmodError(f"Cannot list the Pythons that uv installs: {failure.message}", _HINT) from None
        for name, text in downloads.items():
            version = Version(text)
            path = Path(os.path.realpath(tree.pythons), name, "bin", f"python{version.cut(2)}")
            by_series.setdefault(str(version.cut(2)), Interpreter(str(path), version))
    for python in sorted(by_series.values(), key=lambda python: python.version, reverse=True):
        if series in (None, python.series):
            yield python


def _install(name: str, directory: Path, sources: Sources) -> None:
    connection = {key: value for key, value in sources.uv_environ().items() if "CERT" in key or "PROXY" in key}
    try:
        uv.install_python(name, directory, connection)
    except uv.UvFailed as failure:
        raise JaxmodError(f"Cannot install {name} in the tree: {failure.message}", _HINT) from None


def _restore(change: Change, directory: Path, damage: Collection[str], sources: Sources) -> None:
    """Prefixes and venvs hold this Python's path, so it is repaired where it is. Jobs keep the files that are sound."""
    scratch = directory.with_name(REPAIRING)
    remove_folder(scratch)
    try:
        _install(directory.name, scratch, sources)
        fresh = scratch / directory.name
        for name in list(files_under(fresh)):
            if is_bytecode(name) or (os.path.lexists(directory / name) and name not in damage):
                continue
            if "/_sysconfigdata" in name:
                # uv writes the Python's own path into this file.
                (fresh / name).write_text((fresh / name).read_text().replace(str(fresh), str(directory)))
            change.confirm()
            make_folder((directory / name).parent)
            (fresh / name).replace(directory / name)
    finally:
        remove_folder(scratch)
    # Users cannot write the bytecode of what was restored.
    run([directory / "bin/python3", "-I", "-m", "compileall", "-qq", *directory.glob("lib/python3*")], 30 * MINUTE)


def provide_python(change: Change, directory: Path, sources: Callable[[], Sources]) -> bool:
    """Install or repair the Python that belongs in `directory`. Returns whether that was needed."""
    tree, name = change.tree, directory.name
    if name in change.sound_pythons:
        return False
    is_new = not directory.exists()
    damage = [] if is_new else python_damage(tree, directory)
    if is_new:
        change.progress.step(f"Installing Python {name} in {tree.pythons}")
        change.ledger.pythons.add(name)
        change.save_ledger()
        _install(name, directory.parent, sources())
    elif damage:
        change.progress.step(f"Repairing {directory}, which has lost {first_few(damage)}")
        _restore(change, directory, damage, sources())
    listing = listing_of(tree, directory)
    # A Python that somebody else put here gets no list, so only its missing files are ever restored.
    if name in change.ledger.pythons and (is_new or damage or not listed_files(listing)):
        change.confirm()
        _list_files(listing, directory, is_new)
        share_own_directories(tree, directory)
    change.sound_pythons.add(name)
    return is_new or bool(damage)


def _list_files(listing: Path, directory: Path, is_new: bool) -> None:
    """What somebody has added to a Python since it was first listed does not become jaxmod's."""
    names = [] if is_new else [file.path for file in listed_files(listing)]
    paths = {name: directory / name for name in names or files_under(directory) if not is_bytecode(name)}
    hashes = Hashes()
    rows = [(name, hashes.of(path), str(path.stat().st_size)) for name, path in paths.items() if path.is_file()]
    # The time of this file says when the Python was last sound.
    listing.unlink(missing_ok=True)
    write_record(listing, LISTING_FORMAT, {"files": sorted(rows)}, indent=None)


def repair_pythons(change: Change, sources: Callable[[], Sources]) -> None:
    """Those under any build that is kept, since jobs and venvs may still use a retired one."""
    tree = change.tree
    for name in sorted(pythons_under(tree, (tree.stacks / name for name in change.ledger.prefixes))):
        try:
            provide_python(change, Path(os.path.realpath(tree.pythons), name), sources)
        except LockLost:
            raise
        except (JaxmodError, OSError) as error:
            change.progress.warn(f"{tree.pythons / name} is broken, and cannot be repaired: {explained(error)}")
