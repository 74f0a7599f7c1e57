"""The pip commands that change an installation, written so that they run as they are printed."""

from __future__ import annotations

import configparser
import os
import shlex
from collections.abc import Iterable
from contextlib import suppress

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from jaxmod.diagnose.installation import Installation
from jaxmod.diagnose.origins import folders_in, inside
from jaxmod.files import read_text
from jaxmod.sources import uv
from jaxmod.sources.urls import local_path


def can_change(installation: Installation) -> bool:
    """Whether pip manages this environment, and this user has permission to change it."""
    if installation.stack_below:
        return not inside(installation.prefix, installation.stack_below.prefix)
    if installation.about.get("externally_managed") or not installation.from_wheels:
        return False
    jax = installation.distributions.get("jax")
    if jax is None:
        return os.access(installation.prefix, os.W_OK)
    on_pythonpath = any(inside(jax.folder, folder) for folder in folders_in(installation.environ, "PYTHONPATH"))
    return os.access(jax.folder, os.W_OK) and not on_pythonpath


def pip_command(installation: Installation, *arguments: str) -> str:
    """Empty where pip cannot change this environment. A venv with no pip, as uv makes them, gets uv's command."""
    if not can_change(installation):
        return ""
    action, *rest = arguments
    if "pip" in installation.distributions:
        unasked = ["-y"] if action == "uninstall" else []
        return shlex.join([installation.python, "-m", "pip", action, *unasked, *rest])
    return shlex.join(uv.users_command(action, installation.python, rest, installation.environ))


def _constraint_files(installation: Installation) -> Iterable[str]:
    variable = "PIP_CONSTRAINT" if "pip" in installation.distributions else "UV_CONSTRAINT"
    if variable in installation.environ:
        return installation.environ[variable].split()
    settings = configparser.RawConfigParser()
    with suppress(configparser.Error, ValueError):
        settings.read(installation.prefix / "pip.conf")
    for_all = settings.get("global", "constraint", fallback="")
    return settings.get("install", "constraint", fallback=for_all).split()


def constraints(installation: Installation) -> list[Requirement]:
    """The constraints that the user has configured for this environment's pip."""
    found = []
    for name in _constraint_files(installation):
        with suppress(OSError), open(local_path(name) if name.startswith("file:") else name, "rb") as stream:
            for line in read_text(stream).splitlines():
                with suppress(InvalidRequirement):
                    found.append(Requirement(line.partition("#")[0].strip()))
    for requirement in found:
        requirement.name = canonicalize_name(requirement.name)
    return found
