"""What only uv can say of a project, or of its own settings. Only this file and uv.py know uv."""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from packaging.requirements import Requirement

from jaxmod.base.files import parse_toml
from jaxmod.sources.uv import Caller, lines_in, output_of, run_uv

# Asks a build backend for a project's metadata (PEP 517), or else for the tools that it lacks.
_ASK_BACKEND = """
import importlib, json, os, pathlib, sys, zipfile
plan = json.load(sys.stdin)
sys.path[:] = [os.path.abspath(each) for each in plan["path"]] + sys.path[1:]
module, _, inside = plan["backend"].partition(":")
backend, out = importlib.import_module(module), plan["out"]
for name in filter(None, inside.split(".")):
    backend = getattr(backend, name)
needs = getattr(backend, "get_requires_for_build_wheel", list)() if plan["first"] else []
if set(needs) - {"wheel"}:
    pathlib.Path(out, "needs").write_text("\\n".join(needs))
elif hasattr(backend, "prepare_metadata_for_build_wheel"):
    backend.prepare_metadata_for_build_wheel(out)
else:
    zipfile.ZipFile(os.path.join(out, backend.build_wheel(out))).extractall(out)
"""
_OLD_SETUPTOOLS = "setuptools<81"
"""Old setup.py files import pkg_resources, which later releases lack."""


def public_index() -> str:
    """From uv's help, which is five times quicker than a command that looks for a Python."""
    return str(re.findall(r"default:\s+<(https://\S+)>", output_of(run_uv(["pip", "compile", "--help"], None)))[0])


def may_be_configured() -> bool:
    """Whether uv has any variable or file that could name an index."""
    directories = [os.environ.get("XDG_CONFIG_HOME"), "~/.config", *os.environ.get("XDG_CONFIG_DIRS", "").split(":")]
    files = [f"{directory}/uv/uv.toml" for directory in (*directories, "/etc/xdg", "/etc") if directory]
    has_a_file = any(os.path.exists(os.path.expanduser(file)) for file in files)
    return has_a_file or any(re.match(r"UV_.*(INDEX|LINKS|CONFIG_FILE)", name) for name in os.environ)


def as_uv_writes(lines: Sequence[str], environ: Mapping[str, str] | None = None) -> list[Requirement]:
    """Each with a name, and with uv's spelling of its marker. With no `environ`, uv stays offline."""
    with tempfile.TemporaryDirectory() as scratch:
        project = lines_in(Path(scratch, "pyproject.toml"), ["[project]", "name = 'jaxmod-reader'", "version = '0'"])
        command = ["add", f"--project={scratch}", f"--requirements={lines_in(Path(scratch, 'lines.txt'), lines)}"]
        command += ["--frozen", "--raw", "--no-workspace", f"--python={sys.executable}"]
        output_of(run_uv([*command, "--offline"] if environ is None else command, None, environ=environ))
        return list(map(Requirement, parse_toml(project.read_text(encoding="utf-8"))["project"]["dependencies"]))


def exported(directory: Path, options: Sequence[str]) -> list[str]:
    """The pins in a project's uv.lock, with their markers. `options` choose the extras and groups."""
    command = ["export", f"--project={directory}", "--frozen", "--offline", "--no-default-groups", "--no-emit-local"]
    return output_of(run_uv([*command, "--no-hashes", "--no-annotate", "--no-header", *options], None)).splitlines()


def computed_metadata(copy: Path, system: Mapping[str, list[str] | str], environ: Mapping[str, str]) -> str:
    """Run the build backend that `system`, a [build-system], names. It may write into `copy`."""
    tools = [*system.get("requires", [_OLD_SETUPTOOLS]), "wheel"]
    backend = system.get("build-backend", "setuptools.build_meta:__legacy__")
    # The version is of no interest, and the copy has no history to take it from.
    environ = {**environ, "SETUPTOOLS_SCM_PRETEND_VERSION": "0", "PDM_BUILD_SCM_VERSION": "0"}
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out")
        for first in (True, False):
            out.mkdir()
            plan = {"backend": backend, "path": system.get("backend-path", []), "out": str(out), "first": first}
            command = ["run", "--no-project", "--isolated", f"--python={sys.executable}"]
            command += [*(f"--with={tool}" for tool in tools), "python", "-c", _ASK_BACKEND]
            caller = Caller(cwd=copy)
            output_of(run_uv(command, Path(scratch, "cache"), stdin=json.dumps(plan), environ=environ, caller=caller))
            if not (out / "needs").exists():
                break
            tools += (out / "needs").read_text().splitlines()
            shutil.rmtree(out)
        return next(out.glob("*.dist-info/METADATA")).read_text(encoding="utf-8")
