"""A script for sbatch that loads a stack, and stops at once if JAX finds no GPU."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from jaxmod.catalog import CPU
from jaxmod.errors import JaxmodError
from jaxmod.modules.index import Entry
from jaxmod.stack.environment import Environment
from jaxmod.stack.node_class import CLASS_VARIABLE

COMMAND = "python train.py"
FOR_TASKS = (
    "# srun would inherit SBATCH_EXPORT=NONE, and start its tasks without the module.",
    "export SLURM_EXPORT_ENV=ALL",
    "# jax.distributed would connect through https_proxy, and hang. Downloads still use the proxy.",
    "export grpc_proxy=",
)


def _directives(entry: Entry, nodes: int, per_node: int, slurm: Mapping[str, object]) -> Iterator[str]:
    options: dict[str, object] = {"job-name": "jax", "nodes": nodes, "ntasks-per-node": per_node if nodes > 1 else 1}
    options |= {"time": "01:00:00", **{key.replace("_", "-"): value for key, value in slurm.items()}}
    if entry.stack.flavor != CPU and not any(key.startswith("gpus") for key in options):
        # A site's `gpu:a100:1` names the model; the count is this job's.
        kind = re.sub(r":\d+$", "", str(options.get("gres", "gpu")))
        options["gres"] = f"{kind}:{per_node}" if "," not in kind else options["gres"]
    for key, value in options.items():
        if not re.fullmatch(r"[a-z][a-z-]*", key) or not str(value).isprintable() or '"' in str(value):
            raise JaxmodError(f"{key}={str(value)!r} cannot be an option of sbatch.")
        quoted = f'"{value}"' if re.search(r"[\s#']", str(value)) else value
        yield f"#SBATCH --{key}" if value is True or value == "" else f"#SBATCH --{key}={quoted}"


def loading_lines(entry: Entry, module_path: str | Path, level: Sequence[str]) -> list[str]:
    """sbatch brings the login node's modules along. A stack among them was set up for that node, so it goes first."""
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
) -> str:
    """A script for sbatch. `per_node` counts GPUs, or a CPU stack's tasks; `slurm` has more options, by long name.

    In a hierarchy, `level` are the modules that put `module_path` on MODULEPATH.
    """
    lines = ["#!/bin/bash", *_directives(entry, nodes, per_node, slurm or {}), ""]
    environment = Environment.from_json(entry.operations)
    if node_class in environment.node_classes:
        lines += [f"export {CLASS_VARIABLE}={node_class}"]
    if environment.modules or level or not venv:
        lines += ["type module >/dev/null 2>&1 || source /etc/profile"]
    if venv:
        lines += [f"source {shlex.quote(str(venv / 'bin' / 'activate'))} || exit"]
    else:
        lines += loading_lines(entry, module_path, level)
    lines += ["set -eo pipefail", "", *FOR_TASKS, ""]
    if entry.stack.flavor != CPU:
        each = "srun --ntasks=$SLURM_JOB_NUM_NODES --ntasks-per-node=1 --kill-on-bad-exit " if nodes > 1 else ""
        lines += [
            "# Without a GPU, JAX would use up the job's time on the CPU.",
            f"{each}python -c 'import jax; print(jax.devices(\"gpu\"))' || {{",
            '    echo "JAX finds no GPU, so this job stops. To see why: jaxmod explain on this log" >&2',
            "    exit 1",
            "}",
            "",
        ]
    if nodes == 1:
        return "\n".join([*lines, command, ""])
    lines += ["# The program must call jax.distributed.initialize() first, which takes its settings from Slurm."]
    if entry.stack.flavor != CPU:
        lines += ["# Each task picks its GPU from all those of its node, so do not add --gpus-per-task."]
    return "\n".join([*lines, f"srun --kill-on-bad-exit {command}", ""])
