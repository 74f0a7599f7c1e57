"""What `site apply`, `site status` and the users' page say about the tests of a tree's stacks."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from jaxmod.errors import JaxmodError
from jaxmod.modules.index import Entry, Index, read_index
from jaxmod.modules.tested import Standing
from jaxmod.progress import Progress
from jaxmod.stack.results import DEFAULT_CLASS, Result
from jaxmod.stack.tree import ARCHITECTURES, Tree

if TYPE_CHECKING:
    from jaxmod.site.model import Site


class Testing(NamedTuple):
    untested_on_gpu: list[str]
    states: dict[str, dict[str, str]]
    """By stack and node class."""
    notes: dict[str, list[str]]
    """By stack: each job that is pending, never ran or is outdated, with the command that settles it."""


def standing_of(tree: Tree, index: Index, site: Site | None) -> Standing:
    """The node classes are those of `site`, also if it has not been applied yet."""
    rows = [{**node.to_json(), "slurm": site.slurm[node.name]} for node in site.nodes] if site else []
    return Standing(tree, index, rows)


def verify_command(tree: Tree, entry: Entry, result: Result) -> str:
    """Only a new run in the same place replaces a result, so the advice must go to that place."""
    command = f"jaxmod verify {entry.name} --root {tree.root}"
    if result.node == DEFAULT_CLASS and result.gpu:
        return f"{command} --slurm  # with SBATCH_PARTITION or SBATCH_GRES set so that the job gets {result.gpu}"
    if result.node:
        return f"{command} --slurm --node {result.node}"
    if result.gpu:
        return f"{command}  # on a node with {result.gpu}, such as {result.host}"
    return command if result.host == os.uname().nodename else f"{command}  # on {result.host}, or a node like it"


def testing_of(tree: Tree, site: Site | None = None) -> Testing:
    index = read_index(tree)
    standing, testing = standing_of(tree, index, site), Testing([], {}, {})
    for name, entry in index.entries.items():
        if standing.lacks_gpu_test(entry):
            testing.untested_on_gpu.append(name)
        testing.states[name] = standing.states(entry)
        testing.notes[name] = [
            f"Verification {result.describe()}.\n    Next: {verify_command(tree, entry, result)}"
            for result in standing.open_questions(entry)
        ]
    return testing


def _write_page_again(tree: Tree, root: Path) -> None:
    from jaxmod.site.config import load_site
    from jaxmod.site.docs import write_docs
    from jaxmod.site.identity import is_applied

    index = read_index(tree)
    site, catalog = load_site(Path(index.site.get("file", "site.yaml")), str(root), judged=False)
    if not is_applied(site, index):
        raise JaxmodError(f"{site.path} has changed since it was applied.")
    write_docs(catalog, site, root / "docs")


@contextmanager
def page_kept_true(tree: Tree, progress: Progress) -> Iterator[None]:
    """If the work inside changes the state of a test, the users' page in ROOT/docs is written again."""
    root = tree.root.parent if tree.root.name in ARCHITECTURES else tree.root
    before = testing_of(tree).states if (root / "docs/jax.md").exists() else None
    yield
    if before is not None and testing_of(tree).states != before:
        try:
            _write_page_again(tree, root)
        except (JaxmodError, OSError) as error:
            progress.warn(f"The users' page in {root}/docs is out of date. Run `jaxmod site docs`. {error}")
