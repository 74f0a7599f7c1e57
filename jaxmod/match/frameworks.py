"""Which releases of PyTorch and TensorFlow can share a stack's CUDA."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from packaging.specifiers import SpecifierSet

from jaxmod.base.text import first_to_last
from jaxmod.catalog import Build, Catalog, Release
from jaxmod.catalog.facts import Framework, FrameworkRelease
from jaxmod.gpus.nodes import Combination, Node
from jaxmod.match.names import StackName
from jaxmod.match.verdict import judge_build


def goes_with(catalog: Catalog, other: FrameworkRelease, release: Release, build: Build, nodes: Sequence[Node]) -> bool:
    """Whether JAX runs on `nodes` with the NVIDIA wheels that the other framework pins."""
    if other.flavor != build.flavor:
        return False
    for component, version in other.pins.items():
        specifier = build.requires.get(catalog.distribution(component, build.flavor) or "", "")
        is_exact = len(version) > 1
        if is_exact and not SpecifierSet(specifier).contains(str(version)):
            return False
    pins = dict(other.pins)
    # PyTorch leaves ptxas to JAX, so its version does not follow from the runtime's.
    wheel = catalog.distribution("ptxas", build.flavor)
    if wheel and wheel in build.period:
        pins.update(catalog.versions_in({wheel: build.period[wheel]}, build.flavor))
    combination = Combination(versions=pins, from_wheels=True, old_extras=True)
    return judge_build(catalog, release, build, combination, nodes).runs


def newest_stack_for(catalog: Catalog, other: FrameworkRelease, nodes: Sequence[Node]) -> StackName | None:
    for release in catalog.releases.values():
        for build in release.builds:
            if goes_with(catalog, other, release, build, nodes):
                return StackName(release.jax, build.flavor)
    return None


def working_pairs(catalog: Catalog, framework: Framework, nodes: Sequence[Node]) -> Iterator[str]:
    """Such as `PyTorch 2.8-2.10 with jax/0.10.2-cuda12`, newest first. Each has the newest JAX that it can."""
    series_by_stack: dict[StackName, list[str]] = {}
    for other in framework.releases:
        if stack := newest_stack_for(catalog, other, nodes):
            series_by_stack.setdefault(stack, []).append(str(other.version.cut(2)))
    for stack, series in reversed(series_by_stack.items()):
        yield f"{framework.title} {first_to_last(series)} with {stack}"
