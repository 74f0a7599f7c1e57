"""A small, writable environment on top of a stack. It holds a pointer to the stack, and no copy of it."""

from __future__ import annotations

import configparser
import io
import os
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from jaxmod.catalog import Catalog
from jaxmod.errors import JaxmodError
from jaxmod.files import Damaged, read_record, remove_folder, write_file, write_record
from jaxmod.installed import installed_in
from jaxmod.modules.index import find_module, visible_trees
from jaxmod.progress import SILENT, Progress
from jaxmod.researcher.activation import activation_files
from jaxmod.researcher.packages import constraints_text, held_packages, install_pins, resolve_additions
from jaxmod.sources.config import configured_sources
from jaxmod.sources.uv import run_uv
from jaxmod.stack.environment import PREPEND, SET, Environment, Operation
from jaxmod.stack.receipt import RECEIPT, Receipt, read_receipt, site_packages_of
from jaxmod.stack.request import read_extras
from jaxmod.stack.tree import Tree
from jaxmod.text import listed

FORMAT = 1
RECORD = "jaxmod.json"
_SHIM = "#!/bin/sh\n# Written by `jaxmod venv`: the stack's command, run by this venv's Python.\n"


@dataclass(frozen=True)
class Venv:
    folder: Path
    stack: str
    root: Path
    prefix: Path
    operations: tuple[Operation, ...]
    """The stack's own."""

    @property
    def environment(self) -> Environment:
        own = (Operation(SET, "VIRTUAL_ENV", str(self.folder)), Operation(PREPEND, "PATH", f"{self.folder}/bin"))
        return Environment((*self.operations, *own))


def folder_at(text: str | Path) -> Path:
    folder = Path(os.path.abspath(os.path.expanduser(text)))
    if not str(text) or ":" in str(folder) or not str(folder).isprintable():
        raise JaxmodError(f"{str(text)!r} cannot be a venv.", "Its path goes on PATH: use no colon or line break.")
    return folder


def read_venv(folder: Path) -> Venv:
    try:
        record = read_record(folder / RECORD, FORMAT)
        operations = Environment.from_json(record["operations"]).operations
        return Venv(folder, str(record["stack"]), Path(record["root"]), Path(record["prefix"]), operations)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise JaxmodError(f"{folder} was not made by `jaxmod venv`.", "Make one with: jaxmod venv DIR") from error
    except (KeyError, TypeError) as error:
        raise Damaged(f"{folder / RECORD} is damaged: a value is missing or wrong ({error}).") from error


def _planned(tree: Tree, folder: Path, stack: str | None, before: Venv | None) -> Venv:
    """Unless a stack is named, a venv stays on its build for as long as that exists."""
    if before and not stack and (before.prefix / RECEIPT).exists():
        return before
    trees = visible_trees(tree)
    if before:
        trees.insert(len(trees) if stack else 0, Tree(before.root))
    found, entry = find_module(list(dict.fromkeys(trees)), stack or (before.stack if before else None))
    return Venv(folder, entry.name, found.root, Path(entry.prefix), Environment.from_json(entry.operations).operations)


def _write_shims(venv: Venv) -> None:
    """The stack's own pip or ipython would start the stack's Python, and so not see this venv."""
    own, python = venv.folder / "bin", shlex.quote(f"{venv.folder}/bin/python")
    for path in own.iterdir():
        if _beginning(path).startswith(_SHIM.encode()):
            path.unlink()
    for script in (venv.prefix / "bin").iterdir():
        if f"{venv.prefix}/bin/python".encode() in _beginning(script) and not os.path.lexists(own / script.name):
            write_file(own / script.name, f'{_SHIM}exec {python} {shlex.quote(str(script))} "$@"\n', 0o755)
    if not os.path.lexists(own / "pip"):
        write_file(own / "pip", f'{_SHIM}exec {python} -m pip "$@"\n', 0o755)


def _beginning(script: Path) -> bytes:
    if script.is_symlink() or not script.is_file() or not os.access(script, os.X_OK):
        return b""
    with script.open("rb") as stream:
        return stream.read(1000)


