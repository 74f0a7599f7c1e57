"""The messages of data/messages.yaml, as patterns that match however a log was wrapped, labelled or coloured."""

from __future__ import annotations

import re
import string
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from jaxmod.diagnose.findings import table

FOLD = b"\r"
"""In cleaned text, this stands for a line break that only a terminal's width put there."""

_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_NOT_LETTERS = bytes(set(range(256)) - set(string.ascii_letters.encode()))
_BETWEEN = rb"""[\s'"`\x80-\xff]{0,200}"""
_PIECE = re.compile(r"(\{\w+(?::\w+)?\}| ?\.\.\. ?)")
_KINDS = {
    "version": (rb"\d", rb"[\d.]", 24),
    "word": (rb"[\w-]", rb"[\w.+-]", 80),
    "path": (rb"[\w./~-]", rb"[^\s:;,'\"]", 400),
}


def letters_of(text: bytes) -> bytes:
    """Lower-case letters alone. srun's labels, line ends, wrapping and broken UTF-8 all vanish in this one pass."""
    return text.translate(_LOWER, _NOT_LETTERS)


def _value(piece: str, last: bool) -> bytes:
    name, _, kind = piece.strip("{}").partition(":")
    first, later, longest = _KINDS[kind or "version"]
    # What follows a value shows where it ends. At the end of a message, only the end of the line can.
    breaks = FOLD + b"?" if last else rb"(?:[\x80-\xff]?[\r\n])?"
    return b"(?P<%s>%s(?:%s%s){0,%d}%s)" % (name.encode(), first, breaks, later, longest, b"" if last else b"?")


@dataclass(frozen=True, eq=False)
class Pattern:
    text: str
    rule: Mapping[str, Any]
    """Its entry in messages.yaml."""

    @cached_property
    def anchors(self) -> list[bytes]:
        """The runs of letters that every match has, longest first. A version has no letters, so it ends no run."""
        without_versions = re.sub(r"\{\w+\}", "", self.text)
        runs = [letters_of(part.encode()) for part in _PIECE.split(without_versions)[::2]]
        return sorted(filter(None, runs), key=len, reverse=True)

    @cached_property
    def expression(self) -> re.Pattern[bytes]:
        """For cleaned text in lower case."""
        pieces = [piece for piece in _PIECE.split(self.text) if piece.strip()]
        parts = []
        for piece, following in zip(pieces, [*pieces[1:], ""], strict=True):
            if piece.strip() == "...":
                parts.append(rb".{0,400}?")
            elif _PIECE.fullmatch(piece):
                # Elsewhere quotes are optional, but this one shows where the value ends.
                closing = rb"""[\r\n]?['"`\x80-\xff]""" if following.startswith("'") else b""
                parts.append(_value(piece, not following) + closing)
                if following:
                    parts.append(_BETWEEN)
            else:
                parts += [re.escape(char.encode()) + _BETWEEN for char in piece.lower() if char not in " '\"`"]
        return re.compile(b"".join(parts).replace(_BETWEEN + b".{", b".{").removesuffix(_BETWEEN), re.DOTALL)


@cache
def all_patterns() -> tuple[Pattern, ...]:
    rules = table("messages")
    return tuple(Pattern(text, rule) for rule in (*rules["facts"], *rules["messages"]) for text in rule["says"])
