"""`jaxmod install`: one wanted stack, planned and carried out as those of a site.yaml are."""

from __future__ import annotations

import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from jaxmod.catalog import Catalog
from jaxmod.deploy.access import readability_warnings
from jaxmod.deploy.asked import Wanted as Wanted
from jaxmod.deploy.asked import wanted_stack
from jaxmod.deploy.change import changing, read_state
from jaxmod.deploy.copies import announce_copies, copied_prefixes, delete_copies
from jaxmod.deploy.execute import Executor
from jaxmod.deploy.file_count import files_needed
from jaxmod.deploy.ledger import Ledger
from jaxmod.deploy.plan import KEEP, Planner, Step, warn_of
from jaxmod.deploy.space import expects_hard_links
from jaxmod.deploy.verify import lacks_gpu_test
from jaxmod.detect import arch_of_nodes
from jaxmod.match.verdict import Verdict, judge
from jaxmod.modules.index import Index, read_index
from jaxmod.permissions import closed_to_others
from jaxmod.progress import SILENT, Progress
from jaxmod.quoting import check_safe
from jaxmod.sources.config import configured_sources
from jaxmod.stack.fetch import missing, size_of
from jaxmod.stack.lock import Lock
from jaxmod.stack.receipt import read_receipt
from jaxmod.stack.resolve import judge_lock
from jaxmod.stack.tree import Tree


@dataclass(frozen=True)
class Installed:
    name: str
    prefix: Path
    packages: dict[str, str]
    python: str
    changed: bool
    verdict: Verdict
    download_bytes: int = 0
    lock: Lock | None = None
    """Set only by a dry run."""
    action: str = ""
    """As in a site's plan: install, replace, update or keep."""
    module: str = ""
    files: int | None = None
    """Set only by a dry run: how many files the install would add, if the wheels' contents can be listed."""
    untested_on_gpu: bool = False
    spack_installs: dict[str, str] = field(default_factory=dict)
    """Set only by a dry run from Spack: the packages that Spack would install, by Spack's names."""


def _download_size(tree: Tree, step: Step) -> int:
    return size_of(missing(step.lock.from_index, tree.wheels)) if step.lock and step.builds else 0


def _copies_of(tree: Tree, index: Index, ledger: Ledger, step: Step) -> dict[Path, Path]:
    entry = index.entries.get(step.name)
    return copied_prefixes(tree, ledger, [entry]) if entry else {}


def _ask_spack(planner: Planner, step: Step, scratch: Path) -> tuple[Step, dict[str, str]]:
    """The step with its packages and its prefix, and what Spack would have to install."""
    from jaxmod.spack.source import solve_with_spack

    assert step.request
    if step.before and not step.builds:
        receipt = read_receipt(Path(step.before.prefix))
        return replace(step, packages=dict(receipt.packages), module=step.module or step.before.module), {}
    solved = solve_with_spack(planner.catalog, planner.tree, step.request, scratch, planner.progress)
    return planner.with_spack_s_solution(step, solved.distributions, solved.digest), dict(solved.lacking)


def plan_install(
    catalog: Catalog, tree: Tree, wanted: Wanted, progress: Progress = SILENT, rebuild: bool = False
) -> Installed:
    """What `install` would do. Nothing is written."""
    check_safe(tree.root, "The root")
    index, ledger = read_state(tree)
    sources = cache(configured_sources)
    with tempfile.TemporaryDirectory() as scratch:
        stack = wanted_stack(catalog, tree, index, wanted, sources, Path(scratch), progress)
        arch = arch_of_nodes(stack.nodes)
        planner = Planner(catalog, tree, index, ledger, sources, progress, arch, uv_cache=Path(scratch))
        step = planner.plan(stack, rebuild=rebuild)
        if step.lock:
            spack_installs: dict[str, str] = {}
            files = files_needed(tree, [step.lock] if step.builds else [], expects_hard_links(tree, ledger), sources)
        else:
            step, spack_installs = _ask_spack(planner, step, Path(scratch, "spack"))
            files = None
    assert step.request and step.prefix
    verdict = judge_lock(catalog, step.request, step.packages)
    warn_of(verdict, step.name, progress)
    announce_copies(_copies_of(tree, index, ledger, step), progress)
    return Installed(
        name=step.name,
        prefix=step.prefix,
        packages=step.packages,
        python=step.request.python.path,
        changed=step.action != KEEP,
        verdict=verdict,
        download_bytes=_download_size(tree, step),
        lock=step.lock,
        action=step.action,
        module=step.module,
        files=files,
        spack_installs=spack_installs,
    )


def install(
    catalog: Catalog, tree: Tree, wanted: Wanted, progress: Progress = SILENT, rebuild: bool = False
) -> Installed:
    """Lock, fetch, build, verify and publish. For a stack that is already installed, all of that is skipped."""
    tree.check_usable()
    before, sources = read_index(tree), cache(configured_sources)
    with ExitStack() as cleanup:
        # The index's pages may hold tokens, so uv keeps them outside the root.
        scratch = cleanup.enter_context(tempfile.TemporaryDirectory())
        # A request that is refused must not even create the root.
        stack = wanted_stack(catalog, tree, before, wanted, sources, Path(scratch), progress)
        change = cleanup.enter_context(changing(tree, progress))
        if change.index.entries != before.entries:
            stack = wanted_stack(catalog, tree, change.index, wanted, sources, Path(scratch), progress)
        arch = arch_of_nodes(stack.nodes)
        planner = Planner(catalog, tree, change.index, change.ledger, sources, progress, arch, uv_cache=Path(scratch))
        step = planner.plan(stack, rebuild=rebuild)
        download = _download_size(tree, step)
        copies = _copies_of(tree, change.index, change.ledger, step)
        step = Executor(catalog, change, sources).carry_out(step)
        delete_copies(change, copies)
        assert step.prefix
        receipt = read_receipt(step.prefix)
    # A tree in a closed home is meant for its owner alone.
    if closed_to_others(tree.root) is None:
        for warning in readability_warnings(tree, [receipt.python.path]):
            progress.warn(warning)
    return Installed(
        name=step.name,
        prefix=receipt.prefix,
        packages=step.packages,
        python=receipt.python.path,
        changed=step.action != KEEP,
        verdict=judge(catalog, change.index.entries[step.name].combination, stack.nodes),
        untested_on_gpu=lacks_gpu_test(tree, change.index.entries[step.name]),
        download_bytes=download,
        action=step.action,
        module=change.index.entries[step.name].module,
    )
