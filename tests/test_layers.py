"""Imports point down the layers of CONTRIBUTING.md, and plumbing stays in its one file."""

import ast
import re
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]
READ_SIDE = {"query", "diagnose", "researcher"}


def _layers():
    """Each package's height, from the manual's table, which has the top first."""
    section = (CHECKOUT / "CONTRIBUTING.md").read_text().partition("## Layers\n")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| (`.+?) \|", section, re.MULTILINE)
    return {name: -number for number, row in enumerate(rows) for name in re.findall(r"`(\w+)`", row)}


def _imports(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def wrong_imports(package, source):
    layers, wrong = _layers(), []
    for name in _imports(source):
        top, other, *_ = (*name.split("."), "")
        if top != "jaxmod" or other in (package, "", "__version__"):
            continue
        # The files at the bottom may use each other. Elsewhere the packages of one layer may not.
        bottom = layers[other] == layers[package] == min(layers.values())
        points_up = layers[other] >= layers[package] and not bottom
        if points_up or (other in READ_SIDE and package not in ("cli", "api")) or package in ("probe", "startup"):
            wrong.append(name)
    return wrong


def _sources():
    for path in sorted((CHECKOUT / "jaxmod").rglob("*.py")):
        name = path.relative_to(CHECKOUT / "jaxmod")
        if name.parts[0] not in ("__init__.py", "__main__.py") and "spack-jaxmod" not in name.parts:
            yield str(name), path.read_text()


def test_no_import_points_up_the_layers():
    found = {name: wrong_imports(name.partition("/")[0].removesuffix(".py"), source) for name, source in _sources()}
    assert len(found) > 150
    assert {name: wrong for name, wrong in found.items() if wrong} == {}


@pytest.mark.parametrize(
    ("package", "source"),
    [
        ("stack", "from jaxmod.deploy.plan import Step"),
        ("match", "def f():\n    import jaxmod.site.config"),
        ("site", "from jaxmod import researcher"),
        ("diagnose", "from jaxmod.query.views import listing"),
        ("probe", "from jaxmod.text import listed"),
    ],
)
def test_an_import_that_points_up_is_noticed(package, source):
    assert wrong_imports(package, source)


@pytest.mark.parametrize(
    ("pattern", "files"),
    [
        (
            r"subprocess\.(run|Popen|check_\w+)\(",
            {"process.py", "probe/parts.py", "probe/compiler.py", "probe/command.py"},
        ),
        (r"^ *(import|from) requests|urllib\.request", {"sources/http.py"}),
        (r"\brun_uv\(|archive-v|wheels-v|No solution found", {"sources/uv.py"}),
        (r"flavor\[4:\]|-pjrt[\"=]", {"catalog/flavor.py"}),
    ],
)
def test_plumbing_has_one_place(pattern, files):
    assert {name for name, source in _sources() if re.search(pattern, source, re.MULTILINE)} == files
