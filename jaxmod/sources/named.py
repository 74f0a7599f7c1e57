"""The indexes and wheel directories that files of requirements name. They are part of a request, and stored with it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from jaxmod.errors import JaxmodError
from jaxmod.sources.config import Sources
from jaxmod.sources.secrets import Secrets
from jaxmod.sources.urls import as_url, local_path

KEY = "sources"
TO_FORGET = "If no package comes from there, take it out of the file, and give the file with -r again."
_OF_JAX = "/jax-releases/"
"""Many projects name JAX's own page of old wheels, which a cluster may not reach. No private package is there."""


class FileSources(NamedTuple):
    """URLs are in their stored form. A file with none is listed for the secrets in its packages' URLs."""

    file: str
    indexes: tuple[str, ...] = ()
    wheel_folders: tuple[str, ...] = ()


@dataclass(frozen=True)
class NamedSources:
    files: tuple[FileSources, ...] = ()
    secrets: Secrets = field(default_factory=Secrets, repr=False, compare=False)
    read: tuple[str, ...] = field(default=(), compare=False)
    """All the files that this run was given."""

    @property
    def portable(self) -> list[str]:
        """The places, in a form that is the same in every checkout."""
        places = (place for each in self.files for place in (*each.indexes, *each.wheel_folders))
        return sorted({re.sub(r"^file://.*/(?=[^/])", "file:", place) for place in places})

    def option_lines(self) -> list[str]:
        """As a file of requirements has them."""
        indexes = [f"--extra-index-url {place}" for each in self.files for place in each.indexes]
        return indexes + [f"--find-links {place}" for each in self.files for place in each.wheel_folders]

    def to_json(self) -> dict[str, Any]:
        rows = []
        for file, indexes, folders in self.files:
            row = {"file": file, "indexes": list(indexes), "wheel_folders": list(folders)}
            rows.append({key: value for key, value in row.items() if value})
        return {KEY: rows} if rows else {}

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> NamedSources:
        files = tuple(
            FileSources(row["file"], tuple(row.get("indexes", ())), tuple(row.get("wheel_folders", ())))
            for row in record.get(KEY, ())
        )
        return cls(files, Secrets(each.file for each in files))

    def after(self, earlier: NamedSources) -> NamedSources:
        """With what an earlier run was given, except by a file that was read again."""
        kept = tuple(each for each in earlier.files if each.file not in self.read)
        self.secrets.files += [each.file for each in kept]
        return replace(self, files=(*self.files, *kept))

    def _real(self, place: str, file: str) -> str:
        try:
            url = as_url(self.secrets.real(place))
        except JaxmodError as error:
            raise JaxmodError(f"{file}: {error.message}", error.hint) from error
        if url.startswith("file:") and not local_path(url).exists():
            hint = f"Restore it. {TO_FORGET}"
            raise JaxmodError(f"{file} names {local_path(url)}, which does not exist.", hint)
        return url

    def added_to(self, configured: Sources) -> Sources:
        """These come before the configured ones, and none of them may fail."""
        sources = replace(configured, secrets=self.secrets)
        indexes = {self._real(place, each.file): each.file for each in self.files for place in each.indexes}
        folders = {self._real(place, each.file): each.file for each in self.files for place in each.wheel_folders}
        if not (indexes or folders):
            return sources
        named = indexes | folders
        return replace(
            sources,
            extra_indexes=tuple(
                each for each in dict.fromkeys([*indexes, *sources.extra_indexes]) if each != sources.index
            ),
            wheel_folders=tuple(dict.fromkeys([*folders, *sources.wheel_folders])),
            optional=sources.optional.difference(named) | {each for each in folders if _OF_JAX in each},
            named_in=named,
        ).with_logins()
