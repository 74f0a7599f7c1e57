"""The list of the files that a build put into a prefix, to tell them apart from files that were added later."""

from __future__ import annotations

import json
from pathlib import Path

from jaxmod.files import files_under
from jaxmod.stack.receipt import RECEIPT

MANIFEST = ".jaxmod-files.json"


def write_manifest(prefix: Path) -> None:
    """Bytecode is left out: Python adds more of it wherever it has write permission."""
    files = [name for name in files_under(prefix) if not is_bytecode(name)]
    (prefix / MANIFEST).write_text(json.dumps(sorted([*files, MANIFEST, RECEIPT]), indent=0))


def read_manifest(prefix: Path) -> set[str] | None:
    """None for a prefix from 4b12596, and for one whose build never finished."""
    try:
        return set(json.loads((prefix / MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def is_bytecode(name: str) -> bool:
    return "__pycache__/" in name and name.endswith(".pyc")
