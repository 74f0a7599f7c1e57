"""A stack has one CUDA. The wheels of two would overwrite each other's files, or be loaded side by side."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence

from jaxmod.catalog import CPU, Catalog, Flavor
from jaxmod.catalog.facts import Framework
from jaxmod.match.frameworks import working_pairs
from jaxmod.match.subject import Node
from jaxmod.packages.solver import Solution
from jaxmod.text import listed


def other_plugins(catalog: Catalog, flavor: Flavor) -> tuple[str, ...]:
    """The plugin wheels of the other flavors. A package that requires one gets the stack's plugin instead."""
    return tuple(name for other in catalog.cuda_flavors if other != flavor for name in other.plugin_wheels)


def foreign_wheels(catalog: Catalog, own: Flavor = CPU) -> set[str]:
    """NVIDIA's wheels, except those of the flavor `own`."""
    every = {name for flavor in catalog.cuda_flavors for name in catalog.cuda_wheels(flavor)}
    return every - catalog.cuda_wheels(own)


def frameworks_in(catalog: Catalog, names: Collection[str]) -> list[Framework]:
    return [framework for framework in catalog.frameworks if framework.name in names]


def ruling_out(wheels: Iterable[str], frameworks: Iterable[Framework]) -> list[str]:
    """Constraints that allow none of `wheels`, and no release of a framework with CUDA inside its own wheel."""
    return [*(f"{name}<0" for name in sorted(wheels)), *(f"{each.name}>={each.first}" for each in frameworks)]


def second_cuda(catalog: Catalog, solution: Solution, flavor: Flavor, from_wheels: bool) -> list[str]:
    """The packages of a GPU stack that bring another CUDA than its own."""
    if flavor == CPU:
        return []
    found = sorted(foreign_wheels(catalog, flavor).intersection(solution))
    for framework in frameworks_in(catalog, solution):
        # PyTorch's own index marks each build, as in 2.1.2+cu118.
        build = re.search(r"\+cu(\d\d)", solution[framework.name].version)
        if build and (int(build[1]) != flavor.cuda_major or not from_wheels):
            found.append(f"{framework.name} {solution[framework.name].version}")
    return found


def pairs_hint(catalog: Catalog, framework: Framework, nodes: Sequence[Node]) -> str:
    pairs = listed(working_pairs(catalog, framework, nodes))
    hardware = " on this hardware" if any(node.gpu or node.driver for node in nodes) else ""
    if pairs:
        hint = f"These pairs work{hardware}, with NVIDIA's wheels: {pairs}."
    else:
        hint = f"No release of {framework.title} can share CUDA with JAX{hardware}."
    cpu_build = f"A CPU build of {framework.title} works with any stack"
    if framework.distributions[1:]:
        return f"{hint} {cpu_build}: use {listed(framework.distributions[1:], 'or')}."
    return f"{hint} {cpu_build}: add an extra index that has one."
