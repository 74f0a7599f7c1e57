"""`jaxmod install`: one wanted stack, planned and carried out as those of a site.yaml are."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from jaxmod.catalog import Catalog
from jaxmod.deploy.access import readability_warnings
from jaxmod.deploy.change import changing, read_state
from jaxmod.deploy.copies import announce_copies, copied_prefixes, delete_copies
from jaxmod.deploy.execute import Executor
from jaxmod.deploy.file_count import files_needed
from jaxmod.deploy.ledger import Ledger
from jaxmod.deploy.plan import KEEP, Planner, Step, warn_of
from jaxmod.deploy.space import expects_hard_links
from jaxmod.deploy.wanted import WantedStack
from jaxmod.detect import arch_of_nodes
from jaxmod.errors import JaxmodError
from jaxmod.match.choose import known_name
from jaxmod.match.limits import INCOMPATIBLE
from jaxmod.match.subject import Node
from jaxmod.match.verdict import Verdict, judge
from jaxmod.modules.entries import Options
from jaxmod.modules.index import BY_SITE, Entry, Index, read_index
from jaxmod.modules.layout import Layout
from jaxmod.modules.lookup import stack_named
from jaxmod.modules.naming import read_dependency, read_template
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
class Wanted:
    """What `jaxmod install` was asked for. What it leaves out stays as the published module has it."""

    name: str
    nodes: Sequence[Node]
    nodes_detected: bool = False
    extras: Sequence[str] = ()
    python: str | None = None
    cuda_modules: Sequence[str] = ()
    cuda_prefixes: Sequence[str] = ()
    source: str | None = None
    library_path: bool | None = None
    module: str | None = None
    depends_on: Sequence[str] = ()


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
    """Only of a dry run."""
    action: str = ""
    """As in a site's plan: install, replace, update or keep."""
    module: str = ""
    files: int | None = None
    """Only of a dry run: how many it would add, if the wheels can be looked into."""


def _hardware(catalog: Catalog, wanted: Wanted, entry: Entry) -> Sequence[Node]:
    """Installing again from a login node must not forget the GPUs that the stack was fitted to."""
    if not wanted.nodes_detected:
        return wanted.nodes
    fits = judge(catalog, entry.combination, wanted.nodes).status != INCOMPATIBLE
    return entry.nodes if fits else [*(node for node in entry.nodes if node.gpu or node.driver), *wanted.nodes]


def _over_published(catalog: Catalog, wanted: Wanted, asked: WantedStack, entry: Entry) -> WantedStack:
    if entry.owner == BY_SITE:
        raise JaxmodError(f"{entry.name} belongs to a site.yaml.", "Change it there, and run `jaxmod site apply`.")
    stack = replace(
        WantedStack.as_published(entry), nodes=tuple(_hardware(catalog, wanted, entry)), python=asked.python
    )
    if asked.extras:
        stack = replace(stack, extras=asked.extras)
    if any(asked.cuda.values()) or wanted.source:
        stack = replace(stack, cuda=asked.cuda)
    if wanted.source:
        stack = replace(stack, source=wanted.source)
    if wanted.library_path is not None:
        stack = replace(stack, options=replace(stack.options, library_path=wanted.library_path))
    if wanted.module:
        stack = replace(stack, options=replace(stack.options, module=asked.options.module))
    if wanted.depends_on:
        stack = replace(stack, options=replace(stack.options, depends_on=asked.options.depends_on))
    return stack


def _wanted_stack(catalog: Catalog, tree: Tree, index: Index, wanted: Wanted) -> WantedStack:
    options = Options(
        library_path=wanted.library_path is not False,
        module=Layout.of(tree).name if wanted.module is None else read_template(wanted.module),
        depends_on=tuple(dict.fromkeys(map(read_dependency, wanted.depends_on))),
    )
    stack = WantedStack(
        name=known_name(catalog, stack_named([tree], wanted.name)),
        nodes=tuple(wanted.nodes),
        extras=tuple(wanted.extras),
        python=wanted.python,
        cuda={"modules": tuple(wanted.cuda_modules), "prefixes": tuple(wanted.cuda_prefixes)},
        source=wanted.source or "wheels",
        options=options,
    )
    if str(stack.name) not in index.entries:
        # This finds what `jax` or `jax/0.6.2` means here, and refuses what cannot run.
        planner = Planner(catalog, tree, index, Ledger(), configured_sources, SILENT, arch_of_nodes(stack.nodes))
        stack = replace(stack, name=planner.request_for(stack).name)
    if entry := index.entries.get(str(stack.name)):
        return _over_published(catalog, wanted, stack, entry)
    return stack


def _download_size(tree: Tree, step: Step) -> int:
    return size_of(missing(step.lock.pins, tree.wheels)) if step.lock and step.builds else 0


def _copies_of(tree: Tree, index: Index, ledger: Ledger, step: Step) -> dict[Path, Path]:
    entry = index.entries.get(step.name)
    return copied_prefixes(tree, ledger, [entry]) if entry else {}


def plan_install(
    catalog: Catalog, tree: Tree, wanted: Wanted, progress: Progress = SILENT, rebuild: bool = False
) -> Installed:
    """What `install` would do. Nothing is written."""
    check_safe(tree.root, "The root")
    index, ledger = read_state(tree)
    stack = _wanted_stack(catalog, tree, index, wanted)
    if stack.source != "wheels":
        raise JaxmodError("A dry run cannot show what Spack would do.", "`jaxmod spack env` and `spack spec` do.")
    sources, arch = cache(configured_sources), arch_of_nodes(stack.nodes)
    with tempfile.TemporaryDirectory() as scratch:
        planner = Planner(catalog, tree, index, ledger, sources, progress, arch, uv_cache=Path(scratch))
        step = planner.plan(stack, rebuild=rebuild)
        locks = [step.lock] if step.lock and step.builds else []
        files = files_needed(tree, locks, expects_hard_links(tree, ledger), sources)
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
    )


def install(
    catalog: Catalog, tree: Tree, wanted: Wanted, progress: Progress = SILENT, rebuild: bool = False
) -> Installed:
    """Lock, fetch, build, verify and publish. A stack that is there already costs none of that."""
    tree.check_usable()
    # A request that is refused must not even create the root.
    before = read_index(tree)
    stack = _wanted_stack(catalog, tree, before, wanted)
    sources = cache(configured_sources)
    # The index's pages may hold tokens, so uv keeps them outside the root.
    with changing(tree, progress) as change, tempfile.TemporaryDirectory() as scratch:
        if change.index.entries != before.entries:
            stack = _wanted_stack(catalog, tree, change.index, wanted)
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
        verdict=judge(catalog, receipt.combination, stack.nodes),
        download_bytes=download,
        action=step.action,
        module=change.index.entries[step.name].module,
    )
