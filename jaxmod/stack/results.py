"""The results of verification, by node class and driver. They are kept outside the prefix, which never changes."""

from __future__ import annotations

import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from jaxmod.errors import JaxmodError
from jaxmod.files import keys_on_disk, read_record, write_record
from jaxmod.stack.tree import Tree
from jaxmod.text import first_few

FORMAT = 1
PASSED, FAILED, SKIPPED = "passed", "failed", "skipped"
PENDING, TIMED_OUT, NEVER_RAN = "pending", "timed-out", "never-ran"
OUTDATED, UNTESTED = "outdated", "untested"
"""These two are worked out when results are read, and never stored."""
NOT_ON_A_GPU = "not tested on a GPU"
DEFAULT_CLASS = "default"
"""The class of a stack that has no named ones. Its jobs go where Slurm's defaults and SBATCH_* send them."""
# An earlier jaxmod stored these as failures. Its job's log was empty if the job had not started.
_NO_TEST_RAN = (
    r"sbatch refused the job|job \S+ ended as (CANCELLED|PREEMPTED|NODE_FAIL|BOOT_FAIL)"
    r"|job \S+ timed out; see \S+/job\.out$"
)


def date_of(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def driver_in(text: str) -> str | None:
    """The version in the text of /proc/driver/nvidia/version."""
    match = re.search(r"\s(\d{3}\.\d+(?:\.\d+)?)\s", text)
    return match[1] if match else None


class Check(NamedTuple):
    id: str
    status: str
    detail: str


class Result(NamedTuple):
    """One run of the probe, or one job that was sent to run it."""

    status: str
    """`passed` or `failed`; for a job, also `timed-out`, `pending` or `never-ran`."""
    checks: tuple[Check, ...]
    node: str = ""
    """The node class. Empty for the node on which jaxmod itself ran."""
    gpu: str | None = None
    driver: str | None = None
    job: str | None = None
    date: str = ""
    host: str = ""
    setup: Mapping[str, str] = {}
    """What the site had declared: `Standing.setup`."""
    files: Mapping[str, str] = {}
    """A stamp of each file outside the prefix that the run used."""
    was: str = ""
    """The status that an outdated result had."""
    changed: Sequence[str] = ()
    """Why it is outdated."""

    @classmethod
    def of(cls, checks: Sequence[Check], status: str | None = None, **where: Any) -> Result:
        status = status or (FAILED if any(check.status == FAILED for check in checks) else PASSED)
        return cls(status, tuple(checks), date=date_of(time.time()), **where)

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.checks if check.status == FAILED]

    @property
    def is_bad(self) -> bool:
        return self.status in (FAILED, TIMED_OUT)

    @property
    def is_a_verdict(self) -> bool:
        return self.status == PASSED or self.is_bad

    @property
    def gpu_tested(self) -> str | None:
        return None if self.skipped_the_gpu else self.gpu

    @property
    def ran_on_gpu(self) -> bool:
        return self.is_a_verdict and any(check.id == "gpu" and check.status == PASSED for check in self.checks)

    @property
    def skipped_the_gpu(self) -> bool:
        return any(check.id == "gpu" and check.status == SKIPPED for check in self.checks)

    def outdated_by(self, changed: Sequence[str]) -> Result:
        return self._replace(status=OUTDATED, was=self.status, changed=tuple(changed))

    def to_json(self) -> dict[str, Any]:
        unused = [key for key in ("setup", "files", "was", "changed") if not getattr(self, key)]
        record = {key: value for key, value in self._asdict().items() if key not in unused}
        return record | {"checks": [check._asdict() for check in self.checks]}

    def describe(self) -> str:
        """`passed on a100 (A100, driver 550.54.15), 2026-01-31`."""
        place, day = self.node or self.host, self.date[:10]
        if self.status == PENDING:
            return f"pending on {place} as job {self.job}, {day}"
        if self.status == NEVER_RAN:
            return f"never ran on {place}, {day}: {self.checks[0].detail}"
        if self.status == OUTDATED:
            return f"outdated on {place}: {first_few(self.changed)} changed after the test of {day}"
        hardware = ", ".join(filter(None, [self.gpu or "no GPU", self.driver and f"driver {self.driver}"]))
        notes = [f"{self.status} on {place} ({hardware}), {day}"]
        if skipped := sum(check.status == SKIPPED for check in self.checks):
            notes.append(f"{skipped} skipped")
        if self.skipped_the_gpu:
            notes.append(NOT_ON_A_GPU)
        return "; ".join(notes)


