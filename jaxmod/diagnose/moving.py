"""The last resort of `doctor`: switching to another stack, with the user's packages. The old environment stays."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from jaxmod.catalog import CPU, Catalog
from jaxmod.diagnose.dependencies import as_requirement, asked_for, built_on, framework_packages, on_jax, own_packages
from jaxmod.diagnose.destination import Destination
from jaxmod.diagnose.findings import Remedy
from jaxmod.diagnose.installation import Installation
from jaxmod.diagnose.origins import entry_of, module_behind, same_file, unloading
from jaxmod.diagnose.wrong_python import activation, conda_deactivations, is_under_uv_run, loaded_stack
from jaxmod.match.names import StackName
from jaxmod.match.subject import Combination, Node
from jaxmod.modules.lookup import load_commands
from jaxmod.stack.tree import Tree
from jaxmod.text import listed


def _root_option(tree: Tree) -> list[str]:
    return [] if same_file(str(tree.root), str(Tree.at().root)) else ["--root", str(tree.root)]


def _leaving(installation: Installation, old: Installation) -> list[str]:
    """The commands that clear the shell, in the reverse of the order in which it was set up."""
    environ, prefix = installation.environ, str(old.prefix)
    stack = loaded_stack(environ)
    module = module_behind(str(stack.prefix), environ) if stack else ""
    deactivating = []
    if same_file(environ.get("VIRTUAL_ENV", "/"), prefix) and not is_under_uv_run(environ):
        deactivating = ["deactivate"]
    elif same_file(environ.get("CONDA_PREFIX", "/"), prefix):
        deactivating = conda_deactivations(environ)
    if installation is old:
        return [*deactivating, *unloading(module)]
    return [*unloading(module), *deactivating]


def _loading(installation: Installation, destination: Destination) -> list[str]:
    if installation.environ.keys() & {"LMOD_CMD", "MODULES_CMD", "MODULESHOME", "MODULEPATH"}:
        return load_commands(destination.tree, destination.name)
    command = shlex.join(["jaxmod", "env", str(destination.name), *_root_option(destination.tree)])
    return [f'eval "$({command})"']


def _packages(old: Installation, destination: Destination) -> list[str]:
    """The user's packages that the destination stack lacks."""
    own = own_packages(old)
    # Of conda's or a system's packages, most have nothing to do with JAX, and many are on no index.
    names = asked_for(old, own) if old.is_a_venv else sorted(on_jax(old) & own)
    if old.stack_below and (entry := entry_of(old.stack_below)):
        names += [name for name in entry.contents["with"] if name not in names]
    if destination.entry:
        names = [name for name in names if name not in destination.entry.packages]
    return names


def _with_their_own_cuda(catalog: Catalog, old: Installation, names: Sequence[str]) -> list[str]:
    """PyTorch and TensorFlow pin other NVIDIA libraries than a stack has, which a venv cannot change."""
    frameworks = framework_packages(catalog)
    return [name for name in names if name in frameworks | built_on(old, frameworks)]


def _new_folder(old: Installation, name: StackName) -> Path:
    is_a_venv = old.is_our_venv or (old.is_a_venv and not old.stack_below)
    first = Path(f"{old.prefix}-{name.tail}")
    if not (is_a_venv and os.access(old.prefix.parent, os.W_OK)):
        first = Path(old.environ.get("HOME", "~"), f"venv-{name.slug}").expanduser()
    folders = [first, *(Path(f"{first}-{number}") for number in range(2, 100))]
    return next(folder for folder in folders if not os.path.lexists(folder))


def _keeps_its_folder(old: Installation, destination: Destination) -> bool:
    python = f"{destination.entry.prefix}/bin/python" if destination.entry else destination.python
    return old.is_our_venv and bool(python) and same_file(python, old.python)


def _installing(destination: Destination, nodes: Sequence[Node]) -> str:
    options = [f"--gpu={node.gpu.name}" for node in nodes if node.gpu]
    options += [f"--driver={node.driver}" for node in nodes if node.driver]
    if destination.python:
        options.append(f"--python={destination.python}")
    return shlex.join(["jaxmod", "install", str(destination.name), *options, *_root_option(destination.tree)])


def _making_a_venv(folder: Path, destination: Destination, requirements: Sequence[str]) -> str:
    options = [f"--with={each}" for each in requirements] + _root_option(destination.tree)
    return shlex.join(["jaxmod", "venv", str(folder), "--stack", str(destination.name), *options])


def move(
    catalog: Catalog,
    installation: Installation,
    old: Installation,
    destination: Destination,
    nodes: Sequence[Node],
    software: Combination,
) -> Remedy:
    """`old` is the environment whose packages go along. It is `installation`, unless a module hides it."""
    name, commands, changes = destination.name, [], []
    if software.jax and name.version != software.jax:
        changes.append(f"JAX changes from {software.jax} to {name.version}.")
    if software.flavor and name.flavor != software.flavor:
        changes.append(f"The build changes from {software.flavor} to {name.flavor}.")
    if destination.entry is None:
        commands.append(_installing(destination, nodes))
        changes.append(f"{name} will be installed in {destination.tree.root}.")

    names, leaving = _packages(old, destination), _leaving(installation, old)
    if _keeps_its_folder(old, destination):
        from_the_old_stack = [each for each in names if each not in own_packages(old)]
        commands += [_making_a_venv(old.prefix, destination, from_the_old_stack), *leaving, activation(old.prefix)]
        if name.version != software.jax:
            changes.append("The venv's packages that use JAX will change to versions that work with the new JAX.")
        return Remedy(commands, changes)

    staying = _with_their_own_cuda(catalog, old, names) if name.flavor != CPU else []
    requirements = [as_requirement(old, each) for each in names if each not in staying]
    if requirements:
        folder = _new_folder(old, name)
        commands += [_making_a_venv(folder, destination, requirements), *leaving, activation(folder)]
        changes.append(f"The new venv {folder} will get {listed(requirements)}.")
    else:
        commands += [*leaving, *_loading(installation, destination)]
    if staying:
        both = f"jaxmod install {name._replace(label=staying[0])} --with {staying[0]}"
        changes.append(
            f"The new environment leaves out {listed(staying)}, because of conflicting CUDA libraries. "
            f"For a stack that has both, run: {both}"
        )
    if own_packages(old) and (on_jax(old) or old.is_a_venv):
        changes.append(f"The old environment, {old.prefix}, is not changed and keeps all its packages.")
    return Remedy(commands, changes)
