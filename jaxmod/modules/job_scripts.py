"""A script for sbatch that logs a few facts, loads a stack, and stops at once if JAX finds no GPU."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from jaxmod.catalog import CPU
from jaxmod.errors import JaxmodError
from jaxmod.modules.index import Entry
from jaxmod.modules.job_options import Shape, gpu_type_in, job_options
from jaxmod.stack.environment import Environment
from jaxmod.stack.node_class import CLASS_JOB_VARIABLE, CLASS_VARIABLE
from jaxmod.text import listed

COMMAND = "python train.py"
FOR_TASKS = (
    "# srun would inherit SBATCH_EXPORT=NONE, and start its tasks without the module.",
    "export SLURM_EXPORT_ENV=ALL",
    "# jax.distributed would connect through https_proxy, and hang. Downloads still use the proxy.",
    '[ -z "$https_proxy$http_proxy$grpc_proxy" ] || export grpc_proxy=',
)
_GPU_FACTS = (
    'echo "jaxmod-job: JAX_PLATFORMS=${JAX_PLATFORMS:-unset}"',
    'visible=${CUDA_VISIBLE_DEVICES-unset}; echo "jaxmod-job: CUDA_VISIBLE_DEVICES=${visible:-empty}"',
    "gpus=$(timeout 20 nvidia-smi --query-gpu=name,driver_version --format=csv,noheader 2>/dev/null) || gpus=",
    "gpu=${gpus%%$'\\n'*}; [[ $gpu = *', '* ]] || gpu=none",
    'echo "jaxmod-job: gpu=${gpu/, /, driver=}"',
)
_STARTS_ITS_OWN_TASKS = re.compile(r"(^|[;&|(\n])\s*(\w+=\S*\s+)*(\S*/)?(srun|mpirun|mpiexec)\s")


def _directives(options: Mapping[str, str]) -> Iterator[str]:
    for key, value in options.items():
        if not re.fullmatch(r"[a-z][a-z-]*", key) or not value.isprintable() or re.search(r'["\\]', value):
            raise JaxmodError(f"{key}={value!r} cannot be an option of sbatch.")
        quoted = f'"{value}"' if re.search(r"[\s#']", value) else value
        yield f"#SBATCH --{key}={quoted}" if value else f"#SBATCH --{key}"


def _note_on_gpu_type(entry: Entry, options: Mapping[str, str]) -> list[str]:
    """Each site has its own names for the types, and sbatch refuses a wrong one, so none is guessed."""
    models = dict.fromkeys(node.gpu.name for node in entry.nodes if node.gpu)
    if not models or gpu_type_in(options) or "constraint" in options:
        return []
    return [
        f"# This stack was made for {listed(models)}. If the partition has other GPUs too, put the type",
        "# that `sinfo -o %G` shows before the number of GPUs, as in gpu:a100:1.",
    ]


def _facts(entry: Entry, nodes: int) -> list[str]:
    """The facts go to standard error, because a job with two logs has its failure in that one."""
    lines = [f'echo "jaxmod-job: stack={entry.name}"']
    if entry.stack.flavor != CPU:
        lines += _GPU_FACTS
    lines.append(f'echo "jaxmod-job: nodes=${{SLURM_JOB_NUM_NODES:-{nodes}}}"')
    return ["# `jaxmod explain` reads these lines in the log.", "(", *(f"    {line}" for line in lines), ") >&2"]


def in_each_task(command: str) -> str:
    """The words after `srun` that have each task run all of `command`, and read its own variables in it."""
    if re.fullmatch(r"python[\d.]*( [\w./=:,+-]+)*", command):
        return command
    return f"bash -eo pipefail -c {shlex.quote(command)}"


def _running(command: str, shape: Shape) -> list[str]:
    if shape.nodes * shape.tasks_per_node == 1 or _STARTS_ITS_OWN_TASKS.search(command):
        return [command]
    lines = ["# The program must call jax.distributed.initialize() first, which takes its settings from Slurm."]
    if shape.gpus_per_node:
        lines += ["# Each task picks its GPU from all those of its node, so do not add --gpus-per-task."]
    return [*lines, f"srun --kill-on-bad-exit {in_each_task(command)}"]


def naming_the_class(node_class: str) -> list[str]:
    """sbatch passes variables on, so a class is tied to the job that names it, and an inherited one is dropped."""
    if node_class:
        return [f"export {CLASS_VARIABLE}={node_class} {CLASS_JOB_VARIABLE}=$SLURM_JOB_ID"]
    return [f"unset {CLASS_VARIABLE} {CLASS_JOB_VARIABLE}"]


def loading_lines(entry: Entry, module_path: str | Path, level: Sequence[str]) -> list[str]:
    """A job inherits the login node's modules. A stack that was loaded there is set up for that node, so unload it."""
    lines = ['[ -z "$JAXMOD_MODULE" ] || module unload "$JAXMOD_MODULE"']
    if level:
        lines.append(f"module load {' '.join(level)} || exit")
    else:
        lines.append(f"module use {shlex.quote(str(module_path))}")
    return [*lines, f"module load {entry.module} || exit"]


def job_script(
    entry: Entry,
    module_path: str | Path,
    *,
    nodes: int = 1,
    per_node: int = 1,
    command: str = COMMAND,
    slurm: Mapping[str, object] | None = None,
    venv: Path | None = None,
    level: Sequence[str] = (),
    node_class: str = "",
    class_options: Mapping[str, str] | None = None,
    gpu_type: str = "",
) -> str:
    """A script for sbatch. `per_node` counts GPUs, or a CPU stack's tasks; `slurm` has more options, by long name.

    `slurm` overrides `class_options`, which are filtered by `for_users`. In a hierarchy, `level` lists the modules
    that put `module_path` on MODULEPATH.
    """
    shape = Shape.of(nodes, per_node, entry.stack.flavor != CPU)
    options = job_options(shape, slurm or {}, class_options or {}, gpu_type)
    lines = ["#!/bin/bash", *_directives(options)]
    if shape.gpus_per_node:
        lines += _note_on_gpu_type(entry, options)
    lines += ["", *_facts(entry, nodes), ""]
    environment = Environment.from_json(entry.operations)
    lines += naming_the_class(node_class if environment.node_classes else "")
    if environment.modules or level or not venv:
        lines += ["type module >/dev/null 2>&1 || source /etc/profile"]
    if venv:
        lines += [f"source {shlex.quote(str(venv / 'bin' / 'activate'))} || exit"]
    else:
        lines += loading_lines(entry, module_path, level)
    lines += ["set -eo pipefail", "", *FOR_TASKS]
    lines += [
        "# In some versions of Slurm, srun would give each task one CPU.",
        '[ -z "$SLURM_CPUS_PER_TASK" ] || export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK',
        "",
    ]
    if shape.gpus_per_node:
        each = "srun --ntasks=$SLURM_JOB_NUM_NODES --ntasks-per-node=1 --kill-on-bad-exit " if nodes > 1 else ""
        lines += [
            "# Without a GPU, JAX would use up the job's time on the CPU.",
            f"{each}python -c 'import jax; print(jax.devices(\"gpu\"))' || {{",
            '    echo "JAX finds no GPU, so this job stops. To see why, run jaxmod explain on this log." >&2',
            "    exit 1",
            "}",
            "",
        ]
    return "\n".join([*lines, *_running(command, shape), ""])
