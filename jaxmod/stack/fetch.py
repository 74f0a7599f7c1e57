"""Filling a wheelhouse from a lock: the last step that needs a network."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from pathlib import Path

from jaxmod.errors import JaxmodError
from jaxmod.files import make_folder, nearest_existing, sha256_of
from jaxmod.progress import SILENT, Progress, in_units
from jaxmod.sources.config import Sources
from jaxmod.sources.http import Client, partial_file
from jaxmod.sources.reachable import without_dead_places
from jaxmod.sources.urls import shown_url
from jaxmod.stack.locate import Places
from jaxmod.stack.lock import Lock, Pin
from jaxmod.stack.repack import SUFFIX, fetch_repacked

STREAMS = 6
UNPACKED_PER_BYTE = 1.7
"""What a wheel of GPU code takes unpacked. NVIDIA's wheels for 0.4.28-cuda12 come to 1.5."""
_PYTHON_UNPACKED_PER_BYTE = 4.6
"""What other wheels take, with their bytecode. 0.6.2-cpu comes to that."""
_LARGEST_WITHOUT_GPU_CODE = 120_000_000


def unpacked_size(name: str, wheel_size: int) -> int:
    """An estimate. GPU code is compressed already, and so grows much less than the rest."""
    has_gpu_code = name.startswith("nvidia-") or wheel_size > _LARGEST_WITHOUT_GPU_CODE
    return int(wheel_size * (UNPACKED_PER_BYTE if has_gpu_code else _PYTHON_UNPACKED_PER_BYTE))


def missing(pins: Iterable[Pin], wheelhouse: Path) -> list[Pin]:
    return [pin for pin in pins if not (wheelhouse / pin.filename).exists()]


def size_of(pins: Iterable[Pin]) -> int:
    return sum(pin.size or 0 for pin in pins)


def check_space(folder: Path, needed: int, what: object) -> None:
    existing = nearest_existing(folder)
    free = shutil.disk_usage(existing).free
    if needed > free:
        raise JaxmodError(
            f"Too little disk space: {what} needs about {in_units(needed)}, and {existing} has {in_units(free)} free.",
            "Free some space, or choose another directory with --root.",
        )


def _copy(pin: Pin, source: Path, target: Path) -> None:
    if sha256_of(source) != pin.sha256:
        raise JaxmodError(
            f"{source} has been altered: its sha256 is not the one in the lock.", "Delete it, and fetch it again."
        )
    partial = partial_file(target)
    partial.unlink(missing_ok=True)
    shutil.copyfile(source, partial)
    partial.chmod(0o644)
    partial.replace(target)


@dataclass(frozen=True)
class _Downloader:
    client: Client
    progress: Progress
    fresh: bool

    def download(self, pin: Pin, target: Path) -> None:
        places = Places(self.client, pin, self.fresh)
        for url in places:
            try:
                with self.progress.transfer(pin.name, pin.size) as report:
                    if pin.origin.endswith(SUFFIX):
                        fetch_repacked(self.client, url, target, sha256=pin.sha256)
                    else:
                        self.client.download(url, target, pin.sha256 or None, report)
            except JaxmodError as error:
                if self.client.cancelled.is_set():
                    raise
                places.errors.append(error)
                continue
            if places.fell_back:
                self.progress.warn(f"No configured index gave {pin.filename}, so it came from {shown_url(url)}.")
            return
        raise places.failure()


def _fetch(pin: Pin, wheelhouse: Path, carried: Sequence[Path], downloader: _Downloader) -> Pin:
    target = wheelhouse / pin.filename
    if target.exists() and pin.sha256 and sha256_of(target) == pin.sha256:
        return pin
    source = next((folder / pin.filename for folder in carried if (folder / pin.filename).exists()), None)
    if source and pin.sha256:
        _copy(pin, source, target)
        return pin
    stale = target.exists() and pin.sha256
    try:
        downloader.download(pin, target)
    except JaxmodError as error:
        if not stale:
            raise
        raise JaxmodError(
            f"{target} has been altered: its sha256 is not the one in the lock.", error.message
        ) from error
    if stale:
        downloader.progress.warn(f"{target} did not have the sha256 in the lock, and was fetched again.")
    return pin if pin.sha256 else replace(pin, sha256=sha256_of(target), size=target.stat().st_size)


def _use_as_it_is(pin: Pin, wheelhouse: Path, downloader: _Downloader) -> Pin:
    """A file that jaxmod did not put there is used if it is the locked wheel, and is never replaced."""
    target = wheelhouse / pin.filename
    if not pin.sha256:
        with tempfile.TemporaryDirectory() as scratch:
            pin = _fetch(pin, Path(scratch), (), downloader)
    if not target.is_file() or sha256_of(target) != pin.sha256:
        raise JaxmodError(
            f"{target} has been altered, or is another build: its sha256 is not the one in the lock.",
            "jaxmod has no record of that file, and leaves it alone. Move it away, and run this again.",
        )
    return pin


class Fetcher:
    """Brings a lock's wheels into `wheelhouse`: from a `carried` wheelhouse if one has them, and else from an index.

    A file with the wrong hash is fetched again only if its name is in `replaceable`.
    """

    def __init__(
        self,
        lock: Lock,
        wheelhouse: Path,
        sources: Sources,
        progress: Progress = SILENT,
        carried: Sequence[Path] = (),
        replaceable: Collection[str] = (),
    ) -> None:
        make_folder(wheelhouse)
        self._wheelhouse, self._replaceable = wheelhouse, replaceable
        self._carried = [each for each in carried if each.is_dir() and not os.path.samefile(each, wheelhouse)]
        lacking = missing(lock.from_index, wheelhouse)
        for directory in self._carried:
            lacking = missing(lacking, directory)
        client = Client(without_dead_places(sources, progress) if lacking else sources)
        self._downloader = _Downloader(client, progress, lock.fresh)

    def _fetch(self, pin: Pin) -> Pin:
        if pin.filename not in self._replaceable and os.path.lexists(self._wheelhouse / pin.filename):
            return _use_as_it_is(pin, self._wheelhouse, self._downloader)
        return _fetch(pin, self._wheelhouse, self._carried, self._downloader)

    def fetch(
        self, pins: Iterable[Pin], streams: int = STREAMS, on_arrival: Callable[[Pin], None] = lambda pin: None
    ) -> list[Pin]:
        """The largest wheels go first. Each pin comes back with its hash, also where the index gave none."""
        fetched = []
        with ThreadPoolExecutor(streams) as pool:
            try:
                futures = [pool.submit(self._fetch, pin) for pin in sorted(pins, key=lambda pin: -(pin.size or 0))]
                for future in as_completed(futures):
                    fetched.append(future.result())
                    on_arrival(fetched[-1])
            except BaseException:
                self._downloader.client.cancelled.set()
                pool.shutdown(cancel_futures=True)
                raise
        return fetched


def fetch_wheels(
    lock: Lock,
    wheelhouse: Path,
    sources: Sources,
    progress: Progress = SILENT,
    carried: Sequence[Path] = (),
    replaceable: Collection[str] = (),
) -> Lock:
    """Fetch all of a lock's wheels. The lock that is returned has a hash for each."""
    fetcher = Fetcher(lock, wheelhouse, sources, progress, carried, replaceable)
    return lock.with_pins(fetcher.fetch(lock.from_index))
