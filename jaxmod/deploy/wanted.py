"""A stack as somebody asks for it, on the command line or in site.yaml. The planner takes these."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from jaxmod.catalog import Catalog
from jaxmod.detect import arch_of_nodes
from jaxmod.errors import JaxmodError, Refusal
from jaxmod.match.names import StackName
from jaxmod.match.subject import ForwardCompat, Node
from jaxmod.modules.entries import Options
from jaxmod.modules.index import Entry
from jaxmod.modules.naming import check_module_name, family_of
from jaxmod.packages.project import Project
from jaxmod.packages.reading import read_requirements
from jaxmod.packages.texts import request_without_secrets
from jaxmod.pythons import Interpreter
from jaxmod.sources.config import Sources
from jaxmod.sources.named import NamedSources
from jaxmod.stack.request import Request, possible_requests


def arch_of(node: Node) -> str:
    return arch_of_nodes([node])


def check_module(module: str, depends_on: Sequence[str]) -> None:
    check_module_name(module)
    for other in depends_on:
        if family_of(module) in (other, family_of(other)):
            hint = "Only one version of a module can be loaded at a time. Give the stack another module name."
            raise JaxmodError(f"{module} cannot depend on {other}.", hint)


@dataclass(frozen=True)
class WantedStack:
    name: StackName
    line: int = 0
    """Its line in site.yaml."""
    nodes: tuple[Node, ...] = ()
    extras: tuple[str, ...] = ()
    python: str | None = None
    """A path, a command, a version or `managed`. With none, the module's Python stays, or one that fits is taken."""
    cuda: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The site's own CUDA, as `modules` and `prefixes`."""
    source: str = "wheels"
    options: Options = field(default_factory=Options)
    python_module: str | None = None
    """The module that gives the Python. It is among `options.depends_on` too."""
    compat_module: str | None = None
    """The module that is said to give cuda-compat. It is among `options.depends_on` too."""
    project: Project = field(default_factory=Project)
    files: tuple[str, ...] = ()
    """Files of requirements. `with_requirements_read` moves what they say into `extras` and `project`."""

    @classmethod
    def as_published(cls, entry: Entry) -> WantedStack:
        cuda = {}
        if external := entry.request.get("cuda"):
            cuda = {"modules": tuple(external["modules"]), "prefixes": tuple(external["prefixes"])}
        secrets = NamedSources.from_json(entry.request).secrets
        request = request_without_secrets(entry.request, secrets)
        project = Project.from_json(request)
        return cls(
            name=entry.stack,
            nodes=tuple(entry.nodes),
            extras=tuple(request["with"]),
            cuda=cuda,
            source=entry.request.get("from", "wheels"),
            options=Options.from_json(entry.options),
            project=replace(project, named=replace(project.named, secrets=secrets)),
        )

    def with_requirements_read(
        self, catalog: Catalog, sources: Callable[[], Sources], directory: Path, earlier: Sequence[str]
    ) -> WantedStack:
        read = read_requirements(catalog, self.extras, self.files, self.project, sources, directory, earlier)
        return replace(self, extras=read.packages, project=read.project, files=())

    def nodes_on(self, arch: str) -> tuple[Node, ...]:
        return tuple(node for node in self.nodes if arch_of(node) == arch)

    def is_for(self, arch: str) -> bool:
        return not self.nodes or bool(self.nodes_on(arch))


def requests_for(
    catalog: Catalog, stack: WantedStack, pythons: Iterable[Interpreter], nodes: Sequence[Node], level: Sequence[str]
) -> Iterator[Request]:
    """The releases, builds and Pythons that a stack can have, best first. If there is none, it raises."""
    toolkit = None
    if any(stack.cuda.values()):
        from jaxmod.toolkits.assemble import site_toolkit

        toolkit = site_toolkit(catalog, stack.cuda.get("modules", ()), stack.cuda.get("prefixes", ()), level)
    compat = ForwardCompat.from_json(stack.options.compat) if stack.options.compat else None
    try:
        possible = possible_requests(
            catalog, stack.name, pythons, nodes, stack.extras, toolkit, stack.source, stack.project, compat
        )
        yield from (request for request, _ in possible)
    except Refusal as refusal:
        if toolkit is None:
            raise
        from jaxmod.toolkits.advice import what_would_do

        hint = f"{what_would_do(catalog, stack.name, toolkit, nodes)} {refusal.hint}".strip()
        raise Refusal(refusal.message, hint) from refusal


def request_for(
    catalog: Catalog,
    name: StackName,
    pythons: Iterable[Interpreter],
    nodes: Sequence[Node],
    extras: Iterable[str],
    cuda: Mapping[str, Sequence[str]],
    source: str,
    level: Sequence[str] = (),
) -> Request:
    """Choose the release, build and Python, on the site's CUDA if `cuda` names `modules` or `prefixes`."""
    places = {key: tuple(values) for key, values in cuda.items()}
    stack = WantedStack(name, extras=tuple(extras), cuda=places, source=source)
    return next(requests_for(catalog, stack, pythons, nodes, level))
