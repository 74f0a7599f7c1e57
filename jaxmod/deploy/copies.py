"""The prefixes that came along when a tree was copied. No module ever pointed to them, and none can run from them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from jaxmod.deploy.change import LINK_TEST, Change
from jaxmod.deploy.deletion import Garbage, choose_prefixes, delete_listed, forget_builds, results_of
from jaxmod.deploy.ledger import Ledger
from jaxmod.modules.index import Entry, Index
from jaxmod.progress import Progress
from jaxmod.stack.tree import Tree


def copied_prefixes(tree: Tree, ledger: Ledger, entries: Iterable[Entry], tool: str = "") -> dict[Path, Path]:
    """Each copy with its original.

    A prefix whose original is not visible is left out, and gets the usual grace period. The compute nodes may just
    mount this same tree under that other path.
    """
    stored = [tool] if tool else []
    for entry in entries:
        stored += [entry.prefix, *(build["prefix"] for build in entry.previous)]
    copies = {}
    for original in map(Path, stored):
        copy = tree.own_copy(original)
        if copy.name in ledger.prefixes and copy.is_dir() and not tree.holds(original) and os.path.isdir(original):
            copies[copy] = original
    return copies


def all_copied_prefixes(tree: Tree, index: Index, ledger: Ledger) -> dict[Path, Path]:
    copies = copied_prefixes(tree, ledger, index.entries.values(), index.tool.get("prefix", ""))
    if copies and not any(tree.holds(entry.prefix) for entry in index.entries.values()):
        # Nothing was ever published here, so the retired prefixes came along too.
        stacks = next(iter(copies.values())).parent
        for name in sorted(ledger.prefixes & index.retired.keys()):
            if (tree.stacks / name).is_dir() and os.path.isdir(stacks / name):
                copies[tree.stacks / name] = stacks / name
    return copies


def announce_copies(copies: dict[Path, Path], progress: Progress) -> None:
    """For a dry run."""
    for copy, original in copies.items():
        progress.step(f"Would delete {copy}, a copy of {original}")


def _is_another_directory(tree: Tree, other: Path) -> bool:
    """Two mounts of one directory look like two directories, until a file is made in one."""
    marker = tree.stacks / f".{LINK_TEST}.{os.urandom(4).hex()}.tmp"
    marker.touch()
    try:
        return not (other / marker.name).exists()
    finally:
        marker.unlink()


def delete_copies(change: Change, copies: dict[Path, Path]) -> None:
    """Delete those of `copies` whose stacks have now been built here."""
    tree, index = change.tree, change.index
    replaced = [copy for copy in copies if copy.name not in index.published_prefixes()]
    replaced = [copy for copy in replaced if _is_another_directory(tree, copies[copy].parent)]
    garbage = Garbage()
    choose_prefixes(garbage, tree, index, replaced)
    if not garbage.prefixes:
        return
    for copy in garbage.prefixes:
        garbage.results += results_of(tree, copy)
        change.progress.step(f"Deleting {copy}, a copy of {copies[copy]}")
    forget_builds(index, garbage.prefixes)
    delete_listed(change, garbage)
