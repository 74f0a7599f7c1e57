"""The constraints for pip in a venv."""

from __future__ import annotations

from jaxmod.catalog import Catalog
from jaxmod.match.verdict import judge
from jaxmod.stack.held import held_packages as held_packages
from jaxmod.stack.receipt import Receipt


def known_bounds(catalog: Catalog, receipt: Receipt) -> dict[str, str]:
    """Constraints on the packages that claim to work with this JAX and are known not to, each with its reason."""
    held, bounds = held_packages(catalog, receipt), {}
    for limit in judge(catalog, receipt.combination).limits:
        if limit.id == "companion-mismatch":
            bounds.update({f"{name}{limit.allowed}": limit.why for name in limit.components if name not in held})
    return bounds


def constraints_text(catalog: Catalog, receipt: Receipt) -> str:
    lines = [f"# Constraints for pip, on top of {receipt.name}. `jaxmod venv` replaces this file."]
    lines += [f"{name}=={version}" for name, version in held_packages(catalog, receipt).items()]
    lines += [f"{bound}  # {why}" for bound, why in known_bounds(catalog, receipt).items()]
    return "\n".join([*lines, ""])
