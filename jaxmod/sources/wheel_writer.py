"""Writing small wheels."""

from __future__ import annotations

import base64
import hashlib
import io
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path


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
