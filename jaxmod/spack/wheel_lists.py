"""The wheels that recipes can be made from: those on the index, or those recorded beside the recipes."""

from __future__ import annotations

import re
import tempfile
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from packaging.metadata import parse_email
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import parse

from jaxmod.errors import JaxmodError
from jaxmod.progress import Progress
from jaxmod.sources.http import Client, NotFound
from jaxmod.sources.simple import ListedWheel, list_wheels

_HASHED_PATH = re.compile(r"/([0-9a-f]{2}/[0-9a-f]{2}/[0-9a-f]{60})/[^/]+$")


class Metadata(NamedTuple):
    python: str
    requires: tuple[str, ...]
    """Without those of extras."""


def project_of(wheel: ListedWheel) -> str:
    return canonicalize_name(wheel.filename.partition("-")[0])


def path_of(wheel: ListedWheel) -> str:
    """Where the public file host has the wheel. It redirects from the second form, which needs no hash."""
    if match := _HASHED_PATH.search("/" + wheel.url.partition("#")[0]):
        return f"{match[1]}/{wheel.filename}"
    project = project_of(wheel)
    return f"{wheel.filename.split('-')[-3]}/{project[0]}/{project}/{wheel.filename}"


class RecordedWheels:
    """What wheels.json records. Choosing from it again gives the same recipes, with no network."""

    def __init__(self, record: Mapping[str, Any]) -> None:
        self._wheels: dict[str, list[ListedWheel]] = {}
        for path, text in record.get("wheels", {}).items():
            filename, (sha256, _, uploaded) = path.rpartition("/")[2], text.partition(" ")
            project, version, _, tags = parse_wheel_filename(filename)
            wheel = ListedWheel(filename, path, version, tags, sha256, uploaded or None, False)
            self._wheels.setdefault(project, []).append(wheel)
        self._metadata = {
            key: Metadata(row["python"], tuple(row["requires"])) for key, row in record.get("metadata", {}).items()
        }

    def wheels(self, project: str) -> list[ListedWheel]:
        return self._wheels.get(project, [])

    def wheels_of(self, project: str, version: str) -> list[ListedWheel]:
        wanted = parse(version)
        return [wheel for wheel in self.wheels(project) if wheel.version == wanted]

    def metadata(self, wheel: ListedWheel) -> Metadata:
        return self._metadata[_key(wheel)]

    def record(self, wheels: Iterable[ListedWheel]) -> dict[str, Any]:
        ordered = sorted(set(wheels), key=lambda wheel: (project_of(wheel), wheel.version, wheel.filename))
        known = {key: self._metadata[key] for key in map(_key, ordered) if key in self._metadata}
        return {
            "metadata": {key: row._asdict() for key, row in known.items()},
            "wheels": {path_of(wheel): f"{wheel.sha256} {wheel.uploaded or ''}".strip() for wheel in ordered},
        }


class IndexWheels(RecordedWheels):
    """The index as well. A wheel that is recorded keeps its checksum, whatever the index says of it later."""

    def __init__(self, record: Mapping[str, Any], client: Client, progress: Progress) -> None:
        super().__init__(record)
        self._client, self._progress = client, progress
        self._listed: dict[str, dict[str, ListedWheel]] = {}

    def wheels(self, project: str) -> list[ListedWheel]:
        if project not in self._listed:
            self._progress.step(f"Listing the wheels of {project}")
            self._listed[project] = {wheel.filename: wheel for wheel in list_wheels(self._client, project)}
        usable = {
            name: wheel
            for name, wheel in self._listed[project].items()
            if not wheel.yanked and re.fullmatch(r"[0-9a-f]{64}", wheel.sha256 or "")
        }
        return list((usable | {wheel.filename: wheel for wheel in super().wheels(project)}).values())

    def metadata(self, wheel: ListedWheel) -> Metadata:
        if _key(wheel) not in self._metadata:
            fields, _ = parse_email(self._read_metadata(wheel))
            requires = tuple(line for line in fields.get("requires_dist", []) if not re.search(r"\bextra\b", line))
            self._metadata[_key(wheel)] = Metadata(fields.get("requires_python", ""), requires)
        return super().metadata(wheel)

    def _read_metadata(self, wheel: ListedWheel) -> bytes:
        url = self._listed[project_of(wheel)].get(wheel.filename, wheel).url
        try:
            return self._client.read(f"{url}.metadata")[0]
        except NotFound:
            pass
        with tempfile.TemporaryDirectory() as scratch:
            self._client.download(url, Path(scratch, wheel.filename), wheel.sha256, lambda done: None)
            with zipfile.ZipFile(Path(scratch, wheel.filename)) as archive:
                for name in archive.namelist():
                    if re.fullmatch(r"[^/]+\.dist-info/METADATA", name):
                        return archive.read(name)
        raise JaxmodError(f"{wheel.filename} has no metadata.")


def _key(wheel: ListedWheel) -> str:
    return f"{project_of(wheel)} {wheel.version}"
