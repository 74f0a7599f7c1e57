"""A login node's limits on processes and open files: staying under them, and naming the one that stopped the work."""

from __future__ import annotations

import os
import resource
from collections.abc import Iterator
from contextlib import contextmanager

_THREADS_PER_CORE = 64
"""How much of `ulimit -u` to reckon for each core. That limit counts threads, and uv, XLA and OpenBLAS each start
some for every core that they can use."""

# In the words of libc, Python, Rust, XLA and OpenBLAS.
_NO_THREAD = (
    "Resource temporarily unavailable",
    "can't start new thread",
    "failed to spawn thread",
    "pthread_create",
)
_NO_FILE = "Too many open files"


def _soft_limit(which: int) -> int | None:
    limit, _ = resource.getrlimit(which)
    return None if limit == resource.RLIM_INFINITY else limit


def process_limit() -> int | None:
    return _soft_limit(resource.RLIMIT_NPROC)


def usable_cores() -> set[int]:
    """The cores that jaxmod's work may use. If that is only some, each run takes others, so that none is crowded."""
    cores, limit = sorted(os.sched_getaffinity(0)), process_limit()
    if limit is None or limit >= len(cores) * _THREADS_PER_CORE:
        return set(cores)
    count = max(1, limit // _THREADS_PER_CORE)
    return {cores[(os.getpid() + number) % len(cores)] for number in range(count)}


@contextmanager
def on_usable_cores() -> Iterator[None]:
    """A program that this thread starts meanwhile sees only `usable_cores`, and sizes its thread pools by them."""
    before, usable = os.sched_getaffinity(0), usable_cores()
    if before == usable:
        yield
        return
    os.sched_setaffinity(0, usable)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def limit_behind(failure: str) -> tuple[str, str] | None:
    """If a limit explains the text of a failure: the message that names the limit, and the advice."""
    if _NO_FILE in failure:
        return (
            f"Too many files are open: `ulimit -n` allows {_soft_limit(resource.RLIMIT_NOFILE)}.",
            "Raise it with `ulimit -n hard`, or run this command in a job on a compute node.",
        )
    if any(words in failure for words in _NO_THREAD):
        cause = "`ulimit -u` is unlimited, so look for a limit on the tasks of your cgroup (pids.max)"
        if limit := process_limit():
            cause = f"`ulimit -u` allows {limit}, for all of your processes and their threads on this node"
        return (
            f"Cannot start another process or thread: {cause}.",
            "End some of your processes, raise the limit, or run this command in a job on a compute node.",
        )
    return None
