"""From the name that was asked for to the release and build that it means."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from jaxmod.catalog import Catalog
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


def known_name(catalog: Catalog, text: str) -> StackName:
    """The name, if the catalog has such a stack. Otherwise the error offers the nearest ones."""
    name = read_name(text)
    release = name and name.version and catalog.release(name.version)
    if name is not None and name.version is None:
        return name
    if name and release and name.flavor in (None, *(build.flavor for build in catalog.builds(release.jaxlib))):
        return name
    names = installable_names(catalog)
    if name and name.version:
        wanted = name.version

        def distance(other: StackName) -> tuple[object, ...]:
            gaps = [abs(a - b) for a, b in zip((*(other.version or ()), 0, 0), (*wanted, 99, 0), strict=False)]
            return (gaps[:3], other.flavor != (name.flavor or "cuda12"), other.flavor == "cpu")

        same_flavor = [other for other in names if other.flavor == name.flavor and not release]
        close = [str(other) for other in sorted(same_flavor or names, key=distance)[:3]]
    else:
        close = nearest(text if "/" in text else f"jax/{text}", map(str, names)) or [str(each) for each in names[:3]]
    newer = name and name.version and name.version > next(iter(catalog.releases))
    more = "`jaxmod catalog update` reads new releases." if newer else "`jaxmod query` lists them all."
    raise JaxmodError(f"There is no stack {text!r}.", f"The nearest are {listed(close)}. {more}")


def flavor_order(flavor: str, drivers_known: bool = False) -> tuple[bool, int]:
    """Best first. Until the drivers are known that is CUDA 12, which runs on the most GPUs and drivers."""
    major = int(flavor[4:]) if flavor != "cpu" else 0
    return (flavor != "cuda12" and not drivers_known, -major)


def candidates(catalog: Catalog, name: StackName, wanted: Combination, nodes: Sequence[Node]) -> Iterator[Verdict]:
    """The stacks that `name` can mean and that are not ruled out, best first. A CPU stack has to be asked for."""
    drivers_known = bool(nodes) and all(node.driver for node in nodes)
    versions: Sequence[Version] = [name.version] if name.version else list(catalog.all_releases)
    for version in versions:
        release = catalog.all_releases[version]
        flavors = {build.flavor for build in catalog.builds(release.jaxlib)} - {"cpu"}
        ordered = [name.flavor] if name.flavor else sorted(flavors, key=lambda each: flavor_order(each, drivers_known))
        verdicts = [judge(catalog, wanted._replace(jax=version, flavor=flavor), nodes) for flavor in ordered]
        yield from sorted((each for each in verdicts if each.status != INCOMPATIBLE), key=lambda x: RANK[x.status])


def refusal(catalog: Catalog, name: StackName, wanted: Combination, nodes: Sequence[Node]) -> Refusal:
    """Why `name` cannot run, and what to do."""
    version = name.version or next(iter(catalog.releases))
    verdict, other = advise(catalog, wanted._replace(jax=version, flavor=name.flavor), nodes)
    reasons = [reason for reason in verdict.reasons if reason.severity == INCOMPATIBLE]
    fixes = [reason.fix for reason in reasons] + ([f"Use {name_of(other)}."] if other else [])
    first, *others = dict.fromkeys(fixes or [""])
    hint = " ".join(
        [first, *(f"Or {fix[0].lower()}{fix[1:]}" if fix.startswith("Use jax/") else fix for fix in others)]
    )
    return Refusal(f"{name} cannot run{':' if len(reasons) > 1 else '.'} {in_words(reasons)}", hint)
