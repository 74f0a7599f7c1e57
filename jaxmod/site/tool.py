"""The `jaxmod` module: a copy of the running jaxmod and its dependencies, which takes no index to make."""

from __future__ import annotations

import hashlib
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from uv import find_uv_bin

import jaxmod
from jaxmod.errors import JaxmodError
from jaxmod.files import remove_folder, shipped, write_record
from jaxmod.modules.index import Index
from jaxmod.modules.publish import check_name_is_free, folder_of, retire
from jaxmod.permissions import closed_to_others
from jaxmod.progress import Progress
from jaxmod.pythons import Interpreter, find_pythons, inspect_python
from jaxmod.quoting import check_safe
from jaxmod.stack.build import seal
from jaxmod.stack.environment import PREPEND
from jaxmod.stack.receipt import FORMAT, RECEIPT
from jaxmod.stack.tree import Tree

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
                hint = "Install jaxmod with pip, or say `jaxmod_module: false`."
                raise JaxmodError(f"The jaxmod module cannot be made, as {name} is not installed.", hint) from error
            needs = map(Requirement, found[name].requires or ())
            waiting += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    del found["jaxmod-hpc"]
    return found


def _own_files() -> Iterator[tuple[Path, str]]:
    package = Path(jaxmod.__file__).parent
    folders = {package: "jaxmod"} | {shipped(name): f"jaxmod/share/{name}" for name in ("lmod", "spack_repo")}
    for folder, target in folders.items():
        paths = (path for path in sorted(folder.rglob("*")) if path.suffix != ".pyc" and path.is_file())
        yield from ((path, f"{target}/{path.relative_to(folder)}") for path in paths)


def _python(index: Index) -> Interpreter:
    """The running Python, or one of its version that all can read: some dependencies are compiled for it."""
    own = inspect_python(sys.executable)
    if closed_to_others(own.path) is None or index.tool.get("python") == own.path:
        return own
    same = (python for python in find_pythons() if python.series == own.series)
    return next((python for python in same if closed_to_others(python.path) is None), own)


def _build(prefix: Path, python: Interpreter, files: dict[str, Path]) -> None:
    remove_folder(prefix)
    for target, source in files.items():
        (prefix / "lib" / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, prefix / "lib" / target)
    for path in (python.path, *python.library_path):
        check_safe(path, "jaxmod's Python")
    folders = ":".join(python.library_path)
    libraries = f'LD_LIBRARY_PATH="${{LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}}{folders}" ' if folders else ""
    launcher = prefix / "bin/jaxmod"
    launcher.parent.mkdir()
    launcher.write_text(_LAUNCHER.format(libraries=libraries, python=python.path, prefix=prefix))
    launcher.chmod(0o755)
    subprocess.run([python.path, "-I", "-m", "compileall", "-qq", prefix / "lib"], env=python.environ(), check=False)
    done = subprocess.run([launcher, "--help"], capture_output=True, text=True)
    if done.returncode:
        raise JaxmodError(f"The jaxmod module does not run: {done.stderr.strip().rpartition(chr(10))[2]}")
    seal(prefix)
    write_record(prefix / RECEIPT, FORMAT, {"name": "jaxmod", "python": python.to_json()}, mode=0o444)
    prefix.chmod(0o555)


def provide_tool(tree: Tree, index: Index, wanted: bool, progress: Progress) -> None:
    """Bring `index.tool` up to date, building its prefix if need be."""
    tool = {}
    if wanted:
        name, python, dependencies = f"jaxmod/{jaxmod.__version__}", _python(index), _dependencies()
        check_name_is_free(tree, name)
        files = {target: source for source, target in _own_files()}
        digest = hashlib.sha256(repr([python, sorted((key, x.version) for key, x in dependencies.items())]).encode())
        for source in files.values():
            digest.update(source.read_bytes())
        prefix = tree.stacks / f"jaxmod-{jaxmod.__version__}-{digest.hexdigest()[:12]}"
        if not (prefix / RECEIPT).exists():
            progress.step(f"Building {prefix}")
            for distribution in dependencies.values():
                inside = (file for file in distribution.files or () if ".." not in file.parts)
                files.update((str(file), path) for file in inside if (path := Path(str(file.locate()))).is_file())
            _build(prefix, python, files | {"bin/uv": Path(find_uv_bin())})
        operations = [[PREPEND, "PATH", f"{prefix}/bin"]]
        tool = {"name": name, "prefix": str(prefix), "python": python.path, "operations": operations}
        index.retired.pop(prefix.name, None)
    if index.tool and folder_of(index.tool["prefix"]) != folder_of(str(tool.get("prefix", ""))):
        retire(index, index.tool["prefix"])
    index.tool.clear()
    index.tool.update(tool)
