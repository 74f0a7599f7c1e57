"""What would keep users from loading a tree's modules, or let them replace one."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from jaxmod.deploy.group import is_member
from jaxmod.deploy.ledger import uv_cache
from jaxmod.modules.index import INDEX, Index
from jaxmod.modules.kernels import kernels_directory
from jaxmod.modules.layout import Layout
from jaxmod.permissions import closed_to_others, directories_above, other_writers
from jaxmod.stack.tree import Tree


def readability_warnings(tree: Tree, pythons: Iterable[str]) -> list[str]:
    places = {str(tree.root): str(tree.modules)}
    if (directory := Layout.of(tree).directory) != tree.modules:
        places[str(directory)] = str(directory)
    places |= {f"the Python {python}": python for python in sorted(pythons)}
    warnings = []
    for what, path in places.items():
        if closed := closed_to_others(path):
            warnings.append(f"Other users cannot read {what}, because of the permissions of {closed}.")
    return warnings


def pythons_of(index: Index) -> set[str]:
    pythons = {entry.request["python"] for entry in index.entries.values()}
    if index.tool:
        pythons.add(index.tool["python"])
    return pythons


def _is_owned_by_a_member(directory: Path, tree: Tree, layout: Layout) -> bool:
    """Of the tree's group. Only a member can have created a directory inside the tree, so those need no look-up."""
    own = [os.path.realpath(path) for path in (tree.root, *layout.family_directories)]
    return any(map(directory.is_relative_to, own)) or is_member(directory.stat().st_uid, tree.group)


def tampering_warnings(tree: Tree, index: Index) -> list[str]:
    """One warning for each directory through which another user could change what a module runs."""
    layout, kernels = Layout.of(tree), kernels_directory(tree)
    # In these directories, adding a file is enough to do harm: it could be a higher version, a .modulerc or a package.
    searched = [layout.directory, *layout.family_directories, kernels, *kernels.glob("*/")]
    searched += [uv_cache(tree)]
    for name in sorted(index.published_prefixes()):
        searched += [tree.stacks / name, tree.stacks / name / "bin"]
    searched = [directory for directory in searched if os.path.isdir(directory)]
    new_files_matter = {Path(os.path.realpath(directory)): True for directory in searched}
    for path in (*searched, tree.stacks / "any", *map(Path, sorted(pythons_of(index)))):
        for directory in directories_above(path):
            new_files_matter.setdefault(directory, False)

    # Anybody may run `status`, so the tree's owner is whoever last wrote the index.
    written = tree.modules / INDEX
    owner = written.stat().st_uid if written.exists() else os.geteuid()
    warnings = []
    for directory, matter in sorted(new_files_matter.items()):
        trusted = [0, owner]
        if tree.group and directory.exists() and _is_owned_by_a_member(directory, tree, layout):
            trusted.append(directory.stat().st_uid)
        if who := other_writers(directory, trusted, matter, tree.group):
            warnings.append(f"{who} can write to {directory}, and so could tamper with the modules in {tree.root}.")
    return warnings
