"""How much disk a build takes, and on which file system."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from jaxmod.deploy.change import LINK_TEST
from jaxmod.deploy.ledger import Ledger, uv_cache
from jaxmod.files import nearest_existing
from jaxmod.sources import uv
from jaxmod.stack.fetch import check_space, missing, size_of, unpacked_size
from jaxmod.stack.lock import Pin
from jaxmod.stack.tree import Tree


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
