"""A venv's `activate` scripts, which set up the stack under it as well."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from jaxmod.files import shipped
from jaxmod.quoting import csh_quoted, fish_quoted, sh_quoted
from jaxmod.stack.environment import APPEND, FLAG, PREPEND, SET, Operation
from jaxmod.stack.shell import shell_lines
from jaxmod.stack.shell_modules import module_code

HEADING = "# Written by `jaxmod venv`, which replaces this file. Use it with `source`."


def _bookkeeper() -> str:
    """The script that records and undoes what `activate` changes. It is embedded, so it outlives a deleted venv."""
    return (shipped("lmod") / "venv.sh").read_text(encoding="utf-8")


def _changing(operations: Sequence[Operation], shell: str, call: str, quoted: Callable[[str], str]) -> list[str]:
    """The operations as shell lines, between two calls of lmod/venv.sh. `call` has `{}` for that script's arguments."""
    steps = []
    for operation in operations:
        kind = operation.kind.removeprefix("expand-")
        if kind in (SET, FLAG):
            steps.append((kind.upper(), operation.name, "-"))
        elif kind in (PREPEND, APPEND):
            steps.append((kind.upper(), operation.name, operation.value))
    names = dict.fromkeys(f"{kind}:{name}" for kind, name, _ in steps)
    in_full = (f"{kind} {name} {quoted(directory)}" for kind, name, directory in dict.fromkeys(steps))
    before, after = " ".join(["remember", *names]), " ".join(["note", *in_full])
    return [call.format(before), *shell_lines(operations, shell), call.format(after)]


def _sh(operations: Sequence[Operation], needed: Mapping[str, str], prompt: str) -> list[str]:
    modules = module_code(operations, "sh", "unset -f _jaxmod_venv; return 1")
    return [
        *(f"[ -e {sh_quoted(path)} ] || {{ echo {sh_quoted(gone)} >&2; return 1; }}" for path, gone in needed.items()),
        'if [ "$(command -v deactivate)" = deactivate ]; then deactivate; fi',
        "_jaxmod_venv() {",
        f"    _jaxmod_program_text={sh_quoted(_bookkeeper())}",
        '    eval "$(/bin/sh -c "$_jaxmod_program_text" sh sh "$@")"',
        "    unset _jaxmod_program_text",
        "}",
        "# A job or a subshell inherits the variables of an active venv, but not its `deactivate`.",
        "_jaxmod_venv undo",
        *modules.load,
        # An empty saved value means that the variable was not set; any other has a leading `:`.
        '_jaxmod_old_PS1="${PS1+:$PS1}"',
        "deactivate() {",
        "    _jaxmod_venv undo",
        '    if [ -n "$_jaxmod_old_PS1" ]; then PS1="${_jaxmod_old_PS1#:}"; else unset PS1; fi',
        *("    " + line for line in modules.unload),
        "    unset _jaxmod_old_PS1",
        "    unset -f deactivate _jaxmod_venv",
        "    hash -r 2>/dev/null || true",
        "}",
        *_changing(operations, "sh", "_jaxmod_venv {}", sh_quoted),
        f'if [ -z "${{VIRTUAL_ENV_DISABLE_PROMPT-}}" ]; then PS1="({prompt}) ${{PS1-}}"; fi',
        "hash -r 2>/dev/null || true",
    ]


def _fish(operations: Sequence[Operation], needed: Mapping[str, str], prompt: str) -> list[str]:
    modules = module_code(operations, "fish", "functions -e _jaxmod_venv; exit 1")
    return [
        *(
            f"if not test -e {fish_quoted(path)}; echo {fish_quoted(gone)} >&2; exit 1; end"
            for path, gone in needed.items()
        ),
        "if functions -q deactivate; deactivate; end",
        "function _jaxmod_venv",
        f"    /bin/sh -c {fish_quoted(_bookkeeper())} sh fish $argv | source",
        "end",
        "_jaxmod_venv undo",
        *modules.load,
        "function deactivate",
        "    _jaxmod_venv undo",
        *("    " + line for line in modules.unload),
        "    if functions -q _jaxmod_old_prompt",
        "        functions -e fish_prompt; functions -c _jaxmod_old_prompt fish_prompt",
        "    end",
        "    functions -e _jaxmod_old_prompt _jaxmod_venv deactivate",
        "end",
        *_changing(operations, "fish", "_jaxmod_venv {}", fish_quoted),
        'if test -z "$VIRTUAL_ENV_DISABLE_PROMPT"; and functions -q fish_prompt',
        "    functions -c fish_prompt _jaxmod_old_prompt",
        f"    function fish_prompt; set -l old (_jaxmod_old_prompt); echo -n '({prompt}) '; string join \\n $old; end",
        "end",
    ]


def _csh(operations: Sequence[Operation], needed: Mapping[str, str], prompt: str) -> list[str]:
    # csh has no functions, and an alias cannot hold an `if` with `else`, so the alias is put together piece by piece.
    modules = module_code(operations, "csh", "unalias _jaxmod_venv; exit 1")
    lines = []
    for path, gone in needed.items():
        lines += [f"if (! -e {csh_quoted(path)}) then", f"  echo {csh_quoted(gone)}", "  exit 1", "endif"]
    # Between backquotes, the value of a variable would be read as code. Behind an alias it is not.
    call = 'set _jaxmod_arguments = ({}); eval "`_jaxmod_venv`"'
    lines += [
        'if ("`alias deactivate`" != "") eval deactivate',
        "set _jaxmod_program_text = " + csh_quoted(_bookkeeper()).replace("\n", "\\\n"),
        "alias _jaxmod_venv '/bin/sh -c $_jaxmod_program_text:q sh csh $_jaxmod_arguments:q'",
        call.format("undo"),
        *modules.load,
        f"set _jaxmod_undo = '{call.format('undo')}'",
    ]
    lines += ["if ($?prompt && ! $?VIRTUAL_ENV_DISABLE_PROMPT) then", "  set _jaxmod_old_prompt = ${prompt:q}"]
    lines += ["  set _jaxmod_undo = ${_jaxmod_undo:q}'; set prompt = ${_jaxmod_old_prompt:q}'"]
    lines += [f"  set prompt = '({prompt}) '${{prompt:q}}", "endif"]
    lines += [f"set _jaxmod_undo = ${{_jaxmod_undo:q}}'; {line}'" for line in modules.unload]
    lines += ["alias deactivate ${_jaxmod_undo:q}'; unalias deactivate _jaxmod_venv; unset _jaxmod_*; rehash'"]
    return [*lines, *_changing(operations, "csh", call, csh_quoted), "rehash"]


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
    """The scripts by file name. If the stack's `prefix` has been deleted, they print `gone` and change nothing.

    `also_needed` has more such paths, each with its message. The file `notice` is shown whenever it exists.
    """
    needed = {prefix: gone, **(also_needed or {})}
    prompt = re.sub(r"[^\w.+-]", "_", prompt, flags=re.ASCII)
    scripts = {}
    for name, render in {"activate": _sh, "activate.fish": _fish, "activate.csh": _csh}.items():
        lines = [HEADING, *render(operations, needed, prompt)]
        if notice:
            lines.append(_showing(notice)[name])
        scripts[name] = "\n".join([*lines, ""])
    return scripts


def activated_path(script: Path) -> Path | None:
    """The path that the venv had when jaxmod wrote this `activate` script."""
    try:
        match = re.search(r"^export VIRTUAL_ENV=(.+)$", script.read_text(errors="replace"), re.MULTILINE)
        return Path(shlex.split(match[1])[0]) if match else None
    except (OSError, ValueError):
        return None
