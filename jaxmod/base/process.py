"""Running other programs, always with a time limit, and work that goes on in the background."""

from __future__ import annotations

import os
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from jaxmod.base.errors import process_limit, raise_for_limit

if TYPE_CHECKING:
    from concurrent.futures import Future

MINUTE, HOUR = 60, 3600
TIMED_OUT, CANNOT_START = 124, 127
"""The exit statuses that timeout(1) and the shell use."""

T = TypeVar("T")

_THREADS_PER_CORE = 64
"""How much of `ulimit -u` to reckon for each core. That limit counts threads, and uv, XLA and OpenBLAS each start
some for every core that they can use."""


def without(environ: Mapping[str, str], *prefixes: str) -> dict[str, str]:
    """`environ` less the variables whose names start with one of `prefixes`."""
    return {name: value for name, value in environ.items() if not name.startswith(prefixes)}


def _kill(process: subprocess.Popen[bytes], group: bool) -> None:
    with suppress(ProcessLookupError):
        if group:
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()


_this_thread = threading.local()


class Children:
    """The programs that some threads are running. Signals reach only the main thread, which ends them through this."""

    def __init__(self) -> None:
        self._running: dict[subprocess.Popen[bytes], bool] = {}
        self._killed = False

    def follow_this_thread(self) -> None:
        _this_thread.children = self

    @contextmanager
    def holding(self, process: subprocess.Popen[bytes], group: bool) -> Iterator[None]:
        self._running[process] = group
        try:
            if self._killed:
                _kill(process, group)
            yield
        finally:
            del self._running[process]

    def kill(self) -> None:
        """Also any program that those threads start from now on."""
        self._killed = True
        for process, group in self._running.copy().items():
            _kill(process, group)


def run(
    command: Sequence[str | Path],
    seconds: float,
    *,
    environ: Mapping[str, str] | None = None,
    stdin: str = "",
    kill_children: bool = False,
    **options: Any,
) -> subprocess.CompletedProcess[str]:
    """Run a program and return what it printed. If it cannot start or takes too long, its standard error says so.

    `kill_children` also ends what the program started. Other `options`, such as `cwd`, are those of Popen.
    """
    options |= dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    try:
        with on_usable_cores():
            process = subprocess.Popen(command, env=environ, start_new_session=kill_children, **options)
    except OSError as error:
        raise_for_limit(str(error))
        return subprocess.CompletedProcess(command, CANNOT_START, "", f"{command[0]} does not start: {error.strerror}")
    children = getattr(_this_thread, "children", None) or Children()
    with process, children.holding(process, kill_children):
        try:
            stdout, stderr = process.communicate(os.fsencode(stdin), timeout=seconds)
            status = process.returncode
        except subprocess.TimeoutExpired as expired:
            _kill(process, kill_children)
            stdout = expired.stdout or b""
            stderr = (expired.stderr or b"") + b"\nno answer after %d seconds" % seconds
            status = TIMED_OUT
        except BaseException:
            _kill(process, kill_children)
            raise
    # Standard output may hold paths and variables, which must keep their bytes.
    return subprocess.CompletedProcess(command, status, os.fsdecode(stdout), stderr.decode(errors="replace"))


def run_watching(command: Sequence[str | Path], seconds: float, on_line: Callable[[str], None]) -> int:
    """Run a long program, and pass on each line of its output as it comes. Returns the exit status."""
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True
    ) as process:
        assert process.stdout
        timer = threading.Timer(seconds, _kill, [process, True])
        timer.start()
        try:
            for line in process.stdout:
                on_line(line.decode(errors="replace").rstrip())
        except BaseException:
            _kill(process, group=True)
            raise
        finally:
            timer.cancel()
    return process.returncode


class Background:
    """With one thread, tasks run in the order in which they were added. After one fails, no more of them start."""

    def __init__(self, threads: int = 1) -> None:
        from concurrent.futures import ThreadPoolExecutor  # Slow to import, and `env` has no use for it.

        self._children = Children()
        self._pool = ThreadPoolExecutor(threads, initializer=self._children.follow_this_thread)
        self._failure: BaseException | None = None

    def add(self, task: Callable[[], T]) -> Future[T]:
        return self._pool.submit(self._run, task)

    def _run(self, task: Callable[[], T]) -> T:
        self.raise_any_failure()
        try:
            return task()
        except BaseException as error:
            self._failure = self._failure or error
            raise

    def raise_any_failure(self) -> None:
        if self._failure:
            raise self._failure

    def wait(self) -> None:
        """Let every task end. None can be added afterwards."""
        self._pool.shutdown()
        self.raise_any_failure()

    def stop(self) -> None:
        """Drop the tasks that are waiting, and kill the programs that the running ones started."""
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._children.kill()
        self._pool.shutdown()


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
