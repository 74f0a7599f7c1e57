"""Dotted versions as NVIDIA and JAX write them, and ranges of them.

These are not PEP 440: a driver such as 535.104.05 keeps its zero, and a short version such as `12` or `418` stands
for every version that begins that way.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from jaxmod.base.errors import JaxmodError

_BEYOND = (10**9,)
_PASTED = re.compile(r"[vr]?(\d{1,8}(?:\.\d{1,8}){0,4})(?:\.[x*]{1,2})*", re.ASCII)


class Version(tuple[int, ...]):
    """Compares as numbers, and prints as it was written."""

    text: str

    def __new__(cls, text: str) -> Version:
        return _interned(text)

    def __getnewargs__(self) -> tuple[str]:
        return (self.text,)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Version({self.text!r})"

    @classmethod
    def of(cls, *parts: int) -> Version:
        return cls(".".join(map(str, parts)))

    def cut(self, length: int) -> Version:
        """The first `length` parts: 12.4.1 cut to 2 is 12.4."""
        return self if length >= len(self) else _interned(self.text.rsplit(".", len(self) - length)[0])

    def next(self) -> Version:
        """The first version that does not begin with this one: 12.5 after 12.4."""
        return _next(self)


@lru_cache(maxsize=4096)
def _interned(text: str) -> Version:
    """The catalog names the same few versions thousands of times."""
    version = tuple.__new__(Version, map(int, text.split(".")))
    version.text = text
    return version


@lru_cache(maxsize=1024)
def _next(version: Version) -> Version:
    return Version.of(*version[:-1], version[-1] + 1)


def parse_version(text: str, what: str = "version") -> Version:
    """Read a version as people paste it: `v0.4.28`, `R535`, `12.x`, `535.104.05`."""
    match = _PASTED.fullmatch(text.strip().lower())
    if not match:
        raise JaxmodError(f"{text!r} is not a {what}.", "Give numbers with dots between them, such as 12.4.1.")
    return Version(match[1])


def parse_cudnn(text: str) -> Version:
    """Read a cuDNN version, also as the integer that cudnnGetVersion returns: 8907 is 8.9.7, 91002 is 9.10.2."""
    version = parse_version(text, "cuDNN version")
    if len(version) > 1 or version[0] < 1000:
        return version
    major, rest = divmod(version[0], 10000 if version[0] >= 90000 else 1000)
    return Version.of(major, *divmod(rest, 100))


def parse_cuda(text: str) -> Version:
    """Read a CUDA version, also as the integer that cudaRuntimeGetVersion returns: 12030 is 12.3."""
    version = parse_version(text, "CUDA version")
    if len(version) > 1 or version[0] < 1000:
        return version
    return Version.of(version[0] // 1000, version[0] % 1000 // 10)


@lru_cache(maxsize=1024)
def release_of(text: str) -> Version:
    """The numbers that lead a Python distribution's version: 2.0.0 of `2.0.0rc1+local`."""
    match = re.match(r"(?:\d+!)?(\d{1,20}(?:\.\d{1,20})*)", text, re.ASCII)
    if not match:
        raise JaxmodError(f"{text!r} is not a version.")
    return Version(match[1])


@lru_cache(maxsize=4096)
def _trimmed(version: tuple[int, ...]) -> tuple[int, ...]:
    while version and version[-1] == 0:
        version = version[:-1]
    return version


class Range(NamedTuple):
    """The versions from `low` up to, but without, `high`. A missing end is open."""

    low: Version | None = None
    high: Version | None = None

    def admits(self, version: Version) -> bool:
        """Whether some version that begins with `version` lies inside."""
        low, high = self
        if low is not None and version + _BEYOND < low:
            return False
        return high is None or version < _trimmed(high)

    def covers(self, version: Version) -> bool:
        """Whether every version that begins with `version` lies inside."""
        low, high = self
        if high is not None and version + _BEYOND >= high:
            return False
        return low is None or version >= _trimmed(low)

    def __and__(self, other: Range) -> Range:
        low, high = self
        if low is None or (other.low is not None and other.low > low):
            low = other.low
        if high is None or (other.high is not None and other.high < high):
            high = other.high
        return Range(low, high)

    @property
    def empty(self) -> bool:
        return self.low is not None and self.high is not None and _trimmed(self.low) >= _trimmed(self.high)

    def __str__(self) -> str:
        """A PEP 440 specifier, which `parse_range` reads back."""
        return ",".join(f"{sign}{end}" for sign, end in ((">=", self.low), ("<", self.high)) if end is not None)

    def in_words(self) -> str:
        if self.low is None:
            return "any version" if self.high is None else f"older than {self.high}"
        if self.high is None:
            return f"{self.low} or newer"
        if self.low.next() == self.high:
            return f"{self.low}.x" if len(self.low) == 1 else str(self.low)
        return f"{self.low} or newer, below {self.high}"


@lru_cache(maxsize=1024)
def parse_range(text: str) -> Range:
    """Read `>=9.1,<10`, `<=12.9`, `==9.10.0` or a bare `12.4`. The last three take in every longer version."""
    found = Range()
    for clause in filter(None, text.replace(" ", "").split(",")):
        sign = clause[: len(clause) - len(clause.lstrip("<>="))]
        version = parse_version(clause[len(sign) :])
        if sign == ">=":
            found &= Range(low=version)
        elif sign == "<":
            found &= Range(high=version)
        elif sign == "<=":
            found &= Range(high=version.next())
        elif sign in ("", "=="):
            found &= Range(version, version.next())
        else:
            raise JaxmodError(f"{text!r} is not a version range.", "Use >=, <, <= or ==, such as >=9.1,<10.")
    return found
