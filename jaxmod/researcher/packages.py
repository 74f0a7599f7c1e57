"""Which of the stack's packages a venv must keep."""

from __future__ import annotations

from jaxmod.catalog import Catalog, Flavor
from jaxmod.match.verdict import judge
from jaxmod.stack.receipt import Receipt


def held_packages(catalog: Catalog, receipt: Receipt) -> dict[str, str]:
    """JAX, its CUDA, and what JAX itself imports. A venv may have its own version of the stack's other packages."""
    release = receipt.name.version and catalog.release(receipt.name.version)
    needed = {"jax", "jaxlib", *catalog.held_packages}
    if release:
        needed.update(release.period)
    return {
        name: version
        for name, version in receipt.packages.items()
        if name in needed or Flavor.of_plugin(name) or name.startswith("nvidia-")
    }


def known_bounds(catalog: Catalog, receipt: Receipt) -> dict[str, str]:
    """Constraints on the packages that claim to work with this JAX and are known not to, each with its reason."""
    held, bounds = held_packages(catalog, receipt), {}
    for limit in judge(catalog, receipt.combination).limits:
        if limit.id == "companion-mismatch":
            bounds.update({f"{name}{limit.allowed}": limit.why for name in limit.components if name not in held})
    return bounds


def constraints_text(catalog: Catalog, receipt: Receipt) -> str:
    lines = [f"# What pip must keep to, on top of {receipt.name}. `jaxmod venv` replaces this file."]
    lines += [f"{name}=={version}" for name, version in held_packages(catalog, receipt).items()]
    lines += [f"{bound}  # {why}" for bound, why in known_bounds(catalog, receipt).items()]
    return "\n".join([*lines, ""])
