"""Finding the known messages in a log of any size, in one pass and in constant memory."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import IO, NamedTuple

from jaxmod.diagnose.api_changes import is_dated
from jaxmod.diagnose.cleaning import cleaned, line_around, without_colours
from jaxmod.diagnose.conditions import holds
from jaxmod.diagnose.patterns import FOLD, Pattern, all_patterns
from jaxmod.diagnose.sieve import Sieve
from jaxmod.diagnose.tracebacks import calling_package, user_of_jax

BLOCK = 1 << 17
_MARGIN = 1 << 12
"""No message is longer, and what leads up to one is looked for no further back."""
_OPENING = 16
"""Patterns too short for the sieve are tried only on this many blocks. They find versions, which a log gives first."""


class Hit(NamedTuple):
    pattern: Pattern
    values: dict[str, str]
    file: str
    line: int
    evidence: str


class _Block(NamedTuple):
    text: bytes
    first_line: int
    start: int
    end: int
    """Blocks overlap. A match that begins before `start` or after `end` is left to a neighbour."""


def _blocks(stream: IO[bytes]) -> Iterator[_Block]:
    kept, line, start = b"", 1, 0
    while fresh := stream.read(BLOCK):
        text = without_colours(kept + fresh)
        if len(text) > 4 * _MARGIN:
            yield _Block(text, line, start, len(text) - _MARGIN)
            line += text.count(b"\n", 0, len(text) - 2 * _MARGIN)
            text, start = text[-2 * _MARGIN :], _MARGIN
        kept = text
    yield _Block(kept, line, start, len(kept))


def _cleaned_block(block: _Block) -> _Block:
    """Cleaning only shortens, so the new bounds take in a little more than the block's own part, never less."""
    text = cleaned(block.text)
    start = max(0, block.start - (len(block.text) - len(text)))
    end = min(block.end, len(text) - (len(block.text) - block.end) // 2)
    return _Block(text, block.first_line, start, end)


def _values(pattern: Pattern, match: re.Match[bytes], text: bytes) -> dict[str, str] | None:
    """What a match holds, if that meets the pattern's conditions."""
    values = {}
    for name in match.groupdict():
        spelled = text[match.start(name) : match.end(name)]
        values[name] = b"".join(spelled.split()).decode(errors="ignore").rstrip(".")
    for condition in pattern.rule.get("where", ()):
        # These take time, so they are worked out only once the conditions before them hold.
        if condition.startswith(("caller", "package")):
            before = text[max(0, match.start() - _MARGIN) : match.start()].decode("ascii", errors="ignore")
            values.update(caller=calling_package(before), package=user_of_jax(before))
        elif condition == "dated":
            values["dated"] = "yes" if is_dated(pattern.rule["api"], values) else ""
        if not holds([condition], values):
            return None
    return values


def scan(stream: IO[bytes], file: str) -> list[Hit]:
    """The first match of each pattern."""
    order = {pattern: number for number, pattern in enumerate(all_patterns())}
    sieve, hits = Sieve(order), []
    done: set[Pattern] = set()
    for number, raw in enumerate(_blocks(stream)):
        candidates = sieve.candidates(raw.text, number < _OPENING, done)
        if not candidates:
            continue
        text, first_line, start, end = _cleaned_block(raw)
        lower = text.lower()
        for pattern in candidates:
            for match in pattern.expression.finditer(lower, start):
                if match.start() > end:
                    break
                values = _values(pattern, match, text)
                if values is not None:
                    line = first_line + text.count(b"\n", 0, match.start()) + text.count(FOLD, 0, match.start())
                    hits.append(Hit(pattern, values, file, line, line_around(text, *match.span())))
                    done.add(pattern)
                    break
    return sorted(hits, key=lambda hit: (hit.line, order[hit.pattern]))
