"""The files that tie a venv to its stack: `activate` scripts, shims and constraints. They follow the user's umask."""

from __future__ import annotations

import configparser
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from jaxmod import in_venv
from jaxmod.base.errors import JaxmodError
from jaxmod.base.files import keys_on_disk, write_user_file
from jaxmod.base.text import Progress, csh_quoted, fish_quoted, sh_quoted
from jaxmod.catalog import Catalog
from jaxmod.environment.operations import RUNNER, WORD, WORD_IF_SET, Operation, as_arguments, sh_functions
from jaxmod.in_venv import RECORD
from jaxmod.match.verdict import judge
from jaxmod.tree.loading import IN_VENV, Venv
from jaxmod.tree.receipt import Receipt, held_packages, site_packages_of

HEADING = "# Written by `jaxmod venv`, which replaces this file. Use it with `source`."
_RUN = shlex.join(RUNNER)
_CHOOSER = f"import sys; sys.path.append(sys.argv[1]); import {IN_VENV}; {IN_VENV}.for_activate()"

STACK_POINTER = "jaxmod-stack.pth"
_SHIM = "#!/bin/sh\n# Written by `jaxmod venv`: the stack's command, run by this venv's Python.\n"
_REPLACED = ("constraints.txt", "bin/activate", "bin/activate.fish", "bin/activate.csh")
# How pip and uv begin a script whose Python has a path that is too long for a #! line, or has a space.
_THROUGH_SH = "#!/bin/sh\n'''exec' {python} \"$0\" \"$@\"\n' '''\n"
_LONGEST_SHEBANG = 127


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
    url = (venv.directory / "constraints.txt").as_uri()
    return [Operation(WORD, "UV_CONSTRAINT", url), Operation(WORD_IF_SET, "PIP_CONSTRAINT", url)]


def activation_files(venv: Venv, site_packages: Path, arch: str, library_path: Sequence[str]) -> dict[str, str]:
    """The scripts by file name. The venv's Python runs on `arch`, and needs `library_path` to start.

    Each holds the whole program, lmod/switch.sh and venv.sh, so that `deactivate` outlives a deleted venv.
    """
    program = sh_functions(
        "venv.sh",
        venv=str(venv.directory),
        packages=str(site_packages),
        arch=arch,
        libraries=":".join(library_path),
        chooser=_CHOOSER,
        operations=as_arguments(venv.operations),
        own_operations=as_arguments([*venv.own_operations, *_for_installers(venv)]),
    )
    program += '_shell=$1; shift; "$@"; report "$_shell"'
    prompt = re.sub(r"[^\w.+-]", "_", venv.directory.name, flags=re.ASCII)
    renderers = {"activate": _sh, "activate.fish": _fish, "activate.csh": _csh}
    return {name: "\n".join([HEADING, *render(program, prompt), ""]) for name, render in renderers.items()}


def activated_path(directory: Path) -> Path:
    """The path that the venv had when jaxmod wrote its scripts. In 0.1.0, only `activate` itself says so."""
    if path := keys_on_disk(directory / RECORD).get("path"):
        return Path(path)
    try:
        script = (directory / "bin/activate").read_text(errors="replace")
        match = re.search(r"^export VIRTUAL_ENV=(.+)$", script, re.MULTILINE)
        return Path(shlex.split(match[1])[0]) if match else directory
    except (OSError, ValueError):
        return directory


def known_bounds(catalog: Catalog, receipt: Receipt) -> dict[str, str]:
    """Constraints on the packages that claim to work with this JAX and are known not to, each with its reason."""
    held, bounds = held_packages(catalog, receipt), {}
    for limit in judge(catalog, receipt.combination).limits:
        if limit.id == "companion-mismatch":
            bounds.update({f"{name}{limit.allowed}": limit.why for name in limit.components if name not in held})
    return bounds


def constraints_text(catalog: Catalog, receipt: Receipt) -> str:
    lines = [f"# Constraints for pip, on top of {receipt.name}. `jaxmod venv` replaces this file."]
    lines += [f"{name}=={version}" for name, version in held_packages(catalog, receipt).items()]
    lines += [f"{bound}  # {why}" for bound, why in known_bounds(catalog, receipt).items()]
    return "\n".join([*lines, ""])


def check_replaceable(directory: Path) -> None:
    """Refuse to go on if the user has replaced one of jaxmod's files with their own."""
    for path in (directory / name for name in _REPLACED):
        if path.is_symlink() or (path.exists() and b"`jaxmod venv`" not in path.read_bytes().partition(b"\n")[0]):
            raise JaxmodError(
                f"{path} was not written by jaxmod, so it is left alone.", "Move it away, and run `jaxmod venv` again."
            )


