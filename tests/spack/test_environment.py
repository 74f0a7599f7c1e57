"""`jaxmod spack env`, and what `--from spack` says before it has a Spack. None of this needs Spack."""

import json
import os
import re

import pytest
import yaml

from jaxmod.base.errors import JaxmodError, Refusal
from jaxmod.base.files import UNLOCKED
from jaxmod.base.versions import Version
from jaxmod.spack.selection import Matched
from jaxmod.spack.spack_yaml import bundle_spec, check_companions, spec_of
from jaxmod.tree.layout import Layout
from jaxmod.tree.root import Tree
from support.command import jaxmod, jaxmod_json


def write(folder, *arguments, status=0):
    done = jaxmod("spack", "env", folder / "env", "--spack-python", "--arch=zen3", *arguments, status=status)
    return done.stderr if status else yaml.safe_load((folder / "env/spack.yaml").read_text())["spack"]


def test_the_hardware_becomes_requirements(folder):
    env = write(folder, "jax/0.4.28-cuda12", "0.10.2-cuda12-lab", "--gpu=V100,A100", "--driver=535.104.05")
    assert env["specs"][0] == "py-jax@=0.4.28 target=x86_64 ^py-jaxlib@=0.4.28 +cuda cuda_major=12"
    assert {row["when"].split()[0]: row["spec"] for row in env["packages"]["py-jaxlib"]["require"]} == {
        "+cuda": "cuda_arch=70,80",
        "@=0.4.28": "^nvidia-cuda-nvcc-cu12@=12.2.140",
        "@=0.10.2": "^nvidia-cudnn-cu12@=9.10.2.21",
    }
    assert list(env["modules"]["default"]["lmod"]["projections:"].values())[:2] == [
        "jax/0.4.28-cuda12",
        "jax/0.10.2-cuda12-lab",
    ]
    for repo in env["repos"].values():
        assert os.path.exists(repo.replace("$env", str(folder / "env")) + "/repo.yaml")


def test_spack_s_own_cuda_takes_no_wheel_pins_and_serves_aarch64(folder):
    assert "aarch64" in write(folder, "jax/0.4.28-cuda12", "--arch=aarch64", status=1)
    env = write(folder, "jax/0.4.28-cuda12", "jax/0.6.2-cpu", "--arch=aarch64", "--cuda-from=spack", "--no-deps")
    assert [spec.partition(" ^")[2] for spec in env["specs"]] == [
        "py-jaxlib@=0.4.28 +cuda cuda_major=12 cuda_from=spack",
        "py-jaxlib@=0.6.2 ~cuda",
    ]
    assert list(env["repos"]) == ["jaxmod"]
    assert "nvidia" not in str(env["packages"])


def test_the_python_becomes_an_external(folder, stack_python):
    name = "jax/0.10.2-cpu" if stack_python.version >= (3, 11) else "jax/0.6.2-cpu"
    (stack,) = jaxmod_json("spack", "env", folder, name, "--python", stack_python.path)["stacks"]
    (external,) = yaml.safe_load((folder / "spack.yaml").read_text())["spack"]["packages"]["python:"]["externals"]
    assert external["spec"] == f"python@={stack_python.version}"
    assert stack["spec"].endswith(f"^{external['spec']}")
    assert os.path.exists(f"{external['prefix']}/bin/python{stack_python.series}")


@pytest.mark.long
@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["jax/0.10.2-cuda13", "--gpu=V100"], 1, "CUDA 13 does not target"),
        (["jax/0.4.38-cuda12", "--gpu=B200"], 1, "needs CUDA 12.8 or newer"),
        (["jax/0.6.2-cuda12", "jax/0.6.2-cuda12-b"], 2, "would be one installation"),
        (["jax/0.6.2-cuda99"], 2, "The nearest are"),
        (["jax/0.3.15"], 2, "older than the CUDA plugin"),
        (["jax/0.9.1-cpu", "--with=dm-haiku==0.0.12"], 1, "have dm-haiku 0.0.16 for jax 0.9.1"),
        (["jax/0.9.1-cpu", "--with=jaxlib"], 2, "cannot be added"),
        (["jax/0.9.1-cpu", "--module=jax/{version}-py{python}"], 2, "left to Spack"),
        (["jax/0.9.1-cpu", "jax/0.9.1-cuda12", "--module=JAX/{version}"], 2, "would both be the module JAX/0.9.1"),
        (["jax/0.9.1-cpu", "--depends-on=jax/0.4.28"], 2, "cannot depend on"),
    ],
)
def test_a_refusal_writes_nothing(folder, arguments, status, said):
    assert said in write(folder, *arguments, status=status)
    assert not list(folder.iterdir())


def test_added_packages_and_the_site_s_modules(folder):
    Layout.usual(Tree(folder))._replace(name="JAX/{version}-CUDA-{cuda}-cuDNN-{cudnn}").save(UNLOCKED)
    options = ("--with=flax", "--with=scikit_learn>=1.4,<1.6", "--depends-on=OpenMPI/5.0.3", "--gpu=V100")
    env = write(folder, "jax/0.9.1-cuda12", "--root", folder, *options)
    (spec,), lmod = env["specs"], env["modules"]["default"]["lmod"]
    assert re.fullmatch(r"jax-stack@=\w+ target=x86_64 \^py-jax@=0.9.1 \^py-jaxlib@=0.9.1 \+cuda cuda_major=12", spec)
    assert lmod["projections:"][spec.replace(" target=x86_64", "")] == "JAX/0.9.1-CUDA-12.9-cuDNN-9.10"
    assert lmod["py-jaxlib"] == {"load": ["OpenMPI/5.0.3"]}
    assert env["modules"]["default"]["tcl"]["jax-stack"] == {"conflict": ["JAX"]}
    bundle = (folder / "env/spack_repo/jaxmod_env/packages/jax_stack/package.py").read_text()
    assert re.findall(r'depends_on\("(.*)"\)', bundle) == ["py-jax", "py-flax", "py-scikit-learn@1.4:1.5"]
    assert bundle_spec(["flax"]) != bundle_spec(["flax", "optax"])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("model @ file:///src/model", "only by name and version"),
        ("flax!=0.8.4", "cannot take !=0.8.4"),
        ("flax>=0.9rc1", "only numbers"),
        ("flax>2,<1", "No version meets"),
        ("py-flax", "Name it as pip does: flax"),
    ],
)
def test_what_spack_cannot_express_is_refused(text, said):
    with pytest.raises(JaxmodError, match=said):
        spec_of(text)


