"""What a plan changes, in more detail than its actions: for `plan --check`, and for a ticket."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jaxmod.deploy.audit import python_damage
from jaxmod.deploy.plan import HELD, KEEP, REPLACE, Step
from jaxmod.deploy.python_files import directory_of
from jaxmod.modules.index import read_index
from jaxmod.modules.layout import Layout
from jaxmod.site.apply import node_rows
from jaxmod.site.model import Site
from jaxmod.stack.fingerprint import MadeFor
from jaxmod.stack.lock import read_lock


class Difference(NamedTuple):
    name: str
    old: str | None
    new: str | None

    def __str__(self) -> str:
        if self.old is None:
            return f"+ {self.name} {self.new}"
        if self.new is None:
            return f"- {self.name} {self.old}"
        return f"  {self.name} {self.old} -> {self.new}"


def _cuda_source(made_for: MadeFor) -> str | None:
    """The modules and prefixes of the site's CUDA; None for a stack that uses neither."""
    cuda = made_for["cuda"]
    if not cuda:
        return None
    return " ".join(cuda["modules"] + cuda["prefixes"]) or None


def differences(step: Step) -> list[Difference]:
    """Between the published stack and the one that replaces it: the packages, the Python and the site's CUDA."""
    if step.action != REPLACE or step.before is None or not step.packages:
        return []
    old, new = step.before.packages, dict(step.packages)
    found = [Difference(name, old.get(name), new.get(name)) for name in sorted(old.keys() | new.keys())]
    before, after = step.before.request, step.made_for
    found.append(Difference("Python", before["python"], after["python"] or before["python"]))
    found.append(Difference("CUDA from", _cuda_source(before), _cuda_source(after)))
    return [difference for difference in found if difference.old != difference.new]


def _settings(site: Site, arch: str) -> Iterator[str]:
    tree = site.tree(arch)
    index = read_index(tree)
    if index.site.get("nodes", []) != node_rows(site, arch, index):
        yield "the node classes"
    if index.site.get("keep_days", site.keep_days) != site.keep_days:
        yield "keep_days"
    if tree.group != site.group:
        yield "the group"
    if bool(index.tool) != site.jaxmod_module:
        yield "the jaxmod module"
    if Layout.of(tree).directory != site.module_directory(arch):
        yield "the module directory"
    if arch != os.uname().machine:
        return  # Its Pythons cannot run here.
    pythons = {directory_of(tree, entry.request["python"]) for entry in index.entries.values()}
    for directory in sorted(filter(None, pythons)):
        if python_damage(tree, directory):
            yield f"the damaged Python in {directory}"


def other_changes(site: Site, steps: Sequence[Step], architectures: Sequence[str]) -> list[str]:
    """What `apply` would change besides the stacks: settings and stored locks."""
    changes = [setting for arch in architectures for setting in _settings(site, arch)]
    for step in steps:
        if step.action in (KEEP, HELD) and step.stack and step.lock:
            path = site.lock_path(step.stack.name, step.arch)
            if not path.exists() or read_lock(path).digest != step.lock.digest:
                changes.append(f"the lock of {step.name}")
    return list(dict.fromkeys(changes))
