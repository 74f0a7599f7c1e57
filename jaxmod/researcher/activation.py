"""A venv's `activate` scripts, which set up the stack under it as well."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from jaxmod.quoting import csh_quoted, fish_quoted, sh_quoted
from jaxmod.stack.environment import Operation
from jaxmod.stack.shell import changed_variables, shell_lines
from jaxmod.stack.shell_modules import module_code

HEADING = "# Written by `jaxmod venv`, which replaces this file. Use it with `source`."


def _sh(operations: Sequence[Operation], names: Sequence[str], needed: Mapping[str, str], prompt: str) -> list[str]:
    modules = module_code(operations, "sh", "return 1")
    # An empty saved value means that the variable was not set; any other has a leading `:`.
    restore = 'if [ -n "$_jaxmod_old_N" ]; then N="${_jaxmod_old_N#:}"; else unset N; fi; unset _jaxmod_old_N'
    return [
        *(f"[ -e {sh_quoted(path)} ] || {{ echo {sh_quoted(gone)} >&2; return 1; }}" for path, gone in needed.items()),
        'if [ "$(command -v deactivate)" = deactivate ]; then deactivate; fi',
        *modules.load,
        *(f'_jaxmod_old_{name}="${{{name}+:${name}}}"' for name in (*names, "PS1")),
        "deactivate() {",
        *("    " + restore.replace("N", name) for name in (*names, "PS1")),
        *("    " + line for line in modules.unload),
        "    unset -f deactivate",
        "    hash -r 2>/dev/null || true",
        "}",
        *shell_lines(operations),
        f'if [ -z "${{VIRTUAL_ENV_DISABLE_PROMPT-}}" ]; then PS1="({prompt}) ${{PS1-}}"; fi',
        "hash -r 2>/dev/null || true",
    ]


def _fish(operations: Sequence[Operation], names: Sequence[str], needed: Mapping[str, str], prompt: str) -> list[str]:
    modules = module_code(operations, "fish", "exit 1")
    restore = "if set -q _jaxmod_old_N; set -gx N $_jaxmod_old_N; set -e _jaxmod_old_N; else; set -e N; end"
    return [
        *(
            f"if not test -e {fish_quoted(path)}; echo {fish_quoted(gone)} >&2; exit 1; end"
            for path, gone in needed.items()
        ),
        "if functions -q deactivate; deactivate; end",
        *modules.load,
        *(f"if set -q {name}; set -g _jaxmod_old_{name} ${name}; end" for name in names),
        "function deactivate",
        *("    " + restore.replace("N", name) for name in names),
        *("    " + line for line in modules.unload),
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
    modules, lines = module_code(operations, "csh", "exit 1"), []
    for path, gone in needed.items():
        lines += [f"if (! -e {csh_quoted(path)}) then", f"  echo {csh_quoted(gone)}", "  exit 1", "endif"]
    lines += [
        'if ("`alias deactivate`" != "") eval deactivate',
        *modules.load,
        "set _jaxmod_undo = 'unalias deactivate'",
    ]
    for name in names:
        lines += [f"if ($?{name}) then", f"  set _jaxmod_old_{name} = ${{{name}:q}}"]
        lines += [f"  set _jaxmod_undo = ${{_jaxmod_undo:q}}'; setenv {name} ${{_jaxmod_old_{name}:q}}'", "else"]
        lines += [f"  set _jaxmod_undo = ${{_jaxmod_undo:q}}'; unsetenv {name}'", "endif"]
    lines += ["if ($?prompt && ! $?VIRTUAL_ENV_DISABLE_PROMPT) then", "  set _jaxmod_old_prompt = ${prompt:q}"]
    lines += ["  set _jaxmod_undo = ${_jaxmod_undo:q}'; set prompt = ${_jaxmod_old_prompt:q}'"]
    lines += [f"  set prompt = '({prompt}) '${{prompt:q}}", "endif"]
    lines += [f"set _jaxmod_undo = ${{_jaxmod_undo:q}}'; {line}'" for line in modules.unload]
    lines += ["alias deactivate ${_jaxmod_undo:q}'; unset _jaxmod_*; rehash'"]
    return [*lines, *shell_lines(operations, "csh"), "rehash"]


def _showing(notice: Path) -> dict[str, str]:
    return {
        "activate": f"cat {sh_quoted(str(notice))} >&2 2>/dev/null || true",
        "activate.fish": f"if test -r {fish_quoted(str(notice))}; cat {fish_quoted(str(notice))} >&2; end; true",
        "activate.csh": f"if (-r {csh_quoted(str(notice))}) sh -c 'cat \"$0\" >&2' {csh_quoted(str(notice))}",
    }


def activation_files(
    operations: Sequence[Operation],
    prefix: str,
    gone: str,
    prompt: str,
    also_needed: Mapping[str, str] | None = None,
    notice: Path | None = None,
) -> dict[str, str]:
    """The scripts by their names. They say `gone` and change nothing if the stack's `prefix` has been deleted.

    `also_needed` has more such paths, each with its message. The file `notice` is shown whenever it exists.
    """
    needed = {prefix: gone, **(also_needed or {})}
    prompt = re.sub(r"[^\w.+-]", "_", prompt, flags=re.ASCII)
    scripts = {}
    for name, render in {"activate": _sh, "activate.fish": _fish, "activate.csh": _csh}.items():
        lines = [HEADING, *render(operations, changed_variables(operations), needed, prompt)]
        if notice:
            lines.append(_showing(notice)[name])
        scripts[name] = "\n".join([*lines, ""])
    return scripts


def activated_path(script: Path) -> Path | None:
    """The venv that an `activate` of jaxmod's sets up, which is where that venv was when the script was written."""
    try:
        match = re.search(r"^export VIRTUAL_ENV=(.+)$", script.read_text(errors="replace"), re.MULTILINE)
        return Path(shlex.split(match[1])[0]) if match else None
    except (OSError, ValueError):
        return None
