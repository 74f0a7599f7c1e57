"""The files in a project that its owner keeps from other users. Whatever a stack holds, all of them can read."""

from __future__ import annotations

import filecmp
import hashlib
import re
import stat
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from jaxmod.errors import Refusal
from jaxmod.files import sha256_of
from jaxmod.packages.source import all_files, is_tracked, source_files
from jaxmod.permissions import closed_to_others
from jaxmod.text import first_few

_OF_CREDENTIALS = re.compile(
    r"\.env(\.(?!example|sample|template).*)?|\.envrc|\.netrc|\.pypirc|\.git-credentials|id_(rsa|ecdsa|ed25519)"
)
_READERS = stat.S_IRGRP | stat.S_IROTH


def holds_credentials(file: Path) -> bool:
    """Under a umask of 077 every file is closed, and only the name tells these from the rest."""
    return bool(_OF_CREDENTIALS.fullmatch(file.name)) and file.is_file() and not file.stat().st_mode & stat.S_IROTH


def _readers(file: Path, project: Path) -> int:
    """Who can read it, if they can enter the project."""
    readers = file.stat().st_mode & _READERS
    for directory in file.resolve().parents:
        if not project.is_relative_to(directory):
            readers &= directory.stat().st_mode << 2
    return readers


def _files_under(paths: list[Path], seen: set[Path]) -> Iterator[Path]:
    """A build follows a link to a directory."""
    for path in paths:
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in seen:
            seen.add(path.resolve())
            yield from _files_under(sorted(path.iterdir()), seen)


def _private_files(project: Path, files: list[Path]) -> Iterator[Path]:
    """Those that fewer users can read than the file which describes the build."""
    project = project.resolve()
    described = [path for path in (project / "pyproject.toml", project / "setup.py") if path.is_file()]
    usual = min((_readers(path, project) for path in described), default=_READERS)
    widest = stat.S_IROTH if usual & stat.S_IROTH else usual
    for file in _files_under(files, {project, *project.parents}):
        readers = _readers(file, project)
        is_closed = widest and not readers & (widest | stat.S_IROTH)
        # A closed home keeps every file private, but only these were never meant for others.
        is_hidden = _OF_CREDENTIALS.fullmatch(file.name) and closed_to_others(file.parent) and not is_tracked(file)
        if holds_credentials(file) or is_closed or is_hidden:
            yield file


def check_nothing_private(project: Path, wheel: Path) -> None:
    """Leaving such a file out would give a package that lacks a part, so its owner has to decide."""
    with zipfile.ZipFile(wheel) as archive:
        members = [member for member in archive.infolist() if member.file_size]
        packed = []
        for file in _private_files(project, source_files(project)):
            alike = (member for member in members if member.file_size == file.stat().st_size)
            if any(hashlib.sha256(archive.read(member)).hexdigest() == sha256_of(file) for member in alike):
                packed.append(str(file))
    if packed:
        raise Refusal(
            f"The build puts {first_few(packed)} into the package, where every user could read what is now private.",
            "If that is right, open it with `chmod a+rX`, and any closed directory above it. "
            "If not, move it out of the project, or have git ignore it.",
        )


def close_private_copies(project: Path, installed: Iterable[Path]) -> None:
    """A venv has all that pip would install. Only its owner may read the copy of a private file."""
    files = all_files(project)
    private = [
        file for file in files if _OF_CREDENTIALS.fullmatch(file.name) and file.is_file() and not is_tracked(file)
    ]
    private += _private_files(project, files)
    for copy in filter(Path.is_file, installed):
        if copy.stat().st_size and any(filecmp.cmp(copy, file, shallow=False) for file in private):
            copy.chmod(copy.stat().st_mode & stat.S_IRWXU)
