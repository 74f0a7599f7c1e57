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


def _facts(failure: uv.UvFailed, about: Collection[str] = ()) -> str:
    """What depends on what. uv goes from the oldest release of a package to the newest, so the last facts say most."""
    facts = {}
    for package, needed in failure.dependencies:
        if not about or needed.startswith(tuple(about)):
            facts[(package.rstrip("0123456789.=<>!,"), needed.rstrip("0123456789.=<>!,"))] = f"{package} needs {needed}"
    return f" {'; '.join(list(facts.values())[-3:])}." if facts else ""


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
    """A package that is not to be had in the form that is wanted."""
    if names := failure.not_found:
        needed = "" if names[0] in culprits else f", which {culprits} needs"
        hint = "Check the name. A package from elsewhere is given as a directory or URL, or by a wheel directory."
        return Conflict(f"No index has {names[0]}{needed}.", hint)
    if names := failure.without_source:
        return Conflict(f"The index has no source of {names[0]} that fits.", "Leave it out of --build or `build`.")
    if names := failure.without_wheels:
        needed = "" if names[0] in culprits else f", which {culprits} needs,"
        hint = f"To build it from source, add `--build {names[0]}`, or `build: [{names[0]}]` in site.yaml."
        return Conflict(f"{names[0]}{needed} has no wheel that fits.", hint)
    return None


def _among_themselves(solver: Solver, alone: Problem, failure: uv.UvFailed, pythons: Sequence[str]) -> Conflict:
    texts = [*alone.stated, *alone.stated_constraints]
    if others := _pythons_that_suit(solver, alone, pythons):
        hint = f"Give `--python {others[-1]}`, or `python` in site.yaml. It works on Python {listed(others)}."
        return Conflict(f"{listed(texts)} cannot be had for {alone.target}.{_facts(failure)}", hint)
    if lacking := _lacking(failure, listed(texts)):
        return lacking
    if len(texts) > 1:
        return Conflict(f"{listed(texts)} conflict.{_facts(failure)}", "Loosen one of them, or leave one out.")
    newest = solver.releases.newest(Requirement(texts[0]).name, SpecifierSet())
    hint = f"Check the version: the newest is {newest.version}." if newest else "Check the version."
    return Conflict(f"No release meets {texts[0]} for {alone.target}.{_facts(failure)}", hint)


def explain_conflict(
    catalog: Catalog, solver: Solver, problem: Problem, held: Collection[str], jax: str, pythons: Sequence[str]
) -> Conflict:
    """For a problem that no date would solve. `jax` is the stack's release, and `pythons` are those that it runs on."""
    problem = problem.at_any_date([name for name in held if not problem.bounds_of(name)])
    texts = [*problem.stated_constraints, *problem.stated]
    problem = _only(problem, fewest(texts, lambda some: not solver.can_solve(_only(problem, some))))
    culprits, failure = listed([*problem.stated, *problem.stated_constraints]), _failure(solver, problem)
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
        hint = f"Use a later JAX. Or ask for the newer one yourself, and verification will test it: {pins}"
        return Conflict(f"{culprits} needs a newer version than the {has} of JAX {jax}.{_facts(failure, needed)}", hint)
    if (lacking := _lacking(failure, culprits)) and not _facts(failure, ["jax"]):
        return lacking
    suits = jax_that_suits(catalog, solver, problem)
    hint = "Loosen it, or leave it out."
    if suits and not suits.startswith(f"JAX {jax}"):
        hint = f"It goes with {suits}. `jaxmod install jax` with the same packages takes the newest JAX that suits."
    return Conflict(f"{culprits} cannot go with JAX {jax}.{_facts(failure)}", hint)
