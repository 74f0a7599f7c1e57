"""Ruling out, for a block of a log, nearly all of the known messages at once.

Trying hundreds of patterns on every block would read 1 MB a second. So a block is reduced to its letters, and those are
cut into pieces of eight:

    text      Error: libdevice not found at ./x
    letters   errorlibdevicenotfoundatx
    pieces    errorlib  deviceno  tfoundat

A message can lie across those pieces in eight ways, and if it has a run of 15 letters, it fills at least one piece in
each. The sieve knows the pieces of every way. One set intersection then leaves the few messages worth a real search.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from jaxmod.diagnose.patterns import Pattern, letters_of

_PIECE_LENGTH = 8
SHORTEST_RUN = 2 * _PIECE_LENGTH - 1


def _pieces(letters: bytes) -> memoryview:
    """Each as a 64-bit number, since Python makes numbers several times as fast as slices."""
    whole = len(letters) - len(letters) % _PIECE_LENGTH
    return memoryview(letters)[:whole].cast("Q")


def _ways(pattern: Pattern) -> list[frozenset[int]]:
    """The pieces that its longest run of letters fills, for each place at which it may start."""
    return [frozenset(_pieces(pattern.anchors[0][start:])) for start in range(_PIECE_LENGTH)]


class Sieve:
    def __init__(self, patterns: Iterable[Pattern]) -> None:
        self._too_short: list[Pattern] = []
        self._known_pieces: set[int] = set()
        self._by_piece: defaultdict[int, list[tuple[Pattern, frozenset[int]]]] = defaultdict(list)
        for pattern in patterns:
            if len(pattern.anchors[0]) < SHORTEST_RUN:
                self._too_short.append(pattern)
                continue
            for way in _ways(pattern):
                self._known_pieces |= way
                self._by_piece[min(way)].append((pattern, way))

    def candidates(self, block: bytes, short_too: bool, found: set[Pattern]) -> list[Pattern]:
        """The patterns that may be in `block`, less those `found` already. The short ones cost a search each."""
        letters = letters_of(block)
        present = self._known_pieces.intersection(_pieces(letters))
        near = set(self._too_short if short_too else ())
        for piece in present:
            near.update(pattern for pattern, way in self._by_piece[piece] if way <= present)

        @cache
        def is_there(anchor: bytes) -> bool:
            return anchor in letters

        return [pattern for pattern in near - found if all(map(is_there, pattern.anchors))]
