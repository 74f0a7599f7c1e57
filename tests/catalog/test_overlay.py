"""A site's own additions to the catalog."""

import pytest

from jaxmod.catalog.store import DATA, read_releases, write_releases
from support.command import jaxmod, jaxmod_json

OVERLAY = """\
# Ours.
format: 1
gpus:
  8.9: {models: [Z9000 = Z9000D]}
  # It comes in May.
  4.0: {name: Imagined, models: [Z1], cuda: '>=99', source: our vendor}
issues:
  - id: our-fabric
    severity: incompatible
    when: {gpu: 8.9, jaxlib: '>=0.6'}
    component: numpy
    allowed: <2
    message: Our fabric's plugin needs NumPy 1
    source: our ticket 7
  - id: our-cudnn
    severity: degraded
    when: {gpu: 8.9}
    component: cudnn
    allowed: <9.5
    message: Convolutions are slow here
    source: our ticket 8
"""


def test_an_overlay_adds_gpus_and_known_issues(folder):
    check = ["check", "jax/0.4.38-cuda12", "--root", folder, "--gpu"]
    assert "not an NVIDIA GPU that jaxmod knows" in jaxmod(*check, "z9000d", status=2).stderr
    (folder / "catalog.yaml").write_text(OVERLAY)
    assert jaxmod_json(*check, "z9000d", "--cudnn", "9.4")["verdict"] == "ok"
    (reason,) = jaxmod_json(*check, "z9000d", "--cudnn", "9.6")["reasons"]
    assert (reason["id"], reason["severity"], reason["source"]) == ("our-cudnn", "degraded", "our ticket 8")
    assert jaxmod_json(*check, "L40", "--cudnn", "9.6")["verdict"] == "degraded"
    assert jaxmod_json(*check, "Z1", status=1)["verdict"] == "incompatible"


def test_an_overlay_pasted_from_a_web_page_means_the_same(folder):
    (folder / "catalog.yaml").write_text(OVERLAY.replace(" ", "\N{NO-BREAK SPACE}"), encoding="utf-8")
    answer = jaxmod_json("check", "jax/0.4.38-cuda12", "--root", folder, "--gpu", "z9000d", "--cudnn", "9.6")
    assert [reason["id"] for reason in answer["reasons"]] == ["our-cudnn"]


def test_a_lock_steers_around_an_overlays_issue(index, folder):
    index.add("numpy", "2.0.0")
    install = ["install", "jax/0.6.2-cpu", "--dry-run", "--root", folder]
    assert jaxmod_json(*install)["packages"]["numpy"] == "2.0.0"
    (folder / "catalog.yaml").write_text(OVERLAY.replace("gpu: 8.9, jaxlib", "jaxlib"))
    assert jaxmod_json(*install)["packages"]["numpy"] == "1.26.0"


def test_writing_releases_keeps_the_rest_of_the_file(folder):
    path, release = folder / "catalog.yaml", read_releases(DATA / "releases.yaml")["0.6.2"]
    path.write_text(OVERLAY)
    write_releases(path, {"9.0.0": release})
    with path.open("a") as stream:
        stream.write("# Later.\nreviewed: yes\n")
    write_releases(path, {"9.0.0": release, "9.1.0": release})
    assert path.read_text().startswith(OVERLAY)
    assert path.read_text().endswith("# Later.\nreviewed: yes\n")
    assert read_releases(path) == {"9.0.0": release, "9.1.0": release}


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("[Z9000 = Z9000D]", "Z9000", "must be a list"),
        ("name: Imagined, ", "", "lacks 'name'"),
        ("8.9: {", "89: {", "two numbers"),
        ("severity: degraded", "severity: bad", "issue 2 is wrong: `severity`"),
        ("allowed: <2", "allowed: old", "issue 1 is wrong: 'old' is not a version"),
        ("component: numpy", "component: jaxlib", "goes under `when`"),
        ("Convolutions are slow here", "", "issue 2 is wrong: `message`"),
    ],
)
def test_a_wrong_entry_is_blamed_on_its_file(folder, right, wrong, said):
    (folder / "catalog.yaml").write_text(OVERLAY.replace(right, wrong))
    error = jaxmod("query", "--root", folder, status=2).stderr
    assert f"{folder}/catalog.yaml is damaged" in error
    assert said in error
