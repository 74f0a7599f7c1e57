"""Asking a Python which packages it has, and having it start JAX."""

from __future__ import annotations

import json
import os
import shutil
import signal
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from jaxmod.catalog import Flavor
from jaxmod.diagnose.examiner import MARK
from jaxmod.diagnose.origins import provider_of, stack_holding
from jaxmod.errors import JaxmodError
from jaxmod.installed import distributions_in
from jaxmod.process import run
from jaxmod.stack.receipt import Receipt
from jaxmod.stack.venv_record import RECORD
from jaxmod.text import last_line

SECONDS = 300


class Part(NamedTuple):
    """A package, library or program that JAX would use."""

    name: str
    version: str = ""
    path: str = ""
    """Empty if it was not found."""
    origin: str = ""
    error: str = ""

    def to_json(self) -> dict[str, str | None]:
        return {key: value or None for key, value in self._asdict().items()}


class Distribution(NamedTuple):
    name: str
    version: str
    folder: str
    installer: str


class Answer(NamedTuple):
    said: dict[str, Any]
    errors: str
    """What the process wrote to standard error, and how it ended if that was badly."""


def find_python(text: str | None) -> str:
    """Symlinks are not resolved, since a venv is known by the path through which its Python is started."""
    names = [os.path.expanduser(text), f"{os.path.expanduser(text)}/bin/python"] if text else ["python", "python3"]
    if found := next(filter(None, map(shutil.which, names)), None):
        return os.path.abspath(found)
    where = f"at {text}" if text else "on PATH"
    raise JaxmodError(f"There is no Python {where}.", "Give the path of a Python or a venv with --python.")


def ask(python: str, environ: Mapping[str, str], steps: Sequence[str], **plan: Any) -> Answer:
    source = Path(__file__).with_name("examiner.py").read_text(encoding="ascii")
    # The working directory joins the search only after the examiner's own imports, which a random.py there would break.
    command = [python, "-B", "-c", f"import sys\nif sys.path[0] == '': del sys.path[0]\n{source}"]
    done = run(command, SECONDS, stdin=json.dumps({"steps": steps, **plan}), environ=environ)
    errors = done.stderr
    if done.returncode < 0:
        errors += f"\nPython ended with: {signal.strsignal(-done.returncode)}"
    said: dict[str, Any] = {}
    for line in done.stdout.splitlines():
        if line.startswith(MARK) and line.endswith("}"):
            said.update(json.loads(line[len(MARK) :]))
    return Answer(said, errors.strip())


@dataclass(frozen=True)
class Installation:
    """What a Python would import, as far as that shows without importing it."""

    python: str
    environ: Mapping[str, str]
    about: Mapping[str, Any]
    """version, threaded, prefix, user_site, path and externally_managed."""
    copies: Sequence[Distribution]
    """In the order of the search path, so the first of a name is the one in use."""
    modules: Mapping[str, Sequence[str]]
    """The file and the version of jax and of jaxlib. Metadata can be missing or stale; these are what is imported."""

    @cached_property
    def distributions(self) -> dict[str, Distribution]:
        return {each.name: each for each in reversed(self.copies) if each.version[:1].isdigit()}

    @property
    def packages(self) -> dict[str, str]:
        """The version of each package in use."""
        return {name: each.version for name, each in self.distributions.items()}

    @property
    def series(self) -> str:
        series = str(self.about["version"]).rpartition(".")[0]
        return f"{series}t" if self.about["threaded"] else series

    def version(self, name: str) -> str:
        recorded = self.distributions[name].version if name in self.distributions else ""
        imported = self.modules[name][1] if name in self.modules else ""
        return recorded if recorded.startswith(imported) else imported

    def folder(self, name: str) -> Path:
        """The package directory of jax or jaxlib."""
        return Path(self.modules[name][0]).parent

    def part(self, name: str) -> Part:
        recorded = self.distributions.get(name)
        path = recorded.folder if recorded else ""
        if name in self.modules:
            path = str(self.folder(name))
        installer = recorded.installer if recorded else ""
        origin = provider_of(f"{path}/{name}", self.environ, installer, self.about["user_site"] or "") if path else ""
        return Part(name, self.version(name), path, origin)

    @cached_property
    def plugins(self) -> list[Flavor]:
        """The flavors that a plugin or a pjrt package is installed for, newest first, as JAX prefers them."""
        flavors = set(map(Flavor.of_plugin, self.distributions))
        return sorted(filter(None, flavors), reverse=True)

    @cached_property
    def stack(self) -> Receipt | None:
        """The stack that jax comes from."""
        return stack_holding(self.modules["jax"][0]) if "jax" in self.modules else None

    @cached_property
    def stack_below(self) -> Receipt | None:
        """The stack that this Python sees, even where another jax hides that stack's."""
        # The packages of a stack from Spack lie outside it, so only the search path shows that one.
        return self.stack or next(filter(None, map(stack_holding, self.about.get("path", ()))), None)

    @property
    def prefix(self) -> Path:
        return Path(self.about["prefix"])

    @property
    def is_a_venv(self) -> bool:
        return (self.prefix / "pyvenv.cfg").exists()

    @property
    def is_our_venv(self) -> bool:
        return (self.prefix / RECORD).exists()

    @cached_property
    def metadata(self) -> dict[str, metadata.Distribution]:
        """The metadata of each package, from the copy that Python would import."""
        by_folder = {folder: distributions_in(Path(folder)) for folder in {each.folder for each in self.copies}}
        in_use = self.distributions.values()
        return {each.name: by_folder[each.folder][each.name] for each in in_use if each.name in by_folder[each.folder]}

    @property
    def from_wheels(self) -> bool:
        """Whether jaxlib is JAX's own build, which is what the catalog describes. conda and Spack compile theirs."""
        return bool(self.stack) or not self.part("jaxlib").origin.startswith(("conda", "Spack"))


def examine(python: str, environ: Mapping[str, str]) -> Installation:
    said, errors = ask(python, environ, ["packages"])
    if "modules" not in said:
        hint = "doctor needs Python 3.6 or newer. If this Python comes from a module, load the module first."
        raise JaxmodError(f"{python} cannot be examined: {last_line(errors) or 'it gave no answer'}", hint)
    copies = [Distribution(*row) for row in said["distributions"]]
    return Installation(python, environ, said["python"], copies, said["modules"])
