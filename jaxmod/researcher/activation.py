"""A venv's `activate` scripts, which set up the stack under it as well. lmod/switch.sh and venv.sh do the work."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from jaxmod.files import keys_on_disk
from jaxmod.quoting import csh_quoted, fish_quoted, sh_quoted
from jaxmod.stack.environment import Operation
from jaxmod.stack.shell import RUNNER, WORD, WORD_IF_SET, as_arguments, sh_functions
from jaxmod.stack.venv_record import IN_VENV, RECORD, Venv

HEADING = "# Written by `jaxmod venv`, which replaces this file. Use it with `source`."
_RUN = shlex.join(RUNNER)
_CHOOSER = f"import sys; sys.path.append(sys.argv[1]); import {IN_VENV}; {IN_VENV}.for_activate()"


def _sh(program: str, prompt: str) -> list[str]:
    return [
        "_jaxmod_define() {",
        "    _jaxmod_venv() {",
        f'        eval "$({_RUN} {sh_quoted(program)} jaxmod sh "$@" || echo false)"',
        "    }",
        "}",
        '_jaxmod_script="${BASH_SOURCE-}"',
        "[ -z \"${ZSH_VERSION-}\" ] || eval '_jaxmod_script=${(%):-%x}'",
        "_jaxmod_define",
        '_jaxmod_venv choose "$_jaxmod_script" || { unset _jaxmod_script; return 1; }',
        'if [ "$(command -v deactivate)" = deactivate ]; then deactivate; _jaxmod_define; fi',
        "unset _jaxmod_script",
        "unset -f _jaxmod_define",
        "_jaxmod_venv activate || { unset JAXMOD_VENV_NEXT; return 1; }",
        # An empty saved value means that the variable was not set; any other has a leading `:`.
        '_jaxmod_old_PS1="${PS1+:$PS1}"',
        "deactivate() {",
        "    _jaxmod_venv leave",
        '    if [ -n "$_jaxmod_old_PS1" ]; then PS1="${_jaxmod_old_PS1#:}"; else unset PS1; fi',
        "    unset _jaxmod_old_PS1",
        "    unset -f deactivate _jaxmod_venv",
        "    hash -r 2>/dev/null || true",
        "}",
        f'if [ -z "${{VIRTUAL_ENV_DISABLE_PROMPT-}}" ]; then PS1="({prompt}) ${{PS1-}}"; fi',
        "hash -r 2>/dev/null || true",
    ]


def _fish(program: str, prompt: str) -> list[str]:
    return [
        "function _jaxmod_next",
        f"    begin; {_RUN} {fish_quoted(program)} jaxmod fish $argv; or echo false; end | source",
        "end",
        "if not _jaxmod_next choose (status filename); functions -e _jaxmod_next; exit 1; end",
        "if functions -q deactivate; deactivate; end",
        "functions -e _jaxmod_venv; functions -c _jaxmod_next _jaxmod_venv; functions -e _jaxmod_next",
        "if not _jaxmod_venv activate; set -e JAXMOD_VENV_NEXT; exit 1; end",
        "function deactivate",
        "    _jaxmod_venv leave",
        "    if functions -q _jaxmod_old_prompt",
        "        functions -e fish_prompt; functions -c _jaxmod_old_prompt fish_prompt",
        "    end",
        "    functions -e _jaxmod_old_prompt _jaxmod_venv deactivate",
        "end",
        'if test -z "$VIRTUAL_ENV_DISABLE_PROMPT"; and functions -q fish_prompt',
        "    functions -c fish_prompt _jaxmod_old_prompt",
        f"    function fish_prompt; set -l old (_jaxmod_old_prompt); echo -n '({prompt}) '; string join \\n $old; end",
        "end",
    ]


def _csh(program: str, prompt: str) -> list[str]:
    # Between backquotes, the value of a variable would be read as code. Behind an alias it is not.
    call = 'set _jaxmod_arguments = ({}); eval "`_jaxmod_venv || echo false`"'
    define = [
        "set _jaxmod_program = ${jaxmod_program:q}",
        f"alias _jaxmod_venv '{_RUN} $_jaxmod_program:q jaxmod csh $_jaxmod_arguments:q'",
    ]
    return [
        # An earlier venv's `deactivate` unsets every name that starts with _jaxmod_.
        "set jaxmod_program = " + csh_quoted(program).replace("\n", "\\\n"),
        *define,
        call.format("choose"),
        "if ($status != 0) exit 1",
        'if ("`alias deactivate`" != "") eval deactivate',
        *define,
        "unset jaxmod_program",
        call.format("activate"),
        "if ($status != 0) then",
        "  unsetenv JAXMOD_VENV_NEXT",
        "  exit 1",
        "endif",
        # csh has no functions, and an alias cannot hold an `if` with `else`, so the alias is put together in pieces.
        f"set _jaxmod_undo = '{call.format('leave')}'",
        "if ($?prompt && ! $?VIRTUAL_ENV_DISABLE_PROMPT) then",
        "  set _jaxmod_old_prompt = ${prompt:q}",
        "  set _jaxmod_undo = ${_jaxmod_undo:q}'; set prompt = ${_jaxmod_old_prompt:q}'",
        f"  set prompt = '({prompt}) '${{prompt:q}}",
        "endif",
        "alias deactivate ${_jaxmod_undo:q}'; unalias deactivate _jaxmod_venv; unset _jaxmod_*; rehash'",
        "rehash",
    ]


def _for_installers(venv: Venv) -> list[Operation]:
    """uv reads no setting from a venv. pip does, but a PIP_CONSTRAINT of the user's would take that setting's place."""
    url = (venv.folder / "constraints.txt").as_uri()
    return [Operation(WORD, "UV_CONSTRAINT", url), Operation(WORD_IF_SET, "PIP_CONSTRAINT", url)]


def activation_files(venv: Venv, site_packages: Path, arch: str, library_path: Sequence[str]) -> dict[str, str]:
    """The scripts by file name. The venv's Python runs on `arch`, and needs `library_path` to start.

    Each holds the whole program, so that `deactivate` outlives a deleted venv.
    """
    program = sh_functions(
        "venv.sh",
        venv=str(venv.folder),
        packages=str(site_packages),
        arch=arch,
        libraries=":".join(library_path),
        chooser=_CHOOSER,
        operations=as_arguments(venv.operations),
        own_operations=as_arguments([*venv.own_operations, *_for_installers(venv)]),
    )
    program += '_shell=$1; shift; "$@"; report "$_shell"'
    prompt = re.sub(r"[^\w.+-]", "_", venv.folder.name, flags=re.ASCII)
    renderers = {"activate": _sh, "activate.fish": _fish, "activate.csh": _csh}
    return {name: "\n".join([HEADING, *render(program, prompt), ""]) for name, render in renderers.items()}


def activated_path(folder: Path) -> Path:
    """The path that the venv had when jaxmod wrote its scripts. Up to a376973, only `activate` itself says so."""
    if path := keys_on_disk(folder / RECORD).get("path"):
        return Path(path)
    try:
        script = (folder / "bin/activate").read_text(errors="replace")
        match = re.search(r"^export VIRTUAL_ENV=(.+)$", script, re.MULTILINE)
        return Path(shlex.split(match[1])[0]) if match else folder
    except (OSError, ValueError):
        return folder
