"""Two admins of one group, each with a checkout, and a user who is in no such group."""

import grp
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from jaxmod.base.files import remove_directory
from jaxmod.tree.index import read_index
from jaxmod.tree.root import Tree
from support.index import Index
from support.sites import SiteFile

pytestmark = [
    pytest.mark.long,
    pytest.mark.usefixtures("system_python"),
    pytest.mark.skipif(os.geteuid() != 0, reason="acting as several users takes root"),
]

A, B = "jax/0.6.2-cpu", "jax/0.6.1-cpu"
GROUP, ANN, BOB, EVE = "users", 20001, 20002, 20003


@pytest.fixture(scope="module")
def program(real_root):
    """The tests' own Python may be closed to other users. The jaxmod module's is not."""
    site = SiteFile(real_root / f"for-other-users-{os.getpid()}").write(tool=True)
    site.run("apply")
    yield next(site.root.glob("stacks/jaxmod-*/bin/jaxmod"))
    remove_directory(site.path.parent)


class Admin:
    def __init__(self, program, folder, uid, index):
        self.program, self.uid, self.home, self.index = program, uid, folder / str(uid), index
        self.root, self.modules = folder / "sw/jax", folder / "sw/modules"
        self.home.mkdir()
        os.chown(self.home, uid, uid)

    def write(self, *stacks, group=GROUP):
        lines = ["version: 1", f"root: {self.root}", "jaxmod_module: false", f"stacks: [{', '.join(stacks)}]"]
        lines += [f"group: {group}", f"modules: {{dir: {self.modules}}}", "python: /usr/bin/python3"]
        (self.home / "site.yaml").write_text("\n".join(lines))
        return self

    def pull(self, other):
        shutil.copy(other.home / "site.yaml", self.home)
        shutil.copytree(other.home / "site.locks", self.home / "site.locks", dirs_exist_ok=True)
        subprocess.run(["chown", "-R", f"{self.uid}:{self.uid}", self.home], check=True)

    def start(self, *arguments):
        groups = [] if self.uid == EVE else [grp.getgrnam(GROUP).gr_gid]
        return subprocess.Popen(
            [self.program, *arguments],
            env={"PATH": "/usr/bin:/bin", "HOME": str(self.home), "TMPDIR": str(self.home), **self.index.env},
            cwd=self.home,
            user=self.uid,
            group=self.uid,
            extra_groups=groups,
            umask=0o077,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            text=True,
        )

    def run(self, *arguments, status=0):
        with self.start(*arguments) as process:
            said = process.stdout.read()
        assert process.returncode == status, said
        return said


@pytest.fixture
def admins(program, index, folder):
    """Bob has another mirror, with a login. The directories are the group's, but do not pass that on."""
    mirror = Index(login="bob:word", dates=False).add_jax("0.6.2", "0.6.1")
    for name in ("flax", "optax"):
        mirror.add(name, "0.1.0", requires=["jax"])
    mirror.add("flax", "0.2.0", requires=["jax"])
    for directory in (folder / "sw", folder / "sw/modules"):
        directory.mkdir()
        shutil.chown(directory, group=GROUP)
        directory.chmod(0o775)
    yield [Admin(program, folder, uid, served) for uid, served in ((ANN, index), (BOB, mirror), (EVE, index))]
    mirror.close()


def packages(admin):
    return {name: entry.packages for name, entry in read_index(Tree(admin.root)).entries.items()}


def writable_by(uid, folder):
    command = ["find", folder, "-writable", "!", "-type", "l"]
    return subprocess.run(command, user=uid, group=uid, extra_groups=[], cwd="/", capture_output=True).stdout.split()


