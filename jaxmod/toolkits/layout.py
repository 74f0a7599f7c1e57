"""Where CUDA's files are under a prefix: NVIDIA's runfile, Spack, EasyBuild, conda, Debian and the HPC SDK."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from jaxmod.catalog import load_catalog
from jaxmod.stack.toolkit import LIBDEVICE, PTXAS
from jaxmod.versions import Version

_MACHINE = os.uname().machine
_TARGETS = {"aarch64": ("aarch64", "sbsa")}.get(_MACHINE, (_MACHINE,))
"""What NVIDIA calls this architecture under targets/."""
_LIBRARY_FOLDERS = (
    "lib64",
    "lib",
    *(f"targets/{target}-linux/lib" for target in _TARGETS),
    "extras/CUPTI/lib64",
    "extras/CUPTI/lib",
    f"lib/{_MACHINE}-linux-gnu",
    "",
)
_PROGRAMS = {
    PTXAS: (PTXAS,),
    "bin/nvlink": ("bin/nvlink",),
    "bin/fatbinary": ("bin/fatbinary",),
    LIBDEVICE: (LIBDEVICE, "lib/libdevice.10.bc", "lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc"),
}
_LIBRARY = re.compile(r"(lib(?:cu|nv|nccl)[\w-]*)\.so((?:\.\d{1,8}){0,5})", re.ASCII)
_INSIDE = re.compile(
    r"(/extras/CUPTI|/targets/[^/]+|/nvvm|/stubs)?(/bin|/lib(64)?(/stubs|/pkgconfig|/cmake)?|/include|/libdevice)?$"
)
_HOST = ("", "/", "/usr", "/usr/local")


class Library(NamedTuple):
    links: dict[str, str]
    """As in a Toolkit's `files`."""
    path: str
    version: Version | None
    """From the name of the file itself, if that says more than a soname does."""


class Place(NamedTuple):
    """What one prefix holds."""

    prefix: str
    folders: tuple[str, ...]
    """The prefix, or the parts of an HPC SDK."""
    programs: dict[str, str]
    libraries: dict[str, Library]

    @property
    def is_toolkit(self) -> bool:
        return PTXAS in self.programs or "libcudart" in self.libraries


@cache
def _library_files() -> Mapping[str, str]:
    return load_catalog().library_files


def _listed(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def prefixes_among(folders: Iterable[str]) -> list[str]:
    """The prefixes behind the directories that a module sets. The host's own are left out, as other nodes lack them."""
    prefixes = (_INSIDE.sub("", folder, count=1) for folder in folders if "stubs" not in folder.split("/"))
    return [prefix for prefix in dict.fromkeys(prefixes) if prefix not in _HOST]


def _sdk_toolkit(cuda: str) -> str | None:
    """In the HPC SDK's `cuda` directory, the version that its `bin` leads to, or else the newest."""
    versions = [name for name in _listed(cuda) if re.fullmatch(r"\d\d\.\d{1,2}", name, re.ASCII)]
    default = os.path.basename(os.path.dirname(os.path.realpath(f"{cuda}/bin")))
    if not versions:
        return None
    return f"{cuda}/{default if default in versions else max(versions, key=Version)}"


def _parts(prefix: str) -> tuple[str, ...]:
    """The HPC SDK keeps the math libraries and NCCL beside its toolkits, in a directory for each CUDA version."""
    in_sdk = _sdk_toolkit(prefix) if os.path.basename(prefix) == "cuda" else _sdk_toolkit(f"{prefix}/cuda")
    toolkit = in_sdk or prefix
    for spelling in (toolkit, os.path.realpath(toolkit)):
        sdk, version = os.path.dirname(os.path.dirname(spelling)), os.path.basename(spelling)
        if os.path.basename(os.path.dirname(spelling)) == "cuda" and os.path.isdir(f"{sdk}/math_libs/{version}"):
            return (toolkit, f"{sdk}/math_libs/{version}", f"{sdk}/comm_libs/{version}/nccl")
    # cuDNN's archives up to 8.2 unpack into a directory named cuda.
    return (toolkit,) if in_sdk else (prefix, f"{prefix}/cuda")


def _numbers(path: str) -> Version | None:
    match = _LIBRARY.fullmatch(os.path.basename(path))
    return Version(match[2][1:]) if match and match[2] else None


def _library(folder: str, stem: str, names: Sequence[str], major: int | None = None) -> Library | None:
    """One version of a library: that of `major`, else the one that its bare name leads to, else the newest."""
    paths = [f"{folder}/{name}" for name in names if name.startswith(f"{stem}.so.")]
    real = {path: os.path.realpath(path) for path in paths if os.path.isfile(path)}
    versions = {path: _numbers(path) or Version("0") for path in real if "stubs" not in real[path].split("/")[-3:]}
    if not versions:
        return None
    default = os.path.realpath(f"{folder}/{stem}.so")
    # CUPTI's file is numbered by year, and its soname by CUDA version. The soname is preferred.
    best = max(
        versions, key=lambda x: (versions[x][0] < 1000, versions[x][0] == major, real[x] == default, versions[x])
    )
    same = sorted((path for path in versions if versions[path][0] == versions[best][0]), key=len)
    sonames = {os.path.basename(path): path for path in same if len(versions[path]) < 3}
    sonames = sonames or {f"{stem}.so.{versions[best][0]}": best}
    path = next(iter(sonames.values()))
    # Where links were copied as files, the full version is only in the name of another file of the same size.
    twins = [each for each in same if os.path.getsize(each) == os.path.getsize(path)]
    version = next((found for found in map(_numbers, [real[path], *twins]) if found and len(found) > 2), None)
    links = {f"lib/{name}": target for name, target in {**sonames, f"{stem}.so": path}.items()}
    return Library(links, path, version)


def _libraries(folder: str) -> Iterator[tuple[str, Library]]:
    matches = list(filter(None, map(_LIBRARY.fullmatch, _listed(folder))))
    names, stems = [match[0] for match in matches], list(dict.fromkeys(match[1] for match in matches))
    for family, pattern in _library_files().items():
        main = _library(folder, family, names) if family in stems else None
        if main is None:
            continue
        major = (_numbers(main.path) or (0,))[0]
        for stem in stems:
            part = stem != family and re.fullmatch(pattern, stem) and _library(folder, stem, names, major)
            if part and (family != "libcudnn" or (_numbers(part.path) or (0,))[0] == major):
                main.links.update(part.links)
            elif stem.startswith("libnvperf") and family == "libcupti" and os.path.isfile(f"{folder}/{stem}.so"):
                main.links[f"lib/{stem}.so"] = f"{folder}/{stem}.so"
        yield family, main


def place_at(prefix: str) -> Place:
    folders = tuple(folder for folder in _parts(prefix) if os.path.isdir(folder))
    programs: dict[str, str] = {}
    libraries: dict[str, Library] = {}
    for folder in folders:
        for link, places in _PROGRAMS.items():
            for place in places:
                if os.path.isfile(f"{folder}/{place}"):
                    programs.setdefault(link, f"{folder}/{place}")
        for inner in _LIBRARY_FOLDERS:
            for family, library in _libraries(os.path.normpath(f"{folder}/{inner}")):
                libraries.setdefault(family, library)
    return Place(prefix, folders, programs, libraries)


def places_in(prefixes: Iterable[str]) -> list[Place]:
    """The prefixes that hold some part of CUDA."""
    return [place for place in map(place_at, dict.fromkeys(prefixes)) if place.programs or place.libraries]
