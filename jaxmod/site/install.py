"""Installing and removing one stack: `site apply` with no file to write."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jaxmod.catalog import Catalog
from jaxmod.errors import JaxmodError
from jaxmod.match.choose import known_name
from jaxmod.match.limits import INCOMPATIBLE
from jaxmod.match.subject import Node, describe_nodes
from jaxmod.match.verdict import Verdict, judge
from jaxmod.modules.entries import Options, entry_for
from jaxmod.modules.index import Entry, find_module, read_index
from jaxmod.modules.publish import check_name_is_free, folder_of, publish, put_entry, retire
from jaxmod.permissions import closed_to_others
from jaxmod.progress import SILENT, Progress
from jaxmod.pythons import find_pythons, inspect_python
from jaxmod.quoting import check_safe
from jaxmod.site.pipeline import (
    Workplace,
    gate,
    lock_digest,
    published_lock,
    published_python,
    readability_warnings,
    realize,
    realize_from_spack,
    request_for,
    same_request,
    warn_of,
    whole_receipt,
)
from jaxmod.site.spider import refresh_spider_caches
from jaxmod.site.storage import delete_prefix, sweep_stores
from jaxmod.sources.config import configured_sources
from jaxmod.stack.build import prefix_for
from jaxmod.stack.exclusion import writing
from jaxmod.stack.fetch import missing, size_of
from jaxmod.stack.lock import Lock
from jaxmod.stack.request import Request
from jaxmod.stack.resolve import judge_lock, lock_stack, made_for
from jaxmod.stack.tree import Tree
from jaxmod.text import listed


@dataclass(frozen=True)
class Wanted:
    """What `jaxmod install` was asked for. What it leaves out stays as the published module has it."""

    name: str
    nodes: Sequence[Node]
    nodes_detected: bool = False
    extras: Sequence[str] = ()
    python: str | None = None
    cuda_modules: Sequence[str] = ()
    cuda_prefixes: Sequence[str] = ()
    source: str | None = None
    library_path: bool | None = None


@dataclass(frozen=True)
class Installed:
    name: str
    prefix: Path
    packages: dict[str, str]
    python: str
    changed: bool
    verdict: Verdict
    download_bytes: int = 0
    lock: Lock | None = None


def _hardware(catalog: Catalog, wanted: Wanted, entry: Entry) -> Sequence[Node]:
    """Installing again from a login node must not forget the GPUs that the stack was fitted to."""
    if not wanted.nodes_detected:
        return wanted.nodes
    fits = judge(catalog, entry.combination, wanted.nodes).status != INCOMPATIBLE
    return entry.nodes if fits else [*(node for node in entry.nodes if node.gpu or node.driver), *wanted.nodes]


def _request(catalog: Catalog, tree: Tree, wanted: Wanted) -> Request:
    name, entries = known_name(catalog, wanted.name), read_index(tree).entries
    pythons = [inspect_python(wanted.python)] if wanted.python else find_pythons()
    cuda = {"modules": wanted.cuda_modules, "prefixes": wanted.cuda_prefixes}
    if str(name) not in entries:
        request = request_for(catalog, name, pythons, wanted.nodes, wanted.extras, cuda, wanted.source or "wheels")
        if str(request.name) not in entries:
            return request
        name, pythons = request.name, [request.python]
    entry = entries[str(name)]
    if entry.owner == "site":
        raise JaxmodError(f"{name} belongs to a site.yaml.", "Change it there, and run `jaxmod site apply`.")
    before = entry.request
    if not wanted.python and (published := published_python(entry)):
        pythons = [published]
    if not any(cuda.values()) and before["cuda"] and not wanted.source:
        cuda = before["cuda"]
    nodes, extras = _hardware(catalog, wanted, entry), wanted.extras or before["with"]
    return request_for(catalog, name, pythons, nodes, extras, cuda, wanted.source or before["from"])


def _published_lock(entry: Entry | None, request: Request) -> Lock | None:
    """The lock of the published module, if that was made for this same request."""
    lock = published_lock(entry) if entry and same_request(entry, request.to_json()) else None
    return lock if lock and lock.made_for == made_for(request) else None


def _announce(request: Request, entry: Entry | None, progress: Progress) -> None:
    hardware = describe_nodes(request.nodes)
    if request.build.cuda_major and not any(node.gpu for node in request.nodes):
        progress.step(
            f"No GPU was given or found, so {request.name} is not fitted to one. Use --gpu and --driver for that."
        )
    progress.step(f"Locking {request.name} for {hardware + ' and ' if hardware else ''}Python {request.python.version}")
    if entry and (lost := sorted(set(entry.request["with"]) - set(request.extras))):
        progress.warn(f"The published {request.name} has {listed(lost)}, and the new one will not.")


def _judged(catalog: Catalog, request: Request, lock: Lock, progress: Progress) -> Verdict:
    verdict = judge_lock(catalog, request, lock.packages)
    warn_of(verdict, request.name, progress)
    return verdict


def plan_install(catalog: Catalog, tree: Tree, wanted: Wanted, progress: Progress = SILENT) -> Installed:
    """What `install` would do. Nothing is written."""
    check_safe(tree.root, "The root")
    request = _request(catalog, tree, wanted)
    if request.source != "wheels":
        raise JaxmodError("A dry run cannot show what Spack would do.", "`jaxmod spack env` and `spack spec` do.")
    entry = read_index(tree).entries.get(str(request.name))
    published = _published_lock(entry, request)
    if published is None:
        _announce(request, entry, progress)
    lock = published or lock_stack(catalog, request, configured_sources(), None, progress)
    prefix = Path(entry.prefix) if entry and published else prefix_for(tree, request, lock.requirements())
    changed = not (published and whole_receipt(prefix))
    download = size_of(missing(lock.pins, tree.wheels)) if changed else 0
    verdict = _judged(catalog, request, lock, progress)
    return Installed(str(request.name), prefix, lock.packages, request.python.path, changed, verdict, download, lock)


def install(
    catalog: Catalog, tree: Tree, wanted: Wanted, progress: Progress = SILENT, rebuild: bool = False
) -> Installed:
    """Lock, fetch, build, verify and publish. A stack that is there already costs none of that."""
    tree.check_usable()
    request = _request(catalog, tree, wanted)
    name = str(request.name)
    with writing(tree, progress):
        work = Workplace(catalog, tree, read_index(tree), progress)
        check_name_is_free(tree, name)
        entry = work.index.entries.get(name)
        library_path = wanted.library_path
        options = Options(
            **(entry.options if entry else {}) if library_path is None else {"library_path": library_path}
        )
        current = entry if entry and same_request(entry, request.to_json()) and not rebuild else None
        receipt, download = current and whole_receipt(Path(current.prefix)), 0
        if current and receipt:
            asked = current.request
            if options.to_json() != current.options:
                gate(work, receipt, request.nodes, request.extras, options)
        elif request.source == "spack":
            receipt, asked = realize_from_spack(work, request, options, rebuild), request.to_json()
        else:
            lock = _published_lock(entry, request)
            if lock is None:
                _announce(request, entry, progress)
                lock = lock_stack(catalog, request, configured_sources(), tree.cache, progress)
            _judged(catalog, request, lock, progress)
            download = size_of(missing(lock.pins, tree.wheels))
            receipt, lock = realize(work, request, lock, configured_sources, options, rebuild=rebuild)
            asked = {**request.to_json(), "lock": lock_digest(lock)}
        put_entry(work.index, entry_for(catalog, receipt, asked, options))
        if changed := publish(tree, work.index, progress):
            refresh_spider_caches(tree, progress)
    # A tree in a closed home is meant for its owner alone.
    for warning in readability_warnings(tree, [receipt.python.path]) if closed_to_others(tree.root) is None else ():
        progress.warn(warning)
    verdict = judge(catalog, receipt.combination, request.nodes)
    return Installed(name, receipt.prefix, dict(receipt.packages), receipt.python.path, changed, verdict, download)


def remove(tree: Tree, name: str, progress: Progress = SILENT) -> tuple[Entry, list[Path]]:
    """Unpublish a stack, and delete its prefixes at once. Returns its entry and what was deleted."""
    _, entry = find_module([tree], name)
    if entry.name.removeprefix("jax/") != name.removeprefix("jax/"):
        raise JaxmodError(f"{name} is not the whole name of a stack.", f"To remove {entry.name}, name it in full.")
    with writing(tree, progress):
        index = read_index(tree)
        entry = index.entries.pop(entry.name, entry)
        prefixes = [tree.stacks / folder_of(build["prefix"]) for build in (entry._asdict(), *entry.previous)]
        retire(index, entry.prefix)
        publish(tree, index, progress)
        refresh_spider_caches(tree, progress)
        for prefix in prefixes:
            delete_prefix(tree, prefix)
            index.retired.pop(prefix.name, None)
        publish(tree, index)
        sweep_stores(tree)
    return entry, prefixes
