"""Loading the site's modules that a stack depends on, for commands that do not go through its modulefile."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping

from jaxmod.errors import JaxmodError
from jaxmod.modules.index import Entry
from jaxmod.modules.layout import Layout
from jaxmod.process import without
from jaxmod.progress import SILENT, Progress
from jaxmod.stack.environment import LOAD, NEEDED, USE, Environment, Operation
from jaxmod.stack.tree import Tree
from jaxmod.toolkits.system import LoadFailed, NoModuleSystem, find_module_system


def at_its_level(layout: Layout, environment: Environment) -> Environment:
    """`environment`, after the `module load` or `module use` steps that make the modulefile visible."""
    first = [Operation(LOAD, name) for name in layout.level if name not in environment.modules]
    beside = (layout.directory / file for name in environment.modules for file in (name, f"{name}.lua"))
    if not layout.level and any(map(os.path.exists, beside)):
        first.append(Operation(USE, str(layout.directory)))
    return Environment((*first, *environment.operations))


def environment_of(tree: Tree, entry: Entry) -> Environment:
    return at_its_level(Layout.of(tree), Environment.from_json(entry.operations))


def depending_on(layout: Layout, modules: Iterable[str]) -> Environment:
    """An environment that only loads `modules`, for a stack that is not built yet."""
    return at_its_level(layout, Environment(tuple(Operation(LOAD, name, NEEDED) for name in modules)))


def _is_loaded(name: str, environ: Mapping[str, str]) -> bool:
    return any(f"{loaded}/".startswith(f"{name}/") for loaded in environ.get("LOADEDMODULES", "").split(":"))


def without_modules(environ: Mapping[str, str]) -> dict[str, str]:
    """`environ` after `module purge`."""
    try:
        return find_module_system().after_purge(environ)
    except NoModuleSystem:
        return dict(environ)


def declared_environ() -> dict[str, str]:
    """Where a site's Pythons are looked for: without this shell's modules, and without its library path."""
    return without(without_modules(os.environ), "LD_LIBRARY_PATH")


def module_program(environment: Environment) -> str:
    """The program behind this shell's `module`, for loading what `environment` needs. Empty if there is none."""
    try:
        return find_module_system([name for kind, name, _ in environment.operations if kind == USE]).program
    except NoModuleSystem:
        return ""


def with_modules(environment: Environment, environ: Mapping[str, str], progress: Progress = SILENT) -> dict[str, str]:
    """`environ` once the site's modules are loaded. The stack's own variables are not yet set."""
    loads = [operation for operation in environment.operations if operation.kind == LOAD]
    used = [operation.name for operation in environment.operations if operation.kind == USE]
    if not loads:
        return dict(environ)
    try:
        system = find_module_system(used)
    except NoModuleSystem as error:
        if needed := [name for _, name, value in loads if value == NEEDED and not _is_loaded(name, environ)]:
            hint = "Use a shell in which `module avail` works."
            raise NoModuleSystem(f"The module {needed[0]} is needed. {error.message}", hint) from error
        return dict(environ)
    after = dict(environ)
    directories = [*filter(None, (after.get("MODULEPATH") or system.modulepath).split(":")), *used]
    after["MODULEPATH"] = ":".join(dict.fromkeys(directories))
    for _, name, value in loads:
        try:
            if not _is_loaded(name, after):
                after = system.after(after, "load", name)
        except LoadFailed as error:
            if value == NEEDED:
                hint = "Check the name with `module spider` or `module avail`. List its prerequisites before it."
                raise JaxmodError(error.message, hint) from error
            progress.warn(f"{error.message} The stack may run without it.")
    return after
