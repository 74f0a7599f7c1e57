"""Wheels that hold the same file. Whichever is installed last would win, and the other would be broken."""

from __future__ import annotations

import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

# Careless wheels ship these beside their package, and nothing uses them.
_STRAY = {"benchmarks", "doc", "docs", "example", "examples", "scripts", "test", "tests"}


class Clash(NamedTuple):
    first: str
    second: str
    path: str


def _matters(wheel: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    top, slash, _ = member.filename.partition("/")
    if member.is_dir() or top in _STRAY or "__pycache__/" in member.filename:
        return False
    if not slash:
        return top.endswith((".py", ".so", ".pth")) and top != "__init__.py"
    if member.filename.endswith("/__init__.py") and member.file_size < 4096:
        # The wheels that share a namespace may each mark it in their own way.
        text = wheel.read(member)
        code = [line for line in text.splitlines() if line.strip() and not line.lstrip().startswith(b"#")]
        return bool(code) and b"extend_path" not in text and b"declare_namespace" not in text
    return True


def first_clash(wheels: Iterable[Path]) -> Clash | None:
    """A file that is the same in both wheels does no harm."""
    seen: dict[str, tuple[Path, int]] = {}
    for path in wheels:
        with zipfile.ZipFile(path) as wheel:
            for member in wheel.infolist():
                if not _matters(wheel, member):
                    continue
                first, checksum = seen.setdefault(member.filename, (path, member.CRC))
                if first != path and checksum != member.CRC:
                    return Clash(first.name.partition("-")[0], path.name.partition("-")[0], member.filename)
    return None
