"""What `doctor` and `explain` both report, and the causes that they share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jaxmod.base.text import wrapped
from jaxmod.catalog.store import read_table
from jaxmod.match.limits import INCOMPATIBLE


class Finding(NamedTuple):
    id: str
    message: str
    fix: str
    severity: str = INCOMPATIBLE
    tell: str = ""
    """How to know whether this is the cause, where the evidence allows others too."""
    evidence: str = ""
    file: str = ""
    line: int | None = None
    command: str = ""
    """The fix as a shell command, where there is one."""
    minor: bool = False
    """True for a note: it may slow a job down or matter later, but it is not a failure."""
    package: str = ""
    """The distribution whose code failed."""
    name: str = ""
    """The name in JAX that the failing code did not find."""
    requirements: tuple[str, ...] = ()
    """What pip must install to fix the fault."""
    removals: tuple[str, ...] = ()
    """What pip must uninstall first."""
    steps: tuple[str, ...] = ()
    """The commands that fix the fault by changing only the shell's environment."""

    def to_json(self) -> dict[str, Any]:
        in_the_command = ("requirements", "removals", "steps")
        return {key: value for key, value in self._asdict().items() if value and key not in in_the_command}


class Remedy(NamedTuple):
    commands: list[str]
    """In sh syntax."""
    changes: list[str]
    """What they change beyond the fault itself, or why there are none."""


ON_THE_CPU = (
    "To try a script without a GPU, run `JAX_PLATFORMS=cpu python script.py`. "
    "Do not export JAX_PLATFORMS: sbatch would copy it into your jobs."
)


@cache
def table(name: str) -> dict[str, Any]:
    return read_table(Path(__file__).with_name("data") / f"{name}.yaml")


def finding_for(cause: str, message: str = "", fix: str = "", **details: Any) -> Finding:
    """The message, fix and severity default to those of causes.yaml."""
    row = table("causes")["causes"][cause]
    return Finding(
        cause,
        message or row["message"],
        fix or row["fix"],
        **{"severity": row.get("severity", INCOMPATIBLE), **details},
    )


def removals_of(findings: Iterable[Finding]) -> list[str]:
    return sorted({name for finding in findings for name in finding.removals})


def in_lines(findings: Sequence[Finding]) -> Iterator[str]:
    shown = None
    for number, finding in enumerate(findings, 1):
        yield wrapped(f"{number}. {finding.message} [{finding.id}]", 0, 3)
        if finding.evidence and (finding.file, finding.evidence) != shown:
            place = f"{finding.file}:{finding.line}" if finding.line else "Seen"
            yield f"   {place}: {finding.evidence}"
            shown = (finding.file, finding.evidence)
        if finding.tell:
            yield wrapped(f"To confirm: {finding.tell}", 3, 2)
        yield wrapped(f"Fix: {finding.fix}", 3, 2)
        yield ""
