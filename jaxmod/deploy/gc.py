"""`site gc`: deleting what has been unpublished for longer than the grace period."""

from __future__ import annotations

import time
from collections.abc import Iterable

from jaxmod.deploy.deletion import Garbage, choose_prefixes, delete, unneeded_wheels
from jaxmod.deploy.ledger import LEDGER, Ledger, is_finished
from jaxmod.deploy.python_files import added_files, paths_of, pythons_under
from jaxmod.deploy.usage import prefixes_in_use
from jaxmod.errors import JaxmodError
from jaxmod.modules.index import INDEX, Index, read_index
from jaxmod.modules.layout import Layout
from jaxmod.modules.lifecycle import days_left, keep_days, renamed, tool_under
from jaxmod.modules.publish import folder_of
from jaxmod.progress import SILENT, Progress
from jaxmod.stack.tree import Tree
from jaxmod.text import first_few


def check_is_a_tree(tree: Tree) -> None:
    if not ((tree.modules / INDEX).exists() or (tree.root / LEDGER).exists() or read_index(tree).entries):
        raise JaxmodError(f"There is no jaxmod tree at {tree.root}.", "Check --root, or `root` in site.yaml.")


def _added_to(tree: Tree, python: str) -> str:
    added = added_files(tree, tree.pythons / python)
    return f"jaxmod did not put {first_few(added)} there; move your files out first" if added else ""


def _choose(tree: Tree, index: Index, ledger: Ledger, days: float | None, wanted_wheels: set[str]) -> Garbage:
    now, usage = time.time(), prefixes_in_use(tree)
    garbage = Garbage(unseen=usage.unseen)
    if days is None:
        days = keep_days(index)

    def reason_to_keep(name: str, unpublished: float) -> str:
        if name in usage.processes:
            return "in use on this host"
        if days is None:
            return "this tree has no record of its keep_days; give `site gc` the site.yaml, or run `site apply` once"
        left = days_left(days, unpublished)
        return f"for {left:.1f} more days" if left > 0 else ""

    for entry in list(index.entries.values()):
        if entry.dropped is None:
            continue
        name = folder_of(entry.prefix)
        if reason := reason_to_keep(name, entry.dropped):
            garbage.kept[name] = reason
        else:
            garbage.modules.append(entry.name)
            index.retired[name] = entry.dropped
            del index.entries[entry.name]

    layout, held = Layout.of(tree), index.published_prefixes()
    for old, there in list(renamed(index, layout)):
        label = old.module if there.directory == layout.directory else f"{old.module} in {there.directory}"
        if reason := reason_to_keep(label, old.since or now):
            garbage.kept[label] = reason
            if not old.stack and (tool := tool_under(index, there, old)):
                held.add(folder_of(tool["prefix"]))
        else:
            garbage.modules.append(label)
            index.old_names.remove(old)

    candidates = []
    for name in sorted(ledger.prefixes - held):
        prefix = tree.stacks / name
        if not prefix.is_dir() or prefix.is_symlink():
            continue
        # A finished prefix whose history is lost starts its grace now. An unfinished one never ran a job.
        if is_finished(prefix, index) and (reason := reason_to_keep(name, index.retired.setdefault(name, now))):
            garbage.kept[name] = reason
        else:
            candidates.append(prefix)
    choose_prefixes(garbage, tree, index, candidates)

    needed = pythons_under(tree, set(tree.stacks.glob("jax*")).difference(garbage.prefixes))
    for name in sorted((ledger.pythons & index.retired.keys()) - needed):
        if reason := reason_to_keep(name, index.retired[name]) or _added_to(tree, name):
            garbage.kept[name] = reason
        else:
            garbage.pythons += paths_of(tree, name)
    garbage.wheels = unneeded_wheels(tree, ledger, garbage.prefixes, wanted_wheels)
    return garbage


def collect_garbage(
    tree: Tree,
    days: float | None,
    dry_run: bool = False,
    progress: Progress = SILENT,
    wanted_wheels: Iterable[str] = (),
) -> Garbage:
    """With no `days`, the grace period is the one that the tree remembers."""
    check_is_a_tree(tree)
    wanted = set(wanted_wheels)
    return delete(tree, lambda index, ledger: _choose(tree, index, ledger, days, wanted), dry_run, progress)
