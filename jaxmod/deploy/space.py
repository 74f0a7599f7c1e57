"""How much disk a build takes, and how many files. On a cluster, the quota on inodes often runs out first."""

from __future__ import annotations

import os
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from jaxmod.base.errors import JaxmodError
from jaxmod.base.files import nearest_existing
from jaxmod.base.text import SILENT
from jaxmod.build.fetch import Places, check_space, missing, size_of, unpacked_size
from jaxmod.deploy.change import LINK_TEST
from jaxmod.sources import uv
from jaxmod.sources.http import Client, remote_wheel
from jaxmod.sources.settings import Sources
from jaxmod.sources.simple import without_dead_places
from jaxmod.sources.urls import local_path
from jaxmod.tree.ledger import Ledger, uv_cache
from jaxmod.tree.lock import Lock, Pin
from jaxmod.tree.root import Tree

_FILES_BY_SIZE = {"python": (0.037, 0.7), "compiled": (1.56, 0.4), "cuda": (70.0, 0.0)}
"""A factor and a power of a wheel's bytes, fitted to the 344 wheels of five projects. Each total is within 27%."""


def _device(path: Path) -> int:
    return nearest_existing(path).stat().st_dev


def expects_hard_links(tree: Tree, ledger: Ledger) -> bool:
    """For a plan, which may write nothing, and so cannot try."""
    return ledger.hard_links and _device(uv_cache(tree)) == _device(tree.stacks)


def can_hard_link(tree: Tree) -> bool:
    """Some file systems, such as BeeGFS, refuse links between directories."""
    link = tree.stacks / f".{LINK_TEST}.{os.urandom(4).hex()}.tmp"
    with tempfile.NamedTemporaryFile(dir=uv_cache(tree)) as file:
        try:
            os.link(file.name, link)
        except OSError:
            return False
    link.unlink()
    return True


def _unpacked_size(tree: Tree, pins: Iterable[Pin]) -> int:
    size = 0
    for pin in pins:
        wheel = tree.wheels / pin.filename
        size += unpacked_size(pin.name, wheel.stat().st_size if wheel.is_file() else pin.size or 0)
    return size


def space_needed(tree: Tree, stacks: Sequence[Sequence[Pin]], hard_links: bool, cache: Path | None) -> dict[Path, int]:
    """The bytes by directory, for building stacks of these pins. With no `cache`, uv unpacks under TMPDIR."""
    pins = {pin.filename: pin for stack in stacks for pin in stack}.values()
    needed = {tree.wheels: size_of(missing(pins, tree.wheels))}
    if cache:
        needed[cache] = _unpacked_size(tree, (pin for pin in pins if not uv.Cache(cache).unpacked(pin.filename)))
    else:
        needed[Path(tempfile.gettempdir())] = _unpacked_size(tree, pins)
    if not hard_links:
        needed[tree.stacks] = sum(_unpacked_size(tree, stack) for stack in stacks)
    return needed


def check_room(needed: dict[Path, int], what: object) -> None:
    by_device: dict[int, list[Path]] = {}
    for directory in needed:
        by_device.setdefault(_device(directory), []).append(directory)
    for directories in by_device.values():
        check_space(directories[0], sum(needed[directory] for directory in directories), what)


def _names_in(wheel: zipfile.ZipFile | None) -> list[str]:
    if wheel is None:
        raise JaxmodError("The server does not support range requests.")
    with wheel:
        return [name for name in wheel.namelist() if not name.endswith("/")]


def _remote_names(client: Client, pin: Pin, fresh: bool) -> list[str]:
    places = Places(client, pin, fresh)
    for url in places:
        return _names_in(zipfile.ZipFile(local_path(url)) if url.startswith("file:") else remote_wheel(client, url))
    raise places.failure()


def _listings(locks: Sequence[Lock], at_hand: Sequence[Path], sources: Callable[[], Sources]) -> dict[str, list[str]]:
    """The files in each wheel. For a wheel that is not on disk, only the list of its files is downloaded."""
    listings = {}
    remote: dict[str, tuple[Pin, bool]] = {}
    for lock in locks:
        for pin in lock.from_index:
            paths = [directory / pin.filename for directory in at_hand if (directory / pin.filename).is_file()]
            if not paths:
                remote.setdefault(pin.filename, (pin, lock.fresh))
            elif pin.filename not in listings:
                listings[pin.filename] = _names_in(zipfile.ZipFile(paths[0]))
    if remote:
        client = Client(without_dead_places(sources(), SILENT), patient=False)
        with ThreadPoolExecutor(6) as pool:
            names = pool.map(lambda job: _remote_names(client, *job), remote.values())
            listings.update(zip(remote, names, strict=True))
    return listings


def files_needed(
    tree: Tree,
    locks: Sequence[Lock],
    hard_links: bool,
    sources: Callable[[], Sources],
    wheelhouses: Sequence[Path] = (),
) -> int | None:
    """Directories count, and a hard link does not. None if some wheel cannot be looked into without downloading it."""
    try:
        listings = _listings(locks, [tree.wheels, *wheelhouses], sources)
    except (JaxmodError, OSError, zipfile.BadZipFile):
        return None
    count, cache = 0, uv.Cache(uv_cache(tree))
    for filename, names in listings.items():
        directories = {os.path.dirname(name) for name in names}
        compiled = [name for name in names if name.endswith(".py")]
        in_each_prefix = len(directories) + len(compiled) + len({os.path.dirname(name) for name in compiled})
        if not hard_links:
            in_each_prefix += len(names)
        count += in_each_prefix * len([pin for lock in locks for pin in lock.pins if pin.filename == filename])
        if not cache.unpacked(filename):
            count += len(names) + len(directories)
        if not (tree.wheels / filename).exists():
            count += 1
    return count


def files_estimated(lock: Lock) -> int:
    """From the wheels' sizes alone. For a whole project, listing each wheel takes several times as long as the lock."""
    count = 0.0
    for pin in lock.from_index:
        if pin.name.startswith("nvidia-"):
            kind = "cuda"
        elif "-none-any" in pin.filename:
            kind = "python"
        else:
            kind = "compiled"
        factor, power = _FILES_BY_SIZE[kind]
        count += factor * (pin.size or 0) ** power
    return round(count)
