"""`jaxmod install`: its options become one wanted stack, planned and carried out as those of a site.yaml are."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jaxmod.base.errors import JaxmodError
from jaxmod.base.files import closed_to_others
from jaxmod.base.pythons import MANAGED
from jaxmod.base.text import SILENT, Progress, check_safe, first_few, line_of_text
from jaxmod.build.fetch import missing, size_of
from jaxmod.catalog import Catalog
from jaxmod.deploy.access import readability_warnings
from jaxmod.deploy.change import changing, read_state
from jaxmod.deploy.deletion import announce_copies, copied_prefixes, delete_copies
from jaxmod.deploy.execute import Executor
from jaxmod.deploy.plan import Planned, Planner, warn_of
from jaxmod.deploy.space import expects_hard_links, files_needed
from jaxmod.deploy.stack_pythons import is_inside
from jaxmod.deploy.wanted import WantedStack, site_cuda
from jaxmod.gpus.nodes import Node
from jaxmod.match.choose import known_name
from jaxmod.match.limits import INCOMPATIBLE
from jaxmod.match.verdict import Verdict, judge
from jaxmod.requirements.project import Project, request_without_secrets
from jaxmod.resolve.choosing import best_request
from jaxmod.resolve.resolver import judge_lock
from jaxmod.sources.settings import Sources, configured_sources
from jaxmod.tree.entries import Options, read_test
from jaxmod.tree.index import BY_SITE, Entry, Index, read_index
from jaxmod.tree.layout import Layout, names_an_application, read_dependency, read_template
from jaxmod.tree.ledger import Ledger
from jaxmod.tree.lookup import stack_named
from jaxmod.tree.receipt import read_receipt
from jaxmod.tree.root import Tree
from jaxmod.verify.here import lacks_gpu_test


@dataclass(frozen=True)
class Wanted:
    """What `jaxmod install` was asked for. An option that is not given keeps its published value."""

    name: str
    nodes: Sequence[Node]
    nodes_detected: bool = False
    project: Project = field(default_factory=Project)
    python: str | None = None
    cuda_modules: Sequence[str] = ()
    cuda_prefixes: Sequence[str] = ()
    source: str | None = None
    library_path: bool | None = None
    module: str | None = None
    depends_on: Sequence[str] = ()
    requirements: Sequence[str] = ()
    test: str | None = None
    description: str | None = None
    cuda_compat: str | None = None
    """A directory, or else a module."""


def _published_packages(entry: Entry, stack: WantedStack) -> tuple[str, ...]:
    return tuple(request_without_secrets(entry.request, stack.project.named.secrets)["with"])


def _hardware(catalog: Catalog, wanted: Wanted, entry: Entry) -> Sequence[Node]:
    """Installing again from a login node must not forget the GPUs that the stack was fitted to."""
    if not wanted.nodes_detected:
        return wanted.nodes
    fits = judge(catalog, entry.combination, wanted.nodes).status != INCOMPATIBLE
    return entry.nodes if fits else [*(node for node in entry.nodes if node.gpu or node.driver), *wanted.nodes]


def _options_over_published(wanted: Wanted, asked: Options, published: Options) -> Options:
    options = published
    if wanted.test is not None:
        options = replace(options, test=asked.test)
    if wanted.description is not None:
        options = replace(options, description=asked.description)
    if wanted.library_path is not None:
        options = replace(options, library_path=wanted.library_path)
    if wanted.module:
        options = replace(options, module=asked.module)
    if wanted.depends_on:
        options = replace(options, depends_on=asked.depends_on)
    if wanted.cuda_compat is not None:
        modules = tuple(dict.fromkeys([*options.depends_on, *asked.depends_on]))
        options = replace(options, compat_directory=asked.compat_directory, depends_on=modules)
    return options


def _over_published(catalog: Catalog, wanted: Wanted, asked: WantedStack, entry: Entry) -> WantedStack:
    """The published stack, changed only by the options that were given."""
    if entry.owner == BY_SITE:
        raise JaxmodError(f"{entry.name} belongs to a site.yaml.", "Change it there, and run `jaxmod site apply`.")
    stack = replace(
        WantedStack.as_published(entry), nodes=tuple(_hardware(catalog, wanted, entry)), python=asked.python
    )
    published = stack.project
    if wanted.project.packages or wanted.requirements:
        stack = replace(stack, project=asked.project)
    if wanted.project.packages and not wanted.requirements:
        # Only a file can name an index, so a new list of packages does not drop one.
        stack = replace(stack, project=replace(stack.project, named=asked.project.named.after(published.named)))
    # If a package was dropped, the old `build` list may name one that is no longer in the stack.
    same_packages = set(_published_packages(entry, stack)) <= set(stack.project.packages)
    build = asked.project.build or (published.build if same_packages else ())
    published_before = asked.project.published_before or published.published_before
    stack = replace(stack, project=replace(stack.project, build=build, published_before=published_before))
    if asked.cuda or wanted.source:
        stack = replace(stack, cuda=asked.cuda)
    if wanted.source:
        stack = replace(stack, source=wanted.source)
    if wanted.cuda_compat is not None:
        stack = replace(stack, compat_module=asked.compat_module)
    return replace(stack, options=_options_over_published(wanted, asked.options, stack.options))


def _as_asked(catalog: Catalog, tree: Tree, wanted: Wanted) -> WantedStack:
    compat_directory, compat_module = "", None
    if wanted.cuda_compat and wanted.cuda_compat.startswith(("/", ".", "~")):
        compat_directory = os.path.abspath(os.path.expanduser(wanted.cuda_compat))
    elif wanted.cuda_compat:
        compat_module = read_dependency(wanted.cuda_compat)
    depends_on = [*map(read_dependency, wanted.depends_on), compat_module]
    options = Options(
        compat_directory=compat_directory,
        library_path=wanted.library_path is not False,
        module=Layout.of(tree).name if wanted.module is None else read_template(wanted.module),
        depends_on=tuple(dict.fromkeys(filter(None, depends_on))),
        test=read_test(wanted.test) if wanted.test else "",
        description=line_of_text(wanted.description or ""),
    )
    return WantedStack(
        name=known_name(catalog, stack_named([tree], wanted.name)),
        nodes=tuple(wanted.nodes),
        python=wanted.python,
        cuda=site_cuda(wanted.cuda_modules, wanted.cuda_prefixes),
        source=wanted.source or "wheels",
        options=options,
        compat_module=compat_module,
        project=wanted.project,
        files=tuple(wanted.requirements),
    )


def _with_label(index: Index, stack: WantedStack) -> WantedStack:
    """Give an application's stack a label, so that it does not replace the plain stack on the same JAX."""
    template = stack.options.module
    if stack.name.label or not stack.project.packages or not names_an_application(template):
        return stack
    label = "-".join(re.findall(r"[a-z0-9.]+", template.lower()))[-40:].strip(".-")
    for entry in index.entries.values():
        if entry.options.get("module") != template:
            continue
        label = entry.stack.label
        if (
            stack.name._replace(label=label).matches(entry.stack)
            and _published_packages(entry, stack) == stack.project.packages
        ):
            return replace(stack, name=entry.stack)
    return replace(stack, name=stack.name._replace(label=label))


