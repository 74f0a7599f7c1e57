"""Under Lmod, keeping a loaded stack safe from the modules that are loaded after it. lmod/guard.lua does the work."""

from __future__ import annotations

from pathlib import Path

from jaxmod.files import shipped
from jaxmod.modules.index import Entry
from jaxmod.modules.layout import Layout
from jaxmod.stack.environment import APPEND, SET, Operation


def guard_file(root: Path) -> Path:
    return root / ".jaxmod-notices/SitePackage.lua"


def guard_text() -> str:
    return (shipped("lmod") / "guard.lua").read_text()


def guarding(entry: Entry, layout: Layout) -> list[Operation]:
    """Nothing for a stack that conflicts with nothing and loads no module that may have a Python."""
    if not (layout.conflict or entry.options.get("depends_on")):
        return []
    conflicts = [Operation(SET, "JAXMOD_CONFLICTS", ":".join(layout.conflict))] if layout.conflict else []
    guard = guard_file(layout.root)
    ways = {"LMOD_SITEPACKAGE_PREPEND": guard, "LMOD_PACKAGE_PATH": guard.parent}
    return [*(Operation(APPEND, name, str(path)) for name, path in ways.items()), *conflicts]
