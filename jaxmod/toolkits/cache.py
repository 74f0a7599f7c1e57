"""Answers that were slow to get, kept in the user's cache for as long as the files behind them stay the same."""

from __future__ import annotations

import hashlib
import json
import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from jaxmod import __version__
from jaxmod.errors import JaxmodError
from jaxmod.files import read_record, user_folder, write_record

FORMAT = 1
# A modulefile can also depend on files and variables that jaxmod does not watch.
_LIFETIME = 24 * 3600


def _state(path: str) -> list[int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return [status.st_mtime_ns, status.st_size]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:24]


def cached(kind: str, key: object, work: Callable[[], tuple[Any, Iterable[str]]], refresh: bool = False) -> Any:
    """The answer of `work`, which also gives the paths that the answer depends on. It must be plain JSON."""
    path = user_folder("XDG_CACHE_HOME", "~/.cache") / "toolkits" / f"{kind}-{_digest([__version__, key])}.json"
    with suppress(OSError, JaxmodError, KeyError, TypeError, AttributeError):
        record = read_record(path, FORMAT)
        recent = 0 <= time.time() - record["time"] < _LIFETIME and record["digest"] == _digest(record["answer"])
        if recent and not refresh and all(_state(file) == state for file, state in record["watched"].items()):
            return record["answer"]
    answer, watched = work()
    states = {file: _state(file) for file in watched}
    with suppress(OSError):
        record = {"time": time.time(), "answer": answer, "digest": _digest(answer), "watched": states}
        write_record(path, FORMAT, record, indent=None)
    return answer
