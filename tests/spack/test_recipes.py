"""The generated recipes, and the commands that write them. None of this needs Spack."""

import ast
import copy
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from jaxmod.base.errors import JaxmodError
from jaxmod.base.files import shipped
from jaxmod.base.text import SILENT
from jaxmod.base.versions import Version
from jaxmod.catalog import Catalog, Release
from jaxmod.sources.settings import configured_sources
from jaxmod.spack.generate import DIRECTORY, drift, plan_repos, try_companions
from jaxmod.spack.recipe_text import MARK
from jaxmod.spack.selection import RecordedWheels, path_of, shipped_releases
from support.command import jaxmod, jaxmod_json

REPOS = Path(__file__).parents[2] / "spack_repo"
JAXLIB = "jaxmod/packages/py_jaxlib/package.py"


def no_index():
    raise AssertionError("The catalog has changed since the wheels were recorded. Run `jaxmod spack generate`.")


def edited(catalog):
    return Catalog({name: copy.deepcopy(catalog.tables[name]) for name in ("releases", "cuda", "gpus", "issues")})


def test_the_recipes_have_not_drifted_from_the_catalog(catalog):
    repos = plan_repos(catalog, REPOS, shipped_releases(catalog), sources=no_index)
    assert drift(repos, REPOS) == [], "Run `jaxmod spack generate`."


def test_a_changed_rule_is_drift(catalog):
    changed = edited(catalog)
    changed.tables["releases"]["releases"]["0.4.31"]["builds"]["cuda12"]["built_cudnn"] = "9.2.0"
    assert drift(plan_repos(changed, REPOS, sources=no_index), REPOS) == [REPOS / JAXLIB]


def test_a_changed_period_sends_the_generator_to_the_index(catalog):
    changed = edited(catalog)
    changed.tables["releases"]["releases"]["0.4.31"]["period"]["numpy"] = "2.1.1"
    with pytest.raises(AssertionError, match="catalog has changed"):
        plan_repos(changed, REPOS, sources=no_index)


def test_the_repos_stand_alone():
    assert not list(REPOS.rglob("__init__.py"))
    for path in REPOS.rglob("*.py"):
        text = path.read_text()
        ast.parse(text, feature_version=(3, 6))
        assert not re.search(r"^\s*(from|import) jaxmod\b", text, re.MULTILINE), path
        assert text.startswith(MARK) == (path.name == "package.py"), path
    for path in (*REPOS.glob("*/packages/*/*.*"), REPOS / "wheels.json"):
        assert "://" not in path.read_text(), path


def test_the_entry_point_is_light_and_leaves_spack_s_configuration_alone():
    project = (REPOS.parent / "pyproject.toml").read_text()
    assert re.findall(r'entry-points\."(.*)"', project) == ["spack.extensions"]
    code = "import sys, jaxmod.spack as s; print(s.extension_path(), 'click' in sys.modules or 'yaml' in sys.modules)"
    folder, heavy = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert Path(folder, "jaxmod/cmd/jaxmod.py").exists()
    assert heavy == "False"


def test_a_mirror_s_own_layout_is_not_written_into_recipes():
    name = "ml_dtypes-0.4.0-cp311-cp311-manylinux2014_x86_64.whl"
    (wheel,) = RecordedWheels({"wheels": {f"https://mirror.invalid/+f/abc/{name}": "0" * 64}}).wheels("ml-dtypes")
    assert path_of(wheel) == f"cp311/m/ml-dtypes/{name}"


@pytest.mark.long
def test_a_copy_needs_no_index_and_check_sees_an_edit(folder, index):
    assert jaxmod_json("spack", "generate", "--output", folder)["folder"] == str(folder / "spack_repo")
    assert (folder / "spack_repo/jaxmod/build_systems/wheels.py").exists()
    assert not index.requests
    jaxmod("spack", "generate", "--output", folder / "spack_repo", "--check")
    recipe = folder / "spack_repo" / JAXLIB
    recipe.write_text(recipe.read_text().replace('sha256="9', 'sha256="8'))
    assert f"{recipe} is out of date" in jaxmod("spack", "generate", "--output", folder, "--check", status=1).stdout
    jaxmod("spack", "generate", "--output", folder)
    assert recipe.read_text() == (REPOS / JAXLIB).read_text()


