"""A stack to build: which release and build, on which Python, for which nodes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import tee

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from jaxmod.catalog import CPU, Build, Catalog, Flavor, Release
from jaxmod.detect import arch_of_nodes, oldest_glibc
from jaxmod.errors import JaxmodError
from jaxmod.match.choose import candidates, refusal
from jaxmod.match.names import StackName
from jaxmod.match.subject import Combination, Node
from jaxmod.match.verdict import Verdict
from jaxmod.pythons import Interpreter, NoPython, install_hint
from jaxmod.quoting import check_safe
from jaxmod.stack.fingerprint import Fingerprint, MadeFor
from jaxmod.stack.toolkit import Toolkit
from jaxmod.text import listed
from jaxmod.versions import Version


@dataclass(frozen=True)
class Request:
    name: StackName
    release: Release
    build: Build
    python: Interpreter
    nodes: tuple[Node, ...] = ()
    extras: tuple[str, ...] = ()
    toolkit: Toolkit | None = None
    """An external CUDA. Without one, a GPU stack takes NVIDIA's wheels."""
    source: str = "wheels"
    """Where JAX comes from: `wheels` or `spack`."""

    @property
    def arch(self) -> str:
        return arch_of_nodes(self.nodes)

    @property
    def glibc(self) -> Version | None:
        return oldest_glibc(self.nodes)

    @property
    def combination(self) -> Combination:
        wanted = wanted_software(self.build.flavor, self.toolkit)
        return wanted._replace(jax=self.release.jax, local=self.build.local, python=self.python.series)

    @property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint(self.name, self.source, self.extras, self.python, self.arch, self.nodes, self.toolkit)

    def to_json(self) -> MadeFor:
        return self.fingerprint.for_index()


def wanted_software(flavor: Flavor | None, toolkit: Toolkit | None) -> Combination:
    if toolkit is None:
        return Combination(flavor=flavor, from_wheels=True)
    return Combination(flavor=flavor, versions={name: Version(text) for name, text in toolkit.versions.items()})


def read_extra(text: str) -> str:
    """One requirement for `--with`, in a canonical spelling."""
    try:
        requirement = Requirement(text)
    except InvalidRequirement as error:
        hint = "Give one package at a time, such as flax or 'optax>=0.2'."
        raise JaxmodError(f"{text!r} is not a package requirement.", hint) from error
    if requirement.url:
        hint = "Put its wheel in a directory, and name that directory in PIP_FIND_LINKS or under `wheel_folders`."
        raise JaxmodError(f"{requirement.name} is given by a URL, but a stack takes packages by name.", hint)
    requirement.name = canonicalize_name(requirement.name)
    if requirement.name in ("jax", "jaxlib") or requirement.name.startswith("jax-cuda"):
        raise JaxmodError(f"{text} cannot be added to a stack.", "The stack's name chooses jax, jaxlib and the plugin.")
    return str(requirement)


def read_extras(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(map(read_extra, texts))))


def choose_stack(
    catalog: Catalog,
    name: StackName,
    pythons: Iterable[Interpreter],
    nodes: Sequence[Node] = (),
    extras: Iterable[str] = (),
    toolkit: Toolkit | None = None,
    source: str = "wheels",
) -> tuple[Request, Verdict]:
    """The best stack that `name` can mean, on the first of `pythons` that suits it. Refuses what cannot run."""
    extras = read_extras(extras)
    if toolkit and name.flavor == CPU:
        raise JaxmodError(f"{name} uses no CUDA.", "Leave the CUDA out, or name a GPU stack.")
    wanted = wanted_software(name.flavor, toolkit)
    needed: list[str] = []
    for general in candidates(catalog, name, wanted, nodes):
        assert general.release and general.build
        full_name = StackName(general.release.jax, general.build.flavor, name.label)
        pythons, fresh = tee(pythons)
        for python, verdict in _with_each(catalog, full_name, wanted, nodes, fresh):
            assert verdict.release and verdict.build
            for folder in python.library_path:
                check_safe(folder, "Python's library directory")
            request = Request(full_name, verdict.release, verdict.build, python, tuple(nodes), extras, toolkit, source)
            return request, verdict
        needed = needed or list(general.build.platforms[arch_of_nodes(nodes)].pythons)
    if not needed:
        raise refusal(catalog, name, wanted, nodes)
    found = listed(dict.fromkeys(python.series for python in pythons)) or "no Python"
    newest = [series for series in needed if not series.endswith("t")][-1]
    raise NoPython(f"{name} needs Python {listed(needed, 'or')}, and jaxmod found {found}.", install_hint(newest))


def _with_each(
    catalog: Catalog, name: StackName, wanted: Combination, nodes: Sequence[Node], pythons: Iterable[Interpreter]
) -> Iterator[tuple[Interpreter, Verdict]]:
    for python in pythons:
        for verdict in candidates(catalog, name, wanted._replace(python=python.series), nodes):
            yield python, verdict
