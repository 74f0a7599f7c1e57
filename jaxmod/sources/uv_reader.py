"""Having uv read what a project asks for. Only this file and uv.py know uv."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from packaging.requirements import Requirement

from jaxmod.base.files import parse_toml
from jaxmod.base.installed import write_stub
from jaxmod.sources.uv import Caller, emitted_options, lines_in, output_of, run_uv


class RequirementsFile(NamedTuple):
    requirements: list[str]
    constraints: list[str]
    editable: list[str]
    """By name."""
    options: dict[str, list[str]]
    """The indexes and directories that it names, by the names of pip's options."""


def _url_in(row: Mapping[str, Any], directory: Path) -> str:
    if path := row.get("path") or row.get("directory") or row.get("editable"):
        return Path(directory, path).as_uri()
    url, settings = row.get("url", ""), dict(row)
    if "git" in row:
        parts = urlsplit(row["git"])
        settings = dict(parse_qsl(parts.query))
        reference = settings.get("rev") or settings.get("tag") or settings.get("branch")
        url = "git+" + parts._replace(query="", fragment="").geturl() + (f"@{reference}" if reference else "")
    return str(url + (f"#subdirectory={settings['subdirectory']}" if "subdirectory" in settings else ""))


def _requirement_in(row: Mapping[str, Any], directory: Path) -> str:
    text = row["name"] + (f"[{','.join(row['extras'])}]" if "extras" in row else "")
    url = _url_in(row, directory)
    text += f" @ {url}" if url else row.get("specifier", "")
    return str(text + (f" ; {row['marker']}" if "marker" in row else ""))


class RequirementsReader:
    """uv reads a requirements file as pip does, but no one command of its prints all that the file says.

    Each method has uv read the file for a command that does print a part. They work in `scratch` and install nothing
    else. `directory` is where relative paths start.
    """

    def __init__(self, path: Path, directory: Path, scratch: Path, variables: Mapping[str, str]) -> None:
        self._path, self._directory, self._scratch, self._variables = path, directory, scratch, variables

    def _run(self, arguments: Sequence[str | Path], environ: Mapping[str, str] | None = None) -> str:
        command, environ = [*arguments, f"--python={sys.executable}"], {**self._variables, **(environ or {})}
        return output_of(run_uv(command, self._scratch / "cache", environ=environ, caller=Caller(cwd=self._directory)))

    def names(self, environ: Mapping[str, str] | None) -> list[str]:
        """A path or URL with no name may have to be fetched for it. With no `environ`, uv stays offline."""
        project = lines_in(self._scratch / "pyproject.toml", ["[project]", "name = 'jaxmod-reader'", "version = '0'"])
        options = ["--frozen", "--raw", "--no-workspace", *([] if environ else ["--offline"])]
        self._run(["add", f"--project={self._scratch}", f"--requirements={self._path}", *options], environ)
        dependencies = parse_toml(project.read_text(encoding="utf-8"))["project"].get("dependencies", [])
        return [Requirement(text).name for text in dependencies]

    def read(self, names: Sequence[str]) -> RequirementsFile:
        """The receipt of a tool lists each requirement and constraint, also those that were excluded."""
        leave_out = ["--offline", f"--excludes={lines_in(self._scratch / 'names.txt', names)}"]
        tool = write_stub(self._scratch, "jaxmod-reader", "0", entry_points="[console_scripts]\nreader = none:none")
        places = {"UV_TOOL_DIR": f"{self._scratch}/tools", "UV_TOOL_BIN_DIR": f"{self._scratch}/bin"}
        self._run(["tool", "install", tool, f"--with-requirements={self._path}", *leave_out], places)
        receipt = parse_toml((self._scratch / "tools/jaxmod-reader/uv-receipt.toml").read_text(encoding="utf-8"))
        rows = [row for row in receipt["tool"]["requirements"] if row["name"] != "jaxmod-reader"]
        constraints = receipt["tool"].get("constraints", [])
        emit = ["--emit-index-url", "--emit-find-links", "--no-header"]
        return RequirementsFile(
            requirements=[_requirement_in(row, self._directory) for row in rows],
            constraints=[_requirement_in(row, self._directory) for row in constraints],
            editable=[row["name"] for row in rows if "editable" in row],
            options=emitted_options(self._run(["pip", "compile", self._path, *leave_out, *emit])),
        )
