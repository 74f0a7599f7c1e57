"""Questions to the catalog. Each table is parsed when it is first asked for."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from jaxmod.catalog.facts import Architecture, Build, Component, Gpu, Issue, Platform, Release
from jaxmod.errors import JaxmodError
from jaxmod.text import did_you_mean
from jaxmod.versions import Version, parse_range, release_of

_CAPABILITY = re.compile(r"(?:sm|compute|cc)?[_-]?(?:(\d{1,2})\.(\d)|(\d{1,2})(\d)[af]?)", re.ASCII)


def _optional(text: str | None) -> Version | None:
    return Version(text) if text else None


def _capabilities(text: str) -> tuple[Version, ...]:
    return tuple(map(Version, text.split()))


def _build(jaxlib: Version, flavor: str, row: Mapping[str, Any], source: str) -> Build:
    platforms = {
        arch: Platform(tuple(wheel["python"].split()), Version(wheel["glibc"]), _optional(wheel.get("nvidia_glibc")))
        for arch, wheel in row["platforms"].items()
    }
    if flavor == "cpu":
        return Build(jaxlib, flavor, platforms, source)
    return Build(
        jaxlib,
        flavor,
        platforms,
        source,
        local=row.get("local", ""),
        cuda=parse_range(row["cuda"]),
        built_cuda=Version(row["built_cuda"]),
        built_cudnn=Version(row["built_cudnn"]),
        sass=_capabilities(row["sass"]),
        ptx=_optional(row.get("ptx")),
        requires=row.get("requires", {}),
        period=row.get("period", {}),
    )


def release_from(jax: str, row: Mapping[str, Any]) -> Release:
    """A release from its entry in releases.yaml or in an overlay."""
    jaxlib = Version(row["jaxlib"])
    return Release(
        jax=Version(jax),
        date=row["date"],
        jaxlib=jaxlib,
        jaxlib_min=Version(row["jaxlib_min"]),
        source=row["source"],
        yanked=row.get("yanked") == "true",
        period=row.get("period", {}),
        builds=tuple(_build(jaxlib, flavor, build, row["source"]) for flavor, build in row.get("builds", {}).items()),
    )


class Catalog:
    """`tables` holds the YAML files by their names, with every scalar as text."""

    def __init__(self, tables: Mapping[str, Any]) -> None:
        self.tables = tables

    @cached_property
    def releases(self) -> dict[Version, Release]:
        """The releases since CUDA became a plugin, newest first."""
        found = [release_from(jax, row) for jax, row in self.tables["releases"]["releases"].items()]
        return {release.jax: release for release in sorted(found, key=lambda release: release.jax, reverse=True)}

    @cached_property
    def all_releases(self) -> dict[Version, Release]:
        """Those and the older ones, newest first."""
        legacy = self.tables["legacy"]["jax"]
        older = [release_from(jax, {**row, "source": legacy["source"]}) for jax, row in legacy["releases"].items()]
        return self.releases | {release.jax: release for release in reversed(older)}

    def release(self, jax: Version) -> Release | None:
        return self.releases.get(jax) or self.all_releases.get(jax)

    @cached_property
    def _legacy_builds(self) -> dict[Version, list[Build]]:
        legacy = self.tables["legacy"]
        builds: dict[Version, list[Build]] = {}
        for jaxlib in map(Version, legacy["jaxlib"].split()):
            platform, kernels = (
                next(row for row in legacy[table] if parse_range(row["jaxlib"]).admits(jaxlib))
                for table in ("platforms", "kernels")
            )
            shared = {**kernels, "platforms": {"x86_64": platform}}
            builds[jaxlib] = [
                _build(jaxlib, f"cuda{Version(row['built_cuda'])[0]}", {**shared, **row}, row["source"])
                for row in legacy["wheels"]
                if parse_range(row["jaxlib"]).admits(jaxlib)
            ]
            if jaxlib not in self.releases:
                builds[jaxlib].append(_build(jaxlib, "cpu", shared, platform["source"]))
        return builds

    @property
    def first_tagged_jaxlib(self) -> Version:
        """Before this, a monolithic wheel's CUDA was only in the name of its folder."""
        return Version(self.tables["legacy"]["first_tagged_jaxlib"])

    def builds(self, jaxlib: Version) -> tuple[Build, ...]:
        """Every build of a jaxlib: those on the index, then the monolithic ones."""
        release = self.releases.get(jaxlib)
        listed = release.builds if release and release.jaxlib == jaxlib else ()
        return (*listed, *self._legacy_builds.get(jaxlib, ()))

    @cached_property
    def components(self) -> dict[str, Component]:
        return {
            name: Component(
                name, row["title"], row["wheels"], row.get("library"), row.get("version_call"), row.get("plugin_call")
            )
            for name, row in self.tables["cuda"]["components"].items()
        }

    def distribution(self, component: str, flavor: str) -> str | None:
        """The wheel that holds a component. A CUDA newer than the catalog is taken to follow the newest naming."""
        if component not in self.components:
            return component
        names = self.components[component].distributions
        if flavor != "cpu" and int(flavor[4:]) > int(max(names)[4:]):
            return names[max(names)].replace(f"-cu{max(names)[4:]}", f"-cu{flavor[4:]}")
        return names.get(flavor)

    def versions_in(self, packages: Mapping[str, str], flavor: str) -> dict[str, Version]:
        """The components among some distributions, by the names that the rules know them by."""
        names = (*self.components, *(issue.component for issue in self.issues))
        held = {name: self.distribution(name, flavor) for name in names}
        return {name: release_of(packages[wheel]) for name, wheel in held.items() if wheel and wheel in packages}

    @cached_property
    def toolkit_drivers(self) -> dict[Version, Version]:
        """The driver that came with each CUDA toolkit, oldest first."""
        return {Version(cuda): Version(driver) for cuda, driver in self.tables["cuda"]["toolkits"]["drivers"].items()}

    @cached_property
    def _branches(self) -> dict[Version, int]:
        return {cuda.cut(2): driver[0] for cuda, driver in self.toolkit_drivers.items()}

    def driver_branch(self, cuda: Version) -> Version | None:
        """The first driver branch that supports all of a CUDA release: 535 for 12.2."""
        branch = self._branches.get(Version.of(*(*cuda, 0)[:2]))
        return None if branch is None else Version.of(branch)

    def cuda_of_driver(self, driver: Version) -> Version | None:
        """The CUDA version that nvidia-smi shows for a driver; None for a driver outside the table."""
        if driver[0] > max(self._branches.values()):
            return None
        return max((cuda for cuda, branch in self._branches.items() if branch <= driver[0]), default=None)

    def oldest_driver(self, cuda: Version) -> Version | None:
        """The oldest driver under which programs built with a CUDA release start at all."""
        floors = self.tables["cuda"]["minor_compatibility"]["drivers"]
        floor = floors.get(str(cuda.cut(2))) or floors.get(str(cuda[0]))
        if floor:
            return Version(floor)
        return next((driver for known, driver in self.toolkit_drivers.items() if known[:2] == cuda[:2]), None)

    def source(self, table: str) -> str:
        """Where a table of cuda.yaml comes from."""
        return str(self.tables["cuda"][table]["source"])

    @cached_property
    def architectures(self) -> dict[Version, Architecture]:
        return {
            Version(capability): Architecture(
                Version(capability),
                row["name"],
                parse_range(row["cuda"]),
                parse_range(row.get("cudnn", "")),
                _optional(row.get("first_jaxlib")),
                row["source"],
            )
            for capability, row in self.tables["gpus"]["architectures"].items()
        }

    @cached_property
    def gpus(self) -> dict[str, Gpu]:
        """The models, by each of their names in lower case and without punctuation."""
        models = {}
        for capability, row in self.tables["gpus"]["architectures"].items():
            for model in row["models"]:
                names = model.split(" = ")
                models.update({re.sub(r"\W", "", name.lower()): Gpu(names[0], Version(capability)) for name in names})
        return models

    def find_gpu(self, text: str) -> Gpu | None:
        """The GPU that nvidia-smi, Slurm or a person means: `NVIDIA A100-SXM4-80GB`, `gpu:a100:4`, `sm_80`, `8.0`."""
        spelled = text.strip().lower()[:200]
        if (match := _CAPABILITY.fullmatch(spelled)) and spelled not in self.gpus:
            major, minor = match[1] or match[3], match[2] or match[4]
            return Gpu(f"sm_{major}{minor}", Version.of(int(major), int(minor))) if int(major) >= 3 else None
        words = re.findall(r"[a-z0-9]+", re.sub("nvidia|geforce|tesla", " ", spelled))
        runs = ("".join(words[start:end]) for start in range(len(words)) for end in range(start + 1, start + 5))
        return self.gpus.get(max((run for run in runs if run in self.gpus), key=len, default=""))

    def gpu(self, text: str) -> Gpu:
        if gpu := self.find_gpu(text):
            return gpu
        hint = did_you_mean(text, {gpu.name for gpu in self.gpus.values()})
        raise JaxmodError(
            f"{text!r} is not an NVIDIA GPU that jaxmod knows.",
            f"{hint} A compute capability, such as 8.0 or sm_80, always works.".strip(),
        )

    @cached_property
    def issues(self) -> tuple[Issue, ...]:
        return tuple(
            Issue(
                row["id"],
                row["severity"],
                {key: parse_range(text) for key, text in row["when"].items()},
                row["component"],
                parse_range(row["allowed"]),
                row["message"],
                row["source"],
            )
            for row in self.tables["issues"]["issues"]
        )

    def behaviour(self, name: str, jaxlib: Version) -> Mapping[str, str] | None:
        """The row of a table under `behaviours` in issues.yaml that applies to a jaxlib."""
        for row in self.tables["issues"]["behaviours"][name]:
            if parse_range(row["jaxlib"]).admits(jaxlib):
                return dict(row)
        return None
