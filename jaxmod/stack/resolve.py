"""Locking: uv resolves to wheels from before the release's cut-off date, inside the limits that the rules set."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from packaging import tags
from packaging.utils import parse_wheel_filename

from jaxmod.catalog import Catalog
from jaxmod.errors import JaxmodError, Refusal
from jaxmod.files import sha256_of
from jaxmod.match.advice import in_words
from jaxmod.match.limits import INCOMPATIBLE, TOOLKIT, Limit, hard_first, software_limits
from jaxmod.match.platforms import usable_tags
from jaxmod.match.subject import Combination
from jaxmod.match.verdict import Verdict, judge_build, known_versions
from jaxmod.progress import SILENT, Progress
from jaxmod.sources import uv
from jaxmod.sources.config import Sources
from jaxmod.sources.mirrors import CHECK_THE_NETWORK, Relay, Sample, relayed
from jaxmod.sources.urls import file_name, local_path, shown_url
from jaxmod.stack.legacy import OldWheels
from jaxmod.stack.lock import Lock, Pin, parse_toml
from jaxmod.stack.request import Request
from jaxmod.text import listed
from jaxmod.versions import release_of


class Unsatisfiable(JaxmodError):
    """The index answered, but no set of wheels meets the request."""


@dataclass(frozen=True)
class _Bounds:
    constraints: tuple[str, ...] = ()
    beyond_period: frozenset[str] = frozenset()
    """Distributions that may be newer than the release's cut-off date."""


def locked_combination(catalog: Catalog, request: Request, packages: Mapping[str, str]) -> Combination:
    wanted = request.combination
    return wanted._replace(versions={**catalog.versions_in(packages, request.build.flavor), **wanted.versions})


def judge_lock(catalog: Catalog, request: Request, packages: Mapping[str, str]) -> Verdict:
    """The verdict, taken again on the versions that were really locked."""
    combination = locked_combination(catalog, request, packages)
    return judge_build(catalog, request.release, request.build, combination, request.nodes)


def made_for(request: Request) -> dict[str, Any]:
    return request.fingerprint.for_lock()


def wheel_preference(request: Request) -> dict[tags.Tag, int]:
    """The wheel tags that the stack's Python and nodes can take; lower is better."""
    return usable_tags(request.python, request.arch, request.glibc or uv.NEWEST_GLIBC)


class _Resolver:
    def __init__(self, catalog: Catalog, request: Request, relay: Relay, cache: Path) -> None:
        sources = relay.client.sources
        self.catalog, self.request, self.sources, self.relay = catalog, request, sources, relay
        self.period = {**request.release.period, **request.build.period}
        self._preference = wheel_preference(request)
        self._old = OldWheels(catalog, request, sources, self._preference)
        options = [uv.platform_option(request.arch, request.glibc or uv.NEWEST_GLIBC)]
        if os.path.exists(request.python.path):
            options.append(f"--python={request.python.path}")
        else:
            options += [f"--python={sys.executable}", f"--python-version={request.python.version}"]
        environ = relay.uv_environ() | request.python.environ()
        self.uv = uv.Resolver(request.release.cutoff, options, environ, cache)

    def requirements(self) -> list[str]:
        """jax's extras are of no use here: some are missing, and some pin a jaxlib that the plugin does not fit."""
        build = self.request.build
        named = [*self._old.requirements.values(), "pip", *self.request.extras]
        named += [f"{name}=={build.jaxlib}" for name in build.plugin_wheels]
        if self.request.toolkit is None:
            named += [name + specifier for name, specifier in build.requires.items()]
        return named

    def resolve(self, bounds: _Bounds) -> tuple[Pin, ...]:
        # Wheel directories and some mirrors give no upload dates, so the catalog's own versions bound those.
        caps = [f"{name}<={version}" for name, version in self.period.items() if name not in bounds.beyond_period]
        any_date = bounds.beyond_period | self._old.beyond_period
        try:
            pylock = self.uv.resolve(self.requirements(), [*caps, *bounds.constraints], any_date)
        except uv.UvFailed as failure:
            raise self._error(failure) from None
        return tuple(self._pin(package) for package in parse_toml(pylock).get("packages", []))

    def _pin(self, package: Mapping[str, Any]) -> Pin:
        if old := self._old.pin(package):
            return old
        ranked = []
        for wheel in package.get("wheels", []):
            url = wheel.get("url") or Path("/", wheel["path"]).as_uri()
            filename = wheel.get("name") or file_name(url)
            ranks = [self._preference[tag] for tag in parse_wheel_filename(filename)[3] if tag in self._preference]
            if ranks:
                ranked.append((min(ranks), filename, url, wheel))
        if not ranked:
            raise Unsatisfiable(f"{package['name']} {package['version']} has no wheel for {self._platform()}.")
        _, filename, url, wheel = min(ranked, key=lambda item: item[:2])
        sha256, size = wheel.get("hashes", {}).get("sha256"), wheel.get("size")
        url = self.relay.real_url(url)
        if url.startswith("file:"):
            path = local_path(url)
            sha256, size = sha256 or sha256_of(path), path.stat().st_size
        return Pin(package["name"], package["version"], filename, url, sha256 or "", size)

    def finished(self, pin: Pin) -> Pin:
        """With its true size, which many mirrors do not list, and without the secrets in its URL."""
        size = pin.size or self.relay.client.head(pin.url).size
        return replace(pin, size=size, url=self.sources.stored_url(pin.url))

    def _platform(self) -> str:
        platform = f"Python {self.request.python.series} on {self.request.arch}"
        if self.request.glibc:
            platform += f" with glibc {self.request.glibc}"
        return platform

    def _error(self, failure: uv.UvFailed) -> JaxmodError:
        if self.relay.error:
            return self.relay.error
        if not failure.conflict:
            indexes = listed(map(shown_url, self.sources.indexes)) or "the wheel directories"
            return JaxmodError(f"Cannot read the package index ({indexes}): {failure.root_cause}.", CHECK_THE_NETWORK)
        release = self.request.release
        return Unsatisfiable(
            f"Cannot lock {self.request.name} for {self._platform()}: {failure.conflict}",
            f"A stack takes only wheels that were published by {release.cutoff}, 30 days after JAX {release.jax}. "
            "Check the names, or try another release or Python.",
        )

    def broken_limits(self, pins: Sequence[Pin]) -> Iterator[tuple[Limit, tuple[str, ...]]]:
        """The limits that `pins` break, hard ones first, each with the locked distributions that break it."""
        request, packages = self.request, {pin.name: pin.version for pin in pins}
        combination = locked_combination(self.catalog, request, packages)
        facts = known_versions(request.release, request.build, combination)
        limits, _ = software_limits(self.catalog, request.build, request.nodes, facts, combination.from_wheels)
        for limit in hard_first(limits):
            breaking = []
            for component in limit.components:
                wheel = self.catalog.distribution(component, request.build.flavor)
                if wheel and wheel in packages and not limit.allowed.admits(facts[component]):
                    breaking.append(wheel)
            if breaking:
                yield limit, tuple(breaking)

    def within(self, bounds: _Bounds, limit: Limit, wheels: Sequence[str]) -> _Bounds:
        """`bounds`, tightened to `limit`. A floor that no version met by the cut-off date lifts the cut-off."""
        beyond = set(bounds.beyond_period)
        for wheel in wheels:
            if limit.allowed.low and wheel in self.period and release_of(self.period[wheel]) < limit.allowed.low:
                beyond.add(wheel)
                # The toolkit's libraries are only tested together, so they move together.
                if limit.components == TOOLKIT:
                    beyond.update(self.request.build.period)
        constraints = (*bounds.constraints, *(f"{wheel}{limit.allowed}" for wheel in wheels))
        return _Bounds(constraints, frozenset(beyond))


