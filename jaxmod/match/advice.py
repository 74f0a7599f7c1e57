"""Finding a release that works, when the one asked for does not."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from jaxmod.catalog import CPU, Catalog
from jaxmod.match.limits import OK, UNKNOWN
from jaxmod.match.names import StackName
from jaxmod.match.subject import Combination, Node
from jaxmod.match.verdict import RANK, Reason, Verdict, judge


def name_of(verdict: Verdict) -> StackName:
    assert verdict.release and verdict.build
    return StackName(verdict.release.jax, verdict.build.flavor)


def _others(catalog: Catalog, combination: Combination, nodes: Sequence[Node]) -> Iterator[Verdict]:
    """The same CUDA, cuDNN, Python and nodes with each other release, nearest first."""
    releases = list(catalog.all_releases.values())
    asked = combination.jax or combination.jaxlib or releases[0].jax
    position = sum(release.jax > asked for release in releases)
    versions = {name: version for name, version in combination.versions.items() if name != "plugin"}
    cpu = combination.flavor == CPU
    for index in sorted(range(len(releases)), key=lambda index: abs(index - position)):
        release = releases[index]
        for flavor in dict.fromkeys(build.flavor for build in catalog.builds(release.jaxlib)):
            if (flavor == CPU) == cpu and not release.yanked:
                other = combination._replace(jax=release.jax, jaxlib=None, local="", flavor=flavor, versions=versions)
                yield judge(catalog, other, nodes)


def alternative(catalog: Catalog, combination: Combination, nodes: Sequence[Node], failed: Verdict) -> Verdict | None:
    """Another flavor that does better than `failed`, or the nearest release that is ok, or else one that is better."""
    better = None
    ids = {reason.id for reason in failed.reasons}
    for verdict in _others(catalog, combination, nodes):
        improves = verdict.runs and RANK[verdict.status] < RANK[failed.status]
        if verdict.status == OK or (improves and verdict.release == failed.release):
            return verdict
        if better is None and improves and ids.isdisjoint(reason.id for reason in verdict.reasons):
            better = verdict
    return better


def advise(catalog: Catalog, combination: Combination, nodes: Sequence[Node] = ()) -> tuple[Verdict, Verdict | None]:
    """The verdict with a fix for every reason, and the nearest other release that does better."""
    verdict = judge(catalog, combination, nodes)
    if verdict.status in (OK, UNKNOWN):
        return verdict, None
    other = alternative(catalog, combination, nodes, verdict)
    if other is None:
        fix, change = "No release fits all of this. `jaxmod query` lists what fits each GPU and driver.", {}
    else:
        name = name_of(other)
        fix, change = f"Use {name}.", {"jax": str(name.version), "flavor": str(name.flavor)}
    reasons = tuple(reason if reason.fix else reason._replace(fix=fix, change=change) for reason in verdict.reasons)
    return verdict._replace(reasons=reasons), other


def in_words(reasons: Iterable[Reason]) -> str:
    """The reasons' messages, a line each, each with the node class that it is about."""
    return "\n".join(f"On {reason.node}: {reason.message}" if reason.node else reason.message for reason in reasons)
