"""A site as its site.yaml describes it."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from jaxmod.deploy.wanted import WantedStack, arch_of
from jaxmod.errors import JaxmodError
from jaxmod.match.names import StackName
from jaxmod.match.subject import Node
from jaxmod.modules.index import read_index
from jaxmod.modules.lifecycle import KEEP_DAYS
from jaxmod.packages.texts import is_named
from jaxmod.sources.config import Sources, configured_sources
from jaxmod.sources.urls import as_url, escaped_login
from jaxmod.stack.tree import Tree


@dataclass(frozen=True)
class ModuleSettings:
    """The `modules` of site.yaml."""

    name: str = ""
    directory: str | None = None
    default: bool | None = None
    family: str = ""
    conflict: tuple[str, ...] = ()


@dataclass(frozen=True)
class Site:
    path: Path
    root: Path
    nodes: tuple[Node, ...] = ()
    slurm: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """sbatch's options for each node class."""
    stacks: tuple[WantedStack, ...] = ()
    index: str | None = field(default=None, repr=False)
    extra_indexes: tuple[str, ...] = field(default=(), repr=False)
    wheel_folders: tuple[str, ...] = field(default=(), repr=False)
    keep_days: int = KEEP_DAYS
    jaxmod_module: bool = True
    title: str = "JAX on this cluster"
    intro: str = ""
    group: str = ""
    modules: ModuleSettings = field(default_factory=ModuleSettings)

    @property
    def architectures(self) -> list[str]:
        return list(dict.fromkeys(map(arch_of, self.nodes))) or [os.uname().machine]

    def tree(self, arch: str) -> Tree:
        """With several architectures each has a tree under the root. One that was published in the root stays there."""
        below, top = Tree(self.root / arch), Tree(self.root)
        if below.modules.exists():
            return below
        if published := next(iter(read_index(top).entries.values()), None):
            return top if published.contents["arch"] == arch else below
        return top if len(self.architectures) == 1 else below

    def module_directory(self, arch: str) -> Path:
        named = self.modules.directory
        return Path(named.replace("{arch}", arch)) if named else self.tree(arch).modules

    @property
    def locks(self) -> Path:
        return self.path.with_suffix(".locks")

    def lock_path(self, name: StackName, arch: str) -> Path:
        return self.locks / arch / name.slug / "pylock.toml"

    @property
    def wheelhouse(self) -> Path:
        return self.path.parent / "wheelhouse"

    def sources(self) -> Sources:
        """The machine's indexes, overridden by site.yaml's. `${NAME}` is expanded here, so most runs need no login."""
        own = configured_sources()
        extras, folders = (tuple(map(self._located, each)) for each in (self.extra_indexes, self.wheel_folders))
        asked = (text for stack in self.stacks for text in stack.extras if is_named(text))
        return replace(
            own,
            index=self._located(self.index) if self.index else own.index,
            extra_indexes=(*extras, *own.extra_indexes),
            wheel_folders=(*folders, *own.wheel_folders),
            optional=own.optional.difference(extras, folders),
            asked_by_site=tuple(dict.fromkeys(canonicalize_name(Requirement(text).name) for text in asked)),
        ).with_logins()

    def _expanded(self, text: str) -> str:
        def variable(match: re.Match[str]) -> str:
            if not os.environ.get(match[1]):
                raise JaxmodError(f"{self.path} uses the variable {match[1]}, which is not set.")
            return os.environ[match[1]]

        return re.sub(r"\$\{(\w+)\}", variable, text)

    def _located(self, place: str) -> str:
        if match := re.fullmatch(r"(https?://)([^/]*)(@.*)", place):
            scheme, login, rest = match.groups()
            return scheme + escaped_login(self._expanded(login)) + self._expanded(rest)
        place = self._expanded(place)
        if "://" in place:
            return as_url(place)
        folder = Path(os.path.abspath(self.path.parent / os.path.expanduser(place)))
        if not folder.exists():
            raise JaxmodError(f"{self.path} names the directory {folder}, which does not exist.")
        return as_url(str(folder))
