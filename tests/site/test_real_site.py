"""A site of real stacks: other users, the jaxmod module, and a real Slurm."""

import json
import os
import shutil
from pathlib import Path

import pytest

from jaxmod.base.files import closed_to_others, remove_directory
from jaxmod.base.pythons import inspect_python
from jaxmod.tree.results import FAILED, Check, Result, record_result
from jaxmod.tree.root import Tree
from support.command import jaxmod, jaxmod_json
from support.shells import ModuleSystem
from support.sites import SiteFile, stamps
from support.users import OTHER_USER

CPU, GPU = "jax/0.4.28-cpu", "jax/0.4.28-cuda12-site"
NODES = """
python: /usr/bin/python3
nodes:
  cpu: {slurm: {partition: main}}
  a100: {gpu: A100, driver: 550.54.15, slurm: {partition: gpu, gres: "gpu:1"}}
  v100: {gpu: V100, driver: 535.104.05, slurm: {partition: closed}}
  lost: {slurm: {partition: absent}}
"""
STACKS = [CPU, f"{{name: {GPU}, nodes: [a100, v100], default: true}}", f"{{name: {CPU}-lab, with: chex, kernel: true}}"]


@pytest.fixture(scope="module")
def site(real_stack, real_root, system_python):
    real_stack()
    folder = real_root / "site"
    shutil.copytree(real_root / "wheels", folder / "tree/wheels", copy_function=os.symlink, dirs_exist_ok=True)
    described = SiteFile(folder).write(*STACKS, more=NODES, tool=True)
    described.run("apply", umask=0o077)
    yield described
    remove_directory(folder)


def test_another_user_loads_each_stack(site, modules):
    for name in (CPU, GPU, f"{CPU}-lab"):
        script = [
            f"module use {site.root}/modules",
            f"module load {name}",
            "python -c 'import jax; print(jax.__file__)'",
        ]
        assert modules.run(*script, **OTHER_USER).stdout.startswith(site.prefix(name))


def test_a_second_apply_changes_nothing_and_files_are_stored_once(site):
    before = stamps(site.root / "modules")
    assert set(site.actions().values()) == {"keep"}
    assert stamps(site.root / "modules") == before
    libraries = [next(Path(site.prefix(name)).glob("lib/*/*/jaxlib/xla_extension.so")) for name in (CPU, GPU)]
    assert libraries[0].samefile(libraries[1])
    assert list(site.root.glob("share/jupyter/kernels/*/kernel.json"))
    site.run("status")


def test_users_get_jaxmod_as_a_module(site, modules):
    python = json.loads((site.root / "modules/.jaxmod.json").read_text())["tool"]["python"]
    user = {} if closed_to_others(inspect_python(python).path) else OTHER_USER
    script = [f"module use {site.root}/modules", "module load jaxmod", "jaxmod query --installed --json"]
    stacks = json.loads(modules.run(*script, **user).stdout)["stacks"]
    assert [stack["name"] for stack in stacks if stack["preferred"]] == [GPU]
    assert modules.run(*script[:2], f"jaxmod verify {CPU}", **user).stdout.startswith("passed")


def test_status_notices_a_driver_that_breaks_a_stack(site, folder):
    older = SiteFile(folder).write(*STACKS[:1], more=NODES)
    older.path.write_text(site.path.read_text().replace("535.104.05", "470.82.01"))
    assert "needs driver 525.60.13" in older.run("status", "--root", site.root, "--quick", status=1).stdout


DEAD_PROXY = dict.fromkeys(["https_proxy", "http_proxy", "HTTPS_PROXY"], "http://127.0.0.1:9")
HOSTILE = DEAD_PROXY | {"no_proxy": "other.example", "NO_PROXY": "other.example", "SBATCH_EXPORT": "NONE"}
GATHER = """
import os, jax
from jax.experimental.multihost_utils import process_allgather
jax.config.update("jax_cpu_collectives_implementation", "gloo")
jax.distributed.initialize(initialization_timeout=60)
print("gathered", process_allgather(jax.numpy.int32(jax.process_index())).size, os.environ.get("https_proxy"))
"""


