"""The rules of jaxmod.match, turned into py-jaxlib's conflicts, so that Spack refuses with the same reasons."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from jaxmod.catalog import Build, Catalog, Release
from jaxmod.match.limits import INCOMPATIBLE, TOOLKIT, Limit, feasible, issue_limits
from jaxmod.match.subject import Cpu, Node
from jaxmod.match.verdict import Verdict
from jaxmod.spack.selection import ARCHS, Selection, distributions_of, gpu_nodes, pythons_of, verdict_on
from jaxmod.spack.syntax import cuda_arch, inside, outside
from jaxmod.text import listed
from jaxmod.versions import Range, Version

_BEYOND_ANY_GPU = 1000


class Conflict(NamedTuple):
    """It holds for one jaxlib, which is not named here, so that equal ones can be merged."""

    spec: str
    when: str
    message: str
    archs: tuple[int, int] | None = None
    """The values of cuda_arch that it holds for, from the first up to the second."""


def spack_package(component: str) -> str:
    """The package of Spack's own that holds a component."""
    return component if component in ("cudnn", "nccl") else "cuda"


def variants_of(build: Build) -> str:
    return f"+cuda cuda_major={build.cuda_major}"


def _fatal(verdict: Verdict) -> list[str]:
    return [reason.message for reason in verdict.reasons if reason.severity == INCOMPATIBLE]


def _hard(verdict: Verdict) -> list[Limit]:
    return [limit for limit in verdict.limits if limit.severity == INCOMPATIBLE]


def _on_spack(limit: Limit, when: str, archs: tuple[int, int] | None = None) -> Iterator[Conflict]:
    if component := next((name for name in limit.components if name in (*TOOLKIT[:2], "cudnn", "nccl")), None):
        spec = f"^{spack_package(component)}{outside(limit.allowed)}"
        yield Conflict(spec, f"{when} cuda_from=spack", limit.why, archs)


def _pythons(release: Release) -> Iterator[Conflict]:
    series = pythons_of(release)
    span = Range(Version(series[0]), Version(series[-1]).next())
    yield Conflict(f"^python{outside(span)}", "", f"jaxlib {release.jaxlib} has wheels for Python {listed(series)}")
    for build in release.builds:
        for arch, platform in build.platforms.items():
            for python in (name for name in series if name not in platform.pythons):
                when = f"{variants_of(build) if build.cuda_major else ''} target={arch}:".strip()
                message = f"jaxlib {release.jaxlib} has no {build.flavor} wheel for Python {python} on {arch}"
                yield Conflict(f"^python@{python}", when, message)


def _platforms(catalog: Catalog, release: Release, build: Build) -> Iterator[Conflict]:
    when = variants_of(build) if build.cuda_major else ""
    for arch in ARCHS:
        node = Node(cpu=Cpu(arch, arch))
        if always := _fatal(verdict_on(catalog, release, build, [node], from_wheels=False)):
            yield Conflict(f"target={arch}:", when, always[0])
        elif lacking := _fatal(verdict_on(catalog, release, build, [node], from_wheels=True)):
            yield Conflict(f"target={arch}:", f"{when} cuda_from=wheels", f"{lacking[0]} Use cuda_from=spack.")


def _broken_versions(catalog: Catalog, release: Release, build: Build) -> Iterator[Conflict]:
    """The known issues of some versions of a package, such as cuDNN 9.10.0. Spack's cuda has no versions for cuBLAS."""
    for issue in catalog.issues:
        span = issue.when.get(issue.component)
        if not (span and span.low and issue.component in (*TOOLKIT[:2], "cudnn", "nccl")):
            continue
        facts = {"jax": release.jax, "jaxlib": build.jaxlib, issue.component: span.low}
        limits = issue_limits(catalog, facts, Node())
        if not any(limit.why == issue.message and limit.severity == INCOMPATIBLE for limit in limits):
            continue
        broken = span & Range(high=issue.allowed.low)
        if spack_package(issue.component) != "cuda" or not (broken & build.cuda).empty:
            spec = f"^{spack_package(issue.component)}{inside(broken)}"
            yield Conflict(spec, f"{variants_of(build)} cuda_from=spack", issue.message)


def _gpus(selection: Selection, release: Release, build: Build, general: Verdict) -> Iterator[Conflict]:
    """A value of cuda_arch that the catalog lacks is judged as the nearest one below it."""
    catalog, when, nodes = selection.catalog, variants_of(build), gpu_nodes(selection.catalog)
    starts = [cuda_arch(capability) for capability in catalog.architectures]
    ranges = feasible(general.limits)
    for node, archs in zip(nodes, zip([0, *starts[1:]], [*starts[1:], _BEYOND_ANY_GPU], strict=True), strict=True):
        verdict = verdict_on(catalog, release, build, [node], from_wheels=False)
        if fatal := _fatal(verdict):
            yield Conflict("", when, fatal[0], archs)
            continue
        for limit in (limit for limit in _hard(verdict) if limit not in general.limits):
            left = ranges.get(limit.components[0], Range())
            if left & limit.allowed != left:
                yield from _on_spack(limit, when, archs)
            for name in distributions_of(catalog, build, limit):
                versions = selection.nvidia[build.jaxlib, build.flavor][name]
                fitting = [version for version in versions if limit.allowed.admits(version)]
                if not fitting:
                    message = f"{limit.why}, and jaxlib {build.jaxlib} comes with {name} {versions[0]}."
                    advice = "Use a later release, or cuda_from=spack."
                    yield Conflict("", f"{when} cuda_from=wheels", f"{message} {advice}", archs)
                    break
                if fitting != versions:
                    yield Conflict(f"^{name}{outside(limit.allowed)}", when, limit.why, archs)


def conflicts_of(selection: Selection, release: Release) -> Iterator[Conflict]:
    catalog = selection.catalog
    yield from _pythons(release)
    usable = {build.flavor for build in release.builds if build.platforms}
    for flavor in sorted({flavor for _, flavor in selection.nvidia} - usable):
        message = f"jaxlib {release.jaxlib} has no build for CUDA {flavor.cuda_major}"
        yield Conflict(f"cuda_major={flavor.cuda_major}", "+cuda", message)
    for build in (build for build in release.builds if build.platforms):
        yield from _platforms(catalog, release, build)
        if build.cuda_major:
            general = verdict_on(catalog, release, build, [], from_wheels=False)
            for limit in _hard(general):
                yield from _on_spack(limit, variants_of(build))
            yield from _broken_versions(catalog, release, build)
            yield from _gpus(selection, release, build, general)
