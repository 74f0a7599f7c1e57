"""Modules and venvs, loaded and undone in every order, in real shells."""

import itertools
import random
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from jaxmod.base.files import UNLOCKED, write_file
from jaxmod.base.text import SILENT
from jaxmod.publish.modulefiles import publish, put_entry
from jaxmod.tree.entries import Options
from jaxmod.tree.index import read_index
from jaxmod.tree.root import Tree
from support.shells import ACTIVATE, SHELLS, ModuleSystem, users_part
from support.trees import describe
from support.venvs import write_scripts

STACKS = {"old": "jax/0.4.28-cuda12", "new": "jax/0.6.2-cuda12", "cpu": "jax/0.6.2-cpu", "mpi": "jax/0.6.1-cuda12"}
USERS = {"XLA_FLAGS": "--mine", "CUDA_ROOT": "/my/cuda", "LD_LIBRARY_PATH": "/my/lib", "CACHE": "/my/cache"}
ORDERS = [
    "load old, activate old, unload old, deactivate",
    "load old, activate old, deactivate, unload old",
    "activate old, load old, deactivate, unload old",
    "activate old, load old, purge, deactivate",
    "load old, activate cpu, unload old, deactivate",
    "load old, activate new, swap cpu, deactivate, purge",
    "load tool, activate old, purge, load tool, deactivate, unload tool",
    "activate mpi, load mpi, deactivate, unload mpi",
    "activate mpi, load old, activate new, deactivate, unload old",
    "load mpi, activate cpu, deactivate, unload mpi",
]


@pytest.fixture
def site(folder, catalog):
    """Each stack with a venv. `mpi` rests on a module of the site's, and `tool` has nothing to do with JAX."""
    tree = Tree(folder)
    index, entries = read_index(tree), {}
    for key, name in STACKS.items():
        options = Options(
            env={"CACHE": f"/cache/{key}", f"ONLY_{key}": "1", "XLA_FLAGS": f"--{key} --all"},
            depends_on=("mpi/1",) if key == "mpi" else (),
        )
        entry = describe(folder, name, options, catalog=catalog)
        entries[key] = entry = entry._replace(operations=[*entry.operations, ["append", "LD_LIBRARY_PATH", "/py"]])
        put_entry(index, entry)
        Path(entry.prefix).mkdir(parents=True)
        write_scripts(folder / key, entry.operations)
    publish(index, UNLOCKED, SILENT)
    for name in ("mpi", "tool"):
        lines = ["#%Module", f"prepend-path PATH /{name}/bin", f"prepend-path LD_LIBRARY_PATH /{name}/lib", ""]
        write_file(folder / "modules" / name / "1", "\n".join(lines))
    return entries


def command_for(step, folder, shell, loaded):
    verb, _, key = step.partition(" ")
    if verb == "activate":
        return f"source {folder}/{key}/bin/{ACTIVATE[shell]}"
    if verb == "swap":
        return f"module swap {STACKS[loaded]} {STACKS[key]}"
    return verb if verb == "deactivate" else f"module {verb} {STACKS.get(key, key)}"


class State(NamedTuple):
    loaded: str | None = None
    active: str | None = None
    """The venv whose stack is in effect."""
    can_deactivate: bool = False
    aside: str | None = None
    tool: bool = False

    def after(self, step):
        verb, _, key = step.partition(" ")
        if key == "tool":
            return self._replace(tool=verb == "load")
        if verb in ("load", "swap"):
            return (
                self._replace(loaded=key) if key == self.active else self._replace(loaded=key, active=None, aside=None)
            )
        if verb == "activate":
            loaded = self.loaded or self.aside
            aside = loaded if loaded == "mpi" != key else None
            return State(None if aside else loaded, key, True, aside, self.tool)
        if verb == "deactivate":
            return State(self.loaded or self.aside, tool=self.tool)
        return self._replace(loaded=None, tool=self.tool and verb != "purge")


def states(steps):
    return list(itertools.accumulate(steps, State.after, initial=State()))