def verify(site, slurm, system, name, *options, status):
    modules = {
        "LMOD_CMD": "",
        "MODULES_CMD": "",
        {"lmod": "LMOD_CMD", "tcl": "MODULES_CMD"}[system.name]: system.program,
    }
    arguments = ["verify", name, "--slurm", "--root", site.root, *options]
    return jaxmod_json(*arguments, env={**slurm.env, **modules, **HOSTILE}, status=status)


def test_a_job_passes_with_a_collective_across_two_tasks(site, slurm, modules):
    checks = {check["id"]: check for check in verify(site, slurm, modules, CPU, "--node=cpu", status=0)["checks"]}
    assert {check["status"] for check in checks.values()} == {"passed"}
    assert checks["collective"]["detail"].startswith("2 tasks gathered")
    assert "GB/s bus bandwidth" in checks["all-reduce"]["detail"]
    assert "passed on cpu" in jaxmod("query", CPU, "--root", site.root).stdout


@pytest.mark.parametrize("export", ["ALL", "NONE"])
def test_an_exported_job_survives_a_dead_proxy_and_an_empty_environment(site, slurm, folder, export):
    (folder / "gather.py").write_text(GATHER)
    options = ["--format=sbatch", "--nodes=2", "--command=python gather.py", "--root", site.root]
    # This Slurm has one node, which takes both tasks. A site may set its proxy in every job.
    script = jaxmod("export", CPU, *options).stdout.replace("\n\n", "\nexport https_proxy=http://127.0.0.1:9\n\n", 1)
    (folder / "job.sh").write_text(script)
    shape = ["--nodes=1", "--ntasks-per-node=2", "--wait", "--output=job.out"]
    done = slurm.run("sbatch", *shape, "job.sh", env=HOSTILE | {"SBATCH_EXPORT": export}, cwd=folder, timeout=200)
    assert (folder / "job.out").read_text().count("gathered 2 http://127.0.0.1:9") == 2, done.stderr


@pytest.mark.skipif(os.path.exists("/dev/nvidiactl"), reason="this machine has a GPU")
def test_a_gpu_class_whose_job_finds_no_gpu_fails(site, slurm):
    assert f"{GPU}: ok, not tested on a GPU\n" in site.run("status", "--quick").stdout
    result = verify(site, slurm, ModuleSystem("lmod"), GPU, "--node=a100", status=1)
    failed = {check["id"]: check["detail"] for check in result["checks"] if check["status"] == "failed"}
    assert (result["status"], list(failed)) == ("failed", ["gpu"])
    assert "no GPU was found" in failed["gpu"]
    assert "failed on a100" in jaxmod("query", GPU, "--root", site.root).stdout
    remove_directory(site.root / "verified" / Path(site.prefix(GPU)).name)


def test_the_command_that_status_advises_clears_a_failed_job(site, slurm):
    tree = Tree(site.root)
    record_result(tree, Path(site.prefix(CPU)), Result.of([Check("job", FAILED, "ended as FAILED")], node="cpu"))
    stacks = site.json("status", "--quick", status=1)["stacks"]
    (problem,) = [problem for stack in stacks for problem in stack["problems"]]
    jaxmod(*problem["fix"].split()[1:], env={**slurm.env, "LMOD_CMD": ModuleSystem("lmod").program})
    site.run("status", "--quick")


def test_pending_cancelled_refused_and_late_jobs(site, slurm):
    def run(node, wait):
        options = (f"--node={node}", f"--wait={wait}")
        return verify(site, slurm, ModuleSystem("lmod"), CPU, *options, status=None)["runs"][0]

    assert "sbatch refused the job" in run("lost", 0)["checks"][0]["detail"]
    pending = run("v100", 0)
    assert (pending["status"], run("v100", 0)["job"]) == ("pending", pending["job"])
    slurm.run("scancel", pending["job"])
    assert "ended as CANCELLED" in run("v100", 60)["checks"][0]["detail"]
    late = run("v100", 0)["job"]
    # A deadline that passes is the quickest way to have Slurm end a job for its time.
    slurm.run("scontrol", "update", f"job={late}", "TimeLimit=1", "Deadline=now+62", check=True)
    slurm.run("scontrol", "update", f"job={late}", "Partition=main", "StartTime=now+4", check=True)
    assert run("v100", 120)["status"] == "never-ran"
    remove_directory(site.root / "verified" / Path(site.prefix(CPU)).name)
