import os
import re
import shlex
import sys
from pathlib import Path

import pytest

from jaxmod.errors import JaxmodError
from jaxmod.match.names import stored_name
from jaxmod.match.subject import Combination, Node
from jaxmod.modules.index import read_index, write_index
from jaxmod.modules.job_scripts import job_script
from jaxmod.researcher.export import conda_command
from jaxmod.stack.receipt import read_receipt
from jaxmod.stack.tree import Tree
from jaxmod.versions import Version
from support.command import jaxmod, jaxmod_json
from support.shells import ModuleSystem
from support.trees import describe, publish_described

DOCS = Path(__file__).parents[2] / "site-docs"
DISTRIBUTED = "import jax; jax.distributed.initialize(); print('tasks', jax.process_count())"


def submit(slurm, modules, folder, script):
    """From a login shell that has the `module` command. Returns the job's exit status and its log."""
    (folder / "job.sh").write_text(script)
    line = f"sbatch --wait --chdir={folder} --output=job.out {folder}/job.sh; echo status $?"
    status = modules.run(line, env=slurm.env, timeout=240).stdout.split()[-1]
    return int(status), (folder / "job.out").read_text()


def test_a_gpu_job_stops_at_once_where_jax_finds_no_gpu(slurm, modules, real_stack, real_root, folder):
    real_stack()
    options = ("--format=sbatch", "--partition=gpu", "--command=touch ran", "--root", real_root)
    status, log = submit(slurm, modules, folder, jaxmod("export", "jax/0.4.28-cuda12", *options).stdout)
    assert (status, (folder / "ran").exists()) == (1, False), log
    assert "JAX finds no GPU" in log
    assert jaxmod_json("explain", folder / "job.out", status=1)["findings"][0]["id"] == "no-gpu-visible"


def test_a_job_of_several_tasks_runs_jax_distributed(slurm, real_stack, real_root, folder):
    real_stack("jax/0.4.28-cpu")
    options = ("--format=sbatch", "--nodes=2", "--tasks-per-node=2", f'--command=python -c "{DISTRIBUTED}"')
    script = jaxmod("export", "jax/0.4.28-cpu", *options, "--root", real_root).stdout
    # The test cluster has one node.
    status, log = submit(slurm, ModuleSystem("lmod"), folder, script.replace("--nodes=2", "--nodes=1"))
    assert (status, log.count("tasks 2")) == (0, 2), log


def test_a_gpu_job_of_several_nodes_checks_each_and_then_starts_a_task_for_each_gpu(slurm, folder):
    (entry,) = publish_described(folder, "jax/0.4.28-cuda12")
    # No GPU is here, so this stands in for a Python that finds one.
    python = Path(entry.prefix, "bin/python")
    python.parent.mkdir(parents=True)
    python.write_text('#!/bin/sh\necho "$1 $SLURM_LOCALID $CUDA_VISIBLE_DEVICES"\n')
    python.chmod(0o755)
    script = job_script(entry, folder / "modules", nodes=2, per_node=2).replace("--nodes=2", "--nodes=1")
    status, log = submit(slurm, ModuleSystem("lmod"), folder, script)
    assert (status, sorted(log.splitlines())) == (0, ["-c 0 0,1", "train.py 0 0,1", "train.py 1 0,1"])


def test_a_job_takes_slurms_options_from_the_node_class(folder, catalog):
    publish_described(folder, "jax/0.10.2-cuda13")
    rows = [Node(name, catalog.gpu(name)).to_json() for name in ("h100", "v100")]
    rows[0]["slurm"] = {"partition": "big", "gres": "gpu:h100:1"}
    write_index(Tree(folder), read_index(Tree(folder))._replace(site={"nodes": rows}))
    export = ("export", "jax", "--format=sbatch", "--root", folder)
    lines = jaxmod(*export, "--node=h100", "--gpus-per-node=4").stdout.splitlines()
    assert {"#SBATCH --partition=big", "#SBATCH --gres=gpu:h100:4", "#SBATCH --ntasks-per-node=1"} <= set(lines)
    assert "does not run there" in jaxmod(*export, "--node=v100", status=1).stderr
    assert "no node class" in jaxmod(*export, "--node=h10", status=2).stderr
    assert "--format sbatch" in jaxmod("export", "jax", "--nodes=2", status=2).stderr
    with pytest.raises(JaxmodError, match="cannot be an option"):
        job_script(describe(folder, "jax/0.4.28-cpu"), folder, slurm={"partition": "a\nb"})


def test_the_conda_command_selects_a_gpu_build_for_the_nodes(catalog):
    name, node = stored_name("jax/0.6.2-cuda12"), Node(gpu=catalog.gpu("V100"), driver=Version("550.54.15"))
    words = shlex.split(conda_command(catalog, name, Combination(name.version, flavor="cuda12"), [node]), comments=True)
    assert words[:2] == ["CONDA_OVERRIDE_CUDA=12.4", "conda"]
    assert words[-4:] == ["jax=0.6.2", "jaxlib=0.6.2=cuda12*", "cuda-version=12", "cudnn<9.11"]
    on_cpu = jaxmod("export", "jax/0.6.2-cpu", "--format=conda").stdout
    assert "jaxlib=0.6.2=cpu*" in on_cpu
    assert "CUDA" not in on_cpu


def test_a_stack_that_is_not_installed_is_locked_for_its_requirements(index):
    assert "\njax==0.6.1 --hash=sha256:" in jaxmod("export", "jax/0.6.1-cpu").stdout
    assert "no stack" in jaxmod("export", "jax/9.9", status=2).stderr


@pytest.mark.parametrize("name", ["jax/0.4.28-cpu", pytest.param("jax/0.4.28-cuda12", marks=pytest.mark.slow)])
def test_the_requirements_install_with_pip(name, real_stack, real_root, folder, bash):
    receipt = read_receipt(Path(real_stack(name)["prefix"]))
    (folder / "pins.txt").write_text(jaxmod("export", name, "--root", real_root).stdout)
    bash(f"{receipt.python.path} -m venv --without-pip v", cwd=folder)
    wheels = f"--no-index --find-links {real_root}/wheels"
    install = f"--python v/bin/python install --no-compile --require-hashes {wheels} -r pins.txt"
    bash(f"{receipt.prefix}/bin/python -m pip {install}", cwd=folder)
    frozen = bash("v/bin/python -c 'import jax'; v/bin/python -m pip freeze --all", cwd=folder).stdout
    assert dict(line.split("==") for line in frozen.lower().replace("_", "-").split()) == receipt.packages


def test_the_manuals_commands_work_as_typed(real_stack, real_root, folder):
    real_stack()
    pages = "".join((DOCS / f"{page}.md").read_text() for page in ("researcher", "troubleshooting"))
    lines = "".join(re.findall(r"```sh\n(.*?)```", pages, re.DOTALL)).splitlines()
    kept = {name: value for name, value in os.environ.items() if name.startswith(("PIP_", "UV_", "SSL_"))}
    kept |= {"PATH": f"{os.path.dirname(sys.executable)}:/usr/bin:/bin", "HOME": str(folder)}
    session = ModuleSystem("lmod").run(f"module use {real_root}/modules", *lines, env=kept, cwd=folder)
    assert session.stdout.endswith("Nothing is wrong.")
    assert f"source {folder}/myenv/bin/activate" in (folder / "job.sh").read_text()
    assert (folder / ".local/share/jupyter/kernels/myenv-jax-0.4.28-cuda12/kernel.json").exists()