def test_one_locks_and_another_applies_and_collects(admins, folder):
    ann, bob, eve = admins
    ann.write(f"{{name: {A}, with: flax}}", B).run("site", "apply")
    first = packages(ann)
    ann.write(f"{{name: {A}, with: [flax, optax], kernel: false, deprecated: old}}").run("site", "lock")
    bob.pull(ann)
    assert "Warning" not in bob.run("site", "apply", "--locked")
    assert packages(bob)[A] == first[A] | {"optax": "0.1.0"}
    assert list(bob.index.downloads()) == ["optax-0.1.0-py3-none-any.whl"]

    bob.run("verify", A, "--root", bob.root)
    bob.run("site", "docs")
    ann.run("site", "docs")
    bob.run("site", "gc", "--grace", "0")
    assert [path.stat().st_uid for path in bob.root.glob("stacks/*")] == [BOB]
    assert not list(bob.root.glob("cache/*/archive-v*/*/jax-0.6.1.dist-info"))
    ann.run("site", "plan", "--check")
    assert "Warning" not in ann.run("site", "status")
    assert writable_by(EVE, folder / "sw") == []

    eve.pull(ann)
    for command in ("apply", "gc"):
        assert f"Only members of the group {GROUP}" in eve.run("site", command, status=2)
    assert eve.run("run", A, "--root", eve.root, "--", "python", "-c", "import optax; print(7)").endswith("7\n")
    ann.write().run("site", "apply")
    ann.run("site", "gc", "--grace", "0")
    assert [*ann.root.glob("stacks/*"), *ann.root.glob("cache/*/archive-v*/*"), *ann.modules.glob("*/*")] == []


def test_a_tree_of_one_owner_is_given_to_the_group_and_taken_back(admins, folder):
    ann, bob, _ = admins
    ann.write(A, B, group="").run("site", "apply")
    prefixes = set(ann.root.glob("stacks/*"))
    ann.write(A, B)
    bob.pull(ann)
    assert "is not writable" in bob.run("site", "apply", status=2)
    ann.run("site", "apply")
    assert set(ann.root.glob("stacks/*")) == prefixes

    bob.write(A).run("site", "apply")
    bob.run("site", "gc", "--grace", "0")
    assert len(list(ann.root.glob("stacks/*"))) == 1
    ann.write(A, group="").run("site", "apply")
    assert "is not writable" in bob.run("site", "apply", status=2)


def test_a_closed_directory_does_not_stop_another_admins_gc(admins):
    """Ann's is as 0.1.0 left it after a build from source."""
    ann, bob, _ = admins
    ann.write(A, B).run("site", "apply")
    (unpacked,) = ann.root.glob("cache/*/archive-v*/*/jax-0.6.1.dist-info")
    subprocess.run(["chmod", "-R", "g-w", unpacked.parent], check=True)
    bob.pull(ann)
    bob.write(A).run("site", "apply")
    assert "part of it is closed to you" in bob.run("site", "gc", "--grace", "0")
    assert len(list(ann.root.glob("stacks/*"))) == 1
    ann.write(A).run("site", "apply")
    assert "Keeping" not in bob.run("site", "gc")
    assert not list(ann.root.glob("cache/*/archive-v*/.deleting*"))


def test_what_one_admins_killed_run_leaves_does_not_stop_the_other(admins):
    ann, bob, _ = admins
    ann.write(A).run("site", "lock")
    bob.pull(ann)
    with ann.start("site", "apply") as process:
        while not list(ann.root.glob("stacks/*/lib/*/site-packages/jax")) and process.poll() is None:
            time.sleep(0.005)
        os.killpg(process.pid, signal.SIGKILL)
    bob.run("site", "apply", "--locked")
    bob.run("site", "status")


def test_the_directory_above_a_root_is_never_the_groups(index, folder):
    site = SiteFile(folder).write(more=f"group: {GROUP}")
    before = folder.stat()
    site.run("apply", "--root", folder / "x86_64")
    assert (folder.stat().st_mode, folder.stat().st_gid) == (before.st_mode, before.st_gid)
    assert (folder / "x86_64").group() == GROUP


def test_the_jaxmod_module_can_apply_its_own_site(program):
    site = Path(program).parents[4] / "site.yaml"
    done = subprocess.run([program, "site", "apply", site], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
