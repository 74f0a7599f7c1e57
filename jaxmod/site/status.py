"""`site status`: whether what was published still is what it was, and still suits its nodes."""

from __future__ import annotations

import base64
import csv
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from packaging.utils import canonicalize_name

from jaxmod.catalog import Catalog
from jaxmod.detect import host_gpus
from jaxmod.errors import JaxmodError
from jaxmod.files import sha256_of
from jaxmod.match.limits import INCOMPATIBLE
from jaxmod.match.subject import Node
from jaxmod.match.verdict import judge
from jaxmod.modules.index import Entry, read_index, written_by_jaxmod
from jaxmod.pythons import inspect_python
from jaxmod.site.model import Site
from jaxmod.stack.receipt import Receipt, read_receipt
from jaxmod.stack.results import FAILED, latest_by_class
from jaxmod.stack.toolkit import stamp_of
from jaxmod.stack.tree import Tree
from jaxmod.text import listed
from jaxmod.versions import Version


class Problem(NamedTuple):
    id: str
    message: str
    fix: str


def _some(paths: Sequence[object]) -> str:
    return listed([*paths[:3], *([f"{len(paths) - 3} more"] if len(paths) > 3 else [])])


class _Hashes:
    """Files that stacks share are read once."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, int], str] = {}

    def differs(self, path: Path, recorded: str) -> bool:
        try:
            status = path.stat()
            key = (status.st_dev, status.st_ino)
            if key not in self._known:
                self._known[key] = base64.urlsafe_b64encode(bytes.fromhex(sha256_of(path))).decode().rstrip("=")
        except OSError:
            return True
        return recorded.rstrip("=") != f"sha256={self._known[key]}"


def _files(receipt: Receipt, hashes: _Hashes | None, fix: str) -> Iterator[Problem]:
    links = receipt.toolkit.files if receipt.toolkit and receipt.toolkit.source == "wheels" else ()
    bad = [f"cuda/{link}" for link in links if not (receipt.prefix / "cuda" / link).exists()]
    site = receipt.site_packages
    records = sorted(site.glob("*.dist-info/RECORD"))
    if receipt.source == "wheels":
        present = {canonicalize_name(record.parent.name.partition("-")[0]) for record in records}
        if changed := sorted(present.symmetric_difference(receipt.packages)):
            yield Problem("packages-changed", f"Packages were added or removed: {_some(changed)}.", fix)
    else:
        folders = [line for file in site.glob("*.pth") for line in file.read_text().splitlines() if line[:1] == "/"]
        bad += [folder for folder in folders if not os.path.isdir(folder)]
    if hashes:
        rows = [row for record in records for row in csv.reader(record.read_text(errors="replace").splitlines())]
        # Several wheels may each bring the same path, such as nvidia/__init__.py; any one of them is right.
        recorded: dict[str, list[str]] = {}
        for row in rows:
            # Bytecode that a wheel brings, as NumPy 1.26's does, is compiled anew in the build.
            if len(row) > 1 and row[1].startswith("sha256=") and "__pycache__/" not in row[0]:
                recorded.setdefault(row[0], []).append(row[1])
        with ThreadPoolExecutor(4) as pool:
            differing = pool.map(lambda name: all(hashes.differs(site / name, x) for x in recorded[name]), recorded)
            bad = [name for name, differs in zip(recorded, differing, strict=True) if differs] + bad
    if bad:
        yield Problem("files-changed", f"Files are missing or altered: {_some(bad)}.", fix)


def _surroundings(receipt: Receipt) -> Iterator[Problem]:
    python, toolkit = receipt.python, receipt.toolkit
    try:
        found = inspect_python(python.path, python.library_path).series
    except JaxmodError:
        found = None
    if found != python.series:
        what = f"is now Python {found}" if found else "is gone, or no longer runs"
        message = f"Its Python {python.series} at {python.path} {what}."
        yield Problem("python-gone", message, "Restore it, or name another Python and apply again.")
    if toolkit and toolkit.source != "wheels" and stamp_of(toolkit.files) != toolkit.stamp:
        gone = [path for path in toolkit.files.values() if not os.path.exists(path)]
        message = f"The CUDA under it has lost {_some(gone)}." if gone else "The CUDA under it has changed."
        yield Problem("cuda-gone" if gone else "cuda-changed", message, "Restore it, or apply again to build anew.")


def _hardware(
    catalog: Catalog, tree: Tree, entry: Entry, nodes: Sequence[Node], here: Sequence[Node]
) -> Iterator[Problem]:
    """Drivers change under a tree: the file may say so, a job may have seen it, or this node may show it."""
    latest = latest_by_class(tree, Path(entry.prefix))
    observed = list(nodes)
    for node in nodes:
        drivers = [each.driver for each in here if each.gpu and each.gpu == node.gpu]
        drivers += [Version(seen.driver)] if (seen := latest.get(node.name)) and seen.driver else []
        observed += [node._replace(driver=driver) for driver in drivers if driver != node.driver]
    for node in observed:
        for reason in judge(catalog, entry.combination, [node]).reasons:
            if reason.severity == INCOMPATIBLE:
                message = f"It cannot run on {node.name or node.describe()}: {reason.message}"
                yield Problem(reason.id, message, reason.fix or "Take that class out of this stack's `nodes`.")
    for result in latest.values():
        if result.status == FAILED:
            yield Problem("verification-failed", f"Verification {result.describe()}.", f"jaxmod verify {entry.name}")


def site_status(
    catalog: Catalog, tree: Tree, site: Site | None = None, quick: bool = False
) -> dict[str, list[Problem]]:
    """The problems of each published stack, and of each that `site` wants. `quick` reads no file's content."""
    if not site and not tree.stacks.is_dir():
        raise JaxmodError(f"There is no jaxmod tree at {tree.root}.")
    arch, index, hashes, here = os.uname().machine, read_index(tree), None if quick else _Hashes(), host_gpus(catalog)
    wanted = {str(stack.name): stack.nodes_on(arch) for stack in (site.stacks if site else ()) if stack.is_for(arch)}
    status = {name: [Problem("not-published", "It is not published.", "jaxmod site apply")] for name in wanted}
    for name, entry in index.entries.items():
        fix = f"jaxmod site apply --rebuild {name}" if entry.owner == "site" else f"jaxmod install {name} --rebuild"
        problems = status[name] = []
        for path in (tree.modules / name, tree.modules / f"{name}.lua"):
            if written_by_jaxmod(path) is None:
                problems.append(
                    Problem("modulefile", f"{path} is missing, or not jaxmod's.", "Apply or install again.")
                )
        try:
            receipt = read_receipt(Path(entry.prefix))
        except JaxmodError as error:
            problems.append(Problem("receipt", error.message, error.hint))
        else:
            problems += [*_surroundings(receipt), *_files(receipt, hashes, fix)]
        problems += _hardware(catalog, tree, entry, wanted.get(name, entry.nodes), here.nodes())
    return status
