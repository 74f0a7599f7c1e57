"""A result belongs to exactly what was tested."""

import json
from pathlib import Path

import pytest

from jaxmod.files import write_file
from jaxmod.stack.results import FAILED, Check, Result, record_result, recorded_results
from jaxmod.stack.tree import Tree


@pytest.mark.parametrize("missing", Result._field_defaults)
def test_a_result_that_lacks_a_later_field_opens_and_is_replaced(folder, missing):
    tree, prefix = Tree(folder), Path("p")
    stored = {"format": 1, **Result.of([], node="c1").to_json()}
    stored.pop(missing, None)
    write_file(tree.verified / "p/c1@none.json", json.dumps(stored))
    assert [result.status for result in recorded_results(tree, prefix)] == ["passed"]
    record_result(tree, prefix, Result.of([Check("import", FAILED, "SIGILL")], node="c1"))
    assert [result.status for result in recorded_results(tree, prefix)] == ["failed"]
