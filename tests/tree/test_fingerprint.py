"""Each input of a stack reaches the comparisons that it should, and the stored forms stay as they were."""

from dataclasses import replace

import pytest

from jaxmod.base.pythons import Interpreter
from jaxmod.base.versions import Version
from jaxmod.gpus.nodes import Node
from jaxmod.gpus.toolkit import Toolkit
from jaxmod.match.names import read_name
from jaxmod.requirements.project import Project
from jaxmod.tree.fingerprint import Fingerprint

PYTHON = Interpreter("/sw/bin/python3.11", Version("3.11.2"), False, ("/sw/lib",))
TOOLKIT = Toolkit("site", {"bin/ptxas": "/sw/cuda/bin/ptxas"}, {"cuda": "12.4"}, ("cuda/12.4",), (), "abc")
BASE = Fingerprint(read_name("jax/0.4.28-cuda12"), "wheels", ("flax",), PYTHON, "x86_64", (), TOOLKIT, "0123")

# For each field, another value, and whether the lock, the prefix and the module then still serve.
CHANGES = {
    "stack": (read_name("jax/0.4.30-cuda12"), (False, True, True)),
    "source": ("spack", (True, False, False)),
    "extras": (("optax",), (False, True, False)),
    "python": (replace(PYTHON, path="/other/python3.11"), (True, False, False)),
    "arch": ("aarch64", (False, True, True)),
    "nodes": ((Node(driver=Version("550")),), (True, True, False)),
    "toolkit": (replace(TOOLKIT, stamp="def"), (True, False, False)),
    "project": (Project(build=("flax",)), (False, True, False)),
    "lock": ("4567", (True, False, False)),
}


@pytest.mark.parametrize("field", Fingerprint._fields)
def test_no_input_is_forgotten(field):
    value, serves = CHANGES[field]
    changed, stored = BASE._replace(**{field: value}), BASE.for_index()
    assert (changed.matches_lock(BASE.for_lock()), changed.has_same_build(stored), changed.matches(stored)) == serves
    assert not all(serves)


def test_the_digest_is_that_of_4b12596():
    assert BASE.prefix_digest("jax==0.4.28\n", 1) == "be862957f1f2"
