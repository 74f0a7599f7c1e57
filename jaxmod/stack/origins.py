"""Whether a lock takes each package from where its owner means, when the indexes are not those it was made with."""

from __future__ import annotations

from collections.abc import Iterator

from packaging.version import Version

from jaxmod.packages.project import is_part_of_jax, specifier_of
from jaxmod.packages.source import SDIST
from jaxmod.sources.config import Sources
from jaxmod.sources.http import Client
from jaxmod.sources.listings import Listings
from jaxmod.stack.lock import Lock, Pin
from jaxmod.stack.pinning import has_other_hash
from jaxmod.stack.request import Request


def _from_indexes(lock: Lock) -> Iterator[tuple[Pin, str]]:
    """Apart from JAX and CUDA. Each comes with the hash of the index's file."""
    for pin in lock.pins:
        is_of_jax = is_part_of_jax(pin.name) or pin.name.startswith("nvidia-")
        if not is_of_jax and (pin.source is None or pin.source.kind == SDIST):
            yield pin, pin.source.digest if pin.source else pin.sha256


def passed_over(lock: Lock, sources: Sources) -> list[str]:
    """The packages of which a place that the requirements name has its own, while the lock has another."""
    listings, pins = Listings(Client(sources, patient=False)), list(_from_indexes(lock))
    listings.read_ahead(pin.name for pin, _ in pins)
    names = []
    for pin, sha256 in pins:
        files = listings.private(pin.name)
        is_locked = any(file.version == Version(pin.version) and file.may_be(sha256) for file in files)
        if not is_locked and any(file.place in sources.named_in for file in files):
            names.append(pin.name)
    return names


def check_no_swap(request: Request, earlier: Lock, lock: Lock, sources: Sources) -> None:
    """An index may have been in a variable or a file that this run lacks. Only the requirements may cause a change."""
    listings, new = Listings(Client(sources)), {pin.name: (pin, sha256) for pin, sha256 in _from_indexes(lock)}
    stated = request.target.applying([*request.extras, *request.project.constraints])
    for old, sha256 in _from_indexes(earlier):
        if old.name not in new or old.name in ("pip", *request.release.period) or has_other_hash(request, old):
            continue
        if new[old.name][1] != sha256 and specifier_of(old.name, stated).contains(old.version, prereleases=True):
            listings.check_not_swapped(old.name, old.version, sha256, new[old.name][0].version)
