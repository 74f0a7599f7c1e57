"""What a project asks for, besides the packages to add."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from jaxmod.catalog import CPU, Flavor
from jaxmod.errors import JaxmodError
from jaxmod.sources.named import NamedSources
from jaxmod.sources.urls import redact

NO_CUTOFF = "none"
STORED_KEYS = ("constraints", "build", "published_before", "requires_python")


def is_part_of_jax(name: str) -> bool:
    return name in ("jax", "jaxlib") or Flavor.of_plugin(name) is not None


def applying(requirements: Iterable[str], python: str, arch: str) -> list[Requirement]:
    """The requirements whose markers are true on Linux, for this Python and architecture."""
    version = python.removesuffix("t")
    platform = {"python_version": ".".join(version.split(".")[:2]), "python_full_version": version, "extra": ""}
    platform |= {"platform_machine": arch, "sys_platform": "linux", "platform_system": "Linux"}
    parsed = map(Requirement, requirements)
    return [each for each in parsed if each.marker is None or each.marker.evaluate(platform)]


def is_exact(requirement: Requirement) -> bool:
    pins = (each for each in requirement.specifier if each.operator in ("==", "==="))
    return bool(requirement.url) or any("*" not in pin.version for pin in pins)


def specifier_of(name: str, requirements: Iterable[Requirement]) -> SpecifierSet:
    """All that `requirements` say of one package's version."""
    specifier = SpecifierSet()
    for requirement in requirements:
        if requirement.name == name:
            specifier &= requirement.specifier
    return specifier


def read_date(text: str) -> str:
    """A value of `published_before`."""
    if text.strip().lower() == NO_CUTOFF:
        return NO_CUTOFF
    with suppress(ValueError):
        if re.fullmatch(r"2\d{3}-\d\d-\d\d", text.strip()):
            return str(datetime.date.fromisoformat(text.strip()))
    raise JaxmodError(f"{text[:60]!r} is not a date.", "Write it as in 2026-09-01, or give `none` for no cut-off.")


def read_build_name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?", text, re.ASCII):
        hint = "--build and `build` take only a name. Give the version, directory or URL with --with or `with`."
        raise JaxmodError(f"{redact(text)[:100]!r} is not the name of a package to build.", hint)
    return canonicalize_name(text)


def _flavors_in(requirement: Requirement) -> list[Flavor]:
    """`jax[cuda12_pip]`, `jaxlib==0.4.23+cuda12.cudnn89` and `jax-cuda12-plugin` each name one."""
    words = " ".join([requirement.name, *sorted(requirement.extras), str(requirement.specifier)])
    flavors = [Flavor(text) for text in re.findall(r"cuda\d\d", words)]
    return flavors or ([CPU] if CPU in requirement.extras else [])


@dataclass(frozen=True)
class Project:
    constraints: tuple[str, ...] = ()
    """Bounds on packages, which count only if something needs the package."""
    build: tuple[str, ...] = ()
    """The packages that come from source."""
    published_before: str = ""
    requires_python: str = ""
    jax: tuple[str, ...] = ()
    """The requirements on jax, jaxlib and the plugin. They choose the stack, and add no packages to it."""
    hashes: Mapping[str, frozenset[str]] = field(default_factory=dict)
    editable: frozenset[str] = frozenset()
    named: NamedSources = field(default_factory=NamedSources)

    def to_json(self) -> dict[str, Any]:
        """The part that decides whether a lock holds. Empty values are left out."""
        values = (list(self.constraints), list(self.build), self.published_before, self.requires_python)
        return {key: value for key, value in zip(STORED_KEYS, values, strict=True) if value}

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Project:
        return cls(
            constraints=tuple(record.get("constraints", ())),
            build=tuple(record.get("build", ())),
            published_before=record.get("published_before", ""),
            requires_python=record.get("requires_python", ""),
            named=NamedSources.from_json(record),
        )

    def cutoff(self, usual: str) -> str | None:
        """The last day whose uploads count."""
        if self.published_before == NO_CUTOFF:
            return None
        if self.published_before:
            return str(datetime.date.fromisoformat(self.published_before) - datetime.timedelta(days=1))
        return usual

    def flavor(self, python: str, arch: str) -> Flavor | None:
        """A GPU flavor wins, since `jax[cpu]` asks for nothing that a GPU stack lacks."""
        flavors = [flavor for each in applying(self.jax, python, arch) for flavor in _flavors_in(each)]
        return max(flavors, key=lambda flavor: flavor.series or 0, default=None)

    def allows_python(self, python: str) -> bool:
        return SpecifierSet(self.requires_python).contains(python)

    def objections(self, jax: object, jaxlib: object, python: str, arch: str) -> list[str]:
        """The requirements that rule a release out."""
        found = []
        for requirement in applying(self.jax, python, arch):
            public = SpecifierSet(re.sub(r"\+[\w.]+", "", str(requirement.specifier)))
            if not public.contains(str(jax if requirement.name == "jax" else jaxlib)):
                found.append(f"{requirement.name}{requirement.specifier}")
        return found


def given_project(build: Iterable[str], published_before: str | None) -> Project:
    """From the options of a command."""
    date = "" if published_before is None else read_date(published_before)
    return Project(build=tuple(sorted(set(map(read_build_name, build)))), published_before=date)
