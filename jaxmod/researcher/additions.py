"""Choosing the packages to put into a venv. uv cannot see a stack, so it is shown a stub of each package that stays."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

from jaxmod.catalog import CPU, Catalog, Flavor
from jaxmod.deploy.adoption import locked_pins
from jaxmod.detect import host_glibc
from jaxmod.errors import JaxmodError, Refusal
from jaxmod.installed import distributions_in, requirements_of
from jaxmod.packages.conflicts import explain_conflict
from jaxmod.packages.cutoff import with_pins_lifted
from jaxmod.packages.fallback import fallback_warnings, without_fallbacks
from jaxmod.packages.one_cuda import foreign_wheels, frameworks_in, ruling_out
from jaxmod.packages.project import is_part_of_jax, specifier_of
from jaxmod.packages.reading import Requirements
from jaxmod.packages.solver import NoSolution, Problem, Solution, Solver, Target, fewest
from jaxmod.packages.source import url_source
from jaxmod.progress import Progress
from jaxmod.researcher.own_packages import OwnPackages
from jaxmod.researcher.packages import held_packages, known_bounds
from jaxmod.sources.config import Sources
from jaxmod.sources.mirrors import Sample, relayed
from jaxmod.sources.wheel_writer import write_stub
from jaxmod.stack.receipt import Receipt
from jaxmod.text import first_few, listed

FROM_SOURCE = "source "
"""Before a pin's version, it says that the package is built from its sdist."""


