"""Which stored results still hold. A result belongs to the setup that it tested, and is outdated once that changes.

Everything that shows a result reads it through `Standing`.
"""

from __future__ import annotations

import json
import os
import time
import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from jaxmod.catalog import CPU
from jaxmod.detect import DRIVER_FILE
from jaxmod.match.subject import Node
from jaxmod.modules.index import Entry, Index
from jaxmod.modules.job_options import for_users
from jaxmod.modules.layout import Layout
from jaxmod.stack.results import (
    DEFAULT_CLASS,
    FAILED,
    NEVER_RAN,
    OUTDATED,
    PASSED,
    PENDING,
    TIMED_OUT,
    UNTESTED,
    Result,
    date_of,
    driver_in,
    last_on_class,
    recorded_results,
)
from jaxmod.stack.tree import INDEX, Tree

Row = Mapping[str, Any]
"""A node class as the index has it: `Node.to_json`, with its options for sbatch under `slurm`."""

_STATES = (FAILED, TIMED_OUT, PASSED, PENDING, NEVER_RAN, OUTDATED)
"""A class is in the first of these that one of its results has. So a job that did not run hides no verdict."""
_LARGEST_READ = 1 << 16


def job_classes(entry: Entry) -> dict[str, Node]:
    """The node classes that a stack's jobs can go to, by name."""
    unnamed = Node(DEFAULT_CLASS, next((node.gpu for node in entry.nodes if node.gpu), None))
    return {node.name: node for node in entry.nodes if node.name} or {unnamed.name: unnamed}


def _digest(value: object) -> str:
    return f"{zlib.crc32(json.dumps(value, sort_keys=True).encode()):08x}"


def _stamp(path: Path) -> str:
    """Times are left out, since they differ between nodes, and change when the same file is copied again."""
    with suppress(OSError):
        if path.is_dir():
            # A module's default is its highest version, unless a link or a hidden file names another.
            chosen = [_stamp(path / name) for name in ("default", ".version", ".modulerc", ".modulerc.lua")]
            return _digest([sorted(os.listdir(path)), os.path.basename(os.path.realpath(path / "default")), chosen])
        size = path.stat().st_size
        return str(size) if size > _LARGEST_READ else f"{size}-{zlib.crc32(path.read_bytes()):08x}"
    return ""


def stamps_of(paths: Iterable[str]) -> dict[str, str]:
    return {path: _stamp(Path(path)) for path in paths}


def _placement(slurm: Mapping[str, str]) -> dict[str, str]:
    """The options that decide which nodes a job gets. An account or a time limit does not."""
    return for_users(slurm) | {key: slurm[key] for key in ("nodes", "nodelist") if key in slurm}


def _replaces(later: Result, earlier: Result) -> bool:
    """Whether a later run answers the same question. A run that skipped the GPU says nothing about it."""
    if later.node != earlier.node:
        return False
    if earlier.node == DEFAULT_CLASS and earlier.gpu:
        return later.gpu == earlier.gpu
    if earlier.node:
        return later.is_a_verdict or not earlier.is_a_verdict
    same_host = later.host == earlier.host and not later.skipped_the_gpu
    return same_host or later.gpu_tested == earlier.gpu_tested


