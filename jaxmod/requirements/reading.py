"""From `--with` and `-r` to a list of named packages and a Project. Order and comments make no difference."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from jaxmod.base.errors import JaxmodError
from jaxmod.base.files import parse_toml
from jaxmod.base.text import listed
from jaxmod.catalog import Catalog
from jaxmod.requirements.project import (
    EDITABLE,
    Project,
    canonical,
    is_named,
    is_part_of_jax,
    known_name,
    split_extras,
    typed_requirement,
    with_url,
)
from jaxmod.sources import uv
from jaxmod.sources.secrets import Secrets, Written, expanded, limited_text, variables_for_uv, written_in
from jaxmod.sources.settings import FileSources, NamedSources, Sources, default_index
from jaxmod.sources.urls import MASK, as_url, file_name, local_path, redact
from jaxmod.sources.uv_reader import RequirementsFile, RequirementsReader

# The dependencies in a pyproject.toml, as lines of a requirements file. uv has no command that lists them.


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


def _stated_hashes(written: Written, requirements: Iterable[str], what: str) -> dict[str, frozenset[str]]:
    """By package. A line with no name is known by the end of its path."""

    def last_part(url: str) -> str:
        return file_name(os.path.expandvars(split_extras(url.rstrip(";"))[0]).rstrip("/"))

    by_file = {last_part(each.url): each.name for each in map(Requirement, requirements) if each.url}
    stated: dict[str, frozenset[str]] = {}
    for line, hashes in written.hashes:
        place = re.split(r"\s+(?:--hash|;)|;\s", line.removeprefix(EDITABLE))[0].strip()
        start = re.match(r"([A-Za-z0-9][\w.-]*) *(?:\[.*?\] *)?(?:$|[@;(<>=!~])", place)
        is_a_file = not start or (place.endswith((".whl", ".tar.gz", ".zip")) and "@" not in start[0])
        name = canonicalize_name(start[1]) if start and not is_a_file else by_file.get(last_part(place))
        if name is None or "sha256" not in hashes:
            hint = "Write `NAME @ PLACE` or `NAME==VERSION`, and then `--hash=sha256:...`."
            raise JaxmodError(f"{what}: jaxmod cannot check the hash of {redact(place)[:200]}.", hint)
        stated[name] = stated.get(name, frozenset()) | hashes["sha256"]
    return stated


class _Reader:
    def __init__(self, catalog: Catalog, directory: Path, sources: Callable[[], Sources]) -> None:
        self._directory, self._sources = directory, sources
        self._cuda_wheels = {name for flavor in catalog.cuda_flavors for name in catalog.cuda_wheels(flavor)}
        self.packages: set[str] = set()
        self.constraints: set[str] = set()
        self.editable: set[str] = set()
        self.hashes: dict[str, frozenset[str]] = {}
        self.secrets = Secrets()
        self.files: dict[str, FileSources | None] = {}
        self.python = SpecifierSet()

    def _read(self, path: Path, what: str, urls: Sequence[str]) -> RequirementsFile:
        with tempfile.TemporaryDirectory() as scratch:
            reader = RequirementsReader(path, self._directory, Path(scratch), variables_for_uv(urls))
            try:
                try:
                    names = reader.names(None)
                except uv.UvFailed:
                    names = reader.names(self._sources().uv_environ())
                return reader.read(names)
            except uv.UvFailed as failure:
                # A variable that is not set is the likeliest cause, and this raises for it.
                expanded(" ".join(urls).replace("${PROJECT_ROOT}", ""))
                said = re.sub(r"(?:cause|Caused by): ", "", failure.message).replace(str(path), what)
                hint = ""
                if "git+" in said or failure.failed_source:
                    hint = (
                        "Write a directory or URL as `NAME @ PLACE`, so that jaxmod need not open it to learn the name."
                    )
                raise JaxmodError(f"Cannot read {what}: {said[:1000]}", hint) from None

    def _stored_place(self, place: str, beside: Path) -> str:
        """Of an index or a directory of wheels."""
        if place.startswith("${") and "://" in os.path.expandvars(place):
            return place
        if "://" not in place:
            place = os.path.expandvars(place)
            place = str(beside / place if (beside / place).exists() else self._directory / place)
        return self.secrets.index(as_url(place))

    def add_file(self, path: Path, what: str) -> FileSources | None:
        """Returns what a later run has to know of the file, if anything."""
        written = written_in(path)
        self.secrets.learn(written.urls)
        file = self._read(path, what, written.urls)
        requirements = [canonical(with_url(text, self.secrets.stored)) for text in file.requirements]
        constraints = [canonical(with_url(text, self.secrets.stored)) for text in file.constraints]
        for text in requirements:
            # A frozen environment lists CUDA's wheels, but whether a stack has them depends on its flavor.
            (self.constraints if Requirement(text).name in self._cuda_wheels else self.packages).add(text)
        self.constraints.update(constraints)
        self.editable.update(file.editable)
        self.hashes.update(_stated_hashes(written, [*requirements, *constraints], what))

        def places(*options: str) -> tuple[str, ...]:
            named = (place for option in options for place in file.options.get(option, []))
            return tuple(self._stored_place(each, path.parent) for each in named if each.rstrip("/") != default_index())

        named = FileSources(what, places("extra-index-url", "index-url"), places("find-links"))
        has_secrets = any(MASK in text for text in (*requirements, *constraints))
        return named if named.indexes or named.wheel_folders or has_secrets else None

    def add_lines(self, lines: Iterable[str], what: str) -> FileSources | None:
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".txt") as file:
            file.write("\n".join(lines))
            file.flush()
            return self.add_file(Path(file.name), what)

    def add_typed(self, text: str, earlier: Sequence[str]) -> None:
        if is_named(text):
            self.packages.add(with_url(text, self.secrets.package))
            return
        written, extras = split_extras(text.removeprefix(EDITABLE))
        url = self.secrets.package(written)
        if name := known_name(url, [with_url(each, self.secrets.stored) for each in earlier]):
            self.packages.add(canonical(f"{name}{extras} @ {url}"))
        elif url.startswith("file:") and not local_path(url).exists():
            raise JaxmodError(f"There is no file or directory {local_path(url)}.")
        else:
            self.add_lines([text], redact(url))

    def add_pyproject(self, path: Path, extras: str, build: Sequence[str]) -> FileSources | None:
        try:
            project = Pyproject(path)
            lines = project.lines(re.findall(r"[\w.-]+", extras))
            self.python &= SpecifierSet(project.requires_python)
        except (ValueError, TypeError, AttributeError) as error:
            raise JaxmodError(f"Cannot read {path}: {redact(str(error))}") from error
        if project.name in build:
            lines.append(f"{project.name}{extras} @ {path.parent.as_uri()}")
        return self.add_lines(lines, str(path))

    def add_path(self, text: str, build: Sequence[str]) -> None:
        name, extras = split_extras(text)
        path = Path(os.path.abspath(self._directory / os.path.expanduser(name)))
        if path.is_dir():
            path = path / "pyproject.toml"
        if "://" in name:
            raise JaxmodError(f"-r takes a file, and {redact(name)} is a URL.", "Download the file, and give its path.")
        if not path.is_file():
            raise JaxmodError(f"There is no file {path}.")
        wrong_kind = f"{path} is neither a requirements.txt nor a pyproject.toml."
        if path.name in ("setup.py", "setup.cfg"):
            raise JaxmodError(wrong_kind, f"Add the project itself: --with {path.parent} --build NAME")
        if path.suffix in (".yml", ".yaml", ".json") or path.name in ("uv.lock", "poetry.lock", "pylock.toml"):
            raise JaxmodError(wrong_kind, "Export it as a requirements.txt, and give that file to -r.")
        if path.suffix.lower() == ".toml":
            self.files[str(path)] = self.add_pyproject(path, extras, build)
        elif extras:
            raise JaxmodError(f"{path} cannot take {extras}: only a pyproject.toml has extras.")
        else:
            self.files[str(path)] = self.add_file(path, str(path))


def read_requirements(
    catalog: Catalog,
    project: Project,
    files: Iterable[str],
    sources: Callable[[], Sources],
    directory: Path = Path(),
    earlier: Sequence[str] = (),
) -> Project:
    """`project`, with its packages named, and with what the files add.

    `earlier` has the packages that the stack was last locked for.
    """
    directory = directory.absolute()
    reader = _Reader(catalog, directory, sources)
    for text in project.packages:
        reader.add_typed(typed_requirement(text, directory), earlier)
    for file in files:
        reader.add_path(file, project.build)
    of_jax = {text for text in reader.packages | reader.constraints if is_part_of_jax(Requirement(text).name)}
    return replace(
        project,
        packages=tuple(sorted(reader.packages - of_jax)),
        constraints=tuple(sorted(reader.constraints - of_jax)),
        requires_python=str(reader.python),
        jax=tuple(sorted(of_jax)),
        hashes=reader.hashes,
        editable=frozenset(reader.editable),
        named=NamedSources(tuple(filter(None, reader.files.values())), reader.secrets, tuple(reader.files)),
    )
