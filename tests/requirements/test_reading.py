"""Requirements as people write and save them."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxmod.base.errors import JaxmodError
from jaxmod.base.files import write_file
from jaxmod.requirements.project import Project, portable, typed_requirement
from jaxmod.requirements.reading import read_requirements
from jaxmod.sources.settings import configured_sources
from support.command import jaxmod, jaxmod_json
from support.index import Index
from support.sites import SiteFile

CLEAN = "flax==0.1.0\njax[cpu]==0.6.1\nnumpy>=1\nnumpy<2\noptax\n"
PYPROJECT = """
[project]
name = "My_Model"
requires-python = ">=3.10"
dependencies = ["jax[cuda12]==0.4.30", "flax>=0.8", "tools", "pywin32; sys_platform == 'win32'"]
[project.optional-dependencies]
train = ["optax", "my-model[log]"]
log = ["rich", "my-model[train]"]
docs = ["sphinx"]
[tool.uv.sources]
tools = {git = "https://example.org/tools.git", tag = "v1"}
"""


@pytest.fixture
def read(catalog, folder):
    def files(*names, texts=()):
        return read_requirements(catalog, Project(tuple(texts)), names, configured_sources, folder)

    return files


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        b"# ours\n\nOptax  # why\n-r sub dir/more.txt\nnumpy >= 1\nFlax == 0.1.0\nnumpy<2",
    ],
    ids=["windows", "utf-16", "includes"],
)
def test_a_file_as_it_is_saved_means_the_same_as_a_clean_one(read, folder, content):
    write_file(folder / "clean.txt", CLEAN)
    write_file(folder / "sub dir/more.txt", "jax[cpu] == 0.6.1\n")
    write_file(folder / "saved.txt", content)
    clean = read("clean.txt")
    assert clean.packages == ("flax==0.1.0", "numpy<2", "numpy>=1", "optax")
    assert clean.jax == ("jax[cpu]==0.6.1",)
    assert read("saved.txt") == clean


def test_constraints_and_cudas_wheels_add_nothing(read, folder):
    write_file(folder / "r.txt", "-c bounds.txt\nflax\nnvidia-cudnn-cu12==9.1.0.70\njax-cuda12-plugin==0.4.30")
    write_file(folder / "bounds.txt", "chex<0.1.87")
    project = read("r.txt")
    assert (project.packages, project.constraints) == (("flax",), ("chex<0.1.87", "nvidia-cudnn-cu12==9.1.0.70"))
    assert project.flavor("3.11", "x86_64") == "cuda12"
    assert project.objections("0.4.31", "0.4.31", "3.11", "x86_64") == ["jax-cuda12-plugin==0.4.30"]


def test_a_pyproject_with_extras(read, folder):
    write_file(folder / "pyproject.toml", PYPROJECT.encode("utf-8-sig"))
    project = read("pyproject.toml[train]")
    tools = "tools @ git+https://example.org/tools.git@v1"
    assert project.packages == ("flax>=0.8", "optax", 'pywin32; sys_platform == "win32"', "rich", tools)
    assert (project.jax, project.requires_python) == (("jax[cuda12]==0.4.30",), ">=3.10")


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("r.txt", "flax\nflax optax\n", "flax optax"),
        ("r.txt", "-r absent.txt", "absent.txt"),
        ("r.txt", "jax @ git+https://example.org/jax", "cannot come from a URL"),
        ("r.txt[gpu]", "flax", "has no extras"),
        ("pyproject.toml[gpu]", PYPROJECT, "Choose from train, log and docs"),
        ("pyproject.toml", "[project", "Cannot read"),
        ("pyproject.toml", "[tool.ruff]", "neither"),
        ("environment.yml", "name: x", "no list of `dependencies`"),
    ],
)
def test_a_bad_file_is_refused(read, folder, name, content, words):
    write_file(folder / name.partition("[")[0], content)
    with pytest.raises(JaxmodError, match=words):
        read(name)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("requirements.txt", "`-r requirements.txt`"),
        ("-r deps", "`-r deps`"),
        ("app/pyproject.toml[gpu]", "`-r app/pyproject.toml[gpu]`"),
        ("a @ git+https://ann:secret@example.org/a", "has a login"),
        ("git+https://secret@example.org/a", "has a login"),
        ("./absent", "There is no"),
    ],
)
def test_a_bad_package_is_refused(read, text, words):
    with pytest.raises(JaxmodError) as raised:
        read(texts=[text])
    assert words in str(raised.value)
    assert "secret" not in str(raised.value)


@given(
    st.sampled_from(["Flax", "dm_haiku", "a.b"]),
    st.sampled_from(["", "[x]", "[y, x]"]),
    st.sampled_from(["", "==1.0", " >= 1, <2", " @ ./project", " @ git+ssh://git@host/x@v1"]),
    st.sampled_from(["", " ; python_version < '3.12'"]),
)
def test_a_requirement_has_one_spelling_in_any_checkout(name, extras, where, marker):
    here, there = (typed_requirement(name + extras + where + marker, Path(top)) for top in ("/a b/c", "/d"))
    assert typed_requirement(here) == here
    assert portable(here) == portable(there)


def test_the_file_picks_the_release(plan, error, folder):
    write_file(folder / "r.txt", CLEAN + "absent; sys_platform == 'darwin'\njax==0.5.3; python_version < '3'")
    done = plan(name="jax", requirements=folder / "r.txt")
    assert (done.name, done.packages["flax"]) == ("jax/0.6.1-cpu", "0.1.0")
    assert "ask for jax==0.6.1, but jax/0.6.2-cpu is another release" in error(requirements=folder / "r.txt")
    assert "No release of JAX meets jax==0.4.99" in error("jax==0.4.99", name="jax")


@pytest.mark.long
def test_hashes_are_checked_also_once_the_stack_is_there(index, folder):
    right = index.projects["flax"]["flax-0.1.0-py3-none-any.whl"]["hashes"]["sha256"]
    command = ["install", "jax/0.6.2-cpu", "-r", folder / "r.txt", "--root", folder]
    write_file(folder / "r.txt", f"flax==0.1.0 \\\n  --hash=sha256:{'0' * 64} \\\n  --hash=sha256:{right}\n")
    jaxmod(*command)
    write_file(folder / "r.txt", f"flax==0.1.0 --hash=sha256:{'0' * 64}")
    assert "has a hash that the requirements list" in jaxmod(*command, status=2).stderr
    venv = ["venv", folder / "v", "--root", folder, "-r", folder / "r.txt"]
    write_file(folder / "r.txt", f"optax==0.1.0 --hash=sha256:{'0' * 64}")
    assert "Hash mismatch" in jaxmod(*venv, status=2).stderr


@pytest.mark.long
def test_a_site_follows_what_its_file_says_and_not_how(index, folder):
    other = Index()
    other.add("ours", "1.0")
    site = SiteFile(folder).write("{name: jax/0.6.2-cpu, requirements: apps/r.txt}")
    write_file(folder / "apps/r.txt", f"--extra-index-url {other.url}\n-c bounds.txt\nours\nflax")
    write_file(folder / "apps/bounds.txt", "flax<1")
    assert site.json("apply")["stacks"][0]["packages"]["ours"] == "1.0"
    write_file(folder / "apps/r.txt", "# again\nFlax\n-c bounds.txt\nours\n".encode("utf-16"))
    other.close()
    assert site.actions("apply", "--locked") == {"jax/0.6.2-cpu": "keep"}
    write_file(folder / "apps/bounds.txt", "")
    assert "is for other packages" in site.run("apply", "--locked", status=1).stderr
    (folder / "apps/r.txt").unlink()
    assert "site.yaml:4: There is no file" in site.run("apply", status=2).stderr
    assert jaxmod_json("query", "--installed", "ours", "--root", site.root)["stacks"]
