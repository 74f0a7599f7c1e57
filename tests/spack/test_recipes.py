"""The generated recipes, and the commands that write them. None of this needs Spack."""

import ast
import copy
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxmod.catalog import Catalog
from jaxmod.errors import JaxmodError
from jaxmod.sources.config import configured_sources
from jaxmod.spack.generate import drift, plan_repos
from jaxmod.spack.recipes import MARK
from jaxmod.spack.selection import shipped_releases
from jaxmod.spack.syntax import inside, outside
from jaxmod.spack.wheel_lists import RecordedWheels, path_of
from jaxmod.versions import Range, Version
from support.command import jaxmod, jaxmod_json

REPOS = Path(__file__).parents[2] / "spack_repo"
JAXLIB = "jaxmod/packages/py_jaxlib/package.py"


def no_index():
    raise AssertionError("The catalog has changed since the wheels were recorded. Run `jaxmod spack generate`.")


def edited(catalog):
    return Catalog({name: copy.deepcopy(catalog.tables[name]) for name in ("releases", "cuda", "gpus", "issues")})


def resources(text):
    pattern = r'resource\(name="[^"]+", when="([^"]+)", url=wheel_url\("[^"]+/([^"/]+)"\), sha256="[0-9a-f]{64}"'
    found = re.findall(pattern, text)
    assert len(found) == text.count("resource(")
    return found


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


def test_the_shipped_releases_are_the_last_of_each_series(catalog):
    shipped = list(map(str, shipped_releases(catalog)))
    assert shipped[:6] == ["0.4.28", "0.4.31", "0.4.38", "0.5.3", "0.6.2", "0.7.2"]
    assert shipped[-1] == str(max(catalog.releases))


def test_each_platform_of_the_catalog_has_exactly_one_of_each_wheel(catalog):
    listed = resources((REPOS / JAXLIB).read_text())
    for version in shipped_releases(catalog):
        for build in catalog.releases[version].builds:
            variants = f" +cuda cuda_major={build.cuda_major}" if build.plugin else ""
            for arch, platform in build.platforms.items():
                when = f"@={build.jaxlib}{variants} target={arch}:"
                for python in platform.pythons:
                    series = python.replace("t", "+freethreading")
                    (wheel,) = [name for condition, name in listed if condition == f"{when} ^python@{series}"]
                    assert wheel.startswith(f"{(build.plugin or 'jaxlib').replace('-', '_')}-{build.jaxlib}-")
                    assert f"-cp{python.replace('.', '')}-manylinux" in wheel
                    assert wheel.endswith(f"{arch}.whl")
                assert sum(condition == when and "_pjrt-" in name for condition, name in listed) == bool(build.plugin)


def test_each_python_of_a_release_has_its_dependencies_on_both_cpus(catalog):
    selection = plan_repos(catalog, REPOS, sources=no_index).selection
    for release in selection.releases:
        for arch, platform in release.builds[0].platforms.items():
            for python in (name for name in platform.pythons if not name.endswith("t")):
                for name in ("numpy", "scipy", "ml-dtypes"):
                    having = [version for version, wheels in selection.chosen[name].items() if (arch, python) in wheels]
                    assert min(having) <= Version(release.period[name]), (release.jax, arch, python, name)


def test_the_repos_stand_alone():
    assert not list(REPOS.rglob("__init__.py"))
    for path in REPOS.rglob("*.py"):
        text = path.read_text()
        ast.parse(text, feature_version=(3, 6))
        assert not re.search(r"^\s*(from|import) jaxmod\b", text, re.MULTILINE), path
        assert text.startswith(MARK) == (path.name == "package.py"), path
        assert "://" not in text or path.name != "package.py"
        resources(text if path.name == "package.py" else "")
    assert "://" not in (REPOS / "wheels.json").read_text()


