"""What a stack supports and will hold, worked out from the same rules that judge it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from jaxmod.catalog import Build, Catalog, Gpu, Release
from jaxmod.match.limits import INCOMPATIBLE, hard_first, node_limits
from jaxmod.match.subject import Combination, Node
from jaxmod.match.verdict import Reason, Verdict, judge_build, nearest_inside
from jaxmod.versions import Range, Version, release_of


def oldest_driver(
    catalog: Catalog, build: Build, combination: Combination, nodes: Sequence[Node] = ()
) -> Version | None:
    """The oldest driver under which the stack runs on at least one of `nodes`."""
    floors = []
    for node in nodes or [Node()]:
        limits = node_limits(catalog, build, node, combination.versions.get("cuda"))
        hard = (limit for limit in limits if limit.components == ("driver",) and limit.severity == INCOMPATIBLE)
        floors.append(max((limit.allowed.low or () for limit in hard), default=()))
    floor = min(floors)
    return floor if isinstance(floor, Version) else None


def supported_capabilities(catalog: Catalog, release: Release, build: Build, combination: Combination) -> list[Version]:
    """The compute capabilities on which the stack runs, given a driver that is new enough."""
    if build.cuda_major is None:
        return []
    return [
        capability
        for capability in catalog.architectures
        if judge_build(catalog, release, build, combination, [Node(gpu=Gpu("", capability))]).runs
    ]


def expected_version(catalog: Catalog, verdict: Verdict, component: str) -> str | None:
    """The version that a lock is likely to take: the newest by the cut-off date, or the nearest within the limits."""
    if verdict.build is None:
        return None
    newest = verdict.build.period.get(catalog.distribution(component, verdict.build.flavor) or "")
    if not newest:
        return None
    allowed = Range()
    for limit in hard_first(limit for limit in verdict.limits if component in limit.components):
        if not (allowed & limit.allowed).empty:
            allowed &= limit.allowed
    if allowed.admits(release_of(newest)):
        return newest
    return str(nearest_inside(allowed, release_of(newest)))


def built_for_others(series: str, arch: str, python: str | None, nodes: Sequence[Node]) -> Iterator[Reason]:
    """Why a stack that was built on Python `series` for `arch` does not fit the Python and nodes asked for."""
    source = "the stack's receipt.json"
    if python not in (None, series):
        yield Reason("python-unsupported", INCOMPATIBLE, f"This stack was built on Python {series}.", source)
    if any(node.cpu and node.cpu.arch != arch for node in nodes):
        yield Reason("wrong-architecture", INCOMPATIBLE, f"This stack was built for {arch}.", source)
