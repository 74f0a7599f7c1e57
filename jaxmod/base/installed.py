"""Python distributions: reading those in a directory, and writing small wheels."""

from __future__ import annotations

import base64
import csv
import hashlib
import io
import json
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

STUB_MARK = "-v00"
"""In the name of a .dist-info that stands in a venv for a package of the stack. See in_venv/following.py."""

_NOT_THE_PACKAGE = {"benchmarks", "doc", "docs", "example", "examples", "scripts", "setup", "test", "tests"}
# Importing these after others changes those, or fails by design.
_NOT_FOR_IMPORT = ("pip", "setuptools")


class RecordedFile(NamedTuple):
    """A row of a distribution's RECORD."""

    path: str
    hash: str
    size: str


def distributions_in(directory: Path) -> dict[str, metadata.Distribution]:
    """By their canonical names. One whose metadata cannot be read is left out, and so is a stub."""
    found: dict[str, metadata.Distribution] = {}
    for path in sorted(directory.glob("*.dist-info")):
        if STUB_MARK in path.name:
            continue
        distribution = metadata.Distribution.at(path)
        try:
            names = distribution.metadata.get_all("Name")
        except (OSError, ValueError, TypeError):
            continue
        if names:
            found[canonicalize_name(names[0])] = distribution
    return found


def installed_in(site_packages: Path) -> dict[str, str]:
    """The version of each distribution."""
    return {name: distribution.version for name, distribution in distributions_in(site_packages).items()}


def recorded_files(distribution: metadata.Distribution) -> list[RecordedFile]:
    """Reads RECORD itself, because from Python 3.12 `Distribution.files` leaves out the files that are missing."""
    try:
        rows = list(csv.reader((distribution.read_text("RECORD") or "").splitlines()))
    except (ValueError, csv.Error):
        return []
    return [RecordedFile(*row) for row in rows if len(row) == 3]


def requirements_of(distribution: metadata.Distribution) -> list[Requirement]:
    """With canonical names. A requirement that is no longer valid, as in some old wheels, is left out."""
    requirements = []
    for text in distribution.requires or ():
        with suppress(InvalidRequirement):
            requirements.append(Requirement(text))
    for requirement in requirements:
        requirement.name = canonicalize_name(requirement.name)
    return requirements


def always_required(distribution: metadata.Distribution, python: str) -> list[Requirement]:
    """The requirements that apply on that Python series when no extra is chosen."""
    platform = {"extra": "", "python_version": python.removesuffix("t")}
    return [each for each in requirements_of(distribution) if each.marker is None or each.marker.evaluate(platform)]


class Graph:
    """How installed packages depend on each other, on one Python series."""

    def __init__(self, distributions: Mapping[str, metadata.Distribution], python: str) -> None:
        self.needs = {name: always_required(each, python) for name, each in distributions.items()}

    @property
    def needed(self) -> set[str]:
        return {need.name for needs in self.needs.values() for need in needs}

    def built_on(self, names: Iterable[str]) -> set[str]:
        """The packages that need one of `names`, directly or through others."""
        found, reached = set[str](), set(names)
        while reached:
            reached = {name for name, needs in self.needs.items() if any(x.name in reached for x in needs)} - found
            found |= reached
        return found

    def to_import(self, asked: Collection[str]) -> list[str]:
        """The packages worth a trial: those that use JAX, and those that no other of them needs.

        A lock also names every dependency, and some of those import only beside an optional package.
        """
        on_jax = self.built_on(["jax", "jaxlib"])
        below = {need.name for name in asked for need in self.needs.get(name, ()) if need.name != name}
        return [name for name in asked if name in on_jax or name not in below]

    def broken_by(self, versions: Mapping[str, str]) -> Iterator[tuple[str, Requirement]]:
        """Each package that stays as it is, with a requirement of its own that these versions do not meet."""
        for name in sorted(self.needs.keys() - versions.keys()):
            for need in self.needs[name]:
                if versions.get(need.name) and not need.specifier.contains(versions[need.name], prereleases=True):
                    yield name, need


def origin_of(distribution: metadata.Distribution) -> str:
    """The URL that it was installed from, as pip takes it, with `-e ` if it is editable. Empty if from an index."""
    try:
        record = json.loads(distribution.read_text("direct_url.json") or "{}")
        url = record.get("url", "")
        if vcs := record.get("vcs_info"):
            url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
        if "subdirectory" in record:
            url += f"#subdirectory={record['subdirectory']}"
        return f"-e {url}" if record.get("dir_info", {}).get("editable") else str(url)
    except (ValueError, KeyError, AttributeError):
        return ""


def licence_of(distribution: metadata.Distribution) -> str:
    """The licence's name, from any of three metadata fields; empty if none has it. A full licence text is skipped."""
    fields = distribution.metadata
    classifiers = [
        text.rpartition(" :: ")[2] for text in fields.get_all("Classifier") or [] if text.startswith("License")
    ]
    expression = (fields.get_all("License-Expression") or [""])[0]
    stated = (fields.get_all("License") or [""])[0].strip()
    if len(stated) >= 60 or stated == "UNKNOWN":
        stated = ""
    return str(expression or stated or ", ".join(classifiers))


def packed_wheel(info: str, contents: Mapping[str, bytes], metadata: Iterable[str]) -> bytes:
    """`info` names the .dist-info directory. The same input gives the same bytes; hence also no compression."""
    files = dict(contents)
    files[f"{info}/METADATA"] = "\n".join([*metadata, ""]).encode()
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nGenerator: jaxmod\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    record = ""
    for path, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        record += f"{path},sha256={digest},{len(content)}\n"
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as wheel:
        for path, content in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, content)
    return packed.getvalue()


def write_stub(directory: Path, name: str, version: str, metadata: Iterable[str] = (), entry_points: str = "") -> Path:
    """A wheel with no code. It tells uv of a package without the package itself."""
    stem = f"{name.replace('-', '_')}-{version}"
    contents = {f"{stem}.dist-info/entry_points.txt": entry_points.encode()}
    heading = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    path = directory / f"{stem}-py3-none-any.whl"
    path.write_bytes(packed_wheel(f"{stem}.dist-info", contents, [*heading, *metadata]))
    return path


def modules_of(site_packages: Path, distributions: Iterable[str]) -> list[str]:
    """What to import to try each distribution: the module of its own name, or else each of its packages."""
    installed, found = distributions_in(site_packages), []
    for name in distributions:
        if name not in installed or name in _NOT_FOR_IMPORT:
            continue
        files = recorded_files(installed[name])
        matches = (re.fullmatch(r"([A-Za-z]\w*)(/__init__\.py|\.py|\.[\w-]+\.so)", file.path) for file in files)
        modules = sorted({match[1] for match in matches if match} - _NOT_THE_PACKAGE)
        found += [module for module in modules if canonicalize_name(module) == name] or modules
    return list(dict.fromkeys(found))
