"""The pip requirements that fix a wrong version without changing the version of JAX."""

from __future__ import annotations

from collections.abc import Sequence

from jaxmod.catalog import CPU, Catalog
from jaxmod.diagnose.installation import Installation
from jaxmod.match.choose import candidates
from jaxmod.match.limits import hard_first
from jaxmod.match.names import StackName
from jaxmod.match.subject import Combination, Node
from jaxmod.match.verdict import Reason, Verdict, judge
from jaxmod.versions import Range, release_of


def of_the_time(verdict: Verdict) -> dict[str, str]:
    """The versions of JAX's dependencies, and of NVIDIA's wheels, that were current when it came out."""
    versions: dict[str, str] = {}
    if verdict.release:
        versions.update(verdict.release.period)
    if verdict.build:
        versions.update(verdict.build.period)
    return versions


def requirement_for(verdict: Verdict, component: str, wheel: str) -> str:
    """A requirement within every limit that can be met. It is a range, to leave room for the user's constraints."""
    allowed = Range()
    for limit in hard_first(verdict.limits):
        if component in limit.components and not (allowed & limit.allowed).empty:
            allowed &= limit.allowed
    current = of_the_time(verdict).get(wheel)
    # Later versions have broken old releases, so stop at the one that was current when this JAX came out.
    if current and allowed.admits(release_of(current)):
        floor = f">={allowed.low}," if allowed.low else ""
        return f"{wheel}{floor}<={current}"
    return f"{wheel}{allowed}"


def for_reason(
    catalog: Catalog, installation: Installation, software: Combination, nodes: Sequence[Node], reason: Reason
) -> tuple[str, ...]:
    """Empty where no package of this environment is at fault."""
    verdict, flavor = judge(catalog, software, nodes), software.flavor or CPU
    requirements = []
    for component, version in reason.change.items():
        wheel = catalog.distribution(component, flavor)
        if component in ("plugin", "jaxlib") and not software.local:
            plugin = flavor.plugin_wheels if installation.plugins else ()
            jaxlib = verdict.release.jaxlib if verdict.release else version
            requirements += [f"{name}=={jaxlib}" for name in ("jaxlib", *plugin)]
        elif component not in ("jax", "jaxlib") and wheel and wheel in installation.distributions:
            requirements.append(requirement_for(verdict, component, wheel))
    return tuple(requirements)


def for_a_gpu(catalog: Catalog, software: Combination, nodes: Sequence[Node]) -> tuple[str, ...]:
    """The requirements that add CUDA to a CPU-only JAX; empty if no build of this release suits the nodes."""
    if software.jax not in catalog.releases:
        return ()
    wanted = Combination(python=software.python, from_wheels=True)
    verdict = next(candidates(catalog, StackName(software.jax), wanted, nodes), None)
    if verdict is None or verdict.build is None:
        return ()
    build = verdict.build
    components = {catalog.distribution(name, build.flavor): name for name in catalog.components}
    # Some limits depend on the version of another library, so they are judged with those that would be taken.
    taken = catalog.versions_in(build.period, build.flavor)
    verdict = judge(catalog, wanted._replace(jax=software.jax, flavor=build.flavor, versions=taken), nodes)
    requirements = [f"{name}=={build.jaxlib}" for name in ("jaxlib", *build.plugin_wheels)]
    for wheel in build.period:
        requirements.append(requirement_for(verdict, components.get(wheel, wheel), wheel))
    return tuple(requirements)
