"""`site plan`, `lock` and `fetch`: the work that can be done away from the cluster, for any architecture."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from jaxmod.catalog import Catalog
from jaxmod.deploy.change import read_state
from jaxmod.deploy.copies import all_copied_prefixes, announce_copies
from jaxmod.deploy.plan import FAILED, Step
from jaxmod.errors import JaxmodError
from jaxmod.files import Damaged, write_file
from jaxmod.match.subject import read_cpu
from jaxmod.packages.project import STORED_KEYS
from jaxmod.progress import SILENT, Progress, in_units
from jaxmod.site.identity import check_owns_tree, site_id
from jaxmod.site.model import Site
from jaxmod.site.plan import SiteSteps
from jaxmod.sources.config import Sources
from jaxmod.stack.fetch import Fetcher, check_space, fetch_wheels, missing, size_of
from jaxmod.stack.fingerprint import SEARCHED
from jaxmod.stack.lock import CREATED_BY, Lock, Pin, read_lock
from jaxmod.stack.recipes import kept_wheels
from jaxmod.text import listed


def architectures_of(site: Site, arch: str | None) -> list[str]:
    architectures = [read_cpu(arch).arch] if arch else site.architectures
    if not set(architectures) <= set(site.architectures):
        hint = f"Give one of its node classes `target: {arch}`."
        raise JaxmodError(f"{site.path} has nodes for {listed(site.architectures)}, and none for {arch}.", hint)
    return architectures


def _site_steps(
    catalog: Catalog, site: Site, arch: str | None, progress: Progress, upgrade: bool
) -> Iterator[SiteSteps]:
    with tempfile.TemporaryDirectory() as scratch:
        for each in architectures_of(site, arch):
            tree = site.tree(each)
            index, ledger = read_state(tree)
            yield SiteSteps(catalog, site, each, tree, index, progress, upgrade, True, Path(scratch), ledger)


def plan_site(
    catalog: Catalog,
    site: Site,
    arch: str | None = None,
    progress: Progress = SILENT,
    upgrade: bool = False,
    take_over: bool = False,
) -> list[Step]:
    steps: list[Step] = []
    for planned in _site_steps(catalog, site, arch, progress, upgrade):
        if not take_over:
            check_owns_tree(site, planned.tree, planned.index)
        steps += planned.steps()
        if planned.ledger:
            announce_copies(all_copied_prefixes(planned.tree, planned.index, planned.ledger), progress)
    return steps


def store_lock(site: Site, step: Step, lock: Lock) -> None:
    """A stored lock with the same contents is not rewritten, so it keeps its comments."""
    assert step.stack
    path = site.lock_path(step.stack.name, step.arch)
    if path.exists():
        if CREATED_BY not in path.read_text(errors="replace"):
            raise JaxmodError(f"{path} was not written by jaxmod, so it is left alone.", "Move it away.")
        with suppress(Damaged):
            old = read_lock(path)
            unknown = {key: value for key, value in old.made_for.items() if key not in (*STORED_KEYS, SEARCHED)}
            lock = replace(lock, made_for={**unknown, **lock.made_for}, other=old.other)
            if lock.portable() == old or (lock == old and not lock.fresh):
                return
    write_file(path, lock.portable().to_toml())


def _locked_pins(site: Site) -> list[Pin]:
    paths = (site.lock_path(stack.name, arch) for stack in site.stacks for arch in site.architectures)
    return [pin for path in paths if path.exists() for pin in read_lock(path).pins]


def locked_wheels(site: Site) -> set[str]:
    """The wheels that the site's stacks are locked to, built or not, under either of their names in a tree."""
    pins = _locked_pins(site)
    return {pin.filename for pin in pins} | {pin.beside_namesake().filename for pin in pins if pin.source is None}


def _namesakes(site: Site, lock: Lock) -> set[str]:
    """The names of the lock's wheels under which another stack has another build. A wheelhouse needs both."""
    hashes = {pin.filename: pin.sha256 for pin in lock.from_index}
    with suppress(Damaged):
        return {pin.filename for pin in _locked_pins(site) if hashes.get(pin.filename, pin.sha256) != pin.sha256}
    return set()


def _with_hashes(lock: Lock, sources: Callable[[], Sources], wheelhouse: Path | None, progress: Progress) -> Lock:
    """Where an index gives no hash, the wheel has to be read for one."""
    unhashed = tuple(pin for pin in lock.from_index if not pin.sha256)
    if not unhashed:
        return lock
    with tempfile.TemporaryDirectory() as scratch:
        fetched = fetch_wheels(replace(lock, pins=unhashed), wheelhouse or Path(scratch), sources(), progress)
    return lock.with_pins(fetched.pins)


def _carry_built_wheels(planned: SiteSteps, lock: Lock, wheelhouse: Path) -> None:
    for pin in lock.pins:
        if pin.source is None:
            continue
        if wheel := next(kept_wheels(pin, [wheelhouse, planned.tree.wheels]), None):
            write_file(wheelhouse / wheel.name, wheel.read_bytes())
        else:
            planned.progress.warn(
                f"{pin.name} is not built yet, so its wheel is not in the wheelhouse. "
                "Run `jaxmod site apply` on a node that can reach its source, then `jaxmod site fetch` again."
            )


def _lock_and_fetch(planned: SiteSteps, step: Step, wheelhouse: Path | None) -> None:
    assert step.lock and step.stack
    project = step.stack.project

    def sources() -> Sources:
        return project.named.added_to(planned.sources)

    lock = _with_hashes(step.lock, sources, wheelhouse, planned.progress)
    store_lock(planned.site, step, lock)
    if wheelhouse:
        size = size_of(missing(lock.from_index, wheelhouse))
        check_space(wheelhouse.absolute(), size, step.name)
        planned.progress.step(f"Fetching {step.name} for {step.arch}, {in_units(size)}")
        own = _namesakes(planned.site, lock)
        Fetcher(lock, wheelhouse, sources, planned.progress, [planned.tree.wheels], own).fetch(lock.from_index)
        _carry_built_wheels(planned, lock, wheelhouse)


def lock_site(
    catalog: Catalog,
    site: Site,
    arch: str | None = None,
    progress: Progress = SILENT,
    upgrade: bool = False,
    wheelhouse: Path | None = None,
) -> list[Step]:
    """Write each stack's lock beside the file and, given a `wheelhouse`, put the locked wheels there."""
    steps = []
    for planned in _site_steps(catalog, site, arch, progress, upgrade):
        # The id is committed with the locks, so that every checkout is known as the same site.
        site_id(site, planned.index)
        for step in map(planned.step, planned.stacks()):
            if step.lock and not step.repair:
                try:
                    _lock_and_fetch(planned, step, wheelhouse)
                except JaxmodError as error:
                    step = replace(step, action=FAILED, error=error)
            if step.lock or step.error:
                steps.append(step)
    return steps
