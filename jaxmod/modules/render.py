"""Lua and Tcl modulefiles, and the .modulerc that serves both systems."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import jinja2

from jaxmod.detect import DRIVER_FILE
from jaxmod.files import shipped
from jaxmod.modules.headings import MARKER, heading_of
from jaxmod.modules.index import Entry, Index
from jaxmod.modules.layout import Layout
from jaxmod.modules.records import Tool
from jaxmod.stack.environment import SET, Environment
from jaxmod.versions import Version

_NO_TREE = Layout()
_PLAIN = r"[^A-Za-z0-9 /._+@=,:;()<>*?!%&|~^'`#-]"


def lua(text: str) -> str:
    """A Lua string that reads back as `text`."""
    return '"' + re.sub(_PLAIN, lambda match: "".join(f"\\{byte:03}" for byte in match[0].encode()), text) + '"'


def tcl(text: str) -> str:
    """A Tcl word that reads back as `text`, also inside braces. Tcl 8 has no characters beyond 16 bits."""
    return '"' + re.sub(_PLAIN, lambda match: f"\\u{min(ord(match[0]), 0xFFFD):04x}", text) + '"'


@cache
def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(shipped("lmod")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(lua=lua, tcl=tcl)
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


def _modulefiles(module: _Module, layout: Layout, driver_file: str = DRIVER_FILE) -> dict[str, str]:
    """Both modulefiles, by their paths under the module directory. Lmod reads the Lua one where there are both."""
    family, _, version = module.name.partition("/")
    prefix = module.heading["prefix"]
    operations = Environment.from_json(module.heading["operations"]).operations
    undo = [f"{kind}:{key}:{'' if kind == SET else value}" for kind, key, value in reversed(operations)]
    major, minor, patch = (*Version(module.oldest_driver or "0"), 0, 0)[:3]
    repair = "Whoever published it can repair it with `jaxmod site apply` or `jaxmod install`."
    context = {
        "marker": MARKER,
        "family": family,
        "help": [module.description, "", *module.details],
        "whatis": [f"Name: {family}", f"Version: {version}", f"Description: {module.description}"],
        "operations": operations,
        "record": " ".join(undo),
        "record_variable": f"JAXMOD_UNDO_{family.upper()}",
        "message": module.message,
        "prefix": prefix,
        "python": module.python,
        "prefix_gone": f"Warning: {module.name} will not run on this node, which has no {prefix}. {repair}",
        "python_gone": f"{module.name} cannot be loaded: its Python {module.python} is gone. {repair}",
        "oldest_driver": module.oldest_driver,
        "driver_file": driver_file,
        "driver_number": major * 10**6 + minor * 10**3 + patch,
        "driver_warning": f"Warning: {module.name} cannot use the GPU here. It needs NVIDIA driver "
        f"{module.oldest_driver} or newer, and this node has ",
    }
    files = {}
    for path, template in zip(layout.modulefiles(module.name), ("module.lua.j2", "module.tcl.j2"), strict=True):
        # A heading on disk may have keys that somebody added.
        heading = heading_of(path) | dict(module.heading)
        files[str(path.relative_to(layout.directory))] = _template(template).render(context, entry=json.dumps(heading))
    return files


def stack_modulefiles(entry: Entry, driver_file: str = DRIVER_FILE, layout: Layout = _NO_TREE) -> dict[str, str]:
    contents, versions = entry.contents, entry.contents["versions"]
    cuda = [f"{title} {versions[key]}" for key, title in (("cuda", "CUDA"), ("cudnn", "cuDNN")) if key in versions]
    description = (
        f"JAX {entry.stack.version} with {', '.join(cuda) or 'no GPU support'}, on Python {contents['python']}"
    )
    details = []
    if contents["with"]:
        details.append("Also: " + ", ".join(f"{name} {version}" for name, version in contents["with"].items()))
    if contents["oldest_driver"]:
        details.append(f"Needs NVIDIA driver {contents['oldest_driver']} or newer.")
        details.append(f"Compute capabilities: {' '.join(contents['capabilities'])}")
    details += [f"Prefix: {entry.prefix}", "To add packages of your own: jaxmod venv DIR"]
    advice = "this site will remove it" if entry.dropped else entry.options.get("deprecated")
    name = layout.module_name(entry.stack)
    message = f"{name} is deprecated: {advice}" if advice else ""
    python, driver = entry.request["python"], contents["oldest_driver"]
    return _modulefiles(
        _Module(name, entry._asdict(), python, description, details, message, driver), layout, driver_file
    )


def tool_modulefiles(tool: Tool, layout: Layout = _NO_TREE) -> dict[str, str]:
    details = ["jaxmod query lists this site's JAX modules, and jaxmod doctor says why one does not work."]
    description = "Find, check and extend matched JAX stacks"
    return _modulefiles(_Module(tool["name"], tool, tool["python"], description, details), layout)


def modulerc(index: Index, layout: Layout = _NO_TREE) -> str:
    """Left alone, both systems take the highest name: a CPU stack for `jax`, or 0.9.0.1 for `jax/0.9.0`."""
    ranked = index.ranked()
    aliases = {str(entry.stack.version): layout.module_name(entry.stack) for entry in reversed(ranked)}
    return _template("modulerc.j2").render(
        marker=MARKER,
        default=layout.module_name(ranked[0].stack) if ranked else None,
        aliases=dict(sorted(aliases.items(), key=lambda item: Version(item[0]))),
        hidden=sorted(layout.module_name(entry.stack) for entry in index.entries.values() if entry.hidden),
    )
