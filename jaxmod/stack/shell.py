"""An `Environment` as shell code, which builds on whatever values the shell has when the code runs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from jaxmod.errors import JaxmodError
from jaxmod.quoting import csh_quoted, fish_quoted, sh_quoted
from jaxmod.stack import node_class
from jaxmod.stack.environment import (
    APPEND,
    END,
    EXPAND_FLAG,
    EXPAND_SET,
    FLAG,
    OTHERWISE,
    PREPEND,
    REFERENCE,
    SET,
    WHEN,
    Environment,
    Operation,
    left_unset,
)

SHELLS = ("bash", "zsh", "sh", "fish", "tcsh", "csh")
_FILE_NOTE = "names a file, so it is left alone."


def _sh(kind: str, name: str, value: str) -> str:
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


def _fish(kind: str, name: str, value: str) -> str:
    if kind == SET:
        return f"set -gx {name} {value}"
    if kind in (PREPEND, APPEND):
        both = f"{value} ${name}" if kind == PREPEND else f"${name} {value}"
        return f'if test -n "${name}"; set -gx {name} {both}; else; set -gx {name} {value}; end'
    return (
        f"if string match -qr '^\\s*[^\\s-]' -- \"${name}\"; echo '{name} {_FILE_NOTE}' >&2; "
        f'else if string match -qr \'\\S\' -- "${name}"; set -gx {name} "${name} "{value}; '
        f"else; set -gx {name} {value}; end"
    )


def _csh(kind: str, name: str, value: str) -> str:
    if kind == SET:
        return f"setenv {name} {value}"
    old = f"${{{name}:q}}"
    both = {PREPEND: f"{value}:{old}", APPEND: f"{old}:{value}", FLAG: f"{old}' '{value}"}[kind]
    lines = [f"if (! $?{name}) setenv {name} ''", f"if (x{old} == x) then", f"  setenv {name} {value}"]
    if kind == FLAG:
        lines += [f"else if (x{old} !~ x-* && x{old} !~ x' '*-*) then", f"  echo '{name} {_FILE_NOTE}'"]
    return "\n".join([*lines, "else", f"  setenv {name} {both}", "endif"])


class _Syntax(NamedTuple):
    quoted: Callable[[str], str]
    change: Callable[[str, str, str], str]
    """From an operation's kind, its name and its quoted value."""
    start: str
    otherwise_if: str
    end: str
    is_set: str
    equals: str
    contains: str
    assign: str
    output_of: str
    say: str
    forget: str


_SYNTAX = {
    "sh": _Syntax(
        quoted=sh_quoted,
        change=_sh,
        start="if {}; then",
        otherwise_if="elif {}; then",
        end="fi",
        is_set='[ -n "${{{}-}}" ]',
        equals='[ "${}" = {} ]',
        contains='[ "${{{0}#*{1}}}" != "${0}" ]',
        assign="{}={}",
        output_of='"$({})"',
        say="echo {} >&2",
        forget="unset {}",
    ),
    "fish": _Syntax(
        quoted=fish_quoted,
        change=_fish,
        start="if {}",
        otherwise_if="else if {}",
        end="end",
        is_set='test -n "${}"',
        equals='test "${}" = {}',
        contains="string match -q '*'{1}'*' \"${0}\"",
        assign="set {} {}",
        output_of="({})",
        say="echo {} >&2",
        forget="set -e {}",
    ),
    "csh": _Syntax(
        quoted=csh_quoted,
        change=_csh,
        start="if ({}) then",
        otherwise_if="else if ({}) then",
        end="endif",
        is_set='"`printenv {}`" != ""',
        equals='"${}" == {}',
        contains='"${0}" =~ *{1}*',
        assign="set {} = {}",
        output_of='"`{}`"',
        say="echo {}",
        forget="unset {}",
    ),
}


def _expanding(syntax: _Syntax, operation: Operation) -> list[str]:
    # The pieces alternate between plain text and the name of a variable.
    pieces = REFERENCE.split(operation.value)
    value = "".join(f'"${piece}"' if number % 2 else syntax.quoted(piece) for number, piece in enumerate(pieces))
    lines = [syntax.change(operation.kind.removeprefix("expand-"), operation.name, value)]
    for variable in pieces[1::2]:
        warning = syntax.say.format(syntax.quoted(left_unset(operation, variable)))
        lines = [syntax.start.format(syntax.is_set.format(variable)), *lines, "else", warning, syntax.end]
    return lines


def _finding_the_class(syntax: _Syntax, patterns: Iterable[tuple[str, str]]) -> Iterator[str]:
    models = f"grep -rhs --include=information ^Model: {node_class.GPUS_DIRECTORY}"
    in_words = f"{models} | sed 1q | tr '[:upper:]' '[:lower:]' | tr -cs '[:alnum:]' ' '"
    yield syntax.assign.format("_jaxmod_gpu", syntax.output_of.format(f"{in_words} || true"))
    yield syntax.assign.format("_jaxmod_class", "''")
    yield syntax.start.format(syntax.is_set.format(node_class.CLASS_VARIABLE))
    yield syntax.assign.format("_jaxmod_class", f'"${node_class.CLASS_VARIABLE}"')
    for pattern, name in patterns:
        yield syntax.otherwise_if.format(syntax.contains.format("_jaxmod_gpu", syntax.quoted(pattern)))
        yield syntax.assign.format("_jaxmod_class", syntax.quoted(name))
    yield syntax.end


def shell_lines(operations: Iterable[Operation], shell: str = "sh") -> Iterator[str]:
    """For `sh`, `fish` or `csh`. The site's modules are left to `shell_modules`."""
    syntax, environment = _SYNTAX[shell], Environment(tuple(operations))
    for operation in environment.operations:
        kind, name, value = operation
        if kind == WHEN:
            is_here = syntax.equals.format("_jaxmod_class", syntax.quoted(name))
            if name == environment.node_classes[0]:
                yield from _finding_the_class(syntax, environment.gpu_patterns)
                yield syntax.start.format(is_here)
            else:
                yield syntax.otherwise_if.format(is_here)
        elif kind == OTHERWISE:
            # sh takes no empty branch.
            yield from ("else", "true")
        elif kind == END:
            yield from (syntax.end, syntax.forget.format("_jaxmod_gpu"), syntax.forget.format("_jaxmod_class"))
        elif kind in (EXPAND_SET, EXPAND_FLAG):
            yield from _expanding(syntax, operation)
        elif kind in (SET, PREPEND, APPEND, FLAG):
            yield syntax.change(kind, name, syntax.quoted(value))


def shell_assignments(values: Mapping[str, str], shell: str, unset: Iterable[str] = ()) -> str:
    """Commands that export `values` in one of SHELLS. Each ends in `;`, as csh's backquotes join the lines."""
    family = {"fish": "fish", "csh": "csh", "tcsh": "csh"}.get(shell, "sh")
    syntax, lines = _SYNTAX[family], []
    for name, value in values.items():
        if family == "csh" and "\n" in value:
            raise JaxmodError(f"Cannot set {name} in {shell}: its value has a line break.", "Use `jaxmod run`.")
        lines.append(syntax.change(SET, name, syntax.quoted(value)) + ";")
    for name in unset:
        lines.append(f"unsetenv {name};" if family == "csh" else syntax.forget.format(name) + ";")
    return "\n".join(lines)
