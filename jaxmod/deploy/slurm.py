"""`verify --slurm`: the probe as a job on each node class, through a real `module load`."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from jaxmod.catalog import Catalog
from jaxmod.deploy.group import tree_umask
from jaxmod.deploy.network import chosen_network
from jaxmod.deploy.verify import receipt_to_verify
from jaxmod.deploy.verify_job import asks_for_mig, job_shape, script_for, with_shell_defaults
from jaxmod.errors import JaxmodError
from jaxmod.files import keys_on_disk, make_folder, remove_folder, user_folder
from jaxmod.match.subject import Node, node_class_named
from jaxmod.modules.index import Entry, read_index
from jaxmod.modules.layout import Layout
from jaxmod.probe.parts import checks_in
from jaxmod.process import MINUTE, run, without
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


@dataclass(frozen=True)
class _Job:
    node: Node
    folder: Path
    id: str = ""
    refusal: str = ""


def _slurm(*command: str | Path, folder: Path | None = None) -> subprocess.CompletedProcess[str]:
    # These variables would shape the new job, or hide it: SQUEUE_PARTITION and its like filter even with --jobs.
    environ = without(clean_environ(os.environ), "SLURM_", "SBATCH_", "SRUN_", "SQUEUE_", "SACCT_", "SCANCEL_")
    environ |= {key: value for key, value in os.environ.items() if key.startswith("SLURM_CONF")}
    return run(command, 10 * MINUTE, environ=environ, cwd=folder)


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
        raise JaxmodError(f"jaxmod needs {folder} for a job, but it holds other files.", "Move that directory away.")
    remove_folder(folder)
    make_folder(folder)
    wants_gpu, network = receipt.toolkit is not None, entry.options.get("networks", {}).get(node.name)
    shape, on_gpus = job_shape(with_shell_defaults(options, os.environ), wants_gpu, network)
    plan = probe_plan(catalog, receipt, [node], entry.request["with"], wants_gpu, test=entry.options.get("test", ""))
    plan |= {"collective_on_gpus": on_gpus, "network": network, "nodes": int(shape["nodes"])}
    on_mig = plan | {"collective_on_gpus": False, "mig": True}
    (folder / "plan.json").write_text(json.dumps(on_mig if wants_gpu and asks_for_mig(shape) else plan))
    (folder / "plan-on-mig.json").write_text(json.dumps(on_mig))
    shutil.copytree(PROBE, folder / "probe", ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "probe").chmod(folder.stat().st_mode)
    (folder / "job.sh").write_text(script_for(entry, Layout.of(tree), node.name, shape))
    arguments = [f"--{key}={value}" if value else f"--{key}" for key, value in shape.items()]
    own = ["--parsable", "--output=job.out", "--error=job.out"]
    done = _slurm("sbatch", "--job-name=jaxmod-verify", *arguments, *own, "job.sh", folder=folder)
    # With several clusters, sbatch answers `4242;gpu`.
    match = re.search(r"^\d+(;[\w.-]+)?$", done.stdout, re.MULTILINE)
    if done.returncode or not match:
        said = " ".join((done.stderr or done.stdout).split())
        return _Job(node, folder, refusal=said or f"it printed nothing, and ended with exit status {done.returncode}")
    (folder / "id").write_text(match[0])
    return _Job(node, folder, match[0])


def _state(job: _Job) -> tuple[str, str]:
    """Slurm's word for the job, and its reason."""
    if job.refusal:
        return "FAILED", ""
    number, _, cluster = job.id.partition(";")
    which = [f"--jobs={number}", *([f"--clusters={cluster}"] if cluster else [])]
    done = _slurm("squeue", "--noheader", "--states=all", *which, "--format=%T %r")
    if done.returncode and "Invalid job id" not in done.stderr:
        return "UNKNOWN", " ".join(done.stderr.split())
    answer = re.sub(r"^CLUSTER: .*", "", done.stdout).strip()
    if not answer and shutil.which("sacct"):
        done = _slurm("sacct", "--noheader", "--parsable2", "--allocations", *which, "--format=State")
        answer = done.stdout.strip()
    state, _, reason = (answer if done.returncode == 0 else "").partition(" ")
    # Slurm soon forgets a job that has ended; its files then tell how it went.
    if not state:
        state = "TIMEOUT" if "DUE TO TIME LIMIT" in _text(job.folder / "job.out") else "COMPLETED"
    return state, reason


def _text(path: Path) -> str:
    return path.read_text(errors="replace") if path.exists() else ""


def _collective(folder: Path) -> list[Check]:
    """Every task reports the same checks. Keep the first failure of each check, or else its first report."""
    outputs = [_text(path) for path in sorted(folder.glob("task-*.out"))] or [""]
    checks: dict[str, Check] = {}
    for check in (Check(**row) for output in outputs for row in checks_in(output, "collective", "")):
        if check.id not in checks or (check.status == FAILED and checks[check.id].status != FAILED):
            checks[check.id] = check
    plan = keys_on_disk(folder / "plan.json")
    if plan.get("collective_on_gpus"):
        checks["network"] = chosen_network(outputs, plan.get("network"), plan.get("nodes", 1))
    elif plan.get("mig"):
        checks["network"] = Check("network", SKIPPED, "NCCL does not support MIG, so the collective ran on the CPU")
    elif plan.get("network"):
        checks["network"] = Check("network", SKIPPED, "the job has one GPU, so NCCL does not run")
    return list(checks.values())


def _outcome(catalog: Catalog, job: _Job, state: str, reason: str) -> Result:
    where = {"node": job.node.name, "job": job.id or None}
    if job.refusal:
        return Result.of([Check("job", FAILED, f"sbatch refused the job: {job.refusal}")], **where)
    if state not in _OVER:
        detail = f"job {job.id} is {state.lower()} ({reason}); run this again to collect the result"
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
        checks += _collective(job.folder)
    driver = re.search(r"\s(\d{3}\.\d+(?:\.\d+)?)\s", _text(job.folder / "driver.txt"))
    gpu = catalog.find_gpu(_text(job.folder / "gpu.txt").partition("\n")[0])
    status = TIMED_OUT if state in ("TIMEOUT", "DEADLINE") else None
    return Result.of([ending, *checks], status, gpu=gpu and gpu.name, driver=driver and driver[1], **where)


def job_classes(entry: Entry) -> dict[str, Node]:
    """The node classes that a stack's jobs can go to, by name."""
    # A stack from `jaxmod install` has no named classes: its job goes where Slurm's defaults and SBATCH_* send it.
    unnamed = Node("default", next((node.gpu for node in entry.nodes if node.gpu), None))
    return {node.name: node for node in entry.nodes if node.name} or {unnamed.name: unnamed}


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
    receipt, index, nodes = receipt_to_verify(tree, entry), read_index(tree), job_classes(entry)
    asked = [node_class_named([*nodes.values(), *index.node_classes()], name).name for name in classes]
    if others := [name for name in asked if name not in nodes]:
        raise JaxmodError(f"{entry.name} is not for node class {others[0]}.", f"Its node classes are {listed(nodes)}.")
    chosen = [node for name, node in nodes.items() if not asked or name in asked]
    # Every job of a CUDA stack asks for a GPU, so classes that have none are left out unless they are named.
    if receipt.toolkit and not asked:
        chosen = [node for node in chosen if node.gpu] or chosen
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
