"""Modules that are loaded after a stack, in the real module systems."""

import pytest

from jaxmod.base.files import UNLOCKED, write_file
from jaxmod.publish.notices import publish_notices
from jaxmod.tree.entries import Options
from jaxmod.tree.index import read_index
from jaxmod.tree.layout import Layout
from jaxmod.tree.root import Tree
from support.shells import users_part
from support.trees import publish_described

SITE_HOOK = 'require("Hook").register("load", function(t) LmodMessage("site saw " .. t.modFullName) end)'


@pytest.fixture
def stack(folder):
    tree = Tree(folder)
    Layout.of(tree)._replace(conflict=("oldjax",)).save(UNLOCKED)
    for name in ("Python/3", "oldjax/1", "oldjax-tools/1"):
        write_file(folder / "site" / name, f"#%Module\nprepend-path PATH /{name}/bin\n")
    write_file(folder / "SitePackage.lua", SITE_HOOK)
    (entry,) = publish_described(folder, "jax/0.6.2-cpu", options=Options(depends_on=("Python/3",)))
    publish_notices(tree, read_index(tree), UNLOCKED)
    return entry


@pytest.mark.parametrize("loads", ["module load jax; module load Python/3", "module load jax Python"])
def test_the_stack_stays_in_front_of_its_python_module(modules, stack, folder, loads):
    script = [f"module use {folder}/site {folder}/modules", "snapshot", loads, "snapshot", "module purge", "snapshot"]
    before, both, after = modules.run(*script, env={"LMOD_PACKAGE_PATH": "/site"}).snapshots
    assert both["PATH"].split(":")[:2] == [f"{stack.prefix}/bin", "/Python/3/bin"]
    assert (users_part(after), after["LMOD_PACKAGE_PATH"]) == (users_part(before), "/site")


@pytest.mark.parametrize("loads", ["module load jax; module load oldjax", "module load jax oldjax/1"])
def test_a_conflict_holds_both_ways_and_the_sites_hook_still_runs(modules, stack, folder, loads):
    script = [f"module use {folder}/site {folder}/modules", loads, "snapshot", "module load jax"]
    script += ["module load oldjax-tools", "snapshot", "module swap jax oldjax", "snapshot"]
    session = modules.run(*script, env={"LMOD_PACKAGE_PATH": str(folder)}, check=False)
    refused, beside, swapped = (each.get("LOADEDMODULES", "").split(":") for each in session.snapshots)
    assert "oldjax/1" not in refused
    assert {stack.name, "oldjax-tools/1"} <= set(beside)
    assert ("oldjax/1" in swapped, stack.name in swapped) == (True, False)
    assert session.stderr.count("site saw oldjax-tools/1") == (modules.name == "lmod")
