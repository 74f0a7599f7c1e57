"""A tree remembers its site, and a failed apply retires nothing."""

import json
import shutil

import pytest

from support.command import jaxmod_json
from support.formats import RELEASES, unpack
from support.shells import ModuleSystem
from support.sites import SiteFile

A, B = "jax/0.6.2-cpu", "jax/0.6.1-cpu"


def _age(root, days):
    path = root / "modules/.jaxmod.json"
    record = json.loads(path.read_text())
    record["retired"] = {name: when - days * 86400 for name, when in record["retired"].items()}
    path.write_text(json.dumps(record))


@pytest.mark.long
@pytest.mark.parametrize("fault", ["locking", "verification"])
def test_a_failed_upgrade_retires_nothing(index, folder, fault):
    index.add("ipykernel", "6.0")
    site = SiteFile(folder).write(f"{{name: {B}, kernel: true}}")
    site.run("apply")
    site.write(f"{{name: {A}, with: bad}}")
    if fault == "locking":
        assert site.actions("plan", status=2) == {A: "failed", B: "keep"}
    else:
        index.add("bad", "1.0", {"bad/__init__.py": "1 / 0"})
    assert site.actions(status=None) == {A: "failed", B: "keep"}
    session = ModuleSystem("lmod").run(f"module use {site.root}/modules", "module load jax", "snapshot")
    assert (session.snapshots[0]["LOADEDMODULES"], session.stderr) == (B, "")
    assert list(site.root.glob("share/jupyter/kernels/*/kernel.json"))
    assert site.write(A).actions() == {A: "install", B: "retire"}


@pytest.mark.long
def test_gc_with_only_a_root_goes_by_the_sites_keep_days(index, folder):
    site = SiteFile(folder)
    for stack in (A, f"{{name: {A}, with: flax}}"):
        site.write(stack, more="keep_days: 365").run("apply")
    for days, deleted in ((360, 0), (10, 1)):
        _age(site.root, days)
        assert len(jaxmod_json("site", "gc", "--root", site.root)["prefixes"]) == deleted


@pytest.mark.parametrize("release", RELEASES[:1])
def test_gc_does_not_guess_the_keep_days_of_an_old_tree(index, folder, release):
    unpack(release, folder)
    _age(folder / "tree", 4000)
    collected = jaxmod_json("site", "gc", "--root", folder / "tree")
    assert collected["prefixes"] == []
    assert all("no record of its keep_days" in reason for reason in collected["kept"].values())
    assert len(SiteFile(folder).json("gc")["prefixes"]) >= 2


@pytest.mark.long
@pytest.mark.parametrize("tree", ["new", *RELEASES])
def test_a_second_site_on_the_same_root_is_refused(index, folder, tree):
    first = SiteFile(folder)
    if tree == "new":
        first.write(f"{{name: {A}, with: flax}}").run("apply")
    else:
        unpack(tree, folder)
    stored = (first.root / "modules/.jaxmod.json").read_text()
    for number, stacks in enumerate([["jax/0.6.2-cpu-other"], [], [A, B]]):
        second = SiteFile(folder / f"second{number}").write(*stacks, more="keep_days: 0")
        for command in ("plan", "apply", "gc"):
            assert "belongs to another site" in second.run(command, "--root", first.root, status=2).stderr
    assert (first.root / "modules/.jaxmod.json").read_text() == stored
    second.write("jax/0.6.2-cpu-other")
    assert second.actions("apply", "--root", first.root, "--take-over")[A] == "retire"
    assert "belongs to another site" in first.run("apply", status=2).stderr


@pytest.mark.long
def test_a_checkout_that_moved_is_the_same_site(index, folder):
    root = ["--root", folder / "tree"]
    SiteFile(folder / "one").write(A).run("apply", *root)
    (folder / "one").rename(folder / "two")
    assert SiteFile(folder / "two").write(B).actions("apply", *root) == {B: "install", A: "retire"}
    # A clone in which the locks were never committed.
    (folder / "three").mkdir()
    shutil.copy(folder / "two/site.yaml", folder / "three")
    third = SiteFile(folder / "three")
    assert third.actions("apply", *root) == {B: "keep"}
    assert third.write(A).actions("apply", *root) == {A: "update", B: "retire"}
    assert SiteFile(folder / "two").actions("apply", *root) == {B: "update", A: "retire"}


@pytest.mark.long
@pytest.mark.parametrize("committed", ["locks and id", "locks only"])
def test_each_run_of_a_pipeline_has_a_fresh_checkout(index, folder, committed):
    repository = SiteFile(folder / "repository")
    for number, stack in enumerate([B, A]):
        repository.write(stack).run("lock")
        clone = shutil.copytree(folder / "repository", folder / f"clone{number}")
        if committed == "locks only":
            (clone / "site.locks/site-id").unlink()
        actions = SiteFile(clone).actions("apply", "--root", folder / "tree")
    assert actions == {A: "install", B: "retire"}
