"""Which modules open a directory of a Core/Compiler/MPI hierarchy."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from jaxmod.toolkits.system import LoadFailed, ModuleSystem

_MOST_LOADS = 40


class Level(NamedTuple):
    modules: tuple[str, ...]
    """To be loaded in this order. Empty for a directory that needs none, or that no module opens."""
    modulepath: tuple[str, ...]
    """Once they are loaded."""


def _named_in(directory: Path, roots: Sequence[str]) -> Iterator[str]:
    """Sites name such a directory after the modules that open it, so only those are tried, the likeliest first."""
    path, names = str(directory).lower(), []
    for root in roots:
        with suppress(OSError):
            for family in sorted(os.listdir(root)):
                if family[0] != "." and family.lower() in path and os.path.isdir(f"{root}/{family}"):
                    versions = (name.removesuffix(".lua") for name in os.listdir(f"{root}/{family}"))
                    names += [f"{family}/{version}" for version in versions if version[:1] not in (".", "")]

    def likelihood(name: str) -> tuple[bool, bool, str]:
        version = name.partition("/")[2].lower()
        return version in path, version.partition(".")[0] in path, name

    yield from sorted({name for name in names if not name.endswith("/default")}, key=likelihood, reverse=True)


def level_of(system: ModuleSystem, directory: Path) -> Level:
    """`system` must be purged. Each step is proved by loading the module."""
    wanted, loads = os.path.realpath(directory), 0

    def search(modules: tuple[str, ...], modulepath: Sequence[str], opened: Sequence[str]) -> Level | None:
        nonlocal loads
        if wanted in map(os.path.realpath, modulepath):
            return Level(modules, tuple(modulepath))
        for name in _named_in(directory, opened):
            if name in modules or loads >= _MOST_LOADS:
                continue
            loads += 1
            with suppress(LoadFailed):
                after = system.load([*modules, name]).modulepath.split(":")
                new = [folder for folder in after if folder not in modulepath]
                if new and (found := search((*modules, name), after, new)):
                    return found
        return None

    return search((), system.roots, system.roots) or Level((), tuple(system.roots))
