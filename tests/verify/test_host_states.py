"""Verification on a node whose GPU is healthy, busy, broken or divided. The driver is a stand-in."""

import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from jaxmod.probe.parts import checks_in
from jaxmod.probe.toolchain import _WithoutDriver
from jaxmod.verify.probing import PROBE
from support.command import jaxmod, jaxmod_json
from support.stand_ins import libcuda

STATES = {
    "busy": ({"context": 46}, "the GPU is busy, or its compute mode forbids"),
    "full": ({"free": 300}, "only 300 MiB"),
    "forbidden": ({"init": 304}, "no permission to open the GPU"),
    "mismatched driver": ({"init": 803}, "does not match the NVIDIA kernel module"),
    "no Fabric Manager": ({"init": 802}, "Fabric Manager"),
    "MIG with no instance": ({"init": 100}, "with MIG, there may be no instance"),
    "unknown error": ({"init": 999}, "CUDA error 999"),
}
USABLE = {"healthy": {}, "MIG instance": {"free": 4_700, "total": 4_864}}


def gpu_check(folder, required, platform="gpu"):
    """With a stand-in for JAX too, which names its device."""
    (folder / "jax.py").write_text(
        f"import types\ndef devices(): return [types.SimpleNamespace(platform={platform!r})]"
    )
    plan = json.dumps({"cuda": {"files": {}, "gpu_required": required, "gpu_excuse": ""}})
    env = {"LD_LIBRARY_PATH": str(folder), "PYTHONPATH": str(folder)}
    done = subprocess.run(
        [sys.executable, "-B", PROBE / "launch.py", "gpu"], input=plan, env=env, capture_output=True, text=True
    )
    return checks_in(done.stdout, "gpu", "")[0]


@pytest.mark.parametrize("state", STATES)
def test_a_gpu_that_cannot_be_used_is_skipped_with_its_reason_unless_one_is_required(folder, state):
    libcuda(folder, **STATES[state][0])
    skipped, failed = gpu_check(folder, False), gpu_check(folder, True)
    assert (skipped["status"], failed["status"]) == ("skipped", "failed")
    assert STATES[state][1] in skipped["detail"]
    assert STATES[state][1] in failed["detail"]


@pytest.mark.parametrize("state", USABLE)
def test_a_usable_gpu_has_to_be_used(folder, state):
    libcuda(folder, **USABLE[state])
    assert gpu_check(folder, False)["status"] == "passed"
    assert "fell back to the CPU" in gpu_check(folder, False, "cpu")["detail"]


@pytest.mark.skipif(os.path.exists("/dev/nvidiactl"), reason="this machine has a GPU")
def test_a_real_stack_beside_a_mismatched_driver(real_stack, real_root, folder):
    assert real_stack()["untested_on_gpu"]
    env = {"LD_LIBRARY_PATH": str(libcuda(folder, init=803).parent)}
    result = jaxmod_json("verify", "jax/0.4.28-cuda12", "--root", real_root, env=env)
    checks = {check["id"]: check for check in result["checks"]}
    assert "CUDA error 803" in checks["gpu"]["detail"]
    assert (checks["version-check"]["status"], result["untested_on_gpu"]) == ("passed", True)
    for command in (["query"], ["install"]):
        assert "not tested on a GPU" in " ".join(
            jaxmod(*command, "jax/0.4.28-cuda12", "--root", real_root).stdout.split()
        )


@pytest.mark.parametrize("error", [RuntimeError, SystemError])
def test_only_the_versions_that_need_a_driver_are_excused(error):
    def fail():
        raise error("no driver")

    real = SimpleNamespace(cupti_get_version=fail, cupti_build_version=lambda: 130000, cudnn_get_version=fail)
    versions = _WithoutDriver(real)
    assert versions.cupti_get_version() == 130000
    with pytest.raises(error):
        versions.cudnn_get_version()