class _Chooser:
    def __init__(
        self, catalog: Catalog, receipt: Receipt, own: OwnPackages, solver: Solver, stubs: Path, progress: Progress
    ) -> None:
        self.catalog, self.receipt, self.own, self.solver, self.progress = catalog, receipt, own, solver, progress
        self._stubs = stubs
        self._target = Target(receipt.python, receipt.arch, host_glibc())
        self._held = held_packages(catalog, receipt)
        self._seen = {**receipt.packages, **own.versions, **self._held}
        self._metadata = {**distributions_in(receipt.site_packages), **own.distributions}
        locked = locked_pins(receipt.prefix)
        built = {pin.name for pin in locked if pin.source}
        self._hashes = {pin.name: pin.sha256 for pin in locked if pin.name not in built | own.versions.keys()}
        self._on_no_index = own.from_urls | (built - own.versions.keys())

    def _stub(self, name: str) -> str:
        """The stubs of JAX's own packages have no dependencies, so a need for `jax[cuda12]` brings no second CUDA."""
        lines = []
        if name in self._metadata and not is_part_of_jax(name):
            lines = [f"Provides-Extra: {x}" for x in self._metadata[name].metadata.get_all("Provides-Extra") or []]
            for requirement in requirements_of(self._metadata[name]):
                requirement.url = None
                lines.append(f"Requires-Dist: {requirement}")
        return f"{name} @ {write_stub(self._stubs, name, self._seen[name], lines).as_uri()}"

    def _keeping(self, problem: Problem, names: Iterable[str]) -> Problem:
        return problem.constrained(map(self._stub, sorted(names)))

    def _one_cuda(self) -> list[str]:
        receipt = self.receipt
        if receipt.toolkit is None:
            return []
        own = Flavor(receipt.name.flavor) if receipt.toolkit.source == "wheels" else CPU
        return ruling_out(foreign_wheels(self.catalog, own) - self._seen.keys(), self.catalog.frameworks)

    def _check_held(self, stated: Sequence[Requirement]) -> None:
        clash = [name for name, pin in self._held.items() if not specifier_of(name, stated).contains(pin, True)]
        if clash:
            has = listed(f"{name} {self._held[name]}" for name in clash)
            raise JaxmodError(
                f"The requirements conflict with {has} in {self.receipt.name}, which a venv cannot replace.",
                "Choose another stack with --stack, or build one for these requirements with `jaxmod install`.",
            )

    def _has_a_private_namesake(self, name: str) -> bool:
        """Whether the user's own index has a package of this name, and the stack's is another."""
        files, version = self.solver.relay.listings.private(name), Version(self.receipt.packages[name])
        return bool(files) and not any(file.version == version and file.may_be(self._hashes[name]) for file in files)

    def _check_no_swap(self, pins: Mapping[str, str], stated: Sequence[Requirement]) -> None:
        """A package may be from an index that only pip was told of, or only the stack's owner."""
        for name in pins.keys() & self._seen.keys() - self._on_no_index:
            version = pins[name].removeprefix(FROM_SOURCE)
            if "://" not in version and self._suits(name, stated):
                self.solver.relay.listings.check_not_swapped(name, self._seen[name], "", version)

    def _chosen_anew(self, stated: Sequence[Requirement], asked: Sequence[Requirement]) -> set[str]:
        """The packages to choose again. The stack's copy is known to fit its JAX, but one from pip may not."""
        names = {each.name for each in asked if each.url}
        names |= {each.name for each in asked if each.name in self.own.versions} - self._on_no_index
        for name, version in self._seen.items():
            if not specifier_of(name, stated).contains(version, prereleases=True):
                names.add(name)
        names.update(filter(self._has_a_private_namesake, {each.name for each in asked} & self._hashes.keys()))
        return names - self._held.keys()

    def _solved(self, problem: Problem, kept: set[str]) -> tuple[Problem, Solution]:
        """A package with no wheel is added to `kept` if it is installed, or else built if the user asked for it."""
        while True:
            try:
                return without_fallbacks(self.solver, self._keeping(problem, kept), ())
            except NoSolution as error:
                failure = error.failure
            lacking = {*failure.without_wheels, *failure.not_found} - kept - set(problem.build)
            lacking = {name for name in lacking if not self.solver.can_solve(Problem(self._target, stated=(name,)))}
            stated = self._target.applying(problem.stated)
            staying = {name for name in lacking & self._seen.keys() if self._suits(name, stated)}
            to_build = {each.name for each in stated if each.name in lacking and each.name in failure.without_wheels}
            to_build = (to_build | set(failure.unbuilt_urls)) - staying - set(problem.build)
            if not (staying or to_build):
                raise self._conflict(self._keeping(problem, kept))
            kept |= staying
            problem = replace(problem, build=tuple(sorted({*problem.build, *to_build})))

    def _suits(self, name: str, stated: Sequence[Requirement]) -> bool:
        return specifier_of(name, stated).contains(self._seen[name], prereleases=True)

    def _conflict(self, problem: Problem) -> JaxmodError:
        name = self.receipt.name
        alone = self.solver.attempt(Problem(problem.target, stated=problem.stated, build=problem.build)) or {}
        frameworks = frameworks_in(self.catalog, alone.keys() - self.receipt.packages.keys())
        if frameworks and self.receipt.toolkit and not foreign_wheels(self.catalog).isdisjoint(alone):
            title, package = frameworks[0].title, frameworks[0].name
            labelled = name._replace(label=package)
            return Refusal(
                f"{title} needs other NVIDIA libraries than those of {name}, and a venv cannot replace them.",
                f"Build a stack with both JAX and {title}: jaxmod install {labelled} --with {package}",
            )
        cause, hint = explain_conflict(self.catalog, self.solver, problem, (), str(name.version), ())
        return JaxmodError(f"Cannot add these packages to a venv on {name}: {cause}", hint)

    def pins(self, wanted: Requirements, cutoff: str | None, following: Collection[str]) -> dict[str, str]:
        """The packages in `following` are chosen anew, whether or not they are asked for."""
        packages, project = wanted
        asked = self._target.applying(packages)
        stated = self._target.applying([*packages, *project.constraints])
        self._check_held(stated)
        anew = self._chosen_anew(stated, asked) | (set(following) - self._on_no_index - self._held.keys())
        bounds = [text for text in known_bounds(self.catalog, self.receipt) if not _is_bounded(text, stated)]
        source_urls = [each.name for each in asked if each.url and ".whl" not in each.url]
        problem = Problem(
            target=self._target,
            stated=packages,
            stated_constraints=project.constraints,
            constraints=(*bounds, *self._one_cuda()),
            cutoff=cutoff,
            build=tuple(sorted({*project.build, *source_urls})),
        )
        if from_urls := tuple(text for text in packages if Requirement(text).url):
            # A recent project may need build tools from after the cut-off. This run has none, and caches the metadata.
            self.solver.attempt(Problem(self._target, stated=from_urls, build=problem.build))
        in_stack = {each.name for each in asked if each.name in self.receipt.packages}
        kept = (self._held.keys() | self._on_no_index | in_stack) - anew
        problem, solution = self._solved(with_pins_lifted(problem), kept)
        for text in fallback_warnings(self.catalog, self.solver, problem, solution, self.receipt.name):
            self.progress.warn(text)

        # Pin the requested packages, and then replace as few of the installed ones as possible.
        settled = [each.name for each in asked if each.name not in kept and not each.url]
        problem = problem.constrained(f"{name}=={solution[name].version}" for name in settled)
        others = sorted(self._seen.keys() - kept - anew)
        going = fewest(others, lambda names: self.solver.can_solve(self._keeping(problem, set(others) - set(names))))
        kept |= set(others) - set(going)
        solution = self.solver.solve(self._keeping(problem, set(others) - set(going)))

        pins = {}
        for name in sorted(solution.keys() - kept):
            if source := url_source(solution[name].record):
                pins[name] = ("-e " if name in project.editable else "") + source.url()
            elif name in problem.build:
                pins[name] = FROM_SOURCE + solution[name].version
            elif solution[name].version != self._seen.get(name) or (name in anew and name in self._hashes):
                pins[name] = solution[name].version
        self._check_no_swap(pins, stated)
        self.solver.relay.listings.check_indexes_exist([*solution, *self._seen])
        return pins


