"""Starting a stack's build from wheels: each stage begins as soon as the wheels that it needs are in the tree."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from jaxmod.catalog import Catalog
from jaxmod.deploy.built_wheels import with_built_wheels
from jaxmod.deploy.change import Change
from jaxmod.deploy.ledger import is_only_a_wheel, uv_cache
from jaxmod.deploy.new_prefix import NewPrefix
from jaxmod.deploy.space import can_hard_link, check_room, space_needed
from jaxmod.errors import Refusal
from jaxmod.packages.clashes import first_clash
from jaxmod.progress import in_units
from jaxmod.sources import uv
from jaxmod.sources.config import Sources
from jaxmod.sources.http import partial_file
from jaxmod.stack.build import check_wheel, finish_stack
from jaxmod.stack.fetch import Fetcher, missing, size_of
from jaxmod.stack.lock import Lock, Pin
from jaxmod.stack.request import Request
from jaxmod.text import counted

_CUDA_STREAMS = 2
"""cuDNN is a third of the download. With more streams beside it, it would arrive last and be unpacked alone."""


@dataclass(frozen=True)
class WheelBuild:
    catalog: Catalog
    change: Change
    request: Request
    site_sources: Callable[[], Sources]
    wheelhouses: Sequence[Path]

    def with_hashes(self, lock: Lock) -> Lock:
        """A prefix is named by its wheels' hashes. If the index gave none, the wheels must be fetched first."""
        if lock.has_hashes:
            return lock
        return lock.with_hashes_of(self._noted(self._fetcher(lock, self._usable_cache()).fetch(lock.from_index)))

    def start(self, prefix: NewPrefix, lock: Lock, modules: Sequence[str], rebuild: bool, distrust_cache: bool) -> None:
        """Returns once every wheel is in the tree. `modules` are loaded for a build from source."""
        change, cache = self.change, self._usable_cache()
        if cache:
            self._forget_suspect_files(uv.Cache(cache), lock, distrust_cache)
        lock, installed = self._fetch(prefix, lock, cache)
        lock = with_built_wheels(
            self.catalog, change, self.request, lock, modules, self._sources, self.wheelhouses, cache, rebuild
        )
        rest = [pin for pin in lock.pins if pin not in installed]
        self._check_wheels(rest)
        self._check_for_clashes(lock)
        prefix.install(rest, cache)
        prefix.finish_with(partial(finish_stack, self.catalog, self.request, lock, prefix.path))

    def _fetch(self, prefix: NewPrefix, lock: Lock, cache: Path | None) -> tuple[Lock, list[Pin]]:
        """Returns the lock with the names of its wheels in the tree, and the wheels that are being installed already.

        The Python packages come first, so that they are compiled to bytecode while the much larger CUDA downloads.
        """
        fetcher = self._fetcher(lock, cache)
        cuda_names = self.catalog.cuda_wheels(self.request.build.flavor)
        cuda = [pin for pin in lock.from_index if pin.name in cuda_names]
        python = fetcher.fetch(pin for pin in lock.from_index if pin.name not in cuda_names)
        if not cuda:
            return lock.with_pins(python), []
        self._check_wheels(python)
        prefix.install(python, cache)

        def unpack(pin: Pin) -> None:
            if cache and not uv.Cache(cache).unpacked(pin.filename):
                self._check_wheels([pin])
                prefix.unpack(pin, cache)

        return lock.with_pins([*python, *fetcher.fetch(cuda, _CUDA_STREAMS, on_arrival=unpack)]), python

    def _noted(self, fetched: list[Pin]) -> list[Pin]:
        """The name beside another build has the wheel's hash, so with no hash it is known only afterwards."""
        self.change.ledger.wheels |= {pin.filename for pin in fetched if pin.filename != pin.listed_name}
        return fetched

    def _fetcher(self, lock: Lock, cache: Path | None) -> Fetcher:
        change, tree = self.change, self.change.tree
        check_room(space_needed(tree, [lock.from_index], change.ledger.hard_links, cache), self.request.name)
        for pin in lock.from_index:
            wheel = tree.wheels / pin.filename
            if not os.path.lexists(wheel) or pin.filename in change.ledger.wheels:
                change.ledger.wheels |= {wheel.name, partial_file(wheel).name}
            if os.path.lexists(wheel) and pin.sha256:
                beside = tree.wheels / pin.beside_namesake().filename
                change.ledger.wheels |= {beside.name, partial_file(beside).name}
        change.save_ledger()
        if lacking := missing(lock.from_index, tree.wheels):
            change.progress.step(f"Fetching {counted(len(lacking), 'wheel')}, {in_units(size_of(lacking))}")
        return Fetcher(lock, tree.wheels, self._sources, change.progress, self.wheelhouses, change.ledger.wheels)

    def _sources(self) -> Sources:
        return self.request.project.named.added_to(self.site_sources())

    def _check_wheels(self, pins: Iterable[Pin]) -> None:
        for pin in pins:
            check_wheel(self.change.tree.wheels / pin.filename)

    def _check_for_clashes(self, lock: Lock) -> None:
        clash = first_clash(self.change.tree.wheels / pin.filename for pin in lock.pins)
        if clash is None:
            return
        name = self.request.name
        message = f"{clash.first} and {clash.second} both hold {clash.path}, so one would overwrite the other."
        entry = self.change.index.entries.get(str(name))
        # A stack that is published with these wheels must stay repairable.
        if entry and entry.request.get("lock") == lock.digest:
            self.change.progress.warn(message)
        else:
            raise Refusal(f"{name} cannot be built: {message}", "Leave out the requirement that brings one of them.")

    def _forget_suspect_files(self, cache: uv.Cache, lock: Lock, distrust_all: bool) -> None:
        """uv links whatever it finds: a file that somebody added, and damage that came through a stack's hard link."""
        wheels = {pin.filename for pin in lock.pins if pin.filename}
        if distrust_all:
            cache.forget(wheels - self.change.unpacked_again)
            self.change.unpacked_again |= wheels
        cache.forget(wheel for wheel in wheels if not all(map(is_only_a_wheel, cache.unpacked(wheel))))

    def _usable_cache(self) -> Path | None:
        """None where uv cannot lock files in the root. It then unpacks under TMPDIR, and copies."""
        tree = self.change.tree
        cache = uv.Cache(uv_cache(tree))
        usable = cache.can_lock()
        self.change.ledger.hard_links = usable and can_hard_link(tree)
        if not usable:
            return None
        cache.forget_deleted()
        return cache.path
