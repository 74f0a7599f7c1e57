"""Real JAX and NVIDIA wheels, in real module systems and shells."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from jaxmod.base.errors import Refusal
from jaxmod.base.pythons import find_pythons
from jaxmod.deploy import execute
from jaxmod.deploy.change import changing
from jaxmod.deploy.plan import INSTALL, Planned
from jaxmod.deploy.wanted import WantedStack
from jaxmod.environment.operations import Environment
from jaxmod.match.names import read_name
from jaxmod.resolve.request import possible_requests
from jaxmod.sources.settings import configured_sources
from jaxmod.sources.uv import run_uv
from jaxmod.tree.lock import read_lock
from jaxmod.tree.receipt import read_receipt
from jaxmod.tree.root import Tree
from jaxmod.verify.probing import PROBE, probe_plan, read_checks, run_probe
from support.command import jaxmod, jaxmod_json
from support.kernels import assert_compiles_in_any_order, other_cuda
from support.shells import SHELLS, ModuleSystem

pytestmark = pytest.mark.real
NAME = "jax/0.4.28-cuda12"
REPORT = """
import json, os, jax
from jax_cuda12_plugin import _versions
version = _versions.cudnn_get_version()
paths = {line.split()[-1] for line in open("/proc/self/maps") if "libcudnn" in line}
print(json.dumps([jax.__version__, version, sorted(paths), os.environ["XLA_FLAGS"]]))
"""


def statuses(name, root):
    return {check["id"]: check["status"] for check in jaxmod_json("verify", name, "--root", root)["checks"]}


@pytest.mark.parametrize("shell", SHELLS)
def test_module_load_gives_jax_with_its_own_cuda(real_stack, real_root, modules, shell, folder):
    prefix = real_stack()["prefix"]
    (folder / "report.py").write_text(REPORT)
    script = [
        f"module use {real_root}/modules",
        f"module load {NAME}",
        f"python {folder}/report.py",
    ]
    jax, cudnn, paths, flags = json.loads(modules.run(*script, shell=shell).stdout)
    assert (jax, cudnn // 100) == ("0.4.28", 89)
    assert paths
    assert all(path.startswith(f"{prefix}/") for path in paths)
    data = Path(flags.removeprefix("--xla_gpu_cuda_data_dir="))
    for needed in ("bin/ptxas", "nvvm/libdevice/libdevice.10.bc"):
        assert (data / needed).resolve(strict=True).is_relative_to(prefix)


def test_what_cannot_run_is_skipped_not_passed(real_stack, real_root):
    real_stack()
    checks = statuses(NAME, real_root)
    assert {checks[name] for name in ("cpu-jit", "library-cudnn", "library-cupti", "ptxas", "libdevice")} == {"passed"}
    assert checks["xla-compile"] == "skipped"
    if not os.path.exists("/dev/nvidiactl"):
        assert {status for name, status in checks.items() if name.startswith("gpu")} == {"skipped"}
        assert "no GPU was found" in jaxmod("verify", NAME, "--require-gpu", "--root", real_root, status=1).stdout


@pytest.fixture
def newest(real_stack, catalog):
    return real_stack(f"jax/{next(iter(catalog.releases))}-cuda13")


def test_the_newest_release_compiles_for_absent_gpus(newest, real_root):
    checks = statuses(newest["name"], real_root)
    assert (checks["xla-compile"], checks["pallas"]) == ("passed", "passed")


def test_a_pallas_kernel_compiles_beside_another_cuda(newest, real_root, modules, folder):
    python = f"{newest['prefix']}/bin/python"
    assert_compiles_in_any_order(modules, folder, f"module use {real_root}/modules", newest["name"], python)


def test_doctor_sees_a_foreign_ptxas_only_where_it_would_be_used(newest, real_root, folder):
    jaxmod("venv", folder / "env", "--stack", newest["name"], "--root", real_root)
    command, env = ["doctor", "--python", folder / "env"], other_cuda(folder)
    assert jaxmod_json(*command, env=env)["findings"] == []
    env = {"PATH": env["PATH"], "HOME": str(folder), "JAXMOD_STARTUP": "off"}
    report = jaxmod_json(*command, env=env, status=1)
    assert [finding["id"] for finding in report["findings"]] == ["foreign-ptxas"]
    script = f"{report['commands'][0]}; {sys.executable} -m jaxmod doctor --python {folder}/env"
    subprocess.run(["bash", "-ec", script], env=env, check=True, capture_output=True)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["jax/0.4.25-cuda11", "jax/0.4.35-cuda12", "jax/0.12.1-cuda12", "jax/0.6.2-cpu"])
def test_other_releases(real_stack, real_root, name):
    real_stack(name)
    assert "failed" not in statuses(name, real_root).values()
    jaxmod("remove", name, "--root", real_root)


@pytest.mark.slow
def test_every_library_takes_its_step(real_stack, real_root):
    real_stack(f"{NAME}-ml", *(f"--with={name}" for name in ("flax", "dm-haiku", "equinox", "numpyro")))
    steps = {name: status for name, status in statuses(f"{NAME}-ml", real_root).items() if name.startswith("step-")}
    assert (len(steps), set(steps.values())) == (7, {"passed"})


def test_a_flax_that_imports_and_cannot_train_is_refused_and_doctor_says_why(folder):
    said = jaxmod("install", "jax/0.10.2-cpu", "--with=flax==0.8.5", "--root", folder, status=1).stderr
    assert "step-flax: flax 0.8.5 fails with jax 0.10.2, in flax/core/tracers.py: AttributeError" in said
    assert not list(folder.glob("modules/jax/*"))
    uv = ["--no-index", f"--find-links={folder}/wheels", f"--python={folder}/env"]
    python = next(
        each for each in find_pythons() if f"cp{each.series.replace('.', '')}" in str([*folder.glob("wheels/jaxlib*")])
    )
    assert run_uv(["venv", f"--python={python.path}", folder / "env"], None).returncode == 0
    assert run_uv(["pip", "install", *uv, "flax", "jaxlib"], None).returncode == 0
    report = jaxmod_json("doctor", "--python", folder / "env", status=1)
    (finding,) = report["findings"]
    assert (finding["id"], finding["package"]) == ("companion-mismatch", "flax")
    assert "flax==0.12." in report["commands"][0]


@pytest.mark.parametrize(
    ("library", "version", "broken"),
    [("nvjitlink", "12.1.105", "cusparse"), pytest.param("cudnn", "8.9.2.26", "cudnn", marks=pytest.mark.slow)],
)
def test_foreign_cuda_in_the_environment_loses_to_the_stack(
    real_stack, real_root, catalog, folder, library, version, broken
):
    receipt = read_receipt(Path(real_stack()["prefix"]))
    older = [f"nvidia-{library}-cu12=={version}", "nvidia-cuda-nvcc-cu12==12.1.105"]
    arguments = ["pip", "install", "--no-deps", f"--python={sys.executable}", f"--target={folder}", *older]
    assert run_uv(arguments, None, environ=configured_sources().uv_environ()).returncode == 0
    foreign = {"LD_LIBRARY_PATH": f"{folder}/nvidia/{library}/lib", "CUDA_ROOT": f"{folder}/nvidia/cuda_nvcc"}
    plan = probe_plan(catalog, receipt)
    (folder / "plan.json").write_text(json.dumps(plan))
    script = [
        f"module use {real_root}/modules",
        f"module load {NAME}",
        f"python -I {PROBE}/launch.py < {folder}/plan.json",
    ]
    for system in ("lmod", "tcl"):
        checks = {check.id: check for check in read_checks(ModuleSystem(system).run(*script, env=foreign).stdout)}
        assert "failed" not in {check.status for check in checks.values()}
        assert all(f"{receipt.prefix}/" in checks[name].detail for name in (f"library-{library}", "ptxas", "libdevice"))
    # With no module, only the two checks of the module's own variables fail.
    no_module = run_probe(plan, Environment(()), foreign)
    assert {check.id for check in no_module if check.status == "failed"} == {"libdevice", "ptxas"}
    unprotected = {check.id: check for check in run_probe(plan, Environment(()), foreign | {"JAXMOD_STARTUP": "off"})}
    assert unprotected[f"library-{broken}"].status == "failed"


def test_a_stack_with_a_part_taken_out_is_not_published(real_stack, real_root, catalog, monkeypatch):
    """One build is verified three times, each time without another part."""
    whole = read_receipt(Path(real_stack()["prefix"]))
    verify = execute.verify_before_publishing

    def verify_without(file, catalog, change, receipt, *more, **options):
        (path,) = receipt.site_packages.glob(f"nvidia/**/{file}")
        path.parent.chmod(0o755)
        hidden = path.rename(path.with_name("hidden"))
        try:
            verify(catalog, change, receipt, *more, **options)
        finally:
            hidden.rename(path)

    def damage_and_verify(*arguments, **options):
        for file, part in (("libdevice.10.bc", "libdevice"), ("bin/ptxas", "ptxas")):
            with pytest.raises(Refusal, match=f"{part} is missing"):
                verify_without(file, *arguments, **options)
        verify_without("libcudnn.so.8", *arguments, **options)

    monkeypatch.setattr(execute, "verify_before_publishing", damage_and_verify)
    tree = Tree(real_root)
    stack = WantedStack(read_name(f"{NAME}-damaged"))
    request = next(possible_requests(catalog, stack, [whole.python]))
    step = Planned(
        str(stack.name),
        request.arch,
        INSTALL,
        stack=stack,
        request=request,
        lock=read_lock(whole.prefix / "pylock.toml"),
    )
    with changing(tree) as change, pytest.raises(Refusal, match="cuDNN is missing"):
        executor = execute.Executor(catalog, change, configured_sources)
        executor.carry_out(step)
    assert not list(real_root.glob("*/*damaged*")) + list(real_root.glob("modules/jax/*damaged*"))


def test_the_gpu_comparison_tells_right_from_wrong_numbers(real_stack):
    """With a second CPU device in the place of the GPU."""
    code = f"""
