"""Recognizing jaxmod's files in a tree with no ledger: one from 4b12596, or one whose ledger was lost.

A file is adopted only if there is proof that jaxmod made it.
"""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterable
from pathlib import Path

from jaxmod.deploy.python_files import pythons_under
from jaxmod.errors import JaxmodError
from jaxmod.files import files_under, is_same_path, keys_on_disk
from jaxmod.installed import distributions_in, recorded_files
from jaxmod.modules.index import Index
from jaxmod.sources import uv
from jaxmod.sources.urls import local_path
from jaxmod.stack.lock import Pin, read_lock
from jaxmod.stack.pip_guard import built_at
from jaxmod.stack.receipt import RECEIPT
from jaxmod.stack.tree import Tree

_TOP_FILES = (RECEIPT, "pyvenv.cfg", "pylock.toml", "constraints.txt", "spack.lock", "lib64")
_IN_SITE_PACKAGES = ("_jaxmod_pip_guard.py", "_jaxmod_pip_guard.pth", "_virtualenv.py", "_virtualenv.pth", "spack.pth")


def first_written(tree: Tree) -> float | None:
    """When jaxmod first wrote to this root. Its first step was to make a host's lock file, which never changes."""
    return min((path.stat().st_mtime for path in tree.locks.glob("host-*")), default=None)


def is_jaxmod_prefix(prefix: Path, index: Index) -> bool:
    match = re.fullmatch(r"(jax|jaxmod)-(.+)-[0-9a-f]{12}", prefix.name)
    if not match or prefix.is_symlink() or not prefix.is_dir():
        return False
    earlier = {os.path.basename(build["prefix"]) for entry in index.entries.values() for build in entry.previous}
    if prefix.name in index.published_prefixes() | earlier:
        return True
    if match[1] == "jaxmod":
        return keys_on_disk(prefix / RECEIPT).get("name") == "jaxmod"
    # A copy under another name still has the original's path in it.
    original = built_at(prefix)
    if original and original.name != prefix.name:
        return False
    return f"jax/{match[2]}" in (keys_on_disk(prefix / RECEIPT).get("name"), uv.venv_prompt(prefix))


def locked_pins(prefix: Path) -> tuple[Pin, ...]:
    try:
        return read_lock(prefix / "pylock.toml").pins
    except (OSError, JaxmodError):
        return ()


def wheels_fetched_for(tree: Tree, prefix: Path) -> set[str]:
    """The wheels that jaxmod downloaded for `prefix`.

    A wheel is the site's if it was in the root before jaxmod, or if the lock points to that same file. Only a lock
    from 4b12596 says where a wheel came from, so a later lock adopts no wheels.
    """
    since, fetched = first_written(tree), set()
    for pin in locked_pins(prefix):
        path = tree.wheels / pin.filename
        if since is None or not pin.has_place or not path.is_file() or is_same_path(local_path(pin.url), path):
            continue
        status = path.lstat()
        as_fetched = status.st_mode == stat.S_IFREG | 0o644 and pin.size in (None, status.st_size)
        if as_fetched and since <= status.st_mtime <= _built(prefix):
            fetched.add(pin.filename)
    return fetched


def pythons_installed_for(tree: Tree, prefixes: Iterable[str]) -> set[str]:
    """The Pythons that uv put into the tree after jaxmod first used it, and that one of `prefixes` was built on."""
    since = first_written(tree)
    if since is None or not tree.pythons.is_dir():
        return set()
    used = pythons_under(tree, (tree.stacks / name for name in prefixes))
    marks = ((name, mark) for name in used for mark in (tree.pythons / name).glob("lib/python*/EXTERNALLY-MANAGED"))
    return {name for name, mark in marks if since <= mark.stat().st_mtime}


def _built(prefix: Path) -> float:
    return (prefix / "pylock.toml").stat().st_mtime


def has_old_cache(tree: Tree) -> bool:
    """Whether 4b12596 made the uv cache at the top of cache/. One that is older than the tree is somebody's own."""
    since, used = first_written(tree), uv.Cache(tree.cache).first_used()
    return since is not None and used is not None and since <= used


def files_built_into(prefix: Path) -> set[str]:
    """What the manifest would list, for a prefix that has none."""
    receipt, own = keys_on_disk(prefix / RECEIPT), set(_TOP_FILES)
    if prefix.name.startswith("jaxmod-"):
        own |= {"bin/jaxmod", "lib/bin/uv"}
        own |= {name for name in files_under(prefix) if name.startswith("lib/jaxmod/")}
        folders = [prefix / "lib"]
    else:
        own |= {f"bin/{name}" for name in uv.ACTIVATION_SCRIPTS}
        links = (name for name in files_under(prefix) if (prefix / name).is_symlink())
        own |= {name for name in links if name.startswith(("cuda/", "bin/python"))}
        folders = list(prefix.glob("lib/python*/site-packages"))
    for folder in folders:
        names = list(_IN_SITE_PACKAGES)
        for name, distribution in distributions_in(folder).items():
            if name in receipt.get("packages", [name]):
                names += [file.path for file in recorded_files(distribution)]
        own |= {os.path.relpath(folder / name, prefix) for name in names}
    return own
