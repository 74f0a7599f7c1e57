"""`site apply`: making this architecture's tree what the site.yaml says, while jobs run from it."""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jaxmod.catalog import Catalog
from jaxmod.deploy.access import pythons_of, readability_warnings, tampering_warnings
from jaxmod.deploy.change import Change, changing
from jaxmod.deploy.copies import all_copied_prefixes, delete_copies
from jaxmod.deploy.execute import Executor
from jaxmod.deploy.group import check_is_member
from jaxmod.deploy.managed_python import repair_pythons
from jaxmod.deploy.plan import FAILED, RETIRE, Step
from jaxmod.deploy.tool import update_tool
from jaxmod.deploy.tree_lock import LockLost
from jaxmod.deploy.wanted import arch_of
from jaxmod.errors import JaxmodError, explained
from jaxmod.files import nearest_existing
from jaxmod.modules.index import Index
from jaxmod.modules.layout import Layout
from jaxmod.modules.publish import check_name_is_free
from jaxmod.progress import SILENT, Progress
from jaxmod.site.identity import check_owns_tree, remember_site
from jaxmod.site.model import Site
from jaxmod.site.plan import SiteSteps
from jaxmod.site.runner import StepRunner
from jaxmod.stack.tree import Tree
from jaxmod.text import listed

_NODE_KEYS = ("name", "gpu", "capability", "gpu_count", "driver", "target", "arch", "avx", "glibc", "slurm")


def native_tree(site: Site) -> Tree:
    """The tree that this machine can build and verify."""
    arch = os.uname().machine
    if arch not in site.architectures:
        raise JaxmodError(
            f"{site.path} is for {listed(site.architectures)}, and this node is {arch}.", "Run it on one."
        )
    return site.tree(arch)


def node_rows(site: Site, arch: str, index: Index) -> list[dict[str, Any]]:
    """The node classes as the index is to have them."""
    before = {row.get("name"): row for row in index.site.get("nodes", [])}
    rows = []
    for node in site.nodes:
        if arch_of(node) == arch:
            unknown = {key: value for key, value in before.get(node.name, {}).items() if key not in _NODE_KEYS}
            rows.append({**node.to_json(), "slurm": dict(site.slurm[node.name]), **unknown})
    return rows


def _apply(catalog: Catalog, change: Change, planned: SiteSteps, wheelhouse: Path) -> list[Step]:
    executor = Executor(catalog, change, lambda: planned.sources, [wheelhouse])
    runner = StepRunner(planned, executor)
    steps = runner.run_all()
    try:
        update_tool(change, planned.site.jaxmod_module)
    except LockLost:
        raise
    except (JaxmodError, OSError) as error:
        steps.append(Step("jaxmod", planned.arch, FAILED, error=explained(error)))
    repair_pythons(change, executor.sources)
    any_failed = any(step.error for step in steps)
    for repair in planned.repairs():
        step = runner.run(repair)
        if step.error:
            change.progress.warn(f"{step.name} is broken, and cannot be built again: {step.error.message}")
        else:
            steps.append(step)
    now, entries = time.time(), change.index.entries
    for step in planned.retirements(any_failed):
        if step.action == RETIRE:
            entries[step.name] = entries[step.name]._replace(dropped=now)
        steps.append(step)
    return steps


def _check_room_for_modules(site: Site, tree: Tree, layout: Layout, index: Index) -> None:
    """A new directory takes every module along, and none may be lost on the way."""
    existing = nearest_existing(layout.directory)
    is_new = layout.directory != Layout.of(tree).directory
    if is_new and not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise JaxmodError(f"The modules cannot go into {layout.directory}: {existing} is not a writable directory.")
    if is_new:
        renamed = {str(stack.name): stack.options.module for stack in site.stacks}
        for entry in index.entries.values():
            template = entry.options.get("module", "")
            if renamed.get(entry.name, template) == template:
                check_name_is_free(tree, entry.module, layout=layout)


def apply_site(
    catalog: Catalog,
    site: Site,
    progress: Progress = SILENT,
    upgrade: bool = False,
    wheelhouse: Path | None = None,
    rebuild: Sequence[str] = (),
    take_over: bool = False,
    locked: bool = False,
) -> list[Step]:
    """Each stack is published as soon as it has passed. One that fails keeps its old module, and the others go on."""
    tree, arch = native_tree(site), os.uname().machine
    if unknown := set(rebuild) - {str(stack.name) for stack in site.stacks}:
        raise JaxmodError(f"{site.path} has no stack {listed(sorted(unknown))}.")
    if wheelhouse and not wheelhouse.is_dir():
        raise JaxmodError(f"There is no wheelhouse at {wheelhouse}.", "`jaxmod site fetch` fills one.")
    if site.group:
        check_is_member(site.group)
    # The index's pages may hold tokens, so uv keeps them outside the root.
    with changing(tree, progress) as change, tempfile.TemporaryDirectory() as scratch:
        index = change.index
        if not take_over:
            check_owns_tree(site, tree, index)
        change.set_group(site.group, site.root)
        remember_site(site, index, locked)
        index.site["nodes"] = node_rows(site, arch, index)
        planned = SiteSteps(
            catalog,
            site,
            arch,
            tree,
            index,
            progress,
            upgrade,
            uv_cache=Path(scratch),
            ledger=change.ledger,
            rebuild=rebuild,
            locked=locked,
        )
        _check_room_for_modules(site, tree, planned.layout, index)
        change.set_layout(planned.layout)
        copies = all_copied_prefixes(tree, index, change.ledger)
        steps = _apply(catalog, change, planned, wheelhouse or site.wheelhouse)
        delete_copies(change, copies)
    for warning in (*readability_warnings(tree, pythons_of(index)), *tampering_warnings(tree, index)):
        progress.warn(warning)
    for other in site.architectures:
        if other != arch:
            progress.step(f"The tree for {other} is {site.tree(other).root}. Apply this file on such a node too.")
    return steps


def exit_status(steps: Sequence[Step]) -> int:
    return max((step.error.exit_status for step in steps if step.error), default=0)
