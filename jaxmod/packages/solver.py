"""One question to the resolver, and its answer."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from jaxmod.errors import JaxmodError
from jaxmod.packages.build_log import build_failure
from jaxmod.packages.private import PrivatePackages
from jaxmod.packages.project import applying, specifier_of
from jaxmod.packages.releases import Releases
from jaxmod.packages.texts import with_url
from jaxmod.pythons import Interpreter
from jaxmod.sources import uv
from jaxmod.sources.mirrors import CHECK_THE_NETWORK, NO_DATE, Relay
from jaxmod.sources.secrets import variables_for_uv
from jaxmod.sources.urls import local_path, shown_url
from jaxmod.sources.written import urls_of_project
from jaxmod.text import listed

T = TypeVar("T")


class Target(NamedTuple):
    """What the wheels must run on."""

    python: Interpreter
    arch: str
    glibc: Sequence[int] | None = None

    def __str__(self) -> str:
        glibc = f" with glibc {self.glibc}" if self.glibc else ""
        return f"Python {self.python.series} on {self.arch}{glibc}"

    def applying(self, requirements: Iterable[str]) -> list[Requirement]:
        return applying(requirements, str(self.python.version), self.arch)


@dataclass(frozen=True)
class Problem:
    target: Target
    base: tuple[str, ...] = ()
    """The requirements that jaxmod makes: JAX and CUDA."""
    stated: tuple[str, ...] = ()
    """The user's requirements."""
    stated_constraints: tuple[str, ...] = ()
    constraints: tuple[str, ...] = ()
    caps: Mapping[str, str] = field(default_factory=dict)
    """The newest version to take. Wheel directories and some mirrors give no dates, so a cut-off is not enough."""
    cutoff: str | None = None
    own_cutoffs: Mapping[str, str | None] = field(default_factory=dict)
    provided: tuple[str, ...] = ()
    """Packages to leave out, whatever requires them."""
    build: tuple[str, ...] = ()

    def cutoff_of(self, name: str) -> str | None:
        return self.own_cutoffs.get(name, self.cutoff)

    def bounds_of(self, name: str) -> SpecifierSet:
        """What the user says of a package's version."""
        return specifier_of(name, self.target.applying([*self.stated, *self.stated_constraints]))

    def constrained(self, constraints: Iterable[str]) -> Problem:
        return replace(self, constraints=(*self.constraints, *constraints))

    def lifted(self, names: Collection[str], day: str | None = None) -> Problem:
        """These packages may be as new as `day`, or of any date."""
        caps = {name: cap for name, cap in self.caps.items() if name not in names}
        return replace(self, caps=caps, own_cutoffs={**self.own_cutoffs, **dict.fromkeys(names, day)})

    def at_any_date(self, held: Collection[str] = ()) -> Problem:
        """Only the packages in `held` keep their caps."""
        caps = {name: cap for name, cap in self.caps.items() if name in held}
        return replace(self, caps=caps, cutoff=None, own_cutoffs={})


class Chosen(NamedTuple):
    version: str
    """Empty for a directory, whose version is known only once it is built."""
    uploaded: str | None
    """The day of its first file, if the index says."""
    record: Mapping[str, Any]
    """As a pylock.toml has it."""


Solution = dict[str, Chosen]


class NoSolution(JaxmodError):
    """The index answered, and no set of packages meets the requirements."""

    def __init__(self, failure: uv.UvFailed) -> None:
        super().__init__(failure.message)
        self.failure = failure


def _chosen(record: Mapping[str, Any]) -> Chosen:
    files = record.get("wheels") or [record.get("sdist", {})]
    days = [str(file["upload-time"])[:10] for file in files if "upload-time" in file]
    return Chosen(record.get("version", ""), min(set(days) - {NO_DATE}, default=None), record)


def _target_options(target: Target) -> list[str]:
    options = [uv.platform_option(target.arch, target.glibc or uv.NEWEST_GLIBC)]
    if os.path.exists(target.python.path):
        return [*options, f"--python={target.python.path}"]
    return [*options, f"--python={sys.executable}", f"--python-version={target.python.version}"]


