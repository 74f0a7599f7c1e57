"""Finding the known messages in a log of any size, in one pass and in constant memory."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import IO, NamedTuple

from jaxmod.diagnose.conditions import holds
from jaxmod.diagnose.patterns import FOLD, Pattern, all_patterns, letters_of

BLOCK = 1 << 17
_MARGIN = 1 << 12
"""No message is longer, and what leads up to one is looked for no further back."""
_WORD = 8
_OPENING = 16
"""Patterns of under 15 letters are tried only on this many blocks. They find versions, which a log gives first."""
_COLOUR = re.compile(rb"\x1b\[[0-9;?]*[A-Za-z]")
_LABEL = re.compile(rb"\n *\d{1,7}: ")
_FRAME = re.compile(rb'file"([^"]{1,400})",line\d')
_NARROWEST = 20


class Hit(NamedTuple):
    pattern: Pattern
    values: dict[str, str]
    file: str
    line: int
    evidence: str


class _PatternFilter:
    """Which patterns can be in a block, at a cost that does not grow with their number.

    A block's letters are cut into 8-byte pieces. A message with 15 letters in a row contains one such piece wherever
    it starts, so a set of the pieces that each message could give is enough to rule the message out.
    """

    def __init__(self, patterns: Iterable[Pattern]) -> None:
        self.waiting = dict.fromkeys(patterns)
        self._short = [pattern for pattern in self.waiting if len(pattern.anchors[0]) < 2 * _WORD - 1]
        self._by_word: defaultdict[int, list[Pattern]] = defaultdict(list)
        for pattern in self.waiting.keys() - self._short:
            middle = (len(pattern.anchors[0]) - 2 * _WORD + 1) // 2
            for start in range(middle, middle + _WORD):
                self._by_word[memoryview(pattern.anchors[0][start : start + _WORD]).cast("Q")[0]].append(pattern)
        self._words = frozenset(self._by_word)

    def candidates(self, block: bytes, short_too: bool) -> list[Pattern]:
        letters = letters_of(block)
        words = self._words.intersection(memoryview(letters)[: len(letters) // _WORD * _WORD].cast("Q"))
        near = {pattern for word in words for pattern in self._by_word[word]}.union(self._short if short_too else ())
        has = cache(letters.__contains__)
        return [each for each in self.waiting if each in near and all(map(has, each.anchors))]


def _cleaned(block: bytes) -> bytes:
    """Without labels, and with FOLD where a line was cut at a fixed width. The lines keep their numbers."""
    block = block.replace(b"\0", b"").replace(b"\r\n", b"\n").replace(b"\r", b" ")
    lines = _LABEL.sub(b"\n", b"\n" + block)[1:].split(b"\n")
    # The label may have been added before the wrapping or after it, so both widths are tried.
    for widths in (list(map(len, block.split(b"\n"))), list(map(len, lines))):
        widest = max(widths)
        if widest >= _NARROWEST and widths.count(widest) > 1:
            full = [width == widest for width in widths]
            # Two lines often have the same length by chance, so two are enough only at a round width such as 80.
            enough = 2 if widest % 10 == 0 else 3
            if len({line for line, is_full in zip(lines, full, strict=True) if is_full}) >= enough:
                ended = (line + (FOLD if is_full else b"\n") for line, is_full in zip(lines, full, strict=True))
                return b"".join(ended)[:-1]
    return b"\n".join(lines)


def _caller(before: bytes) -> str:
    """The installed package whose code raised an error; empty for a script, or with no traceback."""
    frames = _FRAME.findall(b"".join(before.split()).rpartition(b"traceback(most")[2])
    last = next((path for path in reversed(frames) if not path.endswith((b"deprecations.py", b">"))), b"")
    package = re.search(rb"(?:site|dist)-packages/(\w+)", last)
    return package[1].decode() if package else ""


def _values(pattern: Pattern, match: re.Match[bytes], text: bytes) -> dict[str, str] | None:
    """What a match holds, if that meets the pattern's conditions."""
    spans = {name: text[slice(*match.span(name))] for name in match.groupdict()}
    values = {name: b"".join(span.split()).decode(errors="ignore").rstrip(".") for name, span in spans.items()}
    for condition in pattern.rule.get("where", ()):
        if condition.startswith("caller"):
            values["caller"] = _caller(match.string[max(0, match.start() - _MARGIN) : match.start()])
        if not holds([condition], values):
            return None
    return values


def _shown(text: bytes, start: int, end: int) -> str:
    """The line that holds a match, safe to print. Of a long one, the part around the match."""
    first, last = text.rfind(b"\n", 0, start) + 1, (text + b"\n").index(b"\n", end)
    low, high = max(first, start - 120), min(last, end + 160, start + 400)
    line = text[low:high].replace(FOLD, b"").decode(errors="ignore")
    words = "".join(char if char.isprintable() else " " for char in line).split()
    shown = " ".join(words)
    if low > first:
        shown = f"...{shown}"
    if high < last:
        shown = f"{shown}..."
    return shown


def _blocks(stream: IO[bytes]) -> Iterator[tuple[bytes, int, int, int]]:
    """Overlapping blocks without colours: the text, its first line's number, and the part that is this block's own."""
    kept, line, start = b"", 1, 0
    while fresh := stream.read(BLOCK):
        block = kept + fresh
        block = _COLOUR.sub(b"", block) if b"\x1b" in block else block
        if len(block) > 4 * _MARGIN:
            yield block, line, start, len(block) - _MARGIN
            line += block.count(b"\n", 0, len(block) - 2 * _MARGIN)
            block, start = block[-2 * _MARGIN :], _MARGIN
        kept = block
    yield kept, line, start, len(kept)


def scan(stream: IO[bytes], file: str) -> list[Hit]:
    """The first match of each pattern."""
    patterns, hits = _PatternFilter(all_patterns()), []
    for number, (block, first_line, start, end) in enumerate(_blocks(stream)):
        if not (candidates := patterns.candidates(block, number < _OPENING)):
            continue
        text = _cleaned(block)
        lower = text.lower()
        # Cleaning only shortens, so these bounds take in a little more than the block's own part, never less.
        start, end = max(0, start - (len(block) - len(text))), min(end, len(text) - (len(block) - end) // 2)
        for pattern in candidates:
            for match in pattern.expression.finditer(lower, start):
                if match.start() > end:
                    break
                if (values := _values(pattern, match, text)) is not None:
                    line = first_line + text.count(b"\n", 0, match.start()) + text.count(FOLD, 0, match.start())
                    hits.append(Hit(pattern, values, file, line, _shown(text, *match.span())))
                    del patterns.waiting[pattern]
                    break
    return sorted(hits, key=lambda hit: hit.line)
