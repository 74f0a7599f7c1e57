"""From `--with` and `-r` to a list of named packages and a Project. Order and comments make no difference."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from jaxmod.catalog import Catalog
from jaxmod.errors import JaxmodError
from jaxmod.packages.project import Project, is_part_of_jax
from jaxmod.packages.pyproject import Pyproject
from jaxmod.packages.texts import EDITABLE, canonical, is_named, known_name, split_extras, typed_requirement
from jaxmod.sources import uv
from jaxmod.sources.config import Sources, default_index
from jaxmod.sources.urls import as_url, local_path, redact


class Requirements(NamedTuple):
    packages: tuple[str, ...] = ()
    project: Project = Project()


class _Reader:
    def __init__(self, catalog: Catalog, directory: Path, sources: Callable[[], Sources]) -> None:
        self._directory, self._sources = directory, sources
        self._cuda_wheels = {name for flavor in catalog.cuda_flavors for name in catalog.cuda_wheels(flavor)}
        self.packages: set[str] = set()
        self.constraints: set[str] = set()
        self.editable: set[str] = set()
        self.hashes: dict[str, frozenset[str]] = {}
        self.indexes: list[str] = []
        self.folders: list[str] = []
        self.python = SpecifierSet()

    def _read(self, path: Path, what: str) -> uv.RequirementsFile:
        with tempfile.TemporaryDirectory() as scratch:
            reader = uv.RequirementsReader(path, self._directory, Path(scratch))
            try:
                try:
                    names = reader.names(None)
                except uv.UvFailed:
                    names = reader.names(self._sources().uv_environ())
                return reader.read(names)
            except uv.UvFailed as failure:
                said = re.sub(r"(?:cause|Caused by): ", "", failure.message).replace(str(path), what)
                hint = ""
                if "git+" in said or failure.failed_source:
                    hint = (
                        "Write a directory or URL as `NAME @ PLACE`, so that jaxmod need not open it to learn the name."
                    )
                raise JaxmodError(f"Cannot read {what}: {said[:1000]}", hint) from None

    def add_file(self, path: Path, what: str) -> None:
        file = self._read(path, what)
        for text in file.requirements:
            # A frozen environment lists CUDA's wheels, but whether a stack has them depends on its flavor.
            if Requirement(text).name in self._cuda_wheels:
                self.constraints.add(canonical(text))
            else:
                self.packages.add(canonical(text))
        self.constraints.update(map(canonical, file.constraints))
        self.editable.update(file.editable)
        self.hashes.update({name: frozenset(hashes) for name, hashes in file.hashes.items()})
        indexes = [*file.options.get("extra-index-url", []), *file.options.get("index-url", [])]
        self.indexes += [as_url(index) for index in indexes if index.rstrip("/") != default_index()]
        for folder in file.options.get("find-links", []):
            beside = path.parent / folder
            if "://" not in folder:
                folder = str(beside if beside.exists() else self._directory / folder)
            self.folders.append(as_url(folder))

    def add_lines(self, lines: Iterable[str], what: str) -> None:
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".txt") as file:
            file.write("\n".join(lines))
            file.flush()
            self.add_file(Path(file.name), what)

    def add_typed(self, text: str, earlier: Sequence[str]) -> None:
        if is_named(text):
            self.packages.add(text)
            return
        url, extras = split_extras(text.removeprefix(EDITABLE))
        if name := known_name(url, earlier):
            self.packages.add(canonical(f"{name}{extras} @ {url}"))
        elif url.startswith("file:") and not local_path(url).exists():
            raise JaxmodError(f"There is no file or directory {local_path(url)}.")
        else:
            self.add_lines([text], redact(url))

    def add_pyproject(self, path: Path, extras: str, build: Sequence[str]) -> None:
        try:
            project = Pyproject(path)
            lines = project.lines(re.findall(r"[\w.-]+", extras))
            self.python &= SpecifierSet(project.requires_python)
        except (ValueError, TypeError, AttributeError) as error:
            raise JaxmodError(f"Cannot read {path}: {redact(str(error))}") from error
        if project.name in build:
            lines.append(f"{project.name}{extras} @ {path.parent.as_uri()}")
        self.add_lines(lines, str(path))

    def add_path(self, text: str, build: Sequence[str]) -> None:
        name, extras = split_extras(text)
        path = Path(os.path.abspath(self._directory / os.path.expanduser(name)))
        if path.is_dir():
            path = path / "pyproject.toml"
        if not path.is_file():
            raise JaxmodError(f"There is no file {path}.")
        wrong_kind = f"{path} is neither a requirements.txt nor a pyproject.toml."
        if path.name in ("setup.py", "setup.cfg"):
            raise JaxmodError(wrong_kind, f"Add the project itself: --with {path.parent} --build NAME")
        if path.suffix in (".yml", ".yaml", ".json") or path.name in ("uv.lock", "poetry.lock", "pylock.toml"):
            raise JaxmodError(wrong_kind, "Export it as a requirements.txt, and give that file to -r.")
        if path.suffix.lower() == ".toml":
            self.add_pyproject(path, extras, build)
        elif extras:
            raise JaxmodError(f"{path} cannot take {extras}: only a pyproject.toml has extras.")
        else:
            self.add_file(path, str(path))


def read_requirements(
    catalog: Catalog,
    texts: Iterable[str],
    files: Iterable[str],
    project: Project,
    sources: Callable[[], Sources],
    directory: Path = Path(),
    earlier: Sequence[str] = (),
) -> Requirements:
    """`project`, with what the texts and files add. `earlier` has the packages that the stack was last locked for."""
    directory = directory.absolute()
    reader = _Reader(catalog, directory, sources)
    for text in texts:
        reader.add_typed(typed_requirement(text, directory), earlier)
    for file in files:
        reader.add_path(file, project.build)
    of_jax = {text for text in reader.packages | reader.constraints if is_part_of_jax(Requirement(text).name)}
    project = replace(
        project,
        constraints=tuple(sorted(reader.constraints - of_jax)),
        requires_python=str(reader.python),
        jax=tuple(sorted(of_jax)),
        hashes=reader.hashes,
        editable=frozenset(reader.editable),
        indexes=tuple(reader.indexes),
        wheel_folders=tuple(reader.folders),
    )
    return Requirements(tuple(sorted(reader.packages - of_jax)), project)
