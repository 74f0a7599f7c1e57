"""Carrying out a site's steps. While one stack is built in the background, the next is locked and fetched."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeVar

from jaxmod.deploy.execute import Executor, Started
from jaxmod.deploy.plan import FAILED, Step
from jaxmod.deploy.tree_lock import LockLost
from jaxmod.deploy.wanted import WantedStack
from jaxmod.errors import JaxmodError, explained
from jaxmod.modules.naming import family_of
from jaxmod.site.locks import store_lock
from jaxmod.site.plan import SiteSteps
from jaxmod.ulimits import usable_cores

T = TypeVar("T")
_MOST_BUILDS_AT_ONCE = 3


def _or_failed(step: Step, work: Callable[[Step], T]) -> T | Step:
    """One stack's failure does not stop the others, unless the tree is no longer ours to change."""
    try:
        return work(step)
    except LockLost:
        raise
    except (JaxmodError, OSError) as error:
        return replace(step, action=FAILED, error=explained(error))


def _renames_its_module(step: Step) -> bool:
    return step.before is not None and step.before.module != step.module


@dataclass
class StepRunner:
    """Only the calling thread plans, fetches, verifies and publishes. So two stacks never share the GPU."""

    planned: SiteSteps
    executor: Executor
    _building: deque[Started] = field(default_factory=deque)
    _done: dict[str, Step] = field(default_factory=dict)

    def run(self, step: Step) -> Step:
        """Carry one step out and publish it, or return it as failed."""
        if step.error:
            return step
        return _or_failed(step, self._carry_out)

    def run_all(self) -> list[Step]:
        """The step of each stack, in the file's order."""
        stacks = self.planned.stacks()
        at_once = min(len(usable_cores()), _MOST_BUILDS_AT_ONCE)
        try:
            for stack in stacks:
                if self._loads_an_unfinished_module(stack):
                    self._finish_all()
                self._begin(self.planned.step(stack))
                while self._building and (len(self._building) >= at_once or self._building[0].is_built):
                    self._finish_oldest()
            self._finish_all()
        finally:
            for started in self._building:
                started.abandon()
        return [self._done[str(stack.name)] for stack in stacks]

    def _loads_an_unfinished_module(self, stack: WantedStack) -> bool:
        unfinished = {family_of(started.step.module) for started in self._building}
        return any(name in unfinished or family_of(name) in unfinished for name in stack.options.depends_on)

    def _begin(self, step: Step) -> None:
        # A later stack may take the name that a renamed module gives up.
        in_background = step.builds and step.lock and not _renames_its_module(step)
        if step.builds and not in_background:
            self._finish_all()
        outcome = _or_failed(step, self._start) if in_background else self.run(step)
        if isinstance(outcome, Started):
            self._building.append(outcome)
        else:
            self._done[step.name] = outcome

    def _finish_all(self) -> None:
        while self._building:
            self._finish_oldest()

    def _finish_oldest(self) -> None:
        started = self._building.popleft()
        self._done[started.step.name] = _or_failed(started.step, lambda _: self._publish(self.executor.finish(started)))

    def _start(self, step: Step) -> Started:
        self._keep_lock(step)
        return self.executor.start(step)

    def _carry_out(self, step: Step) -> Step:
        self._keep_lock(step)
        step = self.executor.carry_out(step)
        return self._publish(step) if step.builds else step

    def _publish(self, step: Step) -> Step:
        self._keep_lock(step)
        self.executor.change.publish()
        return step

    def _keep_lock(self, step: Step) -> None:
        site, progress = self.planned.site, self.planned.progress
        if step.lock and not (step.repair or self.planned.locked) and step.lock.has_hashes:
            try:
                store_lock(site, step, step.lock)
            except PermissionError:
                progress.warn(f"The locks cannot be written beside {site.path}. Each stack's prefix has its own.")
