"""`jaxmod remove`: unpublishing one stack, and deleting its prefixes at once."""

from __future__ import annotations

from pathlib import Path

from jaxmod.deploy.adoption import locked_pins
from jaxmod.deploy.deletion import Garbage, choose_prefixes, delete, unneeded_wheels
from jaxmod.deploy.ledger import Ledger
from jaxmod.deploy.usage import prefixes_in_use
from jaxmod.errors import JaxmodError
from jaxmod.match.names import read_name
from jaxmod.modules.index import BY_SITE, Entry, Index
from jaxmod.modules.lookup import find_module
from jaxmod.modules.publish import retire
from jaxmod.progress import SILENT, Progress
from jaxmod.stack.tree import Tree


def _check_removable(entry: Entry) -> None:
    if entry.owner == BY_SITE and not entry.dropped:
        raise JaxmodError(
            f"{entry.name} belongs to a site.yaml.",
            "Remove it from site.yaml and run `jaxmod site apply`. After keep_days, `jaxmod site gc` deletes it.",
        )


def removable_stack(tree: Tree, name: str) -> Entry:
    _, entry = find_module([tree], name)
    if read_name(name) != entry.stack and name.strip() != entry.module:
        raise JaxmodError(f"{name} is only part of a stack's name.", f"Give the full name: {entry.name}")
    _check_removable(entry)
    return entry


def prefixes_of(tree: Tree, entry: Entry) -> list[Path]:
    """The published one, and those kept for a rollback."""
    return [tree.own_copy(prefix) for prefix in (entry.prefix, *(build["prefix"] for build in entry.previous))]


def remove_stack(tree: Tree, entry: Entry, dry_run: bool = False, progress: Progress = SILENT) -> Garbage:
    def choose(index: Index, ledger: Ledger) -> Garbage:
        current = index.entries.pop(entry.name, entry)
        _check_removable(current)
        retire(index, current.prefix)
        ours = ledger.prefixes - index.published_prefixes()
        candidates = [prefix for prefix in prefixes_of(tree, current) if prefix.name in ours and prefix.is_dir()]
        garbage = Garbage(modules=[entry.name])
        choose_prefixes(garbage, tree, index, candidates)
        its_wheels = {pin.filename for prefix in garbage.prefixes for pin in locked_pins(prefix)}
        garbage.wheels = [path for path in unneeded_wheels(tree, ledger, garbage.prefixes) if path.name in its_wheels]
        if prefixes_in_use(tree).prefixes & {prefix.name for prefix in garbage.prefixes}:
            progress.warn(f"{entry.name} is loaded or running on this host. Removing it breaks those processes.")
        return garbage

    return delete(tree, choose, dry_run, progress)


def remove(tree: Tree, name: str, progress: Progress = SILENT) -> tuple[Entry, list[Path]]:
    """Returns the stack's entry, and the prefixes that were deleted."""
    entry = removable_stack(tree, name)
    return entry, remove_stack(tree, entry, progress=progress).prefixes
