"""`site plan --driver`: what another NVIDIA driver on a node class would break, and what it would allow."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from jaxmod.catalog import CPU, Catalog
from jaxmod.deploy.wanted import arch_of
from jaxmod.detect import read_driver
from jaxmod.errors import JaxmodError
from jaxmod.match.advice import in_words
from jaxmod.match.limits import OK
from jaxmod.match.names import StackName
from jaxmod.match.subject import Combination, Node, node_class_named
from jaxmod.match.verdict import judge, judge_build
from jaxmod.modules.index import BY_SITE, read_index
from jaxmod.site.model import Site
from jaxmod.versions import Version


class Effect(NamedTuple):
    """On one published stack."""

    name: str
    before: str
    after: str
    reason: str
    breaks: bool


class DriverChange(NamedTuple):
    node: str
    old: str | None
    new: str
    effects: list[Effect]
    allows: list[str]
    """The stacks that could be installed for that class only with the new driver."""
    rules_out: list[str]


def read_drivers(site: Site, texts: Iterable[str]) -> dict[str, Version]:
    drivers = {}
    for text in texts:
        name, equals, version = text.partition("=")
        if not equals:
            raise JaxmodError(f"{text!r} names no node class.", "Write it as in --driver a100=580.95.05.")
        drivers[node_class_named(site.nodes, name, "Describe it under `nodes`.").name] = read_driver(version.strip())
    return drivers


def with_drivers(site: Site, drivers: Mapping[str, Version]) -> Site:
    def changed(nodes: Iterable[Node]) -> tuple[Node, ...]:
        return tuple(node._replace(driver=drivers.get(node.name, node.driver)) for node in nodes)

    stacks = tuple(replace(stack, nodes=changed(stack.nodes)) for stack in site.stacks)
    return replace(site, nodes=changed(site.nodes), stacks=stacks)


def _effects(catalog: Catalog, site: Site, old: Node, new: Node) -> Iterator[Effect]:
    for entry in read_index(site.tree(arch_of(old))).entries.values():
        if entry.owner == BY_SITE and old.name not in (node.name for node in entry.nodes):
            continue
        before, after = judge(catalog, entry.combination, [old]), judge(catalog, entry.combination, [new])
        if before.status != after.status:
            reason = "" if after.status == OK else in_words(after.reasons)
            yield Effect(entry.module, before.status, after.status, reason, before.runs and not after.runs)


def _installable(catalog: Catalog, node: Node) -> list[str]:
    return [
        str(StackName(release.jax, build.flavor))
        for release in catalog.releases.values()
        for build in release.builds
        if build.flavor != CPU and judge_build(catalog, release, build, Combination(from_wheels=True), [node]).runs
    ]


def driver_changes(catalog: Catalog, site: Site, drivers: Mapping[str, Version]) -> list[DriverChange]:
    changes = []
    for old in site.nodes:
        if old.name not in drivers:
            continue
        new = old._replace(driver=drivers[old.name])
        before, after = _installable(catalog, old), _installable(catalog, new)
        change = DriverChange(
            node=old.name,
            old=str(old.driver) if old.driver else None,
            new=str(new.driver),
            effects=list(_effects(catalog, site, old, new)),
            allows=list(dict.fromkeys(name for name in after if name not in before)),
            rules_out=list(dict.fromkeys(name for name in before if name not in after)),
        )
        changes.append(change)
    return changes
