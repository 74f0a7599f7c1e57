"""The Pythons that uv puts inside a tree."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from jaxmod.errors import JaxmodError
from jaxmod.progress import Progress
from jaxmod.pythons import Interpreter, inspect_python
from jaxmod.sources import uv
from jaxmod.sources.config import Sources
from jaxmod.stack.tree import Tree
from jaxmod.versions import Version

_HINT = "Set UV_PYTHON_INSTALL_MIRROR to a mirror, or choose another Python with --python or `python` in site.yaml."


def is_inside(tree: Tree, python: Interpreter) -> bool:
    return Path(python.path).is_relative_to(os.path.realpath(tree.pythons))


def installed_pythons(tree: Tree) -> Iterator[Interpreter]:
    for directory in sorted(tree.pythons.glob("cpython-*"), reverse=True):
        if not directory.is_symlink():
            with suppress(JaxmodError):
                yield inspect_python(str(directory / "bin/python3"))


def managed_pythons(tree: Tree, series: str | None) -> Iterator[Interpreter]:
    """Newest first. A Python that is not installed yet gets its future path, so that a plan can name the prefix."""
    by_series = {python.series: python for python in installed_pythons(tree)}
    if series not in by_series:
        try:
            downloads = uv.python_downloads()
        except uv.UvFailed as failure:
            raise JaxmodError(f"Cannot list the Pythons that uv installs: {failure.message}", _HINT) from None
        for name, text in downloads.items():
            version = Version(text)
            path = Path(os.path.realpath(tree.pythons), name, "bin", f"python{version.cut(2)}")
            by_series.setdefault(str(version.cut(2)), Interpreter(str(path), version))
    for python in sorted(by_series.values(), key=lambda python: python.version, reverse=True):
        if series in (None, python.series):
            yield python


def provide_python(tree: Tree, python: Interpreter, sources: Sources, progress: Progress) -> None:
    """Install a Python that `managed_pythons` listed."""
    name = Path(python.path).parents[1].name
    progress.step(f"Installing Python {python.version} in {tree.pythons}")
    connection = {key: value for key, value in sources.uv_environ().items() if "CERT" in key or "PROXY" in key}
    try:
        uv.install_python(name, tree.pythons, connection)
    except uv.UvFailed as failure:
        raise JaxmodError(f"Cannot install Python {python.version} in the tree: {failure.message}", _HINT) from None
    if inspect_python(python.path) != python:
        raise JaxmodError(f"{tree.pythons / name} does not contain the expected Python {python.version}.", _HINT)
