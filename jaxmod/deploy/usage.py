"""Which prefixes and managed Pythons the processes of this host run from, as far as this user can see."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from jaxmod.errors import JaxmodError
from jaxmod.files import is_same_path, keys_on_disk
from jaxmod.stack.tree import Tree
from jaxmod.stack.venv_record import RECORD, read_venv
from jaxmod.text import counted

_PREFIX_PATH = re.compile(r"/[\w/.+@=,-]*/jax(?:mod)?-[\w.-]+-[0-9a-f]{12}", re.ASCII)
_PYTHON_PATH = re.compile(r"/[\w/.+@=,-]*/pythons/cpython-[\w.+-]+", re.ASCII)


class Usage(NamedTuple):
    processes: dict[str, set[str]]
    """Those that use each prefix or Python, by the name of its directory."""
    unseen: list[str]
    """Notes for the user about processes that could not be inspected."""


def _read(path: Path) -> str:
    return os.fsdecode(path.read_bytes())


def _venv_prefixes(arguments: list[str], cwd: str, environ: dict[str, str]) -> Iterator[str]:
    """A venv's bin/python needs no activation, so its path may be the only sign of the stack under it."""
    program = arguments[0]
    if "/" not in program and "PATH" in environ:
        program = shutil.which(program, path=environ["PATH"]) or ""
    # After the interpreter comes the script, which may be one of the venv's commands.
    for word in (program, *arguments[1:2]):
        path = Path(cwd, word)
        if path.is_absolute() and path.parent.name == "bin":
            yield str(keys_on_disk(path.parents[1] / RECORD).get("prefix", ""))
            # The venv may have followed its module to another build, before or after this process started.
            with suppress(JaxmodError, OSError):
                yield str(read_venv(path.parents[1]).prefix)


def _traces(process: Path) -> tuple[list[str], bool]:
    """The texts in which a process may name its prefix, and whether all could be read.

    Anyone can read a command line. Only its own user and root can read the rest.
    """
    command = _read(process / "cmdline")
    if not command:
        return [], True  # It is a kernel thread, or has ended.
    texts, cwd, environ, complete = [command], "", {}, True
    try:
        cwd = os.readlink(process / "cwd")
        variables = _read(process / "environ").split("\0")
        environ = dict(variable.partition("=")[::2] for variable in variables)
        texts += [cwd, *variables, _read(process / "maps")]
    except PermissionError:
        complete = False
    arguments = command.split("\0")
    texts += [os.path.normpath(os.path.join(cwd, word)) for word in arguments[:2] if cwd and "/" in word]
    return [*texts, *_venv_prefixes(arguments, cwd, environ)], complete


def _describe(process: Path) -> str:
    """Its arguments may hold a secret, so only the program is named."""
    if process.name == str(os.getpid()):
        return "the shell of this command"
    return f"process {process.name} ({_read(process / 'comm').strip()!r})"


def prefixes_in_use(tree: Tree) -> Usage:
    paths: dict[str, set[str]] = {}
    closed = 0
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            texts, complete = _traces(process)
            text = "\0".join(texts)
            for path in {*_PREFIX_PATH.findall(text), *(_PYTHON_PATH.findall(text) if "/pythons/" in text else ())}:
                paths.setdefault(path, set()).add(_describe(process))
            if not complete:
                closed += 1
    unseen = ["Jobs on other hosts cannot be seen, so only the grace period protects them."]
    if closed:
        unseen.append(
            f"For {counted(closed, 'process', 'processes')} of other users, jaxmod could read only the command line. "
            "It cannot tell which stack they use if they were started as plain `python`."
        )
    if not os.access("/proc/1/cmdline", os.R_OK):
        unseen.append("This host hides the processes of other users.")
    processes: dict[str, set[str]] = {}
    for path, users in paths.items():
        if tree.holds(path) or is_same_path(os.path.dirname(path), tree.pythons):
            processes.setdefault(os.path.basename(path), set()).update(users)
    return Usage(processes, unseen)
