"""The #SBATCH options of a user's job: the user's own, over the node class's, over jaxmod's defaults."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from jaxmod.errors import JaxmodError

# A class's options were written for the admin's test job. Users' jobs get only the options below, which describe the
# nodes. Listing what is allowed also keeps out abbreviations of --account, and any option that Slurm adds later.
_PLACE = ("partition", "clusters", "cluster-constraint", "constraint", "prefer", "exclude", "gres-flags", "network")
GPU_KEYS = ("gpus", "gpus-per-node", "gpus-per-socket", "gpus-per-task")
CPU_KEYS = ("cpus-per-task", "cpus-per-gpu")
MEMORY_KEYS = ("mem", "mem-per-cpu", "mem-per-gpu")
_OF_THE_NODES = (*_PLACE, "gres", *GPU_KEYS, *CPU_KEYS, *MEMORY_KEYS)

CPUS_PER_GPU, GIGABYTES_PER_GPU = 4, 16
CPUS_PER_TASK, GIGABYTES_PER_CPU = 4, 2
_GPU_IN_GRES = re.compile(r"(?:gres[:/])?(gpu|shard|mps)(?::(.*))?")
_LONGEST_TIME = 2**31 - 60
"""In seconds. sbatch's arithmetic overflows beyond it."""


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


def full_option_name(key: str) -> str:
    """sbatch takes any beginning of an option's name that no other option has."""
    key = key.removeprefix("--").replace("_", "-")
    if key == "cluster":
        return "clusters"
    longer = [name for name in _OF_THE_NODES if name.startswith(key)]
    return longer[0] if len(longer) == 1 else key


def for_users(class_options: Mapping[str, str]) -> dict[str, str]:
    """The options of a node class that may go into a user's job, by their full names."""
    options = {full_option_name(key): value for key, value in class_options.items()}
    return {key: value for key, value in options.items() if key in _OF_THE_NODES}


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
