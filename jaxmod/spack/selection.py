"""Which wheels the recipes offer for some releases: the newest by each cut-off date, and older ones for old GPUs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.tags import Tag
from packaging.utils import canonicalize_name

from jaxmod.catalog import Build, Catalog, Flavor, Gpu, Release
from jaxmod.errors import JaxmodError
from jaxmod.match.limits import DEGRADED, INCOMPATIBLE, Limit, feasible, issue_limits
from jaxmod.match.platforms import usable_tags
from jaxmod.match.subject import Combination, Node
from jaxmod.match.verdict import Verdict, judge_build
from jaxmod.pythons import Interpreter
from jaxmod.sources.simple import ListedWheel
from jaxmod.spack.companions import GLIBC, Matched, Slot
from jaxmod.spack.wheel_lists import RecordedWheels
from jaxmod.versions import Range, Version, release_of

ARCHS = ("x86_64", "aarch64")
PIP = Version("25.3")
"""Installs the wheels. It must run on the oldest Python that any release has wheels for."""

Wheels = dict[tuple[str, str], ListedWheel]
"""By CPU architecture and Python series. An empty string means any."""


def shipped_releases(catalog: Catalog) -> list[Version]:
    return sorted(version for version, release in catalog.releases.items() if not release.yanked)


def verdict_on(catalog: Catalog, release: Release, build: Build, nodes: Sequence[Node], from_wheels: bool) -> Verdict:
    combination = Combination(jax=release.jax, flavor=build.flavor, from_wheels=from_wheels)
    return judge_build(catalog, release, build, combination, nodes)


def gpu_nodes(catalog: Catalog) -> list[Node]:
    return [Node(gpu=Gpu(f"sm_{major}{minor}", Version.of(major, minor))) for major, minor in catalog.architectures]


def distributions_of(catalog: Catalog, build: Build, limit: Limit) -> list[str]:
    names = (catalog.distribution(component, build.flavor) for component in limit.components)
    return [name for name in names if name and name in build.period]


def pythons_of(release: Release) -> list[str]:
    series = {name for build in release.builds for platform in build.platforms.values() for name in platform.pythons}
    return sorted((name for name in series if not name.endswith("t")), key=Version)


def _slots(wheel: ListedWheel) -> Iterator[tuple[str, str]]:
    if wheel.filename.endswith("-none-any.whl"):
        if any(tag.interpreter == "py3" for tag in wheel.tags):
            yield "", ""
    elif wheel.pythons or "-py3-none-" in wheel.filename:
        yield from ((arch, python) for arch in ARCHS if wheel.glibc(arch) for python in wheel.pythons or [""])


def _rank(wheel: ListedWheel, arch: str) -> tuple[object, ...]:
    """A post-release stands in for its release. After that, the wheel for the oldest glibc is best."""
    return (-(wheel.version.post or 0), wheel.glibc(arch), wheel.filename)


@cache
def _tag_ranks(slot: Slot) -> dict[Tag, int]:
    arch, python = slot
    return usable_tags(Interpreter("", Version(python)), arch, GLIBC)


def _best_for(slot: Slot, wheels: Sequence[ListedWheel]) -> ListedWheel | None:
    """The wheel that pip would take."""
    ranks = _tag_ranks(slot)
    ranked = [(ranks[tag], wheel) for wheel in wheels for tag in wheel.tags if tag in ranks]
    return min(ranked, key=lambda item: item[0])[1] if ranked else None


@cache
def _requirements_on(python: str, requires: tuple[str, ...]) -> dict[str, SpecifierSet]:
    platform = {"python_version": python, "python_full_version": f"{python}.0", "sys_platform": "linux"}
    needs: dict[str, SpecifierSet] = {}
    for requirement in map(Requirement, requires):
        if requirement.marker is None or requirement.marker.evaluate(platform):
            name = canonicalize_name(requirement.name)
            needs[name] = needs.get(name, SpecifierSet()) & requirement.specifier
    return needs


def _no_wheel(project: str, version: object) -> JaxmodError:
    hint = "Check the index in pip's or uv's configuration."
    return JaxmodError(f"The index has no Linux wheel of {project} {version} with a sha256.", hint)


@dataclass
class Selection:
    catalog: Catalog
    shelf: RecordedWheels
    releases: list[Release] = field(default_factory=list)
    chosen: dict[str, dict[Version, Wheels]] = field(default_factory=dict)
    """By distribution and version."""
    nvidia: dict[tuple[Version, Flavor], dict[str, list[Version]]] = field(default_factory=dict)
    """For a jaxlib and a flavor, the versions that each of NVIDIA's distributions may have, newest first."""
    _offered: dict[str, dict[Version, Wheels]] = field(default_factory=dict)
    matched: dict[Version, Matched] = field(default_factory=dict)
    """By release of JAX, for those on which the companions were tried."""
    support: dict[Version, dict[ListedWheel, set[Slot]]] = field(default_factory=dict)
    """For those releases, the wheels that the companions need, and where."""

    @property
    def wheels(self) -> Iterator[ListedWheel]:
        for versions in self.chosen.values():
            for wheels in versions.values():
                yield from wheels.values()
        for needed in self.support.values():
            yield from needed

    @property
    def jaxlibs(self) -> list[Release]:
        """The release that brought each jaxlib, newest first. Some releases reuse an earlier one's."""
        return [self.catalog.releases[v] for v in sorted({release.jaxlib for release in self.releases}, reverse=True)]

    def offered(self, project: str) -> dict[Version, Wheels]:
        """Final releases, newest first. A post-release counts only where the catalog names it."""
        if project not in self._offered:
            found: dict[Version, Wheels] = {}
            named = {build.period.get(project) for each in self.catalog.releases.values() for build in each.builds}
            placed = [(slot, wheel) for wheel in self.shelf.wheels(project) for slot in _slots(wheel)]
            for slot, wheel in sorted(placed, key=lambda item: (item[0], _rank(item[1], item[0][0]))):
                if str(wheel.version) in (wheel.version.base_version, *named):
                    found.setdefault(release_of(str(wheel.version)), {}).setdefault(slot, wheel)
            self._offered[project] = dict(sorted(found.items(), reverse=True))
        return self._offered[project]

    def take(self, project: str, version: Version) -> Wheels:
        if version not in self.offered(project):
            raise _no_wheel(project, version)
        return self.chosen.setdefault(project, {}).setdefault(version, self.offered(project)[version])

    def requirements(self, project: str, version: Version, python: str) -> dict[str, SpecifierSet]:
        """What a distribution needs on a Python series."""
        metadata = self.shelf.metadata(next(iter(self.offered(project)[version].values())))
        undeclared = self.catalog.undeclared(version) if project == "jax" else []
        added = (need.package for need in undeclared if need.package not in self.catalog.components)
        return _requirements_on(python, (*metadata.requires, *added))

    def python_specifier(self, project: str, version: Version) -> SpecifierSet:
        return SpecifierSet(self.shelf.metadata(next(iter(self.offered(project)[version].values()))).python)

    def add(self, release: Release) -> None:
        self.releases = sorted([*self.releases, release], key=lambda each: each.jax, reverse=True)
        paired = self.catalog.releases[release.jaxlib]
        self.take("pip", PIP)
        self.take("jax", release.jax)
        self.take("jaxlib", release.jaxlib)
        for python in pythons_of(paired):
            for arch in ARCHS:
                self._add_needs(release, "jax", release.jax, arch, python)
                self._add_needs(paired, "jaxlib", paired.jaxlib, arch, python)
        for build in paired.builds:
            if build.plugin and build.platforms:
                for project in build.plugin_wheels:
                    self.take(project, build.jaxlib)
                self._add_nvidia(paired, build)

    def add_companions(self, jax: Version, matched: Matched) -> None:
        self.matched[jax] = matched
        for name, version in matched.versions.items():
            self.take(name, release_of(version))
        for pin, slots in matched.support.items():
            name, _, version = pin.partition("==")
            wheels = self.shelf.wheels_of(name, version)
            for slot in sorted(slots):
                wheel = _best_for(slot, wheels)
                if wheel is None:
                    raise _no_wheel(name, version)
                self.support.setdefault(jax, {}).setdefault(wheel, set()).add(slot)

    def _add_needs(self, release: Release, project: str, version: Version, arch: str, python: str) -> None:
        for name, specifier in self.requirements(project, version, python).items():
            if name == "jaxlib":
                continue
            for candidate, wheels in self.offered(name).items():
                wheel = wheels.get((arch, python)) or wheels.get(("", ""))
                if (
                    wheel
                    and _in_period(release, name, candidate, wheel)
                    and str(candidate) in specifier
                    and f"{python}.99" in self.python_specifier(name, candidate)
                ):
                    self.take(name, candidate)
                    self._add_needs(release, name, candidate, arch, python)
                    break

    def _candidates(self, build: Build, name: str) -> Iterator[tuple[Version, Wheels]]:
        newest, required = release_of(build.period[name]), SpecifierSet(build.requires.get(name, ""))
        for version, wheels in self.offered(name).items():
            if version <= newest and str(version) in required and not self._is_faulty(build, name, version):
                yield version, wheels

    def _is_faulty(self, build: Build, name: str, version: Version) -> bool:
        """Whether a known issue holds against this version wherever it is used."""
        facts = self.catalog.versions_in({name: str(version)}, build.flavor)
        limits = issue_limits(self.catalog, facts, Node())
        return any(not limit.allowed.admits(version) for limit in limits if limit.components[0] in facts)

    def _add_nvidia(self, release: Release, build: Build) -> None:
        """Never past the cut-off date: a GPU that is newer than a release should get a later release."""
        toolkits = self.catalog.toolkit_drivers
        drivers = [Node(driver=driver) for toolkit, driver in toolkits.items() if toolkit[0] == build.cuda_major]
        candidates = {name: list(self._candidates(build, name)) for name in build.period}
        archs = [arch for arch, platform in build.platforms.items() if platform.nvidia_glibc]
        allowed: dict[str, set[Version]] = {name: set() for name in build.period}
        for node in (Node(), *gpu_nodes(self.catalog), *drivers):
            verdict = verdict_on(self.catalog, release, build, [node], from_wheels=True)
            if not verdict.runs:
                continue
            # Only the driver's soft limits are followed. An older version never helps with any other soft limit.
            soft = [x._replace(severity=INCOMPATIBLE) for x in verdict.limits if x.severity == DEGRADED and node.driver]
            ranges = feasible([*verdict.limits, *(limit for limit in soft if limit.from_driver)])
            by_wheel = {self.catalog.distribution(name, build.flavor): span for name, span in ranges.items()}
            for name in build.period:
                span = by_wheel.get(name, Range())
                for arch in archs:
                    fitting = (each for each, wheels in candidates[name] if (arch, "") in wheels and span.admits(each))
                    if best := next(fitting, None):
                        allowed[name].add(best)
        for name, versions in allowed.items():
            if not versions:
                versions.add(release_of(build.period[name]))
            for version in versions:
                self.take(name, version)
        self.nvidia[build.jaxlib, build.flavor] = {name: sorted(allowed[name], reverse=True) for name in allowed}


def _in_period(release: Release, name: str, version: Version, wheel: ListedWheel) -> bool:
    if name in release.period:
        return version <= release_of(release.period[name])
    return (wheel.uploaded or "") <= release.cutoff


def select(
    catalog: Catalog, shelf: RecordedWheels, versions: Sequence[Version], matched: Mapping[Version, Matched] = {}
) -> Selection:
    selection = Selection(catalog, shelf)
    for version in versions:
        selection.add(catalog.releases[version])
        if version in matched:
            selection.add_companions(version, matched[version])
    return selection
