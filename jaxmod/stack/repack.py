"""A wheel from the source archive of an old jax, which is pure Python. None of the archive's code is run."""

from __future__ import annotations

import hashlib
import re
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from jaxmod.errors import JaxmodError
from jaxmod.files import write_file
from jaxmod.sources.http import Client
from jaxmod.sources.urls import shown_url
from jaxmod.sources.wheel_writer import packed_wheel

SUFFIX = ".tar.gz"
_LARGEST = 200 << 20


def _requirements(text: str) -> Iterator[str]:
    """Those of an egg's requires.txt that are in no extra. A section is `[extra]`, `[extra:marker]` or `[:marker]`."""
    extra = marker = ""
    for line in filter(None, map(str.strip, text.splitlines())):
        if line.startswith("["):
            extra, _, marker = line[1:-1].partition(":")
        elif not extra:
            yield f"{line}; {marker}" if marker else line


def _members(archive: Path) -> dict[str, bytes]:
    """The plain files, by their paths under the archive's top directory."""
    members, size = {}, 0
    with tarfile.open(archive, "r:gz") as tar:
        for member in tar:
            size += member.size
            if size > _LARGEST or ".." in member.name.split("/"):
                raise ValueError(f"{member.name} is too large, or lies outside the archive")
            if member.isfile() and (stream := tar.extractfile(member)):
                members[member.name.partition("/")[2]] = stream.read()
    return members


def wheel_from(archive: Path, version: str) -> bytes:
    """Always the same bytes, so that a lock can hold their hash."""
    members = _members(archive)
    described = members.get("PKG-INFO", b"").decode(errors="replace").partition("\n\n")[0]
    if f"Version: {version}" not in described.splitlines() or "jax/__init__.py" not in members:
        raise ValueError("it contains another package or version")
    metadata = ["Metadata-Version: 2.1", "Name: jax", f"Version: {version}"]
    metadata += re.findall(r"^(?:Summary|License|Home-page|Requires-Python): .*", described, re.MULTILINE)
    requires = members.get("jax.egg-info/requires.txt", b"").decode()
    metadata += [f"Requires-Dist: {requirement}" for requirement in _requirements(requires)]
    info = f"jax-{version}.dist-info"
    files = {path: content for path, content in sorted(members.items()) if path.startswith("jax/")}
    if "LICENSE" in members:
        files[f"{info}/LICENSE"] = members["LICENSE"]
    return packed_wheel(info, files, metadata)


def fetch_repacked(client: Client, url: str, target: Path, archive_sha256: str | None = None, sha256: str = "") -> None:
    """Make the wheel `target` from the archive at `url`. `sha256` is what a lock says of the wheel."""
    version = target.name.split("-")[1]
    with tempfile.TemporaryDirectory() as scratch:
        archive = Path(scratch, "archive")
        client.download(url, archive, archive_sha256, lambda done: None)
        try:
            content = wheel_from(archive, version)
        except (tarfile.TarError, ValueError, EOFError, zlib.error) as error:
            raise JaxmodError(f"{shown_url(url)} is not the source of jax {version}: {error}.") from error
    if sha256 not in ("", hashlib.sha256(content).hexdigest()):
        raise JaxmodError(f"{shown_url(url)} has been altered: the wheel made from it does not match the lock.")
    write_file(target, content)
