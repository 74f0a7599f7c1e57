"""The Python distributions in a directory."""

from __future__ import annotations

import csv
import json
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

STUB_MARK = "-v00"
"""In the name of a .dist-info that stands in a venv for a package of the stack. See stack/in_venv/stubs.py."""


class RecordedFile(NamedTuple):
    """A row of a distribution's RECORD."""

    path: str
    hash: str
    size: str


def distributions_in(folder: Path) -> dict[str, metadata.Distribution]:
    """By their canonical names. One whose metadata cannot be read is left out, and so is a stub."""
    found: dict[str, metadata.Distribution] = {}
    for path in sorted(folder.glob("*.dist-info")):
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
