"""What a stack from an earlier jaxmod would gain. An upgrade rebuilds nothing unasked, so jaxmod only says it."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from jaxmod.catalog import Catalog
from jaxmod.files import Damaged
from jaxmod.modules.index import BY_SITE, read_index
from jaxmod.stack.completion import rebuild_adds
from jaxmod.stack.receipt import read_receipt
from jaxmod.stack.tree import Tree


class Rebuild(NamedTuple):
    adds: list[str]
    command: str


def worthwhile_rebuilds(catalog: Catalog, tree: Tree, site_file: Path | None) -> dict[str, Rebuild]:
    found = {}
    for name, entry in read_index(tree).entries.items():
        try:
            receipt = read_receipt(Path(entry.prefix))
        except (Damaged, NotADirectoryError):
            continue  # It is rebuilt in any case.
        has_variables = bool(entry.options.get("env") or entry.options.get("class_env"))
        adds = [] if entry.dropped else list(rebuild_adds(catalog, receipt, has_variables))
        if adds and entry.owner == BY_SITE:
            found[name] = Rebuild(adds, f"jaxmod site apply {site_file or 'site.yaml'} --rebuild {name}")
        elif adds:
            found[name] = Rebuild(adds, f"jaxmod install {name} --rebuild --root {tree.root}")
    return found
