"""Whether a prefix is still intact. `site status` reports what this finds, and the planner repairs it."""

from __future__ import annotations

import base64
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from jaxmod.deploy.python_files import directory_of, listed_files, listing_of, missing_from_library
from jaxmod.errors import JaxmodError
from jaxmod.files import Damaged, is_same_path, keys_on_disk, sha256_of, write_record
from jaxmod.installed import RecordedFile, distributions_in, recorded_files
from jaxmod.pythons import inspect_python
from jaxmod.stack.pip_guard import built_at
from jaxmod.stack.receipt import RECEIPT, Receipt, read_receipt
from jaxmod.stack.results import FAILED, latest_by_class
from jaxmod.stack.toolkit import stamp_of
from jaxmod.stack.tree import Tree
from jaxmod.text import first_few

FORMAT = 1
DAMAGE = "damage.json"
"""Beside a prefix's results: the files that `site status` found altered, though their sizes and times look right."""
_REPAIR = "jaxmod site apply"


class Problem(NamedTuple):
    id: str
    message: str
    fix: str


class Hashes:
    """The hashes of files. A file that several stacks link to is read once."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, int], str] = {}

    def of(self, path: Path) -> str:
        """The hash in the form that RECORD uses; empty for a file that cannot be read."""
        try:
            status = path.stat()
            key = (status.st_dev, status.st_ino)
            if key not in self._known:
                self._known[key] = base64.urlsafe_b64encode(bytes.fromhex(sha256_of(path))).decode().rstrip("=")
        except OSError:
            return ""
        return f"sha256={self._known[key]}"


def _looks_changed(path: str, rows: list[RecordedFile], built: float) -> bool:
    try:
        status = os.stat(path)
    except OSError:
        return True
    return status.st_mtime > built or all(row.size != str(status.st_size) for row in rows)


def _altered(site: Path, files: list[RecordedFile], built: float, note: Path, every_hash: Hashes | None) -> list[str]:
    """`files` are under the directory `site`, and were complete at the time `built`."""
    # Several wheels may each bring the same path, such as nvidia/__init__.py; any one of them is right.
    recorded: dict[str, list[RecordedFile]] = {}
    for file in files:
        # The build recompiles any bytecode that comes in a wheel, as in NumPy 1.26's.
        if file.hash.startswith("sha256=") and "__pycache__/" not in file.path:
            recorded.setdefault(file.path, []).append(file)
    noted = keys_on_disk(note).get("files", [])
    suspects = [name for name in recorded if name in noted or _looks_changed(f"{site}/{name}", recorded[name], built)]
    hashes = every_hash or Hashes()

    def differs(name: str) -> bool:
        return hashes.of(site / name) not in [row.hash.rstrip("=") for row in recorded[name]]

    if every_hash is None:
        return list(filter(differs, suspects))
    with ThreadPoolExecutor(4) as pool:
        altered = [name for name, wrong in zip(recorded, pool.map(differs, recorded), strict=True) if wrong]
    if not set(altered) <= set(suspects):
        with suppress(OSError):
            write_record(note, FORMAT, {"files": altered})
    return altered


def file_problems(tree: Tree, receipt: Receipt, fix: str = "", every_hash: Hashes | None = None) -> Iterator[Problem]:
    """Without `every_hash`, only the files that are missing, or have another size or a later time, are read."""
    prefix, distributions = receipt.prefix, distributions_in(receipt.site_packages)
    files = {name: recorded_files(distribution) for name, distribution in distributions.items()}
    built, note = (prefix / RECEIPT).stat().st_mtime, tree.verified / prefix.name / DAMAGE
    bad = _altered(receipt.site_packages, [file for each in files.values() for file in each], built, note, every_hash)
    bad += [f"the RECORD of {name}" for name in files if not files[name]]
    bad += [name for name in ("pyvenv.cfg", "bin/python") if not os.path.lexists(prefix / name)]
    if receipt.toolkit:
        # `cuda_problems` reports a broken link into the site's CUDA.
        exists = os.path.exists if receipt.toolkit.source == "wheels" else os.path.lexists
        bad += [f"cuda/{link}" for link in receipt.toolkit.files if not exists(f"{prefix}/cuda/{link}")]
    if receipt.source == "wheels":
        if changed := sorted(distributions.keys() ^ receipt.packages.keys()):
            yield Problem("packages-changed", f"Packages were added or removed: {first_few(changed)}.", fix)
    else:
        lines = [line for path in receipt.site_packages.glob("*.pth") for line in path.read_text().splitlines()]
        bad += [line for line in lines if line.startswith("/") and not os.path.isdir(line)]
    if bad:
        yield Problem("files-changed", f"Files are missing or altered: {first_few(bad)}.", fix)


def moved_from(tree: Tree, prefix: str | Path) -> Path | None:
    """The root in which a prefix was built, if it is another root. A prefix cannot move: scripts hold its path."""
    if not tree.holds(prefix) and not is_same_path(prefix, tree.own_copy(prefix)):
        return Path(prefix).parents[1]
    original = built_at(Path(prefix))
    if original and not is_same_path(original, prefix):
        return original.parents[1]
    return None


def python_damage(tree: Tree, directory: Path, every_hash: Hashes | None = None) -> list[str]:
    """The files that a managed Python has lost, or that were altered. A purge takes those that no job has read."""
    listing = listing_of(tree, directory)
    if files := listed_files(listing):
        return _altered(directory, files, listing.stat().st_mtime, listing.with_name(DAMAGE), every_hash)
    return missing_from_library(directory)


def python_problems(receipt: Receipt, fix: str = "", every_hash: Hashes | None = None) -> Iterator[Problem]:
    python, tree = receipt.python, Tree(receipt.prefix.parents[1])
    directory = directory_of(tree, python.path)
    if directory and (damage := python_damage(tree, directory, every_hash)):
        message = f"Files of the stack's Python in {directory} are missing or altered: {first_few(damage)}."
        yield Problem("python-damaged" if os.path.exists(python.path) else "python-gone", message, fix or _REPAIR)
        return
    try:
        found = inspect_python(python.path, python.library_path).series
    except JaxmodError:
        found = None
    if found != python.series:
        what = f"is now Python {found}" if found else "is gone, or no longer runs"
        message = f"The stack's Python {python.series} at {python.path} {what}."
        yield Problem("python-gone", message, "Restore that Python, or name another and run `jaxmod site apply`.")


def cuda_problems(receipt: Receipt) -> Iterator[Problem]:
    toolkit, fix = receipt.toolkit, "Restore that CUDA, or rebuild the stack with `jaxmod site apply`."
    if toolkit is None or toolkit.source == "wheels" or stamp_of(toolkit.files) == toolkit.stamp:
        return
    if gone := [path for path in toolkit.files.values() if not os.path.exists(path)]:
        yield Problem("cuda-gone", f"The site's CUDA that this stack uses has lost {first_few(gone)}.", fix)
    else:
        yield Problem("cuda-changed", "The site's CUDA that this stack uses has changed since the build.", fix)


def intact_receipt(tree: Tree, prefix: str | Path) -> Receipt | None:
    """The receipt of a prefix that can be published as it is; None if it has to be built again."""
    try:
        receipt = read_receipt(Path(prefix))
    except (Damaged, NotADirectoryError):
        return None
    if moved_from(tree, prefix) or not (receipt.prefix / "bin/python").exists():
        return None
    # A failure on a GPU or in a job may be that node's fault, and a new build would only hide it.
    result = latest_by_class(tree, receipt.prefix).get("")
    if result and result.status == FAILED and not result.gpu:
        return None
    if any(file_problems(tree, receipt)) or any(cuda_problems(receipt)):
        return None
    return receipt
