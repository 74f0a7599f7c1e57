"""The record that `jaxmod venv` leaves in a venv: which build of which stack it stands on."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from jaxmod.errors import JaxmodError
from jaxmod.files import Damaged, keys_on_disk, read_record
from jaxmod.stack.environment import PREPEND, SET, Environment, Operation
from jaxmod.stack.in_venv import RECORD as RECORD
from jaxmod.stack.in_venv import Place

FORMAT = 1
IN_VENV = "_jaxmod_venv"
"""The name of a venv's copy of the package `in_venv`. A venv from a376973 or before has none, and cannot follow."""


@dataclass(frozen=True)
class Venv:
    folder: Path
    stack: str
    root: Path
    prefix: Path
    operations: tuple[Operation, ...]
    """The stack's own."""
    packages: Mapping[str, str] = field(default_factory=dict)
    """The stack's versions. They are recorded, since the build may be gone when they are compared with the next."""

    @property
    def own_operations(self) -> tuple[Operation, ...]:
        return Operation(SET, "VIRTUAL_ENV", str(self.folder)), Operation(PREPEND, "PATH", f"{self.folder}/bin")


def read_venv(folder: Path) -> Venv:
    """With the build that the venv's Python would take now, which may be a later one than the record has."""
    from jaxmod.stack.in_venv.following import decide

    try:
        record = read_record(folder / RECORD, FORMAT)
        for copy in folder.glob(f"lib/*/site-packages/{IN_VENV}"):
            record |= decide(Place(str(copy.parent)))[1]._asdict()
        operations = Environment.from_json(record["operations"]).operations
        prefix = Path(record["prefix"])
        packages = record.get("packages") or keys_on_disk(prefix / "receipt.json").get("packages", {})
        return Venv(folder, str(record["stack"]), Path(record["root"]), prefix, operations, packages)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise JaxmodError(f"{folder} was not made by `jaxmod venv`.", "Make one with: jaxmod venv DIR") from error
    except (KeyError, TypeError) as error:
        raise Damaged(f"{folder / RECORD} is damaged: a value is missing or wrong ({error}).") from error
