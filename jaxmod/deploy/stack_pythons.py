"""The Pythons that a stack may be built on, best first."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import chain, tee
from pathlib import Path

from jaxmod.deploy.managed_python import installed_pythons, is_inside, managed_pythons
from jaxmod.deploy.python_files import directory_of
from jaxmod.deploy.wanted import WantedStack
from jaxmod.errors import JaxmodError
from jaxmod.files import Damaged
from jaxmod.modules.index import Entry
from jaxmod.modules.layout import Layout
from jaxmod.modules.loading import declared_environ, depending_on, with_modules
from jaxmod.pythons import Interpreter, find_pythons, inspect_python, is_managed, series_of
from jaxmod.stack.environment import APPEND
from jaxmod.stack.receipt import read_receipt
from jaxmod.stack.tree import Tree
from jaxmod.toolkits.system import NoModuleSystem
from jaxmod.versions import release_of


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
        added = ":".join(folder for folder in os.get_exec_path(loaded) if folder not in os.get_exec_path(bare))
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
            yield from (python for python in self._on_this_machine(modules) if series in (None, python.series))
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
