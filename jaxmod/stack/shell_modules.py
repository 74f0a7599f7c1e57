"""Shell code that loads the site's modules under a stack, for `activate` and kernels, and unloads them again.

It calls the module system's program, since the `module` function is missing in many shells that are not interactive.
A module that the user has loaded already is neither loaded nor unloaded. A stack's module may also depend on the
modules that `activate` loaded. So `deactivate` unloads the stack's module first, and loads it again at the end.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from jaxmod.quoting import csh_quoted, fish_quoted, sh_quoted
from jaxmod.stack.environment import LOAD, NEEDED, USE, Operation


class ModuleCode(NamedTuple):
    load: list[str]
    unload: list[str]


def _failure(module: str) -> str:
    return f"This stack needs the module {module}, which cannot be loaded. Use a shell in which `module load` works."


def _sh(operations: list[Operation], stop: str) -> ModuleCode:
    load = [
        '_jaxmod_program="${LMOD_CMD:-${MODULES_CMD-}}"',
        "_jaxmod_loaded=",
        '_jaxmod_module() { [ -x "$_jaxmod_program" ] && eval "$("$_jaxmod_program" sh "$@" || echo false)"; }',
    ]
    unload = [
        '_jaxmod_stack="${_jaxmod_loaded:+${JAXMOD_MODULE-}}"',
        '[ -z "$_jaxmod_stack" ] || _jaxmod_module unload "$_jaxmod_stack"',
        'eval "$_jaxmod_loaded"',
        '[ -z "$_jaxmod_stack" ] || _jaxmod_module load "$_jaxmod_stack" || true',
        "unset _jaxmod_program _jaxmod_loaded _jaxmod_stack",
        "unset -f _jaxmod_module",
    ]
    for kind, name, value in operations:
        if kind == USE:
            load.append(f"_jaxmod_module use --append {sh_quoted(name)} || true")
            continue
        load += [
            f'case ":${{LOADEDMODULES-}}:" in *:{name}[:/]*) ;; *)',
            f'    if _jaxmod_module load {name}; then _jaxmod_loaded="_jaxmod_module unload {name}; $_jaxmod_loaded"',
        ]
        if value == NEEDED:
            load.append(f"    else echo {sh_quoted(_failure(name))} >&2; {'; '.join(unload)}; {stop}")
        load.append("    fi ;; esac")
    return ModuleCode(load, unload)


def _fish(operations: list[Operation], stop: str) -> ModuleCode:
    load = [
        "set -g _jaxmod_program $LMOD_CMD $MODULES_CMD",
        "set -g _jaxmod_loaded",
        "function _jaxmod_module",
        '    test -x "$_jaxmod_program[1]"; or return',
        "    begin; $_jaxmod_program[1] fish $argv; or echo false; end | source",
        "end",
    ]
    unload = [
        'set -l stack; if test -n "$_jaxmod_loaded"; set stack $JAXMOD_MODULE; end',
        "for name in $stack $_jaxmod_loaded; _jaxmod_module unload $name; end",
        "for name in $stack; _jaxmod_module load $name; end",
        "set -e _jaxmod_program; set -e _jaxmod_loaded; functions -e _jaxmod_module",
    ]
    for kind, name, value in operations:
        if kind == USE:
            load.append(f"_jaxmod_module use --append {fish_quoted(name)}")
            continue
        load += [
            f"if string match -qr ':\\\\Q{name}\\\\E[:/]' \":$LOADEDMODULES:\"",
            f"else if _jaxmod_module load {name}; set -g _jaxmod_loaded {name} $_jaxmod_loaded",
        ]
        if value == NEEDED:
            load.append(f"else; echo {fish_quoted(_failure(name))} >&2; {'; '.join(unload)}; {stop}")
        load.append("end")
    return ModuleCode(load, unload)


def _csh(operations: list[Operation], stop: str) -> ModuleCode:
    load = [
        "set _jaxmod_program = ( `printenv LMOD_CMD` `printenv MODULES_CMD` false )",
        "set _jaxmod_loaded = ( true )",
        # `if` would run the backquotes of its command even where the condition is false.
        "set _jaxmod_unload_stack = 'eval \"`$_jaxmod_program[1] csh unload $_jaxmod_stack`\"'",
        "set _jaxmod_load_stack = 'eval \"`$_jaxmod_program[1] csh load $_jaxmod_stack`\"'",
    ]
    unload = [
        'set _jaxmod_stack = "`printenv JAXMOD_MODULE`"',
        'if (${#_jaxmod_loaded} == 1) set _jaxmod_stack = ""',
        'if ("$_jaxmod_stack" != "") eval ${_jaxmod_unload_stack:q}',
        "eval ${_jaxmod_loaded:q}",
        'if ("$_jaxmod_stack" != "") eval ${_jaxmod_load_stack:q}',
    ]
    for kind, name, value in operations:
        if kind == USE:
            load.append(f'eval "`$_jaxmod_program[1] csh use --append {name}`"')
            continue
        undo = csh_quoted(f'eval "`$_jaxmod_program[1] csh unload {name}`"; ')
        load += [
            f'if (":`printenv LOADEDMODULES`:" !~ *:{name}[:/]*) then',
            f'  eval "`$_jaxmod_program[1] csh load {name} || echo false`"',
            "  if ($status == 0) then",
            f"    set _jaxmod_loaded = ( {undo} ${{_jaxmod_loaded:q}} )",
        ]
        if value == NEEDED:
            load += ["  else", f"    echo {csh_quoted(_failure(name))}", *unload, "    unset _jaxmod_*", f"    {stop}"]
        load += ["  endif", "endif"]
    return ModuleCode(load, unload)


def module_code(operations: Iterable[Operation], shell: str, stop: str) -> ModuleCode:
    """For `sh`, `fish` or `csh`. `stop` ends the script, where a module that the stack needs cannot be loaded."""
    wanted = [operation for operation in operations if operation.kind in (LOAD, USE)]
    if not wanted:
        return ModuleCode([], [])
    return {"sh": _sh, "fish": _fish, "csh": _csh}[shell](wanted, stop)
