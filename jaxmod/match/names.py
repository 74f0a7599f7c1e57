"""Stack names: `jax/<version>-<flavor>[-<label>]`."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from jaxmod.catalog.flavor import PATTERN, Flavor
from jaxmod.versions import Version

_VERSION = r"\d{1,4}(?:\.\d{1,4}){1,3}"
_LABEL = r"[a-z0-9](?:[\w.-]{0,38}[a-z0-9])?"
_NAME = re.compile(
    rf"(?:jax/)?v?({_VERSION})(?:-({PATTERN})(?:-({_LABEL}))?)?",
    re.ASCII | re.IGNORECASE,
)


class StackName(NamedTuple):
    """A name with its version or flavor left out asks for the best one."""

    version: Version | None = None
    flavor: Flavor | None = None
    label: str = ""

    def __str__(self) -> str:
        return f"jax/{self.tail}" if self.version else "jax"

    @property
    def tail(self) -> str:
        """`0.4.28-cuda12`."""
        return "-".join([str(part) for part in self if part])

    @property
    def slug(self) -> str:
        """The name as one word, for directories: `jax-0.4.28-cuda12`."""
        return f"jax-{self.tail}"

    def matches(self, full: StackName) -> bool:
        """Whether this name, complete or not, asks for `full`."""
        return self == full if self.flavor else self.version in (None, full.version)


@lru_cache(maxsize=2048)
def read_name(text: str) -> StackName | None:
    """The name, or None if `text` is not one."""
    text = text.strip()
    if text.lower() in ("jax", "jax/"):
        return StackName()
    match = _NAME.fullmatch(text)
    # A label with that ending would be the name of another stack's Lua file.
    if not match or text.lower().endswith(".lua"):
        return None
    return StackName(Version(match[1]), Flavor(match[2].lower()) if match[2] else None, match[3] or "")


def stored_name(text: str) -> StackName:
    """A complete name that jaxmod itself stored."""
    name = read_name(text)
    if name is None or name.flavor is None:
        raise ValueError(f"{text!r} is not the name of a stack")
    return name
