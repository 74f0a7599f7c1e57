"""A deprecated stack's message as a file. A venv's `activate` shows it, since no modulefile is loaded there."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from jaxmod.files import write_file
from jaxmod.match.names import StackName
from jaxmod.modules.index import Index
from jaxmod.stack.tree import Tree


def notices_directory(tree: Tree) -> Path:
    return tree.root / ".jaxmod-notices"


def notice_file(tree: Tree, stack: StackName) -> Path:
    return notices_directory(tree) / stack.slug


def _wanted(tree: Tree, index: Index) -> dict[Path, str]:
    deprecated = (entry for entry in index.entries.values() if entry.deprecation)
    return {notice_file(tree, entry.stack): f"{entry.deprecation}\n" for entry in deprecated}


def stale_notices(tree: Tree, index: Index) -> list[Path]:
    return sorted(set(notices_directory(tree).glob("jax-[0-9]*")) - _wanted(tree, index).keys())


def publish_notices(tree: Tree, index: Index, confirm: Callable[[], None]) -> None:
    for path, text in _wanted(tree, index).items():
        write_file(path, text, confirm=confirm)
    for path in stale_notices(tree, index):
        confirm()
        path.unlink()
