"""`jaxmod remove`: unpublishing one stack and deleting its prefixes at once, unless something is known to need them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from jaxmod.deploy.adoption import locked_pins
from jaxmod.deploy.deletion import Garbage, choose_prefixes, delete, unneeded_wheels
from jaxmod.deploy.ledger import Ledger
from jaxmod.deploy.usage import prefixes_in_use
from jaxmod.errors import JaxmodError, Refusal
from jaxmod.match.names import read_name
from jaxmod.modules.index import BY_SITE, Entry, Index
from jaxmod.modules.lifecycle import days_left, keep_days
from jaxmod.modules.lookup import find_module
from jaxmod.modules.publish import retire
from jaxmod.progress import SILENT, Progress
from jaxmod.stack.tree import Tree
from jaxmod.text import first_few


@dataclass(frozen=True)
class Removal:
    name: str
    dependents_of: Callable[[Collection[Path]], tuple[Sequence[Path], Sequence[str]]]
    """The user's venvs and kernels on some prefixes."""
    force: bool = False
    dry_run: bool = False


def _check_removable(entry: Entry) -> None:
    if entry.owner == BY_SITE and not entry.dropped:
        raise JaxmodError(
            f"{entry.name} belongs to a site.yaml.",
            "Remove it from site.yaml and run `jaxmod site apply`. After keep_days, `jaxmod site gc` deletes it.",
        )


def _removable_stack(tree: Tree, name: str) -> Entry:
    _, entry = find_module([tree], name)
    if read_name(name) != entry.stack and name.strip() != entry.module:
        raise JaxmodError(f"{name} is only part of a stack's name, or an old one.", f"Give the full name: {entry.name}")
    _check_removable(entry)
    return entry


def _prefixes_of(tree: Tree, index: Index, entry: Entry) -> list[Path]:
    """The published one and all earlier ones, also those that a rollback can no longer reach."""
    stored = [entry.prefix, *(build["prefix"] for build in entry.previous)]
    stored += [name for name in index.retired if name.rpartition("-")[0] == entry.stack.slug]
    return list(dict.fromkeys(map(tree.own_copy, stored)))


def _obstacles(tree: Tree, index: Index, entry: Entry, removal: Removal) -> Iterator[str]:
    prefixes, usage = _prefixes_of(tree, index, entry), prefixes_in_use(tree)
    if processes := sorted({process for prefix in prefixes for process in usage.processes.get(prefix.name, ())}):
        yield f"It is loaded or running on this host, in {first_few(processes)}. Unload it, or let those end."
    venvs, kernels = removal.dependents_of(prefixes)
    if venvs:
        yield f"It is the stack of your venv {first_few(venvs)}. To move one: jaxmod venv DIR --stack NAME"
    if kernels:
        yield f"It is the stack of your kernel {first_few(kernels)}. To delete one: jupyter kernelspec remove NAME"
    if entry.dropped:
        days = keep_days(index)
        if days is None:
            yield "This tree has no record of its grace period. Run `jaxmod site apply` once."
        elif (left := days_left(days, entry.dropped)) > 0:
            yield f"The site's grace period runs for {left:.1f} more days. After that, `jaxmod site gc` deletes it."


def remove(tree: Tree, removal: Removal, progress: Progress = SILENT) -> Garbage:
    """The stack's name is the one module in the result. A dry run lists the obstacles, and does not stop at them."""
    entry = _removable_stack(tree, removal.name)

    def choose(index: Index, ledger: Ledger) -> Garbage:
        current = index.entries.get(entry.name, entry)
        _check_removable(current)
        garbage = Garbage(modules=[entry.name], obstacles=list(_obstacles(tree, index, current, removal)))
        if garbage.obstacles and not (removal.force or removal.dry_run):
            hint = f"To delete it all the same: jaxmod remove {entry.name} --root {tree.root} --force"
            lines = [f"{entry.name} is still needed, so nothing was deleted.", *garbage.obstacles]
            raise Refusal("\n  ".join(lines), hint)
        index.entries.pop(entry.name, None)
        retire(index, current.prefix)
        ours = ledger.prefixes - index.published_prefixes()
        candidates = [
            prefix for prefix in _prefixes_of(tree, index, current) if prefix.name in ours and prefix.is_dir()
        ]
        choose_prefixes(garbage, tree, index, candidates)
        its_wheels = {pin.filename for prefix in garbage.prefixes for pin in locked_pins(prefix)}
        garbage.wheels = [path for path in unneeded_wheels(tree, ledger, garbage.prefixes) if path.name in its_wheels]
        return garbage

    return delete(tree, choose, removal.dry_run, progress)
