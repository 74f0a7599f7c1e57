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
from jaxmod.modules.notices import notice_file
from jaxmod.progress import Progress
from jaxmod.researcher.activation import activation_files
from jaxmod.researcher.packages import constraints_text
from jaxmod.stack.receipt import Receipt, site_packages_of
from jaxmod.stack.tree import Tree
from jaxmod.stack.venv_record import Venv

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


def _write_shims(venv: Venv) -> None:
    """The stack's own pip or ipython would start the stack's Python, and so not see this venv."""
    own, python = venv.folder / "bin", shlex.quote(f"{venv.folder}/bin/python")
    for path in own.iterdir():
        if _beginning(path).startswith(_SHIM.encode()):
            path.unlink()
    for script in (venv.prefix / "bin").iterdir():
        if f"{venv.prefix}/bin/python".encode() in _beginning(script) and not os.path.lexists(own / script.name):
            write_user_file(
                own / script.name, f'{_SHIM}exec {python} {shlex.quote(str(script))} "$@"\n', executable=True
            )
    if not os.path.lexists(own / "pip"):
        write_user_file(own / "pip", f'{_SHIM}exec {python} -m pip "$@"\n', executable=True)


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
    # Unlike a bare path, this also reads the stack's own .pth files.
    line = f"import site; site.addsitedir({str(receipt.site_packages)!a})\n"
    write_user_file(site_packages_of(folder, receipt.python) / STACK_POINTER, line)
    write_user_file(folder / "constraints.txt", constraints_text(catalog, receipt))
    _name_constraints(folder, old, progress)
    if old != folder:
        _repoint_scripts(folder, old)
    _write_shims(venv)
    command = f"jaxmod venv {shlex.quote(str(folder))}"
    error = prefix_gone(venv)
    gone = f"{error.message} {error.hint}"
    needed = {
        str(folder): f"This venv was moved from {folder}. To repair it, run `jaxmod venv` with its new path.",
        f"{folder}/bin/python": f"The Python of this venv, {receipt.python.path}, is gone. To repair it: {command}",
    }
    notice = notice_file(Tree(venv.root), receipt.name)
    scripts = activation_files(venv.environment.operations, str(venv.prefix), gone, folder.name, needed, notice)
    for name, text in scripts.items():
        write_user_file(folder / "bin" / name, text)