def lock_stack(
    catalog: Catalog,
    request: Request,
    sources: Sources,
    cache: Path | None = None,
    progress: Progress = SILENT,
    wheelhouses: Sequence[Path] = (),
) -> Lock:
    """Some mirrors show a wheel's requirements only in the whole wheel. Unless one of `wheelhouses` has that, it is
    downloaded into `cache`, and the lock leads there for as long as that directory lasts.
    """
    if cache is None:
        with tempfile.TemporaryDirectory() as scratch:
            return lock_stack(catalog, request, sources, Path(scratch, "cache"), progress, wheelhouses)
    sample = Sample(str(request.release.jax), request.release.date)
    with relayed(sources, sample, cache / "jaxmod-downloads", progress, wheelhouses) as relay:
        return _locked(_Resolver(catalog, request, relay, cache), progress)


def _locked(resolver: _Resolver, progress: Progress) -> Lock:
    """Resolve, then tighten the bounds one broken limit at a time. A soft limit that nothing meets is let go."""
    catalog, request, bounds = resolver.catalog, resolver.request, _Bounds()
    pins = resolver.resolve(bounds)
    tried: set[tuple[Limit, tuple[str, ...]]] = set()
    while True:
        untried = [broken for broken in resolver.broken_limits(pins) if broken not in tried]
        if not untried:
            break
        tried.add(untried[0])
        tighter = resolver.within(bounds, *untried[0])
        try:
            pins = resolver.resolve(tighter)
        except Unsatisfiable:
            continue
        bounds = tighter
    lock = Lock(pins, made_for(request))
    verdict = judge_lock(catalog, request, lock.packages)
    if verdict.status == INCOMPATIBLE:
        reasons = in_words(reason for reason in verdict.reasons if reason.severity == INCOMPATIBLE)
        hint = "No version that would run suits the other packages. Try without --with, or with another release."
        raise Refusal(f"{request.name} cannot run. {reasons}", hint)
    fixed = {"jax", "jaxlib", "pip", *resolver.period, *request.build.plugin_wheels}
    undated = resolver.uv.undated | resolver.relay.undated
    if unbounded := sorted(undated.intersection(lock.packages) - fixed):
        progress.warn(
            f"The index gives no upload dates for {listed(unbounded)}, or only its own, "
            "so they may be newer than this JAX."
        )
    finished = map(resolver.finished, sorted(pins, key=lambda pin: pin.name))
    return replace(lock, pins=tuple(finished), fresh=True)
