"""Packages and libraries that hide JAX's own, and the commands that remove all such copies at once."""

from __future__ import annotations

import os
import shlex
from collections.abc import Collection, Mapping
from itertools import takewhile
from pathlib import Path

from jaxmod.catalog import Catalog
from jaxmod.diagnose.cuda import Cuda, as_version
from jaxmod.diagnose.findings import Finding, finding_for
from jaxmod.diagnose.installation import Distribution, Installation
from jaxmod.diagnose.origins import folders_in, inside, module_behind, same_file, unloading
from jaxmod.diagnose.pip import pip_command
from jaxmod.packages.project import is_part_of_jax
from jaxmod.stack.held import held_packages
from jaxmod.text import listed


def without_folders(environ: Mapping[str, str], variable: str, unwanted: Collection[str]) -> tuple[str, ...]:
    """The commands that remove these directories from `variable`. If a module added one, that module is unloaded."""
    modules = {folder: module_behind(folder, environ) for folder in unwanted}
    by_hand = [folder for folder, module in modules.items() if not module]
    steps = []
    if by_hand:
        left = [each for each in folders_in(environ, variable) if each not in by_hand]
        steps.append(f"export {variable}={shlex.quote(':'.join(left))}" if left else f"unset {variable}")
    return (*steps, *unloading(*modules.values()))


def _copies_in_front(catalog: Catalog, installation: Installation) -> list[Distribution]:
    """Every copy that hides one of the stack's packages. Removing only the first would expose the next."""
    stack = installation.stack_below
    if stack is None:
        return []
    held = held_packages(catalog, stack)
    in_front = takewhile(lambda copy: not inside(copy.folder, stack.prefix), installation.copies)
    return [copy for copy in in_front if copy.name in held or is_part_of_jax(copy.name)]


def shadowing_packages(catalog: Catalog, installation: Installation) -> Finding | None:
    stack, copies = installation.stack_below, _copies_in_front(catalog, installation)
    if stack is None:
        return None
    # The libraries in NVIDIA's wheels are judged by which of them is loaded.
    harmful = [each for each in copies if is_part_of_jax(each.name) or each.name in catalog.held_packages]
    harmful = [each for each in harmful if each.version != stack.packages.get(each.name)]
    if not harmful:
        return None
    first = installation.part(harmful[0].name)
    names = listed(dict.fromkeys(f"{each.name} {each.version}" for each in harmful))
    place = f"{harmful[0].folder} ({first.origin})" if first.origin else harmful[0].folder
    hides = "hide the versions" if len(harmful) > 1 else "hides the version"
    message = f"{names} in {place} {hides} in {stack.name}."

    on_path = folders_in(installation.environ, "PYTHONPATH")
    unwanted = [folder for folder in on_path if any(same_file(folder, each.folder) for each in harmful)]
    steps = without_folders(installation.environ, "PYTHONPATH", unwanted)
    removals: list[str] = []
    if any(inside(each.folder, installation.prefix) for each in harmful):
        removals = sorted({each.name for each in copies if inside(each.folder, installation.prefix)})
    uninstall = [pip_command(installation, "uninstall", *removals)] if removals else []
    command = "; ".join([*steps, *uninstall])
    return finding_for("package-shadowed", message, command=command, steps=steps, removals=tuple(removals))


def _hides_a_library(cuda: Cuda, folder: str) -> bool:
    """Whether `folder` has one of JAX's libraries in an older or unknown version, or any other version of cuDNN."""
    for component in cuda.components:
        own = cuda.own_library(component)
        other = os.path.join(folder, cuda.soname(component))
        if not (os.path.exists(own) and os.path.exists(other)) or same_file(own, other):
            continue
        theirs, ours = as_version(cuda.version_of(component, other)), as_version(cuda.version_of(component, own))
        if not (theirs and ours) or theirs[:2] < ours[:2] or (component == "cudnn" and theirs != ours):
            return True
    return False


def without_foreign_libraries(cuda: Cuda, seen: Collection[str]) -> tuple[str, ...]:
    """`seen` are the files that were loaded instead of JAX's own. Later directories may hold more such files."""
    loaded = {os.path.realpath(file) for file in seen}
    unwanted = []
    for folder in folders_in(cuda.environ, "LD_LIBRARY_PATH"):
        if cuda.installation.stack and inside(folder, cuda.installation.stack.prefix):
            break
        files = {os.path.realpath(file) for file in Path(folder).glob("lib*.so*")}
        if files & loaded or _hides_a_library(cuda, folder):
            unwanted.append(folder)
    return without_folders(cuda.environ, "LD_LIBRARY_PATH", unwanted)
