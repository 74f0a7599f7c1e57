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
