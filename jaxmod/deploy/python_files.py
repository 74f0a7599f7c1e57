"""A tree's managed Pythons on disk: which files each should have, and which builds stand on it."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from pathlib import Path

from jaxmod.files import Damaged, files_under, keys_on_disk, read_record
from jaxmod.installed import RecordedFile, distributions_in
from jaxmod.modules.index import Index
from jaxmod.process import MINUTE, run
from jaxmod.stack.manifest import is_bytecode
from jaxmod.stack.receipt import RECEIPT
from jaxmod.stack.tree import Tree

LISTING_FORMAT = 1
REPAIRING = ".jaxmod-repair"
"""In pythons/: a fresh copy, from which a damaged Python gets its files back."""

# Runs in the managed Python. The optional modules are those that some builds or platforms leave out.
_MISSING = """
import importlib.util, sys
optional = "crypt distutils ensurepip idlelib lib2to3 msilib msvcrt nis nt ossaudiodev readline spwd tkinter turtledemo"
for name in sorted(set(getattr(sys, "stdlib_module_names", ())) - set(optional.split())):
    if not name.startswith(("_", "win")) and getattr(importlib.util.find_spec(name), "origin", None) is None:
        print(name)
"""


def directory_of(tree: Tree, python: str) -> Path | None:
    """The directory of the managed Python whose program is `python`; None for any other Python."""
    directory = Path(python).parent.parent
    is_managed = directory.name.startswith("cpython-") and str(directory.parent) == os.path.realpath(tree.pythons)
    return directory if is_managed else None


def pythons_under(tree: Tree, prefixes: Iterable[Path]) -> set[str]:
    """The managed Pythons that `prefixes` were built on. A purge may have taken either sign of one."""
    programs = set()
    for prefix in prefixes:
        programs.add(os.path.realpath(prefix / "bin/python"))
        programs.add(keys_on_disk(prefix / RECEIPT).get("python", {}).get("path", ""))
    return {directory.name for program in programs if (directory := directory_of(tree, program))}


def retire_pythons(tree: Tree, index: Index, names: Iterable[str]) -> None:
    """A Python is published for as long as a module that is not retired stands on it."""
    programs = {entry.request["python"] for entry in index.entries.values() if not entry.dropped}
    published = {directory_of(tree, program) for program in (*programs, index.tool.get("python", ""))}
    for name in names:
        if any(directory and directory.name == name for directory in published):
            index.retired.pop(name, None)
        else:
            index.retired.setdefault(name, time.time())


def listing_of(tree: Tree, directory: Path) -> Path:
    """The list of a Python's files, with their hashes and sizes."""
    return tree.verified / directory.name / "files.json"


def listed_files(listing: Path) -> list[RecordedFile]:
    try:
        return [RecordedFile(*row) for row in read_record(listing, LISTING_FORMAT)["files"]]
    except (OSError, Damaged, KeyError, TypeError):
        return []


def missing_from_library(directory: Path) -> list[str]:
    """For a Python with no list, as in a tree from a376973: the standard modules and the sources that it lacks."""
    program = directory / "bin/python3"
    done = run([program, "-I", "-S", "-B", "-c", _MISSING], MINUTE) if os.access(program, os.X_OK) else None
    if done is None or done.returncode:
        return ["bin/python3 or what it needs to start"]
    compiled = directory.glob("lib/python3*/**/__pycache__/*.pyc")
    sources = {path.parents[1] / f"{path.name.partition('.cpython-')[0]}.py" for path in compiled}
    return [*done.stdout.split(), *sorted(str(path.relative_to(directory)) for path in sources if not path.exists())]


def added_files(tree: Tree, directory: Path) -> list[str]:
    """What somebody put into a managed Python."""
    if not directory.is_dir():
        return []
    added = {name for site in directory.glob("lib/python3*/site-packages") for name in distributions_in(site)}
    added -= {"pip", "setuptools"}
    if listed := {file.path for file in listed_files(listing_of(tree, directory))}:
        present = (name for name in files_under(directory) if not is_bytecode(name) and (directory / name).is_file())
        added |= {name for name in present if name not in listed and not os.path.basename(name).startswith(".nfs")}
    return sorted(added)


def paths_of(tree: Tree, name: str) -> list[Path]:
    """A Python, after the link that uv made to it under the name of its series, and before jaxmod's notes on it."""
    links = (path for path in sorted(tree.pythons.glob("cpython-*")) if path.is_symlink())
    own_links = [link for link in links if os.path.basename(os.readlink(link)) == name]
    notes = sorted((tree.verified / name).glob("*.json"))
    return [path for path in (*own_links, tree.pythons / name, *notes) if os.path.lexists(path)]
