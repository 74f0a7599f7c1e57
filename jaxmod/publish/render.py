"""Lua and Tcl modulefiles, and the .modulerc that serves both systems."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from jaxmod.base.files import shipped
from jaxmod.base.text import listed
from jaxmod.base.versions import Version
from jaxmod.catalog import CPU
from jaxmod.environment.operations import (
    APPEND,
    END,
    EXPAND_FLAG,
    EXPAND_SET,
    FLAG,
    GPU,
    LOAD,
    PREPEND,
    SET,
    WHEN,
    Environment,
    Operation,
)
from jaxmod.gpus.detect import DRIVER_FILE
from jaxmod.publish.defaults import ON_REQUEST, Defaults
from jaxmod.startup.node import CLASS_JOB_VARIABLE, CLASS_VARIABLE, GPUS_DIRECTORY
from jaxmod.tree.index import MARKER, Entry, Tool, heading_of
from jaxmod.tree.layout import Layout, family_of

_PLAIN = r"[^A-Za-z0-9 /._+@=,:;()<>*?!%&|~^'`#-]"
_ON_A_LOGIN_NODE = (
    "To try a script on a login node's CPU: JAX_PLATFORMS=cpu python script.py",
    "Set it for that one command. Never export it: sbatch would carry it into jobs.",
)


def guard_file(root: Path) -> Path:
    """Under Lmod, it keeps a loaded stack safe from the modules that are loaded after it."""
    return root / ".jaxmod-notices/SitePackage.lua"


def guard_text() -> str:
    return (shipped("lmod") / "guard.lua").read_text()


def guarding(entry: Entry, layout: Layout) -> list[Operation]:
    """Nothing for a stack that conflicts with nothing and loads no module that may have a Python."""
    if not (layout.conflict or entry.options.get("depends_on")):
        return []
    conflicts = [Operation(SET, "JAXMOD_CONFLICTS", ":".join(layout.conflict))] if layout.conflict else []
    guard = guard_file(layout.root)
    ways = {"LMOD_SITEPACKAGE_PREPEND": guard, "LMOD_PACKAGE_PATH": guard.parent}
    return [*(Operation(APPEND, name, str(path)) for name, path in ways.items()), *conflicts]


def lua(text: str) -> str:
    """A Lua string that reads back as `text`."""
    return '"' + re.sub(_PLAIN, lambda match: "".join(f"\\{byte:03}" for byte in match[0].encode()), text) + '"'


def tcl(text: str) -> str:
    """A Tcl word that reads back as `text`, also inside braces. Tcl 8 has no characters beyond 16 bits."""
    return '"' + re.sub(_PLAIN, lambda match: f"\\u{min(ord(match[0]), 0xFFFD):04x}", text) + '"'


def _tcl_word(text: str) -> str:
    return text if re.fullmatch(r"[A-Za-z0-9/._+-]+", text) else tcl(text)


@cache
def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(shipped("lmod")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(lua=lua, tcl=tcl, word=_tcl_word)
    return environment.get_template(name)


class _Module(NamedTuple):
    name: str
    heading: Mapping[str, Any]
    """The entry or the tool, as the index has it."""
    python: str
    description: str
    details: Sequence[str]
    message: str = ""
    oldest_driver: str | None = None
    packages: Mapping[str, str] = {}
    """The packages by which `module spider` and `module keyword` find the module."""
    is_a_stack: bool = False
    compat_branches: Sequence[int] = ()
    """With cuda-compat, the only drivers that it runs on."""
    guarding: Sequence[Operation] = ()
    """What only Lmod needs, since Environment Modules guards a loaded module by itself."""


def _steps(operations: Sequence[Operation]) -> list[tuple[Operation, bool]]:
    """Each operation, and whether it is conditional. A load adds a conditional step to the record if it takes it."""
    steps, for_some_nodes = [], False
    for operation in operations:
        for_some_nodes = operation.kind != END and (for_some_nodes or operation.kind == WHEN)
        if operation.kind in (EXPAND_SET, EXPAND_FLAG):
            steps.append((operation._replace(kind=operation.kind.removeprefix("expand-")), True))
        elif operation.kind != GPU:
            steps.append((operation, for_some_nodes and operation.kind in (SET, FLAG)))
    return steps


def _record(steps: Sequence[tuple[Operation, bool]]) -> str:
    """What an unload has to undo, last step first."""
    undo = []
    for (kind, name, value), conditional in reversed(steps):
        if kind in (SET, LOAD) and not conditional:
            undo.append(f"{kind}:{name}:")
        elif kind in (PREPEND, APPEND, FLAG) and not conditional:
            undo.append(f"{kind}:{name}:{value}")
    return " ".join(undo)


def _drivers(oldest: str | None, compat_branches: Sequence[int]) -> str:
    return f"{listed(compat_branches, 'or')}, for its cuda-compat" if compat_branches else f"{oldest} or newer"


def _modulefiles(module: _Module, layout: Layout, driver_file: str = DRIVER_FILE) -> dict[str, str]:
    """Both modulefiles, by their paths under the module directory. Lmod reads the Lua one where there are both."""
    family, _, version = module.name.rpartition("/")
    prefix = module.heading["prefix"]
    environment = Environment.from_json(module.heading["operations"])
    steps = _steps(environment.operations)
    whatis = [f"Name: {family}", f"Version: {version}", f"Description: {module.description}"]
    if module.packages:
        whatis.append(f"Keywords: {', '.join(module.packages)}")
    major, minor, patch = (*Version(module.oldest_driver or "0"), 0, 0)[:3]
    repair = "The module's admin can repair it with `jaxmod site apply` or `jaxmod install`."
    context = {
        "marker": MARKER,
        "family": family,
        "help": [module.description, "", *module.details],
        "name": module.name,
        "whatis": whatis,
        "extensions": ",".join(f"{name}/{version}" for name, version in module.packages.items()),
        "is_a_stack": module.is_a_stack,
        "lmod_family": layout.family if module.is_a_stack else "",
        "conflicts": layout.conflict if module.is_a_stack else (),
        "steps": steps,
        "kept_modules": f" {' '.join([*layout.level, *environment.modules])} ",
        "has_conditions": any(conditional for _, conditional in steps),
        "node_classes": environment.node_classes,
        "gpu_patterns": environment.gpu_patterns,
        "gpus_directory": GPUS_DIRECTORY,
        "class_variable": CLASS_VARIABLE,
        "job_variable": CLASS_JOB_VARIABLE,
        "record": _record(steps),
        "record_variable": "JAXMOD_UNDO_JAX" if module.is_a_stack else "JAXMOD_UNDO_JAXMOD",
        "message": module.message,
        "prefix": prefix,
        "python": module.python,
        "prefix_gone": f"Warning: {module.name} will not run on this node, which has no {prefix}. {repair}",
        "python_gone": f"{module.name} cannot be loaded: its Python {module.python} is gone. {repair}",
        "oldest_driver": module.oldest_driver,
        "driver_file": driver_file,
        "driver_number": major * 10**6 + minor * 10**3 + patch,
        "compat_branches": "".join(f" {branch} " for branch in module.compat_branches),
        "driver_warning": f"Warning: {module.name} cannot use the GPU here. It needs NVIDIA driver "
        f"{_drivers(module.oldest_driver, module.compat_branches)}, and this node has ",
    }
    guarded = steps + _steps(module.guarding)
    guard = module.guarding[0].value if module.guarding else ""
    for_lmod = context | {"steps": guarded, "record": _record(guarded), "guard": guard}
    files, templates = {}, (("module.lua.j2", for_lmod), ("module.tcl.j2", context))
    for path, (template, values) in zip(layout.modulefiles(module.name), templates, strict=True):
        # A heading on disk may have keys that somebody added.
        heading = heading_of(path) | dict(module.heading)
        files[str(path.relative_to(layout.directory))] = _template(template).render(values, entry=json.dumps(heading))
    return files


def stack_modulefiles(
    entry: Entry, layout: Layout, message: str = "", driver_file: str = DRIVER_FILE
) -> dict[str, str]:
    contents, versions = entry.contents, entry.contents["versions"]
    cuda = [f"{title} {versions[key]}" for key, title in (("cuda", "CUDA"), ("cudnn", "cuDNN")) if key in versions]
    description = (
        f"JAX {entry.stack.version} with {', '.join(cuda) or 'no GPU support'}, on Python {contents['python']}"
    )
    details, branches = [], entry.options.get("compat", {}).get("branches", ())
    own_description = entry.options.get("description") or contents.get("summary")
    if own_description or entry.is_an_application:
        details.append(f"Includes {description}.")
        description = own_description or entry.module.replace("/", " ")
    if contents.get("commands"):
        details.append(f"Commands: {' '.join(contents['commands'])}")
    if contents["with"]:
        details.append("Also: " + ", ".join(f"{name} {version}" for name, version in contents["with"].items()))
    if contents["oldest_driver"]:
        details.append(f"Needs NVIDIA driver {_drivers(contents['oldest_driver'], branches)}.")
        details.append(f"Compute capabilities: {' '.join(contents['capabilities'])}")
    if entry.stack.flavor != CPU:
        details += _ON_A_LOGIN_NODE
    details += [f"Prefix: {entry.prefix}", "To add packages of your own: jaxmod venv DIR"]
    if entry.module != entry.name:
        details.append(f"jaxmod also knows it as {entry.name}.")
    module = _Module(
        name=entry.module,
        heading=entry._asdict(),
        python=entry.request["python"],
        description=description,
        details=details,
        message=message or entry.deprecation,
        oldest_driver=contents["oldest_driver"],
        packages=_searchable(entry),
        is_a_stack=True,
        compat_branches=branches,
        guarding=guarding(entry, layout),
    )
    return _modulefiles(module, layout, driver_file)


def _searchable(entry: Entry) -> dict[str, str]:
    """`module avail` lists these too, so JAX's own parts and NVIDIA's are left out."""
    packages = {}
    for name, version in sorted(entry.packages.items()):
        is_a_part = name in ("jax", "jaxlib", "pip", "setuptools") or name.startswith(("nvidia-", "jax-cuda"))
        if not is_a_part and name != family_of(entry.module).lower():
            packages[name] = version
    return packages


def tool_modulefiles(tool: Tool, layout: Layout, message: str = "") -> dict[str, str]:
    details = ["jaxmod query lists this site's JAX modules, and jaxmod doctor says why one does not work."]
    description = "Find, check and extend matched JAX stacks"
    return _modulefiles(_Module(tool["name"], tool, tool["python"], description, details, message), layout)


def modulerc_text(defaults: Defaults, layout: Layout, family: str) -> str:
    tree = "" if layout.directory.is_relative_to(layout.root) else layout.root
    context = {"marker": MARKER, "on_request_note": ON_REQUEST, "family": family, "tree": tree}
    return _template("modulerc.j2").render(context | defaults._asdict())