def read_result(path: Path) -> Result | None:
    try:
        record = read_record(path, FORMAT)
        checks = tuple(Check(check["id"], check["status"], check["detail"]) for check in record["checks"])
        result = Result(**{key: record[key] for key in Result._fields if key in record})._replace(checks=checks)
        result = result._replace(setup=dict(result.setup), files=dict(result.files), date=str(result.date))
        if len(checks) == 1 and result.is_bad and not result.setup and re.match(_NO_TEST_RAN, checks[0].detail):
            return result._replace(status=NEVER_RAN, checks=(checks[0]._replace(status=SKIPPED),))
    except (JaxmodError, OSError, KeyError, TypeError, ValueError):
        return None
    return result


def write_result(path: Path, result: Result) -> None:
    stored = keys_on_disk(path)
    if stored and read_result(path) is None:
        return  # Somebody else wrote that file, or a later jaxmod did.
    unknown = {key: value for key, value in stored.items() if key not in Result._fields}
    if not write_record(path, FORMAT, unknown | result.to_json()):
        path.touch()  # Results of the same second are ordered by their files' times.


def _file_name(text: str) -> str:
    return re.sub(r"[^\w.@-]", "_", text) + ".json"


def _class_file(tree: Tree, node_class: str) -> Path:
    return tree.verified / _file_name(f"last-on-{node_class}")


def last_on_class(tree: Tree, node_class: str) -> Result | None:
    """The latest job, of any stack, that found a driver on a class's nodes."""
    return read_result(_class_file(tree, node_class))


def record_result(tree: Tree, prefix: Path, result: Result) -> None:
    """A job that is pending or never ran has a file of its own, so that it erases no verdict."""
    directory, place = tree.verified / prefix.name, result.node or f"_local_{result.gpu_tested or ''}"
    attempt, without_driver = (directory / _file_name(f"{place}@{last}") for last in ("attempt", "none"))
    if not result.is_a_verdict:
        write_result(attempt, result)
        return
    if result.node == DEFAULT_CLASS and result.gpu:
        place += f"_{result.gpu}"
    path = directory / _file_name(f"{place}@{result.driver or 'none'}")
    write_result(path, result)
    for replaced in {attempt, without_driver} - {path}:
        if result.node and read_result(replaced):
            replaced.unlink()
    if result.node and result.driver:
        last = last_on_class(tree, result.node)
        if not last or last.date <= result.date:
            write_result(_class_file(tree, result.node), result._replace(checks=(), files={}))


def result_files(tree: Tree, prefix: Path) -> dict[Path, Result]:
    """Oldest first. A record that cannot be read counts as no record."""
    found = []
    for path in (tree.verified / prefix.name).glob("*@*.json"):
        with suppress(FileNotFoundError):
            if result := read_result(path):
                found.append(((result.date, path.stat().st_mtime_ns), path, result))
    return {path: result for _, path, result in sorted(found)}


def recorded_results(tree: Tree, prefix: Path) -> list[Result]:
    """As they were stored. `Standing.results` says which still hold."""
    return list(result_files(tree, prefix).values())


def latest_by_class(tree: Tree, prefix: Path) -> dict[str, Result]:
    return {result.node: result for result in recorded_results(tree, prefix)}
