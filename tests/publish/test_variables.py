"""`env` that is read at load, and that differs by node class: the same in modulefiles, shells and Python."""

import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxmod.base.errors import JaxmodError
from jaxmod.base.files import write_file
from jaxmod.environment import operations
from jaxmod.environment.operations import Environment, check_variable, merged_variables
from jaxmod.gpus.nodes import Node
from jaxmod.publish import render
from jaxmod.startup import node
from jaxmod.tree.entries import Options
from support.shells import ACTIVATE, SHELLS, users_part
from support.trees import publish_described
from support.venvs import write_scripts

A = "jax/0.6.2-cuda12"
SITE = {"CACHE": "/scratch/${WHO}/jax", "WHERE": "site", "XLA_FLAGS": "--site --xla_dump_to=/tmp/${WHO}"}
CLASSES = {"v100": "V100", "rtx": "RTX 6000", "ampere": "8.0", "a40": "A40", "a40-too": "A40"}
MODELS = {
    "Tesla V100-SXM2-32GB": "v100",
    "Quadro RTX 6000": "rtx",
    "NVIDIA RTX 6000 Ada Generation": "",
    "NVIDIA A100-SXM4-40GB": "ampere",
    "NVIDIA A10": "",
    "NVIDIA A40": "",
    None: "",
}


@pytest.fixture
def entry(catalog, folder, monkeypatch):
    for module in (operations, render, node):
        monkeypatch.setattr(module, "GPUS_DIRECTORY", str(folder / "gpus"))
    class_env = {name: merged_variables(SITE, {"WHERE": name, "XLA_FLAGS": f"--{name}"}) for name in CLASSES}
    nodes = [Node(name, catalog.gpu(gpu)) for name, gpu in CLASSES.items()]
    (published,) = publish_described(folder, A, options=Options(env=SITE, class_env=class_env), nodes=nodes)
    write_scripts(folder, published.operations)
    return published


def put_gpu(folder, model):
    if model:
        write_file(folder / "gpus/0000:3b:00.0/information", f"Model: \t\t {model}\nIRQ:   \t\t 100\n")


def expected(entry, where):
    flags = f"--mine --site --xla_dump_to=/tmp/ann {f'--{where} ' if where else ''}"
    flags += f"--xla_gpu_cuda_data_dir={entry.prefix}/cuda"
    return {"CACHE": "/scratch/ann/jax", "WHERE": where or "site", "XLA_FLAGS": flags}.items()


@pytest.mark.parametrize("model", MODELS)
def test_the_gpu_decides_the_class(modules, entry, folder, model):
    put_gpu(folder, model)
    own = {"WHO": "ann", "WHERE": "mine", "XLA_FLAGS": "--mine"}
    script = [f"module use {folder}/modules", "snapshot", f"module load {A}", "snapshot", "module purge", "snapshot"]
    before, loaded, after = map(users_part, modules.run(*script, env=own).snapshots)
    assert loaded.items() >= expected(entry, MODELS[model])
    assert Environment.from_json(entry.operations).changes(own).items() >= expected(entry, MODELS[model])
    assert after == before


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("model", ["Tesla V100-SXM2-32GB", "NVIDIA RTX 6000 Ada Generation", None])
def test_activate_does_the_same(modules, entry, folder, shell, model):
    put_gpu(folder, model)
    own = {"WHO": "ann", "WHERE": "mine", "XLA_FLAGS": "--mine"}
    script = ["snapshot", f"source {folder}/bin/{ACTIVATE[shell]}", "snapshot", "deactivate", "snapshot"]
    before, loaded, after = map(users_part, modules.run(*script, shell=shell, env=own).snapshots)
    assert loaded.items() >= expected(entry, MODELS[model])
    assert after == before


def test_a_job_names_its_class(modules, entry, folder):
    put_gpu(folder, "NVIDIA A40")
    own = {"WHO": "ann", "XLA_FLAGS": "--mine", "JAXMOD_NODE_CLASS": "a40-too"}
    for line in (f"module use {folder}/modules; module load {A}", f"source {folder}/bin/activate"):
        assert modules.run(line, "snapshot", env=own).snapshots[0].items() >= expected(entry, "a40-too")
    assert Environment.from_json(entry.operations).changes(own).items() >= expected(entry, "a40-too")


@pytest.mark.parametrize("shell", SHELLS)
def test_a_variable_that_is_not_set_leaves_the_value_out(modules, folder, shell):
    (entry,) = publish_described(folder, A, options=Options(env={"CACHE": "${SCRATCH}/jax", "OTHER": "${A}-${B}"}))
    write_scripts(folder, entry.operations)
    odd = f"a b; $(touch {folder}/ran) %1 & \\1 ${{B}}"
    for lines in ([f"module use {folder}/modules", f"module load {A}"], [f"source {folder}/bin/{ACTIVATE[shell]}"]):
        session = modules.run(*lines, "snapshot", shell=shell, env={"A": "a b%1", "B": "&"})
        assert (session.snapshots[0].get("CACHE"), session.snapshots[0]["OTHER"]) == (None, "a b%1-&")
        assert "CACHE is left as it is, because $SCRATCH" in session.stdout + session.stderr
        if shell == "bash":
            assert modules.run(*lines, "snapshot", env={"A": odd, "B": "b"}).snapshots[0]["OTHER"] == f"{odd}-b"
    assert not (folder / "ran").exists()


@pytest.mark.parametrize("value", ["$USER", "${USER", "$(id)", "${USER:-x}", "${a b}", "`id`", "${}", "$${WHO}", "{a}"])
def test_only_a_plain_reference_is_taken(value):
    with pytest.raises(JaxmodError):
        check_variable("V", f"/scratch/{value}")


LEVELS = st.dictionaries(st.sampled_from(["A", "B", "XLA_FLAGS"]), st.sampled_from(["--x=1", "--x=2", "--y --x=1"]))


@given(LEVELS, LEVELS, LEVELS)
def test_the_last_level_has_the_last_word(site, of_class, stack):
    merged, plain = merged_variables(site, of_class, stack), site | of_class | stack
    assert merged.keys() == plain.keys()
    assert all(merged[name].endswith(plain[name]) for name in plain)
    flags = " ".join(level.get("XLA_FLAGS", "") for level in (site, of_class, stack)).split()
    assert sorted(merged.get("XLA_FLAGS", "").split()) == sorted(set(flags))


def test_activate_survives_a_strict_shell(entry, folder):
    script = f"set -euo pipefail; source {folder}/bin/activate; echo $WHERE; deactivate"
    assert subprocess.check_output(["bash", "-c", script], env={"WHO": "ann"}, text=True) == "site\n"
