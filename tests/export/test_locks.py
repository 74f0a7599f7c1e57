"""`export --format pylock` and `--format uv`, read back by jaxmod and by the real uv."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
import tomli_w
from packaging.pylock import Pylock

from jaxmod.base.files import parse_toml, write_file
from jaxmod.base.installed import installed_in
from jaxmod.sources.uv import find_uv_bin
from support.command import jaxmod, jaxmod_json
from support.index import Index
from support.projects import add_sdist, project


def uv(*arguments, cwd):
    done = subprocess.run([find_uv_bin(), *map(str, arguments), "--no-cache"], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def exported(*options, **more):
    text = jaxmod("export", "--format=pylock", *options, **more).stdout
    Pylock.from_dict(parse_toml(text))
    return text


@pytest.mark.long
def test_a_venv_comes_back_with_its_versions_its_stack_and_its_kernel(small, index, folder, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(folder / "jupyter"))
    index.add("inline", "1.0", {"inline/__init__.py": "import matplotlib"})
    index.add("ipykernel", "6.0", requires=["inline"])
    here = folder / "here"
    add_sdist(index, project(folder / "ext", "ext"), "ext")
    project(here / "model", "model")
    jaxmod("install", "jax/0.6.1-cpu")
    jaxmod("venv", "v", "--stack=jax/0.6.1-cpu", "--with=flax", "--with=ext", "--with=-e ./model", cwd=here)
    jaxmod("kernel", here / "v", "--name=mine", "--display-name=Mine")
    write_file(here / "pylock.toml", text := exported("--venv=v", cwd=here))
    assert str(folder) not in text
    before = installed_in(next(here.glob("v/lib/*/site-packages")))

    index.add("flax", "0.2.0", requires=["jax"])
    shutil.rmtree(here / "v")
    shutil.rmtree(folder / "jupyter")
    there = here.rename(folder / "there")
    again = jaxmod_json("venv", "w", "-r", "pylock.toml", cwd=there)
    assert (again["stack"], again["packages"]) == ("jax/0.6.1-cpu", before)
    kernel = json.loads((folder / "jupyter/kernels/mine/kernel.json").read_text())
    assert (kernel["display_name"], f"{there}/w/bin/python" in kernel["argv"]) == ("Mine", True)

    uv("venv", "plain", "--python", there / "w/bin/python", cwd=there)
    uv("pip", "sync", "--python=plain", "pylock.toml", cwd=there)
    assert installed_in(next(there.glob("plain/lib/*/site-packages"))).items() >= {*before.items(), ("jax", "0.6.1")}

    lacking = jaxmod("venv", "x", "-r", "pylock.toml", "--root", folder / "empty", cwd=there, status=2)
    assert "jaxmod install jax/0.6.1-cpu-lock -r FILE" in lacking.stderr


@pytest.mark.long
def test_a_stack_comes_back_and_no_secret_leaves(folder, monkeypatch):
    private = Index(login="me:hunter2", token="s3cr3tt0ken").add_jax("0.6.2")
    private.add("inline", "1.0", {"inline/__init__.py": "import matplotlib"})
    private.add("flax", "0.1.0", requires=["jax", "inline"])
    for name, value in private.env.items():
        monkeypatch.setenv(name, value)
    try:
        first = jaxmod_json("install", "jax/0.6.2-cpu", "--with=flax", "--root", folder / "a")
        write_file(folder / "pylock.toml", text := exported("--root", folder / "a"))
        assert not any(secret in text for secret in ("hunter2", "s3cr3tt0ken", str(folder)))
        private.add("flax", "0.2.0", requires=["jax"])
        second = jaxmod_json("install", "-r", folder / "pylock.toml", "--root", folder / "b")
    finally:
        private.close()
    packages = [json.loads(Path(each["prefix"], "receipt.json").read_text())["packages"] for each in (first, second)]
    assert (second["name"], packages[1]) == (first["name"], packages[0])


def test_a_uv_project_locks_a_cudnn_that_a_v100_can_run(index, catalog, folder, stack_python):
    index.add_cuda(catalog)
    for name, version in [("nvidia-cudnn-cu12", "9.10.2.21"), ("absl-py", "2.0")]:
        index.add(name, version)
    own = {"name": "p", "version": "1", "requires-python": ">=3.10", "dependencies": ["jax<0.7"]}
    write_file(folder / "pyproject.toml", tomli_w.dumps({"project": own}))
    lines = parse_toml(jaxmod("export", "--format=uv", "--gpu=V100", "--driver=550.54.15", cwd=folder).stdout)
    write_file(folder / "pyproject.toml", tomli_w.dumps(lines | {"project": own | lines["project"]}))
    uv("lock", "--python", stack_python.path, cwd=folder)
    locked = {each["name"]: each["version"] for each in parse_toml((folder / "uv.lock").read_text())["package"]}
    assert locked["jax"] == locked["jax-cuda12-plugin"] == "0.6.2"
    assert locked["nvidia-cudnn-cu12"].startswith("9.10.")
    assert "does not target V100" in jaxmod("export", "jax/0.10.2-cuda13", "--format=uv", "--gpu=V100", status=1).stderr
