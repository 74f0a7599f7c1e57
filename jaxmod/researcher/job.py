"""The job that a user asks `jaxmod export` for: its checks, and its node class."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping
from typing import NamedTuple

from jaxmod.catalog import CPU, Catalog
from jaxmod.errors import JaxmodError, Refusal
from jaxmod.match.advice import in_words
from jaxmod.match.limits import INCOMPATIBLE
from jaxmod.match.subject import Node, node_class_named
from jaxmod.match.verdict import judge
from jaxmod.modules.index import Entry, Index
from jaxmod.modules.job_options import for_users, gpu_type_in, read_gpu_type, read_memory, read_time
from jaxmod.modules.job_scripts import COMMAND
from jaxmod.process import MINUTE, run
from jaxmod.progress import Progress
from jaxmod.text import last_line


class Job(NamedTuple):
    nodes: int = 1
    per_node: int = 1
    node_class: str | None = None
    slurm: Mapping[str, str] = {}
    venv: str | None = None
    command: str | None = None
    gpu_type: str = ""


def _check_runs(catalog: Catalog, entry: Entry, node: Node) -> None:
    verdict = judge(catalog, entry.combination, [node])
    if verdict.status == INCOMPATIBLE:
        where = f"--node {node.name}" if node.name else f"--gpu {shlex.quote(str(node.gpu))}"
        place = f"node class {node.name}" if node.name else node.gpu
        hint = f"To list the stacks that can: jaxmod query {where}"
        raise Refusal(f"{entry.name} cannot run on {place}. {in_words(verdict.reasons[:1])}", hint)


def node_class_for(catalog: Catalog, index: Index, entry: Entry, job: Job) -> str:
    """The named node class, or else the first that the stack was made for and that has what the user asks for.

    Empty if no class matches, since another class's constraint or GPU type would keep the job from starting.
    """
    gpu = catalog.find_gpu(job.gpu_type)
    if gpu:
        _check_runs(catalog, entry, Node(gpu=gpu))
    if job.node_class is not None:
        node = node_class_named(index.node_classes(), job.node_class, "Use --partition.")
        _check_runs(catalog, entry, node)
        return node.name
    for node in entry.nodes:
        options = for_users(index.slurm_options(node.name))
        asked, own = job.slurm.get("partition"), options.get("partition")
        in_the_partition = not (asked and own) or set(asked.split(",")) <= set(own.split(","))
        has_the_type = job.gpu_type in ("", gpu_type_in(options)) or (gpu and gpu == node.gpu)
        if options and in_the_partition and has_the_type and bool(node.gpu) == (entry.stack.flavor != CPU):
            return node.name
    return ""


def checked(job: Job, progress: Progress) -> Job:
    """Refuse now what sbatch or bash would refuse later, so that the user does not wait in the queue for it."""
    slurm = dict(job.slurm)
    if "time" in slurm:
        slurm["time"] = limit = read_time(str(slurm["time"]))
        if re.fullmatch(r"\d+:\d+", limit):
            progress.warn(f"Slurm reads --time {limit} as minutes and seconds. For hours, give {limit}:00.")
    if "mem" in slurm:
        slurm["mem"] = size = read_memory(str(slurm["mem"]))
        if size.isdecimal() and 0 < int(size) < 1000:
            progress.warn(f"Slurm reads --mem {size} as megabytes. For gigabytes, give {size}G.")
    command = job.command or COMMAND
    parsed = run(["/bin/bash", "-n"], MINUTE, stdin=command)
    if parsed.returncode or not command.strip():
        fault = last_line(parsed.stderr.partition("\n")[0]).removeprefix("/bin/bash: ") or "it is blank"
        raise JaxmodError(f"--command is not valid bash: {fault}.", "Check the quotes, or put the command in a script.")
    return job._replace(slurm=slurm, gpu_type=job.gpu_type and read_gpu_type(job.gpu_type))