class Solver:
    """Runs uv, and caches each answer. `shell` is the environment for source builds that uv needs for metadata."""

    def __init__(self, relay: Relay, cache: Path, shell: Mapping[str, str] | None = None) -> None:
        self.relay, self.releases = relay, Releases(relay)
        self._uv = uv.Resolver(relay.uv_environ(), cache, shell)
        self.private, self._secrets = PrivatePackages(relay), relay.client.sources.secrets
        self._answers: dict[str, Solution | NoSolution] = {}

    @property
    def undated(self) -> set[str]:
        return self._uv.undated | self.relay.undated

    def _error(self, failure: uv.UvFailed) -> JaxmodError:
        if self.relay.error:
            return self.relay.error
        if failure.is_a_conflict or failure.without_wheels:
            return NoSolution(failure)
        if failure.failed_source:
            return build_failure(failure.failed_source, failure)
        if failure.failed_url:
            hint = "Check the URL, its login and the network."
            return JaxmodError(f"Cannot download {failure.failed_url}: {failure.root_cause}.", hint)
        indexes = listed(map(shown_url, self.relay.client.sources.indexes)) or "the wheel directories"
        return JaxmodError(f"Cannot read the package index ({indexes}): {failure.root_cause}.", CHECK_THE_NETWORK)

    def _variables(self, problem: Problem) -> dict[str, str]:
        """Those in the URLs of a local project's own dependencies. A build's shell would not have them."""
        urls = []
        for requirement in problem.target.applying(problem.stated):
            if requirement.url and requirement.url.startswith("file:"):
                urls += urls_of_project(local_path(requirement.url))
        self._secrets.learn(urls)
        return variables_for_uv(urls)

    def _records(self, problem: Problem) -> list[dict[str, Any]]:
        def real(texts: Iterable[str]) -> list[str]:
            return [with_url(text, self._secrets.real) for text in texts]

        caps = [f"{name}<={cap}" for name, cap in problem.caps.items()]
        return self._uv.resolve(
            [*problem.base, *real(problem.stated)],
            [*caps, *real(problem.stated_constraints), *problem.constraints],
            problem.provided,
            problem.cutoff,
            problem.own_cutoffs,
            [*_target_options(problem.target), *uv.source_options(problem.build)],
            self._variables(problem) | problem.target.python.environ(),
        )

    def _vetted(self, problem: Problem, records: Sequence[dict[str, Any]]) -> dict[str, Mapping[str, Any] | None]:
        """With each URL in its stored form, and None for a public package in the place of a private one."""
        of_jax = {*problem.caps, *(Requirement(text).name for text in problem.base)}
        vetted: dict[str, Mapping[str, Any] | None] = {record["name"]: record for record in records}
        from_indexes = []
        for record in records:
            origin = record.get("vcs") or record.get("archive") or record.get("directory")
            if origin and "url" in origin:
                origin["url"] = self._secrets.of_dependency(origin["url"])
            elif not origin and record["name"] not in of_jax and not record["name"].startswith("nvidia-"):
                from_indexes.append(record)
        if self.relay.listings.own_places:
            self.relay.listings.read_ahead(record["name"] for record in from_indexes)
            vetted |= {
                each["name"]: self.private.vetted(each, problem.bounds_of(each["name"])) for each in from_indexes
            }
        return vetted

    def _ask(self, problem: Problem) -> Solution | NoSolution:
        defended: set[str] = set()
        while True:
            try:
                records = self._records(problem)
            except uv.UvFailed as failure:
                error = self._error(failure)
                if isinstance(error, NoSolution):
                    return error
                raise error from None
            vetted = self._vetted(problem, records)
            public = {each["name"]: each["version"] for each in records if vetted[each["name"]] is None}
            if not public:
                return {name: _chosen(record) for name, record in vetted.items() if record}
            for name, version in public.items():
                # The second time, both places have this version, and the private file does not fit.
                against = [f"{name}!={version}"] if name in defended else self.private.against_public(name)
                problem = problem.lifted([name]).constrained(against)
            defended.update(public)

    def solve(self, problem: Problem) -> Solution:
        if repr(problem) not in self._answers:
            self._answers[repr(problem)] = self._ask(problem)
        answer = self._answers[repr(problem)]
        if isinstance(answer, NoSolution):
            raise answer
        return answer

    def attempt(self, problem: Problem) -> Solution | None:
        try:
            return self.solve(problem)
        except NoSolution:
            return None

    def can_solve(self, problem: Problem) -> bool:
        return self.attempt(problem) is not None


def fewest(items: Sequence[T], is_enough: Callable[[list[T]], bool]) -> list[T]:
    """A minimal subset of `items` that passes `is_enough`. The full list must pass.

    It drops halves, then quarters and so on, earlier items first. A few among a hundred take a few dozen tests.
    """
    kept, groups = list(items), [list(items)]
    while groups:
        group = groups.pop()
        rest = [item for item in kept if item not in group]
        if group and is_enough(rest):
            kept = rest
        elif len(group) > 1:
            middle = len(group) // 2
            groups += [group[middle:], group[:middle]]
    return kept
