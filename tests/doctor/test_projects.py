"""`doctor` in a project's directory. The real uv manages the project, on an index of small wheels."""

import os
import subprocess
import sys

import pytest

from jaxmod.base.files import write_file
from jaxmod.doctor.installation import Distribution, Installation, Workspace, has_an_active_environment, workspace_above
from jaxmod.doctor.repairs import pip_commands
from jaxmod.in_venv import RECORD
from support.command import jaxmod, jaxmod_json

COMPUTES = """
from types import SimpleNamespace
lib = None
def jit(function): return lambda array: SimpleNamespace(block_until_ready=int)
def devices(): return [SimpleNamespace(platform="cpu")]
"""


@pytest.fixture
def typed(index, folder, stack_python, monkeypatch):
    """Runs lines in a subdirectory of a project."""
    files = {"jax/__init__.py": COMPUTES, "jax/numpy.py": "ones = tuple", "jax/version.py": "__version__ = '0.6.2'"}
    index.add("jax", "0.6.2", files)
    (folder / "p/src").mkdir(parents=True)
    monkeypatch.setenv("PATH", f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}")
    monkeypatch.setenv("UV_PYTHON", str(stack_python.path))
    monkeypatch.setenv("UV_CACHE_DIR", str(folder / "cache"))
    monkeypatch.setenv("UV_PROJECT_ENVIRONMENT", str(folder / "elsewhere"))

    def run(*lines):
        done = subprocess.run(["bash", "-ec", "\n".join(lines)], cwd=folder / "p/src", capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    return run


def declare(folder, *dependencies):
    text = f'[project]\nname = "p"\nversion = "1"\nrequires-python = ">=3.10"\ndependencies = {list(dependencies)}\n'
    write_file(folder / "p/pyproject.toml", text)


@pytest.mark.long
def test_the_cure_outlasts_uv_sync(typed, folder):
    def doctor(status):
        return jaxmod_json("doctor", cwd=folder / "p/src", status=status)

    declare(folder, "jax==0.6.2", "jaxlib==0.5.3")
    typed("uv lock")
    assert "`uv sync`" in jaxmod("doctor", cwd=folder / "p", status=2).stderr
    typed("uv sync")
    report = doctor(1)
    assert f"{folder}/elsewhere, the environment of the uv project in {folder}/p." in report["notes"][0]
    typed(*report["commands"], "uv sync")
    doctor(0)

    typed(f"uv pip install --python {folder}/elsewhere jaxlib==0.5.3")
    assert doctor(1)["commands"] == [f"uv sync --inexact --project={folder}/p"]


@pytest.mark.parametrize(
    ("files", "tool", "prefix"),
    [
        (["uv.lock", ".venv/bin/python"], "uv", ".venv"),
        (["uv.lock"], "uv", None),
        (["uv.lock", ".venv/bin/python", f".venv/{RECORD}"], "", ".venv"),
        (["poetry.lock", ".venv/bin/python"], "poetry", ".venv"),
        (["pixi.toml", ".pixi/envs/a/bin/python", ".pixi/envs/default/bin/python"], "pixi", ".pixi/envs/default"),
        (["requirements.txt", ".venv/bin/python"], "", ".venv"),
    ],
)
def test_the_environment_is_found_from_below(folder, files, tool, prefix):
    for name in (*files, "src/member/pyproject.toml"):
        write_file(folder / "p" / name, "")
    found = workspace_above(folder / "p/src/member", {"PATH": ""})
    assert found == (folder / "p", tool, prefix and folder / "p" / prefix)


def test_no_python_is_taken_from_a_directory_that_anybody_can_write(folder):
    for name in ("uv.lock", ".venv/bin/python", "mine/notes"):
        write_file(folder / "scratch" / name, "")
    (folder / "scratch").chmod(0o1777)
    assert workspace_above(folder / "scratch/mine", {}) is None


def test_condas_base_is_nobodys_choice():
    assert not has_an_active_environment({"CONDA_PREFIX": "/c", "CONDA_DEFAULT_ENV": "base"})
    assert has_an_active_environment({"CONDA_PREFIX": "/c/envs/a", "CONDA_DEFAULT_ENV": "a"})


def test_an_extra_does_not_bring_a_removed_plugin_back(folder, monkeypatch):
    declare(folder, "jax[cuda12,cuda13]")
    monkeypatch.chdir(folder / "p")
    copies = [Distribution("jax", "0.7.2", "/s", "uv"), Distribution("pip", "25", "/s", "uv")]
    installation = Installation("/v/python", {}, {}, copies, {}, Workspace(folder / "p", "uv", None))
    assert [each.text() for each in pip_commands(installation, ["jax-cuda13-plugin"])] == [
        "/v/python -m pip uninstall -y jax-cuda13-plugin",
        "uv remove --no-sync jax",
        "uv add 'jax[cuda12]==0.7.2'",
    ]
