"""What jaxmod prints: lists and counts, reports of progress, and text that shells must pass on unchanged."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from jaxmod.base.errors import JaxmodError

WIDTH = 80
RULE = "-" * WIDTH

_UNSAFE = r"[^A-Za-z0-9/._+@=,-]"


def nearest(word: str, choices: Iterable[str], count: int = 3) -> list[str]:
    """The choices that are spelled most like `word`."""
    import difflib

    by_lower = {choice.lower(): choice for choice in choices}
    return [by_lower[match] for match in difflib.get_close_matches(word.lower()[:100], by_lower, count, 0.5)]


def did_you_mean(word: str, choices: Iterable[str], count: int = 3) -> str:
    """A sentence that offers the nearest choices, or nothing when none is near."""
    matches = nearest(word, choices, count)
    return f"Did you mean {listed(matches, 'or')}?" if matches else ""


def listed(items: Iterable[object], conjunction: str = "and") -> str:
    """`a, b and c`."""
    words = [str(item) for item in items]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def first_few(items: Sequence[object]) -> str:
    """`a, b, c and 7 more`."""
    if len(items) <= 3:
        return listed(items)
    return listed([*items[:3], f"{len(items) - 3} more"])


def first_to_last(items: Sequence[str]) -> str:
    """`3.9-3.12`, or the only item."""
    return items[0] if len(items) == 1 else f"{items[0]}-{items[-1]}"


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 wheel` or `2 wheels`."""
    if count == 1:
        return f"1 {noun}"
    return f"{count} {plural or noun + 's'}"


def line_of_text(text: str) -> str:
    """A user's text as one printable line, for showing to other users."""
    text = " ".join(text.split())
    if not text.isprintable() or len(text) > 500:
        raise JaxmodError("The text must be at most 500 printable characters.")
    return text


def last_line(text: str) -> str:
    """The end of a program's output, safe to print. It usually says what went wrong."""
    line = text.strip().rpartition("\n")[2][:300]
    return "".join(char if char.isprintable() else " " for char in line)


def wrapped(text: str, indent: int, hanging: int = 0) -> str:
    """Within WIDTH. Paths and flags are not broken, so that they can be copied."""
    if indent + len(text) <= WIDTH:
        return " " * indent + text
    import textwrap

    first = " " * indent
    later = first + " " * hanging
    return textwrap.fill(
        text, WIDTH, initial_indent=first, subsequent_indent=later, break_long_words=False, break_on_hyphens=False
    )


def heading(title: str) -> list[str]:
    return [RULE, f"  {title}", RULE]


def check_safe(text: str | Path, what: str) -> None:
    """Refuse a path or name that some shell or module system would not pass on as it is."""
    if match := re.search(_UNSAFE, str(text)):
        raise JaxmodError(
            f"{what} {str(text)!r} has the character {match[0]!r}, which is not safe in a modulefile.",
            "Use only letters, digits and / . _ + @ = , -",
        )


def sh_quoted(text: str) -> str:
    """Always in quotes, unlike shlex.quote, since zsh expands a bare leading `=`."""
    return "'" + text.replace("'", "'\\''") + "'"


def fish_quoted(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def csh_quoted(text: str) -> str:
    return sh_quoted(text).replace("!", "\\!")


# How long work reports on itself. The command line draws it; a program may pass its own subclass.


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