def _write_pip_settings(folder: Path) -> None:
    """In the venv's own pip.conf: an exported PIP_CONSTRAINT would reach unrelated venvs too."""
    settings = configparser.RawConfigParser()
    try:
        settings.read(folder / "pip.conf", encoding="utf-8")
    except (configparser.Error, UnicodeError) as error:
        raise JaxmodError(f"{folder}/pip.conf cannot be read.", "Correct that file, or delete it.") from error
    # As a URL, since pip splits this value at spaces.
    ours, named = (folder / "constraints.txt").as_uri(), settings.get("install", "constraint", fallback="").split()
    if ours not in named:
        settings.read_dict({"install": {"constraint": " ".join([ours, *named])}})
        settings.write(text := io.StringIO())
        write_file(folder / "pip.conf", text.getvalue())


def _attach(catalog: Catalog, venv: Venv, receipt: Receipt) -> None:
    folder = venv.folder
    # Unlike a bare path, this also reads the stack's own .pth files.
    line = f"import site; site.addsitedir({str(receipt.site_packages)!a})\n"
    write_file(site_packages_of(folder, receipt.python) / "jaxmod-stack.pth", line)
    write_file(folder / "constraints.txt", constraints_text(catalog, receipt))
    _write_pip_settings(folder)
    _write_shims(venv)
    gone = f"The build of {venv.stack} under this venv is gone. To use today's: jaxmod venv {shlex.quote(str(folder))}"
    for name, text in activation_files(venv.environment.operations, str(venv.prefix), gone, folder.name).items():
        write_file(folder / "bin" / name, text)
    record = {"stack": venv.stack, "root": str(venv.root), "prefix": str(venv.prefix), "operations": venv.operations}
    write_record(folder / RECORD, FORMAT, record)


def _start(folder: Path, receipt: Receipt) -> None:
    arguments = ["venv", "--no-project", "--offline", "--allow-existing", f"--python={receipt.python.path}"]
    done = run_uv([*arguments, folder], None, environ=receipt.python.environ())
    if done.returncode:
        raise JaxmodError(f"Cannot make {folder}: {' '.join(done.stderr.split()).removeprefix('error: ')}")
    # uv's scripts would activate the venv without its stack.
    for script in {*(folder / "bin").glob("*activate*"), *(folder / "bin").glob("*.bat")}:
        script.unlink()


def _check_python(folder: Path, receipt: Receipt) -> None:
    if os.path.realpath(folder / "bin" / "python") != os.path.realpath(receipt.python.path):
        raise JaxmodError(
            f"{receipt.name} runs on {receipt.python.path}, and {folder} was made with another Python.",
            "Make a new venv in another folder. This one is as it was.",
        )


def _discard(folder: Path, keep_folder: bool) -> None:
    if not keep_folder:
        remove_folder(folder)
    for path in folder.iterdir() if keep_folder else ():
        remove_folder(path) if path.is_dir() else path.unlink()


def make_venv(
    catalog: Catalog,
    tree: Tree,
    folder: Path,
    stack: str | None = None,
    extras: Iterable[str] = (),
    progress: Progress = SILENT,
) -> tuple[Venv, dict[str, str]]:
    """Make a venv, or add to one that jaxmod made. Returns it with the packages that it has of its own."""
    wanted: Sequence[str] = read_extras(extras)
    existed = os.path.lexists(folder)
    before = read_venv(folder) if (folder / RECORD).exists() else None
    if existed and not before and (not folder.is_dir() or any(folder.iterdir())):
        raise JaxmodError(f"{folder} exists, and was not made by `jaxmod venv`.", "Name a new or empty folder.")
    venv = _planned(tree, folder, stack, before)
    receipt = read_receipt(venv.prefix)
    if before:
        _check_python(folder, receipt)
    site_packages = site_packages_of(folder, receipt.python)
    own = installed_in(site_packages)
    if "pip" not in {**receipt.packages, **installed_in(receipt.site_packages), **own}:
        wanted = [*wanted, "pip"]
    pins: dict[str, str] = {}
    if wanted:
        progress.step(f"Choosing {listed(wanted)} from the period of {venv.stack}")
        sources = configured_sources()
        pins = resolve_additions(catalog, receipt, wanted, own, sources)
    try:
        if not before:
            _start(folder, receipt)
        if pins:
            progress.step(f"Installing {len(pins)} package{'s' * (len(pins) > 1)}")
            install_pins(folder, receipt, pins, sources)
        _attach(catalog, venv, receipt)
    except BaseException:
        if not before:
            _discard(folder, existed)
        raise
    held = held_packages(catalog, receipt)
    if hiding := [name for name, version in own.items() if held.get(name, version) != version]:
        progress.warn(
            f"The venv's own {listed(hiding)} hides the stack's. In it, run: pip uninstall {' '.join(hiding)}"
        )
    return venv, installed_in(site_packages)
