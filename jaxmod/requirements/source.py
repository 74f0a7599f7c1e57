"""Where a package comes from, if it is not a wheel on an index, and which of its files count."""

from __future__ import annotations

import filecmp
import hashlib
import os
import re
import stat
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from jaxmod.base.errors import JaxmodError, Refusal
from jaxmod.base.files import closed_to_others, sha256_of
from jaxmod.base.process import MINUTE, run
from jaxmod.base.text import first_few
from jaxmod.sources.urls import local_path

SDIST, ARCHIVE, GIT, DIRECTORY = "sdist", "archive", "git", "directory"
_NOT_SOURCE = ("build", "dist", "wheelhouse")

_OF_CREDENTIALS = re.compile(
    r"\.env(\.(?!example|sample|template).*)?|\.envrc|\.netrc|\.pypirc|\.git-credentials|id_(rsa|ecdsa|ed25519)"
)
_READERS = stat.S_IRGRP | stat.S_IROTH


class Source(NamedTuple):
    kind: str
    """An SDIST on an index, an ARCHIVE or wheel at a URL, a GIT commit, or a DIRECTORY."""
    place: str
    """The file name of an SDIST, and otherwise a URL."""
    digest: str
    """The sha256 of the file or of the directory's files, or the commit."""
    subdirectory: str = ""
    uploaded: str = ""
    recipe: str = ""
    """A digest of the source and of all that it is built against."""

    @property
    def is_a_wheel(self) -> bool:
        return self.kind == ARCHIVE and self.place.partition("?")[0].endswith(".whl")

    @property
    def is_local(self) -> bool:
        return self.kind in (ARCHIVE, DIRECTORY) and self.place.startswith("file:")

    def url(self) -> str:
        """As pip takes it after `NAME @`."""
        url = f"git+{self.place}@{self.digest}" if self.kind == GIT else self.place
        return url + (f"#subdirectory={self.subdirectory}" if self.subdirectory else "")

    def as_pylock(self) -> dict[str, Any]:
        """The table by which PEP 751 names a package that has no wheel."""
        inside = {"subdirectory": self.subdirectory} if self.subdirectory else {}
        hashes = {"hashes": {"sha256": self.digest}}
        if self.kind == SDIST:
            return {"sdist": {"name": self.place, "path": self.place, **hashes}}
        if self.kind == GIT:
            return {"vcs": {"type": "git", "url": self.place, "commit-id": self.digest, **inside}}
        if self.kind == DIRECTORY:
            return {"directory": {"path": str(local_path(self.place)), **inside}}
        return {"archive": {"url": self.place, **hashes, **inside}}


def is_left_out(path: Path, top: Path) -> bool:
    """What builds, venvs and jaxmod itself leave in a project."""
    if path.name == "__pycache__" or path.name.endswith((".egg-info", ".locks")):
        return True
    if path.parent == top and path.is_dir() and (path.name in _NOT_SOURCE or path.name.startswith(".")):
        return True
    return any(os.path.exists(path / mark) for mark in ("pyvenv.cfg", "conda-meta", ".jaxmod-ledger.json"))


def _files_in(path: Path, top: Path) -> Iterator[Path]:
    if is_left_out(path, top) or path.name == ".git":
        return
    if path.is_dir() and not path.is_symlink():
        for child in path.iterdir():
            yield from _files_in(child, top)
    elif path.is_symlink() or path.is_file():
        yield path


def all_files(directory: Path) -> list[Path]:
    """Also those that git ignores."""
    return sorted(file for child in directory.iterdir() for file in _files_in(child, directory))


def _is_in_a_checkout(directory: Path) -> bool:
    return any(os.path.exists(each / ".git") for each in (directory, *directory.resolve().parents))


def _listed_by_git(directory: Path, *options: str) -> list[Path]:
    done = run(["git", "-C", str(directory), "ls-files", "-z", *options], MINUTE)
    if done.returncode:
        hint = (
            "jaxmod leaves those files out of a build, since they may be private. Do as git says, and run this again."
        )
        raise JaxmodError(f"git cannot say which files it ignores in {directory}: {done.stderr.strip()}", hint)
    return [directory / name for name in done.stdout.split("\0") if name]


def source_files(directory: Path) -> list[Path]:
    """Anywhere in a git checkout, what git ignores is left out too: data, checkpoints and secrets."""
    if not _is_in_a_checkout(directory):
        return all_files(directory)
    tracked, others = _listed_by_git(directory), _listed_by_git(directory, "--others", "--exclude-standard")
    if not (tracked or others):
        # The checkout ignores the whole project, which is then no part of it.
        return all_files(directory)
    files = set()
    for path in tracked:
        is_a_submodule = path.is_dir() and not path.is_symlink()
        files.update(source_files(path) if is_a_submodule else [path])
    for path in others:
        inside = (parent for parent in path.parents if directory in parent.parents)
        if not any(is_left_out(parent, directory) for parent in inside):
            files.update(_files_in(path, directory))
    return sorted(filter(os.path.lexists, files))


def _digest(directory: Path, files: list[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        content = sha256_of(file) if file.is_file() else os.readlink(file)
        digest.update(os.fsencode(f"{file.relative_to(directory)}\0{content}\0"))
    return digest.hexdigest()


def digest_of(path: Path) -> str:
    """Of a file, or of the source files in a directory."""
    return _digest(path, source_files(path)) if path.is_dir() else sha256_of(path)


def has_digest(path: Path, digest: str) -> bool:
    """Below the top of a checkout, earlier releases also counted what git ignores. Their locks still hold."""
    if digest_of(path) == digest:
        return True
    return path.is_dir() and not (path / ".git").exists() and _digest(path, all_files(path)) == digest


def ignored_below_the_top(directory: Path) -> list[Path]:
    """The files that git ignores, and that an earlier release gave to a build nevertheless."""
    return [] if (directory / ".git").exists() else sorted(set(all_files(directory)) - set(source_files(directory)))


def is_tracked(file: Path) -> bool:
    return _is_in_a_checkout(file.parent) and bool(_listed_by_git(file.parent, "--", file.name))


def url_source(record: Mapping[str, Any]) -> Source | None:
    """For a package of a pylock.toml that is not from an index."""
    if vcs := record.get("vcs"):
        return Source(GIT, vcs["url"], vcs["commit-id"], vcs.get("subdirectory", ""))
    place = record.get("directory") or record.get("archive")
    if place is None:
        return None
    kind = DIRECTORY if "directory" in record else ARCHIVE
    subdirectory = place.get("subdirectory", "")
    if "path" in place:
        path = Path("/", place["path"])
        return Source(kind, path.as_uri(), digest_of(path), subdirectory)
    return Source(kind, place["url"], place.get("hashes", {}).get("sha256", ""), subdirectory)


# The files in a project that its owner keeps from other users. Whatever a stack holds, all of them can read.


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
