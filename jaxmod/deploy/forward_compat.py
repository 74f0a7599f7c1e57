"""NVIDIA's cuda-compat, where a site supplies it: which libcuda a stack gets, and the drivers that it runs on."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from jaxmod.catalog import CPU
from jaxmod.deploy.wanted import WantedStack
from jaxmod.elf import library_directories, section_data
from jaxmod.errors import JaxmodError
from jaxmod.match.subject import ForwardCompat
from jaxmod.modules.index import Entry
from jaxmod.quoting import check_safe
from jaxmod.versions import Version

_LIBRARY = "libcuda.so.1"
_SUBDIRECTORIES = (".", "compat", "cuda-compat", "lib64", "lib")


def _read(library: Path) -> ForwardCompat | None:
    """The library's note lists the driver branches as JSON, and its full name gives its own driver."""
    note = re.search(rb"\{.*\}", section_data(library, ".note.cuda.fwd_compatibility"), re.DOTALL)
    if note is None:
        return None
    try:
        branches = tuple(sorted(map(int, json.loads(note[0])["driver"])))
        named = re.search(r"\.so\.(\d{3}(?:\.\d+)+)$", os.path.realpath(library))
        return ForwardCompat(Version(named[1]) if named else Version.of(branches[-1]), branches)
    except (ValueError, KeyError, TypeError, IndexError) as error:
        raise JaxmodError(f"Cannot read the list of supported drivers in {library}.") from error


def _first_library(directories: Iterable[str | Path]) -> Path | None:
    libraries = (Path(os.path.normpath(directory), _LIBRARY) for directory in directories)
    return next(filter(Path.is_file, libraries), None)


def compat_in(directory: str) -> dict[str, Any]:
    """The value of `Options.compat` for the cuda-compat in `directory`."""
    library = _first_library(Path(directory, name) for name in _SUBDIRECTORIES)
    compat = library and _read(library)
    if not (library and compat):
        hint = f"Give the directory that contains cuda-compat's {_LIBRARY}, such as /usr/local/cuda/compat."
        raise JaxmodError(f"{directory} does not hold cuda-compat.", hint)
    check_safe(library.parent, "The directory of cuda-compat")
    return {**compat.to_json(), "libraries": str(library.parent)}


def compat_from(environ: Mapping[str, str]) -> dict[str, Any]:
    """The value of `Options.compat` for the modules that are loaded in `environ`. Empty if none is cuda-compat."""
    library = _first_library(library_directories(environ))
    compat = library and _read(library)
    return compat.to_json() if compat else {}


def compat_of(
    stack: WantedStack, entry: Entry | None, with_its_modules: Callable[[], Mapping[str, str] | None], elsewhere: bool
) -> dict[str, Any]:
    """Any module in `depends_on` may provide cuda-compat. Off the cluster, the published `entry` supplies the value."""
    directory = stack.options.compat_directory
    named = directory or stack.compat_module
    if stack.name.flavor == CPU and named:
        raise JaxmodError(f"{stack.name} uses no CUDA, so it cannot use cuda-compat.", "Leave cuda-compat out.")
    if stack.name.flavor == CPU or not (named or stack.options.depends_on):
        return {}
    if directory and (os.path.isdir(directory) or not elsewhere):
        return compat_in(directory)
    environ = None if directory else with_its_modules()
    published = entry.options.get("compat", {}) if entry else {}
    compat = published if environ is None else compat_from(environ)
    if named and not compat:
        hint = "Run this on the cluster, and check that the module puts a libcuda.so.1 on LD_LIBRARY_PATH."
        raise JaxmodError(f"{named} does not provide cuda-compat on this machine.", hint)
    return compat
