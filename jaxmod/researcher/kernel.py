"""Jupyter kernels. Each carries its environment, since the server is often started without the module."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence

from jaxmod.modules.index import Entry
from jaxmod.stack.environment import Environment
from jaxmod.stack.shell import shell_lines

FORMAT = 1
MODULE_SETTINGS = ("LMOD_CMD", "MODULES_CMD", "MODULEPATH")


def kernel_name(text: str) -> str:
    """Jupyter takes only these characters, and ignores case."""
    return re.sub(r"[^a-z0-9._-]+", "-", text.lower()).strip("-.")


def _loading(modules: Sequence[str], settings: Mapping[str, str]) -> Iterator[str]:
    """Load the site's CUDA modules. JAX reaches their files without them, so a failure does not stop the kernel."""
    if program := settings.get("LMOD_CMD") or settings.get("MODULES_CMD"):
        yield f"program={shlex.quote(program)}"
    else:
        yield '[ -n "$LMOD_CMD$MODULES_CMD" ] || . /etc/profile >/dev/null 2>&1'
        yield 'program="${LMOD_CMD:-$MODULES_CMD}"'
    if path := settings.get("MODULEPATH"):
        yield f'export MODULEPATH="${{MODULEPATH:+$MODULEPATH:}}"{shlex.quote(path)}'
    for module in modules:
        yield f'[ -x "$program" ] && eval "$("$program" bash load {shlex.quote(module)})"'


def kernel_spec(
    title: str,
    stack: str,
    prefix: str,
    python: str,
    environment: Environment,
    module_settings: Mapping[str, str] | None = None,
) -> str:
    """The text of a kernel.json. Its `env` could only replace a variable, so a shell adds to them instead."""
    gone = f"The build of {stack} that this kernel was made for is gone. Run `jaxmod kernel` again."
    script = [
        f"[ -d {shlex.quote(prefix)} ] || {{ echo {shlex.quote(gone)} >&2; exit 1; }}",
        *(_loading(environment.modules, module_settings or {}) if environment.modules else ()),
        # These are the server's, and lead to the packages of another Python.
        "unset PYTHONHOME VIRTUAL_ENV",
        *shell_lines(environment.operations),
        'exec "$@"',
    ]
    launch = [python, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec = {
        "argv": ["/bin/bash", "-c", "\n".join(script), "jaxmod-kernel", *launch],
        "display_name": title,
        "language": "python",
        "metadata": {"debugger": True, "jaxmod": {"format": FORMAT, "stack": stack}},
    }
    return json.dumps(spec, indent=1) + "\n"


def kernel_files(entry: Entry) -> dict[str, str]:
    """The kernelspec of a stack that has ipykernel, by its path under a `kernels` folder."""
    environment = Environment.from_json(entry.operations)
    spec = kernel_spec(entry.name, entry.name, entry.prefix, f"{entry.prefix}/bin/python", environment)
    return {f"{kernel_name(entry.name)}/kernel.json": spec}
