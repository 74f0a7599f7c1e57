"""A resolver that cannot satisfy a package's recent releases silently takes an old one with no upper bounds."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date

from packaging.requirements import Requirement
from packaging.version import Version

from jaxmod.catalog import Catalog
from jaxmod.match.frameworks import newest_stack_for
from jaxmod.packages.cutoff import past_the_cutoff
from jaxmod.packages.project import is_exact
from jaxmod.packages.releases import Listed
from jaxmod.packages.solver import NoSolution, Problem, Solution, Solver, Target
from jaxmod.pythons import Interpreter
from jaxmod.versions import release_of

_FAR_DAYS = 90


def open_ended(problem: Problem) -> list[str]:
    """The packages that the user asked for without an exact version, except JAX's own dependencies."""
    stated = problem.target.applying([*problem.stated, *problem.stated_constraints])
    fixed = {requirement.name for requirement in stated if is_exact(requirement)}
    return sorted({each.name for each in problem.target.applying(problem.stated)} - fixed - problem.caps.keys())


def fallen_back(solver: Solver, problem: Problem, solution: Solution) -> dict[str, Listed]:
    """The packages that resolved to a much older release than the cut-off allows, each with the newest allowed."""
    found = {}
    for name in open_ended(problem):
        chosen, expected = solution.get(name), solver.releases.newest(name, problem.bounds_of(name), problem.cutoff)
        if not (chosen and chosen.uploaded and expected) or Version(chosen.version) >= expected.version:
            continue
        if (date.fromisoformat(expected.uploaded) - date.fromisoformat(chosen.uploaded)).days > _FAR_DAYS:
            found[name] = expected
    return found


def without_fallbacks(solver: Solver, problem: Problem, held: Collection[str]) -> tuple[Problem, Solution]:
    """Solve, preferring a compatible release from after the cut-off to a very old one."""
    problem, solution = past_the_cutoff(solver, problem, held)
    for name, expected in fallen_back(solver, problem, solution).items():
        with suppress(NoSolution):
            problem, solution = past_the_cutoff(solver, problem.constrained([f"{name}>={expected.version}"]), held)
    return problem, solution


def jax_that_suits(catalog: Catalog, solver: Solver, problem: Problem) -> str:
    """The newest JAX that the user's requirements allow, with its Python if that differs. Empty if none."""
    newest = next(iter(catalog.releases.values()))
    pythons = newest.builds[0].platforms[os.uname().machine].pythons
    others = [Interpreter("", release_of(series)) for series in pythons if not series.endswith("t")]
    for python in (problem.target.python, *others):
        target = Target(python, problem.target.arch, problem.target.glibc)
        base = (f"jax<={newest.jax}",)
        alone = Problem(target, base, problem.stated, problem.stated_constraints, build=problem.build)
        if solution := solver.attempt(replace(alone, provided=problem.provided)):
            on_python = "" if python.series == problem.target.python.series else f" on Python {python.series}"
            return f"JAX {solution['jax'].version}{on_python}"
    return ""


def fallback_warnings(
    catalog: Catalog, solver: Solver, problem: Problem, solution: Solution, stack: object
) -> Iterator[str]:
    frameworks = {framework.name: framework for framework in catalog.frameworks}
    for name in fallen_back(solver, problem, solution):
        chosen, current = solution[name], solver.releases.newest(name, problem.bounds_of(name))
        assert current
        warning = (
            f"{name} is held back at {chosen.version}, from {chosen.uploaded}: no later release works with {stack}, "
            f"Python {problem.target.python.series} and the other packages."
        )
        if name in frameworks:
            last = frameworks[name].releases[-1]
            if other := newest_stack_for(catalog, last, ()):
                warning += f" {name} {last.version} works with {other}."
        else:
            own = [text for text in problem.stated if Requirement(text).name == name]
            wanted = replace(problem, stated=(*own, f"{name}=={current.version}"), stated_constraints=())
            if jax := jax_that_suits(catalog, solver, wanted):
                warning += f" The newest {name}, {current.version}, works with {jax}."
        yield warning
