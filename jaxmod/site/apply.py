"""`site apply`: making this architecture's tree what the site.yaml says, while jobs run from it."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from jaxmod.catalog import Catalog
from jaxmod.errors import JaxmodError, explained
from jaxmod.modules.entries import entry_for
from jaxmod.modules.index import read_index
from jaxmod.modules.publish import publish, put_entry
from jaxmod.progress import SILENT, Progress
from jaxmod.site.kernels import publish_kernels
from jaxmod.site.locks import store_lock
from jaxmod.site.model import Site, arch_of
from jaxmod.site.pipeline import Workplace, gate, readability_warnings, realize, realize_from_spack, warn_of
from jaxmod.site.plan import FAILED, HELD, INSTALL, KEEP, REPLACE, RETIRE, UPDATE, Planner, Step
from jaxmod.site.spider import refresh_spider_caches
from jaxmod.site.tool import provide_tool
from jaxmod.stack.exclusion import writing
from jaxmod.stack.receipt import read_receipt
from jaxmod.stack.resolve import judge_lock
from jaxmod.stack.tree import Tree
from jaxmod.text import listed


def native_tree(site: Site) -> Tree:
    """The tree that this machine can build and verify."""
    arch = os.uname().machine
    if arch not in site.architectures:
        raise JaxmodError(
            f"{site.path} is for {listed(site.architectures)}, and this node is {arch}.", "Run it on one."
        )
    return site.tree(arch)


def _keep_lock(site: Site, step: Step, progress: Progress) -> None:
    if step.lock and all(pin.sha256 for pin in step.lock.pins):
        try:
            store_lock(site, step, step.lock)
        except PermissionError:
            progress.warn(f"The locks cannot be written beside {site.path}. Each stack's prefix has its own.")


def _carry_out(work: Workplace, planner: Planner, step: Step, carried: Sequence[Path], rebuild: bool) -> Step:
    entry = work.index.entries.get(step.name)
    if entry and step.action == RETIRE:
        work.index.entries[step.name] = entry._replace(dropped=time.time())
        return step
    assert step.stack and step.request
    options, held_from = step.stack.options, None
    _keep_lock(planner.site, step, work.progress)
    if entry and step.action in (KEEP, UPDATE, HELD):
        receipt = read_receipt(Path(entry.prefix))
        if step.action == KEEP:
            return replace(step, packages=dict(receipt.packages))
        held_from = entry.held_from if step.action == HELD else None
        made_for = entry.request if held_from else step.made_for
        probed = ("env", "library_path")
        if made_for != entry.request or any(entry.options.get(key) != options.to_json().get(key) for key in probed):
            gate(work, receipt, step.request.nodes, made_for["with"], options)
    elif step.lock:
        warn_of(judge_lock(work.catalog, step.request, step.packages), step.name, work.progress)
        receipt, lock = realize(work, step.request, step.lock, lambda: planner.sources, options, carried, rebuild)
        step = replace(step, lock=lock)
        _keep_lock(planner.site, step, work.progress)
        made_for = step.made_for
    else:
        assert step.request
        receipt, made_for = realize_from_spack(work, step.request, options, rebuild), step.made_for
    put_entry(work.index, entry_for(work.catalog, receipt, made_for, options, "site")._replace(held_from=held_from))
    return replace(step, packages=dict(receipt.packages))


def apply_site(
    catalog: Catalog,
    site: Site,
    progress: Progress = SILENT,
    upgrade: bool = False,
    wheelhouse: Path | None = None,
    rebuild: Sequence[str] = (),
) -> list[Step]:
    """Each stack is published as soon as it has passed. One that fails keeps its old module, and the others go on."""
    tree, arch = native_tree(site), os.uname().machine
    if unknown := set(rebuild) - {str(stack.name) for stack in site.stacks}:
        raise JaxmodError(f"{site.path} has no stack {listed(sorted(unknown))}.")
    if wheelhouse and not wheelhouse.is_dir():
        raise JaxmodError(f"There is no wheelhouse at {wheelhouse}.", "`jaxmod site fetch` fills one.")
    steps, changed = [], False
    with writing(tree, progress):
        work = Workplace(catalog, tree, read_index(tree), progress)
        nodes = [node for node in site.nodes if arch_of(node) == arch]
        work.index.site["nodes"] = [{**node.to_json(), "slurm": dict(site.slurm[node.name])} for node in nodes]
        planner = Planner(catalog, site, arch, tree, work.index, progress, upgrade, uv_cache=tree.cache)
        for step in planner.steps():
            if step.name in rebuild and step.action not in (FAILED, INSTALL):
                step = replace(step, action=REPLACE)
            try:
                if step.error is None:
                    step = _carry_out(work, planner, step, [wheelhouse or site.wheelhouse], step.name in rebuild)
                if step.action in (INSTALL, REPLACE):
                    changed |= publish(tree, work.index, progress)
            except (JaxmodError, OSError) as error:
                step = replace(step, action=FAILED, error=explained(error))
            steps.append(step)
        try:
            provide_tool(tree, work.index, site.jaxmod_module, progress)
        except (JaxmodError, OSError) as error:
            steps.append(Step("jaxmod", arch, FAILED, error=explained(error)))
        if publish(tree, work.index, progress) or changed:
            refresh_spider_caches(tree, progress)
        publish_kernels(tree, work.index)
    pythons = {entry.request["python"] for entry in work.index.entries.values()}
    for warning in readability_warnings(tree, pythons | set(filter(None, [work.index.tool.get("python")]))):
        progress.warn(warning)
    for other in site.architectures:
        if other != arch:
            progress.step(f"The tree for {other} is {site.tree(other).root}. Apply this file on such a node too.")
    return steps


def exit_status(steps: Sequence[Step]) -> int:
    return max((step.error.exit_status for step in steps if step.error), default=0)
