"""A venv's `activate` scripts, which set up the stack under it as well."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from jaxmod.quoting import csh_quoted, fish_quoted, sh_quoted
from jaxmod.stack.environment import LOAD, Operation
from jaxmod.stack.shell import shell_lines

HEADING = "# Written by `jaxmod venv`, which replaces this file. Use it with `source`."


def _sh(operations: Sequence[Operation], names: Sequence[str], needed: Mapping[str, str], prompt: str) -> list[str]:
    # An empty saved value means that the variable was not set; any other has a leading `:`.
    restore = 'if [ -n "$_jaxmod_old_N" ]; then N="${_jaxmod_old_N#:}"; else unset N; fi; unset _jaxmod_old_N'
    return [
        *(f"[ -e {sh_quoted(path)} ] || {{ echo {sh_quoted(gone)} >&2; return 1; }}" for path, gone in needed.items()),
        'if [ "$(command -v deactivate)" = deactivate ]; then deactivate; fi',
        *(f'_jaxmod_old_{name}="${{{name}+:${name}}}"' for name in (*names, "PS1")),
        "deactivate() {",
        *("    " + restore.replace("N", name) for name in (*names, "PS1")),
        "    unset -f deactivate",
        "    hash -r 2>/dev/null || true",
        "}",
        *shell_lines(operations),
        f'if [ -z "${{VIRTUAL_ENV_DISABLE_PROMPT-}}" ]; then PS1="({prompt}) ${{PS1-}}"; fi',
        "hash -r 2>/dev/null || true",
    ]


def _fish(operations: Sequence[Operation], names: Sequence[str], needed: Mapping[str, str], prompt: str) -> list[str]:
    restore = "if set -q _jaxmod_old_N; set -gx N $_jaxmod_old_N; set -e _jaxmod_old_N; else; set -e N; end"
    return [
        *(
            f"if not test -e {fish_quoted(path)}; echo {fish_quoted(gone)} >&2; exit 1; end"
            for path, gone in needed.items()
        ),
        "if functions -q deactivate; deactivate; end",
        *(f"if set -q {name}; set -g _jaxmod_old_{name} ${name}; end" for name in names),
        "function deactivate",
        *("    " + restore.replace("N", name) for name in names),
        "    if functions -q _jaxmod_old_prompt",
        "        functions -e fish_prompt; functions -c _jaxmod_old_prompt fish_prompt",
        "    end",
        "    functions -e _jaxmod_old_prompt deactivate",
        "end",
        *shell_lines(operations, "fish"),
        'if test -z "$VIRTUAL_ENV_DISABLE_PROMPT"; and functions -q fish_prompt',
        "    functions -c fish_prompt _jaxmod_old_prompt",
        f"    function fish_prompt; set -l old (_jaxmod_old_prompt); echo -n '({prompt}) '; string join \\n $old; end",
        "end",
    ]


def _csh(operations: Sequence[Operation], names: Sequence[str], needed: Mapping[str, str], prompt: str) -> list[str]:
    # csh has no functions, and an alias cannot hold an `if` with `else`, so the alias is put together piece by piece.
    lines = []
    for path, gone in needed.items():
        lines += [f"if (! -e {csh_quoted(path)}) then", f"  echo {csh_quoted(gone)}", "  exit 1", "endif"]
    lines += ['if ("`alias deactivate`" != "") eval deactivate', "set _jaxmod_undo = 'unalias deactivate'"]
    for name in names:
        lines += [f"if ($?{name}) then", f"  set _jaxmod_old_{name} = ${{{name}:q}}"]
        lines += [f"  set _jaxmod_undo = ${{_jaxmod_undo:q}}'; setenv {name} ${{_jaxmod_old_{name}:q}}'", "else"]
        lines += [f"  set _jaxmod_undo = ${{_jaxmod_undo:q}}'; unsetenv {name}'", "endif"]
    lines += ["if ($?prompt && ! $?VIRTUAL_ENV_DISABLE_PROMPT) then", "  set _jaxmod_old_prompt = ${prompt:q}"]
    lines += ["  set _jaxmod_undo = ${_jaxmod_undo:q}'; set prompt = ${_jaxmod_old_prompt:q}'"]
    lines += [f"  set prompt = '({prompt}) '${{prompt:q}}", "endif"]
    lines += ["alias deactivate ${_jaxmod_undo:q}'; unset _jaxmod_*; rehash'"]
    return [*lines, *shell_lines(operations, "csh"), "rehash"]


def activation_files(
    operations: Sequence[Operation], prefix: str, gone: str, prompt: str, also_needed: Mapping[str, str] | None = None
) -> dict[str, str]:
    """The scripts by their names. They say `gone` and change nothing if the stack's `prefix` has been deleted.

    `also_needed` has more such paths, each with its message.
    """
    needed = {prefix: gone, **(also_needed or {})}
    names = list(dict.fromkeys(operation.name for operation in operations if operation.kind != LOAD))
    prompt = re.sub(r"[^\w.+-]", "_", prompt, flags=re.ASCII)
    shells = {"activate": _sh, "activate.fish": _fish, "activate.csh": _csh}
    return {
        name: "\n".join([HEADING, *render(operations, names, needed, prompt), ""]) for name, render in shells.items()
    }


def activated_path(script: Path) -> Path | None:
    """The venv that an `activate` of jaxmod's sets up, which is where that venv was when the script was written."""
    try:
        match = re.search(r"^export VIRTUAL_ENV=(.+)$", script.read_text(errors="replace"), re.MULTILINE)
        return Path(shlex.split(match[1])[0]) if match else None
    except (OSError, ValueError):
        return None
