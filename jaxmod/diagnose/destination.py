"""Choosing the stack to switch to, when an environment cannot be repaired."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from jaxmod.catalog import CPU, Catalog
from jaxmod.diagnose.installation import Installation
from jaxmod.diagnose.origins import same_file
from jaxmod.match.advice import name_of
from jaxmod.match.choose import candidates
from jaxmod.match.names import StackName
from jaxmod.match.subject import Combination, Node
from jaxmod.match.verdict import RANK, Verdict, judge
from jaxmod.modules.index import Entry, read_index
from jaxmod.stack.tree import Tree
from jaxmod.versions import Version


class Destination(NamedTuple):
    tree: Tree
    name: StackName
    entry: Entry | None = None
    """None for a stack that has to be installed."""
    python: str = ""
    """The interpreter to install it on, where that matters."""


@dataclass(frozen=True)
class Search:
    """A search for a stack that runs on `nodes` without any of `faults`, and whose JAX `suits` the user's packages."""

    catalog: Catalog
    trees: Sequence[Tree]
    installation: Installation
    software: Combination
    nodes: Sequence[Node]
    faults: set[str]
    suits: Callable[[Version], bool]

    @property
    def _needs_gpu(self) -> bool:
        return any(node.gpu for node in self.nodes) or self.software.flavor not in (None, CPU)

    def _cures(self, verdict: Verdict) -> bool:
        if not (verdict.runs and verdict.release and self.suits(verdict.release.jax)):
            return False
        return self.faults.isdisjoint(reason.id for reason in verdict.reasons)

    def modules(self) -> list[Destination]:
        """The suitable stacks that are already published, best first."""
        in_use = self.installation.stack_below
        choices: list[tuple[tuple[int, bool], Tree, Entry]] = []
        for tree in self.trees:
            for entry in read_index(tree).ranked():
                verdict = judge(self.catalog, entry.combination, self.nodes)
                if (in_use and same_file(str(in_use.prefix), entry.prefix)) or entry.is_an_application:
                    continue
                if self._cures(verdict) and not (self._needs_gpu and entry.stack.flavor == CPU):
                    choices.append(((RANK[verdict.status], entry.stack.flavor != self.software.flavor), tree, entry))
        choices.sort(key=lambda choice: choice[0])
        return [Destination(tree, entry.stack, entry) for _, tree, entry in choices]

    def _installable(self, jax: Version | None) -> Iterator[Destination]:
        flavor = CPU if self.software.flavor == CPU and not self._needs_gpu else None
        below = self.installation.stack_below
        # One of our venvs can stay where it is if the new stack has its Python.
        pythons = [below.python] if below and self.installation.is_our_venv else []
        for python in [*pythons, None]:
            wanted = Combination(python=python.series if python else None, from_wheels=True)
            verdicts = list(filter(self._cures, candidates(self.catalog, StackName(jax, flavor), wanted, self.nodes)))
            if jax:
                verdicts.sort(key=lambda verdict: name_of(verdict).flavor != self.software.flavor)
            for verdict in verdicts:
                yield Destination(self.trees[0], self._free(name_of(verdict)), python=python.path if python else "")

    def _free(self, name: StackName) -> StackName:
        """`name`, with a label if it is taken. The existing stack may be in use on other nodes, so it must stay."""
        taken = read_index(self.trees[0]).entries
        gpu = next((node.gpu.name for node in self.nodes if node.gpu), "new")
        label = re.sub(r"[^a-z0-9]", "", gpu.lower())
        names = [name, name._replace(label=label), *(name._replace(label=f"{label}-{n}") for n in range(2, 100))]
        return next(each for each in names if str(each) not in taken)

    def best(self) -> Destination | None:
        """Keeping the user's JAX version matters most. After that, a published module is preferred to a new install."""
        jax, modules = self.software.jax, self.modules()
        same = [each for each in modules if each.name.version == jax]
        if not same and jax in self.catalog.releases:
            same = list(self._installable(jax))
        if same:
            return same[0]
        if modules:
            return modules[0]
        return next(self._installable(None), None)
