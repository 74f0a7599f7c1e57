"""Finding the companions of a release by running them. This is the only part of the generator that executes a wheel."""

from __future__ import annotations

import inspect
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.specifiers import SpecifierSet

from jaxmod.catalog import Catalog, Release
from jaxmod.errors import JaxmodError
from jaxmod.packages.solver import Problem, Solution, Solver, Target
from jaxmod.probe import steps as probe_steps
from jaxmod.process import MINUTE, run, without
from jaxmod.progress import Progress
from jaxmod.pythons import Interpreter, find_pythons
from jaxmod.sources import uv
from jaxmod.sources.config import Sources
from jaxmod.sources.mirrors import Sample, relayed
from jaxmod.spack.companions import COMPANIONS, GLIBC, Matched, Slot
from jaxmod.spack.selection import ARCHS, pythons_of
from jaxmod.text import last_line, listed
from jaxmod.versions import Version

_LATER_VERSIONS = 4


def _without_jax(solution: Solution) -> dict[str, str]:
    """What JAX itself needs has recipes of its own."""
    of_jax = {"jax", "jaxlib", "numpy", "scipy", "ml-dtypes", "opt-einsum"}
    return {name: chosen.version for name, chosen in solution.items() if name not in of_jax}


def _pinned(problem: Problem, versions: Mapping[str, str], wanted: Sequence[str]) -> Problem:
    """A companion that is not in `versions` does not work, so nothing may bring it in."""
    pins = tuple(f"{name}=={versions.get(name, '0')}" for name in COMPANIONS)
    return replace(problem, stated=tuple(wanted), constraints=pins)


@dataclass
class _Trials:
    catalog: Catalog
    solver: Solver
    scratch: Path
    progress: Progress

    def _solvable(self, problem: Problem, versions: Mapping[str, str]) -> tuple[list[str], Solution]:
        """The companions that have all their wheels, and their solution."""
        if solution := self.solver.attempt(_pinned(problem, versions, list(versions))):
            return list(versions), solution
        names: list[str] = []
        for name in versions:
            if self.solver.can_solve(_pinned(problem, versions, [*names, name])):
                names.append(name)
        return names, self.solver.attempt(_pinned(problem, versions, names)) or {}

    def _first_failure(self, python: Interpreter, solution: Solution, names: Sequence[str]) -> tuple[str, str] | None:
        """The companion and its error. All trials on a Python share one venv, since most wheels stay the same."""
        venv, indexes = self.scratch / python.series, self.solver.relay.uv_environ()
        if not venv.exists():
            uv.make_venv(venv, python.path, python.environ())
        pins = [f"{name}=={chosen.version}" for name, chosen in solution.items()]
        options = ["--exact", *uv.index_options(indexes)]
        uv.install_into(venv, pins, options, {**indexes, **python.environ()}, self.scratch / "cache")
        steps = inspect.getsource(probe_steps)
        environ = {**without(os.environ, "JAX_", "XLA_"), **python.environ()}
        done = run([venv / "bin/python", "-I", "-c", steps, *names], 10 * MINUTE, environ=environ)
        if not done.returncode:
            return None
        if done.returncode < 0 and names:
            # A crash names no companion, so each takes its step alone.
            alone = (self._first_failure(python, solution, [name]) for name in names)
            return next(filter(None, alone), None) if len(names) > 1 else (names[0], "Python crashed")
        name = last_line(done.stdout)
        if name not in names:
            raise JaxmodError(f"JAX {solution['jax'].version} does not run here: {last_line(done.stderr)}")
        return name, last_line(done.stderr)

    def _later(self, name: str, version: str) -> Iterator[str]:
        later = {each.version for each in self.solver.releases.within(name, SpecifierSet(f">{version}"))}
        return map(str, sorted(later)[:_LATER_VERSIONS])

    def _working(self, release: Release, problem: Problem) -> tuple[dict[str, str], Problem]:
        """Start from the versions at the cut-off. For a companion that fails, try its next versions, or drop it."""
        first = self.solver.solve(replace(problem, stated=COMPANIONS))
        versions = {name: first[name].version for name in COMPANIONS}
        later = {name: self._later(name, version) for name, version in versions.items()}
        while True:
            names, solution = self._solvable(problem, versions)
            unmet = [(name, "its requirements cannot be met") for name in versions if name not in names]
            failure = unmet[0] if unmet else self._first_failure(problem.target.python, solution, names)
            if failure is None:
                return versions, problem
            name, error = failure
            self.progress.warn(f"{name} {versions[name]} fails on jax {release.jax}: {error}")
            if following := next(later[name], None):
                versions[name] = following
                problem = problem.lifted([name])
            else:
                del versions[name]

    def match(self, release: Release, python: Interpreter) -> Matched:
        base = (f"jax=={release.jax}", f"jaxlib=={release.jaxlib}")
        target = Target(python, os.uname().machine, GLIBC)
        versions, problem = self._working(release, Problem(target, base, caps=release.period, cutoff=release.cutoff))
        slots: dict[str, set[Slot]] = {name: set() for name in versions}
        support: dict[str, set[Slot]] = {}
        for series in pythons_of(self.catalog.releases[release.jaxlib]):
            for arch in ARCHS:
                target = Target(Interpreter("", Version(series)), arch, GLIBC)
                _, solution = self._solvable(replace(problem, target=target), versions)
                for name, version in _without_jax(solution).items():
                    if name in versions:
                        slots[name].add((arch, series))
                    else:
                        support.setdefault(f"{name}=={version}", set()).add((arch, series))
        return Matched(
            python.series,
            versions,
            {name: frozenset(found) for name, found in slots.items()},
            {pin: frozenset(found) for pin, found in support.items()},
        )


def try_companions(
    catalog: Catalog, releases: Sequence[Release], sources: Sources, progress: Progress
) -> Iterator[tuple[Version, Matched]]:
    """A release for which this machine has no Python is skipped."""
    pythons = list(find_pythons())
    sample = Sample(str(releases[0].jax), releases[0].date)
    with tempfile.TemporaryDirectory() as name, relayed(sources, sample, Path(name, "downloads"), progress) as relay:
        trials = _Trials(catalog, Solver(relay, Path(name, "cache")), Path(name), progress)
        for release in releases:
            series = pythons_of(catalog.releases[release.jaxlib])
            python = next((each for each in pythons if each.series in series), None)
            if python is None:
                progress.warn(f"jax {release.jax} gets no companions, since it needs Python {listed(series, 'or')}.")
                continue
            progress.step(f"Trying the companions on jax {release.jax}")
            yield release.jax, trials.match(release, python)
