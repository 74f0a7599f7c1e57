"""Why requirements cannot be met: the fewest that conflict, and the option of jaxmod's that helps."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from jaxmod.catalog import Catalog
from jaxmod.packages.fallback import jax_that_suits
from jaxmod.packages.solver import NoSolution, Problem, Solver, Target, fewest
from jaxmod.pythons import Interpreter
from jaxmod.sources import uv
from jaxmod.text import listed
from jaxmod.versions import release_of


class Conflict(NamedTuple):
    cause: str
    hint: str


def _without_bounds(requirement: str) -> str:
    return requirement.rstrip("0123456789.=<>!,")


def _facts(failure: uv.UvFailed, about: Collection[str] = ()) -> str:
    """The last dependencies in uv's explanation. uv goes from old releases to new ones, so the last matter most."""
    facts = {}
    for package, needed in failure.dependencies:
        if not about or needed.startswith(tuple(about)):
            facts[_without_bounds(package), _without_bounds(needed)] = f"{package} needs {needed}"
    last = list(facts.values())[-3:]
    return f" {'; '.join(last)}." if last else ""


def _only(problem: Problem, texts: Collection[str]) -> Problem:
    stated = tuple(text for text in problem.stated if text in texts)
    return replace(
        problem, stated=stated, stated_constraints=tuple(set(texts).intersection(problem.stated_constraints))
    )


def _failure(solver: Solver, problem: Problem) -> uv.UvFailed | None:
    try:
        solver.solve(problem)
    except NoSolution as error:
        return error.failure
    return None


def _pythons_that_suit(solver: Solver, problem: Problem, pythons: Sequence[str]) -> list[str]:
    suiting = []
    for series in pythons:
        if series != problem.target.python.series and not series.endswith("t"):
            target = Target(Interpreter("", release_of(series)), problem.target.arch, problem.target.glibc)
            if solver.can_solve(replace(problem, target=target)):
                suiting.append(series)
    return suiting


def _lacking(failure: uv.UvFailed, culprits: str) -> Conflict | None:
    """The conflict for a package that the index lacks: entirely, as source, or as a wheel."""
    if names := failure.not_found:
        needed = "" if names[0] in culprits else f", which {culprits} needs"
        hint = "Check the name. For a package that is on no index, give its directory, wheel or URL with --with."
        return Conflict(f"No index has {names[0]}{needed}.", hint)
    if names := failure.without_source:
        hint = f"Remove {names[0]} from --build, or from `build` in site.yaml."
        return Conflict(f"The index has no source of {names[0]} that fits.", hint)
    if names := failure.without_wheels:
        needed = "" if names[0] in culprits else f", which {culprits} needs,"
        hint = f"To build it from source, add `--build {names[0]}`, or `build: [{names[0]}]` in site.yaml."
        return Conflict(f"{names[0]}{needed} has no wheel that fits.", hint)
    return None


def _among_themselves(solver: Solver, alone: Problem, failure: uv.UvFailed, pythons: Sequence[str]) -> Conflict:
    texts = [*alone.stated, *alone.stated_constraints]
    if others := _pythons_that_suit(solver, alone, pythons):
        hint = f"Use Python {listed(others, 'or')}: give `--python {others[-1]}`, or set `python` in site.yaml."
        return Conflict(f"{listed(texts)} cannot be installed for {alone.target}.{_facts(failure)}", hint)
    if lacking := _lacking(failure, listed(texts)):
        return lacking
    if len(texts) > 1:
        return Conflict(f"{listed(texts)} conflict.{_facts(failure)}", "Loosen one of them, or leave one out.")
    newest = solver.releases.newest(Requirement(texts[0]).name, SpecifierSet())
    hint = f"Check the version: the newest is {newest.version}." if newest else "Check the version."
    return Conflict(f"No release meets {texts[0]} for {alone.target}.{_facts(failure)}", hint)


def _conflict(
    catalog: Catalog, solver: Solver, problem: Problem, held: Collection[str], jax: str, pythons: Sequence[str]
) -> Conflict:
    problem = problem.at_any_date([name for name in held if not problem.bounds_of(name)])
    texts = [*problem.stated_constraints, *problem.stated]
    problem = _only(problem, fewest(texts, lambda some: not solver.can_solve(_only(problem, some))))
    culprits = listed([*problem.stated, *problem.stated_constraints])
    failure = _failure(solver, problem)
    assert failure
    if not culprits:
        cause = f"The index lacks wheels that JAX {jax} needs for {problem.target}.{_facts(failure)}"
        if failure.not_found:
            cause = f"No index has {listed(failure.not_found)}."
        return Conflict(cause, "Check that the index is complete, or try another release or --python.")

    alone = replace(problem, base=(), constraints=(), caps={})
    if own_failure := _failure(solver, alone):
        return _among_themselves(solver, alone, own_failure, pythons)
    if uncapped := solver.attempt(problem.at_any_date()):
        needed = fewest(list(problem.caps), lambda names: solver.can_solve(problem.lifted(names)))
        pins = " ".join(f"--with '{name}>{problem.caps[name]}'" for name in needed if name in uncapped)
        has = listed(f"{name} {problem.caps[name]}" for name in needed)
        hint = f"Use a later JAX, or allow the newer version and let verification test it: {pins}"
        return Conflict(f"{culprits} needs a newer version than the {has} of JAX {jax}.{_facts(failure, needed)}", hint)
    if (lacking := _lacking(failure, culprits)) and not _facts(failure, ["jax"]):
        return lacking
    suits = jax_that_suits(catalog, solver, problem)
    hint = "Loosen the requirement, or leave the package out."
    if suits and not suits.startswith(f"JAX {jax}"):
        hint = f"Use {suits}. To get the newest JAX that fits, run `jaxmod install jax` with the same packages."
    return Conflict(f"{culprits} cannot be installed with JAX {jax}.{_facts(failure)}", hint)


def explain_conflict(
    catalog: Catalog, solver: Solver, problem: Problem, held: Collection[str], jax: str, pythons: Sequence[str]
) -> Conflict:
    """For a problem that no cut-off would solve. `jax` is the stack's release, and `pythons` are its Python series."""
    cause, hint = _conflict(catalog, solver, problem, held, jax, pythons)
    return Conflict(cause + solver.private.note(), hint)