def _write_shims(venv: Venv, site_packages: Path) -> None:
    """The stack's own pip or ipython would start the stack's Python, and so not see this venv.

    A shim finds its venv by its own path, so that a copy does not run the original.
    """
    own = venv.directory / "bin"
    start = f'{_SHIM}venv=$(command -p readlink -f "$0"); venv=${{venv%/bin/*}}\nexec "$venv/bin/python"'
    runner = f'"$venv"/{site_packages.relative_to(venv.directory)}/{IN_VENV}/command.py'
    shims = {"pip": f'{start} -m pip "$@"\n'}
    for script in (venv.prefix / "bin").iterdir():
        if f"{venv.prefix}/bin/python".encode() in _beginning(script):
            shims[script.name] = f'{start} {runner} {shlex.quote(script.name)} "$@"\n'
    ours = {path.name for path in own.iterdir() if _beginning(path).startswith(_SHIM.encode())}
    for name in ours - shims.keys():
        (own / name).unlink()
    for name, text in shims.items():
        if name in ours or not os.path.lexists(own / name):
            write_user_file(own / name, text, executable=True)


def _beginning(script: Path) -> bytes:
    if script.is_symlink() or not script.is_file() or not os.access(script, os.X_OK):
        return b""
    with script.open("rb") as stream:
        return stream.read(1000)


def _repoint_scripts(directory: Path, old: Path) -> None:
    """The commands that pip installed name the venv's Python by its full path."""
    python = f"{directory}/bin/python"
    start = f"#!{python}\n"
    if " " in python or len(start) > _LONGEST_SHEBANG:
        start = _THROUGH_SH.format(python=shlex.quote(python))
    old_python = re.escape(f"{old}/bin/python") + r"[\d.]*t?"
    old_start = rf"#!{old_python}\n|#!/bin/sh\n'''exec' ['\"]?{old_python}['\"]? .*\n' '''\n"
    for script in (directory / "bin").iterdir():
        if match := re.match(os.fsencode(old_start), _beginning(script)):
            write_user_file(script, os.fsencode(start) + script.read_bytes()[match.end() :])


def _constraints_in(path: Path, text: str) -> list[str]:
    settings = configparser.RawConfigParser()
    try:
        settings.read_string(text)
    except configparser.Error:
        # The parser's own message quotes the line, which may hold a password.
        raise JaxmodError(f"{path} cannot be read.", "Correct that file, or delete it.") from None
    return settings.get("install", "constraint", fallback="").split()


def _with_constraint(text: str, url: str) -> str:
    section = re.search(r"^\[install\].*\n((?:(?!\[).*\n)*)", text, re.MULTILINE)
    if section is None:
        return f"{text}[install]\nconstraint = {url}\n"
    if option := re.search(r"^[ \t]*constraint[ \t]*[=:]", section[1], re.MULTILINE | re.IGNORECASE):
        place = section.start(1) + option.end()
        return f"{text[:place]} {url} {text[place:].lstrip(' ')}"
    # With less indentation than the next option has, that option would become part of this one.
    indent = re.search(r"^([ \t]*)[^\s#;]", section[1], re.MULTILINE)
    place = section.start(1)
    return f"{text[:place]}{indent[1] if indent else ''}constraint = {url}\n{text[place:]}"


def _name_constraints(directory: Path, old: Path, progress: Progress) -> None:
    """Name constraints.txt in the venv's pip.conf. PIP_CONSTRAINT would affect other venvs too."""
    path = directory / "pip.conf"
    before = os.fsdecode(path.read_bytes()) if path.exists() else ""
    # As a URL, since pip splits this value at spaces.
    url, old_url = (directory / "constraints.txt").as_uri(), (old / "constraints.txt").as_uri()
    text = before.replace(old_url, url)
    if url not in _constraints_in(path, text):
        if text and not text.endswith("\n"):
            text += "\n"
        text = _with_constraint(text, url)
    if text != before and path.is_symlink():
        progress.warn(f"{path} is a link, so it is left alone. Add this under [install]: constraint = {url}")
    elif text != before:
        write_user_file(path, os.fsencode(text))


def prefix_gone(venv: Venv) -> JaxmodError:
    return JaxmodError(
        f"The build of {venv.stack} under {venv.directory} is gone.",
        f"To move the venv to the current build: jaxmod venv {shlex.quote(str(venv.directory))}",
    )


def attach(catalog: Catalog, venv: Venv, receipt: Receipt, old: Path, progress: Progress) -> None:
    """Point a venv at its stack. `old` is where the venv was until now."""
    directory = venv.directory
    site_packages = site_packages_of(directory, receipt.python)
    for source in sorted(Path(in_venv.__file__).parent.glob("*.py"), reverse=True):
        write_user_file(site_packages / IN_VENV / source.name, source.read_bytes())
    write_user_file(site_packages / STACK_POINTER, f"import {IN_VENV}; {IN_VENV}.start()\n")
    write_user_file(directory / "constraints.txt", constraints_text(catalog, receipt))
    _name_constraints(directory, old, progress)
    if old != directory:
        _repoint_scripts(directory, old)
    _write_shims(venv, site_packages)
    for name, text in activation_files(venv, site_packages, receipt.arch, receipt.python.library_path).items():
        write_user_file(directory / "bin" / name, text)
