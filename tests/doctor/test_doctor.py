"""What `doctor` reports. test_cures.py runs what it advises."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from jaxmod.tree.loading import stack_environment
from support.command import jaxmod, jaxmod_json
from support.shells import need


def causes(report):
    return [finding["id"] for finding in report["findings"]]


def parts(report):
    return {part["name"]: part for part in report["parts"]}


def loaded(stack, **more):
    return {**stack_environment(stack).changes(os.environ), **more}


def test_a_healthy_stack_on_a_login_node_has_nothing_wrong(stack):
    report = jaxmod_json("doctor", env=loaded(stack))
    assert (report["findings"], report["commands"]) == ([], [])
    assert {"jax", "jax-cuda12-plugin", "cuDNN", "nvJitLink", "ptxas", "libdevice"} <= set(parts(report))
    for part in report["parts"]:
        assert os.path.realpath(part["path"]).startswith(os.path.realpath(stack.prefix)), part
        assert part["origin"] == "the stack jax/0.4.28-cuda12"
    assert parts(report)["cuDNN"]["version"] == stack.versions["cudnn"]
    assert "JAX_PLATFORMS=cpu python script.py" in report["notes"][-1]


def test_declared_hardware_is_judged_by_the_rules_of_check(stack):
    hardware = ("--gpu", "A100", "--driver", "470.82.01")
    report = jaxmod_json("doctor", *hardware, env=loaded(stack, JAX_PLATFORMS="cpu"), status=1)
    (reason,) = jaxmod_json("check", "jax/0.4.28-cuda12", *hardware, status=1)["reasons"]
    assert causes(report) == ["platform-forced", "driver-too-old"]
    assert report["findings"][1]["message"] == reason["message"]


def test_an_unknown_flag_and_no_secret_in_the_report(stack):
    flags = loaded(stack)["XLA_FLAGS"]
    secrets = {"HF_TOKEN": "hf_abcdefghijkl", "PIP_INDEX_URL": "https://me:hunter2@index.invalid", "MINE": "private"}
    extra = "--xla_dump_to=https://me:hunter2@dumps.invalid/hf_abcdefghijkl --xla_gpu_no_such_flag=true"
    text = jaxmod("doctor", env=loaded(stack, XLA_FLAGS=f"{flags} {extra}", **secrets), status=1).stdout
    assert "1. This release of XLA has no flag --xla_gpu_no_such_flag" in text
    assert "2. " not in text
    assert "libcudnn.so.8" in text
    assert not any(secret in text for secret in ("hunter2", "hf_abc", "private"))
    assert text.splitlines()[-1].startswith(f"  export XLA_FLAGS='{flags} --xla_dump_to")


def test_no_jax_no_python_and_a_file_named_jax(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "v"], check=True)
    (tmp_path / "json.py").write_text("raise SystemExit")
    script = os.path.join(os.path.dirname(sys.executable), "jaxmod")
    done = subprocess.run([script, "doctor", "--json", "--python", "v"], cwd=tmp_path, capture_output=True)
    assert causes(json.loads(done.stdout)) == ["jax-missing"]
    (tmp_path / "json.py").rename(tmp_path / "jax.py")
    assert causes(jaxmod_json("doctor", "--python", "v", cwd=tmp_path, status=1)) == ["package-shadowed"]
    assert "no Python" in jaxmod("doctor", "--python", tmp_path / "absent", status=2).stderr
    assert "cannot be examined" in jaxmod("doctor", "--python", "/bin/false", status=2).stderr


@pytest.mark.slow
@pytest.mark.real
def test_the_exported_conda_command_gives_an_environment_with_nothing_wrong(folder):
    micromamba = need(shutil.which("micromamba"), "micromamba")
    command = jaxmod("export", "jax/0.6.0-cuda12", "--format", "conda").stdout
    script = f'conda() {{ {micromamba} "$@" --yes --quiet --root-prefix {folder}; }}\n{command}'
    subprocess.run(["bash", "-ec", script], check=True, env={**os.environ, "CONDA_PKGS_DIRS": str(folder / "pkgs")})
    prefix = folder / "envs/jax-0.6.0-cuda12"
    doctor, flag = ("doctor", "--python", prefix, "--gpu", "A100"), f"--xla_gpu_cuda_data_dir={prefix}"
    # Only a host with a toolkit of another CUDA gets in the way.
    assert jaxmod_json(*doctor, status=None)["commands"] in ([], [f"export XLA_FLAGS={flag}"])
    report = jaxmod_json(*doctor, env={"XLA_FLAGS": flag})
    assert report["findings"] == []
    assert {parts(report)[name]["origin"] for name in ("jaxlib", "cuDNN")} == {"conda"}
