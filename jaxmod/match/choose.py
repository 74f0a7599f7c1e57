"""From the name that was asked for to the release and build that it means."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from jaxmod.catalog import CPU, Catalog, Flavor
from jaxmod.catalog.flavor import DEFAULT_GPU_FLAVOR
from jaxmod.errors import JaxmodError, Refusal
from jaxmod.match.advice import advise, in_words, name_of
from jaxmod.match.limits import INCOMPATIBLE
from jaxmod.match.names import StackName, read_name
from jaxmod.match.subject import Combination, Node
from jaxmod.match.verdict import RANK, Verdict, judge, judge_build
from jaxmod.text import listed, nearest
from jaxmod.versions import Version


def installable_names(catalog: Catalog) -> list[StackName]:
    """Every stack that can be installed from the index on some machine, newest first."""
    return [
        StackName(release.jax, build.flavor)
        for release in catalog.releases.values()
        for build in release.builds
        if judge_build(catalog, release, build, Combination(from_wheels=True)).runs
    ]


def _nearest_names(names: Sequence[StackName], version: Version, flavor: Flavor | None) -> list[str]:
    def distance(other: StackName) -> tuple[object, ...]:
        # A version that stops short, such as 0.6, is nearest to the last release that begins with it.
        wanted, offered = (*version, 99, 0)[:3], (*(other.version or ()), 0, 0, 0)[:3]
        gaps = [abs(a - b) for a, b in zip(wanted, offered, strict=True)]
        return (gaps, other.flavor != (flavor or DEFAULT_GPU_FLAVOR), other.flavor == CPU)

    return [str(other) for other in sorted(names, key=distance)[:3]]


def known_name(catalog: Catalog, text: str) -> StackName:
    """The name, if the catalog has such a stack. Otherwise the error offers the nearest ones."""
    name, more = read_name(text), "`jaxmod query` lists every stack."
    if name is None:
        every = [str(each) for each in installable_names(catalog)]
        close = nearest(text if "/" in text else f"jax/{text}", every) or every[:3]
    elif name.version is None:
        return name
    else:
        release = catalog.release(name.version)
        if release and name.flavor in (None, *(build.flavor for build in catalog.builds(release.jaxlib))):
            return name
        names = installable_names(catalog)
        if not release:
            names = [other for other in names if other.flavor == name.flavor] or names
        close = _nearest_names(names, name.version, name.flavor)
        if name.version > next(iter(catalog.releases)):
            more = "`jaxmod catalog update` reads new releases."
    raise JaxmodError(f"There is no stack {text!r}.", f"The nearest are {listed(close)}. {more}")


@cache
def flavor_order(flavor: str, drivers_known: bool = False) -> tuple[bool, int]:
    """Best first: the newest series, but the default flavor before all while the drivers are not known."""
    return (flavor != DEFAULT_GPU_FLAVOR and not drivers_known, -(Flavor(flavor).series or 0))


def best_first(verdicts: Iterable[Verdict], nodes: Sequence[Node]) -> list[Verdict]:
    """The builds of one release that are not ruled out, in the order in which `install` tries them."""
    drivers_known = bool(nodes) and all(node.driver for node in nodes)

    def rank(verdict: Verdict) -> tuple[object, ...]:
        return (RANK[verdict.status], flavor_order(verdict.build.flavor if verdict.build else CPU, drivers_known))

    return sorted((verdict for verdict in verdicts if verdict.status != INCOMPATIBLE), key=rank)


def candidates(catalog: Catalog, name: StackName, wanted: Combination, nodes: Sequence[Node]) -> Iterator[Verdict]:
    """The stacks that `name` can mean and that are not ruled out, best first. A CPU stack has to be asked for."""
    versions: Sequence[Version] = [name.version] if name.version else list(catalog.all_releases)
    for version in versions:
        release = catalog.all_releases[version]
        flavors = {build.flavor for build in catalog.builds(release.jaxlib)} - {CPU}
        if name.flavor:
            flavors = {name.flavor}
        verdicts = [judge(catalog, wanted._replace(jax=version, flavor=flavor), nodes) for flavor in flavors]
        yield from best_first(verdicts, nodes)


def _nearest_flavor(catalog: Catalog, wanted: Combination, nodes: Sequence[Node]) -> Flavor:
    """Of a release's GPU flavors, the one that breaks the fewest rules. The CPU flavor is never implied."""
    assert wanted.jax
    flavors = {build.flavor for build in catalog.builds(catalog.all_releases[wanted.jax].jaxlib)} - {CPU}

    def distance(flavor: Flavor) -> tuple[object, ...]:
        reasons = judge(catalog, wanted._replace(flavor=flavor), nodes).reasons
        return (sum(reason.severity == INCOMPATIBLE for reason in reasons), flavor_order(flavor))

    return min(flavors, key=distance, default=DEFAULT_GPU_FLAVOR)


def _installs_for_the_cpu(catalog: Catalog, wanted: Combination, nodes: Sequence[Node]) -> bool:
    verdict = judge(catalog, wanted._replace(flavor=CPU), nodes)
    return not wanted.versions and verdict.runs and verdict.build is not None and catalog.is_on_index(verdict.build)


def refusal(catalog: Catalog, name: StackName, wanted: Combination, nodes: Sequence[Node]) -> Refusal:
    """Why `name` cannot run, and what to do."""
    wanted = wanted._replace(jax=name.version or next(iter(catalog.releases)))
    verdict, other = advise(
        catalog, wanted._replace(flavor=name.flavor or _nearest_flavor(catalog, wanted, nodes)), nodes
    )
    reasons = [reason for reason in verdict.reasons if reason.severity == INCOMPATIBLE]
    fixes = [reason.fix for reason in reasons]
    if other:
        fixes.append(f"Use {name_of(other)}.")
    if name.version and not name.flavor and _installs_for_the_cpu(catalog, wanted, nodes):
        fixes.append(f"Without a GPU, use {StackName(name.version, CPU)}.")
    sentences: list[str] = []
    for fix in dict.fromkeys(fixes):
        if sentences and fix.startswith("Use jax/"):
            sentences.append(f"Or use {fix.removeprefix('Use ')}")
        else:
            sentences.append(fix)
    mark = ":" if len(reasons) > 1 else "."
    return Refusal(f"{name} cannot run{mark} {in_words(reasons)}", " ".join(sentences))
