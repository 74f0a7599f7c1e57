"""Work that goes on while the main thread does other work, and that ends at once when it is no longer wanted."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from jaxmod.process import Children

T = TypeVar("T")


class Background:
    """With one thread, tasks run in the order in which they were added. After one fails, no more of them start."""

    def __init__(self, threads: int = 1) -> None:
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