def check(modules, shell, site, folder, steps, env):
    lines = [f"module use {folder}/modules", "snapshot"]
    for step, before in zip(steps, states(steps), strict=False):
        line = command_for(step, folder, shell, before.loaded)
        # fish's `set -e` fails on a variable that a venv has hidden, and Lmod's `module` passes that status on.
        if shell == "fish" and before.active and before.loaded and line.startswith("module"):
            line += "; or test $status = 4"
        lines += [line, "snapshot"]
    snapshots = modules.run(*lines, shell=shell, env=env).snapshots
    first = snapshots[0]
    for number, (now, (loaded, active, _, _, tool)) in enumerate(zip(snapshots, states(steps), strict=True)):
        so_far, key = ", ".join(steps[:number][-12:]), active or loaded
        if not (key or tool):
            assert (users_part(now), now.get("LOADEDMODULES", "")) == (users_part(first), ""), so_far
        assert now.get("JAXMOD_MODULE") == STACKS.get(loaded), so_far
        assert now.get("VIRTUAL_ENV") == (active and f"{folder}/{active}"), so_far
        assert {name for name in now if name.startswith("ONLY_")} == ({f"ONLY_{key}"} if key else set()), so_far
        assert ("/tool/bin" in now["PATH"]) == tool, so_far
        assert "/mpi/bin" not in now["PATH"] or key == "mpi", so_far
        assert "/mpi/bin" in now["PATH"] or loaded != "mpi", so_far
        seen = " ".join(value for name, value in users_part(now).items() if not name.startswith("JAXMOD_"))
        assert {each for each in site if site[each].prefix in seen} == {key} - {None}, so_far
        if not key:
            continue
        prefix = site[key].prefix
        with_python = [each for each in now["PATH"].split(":") if each in (f"{prefix}/bin", f"{folder}/{key}/bin")]
        assert with_python == [f"{folder}/{key}/bin"] * bool(active) + [f"{prefix}/bin"], so_far
        assert (now["JAXMOD_PREFIX"], now["CACHE"]) == (prefix, f"/cache/{key}"), so_far
        flags = {*env.get("XLA_FLAGS", "").split(), f"--{key}", "--all"}
        if key != "cpu":
            flags.add(f"--xla_gpu_cuda_data_dir={prefix}/cuda")
            assert f"{prefix}/cuda/lib" in now["LD_LIBRARY_PATH"].split(":"), so_far
        assert now.get("CUDA_ROOT") == (env.get("CUDA_ROOT") if key == "cpu" else f"{prefix}/cuda"), so_far
        assert set(now["XLA_FLAGS"].split()) == flags, so_far


@pytest.mark.long
@pytest.mark.parametrize("shell", SHELLS)
def test_the_usual_orders(modules, shell, site, folder):
    check(modules, shell, site, folder, ", ".join(ORDERS).split(", "), USERS)


def possible_after(steps):
    loaded, _, can_deactivate, _, tool = states(steps)[-1]
    possible = ["purge", "unload tool" if tool else "load tool", *(f"activate {key}" for key in STACKS)]
    if loaded:
        possible += [f"unload {loaded}", *(f"swap {key}" for key in STACKS if key != loaded)]
    else:
        possible += [f"load {key}" for key in STACKS]
    return possible + ["deactivate"] * 3 * can_deactivate


@pytest.mark.slow
@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("env", [{}, USERS], ids=["bare", "users"])
def test_random_orders(modules, shell, site, folder, env):
    choose, steps = random.Random(f"{modules.name} {shell} {env}").choice, []
    for _ in range(120):
        steps.append(choose(possible_after(steps)))
    check(modules, shell, site, folder, [*steps, "activate old", "deactivate", "purge"], env)


@pytest.mark.slow
@pytest.mark.parametrize("shell", SHELLS)
def test_every_order_of_one_module_and_one_venv(modules, shell, site, folder):
    steps = []
    for module, venv in (("old", "old"), ("old", "new"), ("old", "cpu"), ("cpu", "old"), ("mpi", "mpi")):
        load, unload, activate = f"load {module}", f"unload {module}", f"activate {venv}"
        for order in itertools.permutations([load, unload, activate, "deactivate"]):
            if order.index(load) < order.index(unload) and order.index(activate) < order.index("deactivate"):
                steps += order
    check(modules, shell, site, folder, steps, USERS)


@pytest.mark.slow
def test_every_order_beside_a_cuda_module(modules, site, folder):
    write_file(folder / "modules/cuda/12", "#%Module\nsetenv CUDA_ROOT /cuda\nprepend-path LD_LIBRARY_PATH /cuda/lib\n")
    pairs = [(f"module load {name}", f"module unload {name}") for name in ("cuda", STACKS["old"])]
    pairs.append((f"source {folder}/old/bin/activate", "deactivate"))
    lines = [f"module use {folder}/modules", "snapshot"]
    for order in itertools.permutations(itertools.chain(*pairs)):
        if all(order.index(do) < order.index(undo) for do, undo in pairs):
            lines += [*order, "snapshot"]
    first, *others = map(users_part, modules.run(*lines).snapshots)
    assert others == [first] * 90


def test_a_job_leaves_the_venv_behind_that_it_was_submitted_from(site, folder):
    inner = f"bash -c 'source {folder}/new/bin/activate; env'"
    session = ModuleSystem("lmod").run(f"source {folder}/old/bin/activate", inner)
    assert site["new"].prefix in session.stdout
    assert site["old"].prefix not in session.stdout


@pytest.mark.parametrize("shell", SHELLS)
def test_a_deleted_venv_still_deactivates_and_keeps_what_the_user_added(site, folder, shell):
    add = {"tcsh": "setenv PATH /x:$PATH", "fish": "set -gx PATH /x $PATH"}.get(shell, "PATH=/x:$PATH")
    lines = [f"source {folder}/old/bin/{ACTIVATE[shell]}", add, f"{shutil.which('rm')} -r {folder}/old", "deactivate"]
    first, last = map(users_part, ModuleSystem("lmod").run("snapshot", *lines, "snapshot", shell=shell).snapshots)
    assert last == first | {"PATH": f"/x:{first['PATH']}"}
