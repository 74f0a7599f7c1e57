"""The releases of a package, with their dates, as the indexes list them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from jaxmod.sources.mirrors import Relay


class Listed(NamedTuple):
    version: Version
    uploaded: str


class Releases:
    """Yanked releases, pre-releases and releases with no reliable upload date are left out."""

    def __init__(self, relay: Relay) -> None:
        self._relay = relay
        self._listed: dict[str, set[Listed]] = {}

    def _read(self, name: str) -> Iterator[Listed]:
        listings, dated = self._relay.listings, self._relay.dated_indexes
        files = listings.private(name) or [file for index in dated for file in listings.at(index, name)]
        for _, version, place, record in files:
            if place in dated and record.get("upload-time") and not (record.get("yanked") or version.is_prerelease):
                yield Listed(version, record["upload-time"][:10])

    def within(self, name: str, specifier: SpecifierSet) -> list[Listed]:
        if name not in self._listed:
            self._listed[name] = set(self._read(name))
        return [each for each in self._listed[name] if specifier.contains(each.version)]

    def newest(self, name: str, specifier: SpecifierSet, cutoff: str | None = None) -> Listed | None:
        releases = self.within(name, specifier)
        if cutoff:
            releases = [each for each in releases if each.uploaded <= cutoff]
        return max(releases, default=None)
