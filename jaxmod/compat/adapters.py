"""Functions of earlier releases, written in terms of today's. Only the table of old names leads here."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, cast

from jaxmod.catalog import Catalog
from jaxmod.deploy import deletion
from jaxmod.deploy.audit import intact_receipt
from jaxmod.deploy.change import Change, read_state
from jaxmod.deploy.execute import Builder, Executor
from jaxmod.deploy.ledger import foreign_files, read_ledger, uv_cache
from jaxmod.deploy.tool import update_tool
from jaxmod.deploy.verify import verify_before_publishing
from jaxmod.match.subject import Node
from jaxmod.modules.entries import Options
from jaxmod.modules.index import Entry, Index
from jaxmod.progress import Progress
from jaxmod.sources.config import Sources, configured_sources
from jaxmod.stack.fetch import missing, size_of, unpacked_size
from jaxmod.stack.fingerprint import MadeFor
from jaxmod.stack.lock import Lock, Pin
from jaxmod.stack.receipt import Receipt
from jaxmod.stack.request import Request
from jaxmod.stack.tree import Tree


@dataclass(frozen=True)
class Workplace:
    catalog: Catalog
    tree: Tree
    index: Index
    progress: Progress


def _change(tree: Tree, index: Index, progress: Progress) -> Change:
    """The caller holds the lock itself."""
    uv_cache(tree).mkdir(0o700, parents=True, exist_ok=True)
    return Change(tree, index, read_ledger(tree, index), progress, lambda: None)


def _executor(
    work: Workplace, sources: Callable[[], Sources] = configured_sources, carried: Sequence[Path] = ()
) -> Executor:
    return Executor(work.catalog, _change(work.tree, work.index, work.progress), sources, carried)


def gate(
    work: Workplace,
    receipt: Receipt,
    nodes: Sequence[Node],
    extras: Iterable[str],
    options: Options,
    suspect: bool = True,
) -> None:
    made_for = cast(MadeFor, {"nodes": [node.to_json() for node in nodes], "with": list(extras)})
    verify_before_publishing(work.catalog, _executor(work).change, receipt, made_for, options, new=not suspect)


def verified_prefix(
    work: Workplace, request: Request, contents: object, build: Builder, options: Options, rebuild: bool = False
) -> Receipt:
    return _executor(work).build_and_verify(request, contents, build, options, rebuild)


def realize(
    work: Workplace,
    request: Request,
    lock: Lock,
    sources: Callable[[], Sources],
    options: Options,
    carried: Sequence[Path] = (),
    rebuild: bool = False,
) -> tuple[Receipt, Lock]:
    return _executor(work, cache(sources), carried).from_wheels(request, lock, options, rebuild)


def realize_from_spack(work: Workplace, request: Request, options: Options, rebuild: bool = False) -> Receipt:
    return _executor(work).from_spack(request, options, rebuild)


def lock_digest(lock: Lock) -> str:
    return lock.digest


def whole_receipt(prefix: Path) -> Receipt | None:
    return intact_receipt(Tree(prefix.parents[1]), prefix)


def same_request(entry: Entry, request: Mapping[str, Any]) -> bool:
    return all(entry.request.get(key) == value for key, value in request.items())


def provide_tool(tree: Tree, index: Index, wanted: bool, progress: Progress) -> None:
    update_tool(_change(tree, index, progress), wanted)


def disk_needed(pins: Iterable[Pin], wheelhouse: Path) -> int:
    lacking = missing(pins, wheelhouse)
    return size_of(lacking) + sum(unpacked_size(pin.name, pin.size or 0) for pin in lacking)


def delete_prefix(tree: Tree, prefix: Path) -> None:
    index, ledger = read_state(tree)
    if prefix.name in ledger.prefixes and prefix.is_dir() and not foreign_files(prefix, index):
        garbage = deletion.Garbage(prefixes=[prefix])
        deletion.add_the_rest(garbage, tree, index, ledger)
        for path in (*garbage.results, prefix):
            deletion.delete_path(path)


def unneeded_wheels(tree: Tree, going: Collection[Path] = (), wanted: Collection[str] = ()) -> list[Path]:
    return deletion.unneeded_wheels(tree, read_state(tree)[1], going, wanted)


def bytes_freed_by(tree: Tree, going: Iterable[Path]) -> int:
    garbage = deletion.Garbage(prefixes=list(going))
    deletion.add_the_rest(garbage, tree, *read_state(tree))
    return deletion.bytes_freed([*garbage.prefixes, *garbage.unpacked])


def sweep_stores(tree: Tree, wheels: Iterable[Path] | None = None) -> None:
    garbage = deletion.Garbage(wheels=unneeded_wheels(tree) if wheels is None else list(wheels))
    deletion.add_the_rest(garbage, tree, *read_state(tree))
    for path in (*garbage.leftovers, *garbage.wheels, *garbage.unpacked):
        deletion.delete_path(path)
