"""What is the user's own: a venv's packages, and the venvs and kernels that stand on a prefix."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from importlib.metadata import Distribution
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement

from jaxmod.base.errors import JaxmodError
from jaxmod.base.files import keys_on_disk, user_directory, write_user_file
from jaxmod.base.installed import Graph, RecordedFile, distributions_in, origin_of, recorded_files
from jaxmod.environment.operations import Environment
from jaxmod.in_venv import RECORD
from jaxmod.in_venv.following import broken_needs, compiled_for, own_packages
from jaxmod.match.names import stored_name
from jaxmod.publish.jupyter import SPEC, StoredKernel, read_kernel
from jaxmod.tree.loading import Venv, read_venv
from jaxmod.tree.receipt import read_receipt, site_packages_of


def own_distributions(venv: Venv) -> dict[str, Distribution]:
    return distributions_in(site_packages_of(venv.directory, read_receipt(venv.prefix).python))


def _contents(distribution: Distribution) -> set[RecordedFile]:
    """Without the files that differ between two installations of one wheel."""
    files = recorded_files(distribution)
    return {each for each in files if each.hash and not re.match(r"(\.\./)*bin/|[^/]+\.dist-info/uv_", each.path)}


class Move(NamedTuple):
    """What a venv's packages need when it goes from one build to another."""

    chooses_anew: bool
    """Whether the packages that are built on JAX or NumPy must be chosen again."""
    needs: list[str]
    """Requirements that the old build met and the new one does not, so the venv itself must."""
    bounds: list[str]
    """What the user asked for in earlier runs, and the stack supplied."""
    warnings: list[str]

    @classmethod
    def of(cls, old: Venv, new: Venv, site_packages: Path, asked: Collection[str], held: Collection[str]) -> Move:
        own = own_packages(str(site_packages)) if site_packages.is_dir() else {}
        settled = own.keys() | set(asked)
        earlier = keys_on_disk(old.directory / RECORD).get("wanted", []) if old.stack == new.stack else []
        bounds = [text for text in earlier if Requirement(text).name in old.packages.keys() - settled]
        before, after = dict(old.packages), dict(new.packages)
        broken = list(broken_needs(own, bounds, before, after))
        # A package can give way to the stack's NumPy. A bound of the user's cannot.
        giving_way = [each for each in broken if each.name in held and each.needer != "the venv"]
        needs = sorted({each.need for each in broken if each not in giving_way})
        other_modules = Environment(old.operations).modules != Environment(new.operations).modules
        compiled = dict(compiled_for(own, before, after, other_modules)) if before else {}
        warnings = [
            f"{name} was compiled for the old build's {what}. If it fails, reinstall it with pip."
            for name, what in compiled.items()
            if name not in asked
        ]
        other_jax = stored_name(old.stack).version != stored_name(new.stack).version
        return cls(other_jax or bool(giving_way or compiled), needs, bounds, warnings)


class OwnPackages:
    def __init__(self, distributions: Mapping[str, Distribution], python: str, recorded: Iterable[str] = ()) -> None:
        """`recorded` are the requirements that `jaxmod venv` was given in earlier runs."""
        self.distributions = distributions
        self.versions = {name: each.version for name, each in distributions.items()}
        self.recorded = [text for text in recorded if Requirement(text).name in distributions]
        self.graph = Graph(distributions, python)

    @property
    def from_urls(self) -> set[str]:
        return {name for name, each in self.distributions.items() if origin_of(each)}

    @property
    def wanted(self) -> set[str]:
        """The packages that the user asked for: the recorded ones, and any that no other package depends on."""
        return (self.versions.keys() - self.graph.needed) | {Requirement(text).name for text in self.recorded}

    def same_as_in(self, directory: Path) -> set[str]:
        """The packages of which `directory` has the very files that are installed."""
        others = distributions_in(directory)
        shared = others.keys() & self.distributions.keys()
        return {name for name in shared if _contents(others[name]) == _contents(self.distributions[name])}

    def requirements_for(self, names: Iterable[str]) -> list[str]:
        """Each name with the bounds that the user gave it. A package from a URL is kept, so it needs none."""
        texts = []
        for name in sorted(names):
            recorded = [text for text in self.recorded if Requirement(text).name == name and "://" not in text]
            texts += recorded if recorded and name not in self.from_urls else [name]
        return texts


class Dependents(NamedTuple):
    venvs: list[Path]
    kernels: list[str]


def _data_directory() -> Path:
    return user_directory("XDG_DATA_HOME", "~/.local/share")


def kernels_directory() -> Path:
    named = os.environ.get("JUPYTER_DATA_DIR")
    return Path(named or _data_directory().with_name("jupyter")).absolute() / "kernels"


def helper_venvs() -> Path:
    """The directory of the venvs that hold ipykernel for stacks that lack it."""
    return _data_directory() / "venvs"


def active_venv() -> Path | None:
    """The venv that is active in this shell, if `jaxmod venv` made it."""
    active = os.environ.get("VIRTUAL_ENV")
    if active and os.path.exists(Path(active, RECORD)):
        return Path(active)
    return None


def note_venv(directory: Path) -> None:
    """One file for each venv, so that runs on several hosts need no lock."""
    name = hashlib.sha256(bytes(directory)).hexdigest()[:16]
    with suppress(OSError):
        write_user_file(_data_directory() / "venv-paths" / name, bytes(directory))


def _kernels() -> dict[str, StoredKernel]:
    found = {path.parent.name: read_kernel(path) for path in sorted(kernels_directory().glob(f"*/{SPEC}"))}
    return {name: kernel for name, kernel in found.items() if kernel}


def kernels_of_venv(directory: Path) -> list[str]:
    return [name for name, kernel in _kernels().items() if kernel.python == f"{directory}/bin/python"]


def _possible_venvs() -> Iterator[Path]:
    for note in sorted(_data_directory().glob("venv-paths/[0-9a-f]*")):
        with suppress(OSError):
            yield Path(os.fsdecode(note.read_bytes()))
    # The first release kept no notes, and a venv may have been moved, so search the likely places too.
    yield from (Path(kernel.python).parent.parent for kernel in _kernels().values())
    if active := active_venv():
        yield active
    for directory, pattern in ((Path.home(), "*"), (Path.home(), "*/*"), (Path(), "*"), (helper_venvs(), "*")):
        with suppress(OSError):
            yield from sorted(record.parent.absolute() for record in directory.glob(f"{pattern}/{RECORD}"))


def dependents_of(prefixes: Collection[Path]) -> Dependents:
    """Which of this user's venvs and kernels stop working when these prefixes are deleted."""
    going = {os.path.realpath(prefix) for prefix in prefixes}
    if not going:
        return Dependents([], [])
    venvs = []
    for directory in dict.fromkeys(_possible_venvs()):
        with suppress(JaxmodError, OSError):
            # A venv that follows its stack to the published build needs no earlier one.
            if os.path.realpath(read_venv(directory).prefix) in going:
                venvs.append(directory)
    kernels = []
    for name, kernel in _kernels().items():
        environment = Path(kernel.python).parent.parent
        named = re.findall(r"JAXMOD_PREFIX[= ]'?(/[^'\s]+)", kernel.script)
        if environment in venvs or not going.isdisjoint(map(os.path.realpath, named)):
            kernels.append(name)
    # The venv under a stack's kernel is jaxmod's own, and matters only through that kernel.
    return Dependents([directory for directory in venvs if directory.parent != helper_venvs()], kernels)
