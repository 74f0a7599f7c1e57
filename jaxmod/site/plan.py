"""A site.yaml as steps for one tree. Planning changes nothing."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from jaxmod.catalog import Catalog
from jaxmod.deploy import plan
from jaxmod.deploy.audit import intact_receipt
from jaxmod.deploy.ledger import Ledger, read_ledger
from jaxmod.deploy.plan import FAILED, KEEP, RETIRE, Step
from jaxmod.deploy.wanted import WantedStack
from jaxmod.errors import JaxmodError
from jaxmod.match.verdict import judge
from jaxmod.modules.index import BY_SITE, Entry, Index
from jaxmod.modules.layout import Layout
from jaxmod.progress import Progress
from jaxmod.site.conflicts import wanted_by
from jaxmod.site.model import Site
from jaxmod.site.placement import layout_for
from jaxmod.sources.config import Sources
from jaxmod.stack.lock import Lock, read_lock
from jaxmod.stack.resolve import locked_combination
from jaxmod.stack.tree import Tree
from jaxmod.text import listed


@dataclass
class SiteSteps:
    """Hands a site's stacks and their locks to the planner, for one architecture."""

    catalog: Catalog
    site: Site
    arch: str
    tree: Tree
    index: Index
    progress: Progress
    upgrade: bool = False
    elsewhere: bool = False
    uv_cache: Path | None = None
    ledger: Ledger | None = None
    rebuild: Collection[str] = ()
    locked: bool = False
    _by_module: dict[str, str] = field(default_factory=dict)

    @cached_property
    def sources(self) -> Sources:
        return self.site.sources()

    @cached_property
    def layout(self) -> Layout:
        return layout_for(self.site, self.arch)

    @cached_property
    def _planner(self) -> plan.Planner:
        return plan.Planner(
            catalog=self.catalog,
            tree=self.tree,
            index=self.index,
            ledger=self.ledger or read_ledger(self.tree, self.index),
            sources=lambda: self.sources,
            progress=self.progress,
            arch=self.arch,
            upgrade=self.upgrade,
            elsewhere=self.elsewhere,
            uv_cache=self.uv_cache,
            wheelhouses=[self.site.wheelhouse],
            locked=self.locked,
            layout=self.layout,
        )

    def stacks(self) -> list[WantedStack]:
        return [stack for stack in self.site.stacks if stack.is_for(self.arch)]

    def _with_requirements(self, stack: WantedStack, stored: Lock | None) -> WantedStack:
        entry = self.index.entries.get(str(stack.name))
        earlier: list[str] = []
        if stored:
            earlier += stored.made_for.get("with", ())
        if entry:
            earlier += entry.request["with"]
        try:
            return stack.with_requirements_read(self.catalog, lambda: self.sources, self.site.path.parent, earlier)
        except JaxmodError as error:
            raise JaxmodError(f"{self.site.path}:{stack.line}: {error.message}", error.hint) from error

    def step(self, stack: WantedStack) -> Step:
        path = self.site.lock_path(stack.name, self.arch)
        try:
            stored = read_lock(path) if path.exists() and not self.upgrade else None
            stack = self._with_requirements(stack, stored)
            step = self._planner.plan(stack, BY_SITE, stored, str(stack.name) in self.rebuild)
            # With {cuda}, {cudnn} or {python} in a template, only now can two names turn out to be the same.
            if step.module and (other := self._by_module.setdefault(step.module, step.name)) != step.name:
                hint = "Give one stack its own `module`."
                raise JaxmodError(f"{step.name} and {other} would both be the module {step.module}.", hint)
            return step
        except JaxmodError as error:
            return Step(str(stack.name), self.arch, FAILED, stack, error=error)

    def _not_in_the_file(self) -> list[Entry]:
        wanted = {str(stack.name) for stack in self.stacks()}
        return [entry for entry in self.index.entries.values() if entry.name not in wanted]

    def repairs(self) -> Iterator[Step]:
        """Rebuild the broken stacks that site.yaml does not list: those from `jaxmod install`, and retired ones."""
        if self.arch != os.uname().machine:
            return
        planner = replace(self._planner, upgrade=False, elsewhere=False)
        for entry in self._not_in_the_file():
            try:
                if not (intact_receipt(self.tree, entry.prefix) and planner.published_python(entry)):
                    yield planner.repair(entry)
            except JaxmodError as error:
                self.progress.warn(f"{entry.name} is broken, and cannot be built again: {error.message}")

    def retirements(self, any_failed: bool) -> list[Step]:
        """An upgrade replaces one name by another. If the new stack fails, the old one is all that users have."""
        names = [entry.name for entry in self._not_in_the_file() if entry.owner == BY_SITE and not entry.dropped]
        if names and any_failed:
            self.progress.warn(f"Nothing is retired while a stack fails, so {listed(names)} will stay published.")
        return [Step(name, self.arch, KEEP if any_failed else RETIRE) for name in names]

    def steps(self) -> Iterator[Step]:
        any_failed = False
        for stack in self.stacks():
            step = self.step(stack)
            any_failed |= step.action == FAILED
            yield step
        yield from self.repairs()
        yield from self.retirements(any_failed)


def verdicts_by_class(catalog: Catalog, site: Site, step: Step) -> dict[str, str | None]:
    """The verdict on each node class, or None for a class that the stack is not for."""
    if step.stack is None:
        return {}
    wanted = locked_combination(catalog, step.request, step.packages) if step.request else wanted_by(step.stack)
    ours = step.stack.nodes_on(step.arch)
    return {node.name: judge(catalog, wanted, [node]).status if node in ours else None for node in site.nodes}
