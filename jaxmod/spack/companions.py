"""The libraries that go with JAX, and the record of the versions that were seen to work on each release."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

COMPANIONS = ("chex", "optax", "orbax-checkpoint", "flax", "dm-haiku", "equinox", "numpyro")
"""In dependency order."""
SUPPORT = "jax-support"
"""One package holds all their other dependencies, so that Spack's builtin recipes for those stay visible."""
GLIBC = (2, 28)
"""Their wheels must run on RHEL 8, the oldest system on which today's jaxlib does."""

Slot = tuple[str, str]
"""A CPU architecture and a Python series."""


class Matched(NamedTuple):
    """What goes with one release of JAX."""

    python: str
    """The series on which the companions ran."""
    versions: Mapping[str, str]
    """Of the companions that worked."""
    slots: Mapping[str, frozenset[Slot]]
    """For each companion, where it and all that it needs have wheels."""
    support: Mapping[str, frozenset[Slot]]
    """Where each `name==version` is needed."""

    @property
    def all_slots(self) -> frozenset[Slot]:
        return frozenset(slot for slots in self.slots.values() for slot in slots)

    def to_json(self) -> dict[str, Any]:
        def spelled(table: Mapping[str, frozenset[Slot]]) -> dict[str, str]:
            return {key: "all" if slots == self.all_slots else _text(slots) for key, slots in sorted(table.items())}

        pins = {f"{name}=={version}": self.slots[name] for name, version in self.versions.items()}
        return {
            "ran_on": self.python,
            "all": _text(self.all_slots),
            "companions": spelled(pins),
            "support": spelled(self.support),
        }

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Matched:
        def slots(text: str) -> frozenset[Slot]:
            words = (record["all"] if text == "all" else text).split()
            return frozenset((arch, python) for arch, python in (word.split("/") for word in words))

        pins = [(*pin.split("=="), text) for pin, text in record["companions"].items()]
        return cls(
            python=record["ran_on"],
            versions={name: version for name, version, _ in pins},
            slots={name: slots(text) for name, _, text in pins},
            support={pin: slots(text) for pin, text in record["support"].items()},
        )


def _text(slots: frozenset[Slot]) -> str:
    return " ".join(sorted(map("/".join, slots)))