class Standing:
    """The results of one tree, judged against its present setup."""

    def __init__(self, tree: Tree, index: Index, classes: Sequence[Row] = ()) -> None:
        """`classes` are those of a site.yaml, which may not have been applied yet."""
        self.tree = tree
        self._classes = {row["name"]: row for row in (*index.site.get("nodes", []), *classes) if "name" in row}
        self._stamps: dict[str, str] = {}

    @cached_property
    def _level(self) -> list[str]:
        return list(Layout.of(self.tree).level)

    def _rows(self, nodes: Sequence[Row], result: Result) -> list[Row]:
        """The nodes that a run stands for: a job's class, or the classes that have the GPU of a run without a job."""
        if result.node in self._classes:
            return [self._classes[result.node]]
        rows = [self._classes.get(row.get("name"), row) for row in nodes]
        if result.node:
            return [row for row in rows if row.get("name", DEFAULT_CLASS) == result.node]
        return [{**row, "slurm": {}} for row in rows if result.gpu_tested and row.get("gpu") == result.gpu]

    def setup(self, nodes: Sequence[Row], options: Mapping[str, Any], result: Result) -> dict[str, str]:
        """What the site declares for a run of a stack with these nodes and options. Messages show the keys."""
        rows, variables, networks = self._rows(nodes, result), options.get("env", {}), options.get("networks", {})
        if result.node:
            variables, networks = options.get("class_env", {}).get(result.node, variables), networks.get(result.node)
        else:
            variables = [variables, options.get("class_env", {})]
        hardware = {_digest([row.get(key) for key in ("gpu", "gpu_count", "target", "glibc")]) for row in rows}
        return {
            "hardware": _digest(sorted(hardware)),
            "driver": " ".join(sorted({row["driver"] for row in rows if "driver" in row})),
            "Slurm options": _digest(_placement(rows[0].get("slurm", {})) if rows else {}),
            "modules": _digest([self._level, options.get("depends_on", [])]),
            "variables": _digest([variables, options.get("library_path", True)]),
            "network": _digest(networks),
            "cuda-compat": _digest(options.get("compat", {})),
            "test command": _digest(options.get("test", "")),
        }

    def _declared_changes(self, entry: Entry, result: Result) -> list[str]:
        now = self.setup(entry.request["nodes"], entry.options, result)
        changed = [part for part, then in result.setup.items() if now.get(part, then) != then]
        # A site.yaml that catches up with the driver which the run had changes nothing.
        return [part for part in changed if part != "driver" or now[part] != result.driver]

    def last_driver(self, entry: Entry, node_class: str) -> str | None:
        """The driver that the latest job of any stack found on a class, unless the class was redefined since."""
        last = last_on_class(self.tree, node_class) if node_class in self._classes else None
        if last and not {"hardware", "driver", "Slurm options"}.intersection(self._declared_changes(entry, last)):
            return last.driver
        return None

    def _driver_now(self, entry: Entry, result: Result) -> str | None:
        if result.node:
            return self.last_driver(entry, result.node)
        if result.gpu_tested and result.host == os.uname().nodename:
            with suppress(OSError):
                return driver_in(Path(DRIVER_FILE).read_text(errors="replace"))
        return None

    def _observed_changes(self, entry: Entry, result: Result) -> list[str]:
        self._stamps |= stamps_of(result.files.keys() - self._stamps.keys())
        changed = [path for path, then in result.files.items() if self._stamps[path] != then]
        if result.driver and self._driver_now(entry, result) not in (None, result.driver):
            changed.append("driver")
        # An earlier jaxmod stored no setup, so its jobs are known to hold only until the tree changes.
        if result.node and not result.setup and self._last_change > result.date:
            changed.append("the tree")
        return changed

    @cached_property
    def _last_change(self) -> str:
        path = self.tree.modules / INDEX
        return date_of(path.stat().st_mtime if path.exists() else time.time())

    def changes(self, entry: Entry, result: Result) -> list[str]:
        """What has changed since a run. A failure stands until it is tested again, or the site declares a change."""
        if result.node and result.node not in job_classes(entry):
            return ["node classes"]
        observed = [] if result.is_bad else self._observed_changes(entry, result)
        return list(dict.fromkeys([*self._declared_changes(entry, result), *observed]))

    def results(self, entry: Entry) -> list[Result]:
        """A stack's results, oldest first. Those that no longer hold have the status `outdated`."""
        stored, results = recorded_results(self.tree, Path(entry.prefix)), []
        for position, result in enumerate(stored):
            since = stored[position + 1 :]
            later = next((each for each in since if _replaces(each, result)), None)
            if not result.is_a_verdict:
                results += [] if later else [result]
                continue
            changed = self.changes(entry, result)
            if later and not changed:
                changed = ["driver" if later.gpu == result.gpu else "hardware"]
            # Without a setup, a later run here is the only sign that `apply` changed the stack.
            if not (changed or result.setup or result.node or result.is_bad) and any(not x.node for x in since):
                changed = ["the tree"]
            results.append(result.outdated_by(changed) if changed else result)
        return results

    def deciding(self, entry: Entry) -> dict[str, Result]:
        """For each node class that has had a job, the result that gives its state."""
        classes = job_classes(entry)
        best_last = sorted(self.results(entry), key=lambda result: -_rank(result.status))
        return {result.node: result for result in best_last if result.node in classes}

    def states(self, entry: Entry) -> dict[str, str]:
        """By node class: the status of its deciding result, or `untested`."""
        deciding = self.deciding(entry)
        return {name: deciding[name].status if name in deciding else UNTESTED for name in job_classes(entry)}

    def open_questions(self, entry: Entry) -> list[Result]:
        """The classes whose job is pending, never ran or is outdated."""
        return [result for result in self.deciding(entry).values() if result.status in (PENDING, NEVER_RAN, OUTDATED)]

    def lacks_gpu_test(self, entry: Entry) -> bool:
        """Whether a CUDA stack, as it is set up now, has never been seen to run on a GPU."""
        return entry.stack.flavor != CPU and not any(result.ran_on_gpu for result in self.results(entry))


def _rank(status: str) -> int:
    return _STATES.index(status) if status in _STATES else len(_STATES)
