"""The releases of the user's packages that suit this JAX: chosen on the index, and tried before they are advised."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from packaging.version import Version

from jaxmod.catalog import Catalog, Release
from jaxmod.detect import host_glibc
from jaxmod.diagnose.companions import import_errors, modules_to_import, start_and_import
from jaxmod.diagnose.dependencies import source_of
from jaxmod.diagnose.findings import table
from jaxmod.diagnose.installation import Installation
from jaxmod.diagnose.pip import constraints
from jaxmod.errors import JaxmodError
from jaxmod.installed import always_required, distributions_in
from jaxmod.packages.cutoff import with_pins_lifted
from jaxmod.packages.project import is_part_of_jax
from jaxmod.packages.solver import Problem, Solution, Solver, Target
from jaxmod.probe.parts import ON_CPU
from jaxmod.progress import SILENT
from jaxmod.pythons import Interpreter
from jaxmod.sources import uv
from jaxmod.sources.config import configured_sources
from jaxmod.sources.mirrors import Sample, relayed
from jaxmod.sources.wheel_writer import write_stub
from jaxmod.text import last_line, listed
from jaxmod.versions import release_of


class NoSuitingVersion(JaxmodError):
    """The index answered, and has no release of the package that works with this JAX."""


def _problem(catalog: Catalog, installation: Installation, release: Release, stubs: Path) -> Problem:
    """JAX and its held packages keep their versions. The index may not have those, so the resolver gets stubs."""
    held = [name for name in installation.distributions if is_part_of_jax(name) or name in catalog.held_packages]
    kept = [f"{name} @ {write_stub(stubs, name, installation.version(name)).as_uri()}" for name in held]
    own = [str(each) for each in constraints(installation) if each.name not in held]
    python = Interpreter(installation.python, release_of(installation.about["version"]), installation.about["threaded"])
    problem = Problem(Target(python, os.uname().machine, host_glibc()), cutoff=release.cutoff)
    return with_pins_lifted(replace(problem, constraints=tuple(kept), stated_constraints=tuple(own)))


def _direction(solver: Solver, problem: Problem, installation: Installation, name: str) -> int:
    """1 if a package would go up, -1 if down, and 0 if it would stay or has no release that is early enough."""
    solution = solver.attempt(replace(problem, stated=(name,)))
    if solution is None:
        return 0
    suiting, installed = Version(solution[name].version), Version(installation.version(name))
    if suiting == installed:
        return 0
    return 1 if suiting > installed else -1


def _install(installation: Installation, versions: Mapping[str, str], scratch: Path) -> None:
    environ = configured_sources().uv_environ()
    environ["LD_LIBRARY_PATH"] = installation.environ.get("LD_LIBRARY_PATH", "")
    options = [f"--target={scratch}/trial", *uv.index_options(environ)]
    pins = [f"{name}=={version}" for name, version in versions.items()]
    try:
        uv.install_into(installation.prefix, pins, options, environ, scratch / "cache")
    except uv.UvFailed as failure:
        raise JaxmodError(failure.message) from None


def _staged(installation: Installation, solution: Solution, moving: Collection[str], scratch: Path) -> dict[str, str]:
    """Put the moving packages into `scratch`, with what they need and do not find installed."""
    versions: dict[str, str] = {}
    wanted = set(moving)
    while wanted:
        versions |= {name: solution[name].version for name in sorted(wanted)}
        _install(installation, versions, scratch)
        staged = distributions_in(scratch / "trial").values()
        wanted = set()
        for distribution in staged:
            for need in always_required(distribution, installation.series):
                installed = installation.version(need.name)
                if not installed or not need.specifier.contains(installed, prereleases=True):
                    wanted.add(need.name)
        # The metadata of a package's extras is not followed, so whatever else is missing comes too.
        wanted |= solution.keys() - installation.distributions.keys()
        wanted = (wanted & solution.keys()) - versions.keys()
    return versions


def _check_imports(
    installation: Installation, versions: Mapping[str, str], names: Collection[str], trial: Path
) -> None:
    path = ":".join(filter(None, (str(trial), installation.environ.get("PYTHONPATH"))))
    modules = {name: each for name, each in modules_to_import(installation).items() if name in names}
    environ = {**installation.environ, **ON_CPU, "PYTHONPATH": path}
    answer = start_and_import(installation, environ, modules)
    for name, error in import_errors(modules, answer.said).items():
        version = versions.get(name, installation.version(name))
        raise NoSuitingVersion(f"doctor also tried {name} {version}, which fails too: {last_line(error)}")


def suiting_versions(
    catalog: Catalog, installation: Installation, release: Release, blamed: Collection[str], failing: Collection[str]
) -> dict[str, str]:
    """What to install: the releases that were current when this JAX came out.

    A package that fails only through a `blamed` one may have faults of its own, which are hidden. So it changes too,
    if it is too old or too new in the same way.
    """
    if own := sorted(name for name in blamed if source_of(installation, name)):
        raise NoSuitingVersion(
            f"{listed(own)} did not come from a package index, so doctor cannot choose another release."
        )
    sample = Sample(str(release.jax), release.date)
    with tempfile.TemporaryDirectory() as name, relayed(configured_sources(), sample, Path(name), SILENT) as relay:
        scratch = Path(name)
        solver, problem = Solver(relay, scratch / "cache"), _problem(catalog, installation, release, scratch)
        candidates = sorted({each for each in (*blamed, *failing) if not source_of(installation, each)})
        directions = {each: _direction(solver, problem, installation, each) for each in candidates}
        blamed_go = {directions[each] for each in blamed}
        moving = [each for each in candidates if directions[each] in blamed_go]
        undeclared = [need for each in moving for need in table("places")["undeclared"].get(each, ())]
        solution = solver.attempt(replace(problem, stated=(*moving, *undeclared)))
        if 0 in blamed_go or solution is None:
            raise NoSuitingVersion(
                f"No other release of {listed(sorted(blamed))} is known to work with JAX {release.jax}."
            )
        versions = _staged(installation, solution, moving, scratch)
        _check_imports(installation, versions, candidates, scratch / "trial")
    return versions
