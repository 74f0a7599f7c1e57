"""The commands that end `doctor`'s report. A module that the site has comes before any repair with pip."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from jaxmod.catalog import CPU, Catalog
from jaxmod.diagnose.findings import Finding
from jaxmod.diagnose.installation import Installation
from jaxmod.match.advice import name_of
from jaxmod.match.choose import candidates
from jaxmod.match.names import StackName
from jaxmod.match.subject import Combination, Node
from jaxmod.match.verdict import RANK, judge
from jaxmod.modules.index import BY_SITE, Entry, read_index
from jaxmod.modules.lookup import load_commands
from jaxmod.stack.tree import Tree
from jaxmod.stack.venv_record import RECORD

_OF_THE_SHELL = ("export ", "unset ", "module unload ")
_OF_THE_NODE = ("nccl-sockets", "no-gpu-visible", "gpu-busy", "driver-library-mismatch", "out-of-memory")
_WRONG_VERSIONS = (
    "companion-mismatch",
    "cuda-library-too-old",
    "cuda-too-new",
    "cudnn-too-new",
    "cudnn-too-old",
    "driver-too-old",
    "glibc-too-old",
    "jax-jaxlib-mismatch",
    "numpy-abi",
    "plugin-mismatch",
    "ptxas-miscompiles",
    "ptxas-too-old",
)
_LOST_FILES = ("cuda-library-missing", "cudnn-missing", "nccl-missing", "ptxas-missing", "libdevice-missing")


def _site_module(
    catalog: Catalog,
    trees: Sequence[Tree],
    installation: Installation,
    software: Combination,
    nodes: Sequence[Node],
    faults: set[str],
) -> tuple[Tree, Entry] | None:
    """The best other module that runs on `nodes` without any of `faults`, of the same JAX if there is one."""
    needs_gpu = any(node.gpu for node in nodes) or software.flavor not in (None, CPU)
    choices = []
    for tree in trees:
        for entry in read_index(tree).ranked():
            verdict = judge(catalog, entry.combination, nodes)
            in_use = installation.stack and os.path.realpath(installation.stack.prefix) == os.path.realpath(
                entry.prefix
            )
            cures = verdict.runs and faults.isdisjoint(reason.id for reason in verdict.reasons)
            if cures and not in_use and not (needs_gpu and entry.stack.flavor == CPU):
                choices.append(((RANK[verdict.status], entry.stack.version != software.jax), tree, entry))
    return min(choices, key=lambda choice: choice[0])[1:] if choices else None


def _leaving(installation: Installation) -> list[str]:
    """What would otherwise stay in front of a module."""
    environ, prefix = installation.environ, os.path.realpath(installation.about["prefix"])
    ways = {"VIRTUAL_ENV": "deactivate", "CONDA_PREFIX": "conda deactivate"}
    return [way for name, way in ways.items() if name in environ and os.path.realpath(environ[name]) == prefix]


def _new_stack(catalog: Catalog, software: Combination, nodes: Sequence[Node]) -> list[str]:
    flavor = CPU if software.flavor == CPU and not any(node.gpu for node in nodes) else None
    wanted, best = Combination(from_wheels=True), None
    if software.jax in catalog.releases:
        best = next(candidates(catalog, StackName(software.jax, flavor), wanted, nodes), None)
    best = best or next(candidates(catalog, StackName(None, flavor), wanted, nodes), None)
    if best is None:
        return []
    options = [f"--gpu={node.gpu.name}" for node in nodes if node.gpu]
    options += [f"--driver={node.driver}" for node in nodes if node.driver]
    return [shlex.join(["jaxmod", "install", str(name_of(best)), *options])]


def remedy(
    catalog: Catalog,
    trees: Sequence[Tree],
    installation: Installation,
    software: Combination,
    nodes: Sequence[Node],
    findings: Sequence[Finding],
) -> list[str]:
    """Empty where nothing is wrong, or where no command helps."""
    in_shell = list(dict.fromkeys(each.command for each in findings if each.command.startswith(_OF_THE_SHELL)))
    left = [each for each in findings if not each.command.startswith(_OF_THE_SHELL) and each.id not in _OF_THE_NODE]
    left = [each for each in left if each.command or each.id != "package-shadowed"]
    if any(each.id in ("library-shadowed", "foreign-cuda-root", "package-shadowed") for each in findings):
        # A wrong version then belongs to the file that shadows the right one, and goes away with it.
        left = [each for each in left if each.id not in _WRONG_VERSIONS]
    if not left:
        return in_shell
    stack, prefix = installation.stack, installation.about["prefix"]
    if stack and any(each.id in _LOST_FILES for each in left):
        tree = Tree(stack.prefix.parents[1])
        if stack.toolkit and all(map(os.path.exists, stack.toolkit.files.values())):
            if installation.environ.get("JAXMOD_PREFIX") != str(stack.prefix):
                return [*in_shell, *load_commands(tree, stack.name)]
        else:
            entry = read_index(tree).entries.get(str(stack.name))
            by_site = entry and entry.owner == BY_SITE
            return [
                *in_shell,
                "jaxmod site apply" if by_site else f"jaxmod install {stack.name} --rebuild --root {tree.root}",
            ]
    repairs = list(dict.fromkeys(each.command for each in left)) if all(each.command for each in left) else []
    in_our_venv = Path(prefix, RECORD).exists()
    if repairs and in_our_venv:
        return [*in_shell, *repairs]
    if found := _site_module(catalog, trees, installation, software, nodes, {each.id for each in left}):
        tree, entry = found
        if in_our_venv and entry.contents["python"] == installation.series:
            return [*in_shell, shlex.join(["jaxmod", "venv", prefix, "--stack", entry.name])]
        return [*in_shell, *_leaving(installation), *load_commands(tree, entry.name)]
    return [*in_shell, *(repairs or _new_stack(catalog, software, nodes))]
