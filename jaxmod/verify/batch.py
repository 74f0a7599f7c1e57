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
from dataclasses import dataclass, replace
from pathlib import Path

from jaxmod.base.errors import JaxmodError
from jaxmod.base.files import keys_on_disk, make_directory, remove_directory, user_directory
from jaxmod.base.process import MINUTE, run, without
from jaxmod.base.text import SILENT, Progress, first_few, last_line, listed
from jaxmod.catalog import Catalog, Gpu
from jaxmod.gpus.detect import DRIVER_FILE
from jaxmod.gpus.nodes import Node, for_users, node_class_named
from jaxmod.probe.parts import checks_in
from jaxmod.schedulers.slurm import FINDING_MODULE, FOR_TASKS, gpu_type_in, gpus_per_node_in, loading_lines
from jaxmod.tree.index import Entry, Index, read_index
from jaxmod.tree.layout import Layout
from jaxmod.tree.loading import environment_of
from jaxmod.tree.receipt import Receipt
from jaxmod.tree.results import (
    FAILED,
    NEVER_RAN,
    PASSED,
    PENDING,
    SKIPPED,
    TIMED_OUT,
    Check,
    Result,
    Standing,
    date_of,
    driver_in,
    job_classes,
    read_result,
    record_result,
    write_result,
)
from jaxmod.tree.root import Tree
from jaxmod.tree.writer import tree_umask
from jaxmod.verify.here import chosen_network, files_used, receipt_to_verify
from jaxmod.verify.probing import PROBE, clean_environ, probe_plan, read_checks

_SCRIPT = """#!/bin/bash
if [ -r {modulefile} ] && [ "$(<{modulefile})" != "$(<modulefile.txt)" ]; then
  echo "the module changed while the job waited"; exit 1
fi
# driver.txt shows that the test began, and exit.txt that it came to its own end.
cat {driver_file} > driver.txt 2>/dev/null
trap 'echo $? > exit.txt' EXIT
trap 'trap - EXIT; exit 143' TERM
{finding_module}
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

_LOST = "LOST"
"""Slurm has forgotten the job, and its script did not come to an end."""
_INTERRUPTED = ("BOOT_FAIL", "CANCELLED", "NODE_FAIL", "PREEMPTED", _LOST)
_OUT_OF_TIME = ("DEADLINE", "TIMEOUT")
_OVER = ("COMPLETED", "FAILED", "OUT_OF_MEMORY", *_OUT_OF_TIME, *_INTERRUPTED)

State = tuple[str, str]
"""Slurm's word for a job, and its reason."""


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
        finding_module=FINDING_MODULE,
        node_class=shlex.quote(node_class),
        loading="\n".join(loading_lines(entry, layout)),
        for_tasks="\n".join(FOR_TASKS),
        prefix=shlex.quote(entry.prefix),
        tasks=int(shape["nodes"]) * int(shape["ntasks-per-node"]),
    )


@dataclass(frozen=True)
class _Job:
    directory: Path
    sent: Result
    """The job's class, id and setup, as a pending result."""
    refusal: str = ""

    def text(self, name: str) -> str:
        path = self.directory / name
        return path.read_text(errors="replace") if path.exists() else ""

    def ending(self, status: str, detail: str) -> Result:
        """A result that has no verdict."""
        return self.sent._replace(status=status, checks=(Check("job", SKIPPED, detail),), date=date_of(time.time()))

    def address(self) -> tuple[str, list[str]]:
        """The job's number, and the options that reach its cluster."""
        number, _, cluster = str(self.sent.job).partition(";")
        return number, [f"--clusters={cluster}"] if cluster else []


def _slurm(*command: str | Path, directory: Path | None = None) -> subprocess.CompletedProcess[str]:
    # These variables would shape the new job, or hide it: SQUEUE_PARTITION and its like filter even with --jobs.
    environ = without(clean_environ(os.environ), "SLURM_", "SBATCH_", "SRUN_", "SQUEUE_", "SACCT_", "SCANCEL_")
    environ |= {key: value for key, value in os.environ.items() if key.startswith("SLURM_CONF")}
    return run(command, 10 * MINUTE, environ=environ, cwd=directory)


def _state_from_files(job: _Job) -> str:
    """Slurm soon forgets a job that has ended."""
    log, status = job.text("job.out"), job.text("exit.txt").strip()
    if "DUE TO TIME LIMIT" in log:
        return "TIMEOUT"
    if re.search(r"\*\*\* JOB \S+ ON \S+ CANCELLED", log):
        return "CANCELLED"
    return {"": _LOST, "0": "COMPLETED"}.get(status, "FAILED")


def _state(job: _Job) -> State:
    if job.refusal:
        return "FAILED", ""
    number, cluster = job.address()
    which = [f"--jobs={number}", *cluster]
    done = _slurm("squeue", "--noheader", "--states=all", *which, "--format=%T %r")
    if done.returncode and "Invalid job id" not in done.stderr:
        return "UNKNOWN", " ".join(done.stderr.split())
    answer = re.sub(r"^CLUSTER: .*", "", done.stdout).strip()
    if not answer and shutil.which("sacct"):
        done = _slurm("sacct", "--noheader", "--parsable2", "--allocations", *which, "--format=State")
        answer = done.stdout.strip()
    state, _, reason = (answer if done.returncode == 0 else "").partition(" ")
    return state or _state_from_files(job), reason


