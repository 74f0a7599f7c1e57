"""A job for sbatch: its options, the user's over the node class's over jaxmod's, and the script that loads a stack."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from jaxmod.base.errors import JaxmodError
from jaxmod.base.text import listed
from jaxmod.catalog import CPU
from jaxmod.environment.operations import Environment
from jaxmod.gpus.nodes import CPU_KEYS, GPU_KEYS, MEMORY_KEYS, for_users, full_option_name
from jaxmod.startup.node import CLASS_JOB_VARIABLE, CLASS_VARIABLE
from jaxmod.tree.index import Entry
from jaxmod.tree.layout import Layout

CPUS_PER_GPU, GIGABYTES_PER_GPU = 4, 16
CPUS_PER_TASK, GIGABYTES_PER_CPU = 4, 2
_GPU_IN_GRES = re.compile(r"(?:gres[:/])?(gpu|shard|mps)(?::(.*))?")
_LONGEST_TIME = 2**31 - 60
"""In seconds. sbatch's arithmetic overflows beyond it."""

COMMAND = "python train.py"
FOR_TASKS = (
    "# srun would inherit SBATCH_EXPORT=NONE, and start its tasks without the module.",
    "export SLURM_EXPORT_ENV=ALL",
    "# jax.distributed would connect through https_proxy, and hang. Downloads still use the proxy.",
    '[ -z "$https_proxy$http_proxy$grpc_proxy" ] || export grpc_proxy=',
)
FINDING_MODULE = """if ! type module >/dev/null 2>&1; then
  if [ -n "$LMOD_CMD" ]; then module() { eval "$("$LMOD_CMD" bash "$@")"; }
  elif [ -n "$MODULES_CMD" ]; then eval "$("$MODULES_CMD" bash autoinit)"
  else source /etc/profile
  fi
fi"""
_GPU_FACTS = (
    'echo "jaxmod-job: JAX_PLATFORMS=${JAX_PLATFORMS:-unset}"',
    'visible=${CUDA_VISIBLE_DEVICES-unset}; echo "jaxmod-job: CUDA_VISIBLE_DEVICES=${visible:-empty}"',
    "gpus=$(timeout 20 nvidia-smi --query-gpu=name,driver_version --format=csv,noheader 2>/dev/null) || gpus=",
    "gpu=${gpus%%$'\\n'*}; [[ $gpu = *', '* ]] || gpu=none",
    'echo "jaxmod-job: gpu=${gpu/, /, driver=}"',
)
_STARTS_ITS_OWN_TASKS = re.compile(r"(^|[;&|(\n])\s*(\w+=\S*\s+)*(\S*/)?(srun|mpirun|mpiexec)\s")


class Job(NamedTuple):
    """What a user asks of a job."""

    nodes: int = 1
    per_node: int = 1
    """GPUs, or a CPU stack's tasks."""
    command: str = COMMAND
    slurm: Mapping[str, str] = {}
    """More options for sbatch, by their long names."""
    venv: Path | None = None
    node_class: str = ""
    gpu_type: str = ""


class Shape(NamedTuple):
    nodes: int
    tasks_per_node: int
    gpus_per_node: int

    @classmethod
    def of(cls, nodes: int, per_node: int, on_gpus: bool) -> Shape:
        """`per_node` counts GPUs, or a CPU stack's tasks."""
        if not on_gpus:
            return cls(nodes, per_node, 0)
        if nodes == 1:
            return cls(1, 1, per_node)  # One process drives all the GPUs of a node.
        return cls(nodes, per_node, per_node)  # jax.distributed expects one task for each GPU.


def _seconds(limit: str) -> int | None:
    """The seconds in a time limit, in any of sbatch's six forms."""
    match = re.fullmatch(r"(?:(\d{1,10})-)?(\d{1,10}(?::\d{1,10}){0,2})", limit, re.ASCII)
    if not match:
        return None
    numbers = [int(number) for number in match[2].split(":")]
    starts_with_hours = match[1] or len(numbers) == 3
    units = (3600, 60, 1) if starts_with_hours else (60, 1)
    return int(match[1] or 0) * 86400 + sum(number * unit for number, unit in zip(numbers, units, strict=False))


