"""From a lock to a verified prefix. `install` and `site apply` both come through here, holding the tree."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from jaxmod.catalog import Catalog
from jaxmod.detect import host_gpus
from jaxmod.errors import JaxmodError, Refusal
from jaxmod.files import Damaged, remove_folder
from jaxmod.match.advice import in_words
from jaxmod.match.names import StackName
from jaxmod.match.subject import Node
from jaxmod.match.verdict import Verdict
from jaxmod.modules.entries import Options
from jaxmod.modules.index import Entry, Index
from jaxmod.modules.publish import folder_of
from jaxmod.permissions import closed_to_others
from jaxmod.progress import Progress, in_units
from jaxmod.pythons import Interpreter, inspect_python
from jaxmod.sources.config import Sources
from jaxmod.stack.build import build_stack, prefix_for
from jaxmod.stack.environment import APPEND, Environment, stack_environment
from jaxmod.stack.fetch import check_space, disk_needed, fetch_wheels, missing, size_of
from jaxmod.stack.lock import Lock, read_lock
from jaxmod.stack.receipt import RECEIPT, Receipt, read_receipt
from jaxmod.stack.request import Request, settle
from jaxmod.stack.results import Result, record_result
from jaxmod.stack.tree import Tree
from jaxmod.stack.verify import excuse_for, probe_plan, run_probe


@dataclass(frozen=True)
class Workplace:
    """What every step of a job on a tree needs."""

    catalog: Catalog
    tree: Tree
    index: Index
    progress: Progress


def request_for(
    catalog: Catalog,
    name: StackName,
    pythons: Iterable[Interpreter],
    nodes: Sequence[Node],
    extras: Iterable[str],
    cuda: Mapping[str, Sequence[str]],
    source: str,
) -> Request:
    """Settle a stack, on the site's CUDA if `cuda` names `modules` or `prefixes`."""
    if not (cuda.get("modules") or cuda.get("prefixes")):
        return settle(catalog, name, pythons, nodes, extras, None, source)[0]
    from jaxmod.toolkits.advice import what_would_do
    from jaxmod.toolkits.assemble import site_toolkit

    toolkit = site_toolkit(catalog, cuda.get("modules", ()), cuda.get("prefixes", ()))
    try:
        return settle(catalog, name, pythons, nodes, extras, toolkit, source)[0]
    except Refusal as refusal:
        hint = f"{what_would_do(catalog, name, toolkit, nodes)} {refusal.hint}".strip()
        raise Refusal(refusal.message, hint) from refusal


def lock_digest(lock: Lock) -> str:
    return hashlib.sha256(lock.requirements().encode()).hexdigest()[:16]


def whole_receipt(prefix: Path) -> Receipt | None:
    """The receipt, if a quick look finds the prefix whole. `site status` is the thorough look."""
    try:
        receipt = read_receipt(prefix)
    except Damaged:
        return None
    needed = ["bin/python", *(f"cuda/{link}" for link in (receipt.toolkit.files if receipt.toolkit else ()))]
    return receipt if all(os.path.exists(f"{prefix}/{path}") for path in needed) else None


def published_lock(entry: Entry) -> Lock | None:
    try:
        return read_lock(Path(entry.prefix, "pylock.toml"))
    except (OSError, Damaged):
        return None


_inspected = cache(inspect_python)


def published_python(entry: Entry) -> Interpreter | None:
    """The Python that a module was built on, if it still runs."""
    folders = tuple(value for kind, _, value in entry.operations if kind == APPEND)
    try:
        return _inspected(entry.request["python"], folders)
    except JaxmodError:
        return None


def warn_of(verdict: Verdict, name: object, progress: Progress) -> None:
    for reason in verdict.reasons:
        progress.warn(f"{name}: {in_words([reason])} {reason.fix}".strip())


def verify_here(
    catalog: Catalog,
    receipt: Receipt,
    environment: Environment,
    nodes: Sequence[Node],
    extras: Iterable[str],
    gpu_required: bool = False,
) -> Result:
    """Run the probe on this node."""
    here = host_gpus(catalog)
    excuse = "" if gpu_required else excuse_for(catalog, receipt, nodes, here.nodes())
    checks = run_probe(probe_plan(catalog, receipt, nodes, extras, gpu_required, excuse), environment)
    gpu = here.cards[0].name if here.cards else None
    return Result.of(checks, host=os.uname().nodename, gpu=gpu, driver=str(here.driver) if here.driver else None)


