"""The Pythons that a stack may be built on, best first, and those that uv puts inside the tree."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import chain, tee
from pathlib import Path

from jaxmod.base.errors import JaxmodError, explained
from jaxmod.base.files import Damaged, files_under, make_directory, remove_directory, write_record
from jaxmod.base.process import MINUTE, run
from jaxmod.base.pythons import Interpreter, find_pythons, inspect_python, is_managed, series_of
from jaxmod.base.text import first_few
from jaxmod.base.versions import Version, release_of
from jaxmod.deploy.access import share_own_directories
from jaxmod.deploy.change import Change
from jaxmod.deploy.wanted import WantedStack
from jaxmod.environment.module_system import NoModuleSystem
from jaxmod.environment.operations import APPEND
from jaxmod.sources import uv
from jaxmod.sources.settings import Sources
from jaxmod.tree.audit import (
    LISTING_FORMAT,
    REPAIRING,
    Hashes,
    directory_of,
    listed_files,
    listing_of,
    python_damage,
    pythons_under,
)
from jaxmod.tree.index import Entry
from jaxmod.tree.layout import Layout
from jaxmod.tree.loading import declared_environ, depending_on, with_modules
from jaxmod.tree.receipt import is_bytecode, read_receipt
from jaxmod.tree.root import Tree
from jaxmod.tree.writer import LockLost

_HINT = "Set UV_PYTHON_INSTALL_MIRROR to a mirror, or choose another Python with --python or `python` in site.yaml."


def is_inside(tree: Tree, python: Interpreter) -> bool:
    return directory_of(tree, python.path) is not None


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


def _install(name: str, directory: Path, sources: Sources) -> None:
    connection = {key: value for key, value in sources.uv_environ().items() if "CERT" in key or "PROXY" in key}
    try:
        uv.install_python(name, directory, connection)
    except uv.UvFailed as failure:
        raise JaxmodError(f"Cannot install {name} in the tree: {failure.message}", _HINT) from None


def _restore(change: Change, directory: Path, damage: Collection[str], sources: Sources) -> None:
    """Prefixes and venvs hold this Python's path, so it is repaired where it is. Jobs keep the files that are sound."""
    scratch = directory.with_name(REPAIRING)
    remove_directory(scratch)
    try:
        _install(directory.name, scratch, sources)
        fresh = scratch / directory.name
        for name in list(files_under(fresh)):
            if is_bytecode(name) or (os.path.lexists(directory / name) and name not in damage):
                continue
            if "/_sysconfigdata" in name:
                # uv writes the Python's own path into this file.
                (fresh / name).write_text((fresh / name).read_text().replace(str(fresh), str(directory)))
            change.writer.confirm()
            make_directory((directory / name).parent)
            (fresh / name).replace(directory / name)
    finally:
        remove_directory(scratch)
    # Users cannot write the bytecode of what was restored.
    run([directory / "bin/python3", "-I", "-m", "compileall", "-qq", *directory.glob("lib/python3*")], 30 * MINUTE)


def provide_python(change: Change, directory: Path, sources: Callable[[], Sources]) -> bool:
    """Install or repair the Python that belongs in `directory`. Returns whether that was needed."""
    tree, name = change.tree, directory.name
    if name in change.sound_pythons:
        return False
    is_new = not directory.exists()
    damage = [] if is_new else python_damage(tree, directory)
    if is_new:
        change.progress.step(f"Installing Python {name} in {tree.pythons}")
        change.ledger.pythons.add(name)
        change.save_ledger()
        _install(name, directory.parent, sources())
    elif damage:
        change.progress.step(f"Repairing {directory}, which has lost {first_few(damage)}")
        _restore(change, directory, damage, sources())
    listing = listing_of(tree, directory)
    # A Python that somebody else put here gets no list, so only its missing files are ever restored.
    if name in change.ledger.pythons and (is_new or damage or not listed_files(listing)):
        change.writer.confirm()
        _list_files(listing, directory, is_new)
        share_own_directories(tree, directory)
    change.sound_pythons.add(name)
    return is_new or bool(damage)


def _list_files(listing: Path, directory: Path, is_new: bool) -> None:
    """What somebody has added to a Python since it was first listed does not become jaxmod's."""
    names = [] if is_new else [file.path for file in listed_files(listing)]
    paths = {name: directory / name for name in names or files_under(directory) if not is_bytecode(name)}
    hashes = Hashes()
    rows = [(name, hashes.of(path), str(path.stat().st_size)) for name, path in paths.items() if path.is_file()]
    # The time of this file says when the Python was last sound.
    listing.unlink(missing_ok=True)
    write_record(listing, LISTING_FORMAT, {"files": sorted(rows)}, indent=None)


def repair_pythons(change: Change, sources: Callable[[], Sources]) -> None:
    """Those under any build that is kept, since jobs and venvs may still use a retired one."""
    tree = change.tree
    for name in sorted(pythons_under(tree, (tree.stacks / name for name in change.ledger.prefixes))):
        try:
            provide_python(change, Path(os.path.realpath(tree.pythons), name), sources)
        except LockLost:
            raise
        except (JaxmodError, OSError) as error:
            change.progress.warn(f"{tree.pythons / name} is broken, and cannot be repaired: {explained(error)}")


