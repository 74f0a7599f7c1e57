"""The index of a tree's modules. Each modulefile repeats its own entry, so a damaged index can be rebuilt."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jaxmod.errors import JaxmodError
from jaxmod.files import Damaged, read_record, write_record
from jaxmod.match.choose import flavor_order
from jaxmod.match.names import StackName, read_name, stored_name
from jaxmod.match.subject import Combination, Node
from jaxmod.stack.tree import Tree
from jaxmod.text import did_you_mean, listed
from jaxmod.versions import Version

FORMAT = 1
INDEX = ".jaxmod.json"
MARKER = "Written by jaxmod."


class Entry(NamedTuple):
    """A published module. Its values are kept as JSON has them, so that hundreds load at once."""

    name: str
    prefix: str
    request: dict[str, Any]
    """`Request.to_json`, and under `lock` a digest of what was locked."""
    contents: dict[str, Any]
    """jaxlib, local, python, arch, versions, with, cuda_from, oldest_driver and capabilities."""
    operations: list[list[str]]
    options: dict[str, Any]
    """`Options.to_json`."""
    owner: str = "install"
    """`install` or `site`. `site apply` retires only its own."""
    previous: list[dict[str, Any]] = []  # noqa: RUF012
    """The `prefix` and `request` of earlier builds, newest first."""
    held_from: dict[str, Any] | None = None
    """The request that was rolled back, which `site apply` does not publish again."""
    dropped: float | None = None
    """When the stack left site.yaml."""

    @property
    def stack(self) -> StackName:
        return stored_name(self.name)

    @property
    def nodes(self) -> list[Node]:
        return [Node.from_json(node) for node in self.request["nodes"]]

    @property
    def hidden(self) -> bool:
        return bool(self.options.get("hidden") or self.dropped)

    @property
    def combination(self) -> Combination:
        name, contents = self.stack, self.contents
        return Combination(
            jax=name.version,
            jaxlib=Version(contents["jaxlib"]),
            flavor=name.flavor,
            local=contents["local"],
            python=contents["python"],
            versions={component: Version(text) for component, text in contents["versions"].items()},
        )


class Index(NamedTuple):
    entries: dict[str, Entry]
    retired: dict[str, float]
    """When each prefix, by its folder's name, stopped being published. Jobs may run from it for a while yet."""
    tool: dict[str, Any]
    """The `jaxmod` module's name, prefix and operations; empty if the tree has none."""
    site: dict[str, Any]
    """The node classes, under `nodes`, of the site.yaml that was last applied."""

    def ranked(self) -> list[Entry]:
        """The visible modules, best default first. A CPU stack never comes before a GPU one."""

        def rank(entry: Entry) -> tuple[object, ...]:
            version, flavor, label = entry.stack
            assert version and flavor
            options, age = entry.options, [-part for part in (*version, 0, 0)[:4]]
            chosen = (flavor == "cpu", not options.get("default"), bool(options.get("deprecated")))
            return (*chosen, age, flavor_order(flavor), label)

        return sorted((entry for entry in self.entries.values() if not entry.hidden), key=rank)

    def find(self, text: str) -> Entry | None:
        """The module that `module load` would take for a name."""
        name = read_name(text)
        if name is None or name.flavor:
            return self.entries.get(str(name))
        return next((entry for entry in self.ranked() if name.matches(entry.stack)), None)


_SHAPE = {"name": str, "prefix": str, "request": dict, "contents": dict, "operations": list, "options": dict}
_CONTENTS = {"jaxlib", "local", "python", "arch", "versions", "with", "cuda_from", "oldest_driver", "capabilities"}


def _entry(row: Mapping[str, Any]) -> Entry:
    entry = Entry(**row)
    if not all(map(isinstance, entry, _SHAPE.values())) or not entry.contents.keys() >= _CONTENTS:
        raise ValueError("an entry is incomplete")
    if not entry.request.keys() >= {"nodes", "with", "python"}:
        raise ValueError("a request is incomplete")
    stored_name(entry.name)
    return entry


def written_by_jaxmod(path: Path) -> str | None:
    """What follows the marker, if the file is one of ours."""
    try:
        with path.open(encoding="utf-8", errors="replace") as stream:
            heading = stream.readline() + stream.readline()
    except OSError:
        return None
    _, marker, rest = heading.partition(f" {MARKER} ")
    return rest.partition("\n")[0] if marker and not path.is_symlink() else None


def _headings(folder: Path) -> Iterator[dict[str, Any]]:
    for path in sorted(folder.glob("[0-9]*")):
        try:
            yield dict(json.loads(written_by_jaxmod(path) or ""))
        except (ValueError, TypeError):
            continue


def lags_behind(tree: Tree, entry: Entry) -> bool:
    """Whether a modulefile still gives another prefix than the index does, as after a killed run."""
    rows = _headings(tree.modules / "jax")
    return any(row.get("name") == entry.name and row.get("prefix") != entry.prefix for row in rows)


def _recovered(tree: Tree) -> Index:
    entries = {}
    for row in _headings(tree.modules / "jax"):
        try:
            entries[row["name"]] = _entry(row)
        except (KeyError, TypeError, ValueError):
            continue
    return Index(entries, {}, next(_headings(tree.modules / "jaxmod"), {}), {})


def read_index(tree: Tree) -> Index:
    try:
        record = read_record(tree.modules / INDEX, FORMAT)
        entries = {row["name"]: _entry(row) for row in record["modules"]}
        retired = {name: float(when) for name, when in record["retired"].items()}
        return Index(entries, retired, dict(record["tool"]), dict(record["site"]))
    except (FileNotFoundError, NotADirectoryError, Damaged, KeyError, TypeError, ValueError, AttributeError):
        return _recovered(tree)


def write_index(tree: Tree, index: Index) -> bool:
    modules = [index.entries[name]._asdict() for name in sorted(index.entries)]
    record = {
        "modules": modules,
        "retired": dict(sorted(index.retired.items())),
        "tool": index.tool,
        "site": index.site,
    }
    return write_record(tree.modules / INDEX, FORMAT, record, indent=None)


def visible_trees(tree: Tree) -> list[Tree]:
    """`tree`, and every other jaxmod tree on MODULEPATH."""
    trees = {os.path.realpath(tree.modules): tree}
    for folder in map(Path, filter(os.path.isabs, os.environ.get("MODULEPATH", "").split(":"))):
        if os.path.exists(folder / INDEX):
            real = os.path.realpath(folder)
            trees.setdefault(real, Tree(folder.parent if folder.name == "modules" else Path(real).parent))
    return list(trees.values())


def find_module(trees: Sequence[Tree], text: str | None) -> tuple[Tree, Entry]:
    """The module of that name, in the first tree that has one. With no name: the loaded one, or the default."""
    indexes = [(tree, read_index(tree)) for tree in trees]
    loaded = os.environ.get("JAXMOD_PREFIX") if text is None else None
    for tree, index in indexes:
        for entry in index.entries.values() if loaded else ():
            if loaded in (entry.prefix, *(earlier["prefix"] for earlier in entry.previous)):
                return tree, entry
    for tree, index in indexes:
        if found := index.find(text or "jax"):
            return tree, found
    names = [name for _, index in indexes for name in index.entries]
    known = did_you_mean(text or "", names) or (f"There are {listed(names[:5])}." if names else "")
    raise JaxmodError(
        f"{text or 'jax'} is not installed in {listed((tree.root for tree in trees), 'or')}.",
        f"{known} To install it: jaxmod install {text or 'jax'}".strip(),
    )
