import os
import shutil
from pathlib import Path

import pytest

from jaxmod.base.files import remove_directory
from jaxmod.sources.settings import configured_sources
from jaxmod.sources.uv import run_uv
from jaxmod.tree.receipt import read_receipt, site_packages_of
from support.command import jaxmod_json
from support.researcher import Researcher
from support.shells import ModuleSystem


class Plain:
    """An ordinary venv that jaxmod had no hand in, to be broken with real wheels."""

    def __init__(self, folder, receipt, cache):
        self.folder, self.python, self.cache = folder, str(folder / "bin" / "python"), cache
        self.site_packages = site_packages_of(folder, receipt.python)
        self._stack = receipt
        self.uv("venv", f"--python={receipt.python.path}", folder)

    def uv(self, *arguments):
        done = run_uv(arguments, self.cache, environ=configured_sources().uv_environ())
        assert done.returncode == 0, done.stderr

    def install(self, *arguments):
        self.uv("pip", "install", f"--python={self.python}", "--index-strategy=unsafe-best-match", *arguments)
        return self

    def with_the_stacks_wheels(self):
        """The same files that pip would give, as hard links: nothing may be changed in place."""
        ignored = shutil.ignore_patterns("_jaxmod*")
        shutil.copytree(
            self._stack.site_packages, self.site_packages, ignore=ignored, copy_function=os.link, dirs_exist_ok=True
        )
        for folder, _, _ in os.walk(self.site_packages):
            os.chmod(folder, 0o755)
        return self

    def doctor(self, *options, status=1, **more):
        return jaxmod_json("doctor", "--python", self.python, *options, status=status, **more)

    @property
    def activation(self):
        return f"source {self.folder}/bin/activate"


@pytest.fixture
def stack(real_stack):
    return read_receipt(Path(real_stack()["prefix"]))


@pytest.fixture(scope="session")
def beside_the_stacks(real_root):
    """On the file system of the real stacks, so that hard links work."""
    folder = real_root.with_name(f"{real_root.name}-plain-{os.getpid()}")
    folder.mkdir()
    yield folder
    remove_directory(folder)


@pytest.fixture
def plain(stack, beside_the_stacks):
    """`plain()` makes an empty venv."""
    made = []

    def make():
        made.append(Plain(beside_the_stacks / f"env{len(made)}", stack, beside_the_stacks / "cache"))
        return made[-1]

    yield make
    for each in made:
        remove_directory(each.folder)


@pytest.fixture(autouse=True)
def _no_venv_of_the_runner(monkeypatch):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_RUN_RECURSION_DEPTH"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def researcher(folder):
    return Researcher(folder, ModuleSystem("lmod"))
