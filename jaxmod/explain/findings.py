"""What `doctor` and `explain` both report, and the causes that they share."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jaxmod.base.text import csh_quoted, fish_quoted, wrapped
from jaxmod.catalog.store import read_table
from jaxmod.match.limits import INCOMPATIBLE

RUN, SET, PREPEND, UNSET, UNLOAD, ACTIVATE, EVAL = "run", "set", "prepend", "unset", "unload", "activate", "eval"
_SYNTAX = {
    # For sh, csh and fish.
    RUN: ("{words}",) * 3,
    SET: ("export {name}={words}", "setenv {name} {words}", "set -gx {name} {words}"),
    PREPEND: ('export {name}={words}:"${name}"', 'setenv {name} {words}:"${name}"', 'set -gx {name} {words}:"${name}"'),
    UNSET: ("unset {name}", "unsetenv {name}", "set -e {name}"),
    UNLOAD: ("module unload {words}",) * 3,
    ACTIVATE: ("source {words}", "source {words}.csh", "source {words}.fish"),
    EVAL: ('eval "$({words})"', 'eval "`{words}`"', "{words} | source"),
}


class Command(NamedTuple):
    """One line of a cure, for any shell."""

    kind: str
    words: tuple[str, ...] = ()
    variable: str = ""

    def text(self, shell: str = "sh") -> str:
        """`shell` is a name or a path, as in $SHELL."""
        family = {"csh": 1, "tcsh": 1, "fish": 2}.get(Path(shell).name, 0)
        quoted = (shlex.quote, csh_quoted, fish_quoted)[family]
        words = (word if shlex.quote(word) == word else quoted(word) for word in self.words)
        return _SYNTAX[self.kind][family].format(name=self.variable, words=" ".join(words))


def running(*words: object) -> Command:
    return Command(RUN, tuple(map(str, words)))


def setting(variable: str, value: str = "") -> Command:
    """With no value, the variable is unset."""
    return Command(SET, (value,), variable) if value else Command(UNSET, (), variable)


def first_on_path(directory: str) -> Command:
    return Command(PREPEND, (directory,), "PATH")


def activation(venv: str | Path) -> Command:
    return Command(ACTIVATE, (f"{venv}/bin/activate",))


def in_one_line(commands: Iterable[Command]) -> str:
    return "; ".join(command.text() for command in commands)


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
    steps: tuple[Command, ...] = ()
    """The commands that fix the fault by changing only the shell's environment."""

    def cured_by(self, *steps: Command) -> Finding:
        return self._replace(steps=steps, command=in_one_line(steps))

    def to_json(self) -> dict[str, Any]:
        in_the_command = ("requirements", "removals", "steps")
        return {key: value for key, value in self._asdict().items() if value and key not in in_the_command}


class Remedy(NamedTuple):
    commands: list[Command]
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
