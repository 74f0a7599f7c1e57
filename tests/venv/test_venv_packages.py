"""What goes into a venv, and what happens to it when the venv moves."""

import json
import re
import subprocess

import pytest

from jaxmod.base.files import write_file
from jaxmod.sources import uv
from support.command import jaxmod, jaxmod_json
from support.projects import add_sdist, commit, project
from support.sites import stamps


def like_pip(venv, index, *pins):
    command = [uv.find_uv_bin(), "pip", "install", "--no-cache", "--no-deps", f"--python={venv}/bin/python", *pins]
    subprocess.run(command, check=True, capture_output=True)


@pytest.mark.long
def test_with_installs_the_version_that_fits_even_if_another_is_there(small, index, folder):
    index.add("haiku", "1.0", requires=["jax", "rich", "jmp<2"])
    index.add("haiku", "9.0", requires=["jax", "rich", "jmp"], date="2030-01-01")
    for name in ("rich", "jmp"):
        index.add(name, "1.0")
        index.add(name, "9.0", date="2030-01-01")
    jaxmod("venv", folder / "v")
    like_pip(folder / "v", index, "haiku", "rich", "jmp")
    assert jaxmod_json("venv", folder / "v", "--with=haiku")["packages"] == {
        "haiku": "1.0",
        "rich": "9.0",
        "jmp": "1.0",
    }
    assert jaxmod_json("venv", folder / "v", "--with=haiku>1")["packages"]["haiku"] == "9.0"


def test_the_stacks_packages_need_not_be_on_the_index(small, index, folder):
    index.add("app", "1.0", requires=["jax[cuda12]", "jaxlib", "numpy"])
    for name in ("jax", "jaxlib", "numpy"):
        del index.projects[name]
    assert jaxmod_json("venv", folder / "v", "--with=app")["packages"] == {"app": "1.0"}


@pytest.mark.long
def test_with_takes_what_pip_takes_and_export_gives_it_back(small, index, folder):
    add_sdist(index, project(folder / "ext", "ext", requires=["jax"]), "ext")
    tools = commit(project(folder / "tools", "tools"))
    project(folder / "model", "model", requires=[f"tools @ {tools}", "optax"])
    made = jaxmod_json("venv", "v", "--with=-e ./model", "--with=ext", cwd=folder)
    assert made["packages"].keys() == {"model", "tools", "ext", "optax"}
    lines = jaxmod("export", "--venv", folder / "v").stdout.splitlines()
    assert {"jax==0.6.2", "ext==1.0", "optax==0.1.0", f"-e {folder.as_uri()}/model"} <= set(lines)
    assert any(re.fullmatch(rf"tools @ {re.escape(tools)}@[0-9a-f]{{40}}", line) for line in lines)
    sbom = json.loads(jaxmod("export", "--venv", folder / "v", "--format=cyclonedx").stdout)
    assert {"jax", "optax"} <= {component["name"] for component in sbom["components"]}
    assert "optax==0.1.0" in jaxmod("export", "--venv", folder / "v", "--format=conda").stdout

    jaxmod("install", "jax/0.6.1-cpu")
    assert jaxmod_json("venv", folder / "v", "--stack=jax/0.6.1")["packages"] == made["packages"]


@pytest.mark.long
def test_a_file_picks_among_the_published_stacks(small, folder):
    jaxmod("install", "jax/0.5.3-cpu")
    write_file(folder / "r.txt", "jax==0.5.3\noptax")
    assert jaxmod_json("venv", folder / "v", "-r", folder / "r.txt")["stack"] == "jax/0.5.3-cpu"
    write_file(folder / "r.txt", "jax==0.6.1\noptax")
    assert "jaxmod install -r" in jaxmod("venv", folder / "w", "-r", folder / "r.txt", status=2).stderr


@pytest.mark.long
def test_a_move_chooses_anew_what_rests_on_jax_or_changes_nothing(small, index, folder, bash):
    def only_on(version):
        return {"haiku/__init__.py": f"import jax; assert jax.__version__ == {version!r}, 'no such name'"}

    index.add("dm-haiku", "1.0", only_on("0.5.3"), ["jax", "jmp"])
    index.add("jmp", "1.0", requires=["jax<0.6"])
    index.add("tqdm", "1.0")
    index.add("tqdm", "2.0", date="2025-06-01")
    jaxmod("install", "jax/0.5.3-cpu")
    jaxmod("venv", folder / "v", "--stack=jax/0.5.3", "--with=dm-haiku", "--with=tqdm")
    index.add("dm-haiku", "2.0", only_on("0.6.1"), ["jax"], date="2025-06-01")
    before = stamps(folder / "v")
    said = jaxmod("venv", folder / "v", "--stack=jax/0.6.2", status=1).stderr
    assert "`import haiku` fails: AssertionError: no such name" in said
    assert stamps(folder / "v") == before

    index.add("dm-haiku", "3.0", only_on("0.6.2"), ["jax"], date="2025-07-01")
    packages = jaxmod_json("venv", folder / "v", "--stack=jax/0.6.2")["packages"]
    assert (packages["dm-haiku"], packages["tqdm"]) == ("3.0", "1.0")
    bash("source v/bin/activate; python -c 'import haiku'", cwd=folder)

    jaxmod("venv", folder / "v", "--with=dm-haiku==3.0")
    jaxmod("venv", folder / "v", "--stack=jax/0.5.3", status=1)
    assert jaxmod_json("venv", folder / "v", "--stack=jax/0.5.3", "--with=dm-haiku")["packages"]["dm-haiku"] == "1.0"
