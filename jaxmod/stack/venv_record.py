"""The record that `jaxmod venv` leaves in a venv: which build of which stack it stands on."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from jaxmod.errors import JaxmodError
from jaxmod.files import Damaged, read_record
from jaxmod.stack.environment import PREPEND, SET, Environment, Operation

FORMAT = 1
RECORD = "jaxmod.json"


@dataclass(frozen=True)
class Venv:
    folder: Path
    stack: str
    root: Path
    prefix: Path
    operations: tuple[Operation, ...]
    """The stack's own."""

    @property
    def environment(self) -> Environment:
        own = (Operation(SET, "VIRTUAL_ENV", str(self.folder)), Operation(PREPEND, "PATH", f"{self.folder}/bin"))
        return Environment((*self.operations, *own))


def read_venv(folder: Path) -> Venv:
    try:
        record = read_record(folder / RECORD, FORMAT)
        operations = Environment.from_json(record["operations"]).operations
        return Venv(folder, str(record["stack"]), Path(record["root"]), Path(record["prefix"]), operations)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise JaxmodError(f"{folder} was not made by `jaxmod venv`.", "Make one with: jaxmod venv DIR") from error
    except (KeyError, TypeError) as error:
        raise Damaged(f"{folder / RECORD} is damaged: a value is missing or wrong ({error}).") from error
