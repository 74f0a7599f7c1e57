"""The `jaxmod` module: a copy of the running jaxmod and its dependencies, made without a package index."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import cast

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from uv import find_uv_bin

import jaxmod
from jaxmod.base.errors import JaxmodError
from jaxmod.base.files import closed_to_others, is_same_path, remove_directory, shipped, write_record
from jaxmod.base.process import MINUTE, run
from jaxmod.base.pythons import Interpreter, find_pythons, inspect_python
from jaxmod.base.text import check_safe, first_few, last_line
from jaxmod.build.prefix import directory_mode, seal
from jaxmod.deploy.change import Change
from jaxmod.environment.operations import PREPEND
from jaxmod.publish.modulefiles import check_name_is_free, directory_of, retire
from jaxmod.tree.index import Index, Tool, with_unknown_keys
from jaxmod.tree.layout import TOOL_FAMILY
from jaxmod.tree.ledger import is_finished
from jaxmod.tree.loading import declared_environ
from jaxmod.tree.receipt import FORMAT, RECEIPT, read_manifest, write_manifest
from jaxmod.tree.root import Tree

_LAUNCHER = """#!/bin/sh
{libraries}exec {python} -I -S -c 'import sys; sys.path.insert(0, "{prefix}/lib"); import jaxmod.__main__' "$@"
"""


def _dependencies() -> dict[str, metadata.Distribution]:
    found: dict[str, metadata.Distribution] = {}
    waiting = ["jaxmod-hpc"]
    while waiting:
        name = canonicalize_name(waiting.pop())
        if name not in found:
            try:
                found[name] = metadata.distribution(name)
            except metadata.PackageNotFoundError as error:
                hint = "Install jaxmod with pip, or set `jaxmod_module: false` in site.yaml."
                raise JaxmodError(f"Cannot build the jaxmod module: {name} is not installed.", hint) from error
            needs = map(Requirement, found[name].requires or ())
            waiting += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    del found["jaxmod-hpc"]
    return found


def _own_files() -> Iterator[tuple[Path, str]]:
    package = Path(jaxmod.__file__).parent
    directories = {package: "jaxmod"} | {shipped(name): f"jaxmod/share/{name}" for name in ("lmod", "spack_repo")}
    for directory, target in directories.items():
        paths = (path for path in sorted(directory.rglob("*")) if path.suffix != ".pyc" and path.is_file())
        yield from ((path, f"{target}/{path.relative_to(directory)}") for path in paths)


def _python(index: Index) -> Interpreter:
    """The running Python, or one of its version that all can read: some dependencies are compiled for it."""
    own = inspect_python(sys.executable)
    if closed_to_others(own.path) is None or index.tool.get("python") == own.path:
        return own
    same = (python for python in find_pythons(declared_environ()) if python.series == own.series)
    return next((python for python in same if closed_to_others(python.path) is None), own)


def _build(prefix: Path, python: Interpreter, files: dict[str, Path]) -> None:
    remove_directory(prefix)
    for target, source in files.items():
        (prefix / "lib" / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, prefix / "lib" / target)
    for path in (python.path, *python.library_path):
        check_safe(path, "jaxmod's Python")
    directories = ":".join(python.library_path)
    libraries = f'LD_LIBRARY_PATH="${{LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}}{directories}" ' if directories else ""
    launcher = prefix / "bin/jaxmod"
    launcher.parent.mkdir()
    launcher.write_text(_LAUNCHER.format(libraries=libraries, python=python.path, prefix=prefix))
    launcher.chmod(0o755)
    run([python.path, "-I", "-m", "compileall", "-qq", prefix / "lib"], 30 * MINUTE, environ=python.environ())
    done = run([launcher, "--help"], 5 * MINUTE)
    if done.returncode:
        raise JaxmodError(f"The jaxmod module does not run: {last_line(done.stderr)}")
    write_manifest(prefix)
    seal(prefix, directory_mode(prefix))
    write_record(prefix / RECEIPT, FORMAT, {"name": "jaxmod", "python": python.to_json()}, mode=0o444)
    prefix.chmod(directory_mode(prefix))


def tool_problem(tree: Tree, prefix: Path, python: str) -> str:
    """Why the `jaxmod` module would not run from this tree; empty if it would."""
    launcher = prefix / "bin/jaxmod"
    if not tree.holds(prefix):
        return f"It was built in {prefix.parents[1]}, and this tree is a copy of that root."
    files = read_manifest(prefix) or ["bin/jaxmod", RECEIPT]
    if lost := sorted(name for name in files if not os.path.exists(f"{prefix}/{name}")):
        return f"Files are missing from {prefix}: {first_few(lost)}."
    library = re.search(r'insert\(0, "(.*)"\)', launcher.read_text(errors="replace"))
    if library is None or not is_same_path(library[1], prefix / "lib"):
        return f"{prefix} was built in another root."
    if not os.path.exists(python):
        return f"Its Python {python} is gone."
    return ""


def _files_of(distribution: metadata.Distribution) -> dict[str, Path]:
    """A distribution's files, except its commands, which lie outside site-packages."""
    located = {str(file): Path(str(file.locate())) for file in distribution.files or () if ".." not in file.parts}
    return {name: path for name, path in located.items() if path.is_file()}


def _built_prefix(change: Change, python: Interpreter) -> Path:
    tree, dependencies = change.tree, _dependencies()
    files = {target: source for source, target in _own_files()}
    versions = sorted((name, distribution.version) for name, distribution in dependencies.items())
    digest = hashlib.sha256(repr([python, versions]).encode())
    for source in files.values():
        digest.update(source.read_bytes())
    while True:
        prefix = tree.stacks / f"jaxmod-{jaxmod.__version__}-{digest.hexdigest()[:12]}"
        ours = prefix.name in change.ledger.prefixes
        if not os.path.lexists(prefix) or (ours and not is_finished(prefix, change.index)):
            break
        if ours and not tool_problem(tree, prefix, python.path):
            return prefix
        digest.update(b"rebuilt")
    change.progress.step(f"Building {prefix}")
    change.ledger.prefixes.add(prefix.name)
    change.save_ledger()
    for distribution in dependencies.values():
        files.update(_files_of(distribution))
    change.writer.confirm()
    _build(prefix, python, files | {"bin/uv": Path(find_uv_bin())})
    return prefix


def update_tool(change: Change, wanted: bool) -> None:
    """Bring the index's `jaxmod` module up to date, building its prefix if need be."""
    index, tool = change.index, Tool()
    # An admin who has loaded the module runs that very copy.
    if wanted and index.tool and is_same_path(Path(jaxmod.__file__).parents[2], index.tool["prefix"]):
        return
    if wanted:
        name, python = f"{TOOL_FAMILY}/{jaxmod.__version__}", _python(index)
        check_name_is_free(index.layout, name, index.tool.get("name") == name)
        prefix = _built_prefix(change, python)
        tool = Tool(name=name, prefix=str(prefix), python=python.path, operations=[[PREPEND, "PATH", f"{prefix}/bin"]])
        tool = with_unknown_keys(tool, index.tool, Tool)
        index.retired.pop(prefix.name, None)
    if index.tool and directory_of(index.tool["prefix"]) != directory_of(tool.get("prefix", "")):
        retire(index, index.tool["prefix"])
    stored = cast(dict[str, object], index.tool)
    stored.clear()
    stored.update(tool)