def _with_full_name(planner: Planner, stack: WantedStack, progress: Progress) -> WantedStack:
    """Expand `jax` or `jax/0.6.2` for this hardware and these packages. Raises if no such stack can run."""
    requests = planner.requests_for(planner.with_compat(stack))
    first = next(requests)
    entry = planner.index.entries.get(str(first.name))
    is_published = entry is not None and _published_packages(entry, stack) == stack.project.packages
    if stack.name.flavor or not stack.project.packages or stack.source != "wheels" or is_published:
        return replace(stack, name=first.name)
    progress.step(f"Choosing the JAX for {first_few(stack.project.names)}")
    possible = [first, *requests]
    if names_an_application(stack.options.module):
        # A published application keeps its JAX release for as long as that release still fits.
        possible.sort(key=lambda request: str(request.name) not in planner.index.entries)
    sources = stack.project.named.added_to(planner.sources())
    assert planner.uv_cache
    best = best_request(planner.catalog, possible, sources, planner.uv_cache, progress)
    usual = next(request.python for request in possible if request.name == best.name)
    if best.python == usual:
        return replace(stack, name=best.name)
    is_managed = is_inside(planner.tree, best.python)
    return replace(stack, name=best.name, python=f"{MANAGED}@{best.python.series}" if is_managed else best.python.path)


