"""Taking the secrets out of a package's metadata. A build copies the URLs of a project's dependencies into it."""

from __future__ import annotations

import base64
import hashlib
import io
import json
import re
import zipfile
from collections.abc import Callable, Collection
from pathlib import Path

from packaging.utils import canonicalize_name

from jaxmod.sources.secrets import Secrets, with_urls

_FIELD_WITH_URL = re.compile(rb"(?m)^(?:Requires-Dist|Project-URL|Home-page|Download-URL): .*://.*")


def _clean_metadata(content: bytes, secrets: Secrets) -> bytes:
    def clean(line: re.Match[bytes]) -> bytes:
        return with_urls(line[0].decode("latin-1"), secrets.stored).encode("latin-1")

    return _FIELD_WITH_URL.sub(clean, content)


def _clean_origin(content: bytes, secrets: Secrets) -> bytes:
    origin = json.loads(content)
    url = secrets.stored(origin["url"])
    return content if url == origin["url"] else json.dumps({**origin, "url": url}).encode()


def _recording(record: bytes, path: str, content: bytes) -> bytes:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
    row = f"{path},sha256={digest},{len(content)}".encode()
    return re.sub(rb"(?m)^" + re.escape(path.encode()) + rb",[^\r\n]*", lambda old: row, record)


def clean_wheel(wheel: Path, secrets: Secrets) -> bytes | None:
    """The wheel with its URLs in their stored form, or None if they are so already."""
    with zipfile.ZipFile(wheel) as archive:
        path = next(filter(re.compile(r"[^/]+\.dist-info/METADATA$").match, archive.namelist()), None)
        if path is None or (metadata := _clean_metadata(archive.read(path), secrets)) == archive.read(path):
            return None
        record = path.replace("/METADATA", "/RECORD")
        changed = {path: metadata, record: _recording(archive.read(record), path, metadata)}
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as copy:
            for member in archive.infolist():
                copy.writestr(member, changed.get(member.filename) or archive.read(member))
    return packed.getvalue()


def clean_installed(
    site_packages: Path, names: Collection[str], secrets: Secrets, write: Callable[[Path, bytes], object]
) -> None:
    """Likewise for these installed packages."""
    for info in site_packages.glob("*.dist-info"):
        if canonicalize_name(info.name.partition("-")[0]) not in names:
            continue
        for path, clean in ((info / "METADATA", _clean_metadata), (info / "direct_url.json", _clean_origin)):
            if path.exists() and (cleaned := clean(path.read_bytes(), secrets)) != path.read_bytes():
                write(path, cleaned)
                write(info / "RECORD", _recording((info / "RECORD").read_bytes(), f"{info.name}/{path.name}", cleaned))