def read_time(text: str) -> str:
    limit = text.strip()
    if limit.lower() in ("unlimited", "infinite", "-1"):
        return limit
    seconds = _seconds(limit)
    if seconds is None or seconds > _LONGEST_TIME:
        hint = "Give MINUTES, HOURS:MINUTES:SECONDS or DAYS-HOURS, such as 90, 2:00:00 or 1-12."
        raise JaxmodError(f"--time {text!r} is not a time limit that sbatch takes.", hint)
    return limit


def read_memory(text: str) -> str:
    size = text.strip().upper()
    if not re.fullmatch(r"\d{1,9}([KMGT]B?)?", size, re.ASCII):
        hint = "Give a whole number with M, G or T, such as 64G. 0 takes all of a node's memory."
        raise JaxmodError(f"--mem {text!r} is not a size that sbatch takes.", hint)
    return size.removesuffix("B")


def read_gpu_type(text: str) -> str:
    if not re.fullmatch(r"\w[\w.+-]{0,99}", text, re.ASCII):
        hint = "`sinfo -o %G` lists the GPU types. In gpu:a100:4, the type is a100."
        raise JaxmodError(f"--gpu-type {text!r} is not the name of a type.", hint)
    return text


def _gpus_in_gres(options: Mapping[str, str]) -> list[re.Match[str]]:
    matches = (_GPU_IN_GRES.fullmatch(item.strip()) for item in options.get("gres", "").split(","))
    return [match for match in matches if match]


def _share_in(options: Mapping[str, str]) -> str:
    """The `shard:2` or `mps:50` that asks for part of one GPU. Slurm refuses a job that asks for whole GPUs too."""
    return next((match[0] for match in _gpus_in_gres(options) if match[1] != "gpu"), "")


def _count(request: str) -> int:
    """The number in `4`, `a100:4` or `a100`."""
    last = request.rpartition(":")[2]
    return int(last) if last.isdecimal() else 1


