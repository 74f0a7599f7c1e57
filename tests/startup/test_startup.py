"""`startup` in a real venv, with an empty jax and small libraries in the place of CUDA's."""

import json
import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxmod.base.files import write_file
from jaxmod.base.pythons import inspect_python
from jaxmod.build.prefix import add_startup
from jaxmod.environment.operations import Environment, merged_variables
from jaxmod.gpus.nodes import Node
from jaxmod.startup import node
from jaxmod.tree.entries import Options, published_variables
from jaxmod.tree.receipt import site_packages_of
from support.stand_ins import library
from support.trees import describe

FLAG = "--xla_gpu_cuda_data_dir="
SHOW = "import json, os; print(json.dumps(dict(os.environ)))"
LOADED = """
import ctypes, jax
ctypes.CDLL("libcusparse.so.12")
print(*{line.split()[-1] for line in open("/proc/self/maps") if "libcusparse" in line or "libnvJitLink" in line})
"""


def cuda_libraries(directory):
    needed = library(directory / "libnvJitLink.so.12", "int link;", "-Wl,-soname,libnvJitLink.so.12")
    source = "extern int link; int sparse(void) { return link; }"
    library(directory / "libcusparse.so.12", source, "-Wl,-soname,libcusparse.so.12", needed)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    prefix, python = tmp_path_factory.mktemp("tree") / "stacks/jax-0", inspect_python(sys.executable)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", prefix], check=True)
    write_file(site_packages_of(prefix, python) / "jax.py", "")
    add_startup(site_packages_of(prefix, python), python)
    cuda_libraries(prefix / "cuda/lib")
    cuda_libraries(prefix.parent / "foreign")
    return prefix


