"""The cut-off, the choice of JAX, and what a failed lock says. jax 0.6.2's cut-off is 2025-07-17."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxmod.resolve.solver import fewest
from support.command import jaxmod, jaxmod_json
from support.index import Index


@given(st.sets(st.integers(0, 40)), st.lists(st.sets(st.integers(0, 40), max_size=3), max_size=4))
def test_fewest_keeps_enough_and_nothing_that_could_go(more, alternatives):
    alternatives = [each for each in alternatives if each]
    items = sorted(more.union(*alternatives))

    def is_enough(some):
        return all(each & set(some) for each in alternatives)

    kept = fewest(items, is_enough)
    assert is_enough(kept)
    assert not any(is_enough(set(kept) - {item}) for item in kept)


@pytest.fixture
def later(index):
    for month in range(1, 7):
        index.add("net", f"0.{month + 1}.0", requires=[f"helper>={month}", "rich", "jax"], date=f"2026-0{month}-01")
        index.add("helper", f"{month}.0", date=f"2026-0{month}-01")
    index.add("rich", "1.0")
    index.add("rich", "2.0", date="2026-01-01")
    index.add("numpy", "2.4.0", date="2026-01-01")


@pytest.mark.parametrize("stated", ["net==0.4.0", "net>=0.4"])
def test_what_is_stated_passes_the_cutoff_with_what_it_needs_and_no_more(later, plan, stated):
    packages = plan(stated).packages
    assert [packages[name] for name in ("net", "helper", "rich", "numpy")] == ["0.4.0", "3.0", "1.0", "1.26.0"]


def test_published_before_moves_the_cutoff_but_not_for_jax(later, plan, error):
    assert plan("net", published_before="2026-03-01").packages["net"] == "0.3.0"
    packages = plan("net", published_before="none").packages
    assert [packages[name] for name in ("net", "rich", "numpy")] == ["0.7.0", "2.0", "1.26.0"]
    assert "is not a date" in error("net", published_before="2026-02-30")


def test_numpy_moves_only_if_it_is_named(later, index, plan, error):
    index.add("eager", "1.0", requires=["numpy>=2.4"])
    said = error("eager", "optax")
    assert "eager needs a newer version than the numpy 2.3.1 of JAX 0.6.2" in said
    (advice,) = re.findall(r"--with '(.+?)'", said)
    assert plan("eager", advice).packages["numpy"] == "2.4.0"


def test_a_package_that_is_younger_than_this_jax_gets_its_newest_release(later, plan):
    assert plan("helper").packages["helper"] == "6.0"


def test_a_fall_back_is_mended_or_named(index, plan, warnings):
    index.add("netket", "1.0", requires=["jax"], date="2023-01-01")
    index.add("netket", "2.0", requires=["jax<0.6"], date="2025-05-01")
    assert plan("netket").packages["netket"] == "1.0"
    (warning,) = warnings.said
    assert "netket is held back at 1.0, from 2023-01-01" in warning
    assert "The newest netket, 2.0, works with JAX 0.5.3." in warning
    index.add("netket", "3.0", requires=["jax>=0.6"], date="2025-09-01")
    index.add("netket", "4.0", requires=["jax>=0.6"], date="2026-09-01")
    assert plan("netket").packages["netket"] == "3.0"
    assert warnings.said == [warning]


@pytest.mark.long
def test_the_packages_choose_the_jax(index, plan):
    index.add("fold", "0.1", requires=["jax"], date="2021-01-01")
    index.add("fold", "1.0", requires=["inner"], date="2025-05-01")
    index.add("inner", "1.0", requires=["jax<0.6.2"])
    done = plan("fold", "jax[cpu]", name="jax")
    assert (done.name, done.packages["fold"]) == ("jax/0.6.1-cpu", "1.0")


@pytest.mark.long
def test_a_query_lists_what_suits_published_modules_first(index, folder):
    index.add("fold", "1.0", requires=["jax>=0.6"])
    for name, *options in (["jax/0.6.2-cpu"], ["jax/0.6.1-cpu", "--with=fold"], ["jax/0.5.3-cpu"]):
        jaxmod("install", name, *options, "--root", folder)
    (folder / "r.txt").write_text("fold\njax>=0.5.3,<=0.6.2")
    command = ["query", "-r", folder / "r.txt", "--root", folder, "--python", "3.11"]
    found = [(stack["name"], stack["suits"]) for stack in jaxmod_json(*command)["stacks"]]
    assert found[:2] == [("jax/0.6.1-cpu", "has them"), ("jax/0.6.2-cpu", "in a venv")]
    assert set(found[2:]) == {("jax/0.6.2-cuda12", "to install"), ("jax/0.6.1-cuda12", "to install")}
    assert "module load jax/0.6.1-cpu" in jaxmod(*command).stdout
    (folder / "r.txt").write_text("fold\njax==0.5.3")
    assert "No stack suits" in jaxmod(*command, status=1).stderr


@pytest.mark.long
@pytest.mark.parametrize(
    ("packages", "words"),
    [
        (["left", "right", "flax"], ["left and right conflict", "needs shared>=2", "Loosen one"]),
        (["old", "flax"], ["old cannot be installed with JAX 0.6.2", "needs jax<0.6", "Use JAX 0.5.3"]),
        (["flx", "optax"], ["No index has flx.", "Check the name"]),
        (["orphan"], ["No index has lost, which orphan needs"]),
        (["flax==7"], ["No release meets flax==7", "the newest is 0.1.0"]),
        (["native"], ["cannot be installed for Python", "--python 3.12"]),
    ],
)
def test_a_failed_lock_says_what_conflicts_and_what_helps(index, error, packages, words):
    index.add("left", "1.0", requires=["shared<2"])
    index.add("right", "1.0", requires=["shared>=2"], date="2026-01-01")
    index.add("shared", "1.0")
    index.add("shared", "2.0")
    index.add("old", "1.0", requires=["jax<0.6"])
    index.add("orphan", "1.0", requires=["lost"])
    index.add("native", "1.0", tag="cp312-cp312-manylinux_2_17_x86_64")
    said = error(*packages, python="3.11")
    assert [word for word in words if word not in said] == []
    assert not re.search(r"exclude-newer|--no-b|python-version|cut-off|published|we can conclude", said)
    assert "flax" not in said or len(packages) == 1


def test_on_a_mirror_without_dates_a_stated_numpy_passes_its_cap(folder):
    mirror = Index(dates=False).add_jax("0.6.2")
    mirror.add("numpy", "2.4.0")
    done = jaxmod_json("install", "jax/0.6.2-cpu", "--with=numpy>=2.4", "--dry-run", "--root", folder, env=mirror.env)
    assert done["packages"]["numpy"] == "2.4.0"
    mirror.close()


def test_a_wheel_of_jax_that_was_uploaded_again_later_is_taken(index, plan):
    index.projects["jaxlib"]["jaxlib-0.6.2-py3-none-any.whl"]["upload-time"] = "2026-03-01T00:00:00Z"
    assert plan().packages["jaxlib"] == "0.6.2"


def test_a_stated_numpy_is_not_blamed_for_another_conflict(later, index, error):
    index.add("old", "1.0", requires=["jax<0.6"])
    assert "old cannot be installed with JAX 0.6.2" in error("numpy>=2.4", "old")
