"""The releases of a package, with their dates, as the indexes list them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.utils import InvalidSdistFilename, InvalidWheelFilename, parse_sdist_filename, parse_wheel_filename
from packaging.version import InvalidVersion, Version

from jaxmod.sources.mirrors import Relay
from jaxmod.sources.simple import list_files


class Listed(NamedTuple):
    version: Version
    uploaded: str


class Releases:
    """Yanked releases, pre-releases and releases with no reliable upload date are left out."""

    def __init__(self, relay: Relay) -> None:
        self._relay = relay
        self._listed: dict[str, set[Listed]] = {}

    def _read(self, name: str) -> Iterator[Listed]:
        for index in self._relay.dated_indexes:
            for file in list_files(self._relay.client, name, index):
                parse = parse_wheel_filename if file["filename"].endswith(".whl") else parse_sdist_filename
                with suppress(InvalidWheelFilename, InvalidSdistFilename, InvalidVersion):
                    version = parse(file["filename"])[1]
                    if file.get("upload-time") and not (file.get("yanked") or version.is_prerelease):
                        yield Listed(version, file["upload-time"][:10])

    def within(self, name: str, specifier: SpecifierSet) -> list[Listed]:
        if name not in self._listed:
            self._listed[name] = set(self._read(name))
        return [each for each in self._listed[name] if specifier.contains(each.version)]

    def newest(self, name: str, specifier: SpecifierSet, cutoff: str | None = None) -> Listed | None:
        releases = self.within(name, specifier)
        if cutoff:
            releases = [each for each in releases if each.uploaded <= cutoff]
        return max(releases, default=None)