def test_the_entry_point_is_light_and_leaves_spack_s_configuration_alone():
    project = (REPOS.parent / "pyproject.toml").read_text()
    assert re.findall(r'entry-points\."(.*)"', project) == ["spack.extensions"]
    code = "import sys, jaxmod.spack as s; print(s.extension_path(), 'click' in sys.modules or 'yaml' in sys.modules)"
    folder, heavy = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert Path(folder, "jaxmod/cmd/jaxmod.py").exists()
    assert heavy == "False"


def spack_admits(text, version):
    """Spack's reading of `@a:b,c:`: each end also stands for every version that begins with it."""
    ends = [part.split(":") for part in text.removeprefix("@").split(",")]
    return any(
        (not low or version >= Version(low)) and (not high or version[: len(Version(high))] <= Version(high))
        for low, high in ends
    )


def versions(shortest, longest):
    return st.lists(st.integers(0, 3), min_size=shortest, max_size=longest).filter(any).map(lambda x: Version.of(*x))


@given(st.none() | versions(1, 3), st.none() | versions(1, 3), versions(4, 4))
def test_a_range_means_the_same_to_spack(low, high, version):
    allowed = Range(low, high)
    if low or high:
        assert spack_admits(inside(allowed), version) == allowed.admits(version)
        assert spack_admits(outside(allowed), version) != allowed.admits(version)


def test_a_mirror_s_own_layout_is_not_written_into_recipes():
    name = "ml_dtypes-0.4.0-cp311-cp311-manylinux2014_x86_64.whl"
    (wheel,) = RecordedWheels({"wheels": {f"https://mirror.invalid/+f/abc/{name}": "0" * 64}}).wheels("ml-dtypes")
    assert path_of(wheel) == f"cp311/m/ml-dtypes/{name}"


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
    jaxmod("spack", "generate", "--output", folder)
    assert own.read_text() == "# ours\n"
    assert not stale.parent.exists()


@pytest.mark.parametrize(
    ("release", "said"),
    [("0.4.32", "withdrawn"), ("0.3.15", "older than the CUDA plugin"), ("0.4.99", "nearest"), ("0.4.35", "no Linux")],
)
def test_a_release_that_cannot_be_added_changes_nothing(folder, index, release, said):
    assert said in jaxmod("spack", "generate", release, "--output", folder, status=2).stderr
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    "record",
    [{}, {"releases": ["x"]}, {"releases": {"x": ""}}, {"wheels": {"a": "b"}}, {"metadata": {"a": 1}}, {"format": 2}],
)
def test_a_damaged_record_is_named(catalog, folder, record):
    whole = {"format": 1, "releases": {}, "metadata": {}, "wheels": {}} if record else {"format": 1}
    (folder / "wheels.json").write_text(json.dumps(whole | record))
    with pytest.raises(JaxmodError, match=r"wheels\.json"):
        plan_repos(catalog, folder, sources=no_index)


@pytest.mark.real
def test_any_other_release_can_be_added(catalog, folder):
    """0.4.37 reuses the jaxlib before it, and 0.4.25 has CUDA 11 and needs NumPy 1."""
    added = [Version("0.4.25"), Version("0.4.37")]
    repos = plan_repos(catalog, folder, added, sources=configured_sources)
    jax = repos.files["jaxmod/packages/py_jax/package.py"]
    assert 'depends_on("py-jaxlib@=0.4.36", when="@=0.4.37"' in jax
    assert 'depends_on("py-numpy@1.22:1.26", when="@=0.4.25' in jax
    assert 'version("8.9.6.50"' in repos.files["jaxmod/packages/nvidia_cudnn_cu11/package.py"]
    digests = re.findall(r'return "\w+"', (REPOS / JAXLIB).read_text())
    assert all(digest in repos.files[JAXLIB] for digest in digests), "what is installed must keep its hash"
    (folder / "wheels.json").write_text(repos.files["wheels.json"])
    assert plan_repos(catalog, folder, sources=no_index).files == repos.files
