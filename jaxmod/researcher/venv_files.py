"""The files that tie a venv to its stack and to its own path. They follow the user's umask, and keep their modes."""

from __future__ import annotations

import configparser
import os
import re
import shlex
from pathlib import Path

from jaxmod.catalog import Catalog
from jaxmod.errors import JaxmodError
from jaxmod.files import write_user_file
from jaxmod.progress import Progress
from jaxmod.researcher.activation import activation_files
from jaxmod.researcher.packages import constraints_text
from jaxmod.stack import in_venv
from jaxmod.stack.receipt import Receipt, site_packages_of
from jaxmod.stack.venv_record import IN_VENV, Venv

STACK_POINTER = "jaxmod-stack.pth"
_SHIM = "#!/bin/sh\n# Written by `jaxmod venv`: the stack's command, run by this venv's Python.\n"
_REPLACED = ("constraints.txt", "bin/activate", "bin/activate.fish", "bin/activate.csh")
# How pip and uv begin a script whose Python has a path that is too long for a #! line, or has a space.
_THROUGH_SH = "#!/bin/sh\n'''exec' {python} \"$0\" \"$@\"\n' '''\n"
_LONGEST_SHEBANG = 127


def check_replaceable(folder: Path) -> None:
    """Refuse to go on if the user has replaced one of jaxmod's files with their own."""
    for path in (folder / name for name in _REPLACED):
        if path.is_symlink() or (path.exists() and b"`jaxmod venv`" not in path.read_bytes().partition(b"\n")[0]):
            raise JaxmodError(
                f"{path} was not written by jaxmod, so it is left alone.", "Move it away, and run `jaxmod venv` again."
            )


def _write_shims(venv: Venv, site_packages: Path) -> None:
    """The stack's own pip or ipython would start the stack's Python, and so not see this venv.

    A shim finds its venv by its own path, so that a copy does not run the original.
    """
    own = venv.folder / "bin"
    start = f'{_SHIM}venv=$(command -p readlink -f "$0"); venv=${{venv%/bin/*}}\nexec "$venv/bin/python"'
    runner = f'"$venv"/{site_packages.relative_to(venv.folder)}/{IN_VENV}/command.py'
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


def _repoint_scripts(folder: Path, old: Path) -> None:
    """The commands that pip installed name the venv's Python by its full path."""
    python = f"{folder}/bin/python"
    start = f"#!{python}\n"
    if " " in python or len(start) > _LONGEST_SHEBANG:
        start = _THROUGH_SH.format(python=shlex.quote(python))
    old_python = re.escape(f"{old}/bin/python") + r"[\d.]*t?"
    old_start = rf"#!{old_python}\n|#!/bin/sh\n'''exec' ['\"]?{old_python}['\"]? .*\n' '''\n"
    for script in (folder / "bin").iterdir():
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


def _name_constraints(folder: Path, old: Path, progress: Progress) -> None:
    """Name constraints.txt in the venv's pip.conf. PIP_CONSTRAINT would affect other venvs too."""
    path = folder / "pip.conf"
    before = os.fsdecode(path.read_bytes()) if path.exists() else ""
    # As a URL, since pip splits this value at spaces.
    url, old_url = (folder / "constraints.txt").as_uri(), (old / "constraints.txt").as_uri()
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
        f"The build of {venv.stack} under {venv.folder} is gone.",
        f"To move the venv to the current build: jaxmod venv {shlex.quote(str(venv.folder))}",
    )


def attach(catalog: Catalog, venv: Venv, receipt: Receipt, old: Path, progress: Progress) -> None:
    """Point a venv at its stack. `old` is where the venv was until now."""
    folder = venv.folder
    site_packages = site_packages_of(folder, receipt.python)
    for source in sorted(Path(in_venv.__file__).parent.glob("*.py"), reverse=True):
        write_user_file(site_packages / IN_VENV / source.name, source.read_bytes())
    write_user_file(site_packages / STACK_POINTER, f"import {IN_VENV}; {IN_VENV}.start()\n")
    write_user_file(folder / "constraints.txt", constraints_text(catalog, receipt))
    _name_constraints(folder, old, progress)
    if old != folder:
        _repoint_scripts(folder, old)
    _write_shims(venv, site_packages)
    for name, text in activation_files(venv, site_packages, receipt.arch, receipt.python.library_path).items():
        write_user_file(folder / "bin" / name, text)