def published_python(
    entry: Entry, inspect: Callable[[str, tuple[str, ...]], Interpreter] = inspect_python
) -> Interpreter | None:
    """The Python that a module was built on, if it still runs."""
    try:
        library_path = read_receipt(Path(entry.prefix)).python.library_path
    except (OSError, Damaged):
        # The module appends these directories, and no others, to the library path.
        library_path = tuple(value for kind, _, value in entry.operations if kind == APPEND)
    try:
        return inspect(entry.request["python"], library_path)
    except JaxmodError:
        return None


class StackPythons:
    """Each Python is started, and each list of modules loaded, once at most and only if need be."""

    def __init__(self, tree: Tree, layout: Layout, arch: str, elsewhere: bool, declared_only: bool) -> None:
        """With `declared_only`, as for a site.yaml, the modules and the library path of this shell do not count."""
        self._tree, self._layout, self._elsewhere, self._declared_only = tree, layout, elsewhere, declared_only
        self._native = arch == os.uname().machine
        self._found: dict[tuple[str, ...], Iterator[Interpreter]] = {}
        self.environ_with = cache(self._environ_with)
        self._inspect = cache(self._inspect_with)
        self._program_of = cache(self._program_with)
        self._inspect_published = cache(inspect_python)

    def _environ_with(self, modules: tuple[str, ...]) -> Mapping[str, str]:
        if modules:
            return with_modules(depending_on(self._layout, modules), self.environ_with(()))
        return declared_environ() if self._declared_only else os.environ

    def _inspect_with(self, command: str, modules: tuple[str, ...]) -> Interpreter:
        return inspect_python(command, environ=self.environ_with(modules))

    def published(self, entry: Entry) -> Interpreter | None:
        """A managed Python counts even if it no longer runs, since the executor repairs it."""
        found = published_python(entry, self._inspect_published)
        if found is None and directory_of(self._tree, entry.request["python"]):
            with suppress(OSError, Damaged):
                return read_receipt(Path(entry.prefix)).python
        return found

    def _on_this_machine(self, modules: tuple[str, ...]) -> Iterator[Interpreter]:
        if modules not in self._found:
            self._found[modules] = chain(find_pythons(self.environ_with(modules)), installed_pythons(self._tree))
        self._found[modules], again = tee(self._found[modules])
        return again

    def _program_with(self, module: str, modules: tuple[str, ...]) -> str:
        """The host's python3 must not stand in for a module that has none."""
        # On the admin's own PATH, the module's directory may be there already.
        bare = {**self.environ_with(()), "PATH": "/usr/bin:/bin"}
        loaded = with_modules(depending_on(self._layout, modules), bare)
        added = ":".join(directory for directory in os.get_exec_path(loaded) if directory not in os.get_exec_path(bare))
        program = shutil.which("python3", path=added) or shutil.which("python", path=added)
        if not (added and program):
            raise JaxmodError(f"The module {module} puts no python3 on PATH.", "Give the module that provides Python.")
        return program

    def modules_here(self, stack: WantedStack) -> tuple[str, ...] | None:
        """None where the stack's modules are only on another machine, as when a site is locked in CI."""
        modules = stack.options.depends_on
        if modules and self._elsewhere and not self._native:
            return None
        try:
            if modules:
                self.environ_with(modules)
        except NoModuleSystem:
            if not self._elsewhere:
                raise
            return None
        return modules

    def candidates(self, stack: WantedStack, entry: Entry | None, locked_series: str | None) -> Iterator[Interpreter]:
        """The locked version and the published module's Python come first, so that a stack keeps its Python."""
        modules, named = self.modules_here(stack), stack.python
        if stack.python_module and modules is None:
            yield _known_by_name(stack.python_module, locked_series)
            return
        modules = modules or ()
        if stack.python_module:
            named = self._inspect(self._program_of(stack.python_module, modules), modules).path
        series = series_of(named, lambda command: self._inspect(command, modules))
        if named is None or is_managed(named):
            series = series or locked_series
        on_another_machine = []
        if series and self._elsewhere and not is_managed(named):
            on_another_machine.append(_on_another_machine(series))
        if not self._native:
            yield from on_another_machine

        published = self.published(entry) if entry and self._native else None
        if published and series in (None, published.series):
            is_the_managed_one = is_managed(named) and is_inside(self._tree, published)
            if is_the_managed_one or named in (None, series, published.path):
                yield published
        if is_managed(named):
            yield from managed_pythons(self._tree, series)
        elif named:
            try:
                yield self._inspect(named, modules)
            except JaxmodError:
                if not on_another_machine:
                    raise
        else:
            preferred = series or ".".join(stack.project.python.split(".")[:2])
            yield from (python for python in self._on_this_machine(modules) if preferred in ("", python.series))
            if preferred and not series:
                yield from (python for python in self._on_this_machine(modules) if python.series != preferred)
        yield from on_another_machine
        if series and not named:
            hint = f"Install Python {series}, set `python: managed`, or run `jaxmod site lock --upgrade`."
            raise JaxmodError(f"{stack.name} is locked for Python {series}, which this machine lacks.", hint)


def _on_another_machine(series: str) -> Interpreter:
    return Interpreter("", release_of(series), series.endswith("t"))


def _known_by_name(module: str, locked_series: str | None) -> Interpreter:
    match = re.search(r"/\.?(3\.\d+)", module)
    series = match[1] if match else locked_series
    if series is None:
        raise JaxmodError(
            f"The module {module} cannot be loaded here, and its name has no Python version.",
            "Give the module's full name, such as Python/3.12.3, or run this on the cluster.",
        )
    return _on_another_machine(series)
