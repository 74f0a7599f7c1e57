"""Jupyter kernels. Each carries its environment, since the server is often started without the module."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from jaxmod.files import keys_on_disk, remove_if_empty, target_of_temporary, write_file
from jaxmod.modules.index import Entry, Index
from jaxmod.modules.loading import environment_of
from jaxmod.progress import SILENT, Progress
from jaxmod.stack.environment import Environment
from jaxmod.stack.shell import shell_lines
from jaxmod.stack.shell_modules import module_code
from jaxmod.stack.tree import Tree

FORMAT = 1
SPEC = "kernel.json"
_MARK = ".jaxmod"
MODULE_SETTINGS = ("LMOD_CMD", "MODULES_CMD", "MODULEPATH")


def kernel_name(text: str) -> str:
    """Jupyter takes only these characters, and ignores case."""
    return re.sub(r"[^a-z0-9._-]+", "-", text.lower()).strip("-.")


def _loading(environment: Environment, settings: Mapping[str, str]) -> Iterator[str]:
    """A Jupyter server may have been started with no module system."""
    if settings.get("LMOD_CMD"):
        yield f"export LMOD_CMD={shlex.quote(settings['LMOD_CMD'])}"
    elif settings.get("MODULES_CMD"):
        yield f"unset LMOD_CMD; export MODULES_CMD={shlex.quote(settings['MODULES_CMD'])}"
    else:
        yield '[ -n "$LMOD_CMD$MODULES_CMD" ] || . /etc/profile >/dev/null 2>&1'
    if path := settings.get("MODULEPATH"):
        yield f'export MODULEPATH="${{MODULEPATH:+$MODULEPATH:}}"{shlex.quote(path)}'
    yield from module_code(environment.operations, "sh", "exit 1").load


def kernel_spec(
    title: str,
    stack: str,
    prefix: str,
    python: str,
    environment: Environment,
    module_settings: Mapping[str, str] | None = None,
) -> str:
    """The text of a kernel.json. Its `env` key cannot add to a variable, so a shell script sets them."""
    gone = f"The build of {stack} that this kernel was made for is gone. Run `jaxmod kernel` again."
    no_python = f"The Python of this kernel, {python}, is gone. Run `jaxmod kernel` again."
    script = [
        f"[ -d {shlex.quote(prefix)} ] || {{ echo {shlex.quote(gone)} >&2; exit 1; }}",
        f"[ -e {shlex.quote(python)} ] || echo {shlex.quote(no_python)} >&2",
    ]
    if environment.modules:
        script += _loading(environment, module_settings or {})
    script += [
        # The Jupyter server's own values would lead to the packages of another Python.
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


def kernel_files(entry: Entry, tree: Tree | None = None) -> dict[str, str]:
    """The kernelspec of a stack that has ipykernel, by its path under a `kernels` directory."""
    environment = environment_of(tree, entry) if tree else Environment.from_json(entry.operations)
    spec = kernel_spec(entry.module, entry.name, entry.prefix, f"{entry.prefix}/bin/python", environment)
    return {f"{kernel_name(entry.name)}/{SPEC}": spec}


class StoredKernel(NamedTuple):
    stack: str
    python: str
    script: str


def read_kernel(path: Path) -> StoredKernel | None:
    """None if the kernel.json is not one that jaxmod wrote, or has a later format."""
    spec = keys_on_disk(path)
    try:
        ours = spec["metadata"]["jaxmod"]
        if ours["format"] <= FORMAT and not path.is_symlink():
            return StoredKernel(ours["stack"], spec["argv"][4], spec["argv"][2])
    except (LookupError, TypeError):
        pass
    return None


def with_added_keys(path: Path, text: str) -> str:
    """The kernelspec `text`, with the keys that somebody added to the one at `path`, such as `env`."""
    if read_kernel(path) is None:
        return text
    old, new = keys_on_disk(path), json.loads(text)
    new["metadata"]["jaxmod"] = old["metadata"]["jaxmod"] | new["metadata"]["jaxmod"]
    new["metadata"] = old["metadata"] | new["metadata"]
    return json.dumps(old | new, indent=1) + "\n"


def kernels_directory(tree: Tree) -> Path:
    """For a Jupyter server that has `ROOT/share/jupyter` on JUPYTER_PATH."""
    return tree.root / "share/jupyter/kernels"


def _is_published_by_jaxmod(directory: Path) -> bool:
    """A copy under another name is not jaxmod's."""
    kernel = read_kernel(directory / SPEC)
    return kernel is not None and kernel_name(kernel.stack) == directory.name and (directory / _MARK).exists()


def kernel_lags_behind(tree: Tree, entry: Entry) -> bool:
    """Whether the tree's kernel for a stack starts another prefix than the index gives, as after a killed run."""
    directory = kernels_directory(tree) / kernel_name(entry.name)
    kernel = read_kernel(directory / SPEC)
    if kernel is None or not _is_published_by_jaxmod(directory):
        return False
    return kernel.python != f"{entry.prefix}/bin/python"


def _wanted_kernels(tree: Tree, index: Index) -> dict[Path, str]:
    files = {}
    for entry in index.entries.values():
        if entry.options.get("kernel") and not entry.hidden:
            files.update(kernel_files(entry, tree))
    return {kernels_directory(tree) / name: text for name, text in files.items()}


def stale_kernel_files(tree: Tree, index: Index) -> list[Path]:
    """jaxmod's files of the kernels that `index` no longer calls for."""
    wanted, stale = _wanted_kernels(tree, index), []
    for path in sorted(kernels_directory(tree).glob(f"*/{SPEC}")):
        if path not in wanted and _is_published_by_jaxmod(path.parent):
            stale += [path, path.with_name(_MARK)]
    return stale


def temporary_kernel_files(tree: Tree) -> list[Path]:
    paths = sorted(kernels_directory(tree).glob("*/.*.tmp"))
    return [path for path in paths if target_of_temporary(path) in (SPEC, _MARK)]


def publish_kernels(
    tree: Tree, index: Index, progress: Progress = SILENT, confirm: Callable[[], None] = lambda: None
) -> None:
    """Bring the tree's own kernels into line with `index`."""
    for path, text in _wanted_kernels(tree, index).items():
        if os.path.lexists(path) and not _is_published_by_jaxmod(path.parent):
            progress.warn(f"{path} was not written by jaxmod, so it is left as it is.")
            continue
        write_file(path.with_name(_MARK), "", confirm=confirm)
        write_file(path, with_added_keys(path, text), confirm=confirm)
    for path in stale_kernel_files(tree, index):
        confirm()
        path.unlink()
        remove_if_empty(path.parent)
