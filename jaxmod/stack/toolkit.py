"""The CUDA under a stack, wherever it comes from, and the directory of links through which the stack sees it."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

LIBDEVICE = "nvvm/libdevice/libdevice.10.bc"
PTXAS = "bin/ptxas"
_SHARED_LIBRARY = re.compile(r".+\.so(\.\d+)*")


@dataclass(frozen=True)
class Toolkit:
    source: str
    """`wheels`, `site` or `spack`."""
    files: Mapping[str, str]
    """For each link under the stack's `cuda/`, such as `bin/ptxas` or `lib/libcudnn.so.8`, the file behind it."""
    versions: Mapping[str, str] = field(default_factory=dict)
    """By the catalog's component ids."""
    modules: tuple[str, ...] = ()
    """The site's modules that the stack's module loads, in order."""
    prefixes: tuple[str, ...] = ()
    stamp: str = ""
    """Changes when the files of an external CUDA do."""

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "modules": list(self.modules), "prefixes": list(self.prefixes)}

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Toolkit:
        return cls(
            record["source"],
            dict(record["files"]),
            dict(record["versions"]),
            tuple(record["modules"]),
            tuple(record["prefixes"]),
            record["stamp"],
        )


def stamp_of(files: Mapping[str, str]) -> str:
    """A digest of where the files lead and of their sizes, which is quick and survives a restore from backup."""
    import hashlib

    digest = hashlib.sha256()
    for link, path in sorted(files.items()):
        size = os.path.getsize(path) if os.path.exists(path) else None
        digest.update(f"{link} {os.path.basename(os.path.realpath(path))} {size}\n".encode())
    return digest.hexdigest()[:16]


def wheel_files(site_packages: Path) -> dict[str, str]:
    """The files of NVIDIA's wheels: under `nvidia/<component>` up to CUDA 12, and mostly `nvidia/cu13` from then."""
    nvidia = site_packages / "nvidia"
    files = {
        f"lib/{path.name}": path for path in sorted(nvidia.glob("*/lib/*")) if _SHARED_LIBRARY.fullmatch(path.name)
    }
    for link in (PTXAS, "bin/nvlink", "bin/fatbinary", LIBDEVICE):
        files.update((link, path) for path in sorted(nvidia.glob(f"*/{link}")))
    # Some libraries are opened by their bare names, which would otherwise find another CUDA's.
    for link, path in list(files.items()):
        if match := re.fullmatch(r"(lib/.+\.so)(\.\d+)+", link):
            files.setdefault(match[1], path)
    return {link: str(path) for link, path in files.items()}


def with_nccl_wheel(toolkit: Toolkit, site_packages: Path) -> Toolkit:
    """A site's CUDA that has no NCCL, with that of NVIDIA's wheel if the stack holds one."""
    nccl = {link: path for link, path in wheel_files(site_packages).items() if link.startswith("lib/libnccl.so")}
    files = {**toolkit.files, **nccl}
    return replace(toolkit, files=files, stamp=stamp_of(files)) if nccl else toolkit


def link_toolkit(prefix: Path, toolkit: Toolkit) -> None:
    """Make `prefix/cuda`. One directory on the library path costs a tenth of the system calls that ten do."""
    links = {f"cuda/{link}": target for link, target in toolkit.files.items()}
    # Mosaic GPU reads no variable to find libdevice, but one place that it tries is the prefix.
    if LIBDEVICE in toolkit.files:
        links[LIBDEVICE] = toolkit.files[LIBDEVICE]
    for link, target in links.items():
        path = prefix / link
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(os.path.relpath(target, path.parent) if Path(target).is_relative_to(prefix) else target)
