"""The versions of CUDA, cuDNN and NCCL, as their own files give them."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from jaxmod.elf import needed_libraries
from jaxmod.process import MINUTE, run
from jaxmod.stack.toolkit import PTXAS
from jaxmod.toolkits.cache import cached
from jaxmod.toolkits.layout import Library, Place
from jaxmod.versions import Version

_DOTTED = r"(\d{1,2}\.\d{1,2}(?:\.\d{1,3}(?!\d))?)"
_HEADERS = {
    "libcudnn": (("cudnn_version.h", "cudnn.h"), ("CUDNN_MAJOR", "CUDNN_MINOR", "CUDNN_PATCHLEVEL")),
    "libnccl": (("nccl.h",), ("NCCL_MAJOR", "NCCL_MINOR", "NCCL_PATCH")),
}
_ASK_CUDNN = "import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).cudnnGetCudartVersion())"


def _text(path: str | Path) -> str:
    try:
        with open(path, errors="replace") as stream:
            return stream.read(1 << 19)
    except OSError:
        return ""


def _output(command: Sequence[str], library_path: str = "") -> str:
    environ = {"LD_LIBRARY_PATH": library_path} if library_path else {}
    return run(command, MINUTE, environ=environ).stdout


def _found(pattern: str, text: str) -> Version | None:
    match = re.search(pattern, text, re.ASCII)
    return Version(match[1]) if match else None


def _defined(header: str, *macros: str) -> list[int] | None:
    matches = [re.search(rf"#[ \t]*define[ \t]+{macro}[ \t]+(\d{{1,8}})\b", header, re.ASCII) for macro in macros]
    return [int(match[1]) for match in matches if match] if all(matches) else None


def _unpacked(number: int) -> Version:
    return Version.of(number // 1000, number % 1000 // 10)


def _declared(folder: str) -> Version | None:
    """From version.json or version.txt. No other file tells 12.4.1 from 12.4.0."""
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        return _found(f"^{_DOTTED}", json.loads(_text(f"{folder}/version.json"))["cuda"]["version"])
    return _found(f"CUDA Version {_DOTTED}", _text(f"{folder}/version.txt"))


def ptxas_version(path: str) -> Version | None:
    def ask() -> tuple[str, list[str]]:
        return _output([path, "--version"]), [path]

    return _found(f", V{_DOTTED}", cached("ptxas", path, ask))


def cuda_version(place: Place) -> Version | None:
    runtime = place.libraries.get("libcudart")

    def sources() -> Iterator[Version | None]:
        named = runtime and runtime.version
        for declared in map(_declared, place.folders):
            # An installer that was run over an older one can leave the old version file behind.
            yield declared if declared and (not named or named[:2] == declared[:2]) else None
        yield named.cut(3) if named else None
        for folder in place.folders:
            number = _defined(_text(f"{folder}/include/cuda_runtime_api.h"), "CUDART_VERSION")
            yield _unpacked(number[0]) if number else None
        yield ptxas_version(place.programs[PTXAS]) if PTXAS in place.programs else None
        yield soname_version(runtime).cut(1) if runtime else None

    return next(filter(None, sources()), None)


def soname_version(library: Library) -> Version:
    return Version(library.path.rpartition(".so.")[2])


def library_version(family: str, library: Library) -> Version:
    """Of cuDNN or NCCL: from the name of its file, else from its header, else only the major of its soname."""
    if library.version:
        return library.version
    soname, (headers, macros) = soname_version(library), _HEADERS[family]
    for folder in list(Path(library.path).parents)[1:3]:
        for header in headers:
            numbers = _defined(_text(folder / "include" / header), *macros)
            if numbers and numbers[0] == soname[0]:
                return Version.of(*numbers)
    return soname


def _asked(library: Library) -> Version | None:
    """In another process, since cuDNN aborts where one of its parts does not load."""
    folders = [os.path.dirname(library.path), os.environ.get("LD_LIBRARY_PATH", "")]
    answer = _output([sys.executable, "-I", "-S", "-c", _ASK_CUDNN, library.path], ":".join(filter(None, folders)))
    return _unpacked(int(answer)) if re.fullmatch(r"[1-9]\d{3,4}\n", answer) else None


def _linked(library: Library) -> Version | None:
    needed = " ".join(name for path in set(library.links.values()) for name in needed_libraries(path))
    return _found(r"libcu(?:dart|blas(?:Lt)?)\.so\.(1[1-9]|[2-9]\d)\b", needed)


def built_for(family: str, library: Library) -> Version | None:
    """The CUDA that a cuDNN or NCCL was built for, where it says so or its links to CUDA's libraries show it."""
    ways: list[Callable[[Library], Version | None]] = [_asked, _linked] if family == "libcudnn" else [_linked]

    def work() -> tuple[str, list[str]]:
        return str(next(filter(None, (way(library) for way in ways)), "")), list(library.links.values())

    answer = cached("built-for", library.path, work)
    return Version(answer) if answer else None
