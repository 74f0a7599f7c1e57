"""What a file of requirements says that uv does not report: its URLs as they are written, and its hashes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from jaxmod.errors import JaxmodError
from jaxmod.files import read_text

MAX_BYTES = 4 << 20
"""Of one file. A lock of 300 packages with every hash has about a quarter of that."""
_WRITTEN_URL = re.compile(r"""(?:[a-z][\w+]*://|(?:git\+)?(?=\$\{))[^\s"'<>]+""")
_INCLUDE = re.compile(r"(?:-r|-c|--requirement|--constraint)[ \t=]*(.+)")
_HASH = re.compile(r"(?:--hash[ \t=]+|[#&](?=sha256=))(\w+)[:=](\w+)")


class Written(NamedTuple):
    urls: list[str]
    """Also those that start with a variable."""
    hashes: list[tuple[str, dict[str, set[str]]]]
    """Each line that has any, with its hashes by algorithm."""


def limited_text(path: Path) -> str:
    if not path.is_file():
        raise JaxmodError(f"There is no file {path}.")
    if path.stat().st_size > MAX_BYTES:
        hint = "Check that it is the right file. A longer list can be split into files that include each other with -r."
        raise JaxmodError(f"{path} is over the limit of {MAX_BYTES >> 20} MiB for a file of requirements.", hint)
    with path.open("rb") as stream:
        return read_text(stream, MAX_BYTES)


def _lines(path: Path) -> Iterator[str]:
    """Of the file and all that it includes, joined where they continue, and without comments."""
    left, seen = [path], set()
    while left:
        path = left.pop()
        if os.path.realpath(path) in seen:
            continue
        seen.add(os.path.realpath(path))
        text = re.sub(r"(?m)(^|[ \t])#.*", "", limited_text(path))
        for line in map(str.strip, text.replace("\\\n", " ").splitlines()):
            include = _INCLUDE.fullmatch(line)
            name = include and os.path.expandvars(include[1].strip("'\"")).removeprefix("file://")
            if name and "://" not in name:
                left.append(path.parent / name)
            else:
                yield line


def written_in(path: Path) -> Written:
    written = Written([], [])
    for line in _lines(path):
        written.urls.extend(url.rstrip(",;") for url in _WRITTEN_URL.findall(line))
        hashes: dict[str, set[str]] = {}
        for algorithm, digest in _HASH.findall(line):
            hashes.setdefault(algorithm, set()).add(digest.lower())
        if hashes:
            written.hashes.append((line, hashes))
    return written


def urls_of_project(directory: Path) -> list[str]:
    """The URLs in the files where a project lists its dependencies."""
    paths = (directory / name for name in ("pyproject.toml", "setup.cfg", "setup.py", "requirements.txt"))
    return [url for path in paths if path.is_file() for url in written_in(path).urls if "://" in url]
