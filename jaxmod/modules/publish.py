"""Making a tree's modulefiles say what its index says. Each file changes in one step, and only if it is ours."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from pathlib import Path

from jaxmod.errors import JaxmodError
from jaxmod.files import target_of_temporary, write_file
from jaxmod.match.names import read_name
from jaxmod.modules.headings import heading_of, written_by_jaxmod
from jaxmod.modules.index import INDEX, Entry, Index, entry_in, tool_in, write_index
from jaxmod.modules.layout import Layout
from jaxmod.modules.records import Contents, StoredOptions, with_unknown_keys
from jaxmod.modules.render import modulerc, stack_modulefiles, tool_modulefiles
from jaxmod.progress import SILENT, Progress
from jaxmod.stack.fingerprint import MadeFor
from jaxmod.stack.tree import Tree

_HISTORY = 10


def _is_understood(layout: Layout, path: Path) -> bool:
    if path == layout.modulerc:
        return written_by_jaxmod(path) is not None
    return bool(entry_in(layout, path) or tool_in(layout, path))


def is_replaceable(layout: Layout, path: Path) -> bool:
    """For a file that the index lists. One whose heading is damaged is ours; a copy of another module's is not."""
    if not os.path.lexists(path) or _is_understood(layout, path):
        return True
    return written_by_jaxmod(path) is not None and not heading_of(path)


def check_name_is_free(tree: Tree, name: str, published: bool = False) -> None:
    """`name` is a module's. `published` says that the index lists it."""
    layout = Layout.of(tree)
    for path in layout.modulefiles(name):
        if not os.path.lexists(path) or _is_understood(layout, path) or (published and is_replaceable(layout, path)):
            continue
        raise JaxmodError(
            f"{path} was not written by jaxmod, or has been changed since, so jaxmod leaves it alone.",
            f"Move it away, or give the stack a label, as in {name}-new.",
        )


def folder_of(prefix: str | Path) -> str:
    """Prefixes are told apart by this, since one root can be reached by several paths."""
    return os.path.basename(prefix)


def retire(index: Index, prefix: str) -> None:
    index.retired[folder_of(prefix)] = time.time()


def put_entry(index: Index, entry: Entry) -> None:
    """Add or replace a module. The prefix that it had is kept, for the jobs that run from it and for a rollback."""
    previous = []
    if old := index.entries.get(entry.name):
        previous = old.previous
        if folder_of(old.prefix) != folder_of(entry.prefix):
            retire(index, old.prefix)
            previous = [{"prefix": old.prefix, "request": old.request}, *previous]
        entry = entry._replace(
            request=with_unknown_keys(entry.request, old.request, MadeFor),
            contents=with_unknown_keys(entry.contents, old.contents, Contents),
            options=with_unknown_keys(entry.options, old.options, StoredOptions),
        )
    previous = [build for build in previous if folder_of(build["prefix"]) != folder_of(entry.prefix)]
    index.retired.pop(folder_of(entry.prefix), None)
    index.entries[entry.name] = entry._replace(previous=previous[:_HISTORY])


def listed_modulefiles(tree: Tree, index: Index) -> set[Path]:
    """The files that `index` calls for."""
    layout = Layout.of(tree)
    modules = [layout.module_name(entry.stack) for entry in index.entries.values()]
    if index.tool:
        modules.append(index.tool["name"])
    paths = {path for module in modules for path in layout.modulefiles(module)}
    if index.entries:
        paths.add(layout.modulerc)
    return paths


def stale_modulefiles(tree: Tree, index: Index) -> list[Path]:
    """jaxmod's own files that `index` no longer calls for. One that jaxmod cannot understand is never among them."""
    layout = Layout.of(tree)
    present = {*layout.stack_directory.glob("*"), *layout.tool_directory.glob("*")}
    return sorted(path for path in present - listed_modulefiles(tree, index) if _is_understood(layout, path))


def temporary_modulefiles(tree: Tree) -> list[Path]:
    """What a writer that was killed or suspended left half written."""
    layout, found = Layout.of(tree), []
    for directory in (layout.directory, layout.stack_directory, layout.tool_directory):
        for path in sorted(directory.glob(".*.tmp")):
            target = target_of_temporary(path).removesuffix(".lua")
            if target in (INDEX, layout.modulerc.name) or read_name(target):
                found.append(path)
    return found


def publish(tree: Tree, index: Index, progress: Progress = SILENT, confirm: Callable[[], None] = lambda: None) -> bool:
    """Store `index`, and bring the modulefiles into line with it. Returns whether any of those changed.

    The index goes first, so whatever a killed run leaves undone, the next one finishes. `confirm` runs before each
    file changes, and may raise to prevent that.
    """
    write_index(tree, index, confirm)
    layout, files = Layout.of(tree), {}
    for entry in index.entries.values():
        files.update(stack_modulefiles(entry, layout=layout))
    if index.tool:
        files.update(tool_modulefiles(index.tool, layout))
    # The default must name a modulefile that exists: it is set after the new ones, and before the old ones go.
    if index.entries:
        files[str(layout.modulerc.relative_to(layout.directory))] = modulerc(index, layout)
    changed = False
    for name, text in files.items():
        path = layout.directory / name
        if is_replaceable(layout, path):
            changed |= write_file(path, text, confirm=confirm)
        else:
            progress.warn(f"{path} was not written by jaxmod, so it is left as it is.")
    for path in stale_modulefiles(tree, index):
        confirm()
        path.unlink()
        changed = True
    return changed
