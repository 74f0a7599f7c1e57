"""A package that one of the user's own indexes has comes from there, whatever the cut-off and the other packages say.

uv goes on to the next index where no version fits. That is right for a partial mirror, such as PyTorch's index.
"""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from jaxmod.sources.mirrors import Relay
from jaxmod.sources.urls import shown_url
from jaxmod.text import listed


def url_of(file: Mapping[str, Any]) -> str:
    """Of a wheel or sdist in a pylock.toml."""
    return str(file.get("url") or Path("/", file["path"]).as_uri())


class PrivatePackages:
    def __init__(self, relay: Relay) -> None:
        self._relay, self._listings = relay, relay.listings
        self._defended: set[str] = set()

    def _is_private(self, name: str, file: Mapping[str, Any]) -> bool:
        url, sha256 = self._relay.listed_url(url_of(file)), file.get("hashes", {}).get("sha256")
        return any(each.is_at(url) or (sha256 and each.sha256 == sha256) for each in self._listings.private(name))

    def _is_ruled_out(self, name: str, bounds: SpecifierSet) -> bool:
        """Whether the user asks for another release of a public project, of which they have builds of their own."""
        own = {file.version for file in self._listings.private(name)}
        public = {file.version for file in self._listings.public(name)}
        is_rebuilt = any(Version(version.public) in public for version in own)
        return is_rebuilt and not any(bounds.contains(version, prereleases=True) for version in own)

    def vetted(self, record: Mapping[str, Any], bounds: SpecifierSet) -> Mapping[str, Any] | None:
        """A package of a pylock.toml, without any public file of a private package. None if that leaves no file."""
        name = record["name"]
        if not self._listings.private(name) or self._is_ruled_out(name, bounds):
            return record
        own = {key: value for key, value in record.items() if key not in ("wheels", "sdist")}
        if wheels := [wheel for wheel in record.get("wheels", []) if self._is_private(name, wheel)]:
            own["wheels"] = wheels
        if "sdist" in record and self._is_private(name, record["sdist"]):
            own["sdist"] = record["sdist"]
        return own if own.keys() & {"wheels", "sdist"} else None

    def against_public(self, name: str) -> list[str]:
        """Constraints that rule out the versions which only the main index has."""
        self._defended.add(name)
        own = {Version(file.version.public) for file in self._listings.private(name)}
        public = {file.version for file in self._listings.public(name)}
        return [f"{name}!={version}" for version in sorted(public - own)]

    def note(self) -> str:
        """For a conflict, which would otherwise seem to overlook the main index's releases."""
        notes = []
        for name in sorted(self._defended):
            files = self._listings.private(name)
            places = listed(dict.fromkeys(shown_url(file.place) for file in files))
            newest = max(file.version for file in files)
            notes.append(f" {name} comes only from {places}, whose newest is {newest}.")
        return "".join(notes)
