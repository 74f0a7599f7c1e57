"""The Python interpreters of this machine."""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from jaxmod.errors import JaxmodError
from jaxmod.permissions import closed_to_others
from jaxmod.process import MINUTE, run, without
from jaxmod.versions import Version

# Runs in the candidate, which may be as old as 3.6.
_DESCRIBE = """
import json, os, platform, sys, sysconfig
broken = []
for name in ("ctypes", "zlib", "ssl", "bz2", "lzma", "sqlite3"):
    try:
        __import__(name)
    except ImportError:
        broken.append(name)
with open("/proc/self/maps") as maps:
    mapped = {os.path.dirname(line.split(None, 5)[-1].strip()) for line in maps if ".so" in line}
base = sys.executable
if sys.prefix != sys.base_prefix:
    base = os.path.join(sys.base_prefix, "bin", "python" + sysconfig.get_config_var("LDVERSION"))
    base = base if os.path.exists(base) else os.path.realpath(sys.executable)
print(json.dumps({
    "path": os.path.realpath(base), "version": "%d.%d.%d" % sys.version_info[:3], "broken": broken,
    "kind": platform.python_implementation(), "threaded": bool(sysconfig.get_config_var("Py_GIL_DISABLED")),
    "libraries": [
        folder for folder in os.environ.get("LD_LIBRARY_PATH", "").split(":")
        if os.path.isabs(folder) and os.path.realpath(folder) in mapped
    ],
}))
"""


@dataclass(frozen=True)
class Interpreter:
    """A CPython installation, never a venv."""

    path: str
    """Empty for one that is only on the machine which a stack is being locked for."""
    version: Version
    free_threaded: bool = False
    library_path: tuple[str, ...] = ()
    """Directories without which it does not run, as for a Python that a site's module provides."""

    @property
    def series(self) -> str:
        """What a wheel is built for: `3.12`, or `3.13t`."""
        return f"{self.version.cut(2)}{'t' if self.free_threaded else ''}"

    def environ(self) -> dict[str, str]:
        """The variables that it needs to start."""
        return {"LD_LIBRARY_PATH": ":".join(self.library_path)} if self.library_path else {}

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "version": str(self.version), "library_path": list(self.library_path)}

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Interpreter:
        return cls(record["path"], Version(record["version"]), record["free_threaded"], tuple(record["library_path"]))


class _Facts(NamedTuple):
    """What _DESCRIBE prints."""

    path: str
    version: str
    kind: str
    threaded: bool
    broken: list[str]
    libraries: list[str]


def _describe(command: str, library_path: str) -> _Facts | None:
    environ = without(os.environ, "PYTHON", "LD_")
    if library_path:
        environ["LD_LIBRARY_PATH"] = library_path
    done = run([command, "-I", "-c", _DESCRIBE], MINUTE, environ=environ)
    try:
        return _Facts(**json.loads(done.stdout.splitlines()[-1]))
    except (ValueError, IndexError, TypeError):
        return None


def inspect_python(command: str, library_path: tuple[str, ...] = ()) -> Interpreter:
    """The interpreter behind a path, a command name or a version such as `3.12`."""
    if re.fullmatch(r"3\.\d+t?", command):
        for interpreter in find_pythons():
            if interpreter.series == command:
                return interpreter
        raise JaxmodError(f"There is no Python {command} on this machine.", install_hint(command))
    program = shutil.which(os.path.expanduser(command))
    if program is None:
        raise JaxmodError(f"There is no Python at {command}.", "Give the path of a python3 program, or a version.")
    facts = _describe(program, "")
    libraries = ":".join(library_path) or os.environ.get("LD_LIBRARY_PATH", "")
    if libraries and (facts is None or facts.broken):
        with_libraries = _describe(program, libraries)
        if with_libraries and (facts is None or with_libraries.broken != facts.broken):
            facts = with_libraries
    if facts is None or facts.kind != "CPython":
        raise JaxmodError(f"{command} does not run as CPython 3.", "If it comes from a module, load that first.")
    if lacking := {"ctypes", "zlib"}.intersection(facts.broken):
        raise JaxmodError(f"{command} was built without {min(lacking)}, which JAX needs.", "Use another Python.")
    return Interpreter(facts.path, Version(facts.version), facts.threaded, tuple(dict.fromkeys(facts.libraries)))


def install_hint(series: str) -> str:
    return f"Load a module that has one, or run `uv python install {series}`; then name it with --python."


def _folders() -> Iterator[Path]:
    # pyenv's shims are slow to start and answer by the current directory, so its versions are listed directly.
    yield from (Path(entry) for entry in os.get_exec_path() if os.path.isabs(entry) and not entry.endswith("/shims"))
    yield from (Path(sys.base_prefix, "bin"), Path("/usr/bin"), Path("/usr/local/bin"))
    data = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    for collection in (
        os.environ.get("UV_PYTHON_INSTALL_DIR") or f"{data}/uv/python",
        f"{os.environ.get('PYENV_ROOT') or '~/.pyenv'}/versions",
    ):
        yield from sorted(Path(os.path.expanduser(collection)).glob("*/bin"), reverse=True)


def find_pythons() -> Iterator[Interpreter]:
    """Every working Python, lazily: first those that all users can run, and otherwise in the order of PATH."""
    programs: dict[str, None] = {}
    for folder in _folders():
        try:
            names = [name for name in os.listdir(folder) if re.fullmatch(r"python3(\.\d+t?)?", name)]
        except OSError:
            continue
        for name in sorted(names, key=lambda name: [-int(number) for number in re.findall(r"\d+", name)]):
            programs[os.path.realpath(folder / name)] = None
    seen = set()
    for program in sorted(programs, key=lambda program: closed_to_others(program) is not None):
        try:
            interpreter = inspect_python(program)
        except JaxmodError:
            continue
        if interpreter.path not in seen:
            seen.add(interpreter.path)
            yield interpreter


def series_of(python: str | None, inspect: Callable[[str], Interpreter] = inspect_python) -> str | None:
    """The version behind a path, a command or a version. If that Python does not run, its name may still tell."""
    if not python:
        return None
    if not re.fullmatch(r"3\.\d+t?", python):
        with suppress(JaxmodError):
            return inspect(python).series
    match = re.search(r"(?:^|python)(3\.\d{1,2}t?)$", python)
    return match[1] if match else None
