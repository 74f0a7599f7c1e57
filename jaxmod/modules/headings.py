"""The first comment of a modulefile, which marks the file as jaxmod's and repeats its entry in the index."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

MARKER = "Written by jaxmod."


def written_by_jaxmod(path: Path) -> str | None:
    """What follows the marker, if the file is one of ours."""
    try:
        with path.open(encoding="utf-8", errors="replace") as stream:
            heading = stream.readline() + stream.readline()
    except OSError:
        return None
    _, marker, rest = heading.partition(f" {MARKER} ")
    return rest.partition("\n")[0] if marker and not path.is_symlink() else None


def heading_of(path: Path) -> dict[str, Any]:
    """Empty if the file has no marker, or no JSON after it."""
    try:
        return dict(json.loads(written_by_jaxmod(path) or ""))
    except (ValueError, TypeError):
        return {}
