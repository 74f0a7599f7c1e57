"""Going into an `Environment` and out of it, with no modulefile. lmod/switch.sh does the work, for every shell."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Mapping

from jaxmod.errors import JaxmodError
from jaxmod.files import shipped
from jaxmod.process import MINUTE, run
from jaxmod.stack.environment import Operation
from jaxmod.stack.node_class import GPUS_DIRECTORY

SHELLS = ("bash", "zsh", "sh", "fish", "tcsh", "csh")
LEAVE = "leave"
WORD, WORD_IF_SET = "word", "word-if-set"
"""Operations that only a venv has. They add to a list of words; the second, only to one that the user has begun."""
RUNNER = ("/bin/bash", "--norc", "-pc")
"""bash, since a site's module may define functions in its syntax. With -p it does not read $BASH_ENV."""


def sh_functions(*more_files: str, **variables: str) -> str:
    """The text of switch.sh and of `more_files`, without comments, and with `variables` set for them."""
    lines = [f"_{name}={shlex.quote(value)}" for name, value in {"gpus": GPUS_DIRECTORY, **variables}.items()]
    for name in ("switch.sh", *more_files):
        text = (shipped("lmod") / name).read_text(encoding="utf-8")
        lines += [line for line in text.splitlines() if line and not line.lstrip().startswith("#")]
    return "\n".join([*lines, ""])


def as_arguments(operations: Iterable[Operation]) -> str:
    return shlex.join(word for operation in operations for word in operation)


def entering(operations: Iterable[Operation]) -> str:
    """The call that undoes the previous stack, loads the site's modules and takes these operations."""
    return f"enter {as_arguments(operations)}"


def commands_for(call: str, shell: str, environ: Mapping[str, str], module_program: str = "") -> tuple[str, str]:
    """What makes the changes of `call` in a shell that has `environ`, and the warnings for its user."""
    family = {"fish": "fish", "csh": "csh", "tcsh": "csh", "nul": "nul"}.get(shell, "sh")
    script = f"{sh_functions(program=module_program)}{call}\nreport {family}"
    done = run([*RUNNER, script], 10 * MINUTE, environ=environ)
    if done.returncode:
        raise JaxmodError(done.stderr.strip())
    return done.stdout, done.stderr


def changes_of(
    call: str, environ: Mapping[str, str], module_program: str = ""
) -> tuple[dict[str, str], list[str], str]:
    """The variables that `call` sets, those that it unsets, and its warnings."""
    output, warnings = commands_for(call, "nul", environ, module_program)
    items = [item.partition("=") for item in output.split("\0")[:-1]]
    values = {name: value for name, is_set, value in items if is_set and environ.get(name) != value}
    return values, sorted(name for name, is_set, _ in items if not is_set and name in environ), warnings
