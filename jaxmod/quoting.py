"""Text that shells and modulefiles must pass on unchanged."""

from __future__ import annotations

import re
from pathlib import Path

from jaxmod.errors import JaxmodError

_UNSAFE = r"[^A-Za-z0-9/._+@=,-]"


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
