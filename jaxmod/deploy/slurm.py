"""`verify --slurm`: the probe as a job on each node class, through a real `module load`."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from jaxmod.catalog import Catalog
from jaxmod.deploy.group import tree_umask
from jaxmod.deploy.verify import receipt_to_verify
from jaxmod.detect import DRIVER_FILE
from jaxmod.errors import JaxmodError
from jaxmod.files import make_folder, remove_folder, user_folder
from jaxmod.match.subject import Node, node_class_named
from jaxmod.modules.index import Entry, read_index
from jaxmod.modules.job_scripts import loading_lines
from jaxmod.modules.layout import Layout
from jaxmod.probe.parts import checks_in
from jaxmod.process import MINUTE, run
from jaxmod.progress import SILENT, Progress
from jaxmod.stack.receipt import Receipt
from jaxmod.stack.results import FAILED, PASSED, PENDING, SKIPPED, TIMED_OUT, Check, Result, record_result
from jaxmod.stack.tree import Tree
from jaxmod.stack.verify import PROBE, clean_environ, probe_plan, read_checks
from jaxmod.text import last_line, listed

_OVER = (
    "BOOT_FAIL",
    "CANCELLED",
    "COMPLETED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "PREEMPTED",
    "TIMEOUT",
)
_SCRIPT = """#!/bin/bash
if ! type module >/dev/null 2>&1; then
  if [ -n "$LMOD_CMD" ]; then module() {{ eval "$("$LMOD_CMD" bash "$@")"; }}
  elif [ -n "$MODULES_CMD" ]; then eval "$("$MODULES_CMD" bash autoinit)"
  else . /etc/profile
  fi
fi
cat {driver_file} > driver.txt 2>/dev/null
nvidia-smi --query-gpu=name --format=csv,noheader > gpu.txt 2>/dev/null
# A module that sbatch brought along must not make the stack pass. Slurm itself may come from one.
slurm=$(dirname "$(command -v srun)") conf=$SLURM_CONF
module purge >/dev/null 2>&1
command -v srun >/dev/null || PATH=$PATH:$slurm
[ -z "$conf" ] || export SLURM_CONF=$conf
export JAXMOD_NODE_CLASS={node_class}
{loading}
export JAX_ENABLE_COMPILATION_CACHE=false
[ "$JAXMOD_PREFIX" = {prefix} ] || {{ echo "module load gave the prefix '$JAXMOD_PREFIX'"; exit 1; }}
python -I -B probe/launch.py < plan.json > checks.json || exit 1
srun --kill-on-bad-exit --ntasks={tasks} --output=task-%t.out \\
  bash -c 'exec python -I -B probe/launch.py collective < plan.json'
"""


@dataclass(frozen=True)
class _Job:
    node: Node
    folder: Path
    id: str = ""
    refusal: str = ""


def _slurm(*command: str | Path, folder: Path | None = None) -> subprocess.CompletedProcess[str]:
    # Inside an allocation, Slurm's own variables would shape the new job.
    inherited = clean_environ(os.environ).items()
    environ = {key: value for key, value in inherited if not key.startswith("SLURM_") or key.startswith("SLURM_CONF")}
    return run(command, 10 * MINUTE, environ=environ, cwd=folder)


def _tasks_per_node(gpus: int, nodes: int) -> int:
    if gpus * nodes > 1:
        return gpus  # jax.distributed expects one task for each GPU.
    if nodes > 1:
        return 1  # The nodes alone give the collective several tasks.
    return 2  # A collective needs two tasks, which then run on the CPU.


def job_shape(options: Mapping[str, str], wants_gpu: bool) -> tuple[dict[str, str], bool]:
    """sbatch's options, and whether the collective runs on GPUs: it takes one task for each, and at least two."""
    shaped = {"nodes": "1", "time": "15"}
    if wants_gpu:
        shaped["gres"] = "gpu:1"
    shaped.update(options)
    match = re.search(r"\bgpu(?::[^:,]*?)??(?::(\d+))?(?:,|$)", shaped.get("gres", "")) if wants_gpu else None
    nodes = int(re.sub(r"\D.*", "", shaped["nodes"]) or 1)
    gpus = int(match[1] or 1) if match else 0
    return {**shaped, "nodes": str(nodes), "ntasks-per-node": str(_tasks_per_node(gpus, nodes))}, gpus * nodes > 1


def _submit(
    catalog: Catalog, tree: Tree, entry: Entry, receipt: Receipt, node: Node, options: Mapping[str, str]
) -> _Job:
    """A job that an earlier run left waiting is taken up again, not sent twice."""
    # The job's files must be where the compute nodes see them.
    base = tree.verified if os.access(tree.root, os.W_OK) else user_folder("XDG_CACHE_HOME", "~/.cache") / "jobs"
    folder = base / receipt.prefix.name / f"job-{node.name}"
    with suppress(OSError):
        return _Job(node, folder, (folder / "id").read_text())
    if folder.is_dir() and any(folder.iterdir()) and not (folder / "plan.json").exists():
        raise JaxmodError(f"{folder} was not made by jaxmod, which needs that name for a job.", "Move it away.")
    remove_folder(folder)
    make_folder(folder)
    wants_gpu = bool(receipt.toolkit and node.gpu)
    shape, on_gpus = job_shape(options, wants_gpu)
    plan = probe_plan(catalog, receipt, [node], entry.request["with"], wants_gpu, test=entry.options.get("test", ""))
    (folder / "plan.json").write_text(json.dumps({**plan, "collective_on_gpus": on_gpus}))
    shutil.copytree(PROBE, folder / "probe", ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "probe").chmod(folder.stat().st_mode)
    layout = Layout.of(tree)
    script = _SCRIPT.format(
        driver_file=DRIVER_FILE,
        node_class=shlex.quote(node.name),
        loading="\n".join(loading_lines(entry, layout.directory, layout.level)),
        prefix=shlex.quote(entry.prefix),
        tasks=int(shape["nodes"]) * int(shape["ntasks-per-node"]),
    )
    (folder / "job.sh").write_text(script)
    arguments = [f"--{key}={value}" for key, value in shape.items()]
    done = _slurm(
        "sbatch", "--parsable", "--job-name=jaxmod-verify", "--output=job.out", *arguments, "job.sh", folder=folder
    )
    match = re.search(r"^(\d+)(;.*)?$", done.stdout, re.MULTILINE)
    if done.returncode or not match:
        return _Job(node, folder, refusal=" ".join(done.stderr.split()))
    (folder / "id").write_text(match[1])
    return _Job(node, folder, match[1])


