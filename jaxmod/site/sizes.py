"""What a site's steps will cost: the download, the disk space and the number of files."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from jaxmod.deploy.change import read_state
from jaxmod.deploy.file_count import files_needed
from jaxmod.deploy.ledger import uv_cache
from jaxmod.deploy.plan import Step
from jaxmod.deploy.space import expects_hard_links, space_needed
from jaxmod.site.model import Site
from jaxmod.stack.fetch import missing, size_of


def sizes(site: Site, steps: Sequence[Step]) -> tuple[int, int]:
    """The bytes to download, and the bytes of disk. Where hard links work, what stacks share counts once."""
    download = disk = 0
    for arch in dict.fromkeys(step.arch for step in steps):
        stacks = [step.lock.from_index for step in steps if step.lock and step.arch == arch and step.builds]
        if not stacks:
            continue
        tree = site.tree(arch)
        pins = {pin.filename: pin for stack in stacks for pin in stack}.values()
        download += size_of(missing(missing(pins, tree.wheels), site.wheelhouse))
        _, ledger = read_state(tree)
        disk += sum(space_needed(tree, stacks, expects_hard_links(tree, ledger), uv_cache(tree)).values())
    return download, disk


def file_count(site: Site, steps: Sequence[Step]) -> int | None:
    """About how many files the steps add; None if that cannot be told."""
    total, sources = 0, cache(site.sources)
    for arch in dict.fromkeys(step.arch for step in steps):
        locks = [step.lock for step in steps if step.lock and step.arch == arch and step.builds]
        if not locks:
            continue
        tree = site.tree(arch)
        count = files_needed(tree, locks, expects_hard_links(tree, read_state(tree)[1]), sources, [site.wheelhouse])
        if count is None:
            return None
        total += count
    return total
