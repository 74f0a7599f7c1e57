"""The job that `verify --slurm` sends: its script, and what it asks Slurm for."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping

from jaxmod.detect import DRIVER_FILE
from jaxmod.modules.index import Entry
from jaxmod.modules.job_options import for_users, gpu_type_in, gpus_per_node_in
from jaxmod.modules.job_scripts import FOR_TASKS, loading_lines
from jaxmod.modules.layout import Layout

_SCRIPT = """#!/bin/bash
if [ -r {modulefile} ] && [ "$(<{modulefile})" != "$(<modulefile.txt)" ]; then
  echo "the module changed while the job waited"; exit 1
fi
# driver.txt shows that the test began, and exit.txt that it came to its own end.
cat {driver_file} > driver.txt 2>/dev/null
trap 'echo $? > exit.txt' EXIT
trap 'trap - EXIT; exit 143' TERM
if ! type module >/dev/null 2>&1; then
  if [ -n "$LMOD_CMD" ]; then module() {{ eval "$("$LMOD_CMD" bash "$@")"; }}
  elif [ -n "$MODULES_CMD" ]; then eval "$("$MODULES_CMD" bash autoinit)"
  else . /etc/profile
  fi
fi
nvidia-smi --query-gpu=name --format=csv,noheader > gpu.txt 2>/dev/null
# A module that sbatch brought along must not make the stack pass. Slurm itself may come from one.
slurm=$(dirname "$(command -v srun)") conf=$SLURM_CONF
module purge >/dev/null 2>&1
command -v srun >/dev/null || PATH=$PATH:$slurm
[ -z "$conf" ] || export SLURM_CONF=$conf
export JAXMOD_NODE_CLASS={node_class} JAXMOD_NODE_CLASS_JOB="$SLURM_JOB_ID"
{loading}
export JAX_ENABLE_COMPILATION_CACHE=false
{for_tasks}
[ "$JAXMOD_PREFIX" = {prefix} ] || {{ echo "module load gave the prefix '$JAXMOD_PREFIX'"; exit 1; }}
# A site need not give its MIG slices a type, but Slurm names them by their UUID.
case $CUDA_VISIBLE_DEVICES in *MIG-*) cp plan-on-mig.json plan.json;; esac
python -I -B probe/launch.py < plan.json > checks.json || exit 1
srun --kill-on-bad-exit --ntasks={tasks} --output=task-%t.out \\
  bash -c 'exec python -I -B probe/launch.py collective < plan.json'
"""
# The variables by which a site or a user gives sbatch its defaults. Any other, such as SBATCH_WAIT, is ignored.
_FOR_EVERY_CLASS = {
    "SBATCH_ACCOUNT": "account",
    "SBATCH_QOS": "qos",
    "SBATCH_RESERVATION": "reservation",
    "SBATCH_WCKEY": "wckey",
    "SBATCH_CLUSTERS": "clusters",
    "SBATCH_PARTITION": "partition",
}
_FOR_A_BARE_CLASS = {
    "SBATCH_CONSTRAINT": "constraint",
    "SBATCH_NETWORK": "network",
    "SBATCH_GRES": "gres",
    "SBATCH_GPUS": "gpus",
    "SBATCH_GPUS_PER_NODE": "gpus-per-node",
    "SBATCH_GPUS_PER_TASK": "gpus-per-task",
    "SBATCH_CPUS_PER_GPU": "cpus-per-gpu",
    "SBATCH_MEM_PER_NODE": "mem",
    "SBATCH_MEM_PER_CPU": "mem-per-cpu",
    "SBATCH_MEM_PER_GPU": "mem-per-gpu",
}


def with_shell_defaults(options: Mapping[str, str], environ: Mapping[str, str]) -> dict[str, str]:
    """A class's options over those of SBATCH_*. A class that describes its nodes takes no hardware from the shell."""
    variables = _FOR_EVERY_CLASS if for_users(options) else _FOR_EVERY_CLASS | _FOR_A_BARE_CLASS
    return {**{key: environ[name] for name, key in variables.items() if environ.get(name)}, **options}


def _tasks_per_node(gpus: int, nodes: int) -> int:
    if gpus * nodes > 1:
        return gpus  # jax.distributed expects one task for each GPU.
    if nodes > 1:
        return 1  # The nodes alone give the collective several tasks.
    return 2  # A collective needs two tasks, which then run on the CPU.


def asks_for_mig(options: Mapping[str, str]) -> bool:
    """Slurm names a slice's type after its profile, as in `nvidia_a100_3g.20gb`. NCCL does not support MIG."""
    return bool(re.search(r"\dg\.\d+gb|(?<![a-z])mig(?![a-z])", gpu_type_in(options), re.IGNORECASE))


def job_shape(options: Mapping[str, str], wants_gpu: bool, network: str | None = None) -> tuple[dict[str, str], bool]:
    """sbatch's options, and whether the collective runs on GPUs: it takes one task for each, and at least two.

    A class that declares a `network` gets two nodes, since one node does not use the network.
    """
    with_nccl = wants_gpu and not asks_for_mig(options)
    shaped = {"nodes": "2" if network and with_nccl else "1", "time": "15", "export": "ALL", **options}
    nodes = int(re.sub(r"\D.*", "", shaped["nodes"]) or 1)
    # These would hide a node's other GPUs from each task, which NCCL cannot work with.
    if per_task := shaped.pop("gpus-per-task", None):
        shaped.setdefault("gpus-per-node", per_task)
    for key in ("ntasks", "ntasks-per-gpu", "gpu-bind"):
        shaped.pop(key, None)
    if wants_gpu and not gpus_per_node_in(shaped, nodes):
        shaped["gres"] = ",".join(filter(None, [shaped.get("gres"), "gpu:1"]))
    gpus = gpus_per_node_in(shaped, nodes) if with_nccl else 0
    return {**shaped, "nodes": str(nodes), "ntasks-per-node": str(_tasks_per_node(gpus, nodes))}, gpus * nodes > 1


def script_for(entry: Entry, layout: Layout, node_class: str, shape: Mapping[str, str]) -> str:
    return _SCRIPT.format(
        modulefile=shlex.quote(str(layout.modulefiles(entry.module)[0])),
        driver_file=DRIVER_FILE,
        node_class=shlex.quote(node_class),
        loading="\n".join(loading_lines(entry, layout.directory, layout.level)),
        for_tasks="\n".join(FOR_TASKS),
        prefix=shlex.quote(entry.prefix),
        tasks=int(shape["nodes"]) * int(shape["ntasks-per-node"]),
    )