def _states_after(jobs: Sequence[_Job], seconds: float) -> list[State]:
    """Returns as soon as every job is over."""
    deadline, pause = time.monotonic() + seconds, 0.5
    states = [_state(job) for job in jobs]
    while time.monotonic() < deadline and any(state not in _OVER for state, _ in states):
        pause = min(pause * 1.3, 30)
        time.sleep(min(pause, max(deadline - time.monotonic(), 0)))
        states = [old if old[0] in _OVER else _state(job) for job, old in zip(jobs, states, strict=True)]
    return states


def _cancel(job: _Job) -> None:
    """The next job takes over the directory, so this one must be over first."""
    if _state(job)[0] in _OVER:
        return
    number, cluster = job.address()
    done = _slurm("scancel", *cluster, number)
    if _states_after([job], 0 if done.returncode or done.stderr else MINUTE)[0][0] not in _OVER:
        message = f"Job {job.sent.job} tests an earlier setup, and cannot be cancelled. {last_line(done.stderr)}"
        raise JaxmodError(message.strip(), f"When it has ended, or its owner has run `scancel {number}`, try again.")


def _collective(job: _Job) -> list[Check]:
    """Every task reports the same checks. Keep the first failure of each check, or else its first report."""
    outputs = [job.text(path.name) for path in sorted(job.directory.glob("task-*.out"))] or [""]
    checks: dict[str, Check] = {}
    for check in (Check(**row) for output in outputs for row in checks_in(output, "collective", "")):
        if check.id not in checks or (check.status == FAILED and checks[check.id].status != FAILED):
            checks[check.id] = check
    plan = keys_on_disk(job.directory / "plan.json")
    if plan.get("collective_on_gpus"):
        checks["network"] = chosen_network(outputs, plan.get("network"), plan.get("nodes", 1))
    elif plan.get("mig"):
        checks["network"] = Check("network", SKIPPED, "NCCL does not support MIG, so the collective ran on the CPU")
    elif plan.get("network"):
        checks["network"] = Check("network", SKIPPED, "the job has one GPU, so NCCL does not run")
    return list(checks.values())


def _why_no_verdict(job: _Job, state: str, checks: Sequence[Check]) -> str:
    """Empty if the job tells whether the stack works. A check that failed does, however the job ended."""
    if any(check.status == FAILED for check in checks):
        return ""
    if not (checks or (job.directory / "driver.txt").exists()):
        return f"ended as {state} before its test began"
    if state in _INTERRUPTED:
        return f"ended as {state} before its test was over"
    if checks and not any(job.directory.glob("task-*.out")):
        return "could not start the tasks of its collective"
    return ""


def _outcome(catalog: Catalog, job: _Job, state: State, declared: Gpu | None) -> Result:
    """`declared` is the GPU that the job has to test."""
    (word, reason), name = state, f"job {job.sent.job}"
    if job.refusal:
        return job.ending(NEVER_RAN, f"sbatch refused the job: {job.refusal}")
    if word not in _OVER:
        return job.ending(PENDING, f"{name} is {word.lower()} ({reason}); run this again to collect the result")
    checks, gpu = read_checks(job.text("checks.json")), catalog.find_gpu(job.text("gpu.txt").partition("\n")[0])
    log = ": ".join(filter(None, [f"; see {job.directory}/job.out", last_line(job.text("job.out"))]))
    if gpu and declared and gpu.capability != declared.capability:
        advice = "Give the class a partition, constraint or gres that picks its nodes"
        return job.ending(NEVER_RAN, f"{name} got {gpu.name}, and the class has {declared.name}. {advice}")
    if why := _why_no_verdict(job, word, checks):
        return job.ending(NEVER_RAN, f"{name} {why}{log if job.text('job.out') else ''}")
    if word == "COMPLETED" and checks:
        ending = Check("job", PASSED, f"{name} loaded the module and completed")
    else:
        ending = Check("job", FAILED, f"{name} {'timed out' if word in _OUT_OF_TIME else f'ended as {word}'}{log}")
    timed_out = word in _OUT_OF_TIME and not any(check.status == FAILED for check in checks)
    if checks and word not in _INTERRUPTED:
        checks += _collective(job)
    result = Result.of([ending, *checks], TIMED_OUT if timed_out else None)
    return job.sent._replace(
        status=result.status,
        checks=result.checks,
        gpu=gpu.name if gpu else None,
        driver=driver_in(job.text("driver.txt")),
        date=date_of(max(path.stat().st_mtime for path in job.directory.iterdir())),
    )


