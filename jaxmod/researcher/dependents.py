"""This user's venvs and kernels, so that jaxmod can say which of them stop working when a prefix is deleted."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from jaxmod.errors import JaxmodError
from jaxmod.files import user_folder, write_user_file
from jaxmod.modules.kernels import SPEC, StoredKernel, read_kernel
from jaxmod.stack.venv_record import RECORD, read_venv


class Dependents(NamedTuple):
    venvs: list[Path]
    kernels: list[str]


def _data_folder() -> Path:
    return user_folder("XDG_DATA_HOME", "~/.local/share")


def kernels_folder() -> Path:
    named = os.environ.get("JUPYTER_DATA_DIR")
    return Path(named or _data_folder().with_name("jupyter")).absolute() / "kernels"


def helper_venvs() -> Path:
    """The directory of the venvs that hold ipykernel for stacks that lack it."""
    return _data_folder() / "venvs"


def active_venv() -> Path | None:
    """The venv that is active in this shell, if `jaxmod venv` made it."""
    active = os.environ.get("VIRTUAL_ENV")
    if active and os.path.exists(Path(active, RECORD)):
        return Path(active)
    return None


def note_venv(folder: Path) -> None:
    """One file for each venv, so that runs on several hosts need no lock."""
    name = hashlib.sha256(bytes(folder)).hexdigest()[:16]
    with suppress(OSError):
        write_user_file(_data_folder() / "venv-paths" / name, bytes(folder))


def _kernels() -> dict[str, StoredKernel]:
    found = {path.parent.name: read_kernel(path) for path in sorted(kernels_folder().glob(f"*/{SPEC}"))}
    return {name: kernel for name, kernel in found.items() if kernel}


def kernels_of_venv(folder: Path) -> list[str]:
    return [name for name, kernel in _kernels().items() if kernel.python == f"{folder}/bin/python"]


def _possible_venvs() -> Iterator[Path]:
    for note in sorted(_data_folder().glob("venv-paths/[0-9a-f]*")):
        with suppress(OSError):
            yield Path(os.fsdecode(note.read_bytes()))
    # The first release kept no notes, and a venv may have been moved, so search the likely places too.
    yield from (Path(kernel.python).parent.parent for kernel in _kernels().values())
    if active := active_venv():
        yield active
    for directory, pattern in ((Path.home(), "*"), (Path.home(), "*/*"), (Path(), "*"), (helper_venvs(), "*")):
        with suppress(OSError):
            yield from sorted(record.parent.absolute() for record in directory.glob(f"{pattern}/{RECORD}"))


def dependents_of(prefixes: Collection[Path]) -> Dependents:
    going = {os.path.realpath(prefix) for prefix in prefixes}
    if not going:
        return Dependents([], [])
    venvs = []
    for folder in dict.fromkeys(_possible_venvs()):
        with suppress(JaxmodError, OSError):
            # A venv that follows its stack to the published build needs no earlier one.
            if os.path.realpath(read_venv(folder).prefix) in going:
                venvs.append(folder)
    kernels = []
    for name, kernel in _kernels().items():
        environment = Path(kernel.python).parent.parent
        named = re.findall(r"JAXMOD_PREFIX[= ]'?(/[^'\s]+)", kernel.script)
        if environment in venvs or not going.isdisjoint(map(os.path.realpath, named)):
            kernels.append(name)
    # The venv under a stack's kernel is jaxmod's own, and matters only through that kernel.
    return Dependents([folder for folder in venvs if folder.parent != helper_venvs()], kernels)