def _is_bounded(constraint: str, stated: Sequence[Requirement]) -> bool:
    """Whether the user bounds this package too. The user's bound then wins, and the import check tests it."""
    return bool(specifier_of(Requirement(constraint).name, stated))


def choose_pins(
    catalog: Catalog,
    receipt: Receipt,
    wanted: Requirements,
    own: OwnPackages,
    moving: bool,
    sources: Sources,
    scratch: Path,
    progress: Progress,
    shell: Mapping[str, str] | None = None,
) -> dict[str, str]:
    """The version or URL of each package to install. If `moving`, all that depends on JAX is chosen again."""
    release = receipt.name.version and catalog.release(receipt.name.version)
    if not release:
        raise JaxmodError(f"The catalog does not have {receipt.name}.", "Run `jaxmod catalog update`.")
    following = own.built_on(held_packages(catalog, receipt)) if moving else set()
    following -= {Requirement(text).name for text in wanted.packages}
    if not (wanted.packages or following):
        return {}
    names = [Requirement(text).name for text in wanted.packages] + sorted(following & own.wanted)
    progress.step(f"Choosing {first_few(list(dict.fromkeys(names)))} for JAX {release.jax}")
    cutoff = wanted.project.cutoff(release.cutoff)
    stubs = scratch / "stubs"
    stubs.mkdir()
    sample = Sample(str(release.jax), release.date)
    wheels = receipt.tree.wheels
    with relayed(sources, sample, scratch / "downloads", progress, [wheels]) as relay:
        chooser = _Chooser(catalog, receipt, own, Solver(relay, scratch / "cache", shell), stubs, progress)

        def with_own(names: Iterable[str]) -> Requirements:
            return wanted._replace(packages=(*wanted.packages, *own.requirements_for(names)))

        try:
            return chooser.pins(with_own(following), cutoff, following)
        except JaxmodError:
            if following <= own.wanted:
                raise
        # An old dependency may have no release for this JAX, so try again with only the packages that were asked for.
        return chooser.pins(with_own(following & own.wanted), cutoff, following)