def gate(
    work: Workplace,
    receipt: Receipt,
    nodes: Sequence[Node],
    extras: Iterable[str],
    options: Options,
    suspect: bool = True,
) -> None:
    """The gate before every publish. `suspect` files are those that were not freshly unpacked."""
    work.progress.step(f"Verifying {receipt.name}")
    result = verify_here(
        work.catalog, receipt, stack_environment(receipt, options.env, options.library_path), nodes, extras
    )
    if result.failures:
        causes = "".join(f"\n  {check.id}: {check.detail}" for check in result.failures)
        hint = "If its files were damaged, build it anew with --rebuild." if suspect else ""
        raise Refusal(f"{receipt.name} failed verification, and was not published:{causes}", hint)
    record_result(work.tree, receipt.prefix, result)


def _in_use(index: Index, prefix: Path) -> bool:
    """Whether a job may be running from `prefix`, which must then never change."""
    published = (folder_of(entry.prefix) for entry in index.entries.values())
    return prefix.name in index.retired or prefix.name in published or os.path.lexists(prefix / RECEIPT)


def verified_prefix(
    work: Workplace,
    request: Request,
    contents: object,
    build: Callable[[Path, bool], Receipt],
    options: Options,
    rebuild: bool = False,
) -> Receipt:
    """The prefix for `contents`, built if need be by `build(prefix, afresh)`. One that fails is not kept."""
    for rebuilds in count():
        prefix = prefix_for(work.tree, request, contents, rebuilds)
        receipt = None if rebuild else whole_receipt(prefix)
        if receipt or not (prefix.exists() and _in_use(work.index, prefix)):
            break
    new = receipt is None
    try:
        receipt = receipt or build(prefix, rebuild)
        gate(work, receipt, request.nodes, request.extras, options, suspect=not new or (rebuilds > 0 and not rebuild))
    except BaseException:
        if new:
            remove_folder(prefix)
        raise
    return receipt


def realize(
    work: Workplace,
    request: Request,
    lock: Lock,
    sources: Callable[[], Sources],
    options: Options,
    carried: Sequence[Path] = (),
    rebuild: bool = False,
) -> tuple[Receipt, Lock]:
    """Fetch, build and verify. The lock comes back with any hashes that the index did not give."""
    tree, progress = work.tree, work.progress
    if request.arch != os.uname().machine:
        raise JaxmodError(f"{request.name} is for {request.arch}.", f"Build it on a node that is {request.arch}.")

    def fetch() -> Lock:
        check_space(tree.root, disk_needed(lock.pins, tree.wheels), request.name)
        if lacking := missing(lock.pins, tree.wheels):
            progress.step(f"Fetching {len(lacking)} wheel{'s' * (len(lacking) > 1)}, {in_units(size_of(lacking))}")
        return fetch_wheels(lock, tree.wheels, sources(), progress, carried)

    def build(prefix: Path, afresh: bool) -> Receipt:
        fetch()
        progress.step(f"Building {prefix}")
        return build_stack(work.catalog, tree, request, lock, prefix, afresh)

    if not all(pin.sha256 for pin in lock.pins):
        lock = fetch()
    return verified_prefix(work, request, lock.requirements(), build, options, rebuild), lock


def realize_from_spack(work: Workplace, request: Request, options: Options, rebuild: bool = False) -> Receipt:
    """Have Spack install the stack, and verify it where it is, through a prefix that only points to it."""
    from jaxmod.spack.source import build_on_spack, install_with_spack

    installation = install_with_spack(work.catalog, work.tree, request, work.progress)

    def build(prefix: Path, afresh: bool) -> Receipt:
        return build_on_spack(work.catalog, work.tree, request, installation, prefix)

    return verified_prefix(work, request, installation.digest, build, options, rebuild)


def same_request(entry: Entry, request: Mapping[str, Any]) -> bool:
    """Whether `entry` was made for `request`, as far as that says."""
    return all(entry.request.get(key) == value for key, value in request.items())


def readability_warnings(tree: Tree, pythons: Iterable[str]) -> list[str]:
    """What would keep ordinary users from loading the tree's modules, or let them tamper with it."""
    places = {str(tree.root): str(tree.modules)} | {f"the Python {python}": python for python in sorted(pythons)}
    warnings = [
        f"Other users cannot read {what}, because of the permissions of {closed}."
        for what, path in places.items()
        if (closed := closed_to_others(path))
    ]
    if tree.root.exists() and tree.root.stat().st_mode & 0o1002 == 0o002:
        warnings.append(f"Anyone can write to {tree.root}, and so replace its modules.")
    return warnings
