"""What the rules judge: a combination of software, on some nodes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from jaxmod.catalog import Flavor, Gpu
from jaxmod.errors import JaxmodError
from jaxmod.text import did_you_mean, listed
from jaxmod.versions import Version

_ARCH_NAMES = {"x86_64": "x86_64", "x86-64": "x86_64", "amd64": "x86_64", "aarch64": "aarch64", "arm64": "aarch64"}


class Cpu(NamedTuple):
    target: str
    arch: str
    avx: bool | None = None


def read_cpu(text: str) -> Cpu:
    """An architecture, such as `aarch64`, or one of archspec's targets, such as `zen3`."""
    name = text.strip().lower()
    if name in _ARCH_NAMES:
        return Cpu(_ARCH_NAMES[name], _ARCH_NAMES[name])
    from archspec.cpu import TARGETS

    target = TARGETS.get(name.replace("-", "_"))
    if target is None:
        hint = did_you_mean(name, TARGETS) or "Give x86_64, aarch64, or the target that `jaxmod detect` prints."
        raise JaxmodError(f"{text!r} is not a CPU target.", hint)
    return Cpu(target.name, target.family.name, "avx" in target)


class Node(NamedTuple):
    """A class of nodes. What is None is not known, and is not judged."""

    name: str = ""
    gpu: Gpu | None = None
    driver: Version | None = None
    cpu: Cpu | None = None
    glibc: Version | None = None
    gpu_count: int | None = None

    def describe(self) -> str:
        """`A100, driver 550.54.15`."""
        words = []
        if self.gpu:
            words.append(self.gpu.name)
        if self.driver:
            words.append(f"driver {self.driver}")
        return ", ".join(words)

    def to_json(self) -> dict[str, Any]:
        record = {
            "name": self.name or None,
            "gpu": self.gpu and self.gpu.name,
            "capability": self.gpu and str(self.gpu.capability),
            "gpu_count": self.gpu_count,
            "driver": self.driver and str(self.driver),
            "target": self.cpu and self.cpu.target,
            "arch": self.cpu and self.cpu.arch,
            "avx": self.cpu and self.cpu.avx,
            "glibc": self.glibc and str(self.glibc),
        }
        return {key: value for key, value in record.items() if value is not None}

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Node:
        return cls(
            name=record.get("name", ""),
            gpu=Gpu(record["gpu"], Version(record["capability"])) if "gpu" in record else None,
            driver=Version(record["driver"]) if "driver" in record else None,
            cpu=Cpu(record["target"], record["arch"], record.get("avx")) if "arch" in record else None,
            glibc=Version(record["glibc"]) if "glibc" in record else None,
            gpu_count=record.get("gpu_count"),
        )


def describe_nodes(nodes: Iterable[Node]) -> str:
    return "; ".join(dict.fromkeys(filter(None, (node.describe() for node in nodes))))


class ForwardCompat(NamedTuple):
    """NVIDIA's cuda-compat: the libcuda of a newer driver, which runs on the kernel modules of some older ones."""

    driver: Version
    branches: tuple[int, ...]

    def to_json(self) -> dict[str, Any]:
        return {"driver": str(self.driver), "branches": list(self.branches)}

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> ForwardCompat:
        return cls(Version(record["driver"]), tuple(record["branches"]))


class Combination(NamedTuple):
    """Some software. What is None or missing is free to be chosen."""

    jax: Version | None = None
    jaxlib: Version | None = None
    flavor: Flavor | None = None
    local: str = ""
    """The tag of a monolithic jaxlib, such as `cuda11.cudnn82`."""
    python: str | None = None
    """A series, such as `3.12` or `3.13t`."""
    versions: Mapping[str, Version] = {}
    """By the catalog's component ids (cuda, cudnn, ptxas, ...), and `plugin`, `numpy` and `scipy`."""
    from_wheels: bool = False
    """Whether it is to be installed from the package index alone, CUDA included."""
    compat: ForwardCompat | None = None


def node_class_named(classes: Sequence[Node], name: str, hint: str = "") -> Node:
    """Case does not matter. `hint` says what to do where there are no classes at all."""
    for node in classes:
        if node.name.lower() == name.strip().lower():
            return node
    if classes:
        names = list(dict.fromkeys(node.name for node in classes))
        hint = did_you_mean(name, names, 1) or f"The classes are {listed(names)}."
    raise JaxmodError(f"There is no node class {name[:60]!r}.", hint)
