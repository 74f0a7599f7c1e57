"""Pointing a module at the prefix that it had before."""

from __future__ import annotations

from jaxmod.catalog import Catalog
from jaxmod.deploy.audit import intact_receipt
from jaxmod.deploy.change import Change, changing
from jaxmod.deploy.verify import verify_before_publishing
from jaxmod.errors import JaxmodError
from jaxmod.modules.entries import Options, entry_for
from jaxmod.modules.index import Entry, lags_behind
from jaxmod.modules.kernels import kernel_lags_behind
from jaxmod.modules.layout import Layout
from jaxmod.modules.lookup import find_module
from jaxmod.modules.publish import check_module_name_is_free, put_entry
from jaxmod.progress import SILENT, Progress
from jaxmod.stack.tree import Tree


def _step_back(catalog: Catalog, change: Change, entry: Entry) -> None:
    for position, build in enumerate(entry.previous):
        receipt = intact_receipt(change.tree, build["prefix"])
        if receipt is None:
            continue
        options, made_for = Options.from_json(entry.options), build["request"]
        on_todays_nodes = made_for.copy()
        on_todays_nodes["nodes"] = entry.request["nodes"]
        verify_before_publishing(catalog, change, receipt, on_todays_nodes, options)
        earlier = entry_for(catalog, receipt, made_for, options, entry.owner)
        check_module_name_is_free(change.tree, Layout.of(change.tree), change.index, entry.name, earlier.module, "")
        put_entry(change.index, earlier)
        # A second rollback goes further back, and never forward to what the first one left.
        change.index.entries[entry.name] = change.index.entries[entry.name]._replace(
            previous=entry.previous[position + 1 :], held_from=entry.held_from or entry.request, dropped=entry.dropped
        )
        return
    raise JaxmodError(
        f"{entry.name} has no earlier build to go back to.",
        "`jaxmod site gc` may have deleted it. A build that is damaged, or was made in another root, cannot be used.",
    )


def rollback(catalog: Catalog, tree: Tree, name: str, progress: Progress = SILENT) -> Entry:
    """The earlier prefix is verified again first."""
    find_module([tree], name)
    with changing(tree, progress) as change:
        _, entry = find_module([tree], name)
        # A rollback that was killed is finished, and not followed by another.
        unfinished = lags_behind(tree, entry) or kernel_lags_behind(tree, entry)
        if not (entry.held_from and unfinished):
            _step_back(catalog, change, entry)
    return change.index.entries[entry.name]
