"""Putting `startup` into a prefix."""

from __future__ import annotations

from pathlib import Path

from jaxmod import startup
from jaxmod.errors import JaxmodError
from jaxmod.files import write_file
from jaxmod.process import MINUTE, run
from jaxmod.pythons import Interpreter
from jaxmod.text import last_line

JOBS = ("cuda", "node")
"""The files of `startup`. A receipt lists those that its prefix has."""


def add_startup(site_packages: Path, python: Interpreter) -> None:
    package = site_packages / "_jaxmod_startup"
    for name in ("__init__", *JOBS):
        write_file(package / f"{name}.py", Path(startup.__file__).with_name(f"{name}.py").read_bytes())
    write_file(site_packages / "_jaxmod_startup.pth", "import _jaxmod_startup; _jaxmod_startup.install()\n")
    # The prefix will be read-only, and every start of Python imports this.
    done = run([python.path, "-I", "-S", "-B", "-m", "compileall", "-q", package], MINUTE, environ=python.environ())
    if done.returncode:
        raise JaxmodError(f"{python.path} cannot compile {package}: {last_line(done.stderr or done.stdout)}")
