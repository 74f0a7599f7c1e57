"""Whatever an admin does, what users got without a notice keeps working for the grace period, and is then collected.

The stacks are small wheels, and the clock is a stand-in. The builds, venvs and module systems are real.
"""

import random
import subprocess
import time
from dataclasses import dataclass, field

import pytest

from jaxmod import api
from jaxmod.deploy.retiring import collect_garbage
from jaxmod.tree.index import read_index
from jaxmod.tree.layout import Layout
from jaxmod.tree.lifecycle import DAY
from jaxmod.tree.root import Tree
from support.command import jaxmod
from support.shells import ModuleSystem
from support.sites import SiteFile

GRACE = 10
STACKS = ("jax/0.6.2-cpu", "jax/0.6.1-cpu", "jax/0.5.3-cpu")
TEMPLATES = ("jax/{version}-{flavor}", "JAX/{version}-{flavor}", "jax/{version}", "ml/jax/{version}")
WHERE = "import jax, os; print(os.path.realpath(jax.__file__))"
ACTIONS = ("install", "rename", "move", "replace", "retire", "gc")


@dataclass
class Cluster:
    site: SiteFile
    modules: ModuleSystem
    chance: random.Random
    day: float = 0
    stacks: dict = field(default_factory=dict)
    """The added package of each stack in site.yaml."""
    template: str = TEMPLATES[0]
    directory: str = "tree/modules"
    venvs: dict = field(default_factory=dict)
    held: dict = field(default_factory=dict)
    """The last day on which each name, build and venv was there for a user to take."""

    @property
    def tree(self):
        return Tree(self.site.root)

    def do(self, action):
        choice, absent = self.chance.choice, [stack for stack in STACKS if stack not in self.stacks]
        if action == "gc":
            collect_garbage(self.tree, None)
            return
        if action == "rename":
            self.template = choice([each for each in TEMPLATES if each != self.template])
        elif action == "move":
            self.directory = choice([each for each in ("tree/modules", "sw", "apps") if each != self.directory])
        elif (action == "install" and absent) or not self.stacks:
            self.stacks[choice(absent)] = "flax"
        elif action == "retire":
            del self.stacks[choice(list(self.stacks))]
        else:
            stack = choice(list(self.stacks))
            self.stacks[stack] = "optax" if self.stacks[stack] == "flax" else "flax"
        self.apply()

    def apply(self):
        more = f'keep_days: {GRACE}\nmodules: {{name: "{self.template}", dir: {self.directory}}}'
        self.site.write(*(f"{{name: {name}, with: {extra}}}" for name, extra in self.stacks.items()), more=more)
        assert [outcome.error for outcome in api.apply_site(self.site.path) if outcome.error] == []
        for stack in self.stacks.keys() - self.venvs.keys():
            self.venvs[stack] = self.site.path.with_name(f"venv-{stack[4:]}")
            jaxmod("venv", self.venvs[stack], "--stack", stack, "--root", self.site.root)

    def take(self):
        """Users take all that is on offer today. Each is a command, with the start of the version that it must give."""
        directory, entries = Layout.of(self.tree).directory, read_index(self.tree).entries
        for stack in self.stacks:
            entry, version = entries[stack], stack[4:9]
            family = entry.module.rpartition("/")[0]
            names = {entry.module: version, f"{family}/{version}": version, f"{family}/{version[:3]}": version[:3]}
            for name, wanted in (names | {family: ""}).items():
                self.held[f"module use {directory}; module load {name} && python", wanted] = self.day
            self.held[f"{entry.prefix}/bin/python", version] = self.day
            # A venv that has given a notice was not taken without one.
            start = f". {self.venvs[stack]}/bin/activate && python"
            started = subprocess.run(["bash", "-c", f"{start} -c 'import jax'"], capture_output=True)
            if (started.returncode, started.stderr) == (0, b""):
                self.held[start, version] = self.day

    def broken(self):
        """What was taken less than a grace period ago, and does not work."""
        due = [thing for thing, day in self.held.items() if self.day - day < GRACE]
        lines = [f'echo "=$({start} -c "{WHERE}")"' for start, _ in due]
        said = self.modules.run(*lines).stdout.splitlines()
        return [thing for thing, line in zip(due, said, strict=True) if f"/stacks/jax-{thing[1]}" not in line]


def _run_a_site(folder, monkeypatch, system, seed, rounds):
    chance, real_time = random.Random(f"{system} {seed}"), time.time
    cluster = Cluster(SiteFile(folder), ModuleSystem(system), chance)
    monkeypatch.setattr(time, "time", lambda: real_time() + cluster.day * DAY)
    history = []
    cluster.do("install")
    for action in (action for _ in range(rounds) for action in chance.sample(ACTIONS, len(ACTIONS))):
        cluster.day += chance.choice([0, 3, GRACE - 0.1])
        history.append((cluster.day, action))
        cluster.take()
        cluster.do(action)
        if action == "gc":
            assert cluster.broken() == [], history
    # The last moment of the last grace period.
    cluster.take()
    cluster.stacks.clear()
    cluster.apply()
    cluster.day += GRACE - 0.1
    cluster.do("gc")
    assert cluster.broken() == [], history
    cluster.day += 0.2
    cluster.do("gc")
    left = [*folder.glob("tree/stacks/*"), *folder.glob("tree/.jaxmod-notices/*")]
    left += [path for top in ("tree/modules", "sw", "apps") for path in (folder / top).glob("*/**/*") if path.is_file()]
    assert left == [], history


@pytest.mark.long
@pytest.mark.parametrize("system", ["lmod", "tcl"])
def test_what_worked_works_for_the_grace_period(index, folder, monkeypatch, system):
    _run_a_site(folder, monkeypatch, system, 0, rounds=1)


@pytest.mark.slow
@pytest.mark.parametrize("system", ["lmod", "tcl"])
@pytest.mark.parametrize("seed", range(1, 5))
def test_what_worked_works_for_the_grace_period_over_years(index, folder, monkeypatch, system, seed):
    _run_a_site(folder, monkeypatch, system, seed, rounds=4)