import sys; sys.path.insert(0, {str(PROBE.parent)!r})
import jax
from probe import gpu, parts
first, second = jax.devices()
for name in gpu.workloads():
    print(name, gpu.compare(name, second, first))
gpu.workloads = lambda: {{"off": (lambda x: x * (1.01 if x.devices() == {{second}} else 1), 1.0)}}
gpu.why_no_gpu = lambda cuda: None
parts.check("off", lambda: gpu.compare("off", second, first))
parts.check("fallback", lambda: gpu._default_device({{"cuda": {{}}}}))
"""
    environ = {"JAX_PLATFORMS": "cpu", "XLA_FLAGS": "--xla_force_host_platform_device_count=2"}
    said = subprocess.check_output([f"{real_stack()['prefix']}/bin/python", "-IBc", code], env=environ, text=True)
    assert said.count("agrees with the CPU") == 5
    assert '"failed", "detail": "off differs from the CPU' in said
    assert '"failed", "detail": "there is a GPU, but JAX fell back to the CPU' in said


@pytest.mark.slow
@pytest.mark.parametrize("arguments", ["jax/0.10.2-cuda12-v100 --gpu V100", f"{NAME}-r535 --driver 535.104.05"])
def test_a_fitted_stack_installs_and_verifies(real_stack, real_root, arguments):
    name = real_stack(*arguments.split())["name"]
    assert statuses(name, real_root)["ptxas"] == "passed"
    jaxmod("remove", name, "--root", real_root)
