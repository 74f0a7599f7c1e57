"""How many files a build adds. On a cluster, the quota on inodes often runs out before that on bytes."""

from __future__ import annotations

import os
import zipfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from jaxmod.deploy.ledger import uv_cache
from jaxmod.errors import JaxmodError
from jaxmod.progress import SILENT
from jaxmod.sources import uv
from jaxmod.sources.config import Sources
from jaxmod.sources.http import Client
from jaxmod.sources.reachable import without_dead_places
from jaxmod.sources.remote_wheel import remote_wheel
from jaxmod.sources.urls import local_path
from jaxmod.stack.locate import Places
from jaxmod.stack.lock import Lock, Pin
from jaxmod.stack.tree import Tree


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
            paths = [folder / pin.filename for folder in at_hand if (folder / pin.filename).is_file()]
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
