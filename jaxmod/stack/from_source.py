"""Building the wheel of a package from its source."""

from __future__ import annotations

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse
from pathlib import Path

from jaxmod.catalog import Catalog
from jaxmod.catalog.facts import cutoff_of
from jaxmod.elf import library_directories
from jaxmod.errors import JaxmodError
from jaxmod.packages.build_log import build_failure
from jaxmod.packages.project import is_part_of_jax
from jaxmod.packages.solver import Problem, Solver
from jaxmod.packages.source import DIRECTORY, GIT, SDIST, has_digest, source_files
from jaxmod.sources import uv
from jaxmod.sources.mirrors import Relay
from jaxmod.sources.urls import file_name, local_path
from jaxmod.stack.build import wheel_requirements
from jaxmod.stack.build_shell import BUILD_TOOLS, check_links, with_stacks_cuda
from jaxmod.stack.locate import Places
from jaxmod.stack.lock import Lock, Pin
from jaxmod.stack.private_files import check_nothing_private, holds_credentials
from jaxmod.stack.receipt import site_packages_of
from jaxmod.stack.request import Request
from jaxmod.stack.toolkit import Toolkit, wheel_files
from jaxmod.stack.tree import Tree


def _copy_project(directory: Path, target: Path) -> None:
    """A build in place would write into the project, and reuse object files that were made for another stack."""
    for file in filterfalse(holds_credentials, source_files(directory)):
        copy = target / file.relative_to(directory)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if file.is_file():
            shutil.copy(file, copy)
            copy.chmod(copy.stat().st_mode | 0o200)
        else:
            copy.symlink_to(file.resolve())
    # Many projects take their version from git.
    if (directory / ".git").exists():
        (target / ".git").symlink_to(directory / ".git")


@dataclass
class SourceBuilder:
    """For one stack. The stack's wheels are unpacked in `beside_cache`, and all else happens in `scratch`."""

    catalog: Catalog
    tree: Tree
    request: Request
    lock: Lock
    relay: Relay
    shell: Mapping[str, str]
    cache: Path | None
    beside_cache: Path
    scratch: Path

    @cached_property
    def _site_packages(self) -> Path:
        """What a setup.py finds when it imports jax or numpy, whether or not it asked for them."""
        venv, python = self.beside_cache / "stack", self.request.python
        pins = [pin for pin in self.lock.from_index if pin.name not in BUILD_TOOLS]
        uv.make_venv(venv, python.path, python.environ())
        options = ["--offline", "--no-index", "--link-mode=hardlink"]
        uv.install_into(venv, wheel_requirements(self.tree, pins), options, python.environ(), self.cache, umask=-1)
        return site_packages_of(venv, python)

    @cached_property
    def _toolkit(self) -> Toolkit | None:
        if self.request.toolkit is None and self.request.build.cuda_major:
            return Toolkit("wheels", wheel_files(self._site_packages))
        return self.request.toolkit

    @cached_property
    def _shell(self) -> dict[str, str]:
        shell = with_stacks_cuda(self.shell, self._toolkit, self._site_packages, self.beside_cache)
        folders = [*library_directories(shell), *self.request.python.library_path]
        return shell | ({"LD_LIBRARY_PATH": ":".join(folders)} if folders else {})

    def _real(self, url: str) -> str:
        """A secret in the URL of a package's own dependency is only in that package, so the resolver reads it again."""
        secrets, request = self.relay.client.sources.secrets, self.request
        if not secrets.knows(url):
            stated = tuple(text for text in request.extras if "://" in text)
            solver = Solver(self.relay, self.scratch / ".cache", self.shell if request.project.build else None)
            solver.attempt(Problem(request.target, stated=stated, build=request.project.build))
        return secrets.real(url)

    def _download(self, pin: Pin, target: Path) -> None:
        assert pin.source
        client, source = self.relay.client, pin.source
        if source.kind != SDIST:
            return client.download(self._real(source.place), target, source.digest, lambda done: None)
        sdist = Pin(pin.name, pin.version, source.place, pin.url if pin.has_place else source.place, source.digest)
        places = Places(client, sdist, self.lock.fresh)
        for url in places:
            try:
                return client.download(url, target, source.digest, lambda done: None)
            except JaxmodError as error:
                places.errors.append(error)
        raise places.failure()

    def _at_hand(self, pin: Pin, directory: Path) -> str:
        """The URL of a copy of the source that matches the lock. A git commit's id is its own check."""
        source = pin.source
        assert source
        if source.kind == GIT:
            return self._real(source.url())
        copy = directory / file_name(source.place)
        if source.is_local and not local_path(source.place).exists():
            hint = "Restore the source, or put the wheel that was built from it in the wheelhouse."
            raise JaxmodError(f"{pin.name} has to be built, and {local_path(source.place)} is gone.", hint)
        if source.kind == DIRECTORY:
            if not has_digest(local_path(source.place), source.digest):
                hint = "Lock it again with `jaxmod install` or `jaxmod site lock`."
                raise JaxmodError(f"{local_path(source.place)} has changed since it was locked.", hint)
            _copy_project(local_path(source.place), copy)
        else:
            self._download(pin, copy)
        return source._replace(place=copy.as_uri()).url()

    def _date_options(self, pin: Pin) -> list[str]:
        """An old sdist may break under today's setuptools, and today's project under an old one."""
        assert pin.source
        cutoff = self.request.project.cutoff(self.request.release.cutoff)
        if not (cutoff and pin.source.uploaded) or self.relay.is_needed:
            return []
        return uv.date_options(max(cutoff, cutoff_of(pin.source.uploaded)), dict.fromkeys(self.lock.packages))

    def build(self, pin: Pin) -> Path:
        """The wheel, which lasts as long as `scratch`."""
        assert pin.source
        directory = self.scratch / pin.name
        directory.mkdir()
        url = self._at_hand(pin, directory)
        if pin.source.is_a_wheel:
            return local_path(url)
        options = [f"--python={self.request.python.path}", *uv.source_options(self.request.project.build)]
        options += self._date_options(pin)
        # Where a build asks for jax, it gets this release. Only the stack's own wheel directory may have an old one.
        jax = [f"{each.name}=={each.version}" for each in self.lock.pins if is_part_of_jax(each.name)]
        environ = self.relay.uv_environ() | {"PYTHONDONTWRITEBYTECODE": "1", "JAX_PLATFORMS": "cpu"}
        environ["UV_FIND_LINKS"] = ",".join(filter(None, [environ.get("UV_FIND_LINKS"), self.tree.wheels.as_uri()]))
        environ["PYTHONPATH"] = ":".join(filter(None, [str(self._site_packages), self.shell.get("PYTHONPATH")]))
        try:
            wheel = uv.build_wheel(f"{pin.name} @ {url}", options, jax, environ, self._shell, directory)
        except uv.UvFailed as failure:
            raise self.relay.error or build_failure(pin.name, failure) from None
        check_links(self.catalog, wheel, self._toolkit, [self.beside_cache, Path(self._shell["CUDA_HOME"])])
        if pin.source.kind == DIRECTORY:
            check_nothing_private(local_path(pin.source.place), wheel)
        return wheel
