"""The user's pins and bounds override the cut-off date, for as few packages and as few days as possible."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from jaxmod.packages.project import is_exact
from jaxmod.packages.solver import Chosen, Problem, Solution, Solver, fewest


def with_pins_lifted(problem: Problem) -> Problem:
    """Exempt exact pins from the cut-off."""
    stated = problem.target.applying([*problem.stated, *problem.stated_constraints])
    return problem.lifted({requirement.name for requirement in stated if is_exact(requirement)})


def _is_late(problem: Problem, name: str, chosen: Chosen) -> bool:
    cutoff, cap = problem.cutoff_of(name), problem.caps.get(name)
    if cap and chosen.version and Version(chosen.version) > Version(cap):
        return True
    # Its first file may be from before the cut-off, and the wheel that fits from after.
    return cutoff is not None and chosen.uploaded is not None


def _earliest(solver: Solver, problem: Problem, name: str, too_early: str) -> Problem:
    """Give `name` the earliest cut-off that solves. A later release may claim to work with an old JAX, and fail."""
    chosen = solver.solve(problem).get(name)
    if chosen is None or chosen.uploaded is None:
        return problem
    listed = solver.releases.within(name, problem.bounds_of(name))
    days = sorted({each.uploaded for each in listed if too_early < each.uploaded < chosen.uploaded})

    def is_late_enough(day: str) -> bool:
        return solver.can_solve(problem.lifted([name], day))

    # Most of these packages are pinned by another, which the first test shows.
    if not days or not is_late_enough(days[-1]):
        return problem
    return problem.lifted([name], days[bisect_left(days, True, key=is_late_enough)])


def past_the_cutoff(solver: Solver, problem: Problem, held: Collection[str]) -> tuple[Problem, Solution]:
    """Solve, lifting the cut-off where needed. NoSolution means that no date would help.

    The packages in `held` keep their caps unless the user bounds them.
    """
    if solver.can_solve(problem):
        return problem, solver.solve(problem)
    held = {name for name in held if not problem.bounds_of(name)}
    free = solver.solve(problem.at_any_date(held))
    late = [name for name, chosen in free.items() if name not in held and _is_late(problem, name, chosen)]
    asked = {requirement.name for requirement in problem.target.applying(problem.stated)}

    def is_enough(names: list[str]) -> bool:
        return solver.can_solve(problem.lifted(names))

    if not is_enough(late):
        return problem.at_any_date(held), free
    late_and_asked = [name for name in late if name in asked]
    needed = fewest(late_and_asked if is_enough(late_and_asked) else late, is_enough)
    lifted = problem.lifted(needed)
    for name in needed:
        too_early = problem.cutoff_of(name)
        # If the package first appeared after the cut-off, the user wants its current release, not its first.
        is_younger = solver.releases.newest(name, SpecifierSet(), too_early) is None
        if too_early and not (is_younger and name in asked and not problem.bounds_of(name)):
            lifted = _earliest(solver, lifted, name, too_early)
    return lifted, solver.solve(lifted)