def wanted_stack(
    catalog: Catalog, index: Index, wanted: Wanted, sources: Callable[[], Sources], scratch: Path, progress: Progress
) -> WantedStack:
    tree = index.tree
    earlier = [text for entry in index.entries.values() for text in entry.request["with"]]
    stack = _as_asked(catalog, tree, wanted).with_requirements_read(catalog, sources, Path(), earlier)
    stack = _with_label(index, stack)
    if str(stack.name) not in index.entries:
        planner = Planner(catalog, tree, index, Ledger(), sources, SILENT, stack.arch, uv_cache=scratch)
        stack = _with_full_name(planner, stack, progress)
    if entry := index.entries.get(str(stack.name)):
        return _over_published(catalog, wanted, stack, entry)
    return stack


class Installed(NamedTuple):
    step: Planned
    verdict: Verdict
    download_bytes: int
    untested_on_gpu: bool = False
    files: int | None = None
    """Set only by a dry run: how many files the install would add, if the wheels' contents can be listed."""
    spack_installs: Mapping[str, str] = {}
    """Set only by a dry run from Spack: the packages that Spack would install, by Spack's names."""


def _download_size(tree: Tree, step: Planned) -> int:
    return size_of(missing(step.lock.from_index, tree.wheels)) if step.builds else 0


def _copies_of(tree: Tree, index: Index, ledger: Ledger, step: Planned) -> dict[Path, Path]:
    entry = index.entries.get(step.name)
    return copied_prefixes(tree, ledger, [entry]) if entry else {}


def _ask_spack(planner: Planner, step: Planned, scratch: Path) -> tuple[Planned, dict[str, str]]:
    """The step with its packages and its prefix, and what Spack would have to install."""
    from jaxmod.spack.installer import solve_with_spack

    if step.before and not step.builds:
        receipt = read_receipt(Path(step.before.prefix))
        return replace(step, packages=dict(receipt.packages), module=step.module or step.before.module), {}
    solved = solve_with_spack(planner.catalog, planner.tree, step.request, scratch, planner.progress)
    return planner.with_spack_solution(step, solved.distributions, solved.digest), dict(solved.lacking)


def plan_install(
    catalog: Catalog, tree: Tree, wanted: Wanted, progress: Progress = SILENT, rebuild: bool = False
) -> Installed:
    """What `install` would do. Nothing is written."""
    check_safe(tree.root, "The root")
    index, ledger = read_state(tree)
    sources = cache(configured_sources)
    with tempfile.TemporaryDirectory() as scratch:
        stack = wanted_stack(catalog, index, wanted, sources, Path(scratch), progress)
        planner = Planner(catalog, tree, index, ledger, sources, progress, stack.arch, uv_cache=Path(scratch))
        step = planner.plan(stack, rebuild=rebuild)
        if not step.from_spack:
            spack_installs: dict[str, str] = {}
            files = files_needed(tree, [step.lock] if step.builds else [], expects_hard_links(tree, ledger), sources)
        else:
            step, spack_installs = _ask_spack(planner, step, Path(scratch, "spack"))
            files = None
    verdict = judge_lock(catalog, step.request, step.packages)
    warn_of(verdict, step.name, progress)
    announce_copies(_copies_of(tree, index, ledger, step), progress)
    return Installed(step, verdict, _download_size(tree, step), files=files, spack_installs=spack_installs)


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
        stack = wanted_stack(catalog, before, wanted, sources, Path(scratch), progress)
        change = cleanup.enter_context(changing(tree, progress))
        if change.index.entries != before.entries:
            stack = wanted_stack(catalog, change.index, wanted, sources, Path(scratch), progress)
        planner = Planner(
            catalog, tree, change.index, change.ledger, sources, progress, stack.arch, uv_cache=Path(scratch)
        )
        step = planner.plan(stack, rebuild=rebuild)
        download = _download_size(tree, step)
        copies = _copies_of(tree, change.index, change.ledger, step)
        step = Executor(catalog, change, sources).carry_out(step)
        delete_copies(change, copies)
    # A tree in a closed home is meant for its owner alone.
    if closed_to_others(tree.root) is None:
        for warning in readability_warnings(tree, [step.request.python.path]):
            progress.warn(warning)
    entry = change.index.entries[step.name]
    verdict = judge(catalog, entry.combination, stack.nodes)
    return Installed(replace(step, module=entry.module), verdict, download, lacks_gpu_test(tree, entry))
