"""A prefix while it is being built. The work is done in the background, so that downloads can go on meanwhile."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from jaxmod.background import Background
from jaxmod.deploy.change import Change
from jaxmod.deploy.tree_lock import LockLost
from jaxmod.files import remove_folder
from jaxmod.stack.build import install_wheels, start_prefix, unpack_wheel
from jaxmod.stack.lock import Pin
from jaxmod.stack.receipt import Receipt
from jaxmod.stack.request import Request

_UNPACKING_AT_ONCE = 4
"""Also with few cores. Otherwise cuDNN, which takes the longest, would wait for its turn and then end alone."""


class NewPrefix:
    """The background threads write only to the prefix and to uv's cache, whose wheels uv locks one by one."""

    def __init__(self, change: Change, request: Request, path: Path) -> None:
        self._change, self._request, self.path = change, request, path
        self._building = Background()
        self._unpacking = Background(_UNPACKING_AT_ONCE)
        self._is_started = False
        self._receipt: Receipt | None = None
        change.ledger.prefixes.add(path.name)
        change.save_ledger()

    def _then(self, stage: Callable[[], None]) -> None:
        def run() -> None:
            self._change.confirm()
            stage()

        self._building.add(run)

    def unpack(self, pin: Pin, cache: Path) -> None:
        """Unpack a wheel into the cache, so that installing it later takes only the making of links."""
        self._building.raise_any_failure()
        self._unpacking.raise_any_failure()
        self._unpacking.add(partial(unpack_wheel, self._change.tree, self._request, pin, cache))

    def install(self, pins: Sequence[Pin], cache: Path | None) -> None:
        tree = self._change.tree
        if not self._is_started:
            self._is_started = True
            self._change.progress.step(f"Building {self.path}")
            self._then(partial(start_prefix, tree, self._request, self.path))
        self._then(partial(install_wheels, tree, self._request, pins, self.path, cache))

    def finish_with(self, last_stage: Callable[[], Receipt]) -> None:
        def finish() -> None:
            self._receipt = last_stage()

        self._then(self._unpacking.wait)
        self._then(finish)

    @property
    def is_built(self) -> bool:
        return self._receipt is not None

    def wait(self) -> Receipt:
        self._building.wait()
        assert self._receipt
        return self._receipt

    @contextmanager
    def discarded_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.discard()
            raise

    def discard(self) -> None:
        self._unpacking.stop()
        self._building.stop()
        # If the lock is lost, the prefix may be another writer's by now.
        with suppress(LockLost):
            self._change.confirm()
            remove_folder(self.path)
