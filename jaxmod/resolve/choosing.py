"""Which releases of JAX suit a project. Each is tried with the resolver, since bounds may be deep in dependencies."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.version import Version

from jaxmod.base.text import Progress
from jaxmod.catalog import CPU, Build, Catalog, Release
from jaxmod.gpus.nodes import Node
from jaxmod.match.frameworks import goes_with
from jaxmod.requirements.project import Project, specifier_of
from jaxmod.resolve.conflicts import foreign_wheels, frameworks_in, other_plugins
from jaxmod.resolve.cutoff import open_ended
from jaxmod.resolve.request import Request
from jaxmod.resolve.solver import Problem, Solution, Solver, Target, solving
from jaxmod.sources.settings import Sources


class Trials:
    def __init__(self, catalog: Catalog, solver: Solver, requirements: Project, targets: Iterable[Target]) -> None:
        self._catalog, self._solver, self._requirements = catalog, solver, requirements
        self._best: dict[str, Version] = {}
        """The newest version of each package that resolves with the others, on any JAX and any target."""
        self.targets = []
        """The targets on which the packages resolve with some JAX."""
        for target in targets:
            if (solution := solver.attempt(self._problem(target))) is None:
                continue
            self.targets.append(target)
            for name in solution.keys() & open_ended(self._problem(target)):
                self._best[name] = max(Version(solution[name].version), self._best.get(name, Version("0")))

    def _problem(self, target: Target) -> Problem:
        project = self._requirements
        provided = other_plugins(self._catalog, CPU)
        return Problem(target, (), project.packages, project.constraints, provided=provided, build=project.build)

    def solution(self, release: Release, target: Target, kept: Mapping[str, str] | None = None) -> Solution | None:
        """`kept` has the versions that a published stack pins."""
        if target not in self.targets:
            return None
        problem = self._problem(target)
        caps = {}
        if "numpy" in release.period and not problem.bounds_of("numpy"):
            caps["numpy"] = release.period["numpy"]
        problem = replace(problem, base=(f"jax=={release.jax}", f"jaxlib=={release.jaxlib}"), caps=caps)
        return self._solver.attempt(problem.constrained(f"{name}=={pin}" for name, pin in (kept or {}).items()))

    def falls_back(self, release: Release, target: Target, solution: Solution) -> bool:
        """Whether a package is older than it would be without this JAX, at the cut-off."""
        problem = self._problem(target)
        cutoff = self._requirements.cutoff(release.cutoff)
        for name in solution.keys() & self._best.keys():
            expected = self._solver.releases.newest(name, problem.bounds_of(name), cutoff)
            floor = min(expected.version, self._best[name]) if expected else self._best[name]
            if Version(solution[name].version) < floor:
                return True
        return False

    def brings_cuda(self, solution: Solution) -> bool:
        has_cuda = not foreign_wheels(self._catalog).isdisjoint(solution)
        return has_cuda and bool(frameworks_in(self._catalog, solution))

    def could_share_cuda(self, release: Release, build: Build, nodes: Sequence[Node], target: Target) -> bool:
        """A quick test before `solution`, since it asks no index."""
        alone = self._solver.attempt(self._problem(target))
        return alone is not None and self.shares_cuda(release, build, nodes, alone)

    def shares_cuda(self, release: Release, build: Build, nodes: Sequence[Node], solution: Solution) -> bool:
        """Whether some release of each framework, no newer than the solution's, can share the stack's CUDA."""
        if build.flavor == CPU or not self.brings_cuda(solution):
            return True
        project = self._requirements
        stated = self.targets[0].applying([*project.packages, *project.constraints])
        for framework in frameworks_in(self._catalog, solution):
            newest, specifier = Version(solution[framework.name].version), specifier_of(framework.name, stated)
            allowed = []
            for other in framework.releases:
                is_older = other.version[:2] < newest.release[:2]
                if other.version[:2] == newest.release[:2] or (is_older and specifier.contains(str(other.version))):
                    allowed.append(other)
            # A release that the catalog does not know is taken to be like the last that it does.
            if not allowed and newest.release > framework.releases[-1].version:
                allowed = [framework.releases[-1]]
            if not any(goes_with(self._catalog, other, release, build, nodes) for other in allowed):
                return False
        return True


def best_request(
    catalog: Catalog, requests: Sequence[Request], sources: Sources, cache: Path, progress: Progress
) -> Request:
    """`requests` are best first. If none suits, the first is returned, and its lock will say why."""
    first = requests[0]
    targets = {request.python.series: request.target for request in reversed(requests)}
    with solving(sources, first.release, progress, cache) as solver:
        trials = Trials(catalog, solver, first.project, targets.values())
        with_old_packages = []
        for request in requests:
            target = targets[request.python.series]
            if not trials.could_share_cuda(request.release, request.build, request.nodes, target):
                continue
            solution = trials.solution(request.release, target)
            if solution is None or not trials.shares_cuda(request.release, request.build, request.nodes, solution):
                continue
            if not trials.falls_back(request.release, target, solution):
                return request
            with_old_packages.append(request)
    return with_old_packages[0] if with_old_packages else first