@dataclass(frozen=True)
class _Sender:
    """Sends one stack's jobs."""

    catalog: Catalog
    tree: Tree
    index: Index
    entry: Entry
    receipt: Receipt
    progress: Progress

    def job_for(self, node: Node) -> _Job:
        """A job that an earlier run left is taken up again, unless the setup has changed since."""
        # The job's files must be where the compute nodes see them.
        writable = os.access(self.tree.root, os.W_OK)
        base = self.tree.verified if writable else user_directory("XDG_CACHE_HOME", "~/.cache") / "jobs"
        directory, standing = base / self.receipt.prefix.name / f"job-{node.name}", Standing(self.tree, self.index)
        if earlier := _earlier_job(directory, node):
            changed = standing.changes(self.entry, earlier.sent)
            if not changed:
                return earlier
            self.progress.step(f"Replacing job {earlier.sent.job}: {first_few(changed)} changed after it was sent")
            _cancel(earlier)
        if directory.is_dir() and any(directory.iterdir()) and not (directory / "plan.json").exists():
            hint = "Move that directory away."
            raise JaxmodError(f"jaxmod needs {directory} for a job, but it holds other files.", hint)
        remove_directory(directory)
        make_directory(directory)
        sent = Result.of([], PENDING, node=node.name)
        sent = sent._replace(
            setup=standing.setup(self.entry.request["nodes"], self.entry.options, sent),
            files=files_used(self.receipt, environment_of(self.tree, self.entry)),
        )
        return _submit(_Job(directory, sent), self._write_job(directory, node))

    def _write_job(self, directory: Path, node: Node) -> dict[str, str]:
        """Returns the options for sbatch."""
        entry, layout, wants_gpu = self.entry, self.index.layout, self.receipt.toolkit is not None
        network, test = entry.options.get("networks", {}).get(node.name), entry.options.get("test", "")
        options = with_shell_defaults(self.index.slurm_options(node.name), os.environ)
        shape, on_gpus = job_shape(options, wants_gpu, network)
        plan = probe_plan(self.catalog, self.receipt, [node], entry.request["with"], wants_gpu, test=test)
        plan |= {"collective_on_gpus": on_gpus, "network": network, "nodes": int(shape["nodes"])}
        on_mig = plan | {"collective_on_gpus": False, "mig": True}
        (directory / "plan.json").write_text(json.dumps(on_mig if wants_gpu and asks_for_mig(shape) else plan))
        (directory / "plan-on-mig.json").write_text(json.dumps(on_mig))
        shutil.copytree(PROBE, directory / "probe", ignore=shutil.ignore_patterns("__pycache__"))
        (directory / "probe").chmod(directory.stat().st_mode)
        with suppress(FileNotFoundError):
            shutil.copyfile(layout.modulefiles(entry.module)[0], directory / "modulefile.txt")
        (directory / "job.sh").write_text(script_for(entry, layout, node.name, shape))
        return shape

    def record(self, result: Result) -> None:
        """Anybody may test a stack, but only those who can write to the tree leave a result in it."""
        try:
            record_result(self.tree, self.receipt.prefix, result)
        except OSError as error:
            if result.is_a_verdict:
                self.progress.warn(f"The result on {result.node} is not stored in {self.tree.root}: {error.strerror}.")


def _earlier_job(directory: Path, node: Node) -> _Job | None:
    try:
        job_id, date = (directory / "id").read_text(), date_of((directory / "id").stat().st_mtime)
    except OSError:
        return None
    return _Job(
        directory, read_result(directory / "sent.json") or Result(PENDING, (), node.name, job=job_id, date=date)
    )


def _submit(job: _Job, shape: Mapping[str, str]) -> _Job:
    arguments = [f"--{key}={value}" if value else f"--{key}" for key, value in shape.items()]
    own = ["--parsable", "--output=job.out", "--error=job.out"]
    done = _slurm("sbatch", "--job-name=jaxmod-verify", *arguments, *own, "job.sh", directory=job.directory)
    # With several clusters, sbatch answers `4242;gpu`.
    match = re.search(r"^\d+(;[\w.-]+)?$", done.stdout, re.MULTILINE)
    if done.returncode or not match:
        said = " ".join((done.stderr or done.stdout).split())
        return replace(job, refusal=said or f"it printed nothing, and ended with exit status {done.returncode}")
    job = replace(job, sent=job.sent._replace(job=match[0]))
    write_result(job.directory / "sent.json", job.sent)
    (job.directory / "id").write_text(match[0])
    return job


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
    gpus = {node.name: node.gpu for node in index.node_classes()}
    sender, jobs, results = _Sender(catalog, tree, index, entry, receipt, progress), [], []
    with tree_umask(tree):
        for node in chosen:
            jobs.append(job := sender.job_for(node))
            if job.sent.job:
                progress.step(f"Job {job.sent.job} verifies {entry.name} on {node.name}")
                sender.record(job.sent)
        for job, state in zip(jobs, _states_after(jobs, wait), strict=True):
            declared = gpus.get(job.sent.node) if receipt.toolkit else None
            results.append(_outcome(catalog, job, state, declared))
            sender.record(results[-1])
            if state[0] in _OVER:
                (job.directory / "id").unlink(missing_ok=True)
    return results
