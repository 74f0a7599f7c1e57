"""jaxmod's record of the prefixes, wheels and Pythons that it made in a root. It deletes and overwrites no others.

A name is recorded before its file is made, so that what a killed run leaves behind is known too.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from jaxmod.deploy.adoption import (
    files_built_into,
    has_old_cache,
    is_jaxmod_prefix,
    pythons_installed_for,
    wheels_fetched_for,
)
from jaxmod.files import Damaged, files_under, keys_on_disk, read_record, write_record
from jaxmod.installed import distributions_in, recorded_files
from jaxmod.modules.index import Index
from jaxmod.stack.manifest import is_bytecode, read_manifest
from jaxmod.stack.receipt import RECEIPT
from jaxmod.stack.tree import Tree

FORMAT = 1
LEDGER = ".jaxmod-ledger.json"
BEING_DELETED = ".deleting-"
"""A directory gets this before its name first, so that a killed run never leaves half of it under the real name."""


@dataclass
class Ledger:
    prefixes: set[str] = field(default_factory=set)
    """Names in stacks/."""
    wheels: set[str] = field(default_factory=set)
    """Names in wheels/, also of partial downloads."""
    hard_links: bool = True
    """Whether the last build could link its files to the cache."""
    pythons: set[str] = field(default_factory=set)
    """Names in pythons/."""

    def forget_missing(self, tree: Tree) -> None:
        """A file that later appears under such a name is somebody else's."""
        present = set(os.listdir(tree.stacks)) if tree.stacks.is_dir() else set()
        self.prefixes = {name for name in self.prefixes if {name, BEING_DELETED + name} & present}
        self.wheels = {name for name in self.wheels if (tree.wheels / name).is_file()}
        present = set(os.listdir(tree.pythons)) if self.pythons and tree.pythons.is_dir() else set()
        self.pythons = {name for name in self.pythons if {name, BEING_DELETED + name} & present}


def read_ledger(tree: Tree, index: Index) -> Ledger:
    try:
        record = read_record(tree.root / LEDGER, FORMAT)
        ledger = Ledger(set(record["prefixes"]), set(record["wheels"]), bool(record["hard_links"]))
        ledger.pythons = set(record.get("pythons", ()))
    except (FileNotFoundError, NotADirectoryError, Damaged, KeyError, TypeError):
        ledger = Ledger()
    for prefix in tree.stacks.glob("jax*"):
        if prefix.name not in ledger.prefixes and is_jaxmod_prefix(prefix, index):
            ledger.prefixes.add(prefix.name)
            ledger.wheels |= wheels_fetched_for(tree, prefix)
    ledger.pythons |= pythons_installed_for(tree, ledger.prefixes)
    ledger.forget_missing(tree)
    return ledger


def write_ledger(tree: Tree, ledger: Ledger, confirm: Callable[[], None]) -> None:
    record = keys_on_disk(tree.root / LEDGER)
    record.pop("format", None)
    record.update(prefixes=sorted(ledger.prefixes), wheels=sorted(ledger.wheels), hard_links=ledger.hard_links)
    record.pop("pythons", None)
    if ledger.pythons:
        record["pythons"] = sorted(ledger.pythons)
    write_record(tree.root / LEDGER, FORMAT, record, confirm=confirm)


def _first_cache(tree: Tree) -> Path:
    own = tree.cache / "jaxmod"
    if not os.path.exists(own) and has_old_cache(tree):
        return tree.cache
    return own


def uv_cache(tree: Tree) -> Path:
    """Where uv keeps the unpacked wheels that the stacks are hard links to.

    Linux lets nobody link to another user's read-only file, so in a group's tree each member has a cache.
    """
    first = _first_cache(tree)
    if tree.group and os.path.exists(first) and first.stat().st_uid != os.geteuid():
        return tree.cache / f"jaxmod-{os.geteuid()}"
    return first


def uv_caches(tree: Tree) -> list[Path]:
    """Those of all members."""
    others = sorted(tree.cache.glob("jaxmod-[0-9]*")) if os.access(tree.cache, os.R_OK | os.X_OK) else []
    return [_first_cache(tree), *(path for path in others if (path / "CACHEDIR.TAG").exists())]


def is_finished(prefix: Path, index: Index) -> bool:
    """Whether a job may ever have run from a prefix."""
    return (
        os.path.lexists(prefix / RECEIPT) or prefix.name in index.retired or prefix.name in index.published_prefixes()
    )


def foreign_files(prefix: Path, index: Index) -> list[str]:
    """What somebody put into one of jaxmod's prefixes after it was built."""
    if not is_finished(prefix, index):
        return []
    own = read_manifest(prefix) or files_built_into(prefix)
    added = (name for name in files_under(prefix) if name not in own and not is_bytecode(name))
    # NFS gives such a name to a file that was deleted while it was open.
    return sorted(name for name in added if not os.path.basename(name).startswith(".nfs"))


def is_only_a_wheel(archive: Path) -> bool:
    """Whether a directory holds an unpacked wheel, and nothing that somebody added."""
    distributions = distributions_in(archive).values()
    recorded = {file.path for distribution in distributions for file in recorded_files(distribution)}
    return bool(recorded) and recorded.issuperset(files_under(archive))
