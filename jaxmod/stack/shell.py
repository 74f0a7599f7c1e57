"""An `Environment` as shell code, which builds on whatever values the shell has when the code runs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from jaxmod.errors import JaxmodError
from jaxmod.quoting import csh_quoted, fish_quoted, sh_quoted
from jaxmod.stack.environment import APPEND, FLAG, LOAD, PREPEND, SET, Operation

SHELLS = ("bash", "zsh", "sh", "fish", "tcsh", "csh")
_FILE_NOTE = "names a file, so it is left alone."


def _sh(operation: Operation) -> str:
    kind, name, value = operation._replace(value=sh_quoted(operation.value))
    if kind == SET:
        return f"export {name}={value}"
    if kind == PREPEND:
        return f'export {name}={value}"${{{name}:+:${name}}}"'
    if kind == APPEND:
        return f'export {name}="${{{name}:+${name}:}}"{value}'
    return (
        f'case "${{{name}-}}" in *[![:space:]]*) case "${{{name}%%-*}}" in *[![:space:]]*) '
        f'echo "{name} {_FILE_NOTE}" >&2 ;; *) export {name}="${name} "{value} ;; esac ;; '
        f"*) export {name}={value} ;; esac"
    )


def _fish(operation: Operation) -> str:
    kind, name, value = operation._replace(value=fish_quoted(operation.value))
    if kind == SET:
        return f"set -gx {name} {value}"
    if kind in (PREPEND, APPEND):
        both = f"{value} ${name}" if kind == PREPEND else f"${name} {value}"
        return f'if test -n "${name}"; set -gx {name} {both}; else; set -gx {name} {value}; end'
    return (
        f"if string match -qr '^\\s*[^\\s-]' -- \"${name}\"; echo '{name} {_FILE_NOTE}' >&2; "
        f'else; set -gx {name} (string trim -- "${name} "{value} | string collect); end'
    )


def _csh(operation: Operation) -> str:
    kind, name, value = operation._replace(value=csh_quoted(operation.value))
    if kind == SET:
        return f"setenv {name} {value}"
    old = f"${{{name}:q}}"
    both = {PREPEND: f"{value}:{old}", APPEND: f"{old}:{value}", FLAG: f"{old}' '{value}"}[kind]
    lines = [f"if (! $?{name}) setenv {name} ''", f"if (x{old} == x) then", f"  setenv {name} {value}"]
    if kind == FLAG:
        lines += [f"else if (x{old} !~ x-* && x{old} !~ x' '*-*) then", f"  echo '{name} {_FILE_NOTE}'"]
    return "\n".join([*lines, "else", f"  setenv {name} {both}", "endif"])


def shell_lines(operations: Iterable[Operation], shell: str = "sh") -> Iterator[str]:
    """For `sh`, `fish` or `csh`. The site's modules are left out: the stack's `cuda/` links to their files."""
    render = {"sh": _sh, "fish": _fish, "csh": _csh}[shell]
    return (render(operation) for operation in operations if operation.kind != LOAD)


def shell_assignments(values: Mapping[str, str], shell: str) -> str:
    """Commands that export `values` in one of SHELLS. Each ends in `;`, as csh's backquotes join the lines."""
    render = {"fish": _fish, "csh": _csh, "tcsh": _csh}.get(shell, _sh)
    lines = []
    for name, value in values.items():
        if render is _csh and "\n" in value:
            raise JaxmodError(f"{name} holds a line break, which {shell} cannot be given.", "Use `jaxmod run`.")
        lines.append(render(Operation(SET, name, value)) + ";")
    return "\n".join(lines)
