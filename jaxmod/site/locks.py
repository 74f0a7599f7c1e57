"""`site plan`, `lock` and `fetch`: the work that can be done away from the cluster, for any architecture."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from jaxmod.catalog import Catalog
from jaxmod.errors import JaxmodError
from jaxmod.files import write_file
from jaxmod.match.subject import read_cpu
from jaxmod.modules.index import read_index
from jaxmod.progress import SILENT, Progress, in_units
from jaxmod.site.model import Site
from jaxmod.site.plan import FAILED, INSTALL, REPLACE, Planner, Step
from jaxmod.stack.fetch import check_space, disk_needed, fetch_wheels, missing, size_of
from jaxmod.stack.lock import Lock
from jaxmod.text import listed


def _planned(
    catalog: Catalog, site: Site, arch: str | None, progress: Progress, upgrade: bool
) -> Iterator[tuple[Planner, Step]]:
    architectures = [read_cpu(arch).arch] if arch else site.architectures
    if not set(architectures) <= set(site.architectures):
        hint = f"Give one of its node classes `target: {arch}`."
        raise JaxmodError(f"{site.path} has nodes for {listed(site.architectures)}, and none for {arch}.", hint)
    with tempfile.TemporaryDirectory() as scratch:
        for each in architectures:
            tree = site.tree(each)
            planner = Planner(catalog, site, each, tree, read_index(tree), progress, upgrade, True, Path(scratch))
            yield from ((planner, step) for step in planner.steps())


def plan_site(
    catalog: Catalog, site: Site, arch: str | None = None, progress: Progress = SILENT, upgrade: bool = False
) -> list[Step]:
    return [step for _, step in _planned(catalog, site, arch, progress, upgrade)]


def sizes(site: Site, steps: Sequence[Step]) -> tuple[int, int]:
    """The bytes to download, and the bytes of disk. A wheel that several stacks share counts once."""
    download = disk = 0
    for arch in dict.fromkeys(step.arch for step in steps):
        locks = [step.lock for step in steps if step.lock and step.arch == arch and step.action in (INSTALL, REPLACE)]
        pins, wheels = {pin.filename: pin for lock in locks for pin in lock.pins}.values(), site.tree(arch).wheels
        download += size_of(missing(missing(pins, wheels), site.wheelhouse))
        disk += disk_needed(pins, wheels)
    return download, disk


def store_lock(site: Site, step: Step, lock: Lock) -> None:
    assert step.stack
    write_file(site.lock_path(step.stack.name, step.arch), lock.to_toml())


def _with_hashes(planner: Planner, lock: Lock) -> Lock:
    """Where an index gives no hash, the wheel has to be read for one."""
    unhashed = tuple(pin for pin in lock.pins if not pin.sha256)
    if not unhashed:
        return lock
    with tempfile.TemporaryDirectory() as scratch:
        fetched = fetch_wheels(replace(lock, pins=unhashed), Path(scratch), planner.sources, planner.progress)
    by_name = {pin.name: pin for pin in fetched.pins}
    return replace(lock, pins=tuple(by_name.get(pin.name, pin) for pin in lock.pins))


def lock_site(
    catalog: Catalog,
    site: Site,
    arch: str | None = None,
    progress: Progress = SILENT,
    upgrade: bool = False,
    wheelhouse: Path | None = None,
) -> list[Step]:
    """Write each stack's lock beside the file and, given a `wheelhouse`, fill that from them."""
    steps = []
    for planner, step in _planned(catalog, site, arch, progress, upgrade):
        try:
            if step.lock:
                lock = _with_hashes(planner, step.lock)
                store_lock(site, step, lock)
                if wheelhouse:
                    size = size_of(missing(lock.pins, wheelhouse))
                    check_space(wheelhouse.absolute(), size, step.name)
                    progress.step(f"Fetching {step.name} for {step.arch}, {in_units(size)}")
                    fetch_wheels(lock, wheelhouse, planner.sources, progress, [planner.tree.wheels])
        except JaxmodError as error:
            step = replace(step, action=FAILED, error=error)
        if step.lock or step.error:
            steps.append(step)
    return steps
