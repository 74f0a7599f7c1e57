"""Installing the chosen packages in a venv, after testing their imports in a scratch directory."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from jaxmod.errors import JaxmodError
from jaxmod.files import make_executable, user_folder, write_user_file
from jaxmod.installed import distributions_in, installed_in, recorded_files
from jaxmod.modules.loading import with_modules
from jaxmod.packages.build_log import build_failure
from jaxmod.process import MINUTE, run
from jaxmod.researcher.additions import FROM_SOURCE
from jaxmod.researcher.venv_files import STACK_POINTER
from jaxmod.sources import uv
from jaxmod.sources.config import Sources
from jaxmod.sources.metadata import clean_installed
from jaxmod.sources.secrets import with_urls
from jaxmod.sources.urls import local_path
from jaxmod.stack.build_shell import BUILD_TOOLS, with_stacks_cuda, without_host_nvcc
from jaxmod.stack.environment import Environment
from jaxmod.stack.private_files import close_private_copies
from jaxmod.stack.receipt import Receipt, site_packages_of
from jaxmod.stack.verify import modules_of
from jaxmod.text import last_line

# Runs in the stack's Python, which may be as old as 3.6.
_TRY_IMPORTS = """
import importlib, json, os, site, sys
plan = json.load(sys.stdin)
sys.path[:0] = plan["folders"]
for folder in plan["folders"]:
    for name in sorted(os.listdir(folder)):
        if name.endswith(".pth") and name != plan["pointer"]:
            site.addpackage(folder, name, None)
for module in plan["modules"]:
    print("\\njaxmod-import " + module, flush=True)
    importlib.import_module(module)
"""


def _is_built(pin: str) -> bool:
    return pin.startswith(FROM_SOURCE) or ("://" in pin and ".whl" not in pin)


def _from_urls(pins: Mapping[str, str]) -> list[str]:
    return [name for name, pin in pins.items() if "://" in pin]


def _requirement(name: str, pin: str, hashes: Iterable[str]) -> str:
    if pin.startswith("-e "):
        return pin
    line = f"{name} @ {pin}" if "://" in pin else f"{name}=={pin.removeprefix(FROM_SOURCE)}"
    return " ".join([line, *(f"--hash=sha256:{each}" for each in sorted(hashes))])


class Installer:
    """uv does not see the stack under a venv, so it is given every package and resolves nothing."""

    def __init__(self, receipt: Receipt, environment: Environment) -> None:
        self._receipt, self._environment = receipt, environment
        self._cleanup = ExitStack()
        self.scratch = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory()))

    def close(self) -> None:
        self._cleanup.close()

    @cached_property
    def _private(self) -> Path:
        """Not under /tmp: a built library may keep this path, and another user could then create it."""
        parent = user_folder("XDG_CACHE_HOME", "~/.cache")
        parent.mkdir(parents=True, exist_ok=True)
        return Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="build-", dir=parent)))

    @cached_property
    def shell(self) -> dict[str, str]:
        """The environment for source builds: the user's, plus the stack's modules and CUDA."""
        shell = with_modules(self._environment, without_host_nvcc(os.environ))
        return with_stacks_cuda(shell, self._receipt.toolkit, self._receipt.site_packages, self._private)

    @cached_property
    def _stack_for_builds(self) -> Path:
        links = self._private / "stack"
        links.mkdir()
        for path in self._receipt.site_packages.iterdir():
            if path.name.partition("-")[0] not in (*BUILD_TOOLS, "pkg_resources", "_distutils_hack"):
                (links / path.name).symlink_to(path)
        return links

    def _install(
        self,
        python_in: Path,
        pins: Mapping[str, str],
        sources: Sources,
        hashes: Mapping[str, Collection[str]],
        options: list[str],
    ) -> None:
        environ = sources.uv_environ() | self._receipt.python.environ()
        built = [name for name, pin in pins.items() if _is_built(pin)]
        if built:
            environ |= {"PYTHONPATH": str(self._stack_for_builds), "JAX_PLATFORMS": "cpu"}
        options = [*options, *uv.index_options(environ), *uv.source_options(built)]
        real = {name: with_urls(pin, sources.secrets.real) for name, pin in pins.items()}
        lines = [_requirement(name, pin, hashes.get(name, ())) for name, pin in real.items()]
        try:
            uv.install_into(
                python_in, lines, options, environ, self.scratch / "cache", -1, self.shell if built else None
            )
        except uv.UvFailed as failure:
            if failure.failed_source:
                raise build_failure(failure.failed_source, failure) from None
            raise JaxmodError(f"Cannot install the packages: {failure.message}") from None

    def stage(self, pins: Mapping[str, str], sources: Sources, hashes: Mapping[str, Collection[str]]) -> None:
        """Install the packages in a scratch directory, for `failing_import` to test."""
        self._install(self._receipt.prefix, pins, sources, hashes, [f"--target={self.scratch}/staged"])
        clean_installed(self.scratch / "staged", _from_urls(pins), sources.secrets, write_user_file)

    def failing_import(self, folder: Path, names: Iterable[str]) -> str:
        """What goes wrong when these packages are imported, with the staged ones in front of the venv's."""
        places = (self.scratch / "staged", site_packages_of(folder, self._receipt.python))
        folders = [place for place in places if place.is_dir()]
        modules = []
        left = sorted(names)
        for place in folders:
            modules += modules_of(place, left)
            left = [name for name in left if name not in installed_in(place)]
        if not modules:
            return ""
        environ = self._environment.applied_to(with_modules(self._environment, os.environ)) | {"JAX_PLATFORMS": "cpu"}
        plan = json.dumps({"folders": list(map(str, folders)), "modules": modules, "pointer": STACK_POINTER})
        command = [f"{self._receipt.prefix}/bin/python", "-I", "-B", "-c", _TRY_IMPORTS]
        done = run(command, 10 * MINUTE, environ=environ, stdin=plan, cwd=self.scratch)
        if done.returncode == 0:
            return ""
        module = done.stdout.rpartition("jaxmod-import ")[2].partition("\n")[0]
        return f"`import {module}` fails: {last_line(done.stderr) or f'exit status {done.returncode}'}"

    def install(
        self, folder: Path, pins: Mapping[str, str], sources: Sources, hashes: Mapping[str, Collection[str]]
    ) -> None:
        commands = set((folder / "bin").iterdir())
        # An interrupted run may have left half of a package, which uv would take for installed.
        self._install(folder, pins, sources, hashes, ["--link-mode=copy", "--reinstall"])
        site_packages = site_packages_of(folder, self._receipt.python)
        clean_installed(site_packages, _from_urls(pins), sources.secrets, write_user_file)
        for name, distribution in distributions_in(site_packages).items():
            if pins.get(name, "").startswith("file:") and (project := local_path(pins[name])).is_dir():
                close_private_copies(project, (site_packages / file.path for file in recorded_files(distribution)))
        # uv lets everybody run a new command, whatever the umask.
        for path in set((folder / "bin").iterdir()) - commands:
            if path.is_file():
                make_executable(path)
