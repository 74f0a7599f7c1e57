"""Timing commands beside their peers."""

import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

JAXMOD = str(Path(sys.executable).with_name("jaxmod"))


def cpu_seconds() -> float:
    """Of all the programs that this one has started and waited for."""
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def timed(command: Sequence[object], **options: object) -> float:
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **options)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr.decode()}")
    return seconds


def medians(works: Sequence[Sequence[object] | Callable[[], float]], rounds: int, warm_up: bool = True) -> list[float]:
    """Commands, or functions that time themselves. They take turns, so that a busy spell falls on all alike."""
    turns = [[work() if callable(work) else timed(work) for work in works] for _ in range(rounds + warm_up)]
    return [statistics.median(times) for times in zip(*turns[warm_up:], strict=True)]


def report(work: str, seconds: float, peer: str, peer_seconds: float, target: float) -> None:
    """A row of the table in the manual."""
    ours, theirs = (f"{x:.1f} s" if x >= 1 else f"{x * 1000:.0f} ms" for x in (seconds, peer_seconds))
    ratio = seconds / peer_seconds
    print(f"| {work} | {ours} | {peer} | {theirs} | {ratio:.2f} | {target}{'' if ratio <= target else ', missed'} |")
