"""`jaxmod check`: the verdict on a module or on given versions, and what was not given."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from jaxmod.catalog import CPU, Catalog
from jaxmod.match.advice import advise
from jaxmod.match.limits import unjudged
from jaxmod.match.subject import Combination, Node
from jaxmod.match.support import built_for_others
from jaxmod.match.verdict import Verdict, known_versions
from jaxmod.modules.index import Entry, read_index
from jaxmod.stack.tree import Tree


class Checked(NamedTuple):
    verdict: Verdict
    other: Verdict | None
    """The nearest release that does better."""
    nodes: Sequence[Node]
    not_given: list[str]


def published(trees: Sequence[Tree], name: str | None) -> Entry | None:
    """The module that `module load NAME` would take."""
    entries = (read_index(tree).find(name) for tree in trees if name)
    return next(filter(None, entries), None)


def _not_given(catalog: Catalog, verdict: Verdict, combination: Combination, nodes: Sequence[Node]) -> list[str]:
    given: dict[str, object] = {"JAX": combination.jax or combination.jaxlib, "Python": combination.python}
    if combination.flavor != CPU:
        given["GPU"] = nodes and all(node.gpu for node in nodes)
        given["driver"] = nodes and all(node.driver for node in nodes)
        given["CUDA"], given["cuDNN"] = combination.versions.get("cuda"), combination.versions.get("cudnn")
    if verdict.build:
        facts = known_versions(verdict.release, verdict.build, combination)
        # A toolkit brings its own libraries, and those suit each other.
        for name in unjudged(catalog, facts, combination.versions.keys() - {"cuda"}):
            given.setdefault(catalog.components[name].title, None)
    return [what for what, value in given.items() if not value]


def check_combination(catalog: Catalog, given: Combination, nodes: Sequence[Node], entry: Entry | None) -> Checked:
    """A published module is judged on its own versions, except those that `given` replaces.

    With no GPU or driver in `nodes`, a CUDA module is judged for the nodes that it was made for.
    """
    if entry is None:
        verdict, other = advise(catalog, given, nodes)
        return Checked(verdict, other, nodes, _not_given(catalog, verdict, given, nodes))
    own = entry.combination
    combination = own._replace(jaxlib=given.jaxlib or own.jaxlib, versions={**own.versions, **given.versions})
    if own.flavor != CPU and not any(node.gpu or node.driver or node.cpu or node.glibc for node in nodes):
        nodes = [node for node in entry.nodes if node.gpu or node.driver]
    verdict, other = advise(catalog, combination, nodes)
    ruled_out = built_for_others(entry.contents["python"], entry.contents["arch"], given.python, nodes)
    fix = "Install the stack again for that Python or architecture."
    reasons = (*(reason._replace(fix=fix) for reason in ruled_out), *verdict.reasons)
    return Checked(verdict._replace(reasons=reasons), other, nodes, _not_given(catalog, verdict, combination, nodes))
