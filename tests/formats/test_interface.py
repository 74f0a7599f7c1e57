"""Each public function and class of each release still imports from its old path, and takes its old arguments."""

import importlib
from pathlib import Path

import pytest
from formats.interface import arguments


def _problem(line):
    path, called, listed = line.removesuffix(")").partition("(")
    module, _, names = path.partition(":")
    try:
        value = importlib.import_module(module)
        for name in names.split("."):
            value = getattr(value, name)
    except (ImportError, AttributeError) as error:
        return f"{path}: {error}"
    if not called:
        return None
    old, new = listed.split(", ") if listed else [], arguments(value)
    positional = [word for word in old if not word.startswith("*")]
    for before, now in zip(positional, [*new, *[""] * len(old)], strict=False):
        if now not in (before, f"{before}="):
            return f"{path} took ({listed}), and now takes ({', '.join(new)})"
    for word in old[len(positional) :]:
        if not {word, f"{word}=", word[1:], f"{word[1:]}="} & set(new):
            return f"{path} no longer takes {word}"
    added = [word for word in new if word.strip("*=") not in [each.strip("*=") for each in old]]
    if any(not word.endswith(("=", "...")) for word in added):
        return f"{path} has a new argument with no default: {added}"
    return None


@pytest.mark.parametrize("frozen", sorted(Path(__file__).parent.glob("*.txt")), ids=lambda path: path.stem)
def test_the_frozen_list(frozen):
    lines = frozen.read_text().splitlines()
    assert len(lines) > 1000
    assert list(filter(None, map(_problem, lines))) == []


@pytest.mark.parametrize(
    "line",
    [
        "jaxmod.nowhere:judge(catalog)",
        "jaxmod.match.verdict:absent",
        "jaxmod.match.verdict:judge(catalog, nodes=)",
        "jaxmod.match.verdict:judge(catalog)",
        "jaxmod.match.verdict:judge(catalog, combination=, nodes=)",
        "jaxmod.match.verdict:judge(catalog, combination, nodes=, *strict=)",
    ],
)
def test_a_break_is_noticed(line):
    assert _problem(line)


def test_a_program_written_against_4b12596(index, catalog, folder):
    """It builds, publishes and deletes with that release's own functions, and plain text for a flavor."""
    from jaxmod.match.names import StackName
    from jaxmod.modules.entries import Options, entry_for
    from jaxmod.modules.index import read_index
    from jaxmod.modules.publish import publish, put_entry
    from jaxmod.progress import SILENT
    from jaxmod.pythons import find_pythons
    from jaxmod.site import install, lifecycle, pipeline, storage
    from jaxmod.sources.config import configured_sources
    from jaxmod.stack.exclusion import writing
    from jaxmod.stack.request import settle
    from jaxmod.stack.resolve import lock_stack
    from jaxmod.stack.tree import Tree
    from jaxmod.versions import Version

    tree = Tree(folder)
    request, _ = settle(catalog, StackName(Version("0.6.2"), "cpu"), find_pythons(), extras=["flax"])
    with writing(tree):
        work = pipeline.Workplace(catalog, tree, read_index(tree), SILENT)
        lock = lock_stack(catalog, request, configured_sources(), tree.cache)
        receipt, lock = pipeline.realize(work, request, lock, configured_sources, Options())
        pipeline.gate(work, receipt, [], ["flax"], Options())
        made_for = {**request.to_json(), "lock": pipeline.lock_digest(lock)}
        put_entry(work.index, entry_for(catalog, receipt, made_for, Options()))
        publish(tree, work.index)
    assert pipeline.whole_receipt(receipt.prefix) == receipt
    assert not install.install(catalog, tree, install.Wanted("jax/0.6.2-cpu", [])).changed

    install.install(catalog, tree, install.Wanted("jax/0.6.2-cpu", [], extras=["optax"]))
    assert storage.bytes_freed_by(tree, [receipt.prefix]) > 0
    assert lifecycle.collect_garbage(tree, 0, dry_run=True).prefixes == [receipt.prefix]
    storage.delete_prefix(tree, receipt.prefix)
    assert [path.name[:4] for path in storage.unneeded_wheels(tree)] == ["flax"]
    storage.sweep_stores(tree)
    assert not list(folder.glob("wheels/flax*"))
    entry, prefixes = install.remove(tree, "jax/0.6.2-cpu")
    assert (entry.request["with"], len(prefixes), list(tree.stacks.iterdir())) == (["optax"], 1, [])


def test_old_names_also_come_with_a_star():
    names = {}
    exec("from jaxmod.site.install import *\nfrom jaxmod.errors import *", names)
    assert names.keys() >= {"install", "remove", "Wanted", "JaxmodError", "listed"}
