"""From the options of `jaxmod install` to a wanted stack with a full name."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.requirements import Requirement

from jaxmod.catalog import Catalog
from jaxmod.deploy.ledger import Ledger
from jaxmod.deploy.managed_python import is_inside
from jaxmod.deploy.plan import Planner
from jaxmod.deploy.wanted import WantedStack
from jaxmod.detect import arch_of_nodes
from jaxmod.errors import JaxmodError
from jaxmod.match.choose import known_name
from jaxmod.match.limits import INCOMPATIBLE
from jaxmod.match.subject import Node
from jaxmod.match.verdict import judge
from jaxmod.modules.entries import Options, read_test
from jaxmod.modules.index import BY_SITE, Entry, Index
from jaxmod.modules.layout import Layout
from jaxmod.modules.lookup import stack_named
from jaxmod.modules.naming import names_an_application, read_dependency, read_template
from jaxmod.packages.project import given_project
from jaxmod.packages.texts import request_without_secrets
from jaxmod.progress import SILENT, Progress
from jaxmod.pythons import MANAGED
from jaxmod.sources.config import Sources
from jaxmod.stack.choosing import best_request
from jaxmod.stack.tree import Tree
from jaxmod.text import first_few, line_of_text


@dataclass(frozen=True)
class Wanted:
    """What `jaxmod install` was asked for. An option that is not given keeps its published value."""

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
    requirements: Sequence[str] = ()
    build: Sequence[str] = ()
    published_before: str | None = None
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
    if wanted.extras or wanted.requirements:
        stack = replace(stack, extras=asked.extras, project=asked.project)
    if wanted.extras and not wanted.requirements:
        # Only a file can name an index, so a new list of packages does not drop one.
        stack = replace(stack, project=replace(stack.project, named=asked.project.named.after(published.named)))
    # If a package was dropped, the old `build` list may name one that is no longer in the stack.
    same_packages = set(_published_packages(entry, stack)) <= set(stack.extras)
    build = asked.project.build or (published.build if same_packages else ())
    published_before = asked.project.published_before or published.published_before
    stack = replace(stack, project=replace(stack.project, build=build, published_before=published_before))
    if any(asked.cuda.values()) or wanted.source:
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
        extras=tuple(wanted.extras),
        python=wanted.python,
        cuda={"modules": tuple(wanted.cuda_modules), "prefixes": tuple(wanted.cuda_prefixes)},
        source=wanted.source or "wheels",
        options=options,
        compat_module=compat_module,
        project=given_project(wanted.build, wanted.published_before),
        files=tuple(wanted.requirements),
    )


def _with_label(index: Index, stack: WantedStack) -> WantedStack:
    """Give an application's stack a label, so that it does not replace the plain stack on the same JAX."""
    template = stack.options.module
    if stack.name.label or not stack.extras or not names_an_application(template):
        return stack
    label = "-".join(re.findall(r"[a-z0-9.]+", template.lower()))[-40:].strip(".-")
    for entry in index.entries.values():
        if entry.options.get("module") != template:
            continue
        label = entry.stack.label
        if stack.name._replace(label=label).matches(entry.stack) and _published_packages(entry, stack) == stack.extras:
            return replace(stack, name=entry.stack)
    return replace(stack, name=stack.name._replace(label=label))


def _with_full_name(planner: Planner, stack: WantedStack, progress: Progress) -> WantedStack:
    """Expand `jax` or `jax/0.6.2` for this hardware and these packages. Raises if no such stack can run."""
    requests = planner.requests_for(planner.with_compat(stack))
    first = next(requests)
    entry = planner.index.entries.get(str(first.name))
    is_published = entry is not None and _published_packages(entry, stack) == stack.extras
    if stack.name.flavor or not stack.extras or stack.source != "wheels" or is_published:
        return replace(stack, name=first.name)
    progress.step(f"Choosing the JAX for {first_few([Requirement(text).name for text in stack.extras])}")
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
    catalog: Catalog,
    tree: Tree,
    index: Index,
    wanted: Wanted,
    sources: Callable[[], Sources],
    scratch: Path,
    progress: Progress,
) -> WantedStack:
    earlier = [text for entry in index.entries.values() for text in entry.request["with"]]
    stack = _as_asked(catalog, tree, wanted).with_requirements_read(catalog, sources, Path(), earlier)
    stack = _with_label(index, stack)
    if str(stack.name) not in index.entries:
        arch = arch_of_nodes(stack.nodes)
        planner = Planner(catalog, tree, index, Ledger(), sources, SILENT, arch, uv_cache=scratch)
        stack = _with_full_name(planner, stack, progress)
    if entry := index.entries.get(str(stack.name)):
        return _over_published(catalog, wanted, stack, entry)
    return stack