def printed(prefix, program, **env):
    done = subprocess.run([prefix / "bin/python", "-c", program], env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_jax_gets_the_stacks_cuda_and_other_programs_do_not(prefix):
    foreign = {"PATH": "/11/bin:/usr/bin", "CUDA_ROOT": "/11", "XLA_FLAGS": f"{FLAG}{prefix}/cuda --mine {FLAG}/11"}
    assert json.loads(printed(prefix, SHOW, **foreign)).items() >= foreign.items()
    assert (
        json.loads(printed(prefix, f"import jax; {SHOW}", **foreign, JAXMOD_STARTUP="off")).items() >= foreign.items()
    )
    seen = json.loads(printed(prefix, f"import jax; {SHOW}", **foreign))
    assert (seen["PATH"], seen["CUDA_ROOT"]) == (f"{prefix}/cuda/bin:/11/bin:/usr/bin", f"{prefix}/cuda")
    assert seen["XLA_FLAGS"] == f"{foreign['XLA_FLAGS']} {FLAG}{prefix}/cuda"
    assert json.loads(printed(prefix, f"import jax; {SHOW}", **seen)) == seen


def test_flags_that_the_program_sets_are_kept_and_a_file_of_flags_is_left_alone(prefix):
    program = "import os; os.environ['XLA_FLAGS'] = {!r}; import jax; print(os.environ['XLA_FLAGS'])"
    assert printed(prefix, program.format("--mine")) == f"--mine {FLAG}{prefix}/cuda\n"
    assert printed(prefix, program.format("/home/a/flags")) == "/home/a/flags\n"


@pytest.mark.parametrize("path", ["", "{foreign}", "/gone:{foreign}:{own}", "{own}:{foreign}"])
def test_the_stacks_libraries_load_whatever_the_library_path(prefix, path):
    path = path.format(own=prefix / "cuda/lib", foreign=prefix.parent / "foreign")
    loaded = printed(prefix, LOADED, LD_LIBRARY_PATH=path).split()
    assert sorted(map(Path, loaded)) == sorted((prefix / "cuda/lib").iterdir())


def test_under_the_module_no_library_is_loaded_early(prefix):
    program = "import jax; print('libcusparse' in open('/proc/self/maps').read())"
    assert printed(prefix, program, LD_LIBRARY_PATH=f"/usr/bin:{prefix}/cuda/lib") == "False\n"


def test_a_job_has_its_nodes_variables_before_it_imports_anything(prefix):
    published = Path(node.variables_file(str(prefix)))
    write_file(published, json.dumps({"gpus": [], "classes": {"": {"MPI": "login"}, "h100": {"MPI": "gpu"}}}))
    sent = {"MPI": "login", node.APPLIED_VARIABLE: f"{prefix}:", node.CLASS_VARIABLE: "h100", "SLURM_JOB_ID": "7"}
    seen = [json.loads(printed(prefix, SHOW, **sent, JAXMOD_STARTUP=switch))["MPI"] for switch in ("", "off")]
    published.unlink()
    assert seen == ["gpu", "login"]


CLASSES = {"v100": "V100", "h100": "H100"}
VARIABLES = st.dictionaries(st.sampled_from("AB"), st.sampled_from(["1", "2", "/s/${WHO}", "/s/${UNSET}"]))
LEVEL = st.builds(dict.__or__, VARIABLES, st.dictionaries(st.just("XLA_FLAGS"), st.sampled_from(["--a", "--b --c"])))


@pytest.fixture(scope="module")
def publish(catalog, tmp_path_factory):
    root, nodes = tmp_path_factory.mktemp("root"), [Node(name, catalog.gpu(gpu)) for name, gpu in CLASSES.items()]

    def publish(name, site, own):
        options = Options(env=site, class_env={key: merged_variables(site, each) for key, each in own.items()})
        entry = describe(root, name, options, catalog=catalog, nodes=nodes)
        write_file(Path(node.variables_file(entry.prefix)), published_variables(entry))
        return entry

    return publish


def loaded(entry, node_class, environ):
    return Environment.from_json(entry.operations).applied_to({**environ, node.CLASS_VARIABLE: node_class})


def in_a_job(entry, node_class, environ):
    with mock.patch.dict(os.environ, {**environ, node.CLASS_VARIABLE: node_class}, clear=True):
        node.set_variables(entry.prefix)
        return dict(os.environ)


def of_the_site(environ):
    return environ.get("A"), environ.get("B"), set(environ.get("XLA_FLAGS", "").split())


@given(LEVEL, st.fixed_dictionaries(dict.fromkeys(CLASSES, LEVEL)), *[st.sampled_from([*CLASSES, "login"])] * 2)
def test_a_job_gets_what_a_load_on_its_own_node_would_give(publish, site, own, sent_from, runs_on):
    entry, user = publish("jax/0.6.2-cpu", site, own), {"WHO": "ann", "XLA_FLAGS": "--mine"}
    other = publish("jax/0.6.1-cpu", {"A": "other", "XLA_FLAGS": "--other"}, {})
    expected = of_the_site(loaded(entry, runs_on, user))
    for sent in (
        loaded(entry, sent_from, user),
        in_a_job(entry, sent_from, user),
        loaded(other, sent_from, user),
        user,
    ):
        assert of_the_site(in_a_job(entry, runs_on, sent)) == expected


def test_a_users_own_value_wins(publish):
    own = {"v100": {"A": "v", "C": "v"}, "h100": {"A": "h", "XLA_FLAGS": "--x=h"}}
    entry = publish("jax/0.6.2-cpu", {"B": "site"}, own)
    sent = loaded(entry, "v100", {}) | {"A": "mine", "XLA_FLAGS": "--x=mine", "JAXMOD_SAVED_C": "earlier"}
    del sent["B"]
    seen = in_a_job(entry, "h100", sent)
    assert [seen.get(name) for name in ("A", "B", "C", "XLA_FLAGS")] == ["mine", None, "earlier", "--x=h --x=mine"]


@pytest.mark.parametrize(("job", "expected"), [("7", "v100"), ("8", "h100")])
def test_a_job_does_not_inherit_the_class_of_the_job_that_sent_it(folder, monkeypatch, job, expected):
    write_file(folder / "0/information", "Model: \t\t NVIDIA H100 80GB HBM3\n")
    monkeypatch.setattr(node, "GPUS_DIRECTORY", str(folder))
    environ = {node.CLASS_VARIABLE: "v100", node.CLASS_JOB_VARIABLE: "7", "SLURM_JOB_ID": job}
    assert node.class_here([(" h100 ", "h100")], environ) == expected