def test_a_site_s_own_recipes_are_left_alone(folder):
    own, clashing = (folder / f"spack_repo/jaxmod/packages/{name}/package.py" for name in ("py_mine", "py_jax"))
    for path in (own, clashing):
        path.parent.mkdir(parents=True)
        path.write_text("# ours\n")
    assert "was not written by jaxmod" in jaxmod("spack", "generate", "--output", folder, status=2).stderr
    assert clashing.read_text() == "# ours\n"
    clashing.write_text(MARK)
    stale = folder / "spack_repo/jaxmod/packages/nvidia_gone/package.py"
    stale.parent.mkdir()
    stale.write_text(MARK)
    stale.with_name("wheels.tsv").write_text(MARK)
    jaxmod("spack", "generate", "--output", folder)
    assert own.read_text() == "# ours\n"
    assert not stale.parent.exists()


@pytest.mark.parametrize(
    ("release", "said"),
    [("0.4.32", "withdrawn"), ("0.3.15", "older than the CUDA plugin"), ("0.4.99", "nearest")],
)
def test_a_release_that_cannot_be_added_changes_nothing(folder, index, release, said):
    assert said in jaxmod("spack", "generate", release, "--output", folder, status=2).stderr
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    "record",
    [
        {},
        {"releases": ["x"]},
        {"releases": {"x": ""}},
        {"wheels": {"a": "b"}},
        {"metadata": {"a": 1}},
        {"companions": {"0.9.1": {}}},
        {"format": 2},
    ],
)
def test_a_damaged_record_is_named(catalog, folder, record):
    whole = {"format": 1, "releases": {}, "metadata": {}, "wheels": {}} if record else {"format": 1}
    (folder / "wheels.json").write_text(json.dumps(whole | record))
    with pytest.raises(JaxmodError, match=r"wheels\.json"):
        plan_repos(catalog, folder, sources=no_index)


def test_the_recipes_of_the_first_release_keep_their_hashes():
    """Spack hashes a recipe's text without its directives, and of `wheels_digest` only the version's own."""
    text = (REPOS / JAXLIB).read_text()
    assert '@when("@=0.4.28")\n    def wheels_digest(self): return "26466f552234c61945f88411f026180f"' in text
    assert '@when("@=0.10.2")\n    def wheels_digest(self): return "23d839501d69f36ba7d4124fe3c6df8f"' in text


def test_a_directory_from_before_the_companions_is_brought_up_to_date(catalog, folder):
    record = json.loads((REPOS / "wheels.json").read_text())
    del record["companions"]
    record["releases"] = {"0.4.28": record["releases"]["0.4.28"]}
    (folder / "wheels.json").write_text(json.dumps(record))
    assert drift(plan_repos(catalog, folder, sources=no_index), REPOS) == []


@pytest.fixture
def unrecorded(folder, monkeypatch):
    """A copy of the shipped recipes from before jax 0.9.1."""
    record = json.loads((REPOS / "wheels.json").read_text())
    for table in ("releases", "companions"):
        del record[table]["0.9.1"]
    record["wheels"] = {
        path: text for path, text in record["wheels"].items() if not re.search(r"/jax\w*-0\.9\.1-", path)
    }
    shutil.copytree(REPOS, folder / "spack_repo")
    (folder / "spack_repo/wheels.json").write_text(json.dumps(record))
    monkeypatch.setattr(
        "jaxmod.spack.generate.shipped", lambda name: folder / name if name == DIRECTORY else shipped(name)
    )
    return folder / "spack_repo"


def test_a_release_that_the_index_lacks_is_named(catalog, unrecorded, index):
    with pytest.raises(JaxmodError, match=r"no Linux wheel of jax 0\.9\.1"):
        plan_repos(catalog, unrecorded, [Version("0.9.1")])


@pytest.mark.real
@pytest.mark.slow
def test_a_new_release_is_added_and_its_companions_are_found_by_running_them(catalog, unrecorded):
    repos = plan_repos(catalog, unrecorded, [Version("0.9.1")], companions=True)
    assert drift(repos, REPOS) == []


@pytest.mark.real
@pytest.mark.slow
def test_a_companion_that_fails_gives_way_to_its_next_version(catalog, monkeypatch):
    """JAX 0.6.0 broke dm-haiku 0.0.13, and 0.0.14 came some days after this cut-off."""
    monkeypatch.setattr(Release, "cutoff", "2025-04-18")
    ((_, matched),) = try_companions(catalog, [catalog.releases[Version("0.6.0")]], configured_sources(), SILENT)
    assert matched.versions["dm-haiku"] == "0.0.14"
