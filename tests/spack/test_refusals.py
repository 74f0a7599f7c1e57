"""The recipe's conflicts agree with the verdicts. This needs no Spack."""

import pytest

from jaxmod.base.versions import Range, Version
from jaxmod.gpus.nodes import Combination
from jaxmod.match.verdict import judge_build
from jaxmod.spack.recipe_text import _broken_versions


def toolkits_in(spec, catalog):
    low, _, high = spec.removeprefix("^cuda@").partition(":")
    return {toolkit for toolkit in catalog.toolkit_drivers if Range(Version(low), Version(high).next()).covers(toolkit)}


@pytest.mark.parametrize("jax", ["0.4.25", "0.4.28", "0.10.2"])
def test_a_known_issue_rules_out_the_same_toolkits_as_check(catalog, jax):
    release = catalog.release(Version(jax))
    (build,) = (each for each in release.builds if each.flavor == "cuda12")
    specs = [conflict.spec for conflict in _broken_versions(catalog, release, build) if "^cuda@" in conflict.spec]
    refused = {toolkit for spec in specs for toolkit in toolkits_in(spec, catalog)}
    for toolkit in filter(build.cuda.covers, catalog.toolkit_drivers):
        runs = judge_build(catalog, release, build, Combination(versions={"cuda": toolkit})).runs
        assert runs == (toolkit not in refused), toolkit
    assert Version("12.3.1") in refused
