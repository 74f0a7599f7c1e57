"""Each input of a stack reaches the comparisons that it should, and the stored forms stay as they were."""

from dataclasses import replace

import pytest

from jaxmod.base.pythons import Interpreter
from jaxmod.base.versions import Version
from jaxmod.gpus.nodes import Node, read_cpu
from jaxmod.gpus.toolkit import Toolkit
from jaxmod.match.names import read_name
from jaxmod.requirements.project import Project
from jaxmod.tree.fingerprint import Fingerprint, Inputs

PYTHON = Interpreter("/sw/bin/python3.11", Version("3.11.2"), False, ("/sw/lib",))
TOOLKIT = Toolkit("site", {"bin/ptxas": "/sw/cuda/bin/ptxas"}, {"cuda": "12.4"}, ("cuda/12.4",), (), "abc")
INPUTS = Inputs(read_name("jax/0.4.28-cuda12"), (Node(cpu=read_cpu("x86_64")),), Project(("flax",)))
BASE = Fingerprint(INPUTS, PYTHON, TOOLKIT, "0123")
LOCK, DIGEST, BUILD, MODULE = "lock", "digest", "build", "module"

# For each field, other values, and what each outdates.
CHANGES = [
    ("name", read_name("jax/0.4.30-cuda12"), {LOCK}),
    ("source", "spack", {BUILD, MODULE}),
    ("project", Project(("optax",)), {LOCK, MODULE}),
    ("project", Project(("flax",), build=("flax",)), {LOCK, MODULE}),
    ("nodes", (INPUTS.nodes[0]._replace(driver=Version("550")),), {MODULE}),
    ("nodes", (Node(cpu=read_cpu("aarch64")),), {LOCK, DIGEST, MODULE}),
    ("python", replace(PYTHON, path="/other/python3.11"), {DIGEST, BUILD, MODULE}),
    ("toolkit", replace(TOOLKIT, stamp="def"), {DIGEST, BUILD, MODULE}),
    ("lock", "4567", {BUILD, MODULE}),
]


@pytest.mark.parametrize(("field", "value", "outdated"), CHANGES)
def test_each_input_outdates_what_it_should(field, value, outdated):
    change = {field: value} if field in Fingerprint._fields else {"inputs": replace(INPUTS, **{field: value})}
    changed, stored = BASE._replace(**change), BASE.for_index()
    serves = {
        LOCK: changed.matches_lock(BASE.for_lock()),
        DIGEST: changed.prefix_digest("") == BASE.prefix_digest(""),
        BUILD: changed.has_same_build(stored),
        MODULE: changed.matches(stored),
    }
    assert {what for what in serves if not serves[what]} == outdated


def test_no_input_is_forgotten():
    assert {field for field, _, _ in CHANGES} == {*Fingerprint._fields, *vars(INPUTS)} - {"inputs"}


def test_the_digest_is_that_of_the_first_release():
    assert BASE.prefix_digest("jax==0.4.28\n", 1) == "be862957f1f2"
