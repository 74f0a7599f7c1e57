"""How long work reports on itself. The command line draws it; a program may pass its own subclass."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Progress:
    """Reports nothing."""

    def step(self, message: str) -> None:
        """The work has reached a new stage."""

    def warn(self, message: str) -> None:
        """The work goes on, but the user should know this."""

    @contextmanager
    def transfer(self, name: str, size: int | None) -> Iterator[Callable[[int], None]]:
        """One download. Call the result with the number of bytes there are so far. Several threads may do so."""
        yield lambda done: None


SILENT = Progress()


def in_units(size: float) -> str:
    """`3.6 GB`."""
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:.1f} {unit}"
    return f"{size:.0f} B"


def about_files(count: int | None) -> str:
    return "an unknown number of files" if count is None else f"about {count:,} files"