def gpus_per_node_in(options: Mapping[str, str], nodes: int) -> int:
    """How many GPUs a job with these options sees on each node."""
    if "gpus-per-node" in options:
        return _count(options["gpus-per-node"])
    if "gpus" in options:
        return max(_count(options["gpus"]) // nodes, 1)
    return 1 if _share_in(options) else sum(_count(match[2] or "") for match in _gpus_in_gres(options))


def gpu_type_in(options: Mapping[str, str]) -> str:
    """The `a100` of `gres: gpu:a100:4` or of `gpus-per-node: a100:4`. It is empty where any GPU will do."""
    requests = [match[2] or "" for match in _gpus_in_gres(options)] + [
        options[key] for key in GPU_KEYS if key in options
    ]
    types = (re.sub(r"(^|:)\d+$", "", request.partition(",")[0]) for request in requests)
    return next(filter(None, types), "")


def _with_gpus(options: Mapping[str, str], count: int, gpu_type: str) -> dict[str, str]:
    """Replace the GPU request in `options`, and keep its form: --gres, --gpus-per-node, or a share of one GPU."""
    changed = {key: value for key, value in options.items() if key not in (*GPU_KEYS, "gres")}
    items = [item.strip() for item in options.get("gres", "").split(",")]
    gres = [item for item in items if item and not _GPU_IN_GRES.fullmatch(item)]
    request, share = f"{gpu_type}:{count}" if gpu_type else str(count), _share_in(options)
    if share and count == 1 and gpu_type == gpu_type_in(options):
        gres.insert(0, share)
    elif count and options.keys() & GPU_KEYS:
        changed["gpus-per-node"] = request
    elif count:
        gres.insert(0, f"gpu:{request}")
    if gres:
        changed["gres"] = ",".join(gres)
    return changed


def _cpus_per_task(shape: Shape, of_class: Mapping[str, str]) -> int:
    """The class's test job has one task for each GPU, so both of its options count the CPUs of one GPU."""
    stated = next((int(of_class[key]) for key in CPU_KEYS if of_class.get(key, "").isdecimal()), None)
    if shape.gpus_per_node:
        return (stated or CPUS_PER_GPU) * shape.gpus_per_node // shape.tasks_per_node
    return stated or CPUS_PER_TASK


def _memory(shape: Shape, of_class: Mapping[str, str], cpus_per_task: int) -> dict[str, str]:
    for key in MEMORY_KEYS:
        if key in of_class and (shape.gpus_per_node or key != "mem-per-gpu"):
            return {key: of_class[key]}
    if shape.gpus_per_node:
        return {"mem": f"{GIGABYTES_PER_GPU * shape.gpus_per_node}G"}
    return {"mem": f"{GIGABYTES_PER_CPU * cpus_per_task * shape.tasks_per_node}G"}


def job_options(
    shape: Shape, own: Mapping[str, object], class_options: Mapping[str, str], gpu_type: str = ""
) -> dict[str, str]:
    """The options, by their long names. An option that takes no value has an empty one."""
    of_class = for_users(class_options)
    of_user = {full_option_name(key): "" if value is True else str(value) for key, value in own.items()}
    options = {"job-name": "jax", "nodes": str(shape.nodes), "ntasks-per-node": str(shape.tasks_per_node)}
    # sbatch refuses two options of one kind, so a user's CPU or memory option replaces the class's.
    if not of_user.keys() & CPU_KEYS:
        options["cpus-per-task"] = str(_cpus_per_task(shape, of_class))
    if not of_user.keys() & MEMORY_KEYS:
        cpus = (options | of_user).get("cpus-per-task", "")
        options |= _memory(shape, of_class, int(cpus) if cpus.isdecimal() else CPUS_PER_TASK)
    options["time"] = "01:00:00"
    options |= {key: value for key, value in of_class.items() if key not in (*CPU_KEYS, *MEMORY_KEYS)}
    if of_user.keys() & GPU_KEYS or not shape.gpus_per_node:
        return _with_gpus(options, 0, "") | of_user
    options |= of_user
    return _with_gpus(options, shape.gpus_per_node, gpu_type or gpu_type_in(of_user) or gpu_type_in(of_class))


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


def loading_lines(entry: Entry, layout: Layout) -> list[str]:
    """A job inherits the login node's modules. A stack that was loaded there is set up for that node, so unload it."""
    lines = ['[ -z "$JAXMOD_MODULE" ] || module unload "$JAXMOD_MODULE"']
    if layout.level:
        lines.append(f"module load {' '.join(layout.level)} || exit")
    else:
        lines.append(f"module use {shlex.quote(str(layout.directory))}")
    return [*lines, f"module load {entry.module} || exit"]


def job_script(entry: Entry, layout: Layout, job: Job, class_options: Mapping[str, str] = {}) -> str:
    """A script for sbatch. The job's own options override those of its node class."""
    shape = Shape.of(job.nodes, job.per_node, entry.stack.flavor != CPU)
    options = job_options(shape, job.slurm, class_options, job.gpu_type)
    lines = ["#!/bin/bash", *_directives(options)]
    if shape.gpus_per_node:
        lines += _note_on_gpu_type(entry, options)
    lines += ["", *_facts(entry, job.nodes), ""]
    environment = Environment.from_json(entry.operations)
    lines += naming_the_class(job.node_class if environment.node_classes else "")
    if environment.modules or layout.level or not job.venv:
        lines.append(FINDING_MODULE)
    if job.venv:
        lines += [f"source {shlex.quote(str(job.venv / 'bin' / 'activate'))} || exit"]
    else:
        lines += loading_lines(entry, layout)
    lines += ["set -eo pipefail", "", *FOR_TASKS]
    lines += [
        "# In some versions of Slurm, srun would give each task one CPU.",
        '[ -z "$SLURM_CPUS_PER_TASK" ] || export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK',
        "",
    ]
    if shape.gpus_per_node:
        each = "srun --ntasks=$SLURM_JOB_NUM_NODES --ntasks-per-node=1 --kill-on-bad-exit " if job.nodes > 1 else ""
        lines += [
            "# Without a GPU, JAX would use up the job's time on the CPU.",
            f"{each}python -c 'import jax; print(jax.devices(\"gpu\"))' || {{",
            '    echo "JAX finds no GPU, so this job stops. To see why, run jaxmod explain on this log." >&2',
            "    exit 1",
            "}",
            "",
        ]
    return "\n".join([*lines, *_running(job.command, shape), ""])
