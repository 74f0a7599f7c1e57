"""What a stack must hold beyond what JAX declares, and what one from an earlier jaxmod lacks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from jaxmod.catalog import Catalog
from jaxmod.match.limits import issue_limits
from jaxmod.match.subject import Combination, Node
from jaxmod.stack.lock import Lock
from jaxmod.stack.receipt import Receipt
from jaxmod.stack.toolkit import Toolkit

_STARTUP_JOBS = {
    "cuda": "its own CUDA however Python is started",
    "node": "the variables of the node that a job runs on",
}


def undeclared_wheels(catalog: Catalog, stack: Combination, site_cuda: Toolkit | None) -> dict[str, str]:
    """The distributions that a lock adds, each with what JAX uses it for."""
    assert stack.jax and stack.flavor
    wheels = {}
    for need in catalog.undeclared(stack.jax):
        if need.package not in catalog.components:
            is_needed = True
        elif need.old_wheels:
            is_needed = bool(stack.local and site_cuda and need.package not in site_cuda.versions)
        else:
            is_needed = site_cuda is None
        if is_needed and (wheel := catalog.distribution(need.package, stack.flavor)):
            wheels[wheel] = need.used_for
    return wheels


def lacking_wheels(
    catalog: Catalog, stack: Combination, site_cuda: Toolkit | None, packages: Mapping[str, str]
) -> dict[str, str]:
    """The distributions that `packages` should have and do not, or have only in part, each in words."""
    assert stack.flavor
    needed = undeclared_wheels(catalog, stack, site_cuda)
    lacking = {wheel: f"{wheel} for {use}" for wheel, use in needed.items() if wheel not in packages}
    for limit in issue_limits(catalog, catalog.versions_in(packages, stack.flavor), Node()):
        if limit.id == "wheel-incomplete" and (wheel := catalog.distribution(limit.components[0], stack.flavor)):
            lacking[wheel] = f"a complete {wheel}"
    return lacking


def completed(lock: Lock, fresh: Lock, wheels: Mapping[str, str]) -> Lock:
    """`lock` with those `wheels` as `fresh` has them. They have no dependencies, so no other pin need change."""
    pins = {pin.name: pin for pin in lock.pins} | {pin.name: pin for pin in fresh.pins if pin.name in wheels}
    return replace(lock, pins=tuple(pins[name] for name in sorted(pins)))


def rebuild_adds(catalog: Catalog, receipt: Receipt, has_variables: bool) -> Iterator[str]:
    """What a rebuild would give a prefix from an earlier jaxmod."""
    wanted = {"cuda": receipt.toolkit is not None, "node": has_variables}
    yield from (gain for job, gain in _STARTUP_JOBS.items() if wanted[job] and job not in receipt.startup)
    if receipt.source == "wheels":
        site_cuda = receipt.toolkit if receipt.toolkit and receipt.toolkit.source != "wheels" else None
        yield from lacking_wheels(catalog, receipt.combination, site_cuda, receipt.packages).values()
