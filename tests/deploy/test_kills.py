"""Wherever a writer is killed, a reader gets a working stack, nothing is lost, and the next run finishes the job."""

import random
import signal
import subprocess

import pytest

from jaxmod.base.files import remove_directory
from jaxmod.site.status import site_status
from jaxmod.tree.root import Tree
from support.command import jaxmod
from support.files import plant, state_of
from support.kills import count_points, killed_at, reading, what_a_reader_gets
from support.shells import ModuleSystem
from support.sites import SiteFile

A, B = "jax/0.6.2-cpu", "jax/0.6.1-cpu"
POINTS = {"install": 25, "apply": 30, "rollback": 10, "gc": 20, "remove": 15}
FOREIGN = ("cache/notes.txt", "wheels/ours-1.0-py3-none-any.whl", "stacks/jax-by-hand/x", "modules/other/1.0")


def _prepared(site, job):
    """Bring the tree to the state before `job`. Returns its command, and the package that a reader gets after it."""
    root = ["--root", site.root]
    if job in ("install", "remove"):
        jaxmod("install", A, "--with", "flax", *root)
        if job == "install":
            return ["install", A, "--with", "optax", *root], "optax"
        jaxmod("install", B, "--with", "optax", *root)
        return ["remove", B, *root], "flax"
    site.write(f"{{name: {A}, with: flax, kernel: true}}", f"{{name: {B}, with: flax, kernel: true}}").run("apply")
    site.write(f"{{name: {A}, with: optax, kernel: true}}")
    if job != "apply":
        site.run("apply")
    more = {"apply": [], "rollback": [A], "gc": ["--grace=0"]}[job]
    return ["site", job, site.path, *more], "flax" if job == "rollback" else "optax"


def _kill_at_points(index, catalog, folder, job, seed):
    index.add("ipykernel", "6.0")
    site = SiteFile(folder / "site")
    foreign = {site.root / name: plant(site.root / name) for name in FOREIGN}
    command, wanted = _prepared(site, job)
    subprocess.run(["cp", "-a", folder / "site", folder / "before"], check=True)

    def reset():
        remove_directory(folder / "site")
        subprocess.run(["cp", "-a", folder / "before", folder / "site"], check=True)

    reset()
    total, systems = count_points(site.root, command), [ModuleSystem("lmod"), ModuleSystem("tcl")]
    chance = random.Random(f"{job} {seed}")
    # One point from each equal share of the run, so that every stage has some.
    for share in range(POINTS[job]):
        point = 1 + int((share + chance.random()) * total / POINTS[job])
        reset()
        with reading(site.root):
            assert killed_at(point, site.root, command).returncode == -signal.SIGKILL, point
        assert {what_a_reader_gets(system, site.root) for system in systems} <= {"flax", "optax"}, point

        again = jaxmod(*command, status=None)
        done_already = "no earlier build" in again.stderr or f"{B} is not installed" in again.stderr
        assert again.returncode == 0 or done_already, (point, again.stderr)
        if job == "remove":
            jaxmod("site", "gc", "--grace=0", "--root", site.root)
        assert {what_a_reader_gets(system, site.root) for system in systems} == {wanted}, (point, again.stderr)
        assert not any(site_status(catalog, Tree(site.root)).values()), point
        assert {path: state_of(path) for path in foreign} == foreign, point
        assert not list(site.root.glob("modules/**/.*.tmp")), point
        if job in ("gc", "remove"):
            left = {str(path) for path in (site.root / "stacks").iterdir()}
            assert left == {site.prefix(A), f"{site.root}/stacks/jax-by-hand"}, point
        if job in ("apply", "rollback", "gc"):
            kernels = sorted(site.root.glob("share/jupyter/kernels/*/kernel.json"))
            # The retired stack keeps its kernel until gc.
            for kernel, name in zip(kernels, [A] if job == "gc" else [B, A], strict=True):
                assert site.prefix(name) in kernel.read_text(), point


@pytest.mark.long
@pytest.mark.parametrize("job", POINTS)
def test_a_kill_at_100_points(index, catalog, folder, job):
    _kill_at_points(index, catalog, folder, job, 0)


@pytest.mark.slow
@pytest.mark.parametrize("job", POINTS)
@pytest.mark.parametrize("seed", range(1, 11))
def test_a_kill_at_1000_points(index, catalog, folder, job, seed):
    _kill_at_points(index, catalog, folder, job, seed)