def test_a_companion_that_was_not_seen_to_work_there_is_refused(folder):
    jax, slot = Version("0.4.28"), ("x86_64", "3.11")
    matched = Matched("3.11", {"flax": "0.8.4"}, {"flax": frozenset([slot])}, {})
    check_companions(["flax<0.9", "mpi4jax"], jax, matched, slot, folder)
    with pytest.raises(Refusal, match=r"does not exist for Python 3\.11 on aarch64"):
        check_companions(["flax"], jax, matched, ("aarch64", "3.11"), folder)
    with pytest.raises(Refusal, match="No release of optax that was tried works"):
        check_companions(["optax"], jax, matched, slot, folder)
    with pytest.raises(JaxmodError, match="never tried"):
        check_companions(["flax"], jax, None, slot, folder)


def test_a_dry_run_prints_the_file_and_writes_nothing(folder):
    arguments = ("spack", "env", folder / "env", "jax/0.6.2-cpu", "--spack-python", "--with=optax")
    printed = jaxmod(*arguments, "--dry-run").stdout
    assert not list(folder.iterdir())
    jaxmod(*arguments)
    assert printed == (folder / "env/spack.yaml").read_text()


@pytest.mark.long
def test_an_edited_environment_is_replaced_only_by_force(folder):
    first = write(folder, "jax/0.6.2-cpu")
    assert write(folder, "jax/0.6.2-cpu") == first
    (folder / "env/spack.yaml").write_text("spack: {}\n")
    assert "--force" in write(folder, "jax/0.6.2-cpu", status=2)
    assert (folder / "env/spack.yaml").read_text() == "spack: {}\n"
    assert write(folder, "jax/0.6.2-cpu", "--force") == first


@pytest.mark.long
@pytest.mark.parametrize(
    ("program", "options", "said"),
    [
        (None, [], "There is no `spack` on PATH"),
        (None, ["--with=etils[epath]"], "cannot take etils[epath]"),
        ("echo '[x] abcdefg py-jax@0.6.2 failed'; seq 12; echo '==> Error: no'; exit 1", [], ":\n  [x] abcdefg py-jax"),
        ("echo '==> Error: unsatisfiable'; exit 1", ["--dry-run"], "==> Error: unsatisfiable"),
        ("echo noise; echo '==> Error: no such compiler' >&2; exit 1", [], "failed:\n  ==> Error: no such compiler"),
        ("echo [] > $3/spack.lock", [], "Cannot tell"),
    ],
)
def test_a_missing_or_failing_spack_publishes_nothing(folder, program, options, said, stack_python):
    if program:
        (folder / "spack").write_text(f"#!/bin/sh\n{program}\n")
        (folder / "spack").chmod(0o755)
    name = "jax/0.10.2-cpu" if stack_python.version >= (3, 11) else "jax/0.6.2-cpu"
    arguments = ("install", name, "--from=spack", "--python", stack_python.path, "--root", folder / "root", *options)
    assert said in jaxmod(*arguments, status=2, env={"PATH": str(folder), "SPACK_ROOT": ""}).stderr
    assert not list(folder.glob("root/modules/jax/*"))
    assert not list(folder.glob("root/stacks/*"))


def test_a_dry_run_says_what_spack_s_store_lacks_and_writes_nothing(folder, stack_python):
    """The stand-in answers as Spack 1.1 does, for a store that has py-jaxlib alone."""
    jax = "0.10.2" if stack_python.version >= (3, 11) else "0.6.2"
    needs = [{"hash": key, "parameters": {"deptypes": ["run"]}} for key in "bc"]
    nodes = {
        "a": {"name": "py-jax", "version": jax, "dependencies": needs},
        "b": {"name": "py-jaxlib", "version": jax},
        "c": {"name": "python", "version": "3", "external": {}},
    }
    lock = json.dumps({"roots": [{"hash": "a"}], "concrete_specs": nodes})
    found = f" -   @@ a {folder}/absent\n[+]  @@ b {folder}\n[e]  @@ c /usr"
    (folder / "spack").write_text(f"#!/bin/sh\necho '{lock}' > $3/spack.lock\necho '{found}'\n")
    (folder / "spack").chmod(0o755)
    arguments = ("install", f"jax/{jax}-cpu", "--from=spack", "--python", stack_python.path, "--root", folder / "root")
    plan = jaxmod_json(*arguments, "--dry-run", "--module=JAX/{version}", env={"PATH": str(folder)})
    assert (plan["spack_installs"], plan["packages"]) == ({"py-jax": jax}, {"jax": jax, "jaxlib": jax})
    assert (plan["module"], plan["action"]) == (f"JAX/{jax}", "install")
    assert not (folder / "root").exists()
