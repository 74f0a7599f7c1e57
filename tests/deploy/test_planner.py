"""`install`, its dry run and a site.yaml with one stack all get their steps from one planner."""

import random

import pytest

from jaxmod import api
from jaxmod.base.files import remove_directory
from support.command import jaxmod, jaxmod_json
from support.files import delete, overwrite
from support.sites import SiteFile

A = "jax/0.6.2-cpu"


def _damage(how, outcome):
    if how == "file":
        overwrite(next(outcome.prefix.rglob("jax/numpy.py")), b"raise SystemError")
    elif how == "prefix":
        remove_directory(outcome.prefix)
    elif how == "receipt":
        delete(outcome.prefix / "receipt.json")
    elif how == "modulefile":
        (outcome.modulepath / f"{A}.lua").unlink()


@pytest.mark.usefixtures("system_python")
@pytest.mark.long
@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (2, 3))])
def test_all_three_plan_the_same_action_and_prefix(index, folder, seed):
    chance, site, root = random.Random(seed), SiteFile(folder / "site"), folder / "installed"
    wanted, actions = {"packages": "flax", "gpu": "A100", "python": "/usr/bin/python3"}, []
    done = []
    damages = chance.sample(["file", "prefix", "receipt", "modulefile"], 2)
    for event in ["nothing", *chance.sample(["nothing", "packages", "packages", "gpu", *damages], 6)]:
        if event == "packages":
            wanted["packages"] = "optax" if wanted["packages"] == "flax" else "flax"
        elif event == "gpu":
            wanted["gpu"] = "V100"
        stack = f"{{name: {A}, with: {wanted['packages']}, python: {wanted['python']}}}"
        site.write(stack, more=f"nodes: {{n: {{gpu: {wanted['gpu']}}}}}")
        if event in damages:
            for outcome in done:
                _damage(event, outcome)
        planned = [api.install(A, dry_run=True, root=root, **wanted), *api.plan_site(site.path)]
        done = [api.install(A, root=root, **wanted), *api.apply_site(site.path)]
        assert len({(each.action, each.prefix.name) for each in (*planned, *done)}) == 1, (event, planned, done)
        actions.append(done[0].action)
    assert set(actions) == {"install", "replace", "update", "keep"}


@pytest.mark.long
def test_a_dry_run_of_a_rebuild_shows_the_new_prefix(index, folder):
    command = ["install", A, "--root", folder]
    old = jaxmod_json(*command)["prefix"]
    assert "It is installed already" in jaxmod(*command, "--dry-run").stdout
    assert "It is installed already" not in jaxmod(*command, "--dry-run", "--rebuild").stdout
    planned = jaxmod_json(*command, "--dry-run", "--rebuild")
    assert (planned["changed"], planned["action"]) == (True, "replace")
    assert jaxmod_json(*command, "--rebuild")["prefix"] == planned["prefix"] != old


@pytest.mark.long
def test_a_site_that_takes_over_an_installed_stack_says_what_it_drops(index, folder):
    site = SiteFile(folder).write(A)
    jaxmod("install", A, "--with", "flax", "--root", site.root)
    for command in ("plan", "apply"):
        assert "has flax, but the new build will not" in site.run(command).stderr


@pytest.mark.long
def test_a_node_class_means_the_same_to_every_command(index, folder, tmp_path):
    site = SiteFile(folder).write(
        f"{{name: {A}, nodes: A100}}", more="nodes: {a100: {gpu: A100, slurm: {partition: p}}}"
    )
    site.run("apply")
    for name in ("sbatch", "squeue"):
        (tmp_path / name).write_text('#!/bin/sh\necho "refused $*" >&2; exit 1')
        (tmp_path / name).chmod(0o755)
    env = {"JAXMOD_ROOT": str(site.root), "PATH": f"{tmp_path}:{site.prefix(A)}/bin:/usr/bin:/bin"}
    for command, shown in [
        (["query", A], "For A100"),
        (["doctor"], "GPU: A100"),
        (["export", A, "--format=sbatch"], "--partition=p"),
        (["verify", A, "--slurm"], "--partition=p"),
    ]:
        for spelling in ("a100", "A100"):
            assert shown in jaxmod(*command, "--node", spelling, env=env, status=None).stdout, command
        error = jaxmod(*command, "--node", "a10", env=env, status=2).stderr
        assert "There is no node class 'a10'.\nDid you mean a100?" in error
