"""The dependencies in a pyproject.toml, as lines of a requirements file. uv has no command that lists them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from jaxmod.errors import JaxmodError
from jaxmod.sources.written import limited_text
from jaxmod.text import listed
from jaxmod.toml import parse_toml


class Pyproject:
    def __init__(self, path: Path) -> None:
        self.path = path
        table = parse_toml(limited_text(path))
        self._project, self._tools = table.get("project", {}), table.get("tool", {})
        self.name = str(canonicalize_name(self._project.get("name", "")))
        self.requires_python = str(self._project.get("requires-python", ""))
        extras = self._project.get("optional-dependencies", {})
        self._extras = {str(canonicalize_name(extra)): texts for extra, texts in extras.items()}
        sources = self._tools.get("uv", {}).get("sources", {})
        self._sources = {str(canonicalize_name(name)): source for name, source in sources.items()}

    def _unlisted(self, what: str) -> JaxmodError:
        name = self.name or "NAME"
        hint = f"Add the project itself, so that jaxmod builds it: --with {self.path.parent} --build {name}"
        return JaxmodError(f"{self.path} does not list its {what} under [project].", hint)

    def _place(self, name: str, source: Mapping[str, Any]) -> str | None:
        """None for a package from an index."""
        subdirectory = f"#subdirectory={source['subdirectory']}" if "subdirectory" in source else ""
        if "git" in source:
            reference = source.get("rev") or source.get("tag") or source.get("branch")
            return f"git+{source['git']}{f'@{reference}' if reference else ''}{subdirectory}"
        if "url" in source:
            return f"{source['url']}{subdirectory}"
        if "path" in source:
            return Path(os.path.abspath(self.path.parent / source["path"])).as_uri()
        if "workspace" in source:
            raise self._unlisted(f"source of {name}")
        return None

    def _from_its_source(self, requirement: Requirement) -> Iterator[str]:
        """Apply [tool.uv.sources]. The same name on the index may be someone else's package."""
        sources = self._sources.get(canonicalize_name(requirement.name), {})
        for source in sources if isinstance(sources, list) else [sources]:
            place = self._place(requirement.name, source)
            markers = [f"({marker})" for marker in (requirement.marker, source.get("marker")) if marker]
            extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
            where = f" @ {place}" if place else str(requirement.specifier)
            if requirement.url:
                where = f" @ {requirement.url}"
            yield requirement.name + extras + where + (f" ; {' and '.join(markers)}" if markers else "")

    def _expanded(self, texts: Iterable[str], done: set[str]) -> Iterator[str]:
        for requirement in map(Requirement, texts):
            if canonicalize_name(requirement.name) == self.name:
                yield from self._of_extras(requirement.extras, done)
            else:
                yield from self._from_its_source(requirement)

    def _of_extras(self, extras: Iterable[str], done: set[str]) -> Iterator[str]:
        for extra in sorted(set(map(str, map(canonicalize_name, extras))) - done):
            if "optional-dependencies" in self._project.get("dynamic", ()):
                raise self._unlisted("extras")
            if extra not in self._extras:
                hint = f"Choose from {listed(self._extras)}." if self._extras else ""
                raise JaxmodError(f"{self.path} has no extra {extra!r}.", hint)
            done.add(extra)
            yield from self._expanded(self._extras[extra], done)

    def _dependencies(self) -> Iterator[str]:
        if self._project and "dependencies" not in self._project.get("dynamic", ()):
            yield from self._expanded(self._project.get("dependencies", ()), set())
            return
        files = self._tools.get("setuptools", {}).get("dynamic", {}).get("dependencies", {}).get("file")
        if not files:
            raise self._unlisted("dependencies")
        if isinstance(files, str):
            files = [files]
        for file in files:
            yield f"-r {self.path.parent / file}"

    def lines(self, extras: Iterable[str]) -> list[str]:
        return [*self._dependencies(), *self._of_extras(extras, set())]