def _state(job: _Job) -> tuple[str, str]:
    """Slurm's word for the job, and its reason."""
    if job.refusal:
        return "FAILED", ""
    done = _slurm("squeue", "--noheader", "--states=all", f"--jobs={job.id}", "--format=%T %r")
    if done.returncode and "Invalid job id" not in done.stderr:
        return "UNKNOWN", " ".join(done.stderr.split())
    if not done.stdout.strip() and shutil.which("sacct"):
        done = _slurm("sacct", "--noheader", "--parsable2", "--allocations", f"--jobs={job.id}", "--format=State")
    state, _, reason = (done.stdout.strip() if done.returncode == 0 else "").partition(" ")
    # Slurm soon forgets a job that has ended; its files then tell how it went.
    if not state:
        state = "TIMEOUT" if "DUE TO TIME LIMIT" in _text(job.folder / "job.out") else "COMPLETED"
    return state, reason


def _text(path: Path) -> str:
    return path.read_text(errors="replace") if path.exists() else ""


def _collective(folder: Path) -> Check:
    outputs = [_text(path) for path in sorted(folder.glob("task-*.out"))] or [""]
    checks = [Check(**check) for output in outputs for check in checks_in(output, "collective", "")]
    return next((check for check in checks if check.status == FAILED), checks[0])


def _outcome(catalog: Catalog, job: _Job, state: str, reason: str) -> Result:
    where = {"node": job.node.name, "job": job.id or None}
    if job.refusal:
        return Result.of([Check("job", FAILED, f"sbatch refused the job: {job.refusal}")], **where)
    if state not in _OVER:
        detail = f"job {job.id} is {state.lower()} ({reason}); run this again to collect it"
        return Result.of([Check("job", SKIPPED, detail)], PENDING, **where)
    (job.folder / "id").unlink()
    checks = read_checks(_text(job.folder / "checks.json"))
    if state == "COMPLETED" and checks:
        ending = Check("job", PASSED, f"job {job.id} loaded the module and completed")
    else:
        how = "timed out" if state in ("TIMEOUT", "DEADLINE") else f"ended as {state}"
        detail = f"job {job.id} {how}; see {job.folder}/job.out"
        if said := last_line(_text(job.folder / "job.out")):
            detail += f": {said}"
        ending = Check("job", FAILED, detail)
    if checks:
        checks.append(_collective(job.folder))
    driver = re.search(r"\s(\d{3}\.\d+(?:\.\d+)?)\s", _text(job.folder / "driver.txt"))
    gpu = catalog.find_gpu(_text(job.folder / "gpu.txt").partition("\n")[0])
    status = TIMED_OUT if state in ("TIMEOUT", "DEADLINE") else None
    return Result.of([ending, *checks], status, gpu=gpu and gpu.name, driver=driver and driver[1], **where)


def verify_on_slurm(
    catalog: Catalog,
    tree: Tree,
    entry: Entry,
    classes: Sequence[str] = (),
    wait: float = 900,
    progress: Progress = SILENT,
) -> list[Result]:
    """One result for each of the stack's node classes, or for those named. After `wait` seconds, a job is pending."""
    if not (shutil.which("sbatch") and shutil.which("squeue")):
        raise JaxmodError("sbatch and squeue are not on PATH.", "Run this on a login node, or leave --slurm out.")
    receipt, index = receipt_to_verify(tree, entry), read_index(tree)
    # A stack from `jaxmod install` has no named classes: its job goes where Slurm's defaults and SBATCH_* send it.
    unnamed = Node("default", next((node.gpu for node in entry.nodes if node.gpu), None))
    nodes = {node.name: node for node in entry.nodes if node.name} or {unnamed.name: unnamed}
    asked = [node_class_named([*nodes.values(), *index.node_classes()], name).name for name in classes]
    if others := [name for name in asked if name not in nodes]:
        raise JaxmodError(f"{entry.name} is not for node class {others[0]}.", f"Its classes are {listed(nodes)}.")
    chosen = [node for name, node in nodes.items() if not asked or name in asked]
    with tree_umask(tree):
        jobs = [_submit(catalog, tree, entry, receipt, node, index.slurm_options(node.name)) for node in chosen]
    for job in jobs:
        if job.id:
            progress.step(f"Job {job.id} verifies {entry.name} on {job.node.name}")
    deadline, pause = time.monotonic() + wait, 0.5
    states = [_state(job) for job in jobs]
    while time.monotonic() < deadline and any(state not in _OVER for state, _ in states):
        pause = min(pause * 1.3, 30)
        time.sleep(min(pause, max(deadline - time.monotonic(), 0)))
        states = [old if old[0] in _OVER else _state(job) for job, old in zip(jobs, states, strict=True)]
    results = [_outcome(catalog, job, *state) for job, state in zip(jobs, states, strict=True)]
    for result in results:
        with suppress(PermissionError), tree_umask(tree):
            record_result(tree, receipt.prefix, result)
    return results
