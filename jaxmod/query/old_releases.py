"""The releases from before the CUDA plugin, of which the package index has only a few CPU builds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from jaxmod.catalog import CPU, Build, Catalog, Release
from jaxmod.match.limits import INCOMPATIBLE
from jaxmod.match.subject import Combination, Node
from jaxmod.match.verdict import Reason, Verdict, judge_build

NOT_ON_THE_INDEX = "not-on-the-index"


def _judged(catalog: Catalog, release: Release, build: Build, wanted: Combination, nodes: Sequence[Node]) -> Verdict:
    """Marks a jaxlib that the index no longer has. `install` still tries it, as a wheel directory may have it."""
    verdict = judge_build(catalog, release, build, wanted, nodes)
    if build.flavor != CPU or catalog.is_on_index(build):
        return verdict
    message = f"The package index no longer has jaxlib {build.jaxlib}."
    oldest = catalog.old_releases.cpu_on_index[0]
    fix = f"Put its wheel in a directory that PIP_FIND_LINKS names, or use jax/{oldest}-cpu."
    gone = Reason(NOT_ON_THE_INDEX, INCOMPATIBLE, message, "the package index", fix)
    return verdict._replace(reasons=(gone, *verdict.reasons))


def old_verdicts(catalog: Catalog, wanted: Combination, nodes: Sequence[Node], everything: bool) -> Iterator[Verdict]:
    """Newest first: the CPU builds that install from the index and, with `everything`, all the other builds."""
    for release in catalog.all_releases.values():
        # Where the wheels of a plugin are missing, the monolithic build takes its place.
        complete = {build.flavor for build in release.builds if build.platforms}
        by_flavor: dict[str, list[Verdict]] = {}
        for build in catalog.builds(release.jaxlib):
            is_old = build.local or build.jaxlib not in catalog.releases
            if is_old and build.flavor not in complete and (everything or catalog.is_on_index(build)):
                by_flavor.setdefault(build.flavor, []).append(_judged(catalog, release, build, wanted, nodes))
        for verdicts in by_flavor.values():
            yield min(verdicts, key=lambda verdict: len(verdict.reasons))
