"""The results of verification, by node class and driver. They are kept outside the prefix, which never changes."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jaxmod.errors import JaxmodError
from jaxmod.files import keys_on_disk, read_record, write_record
from jaxmod.stack.tree import Tree

FORMAT = 1
PASSED, FAILED, SKIPPED = "passed", "failed", "skipped"
PENDING, TIMED_OUT = "pending", "timed-out"
NOT_ON_A_GPU = "not tested on a GPU"


class Check(NamedTuple):
    id: str
    status: str
    detail: str


class Result(NamedTuple):
    """One run of the probe."""

    status: str
    """`passed` or `failed`; for a job, also `pending` or `timed-out`."""
    checks: tuple[Check, ...]
    node: str = ""
    """The node class. Empty for the node on which jaxmod itself ran."""
    gpu: str | None = None
    driver: str | None = None
    job: str | None = None
    date: str = ""
    host: str = ""

    @classmethod
    def of(cls, checks: Sequence[Check], status: str | None = None, **where: Any) -> Result:
        status = status or (FAILED if any(check.status == FAILED for check in checks) else PASSED)
        return cls(status, tuple(checks), date=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), **where)

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.checks if check.status == FAILED]

    @property
    def ran_on_gpu(self) -> bool:
        return any(check.id == "gpu" and check.status == PASSED for check in self.checks)

    @property
    def skipped_the_gpu(self) -> bool:
        return any(check.id == "gpu" and check.status == SKIPPED for check in self.checks)

    def to_json(self) -> dict[str, Any]:
        return {**self._asdict(), "checks": [check._asdict() for check in self.checks]}

    def describe(self) -> str:
        """`passed on a100 (A100, driver 550.54.15), 2026-01-31`."""
        hardware = ", ".join(filter(None, [self.gpu or "no GPU", self.driver and f"driver {self.driver}"]))
        skipped = sum(check.status == SKIPPED for check in self.checks)
        if self.status == PENDING:
            return f"pending on {self.node} as job {self.job}, {self.date[:10]}"
        place = f"{self.node or self.host} ({hardware})"
        notes = [f"{self.status} on {place}, {self.date[:10]}"]
        if skipped:
            notes.append(f"{skipped} skipped")
        if self.skipped_the_gpu:
            notes.append(NOT_ON_A_GPU)
        return "; ".join(notes)


def record_result(tree: Tree, prefix: Path, result: Result) -> None:
    key = re.sub(r"[^\w.@-]", "_", f"{result.node or '_local_' + (result.gpu or '')}@{result.driver or 'none'}")
    path = tree.verified / prefix.name / f"{key}.json"
    if path.exists() and _read_result(path) is None and keys_on_disk(path):
        return  # Somebody else wrote that file, or a later jaxmod did.
    write_record(path, FORMAT, keys_on_disk(path) | result.to_json())
    # A result with no driver is that of a job which was pending or never ran, and this one replaces it.
    without_driver = path.with_name(f"{result.node}@none.json")
    if result.node and result.driver and _read_result(without_driver):
        without_driver.unlink()


def _read_result(path: Path) -> Result | None:
    try:
        record = read_record(path, FORMAT)
        checks = tuple(Check(check["id"], check["status"], check["detail"]) for check in record["checks"])
        return Result(**{key: record[key] for key in Result._fields if key in record})._replace(checks=checks)
    except (JaxmodError, OSError, KeyError, TypeError):
        return None


def result_files(tree: Tree, prefix: Path) -> dict[Path, Result]:
    """A record that cannot be read counts as no record."""
    results = {path: _read_result(path) for path in sorted((tree.verified / prefix.name).glob("*@*.json"))}
    return {path: result for path, result in results.items() if result}


def recorded_results(tree: Tree, prefix: Path) -> list[Result]:
    return list(result_files(tree, prefix).values())


def latest_by_class(tree: Tree, prefix: Path) -> dict[str, Result]:
    return {result.node: result for result in sorted(recorded_results(tree, prefix), key=lambda result: result.date)}
