"""A stack as somebody asks for it, on the command line or in site.yaml. The planner takes these."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from jaxmod.catalog import Catalog
from jaxmod.detect import arch_of_nodes
from jaxmod.errors import Refusal
from jaxmod.match.names import StackName
from jaxmod.match.subject import Node
from jaxmod.modules.entries import Options
from jaxmod.modules.index import Entry
from jaxmod.pythons import Interpreter
from jaxmod.stack.request import Request, choose_stack


def arch_of(node: Node) -> str:
    return arch_of_nodes([node])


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

    @classmethod
    def as_published(cls, entry: Entry) -> WantedStack:
        cuda = {}
        if external := entry.request.get("cuda"):
            cuda = {"modules": tuple(external["modules"]), "prefixes": tuple(external["prefixes"])}
        return cls(
            name=entry.stack,
            nodes=tuple(entry.nodes),
            extras=tuple(entry.request["with"]),
            cuda=cuda,
            source=entry.request.get("from", "wheels"),
            options=Options.from_json(entry.options),
        )

    def nodes_on(self, arch: str) -> tuple[Node, ...]:
        return tuple(node for node in self.nodes if arch_of(node) == arch)

    def is_for(self, arch: str) -> bool:
        return not self.nodes or bool(self.nodes_on(arch))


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
    if not (cuda.get("modules") or cuda.get("prefixes")):
        return choose_stack(catalog, name, pythons, nodes, extras, None, source)[0]
    from jaxmod.toolkits.advice import what_would_do
    from jaxmod.toolkits.assemble import site_toolkit

    toolkit = site_toolkit(catalog, cuda.get("modules", ()), cuda.get("prefixes", ()), level)
    try:
        return choose_stack(catalog, name, pythons, nodes, extras, toolkit, source)[0]
    except Refusal as refusal:
        hint = f"{what_would_do(catalog, name, toolkit, nodes)} {refusal.hint}".strip()
        raise Refusal(refusal.message, hint) from refusal
