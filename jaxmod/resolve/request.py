"""A stack to build: which release and build, on which Python, for which nodes."""

from __future__ import annotations

import platform
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import tee

from jaxmod.base.errors import JaxmodError, Refusal
from jaxmod.base.pythons import Interpreter, NoPython
from jaxmod.base.text import check_safe, listed
from jaxmod.base.versions import Version
from jaxmod.catalog import CPU, Build, Catalog, Flavor, Release
from jaxmod.gpus.detect import oldest_glibc
from jaxmod.gpus.nodes import Combination, ForwardCompat, Node
from jaxmod.gpus.toolkit import Toolkit
from jaxmod.match.choose import candidates, refusal
from jaxmod.match.names import StackName
from jaxmod.match.verdict import Verdict
from jaxmod.requirements.project import Project
from jaxmod.resolve.solver import Target
from jaxmod.tree.fingerprint import Fingerprint, Inputs


@dataclass(frozen=True, kw_only=True)
class Request(Inputs):
    release: Release
    build: Build
    python: Interpreter
    toolkit: Toolkit | None = None
    """An external CUDA. Without one, a GPU stack takes NVIDIA's wheels."""
    compat: ForwardCompat | None = None

    @property
    def glibc(self) -> Version | None:
        return oldest_glibc(self.nodes)

    @property
    def combination(self) -> Combination:
        wanted = wanted_software(self.build.flavor, self.toolkit)
        return wanted._replace(
            jax=self.release.jax, local=self.build.local, python=self.python.series, compat=self.compat
        )

    @property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint(self, self.python, self.toolkit)

    @property
    def target(self) -> Target:
        return Target(self.python, self.arch, self.glibc)


def wanted_software(flavor: Flavor | None, toolkit: Toolkit | None) -> Combination:
    if toolkit is None:
        return Combination(flavor=flavor, from_wheels=True)
    return Combination(flavor=flavor, versions={name: Version(text) for name, text in toolkit.versions.items()})


def _unmet(catalog: Catalog, name: StackName, project: Project, objections: Sequence[str]) -> JaxmodError:
    wanted = listed(dict.fromkeys(objections))
    python, arch = platform.python_version(), platform.machine()
    releases = catalog.all_releases.values()
    allowed = [each.jax for each in releases if not project.objections(each.jax, each.jaxlib, python, arch)]
    if not allowed:
        return JaxmodError(f"No release of JAX meets {listed(project.jax)}.", "`jaxmod query` lists the releases.")
    if name.version:
        hint = f"Use jax/{allowed[0]}, or change the requirement. `jaxmod install jax` picks a release that fits."
        return JaxmodError(f"The requirements ask for {wanted}, but {name} is another release.", hint)
    hint = f"`jaxmod install jax/{allowed[0]}` says why."
    return Refusal(f"No stack with {wanted} can be installed for this hardware.", hint)


def possible_requests(
    catalog: Catalog,
    inputs: Inputs,
    pythons: Iterable[Interpreter],
    toolkit: Toolkit | None = None,
    compat: ForwardCompat | None = None,
) -> Iterator[Request]:
    """Every stack that the name can mean, best first, on each of `pythons` that suits it. Raises if there is none."""
    name, nodes, project, arch = inputs.name, inputs.nodes, inputs.project, inputs.arch
    if name.flavor is None:
        name = name._replace(flavor=project.flavor(platform.python_version(), arch))
    if toolkit and name.flavor == CPU:
        raise JaxmodError(f"{name} uses no CUDA.", "Leave out the CUDA modules and prefixes, or choose a GPU stack.")
    wanted = wanted_software(name.flavor, toolkit)._replace(compat=compat)
    needed: list[str] = []
    objections: list[str] = []
    found_one = False
    for general in candidates(catalog, name, wanted, nodes):
        assert general.release and general.build
        full_name = StackName(general.release.jax, general.build.flavor, name.label)
        its_pythons = general.build.platforms[arch].pythons
        against = {
            each: project.objections(general.release.jax, general.build.jaxlib, each, arch) for each in its_pythons
        }
        allowed = [series for series in its_pythons if not against[series]]
        if not allowed:
            objections += against[its_pythons[-1]]
            continue
        pythons, fresh = tee(pythons)
        for python, verdict in _with_each(catalog, full_name, wanted, nodes, fresh):
            assert verdict.release and verdict.build
            if against.get(python.series) or not project.allows_python(str(python.version)):
                continue
            for directory in python.library_path:
                check_safe(directory, "Python's library directory")
            found_one = True
            yield Request(
                full_name,
                nodes,
                project,
                inputs.source,
                release=verdict.release,
                build=verdict.build,
                python=python,
                toolkit=toolkit,
                compat=compat,
            )
        needed = needed or [series for series in allowed if project.allows_python(f"{series.removesuffix('t')}.99")]
        if not needed and name.version:
            message = f"The project needs Python {project.requires_python}, but {name} supports only {listed(allowed)}."
            raise JaxmodError(message, "Use another release of JAX.")
    if found_one:
        return
    if not needed and objections:
        raise _unmet(catalog, name, project, objections)
    if not needed:
        raise refusal(catalog, name, wanted, nodes)
    found = listed(dict.fromkeys(python.series for python in pythons)) or "no Python"
    newest = [series for series in needed if not series.endswith("t")][-1]
    raise NoPython(f"{name} needs Python {listed(needed, 'or')}, and jaxmod found {found}.", newest)


def _with_each(
    catalog: Catalog, name: StackName, wanted: Combination, nodes: Sequence[Node], pythons: Iterable[Interpreter]
) -> Iterator[tuple[Interpreter, Verdict]]:
    for python in pythons:
        for verdict in candidates(catalog, name, wanted._replace(python=python.series), nodes):
            yield python, verdict
