"""`query --site`: the releases and the modules that a search term and --cuda select."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from jaxmod.catalog import Catalog
from jaxmod.errors import Refusal
from jaxmod.match.names import StackName, read_name
from jaxmod.match.subject import Node
from jaxmod.match.terms import read_term
from jaxmod.text import listed
from jaxmod.toolkits.names import CUDA
from jaxmod.toolkits.pairing import Match, gpu_stacks, match_releases
from jaxmod.toolkits.scan import Scan
from jaxmod.versions import Version


def _named(catalog: Catalog, names: Sequence[StackName], text: str) -> list[StackName] | None:
    """The stacks whose name or version `text` gives, in full or in part. None if `text` is something else."""
    asked = read_name(text)
    if not (asked and asked.version):
        return [name for name in names if text in str(name)] or None
    releases = {name: catalog.all_releases[name.version] for name in names if name.version}
    chosen = [
        name
        for name, release in releases.items()
        if asked.flavor in (None, name.flavor)
        and any(each[: len(asked.version)] == asked.version for each in (release.jax, release.jaxlib))
    ]
    exact = [name for name in chosen if name.version == asked.version]
    return exact or chosen


def search_releases(
    catalog: Catalog,
    scan: Scan,
    term: str,
    flavors: Collection[str],
    python: str | None,
    nodes: Sequence[Node],
    every_pair: bool = True,
) -> list[Match]:
    """`term` is a requirement, `latest`, part of a stack's name or version, or else part of a module's name."""
    asked = read_term(term)
    text = asked.text.replace("==", "/")
    names = [
        name
        for name in gpu_stacks(catalog)
        if name.version
        and (not flavors or name.flavor in flavors)
        and asked.admits(name.version, catalog.all_releases[name.version].jaxlib, name.flavor)
    ]
    chosen = _named(catalog, names, text)
    if chosen is None:
        named = {module.component for module in scan.modules if text in module.name.lower()}
        kept = [module for module in scan.modules if module.component not in named or text in module.name.lower()]
        matches = match_releases(catalog, scan._replace(modules=kept), names, python, nodes, every_pair)
        matches = [match for match in matches if match.pairs and text in " ".join(match.pairs[0].modules).lower()]
    else:
        matches = match_releases(catalog, scan, chosen, python, nodes, every_pair)
    if asked.latest and matches:
        newest = next((match for match in matches if match.pairs), matches[0])
        return [match for match in matches if match.name.version == newest.name.version]
    return matches


def with_only_cuda(scan: Scan, cuda: Version) -> Scan:
    """`scan` without the toolkits of other CUDA versions."""
    toolkits = [module for module in scan.of(CUDA) if module.number[: len(cuda)] == cuda]
    if scan.of(CUDA) and not toolkits:
        held = listed(sorted({module.number.cut(2) for module in scan.of(CUDA)}))
        raise Refusal(
            f"{scan.source} shows no CUDA {cuda}; it has {held}.", "Give --cuda one of those versions, or leave it out."
        )
    return scan._replace(modules=[module for module in scan.modules if module.component != CUDA or module in toolkits])
