"""A writer that has lost its lock publishes nothing stale, and harms nothing of the writer that took over."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from jaxmod.deploy.change import changing
from jaxmod.publish.modulefiles import put_entry
from jaxmod.tree.index import read_index
from jaxmod.tree.root import Tree
from jaxmod.tree.writer import LockLost
from support.command import JAXMOD, jaxmod, jaxmod_json
from support.kills import what_a_reader_gets
from support.shells import ModuleSystem, need
from support.trees import describe

A, B = "jax/0.6.2-cpu", "jax/0.6.1-cpu"

# Runs jaxmod as if on another host, and suspends it just before the first audit event whose text holds a pattern.
_SUSPENDED = """
import os, re, signal, socket, sys
from jaxmod.cli import main
socket.gethostname = lambda: "elsewhere"
pattern = sys.argv.pop(1)
def hook(event, args):
    global pattern
    if pattern and event.startswith(("os.", "open", "subprocess")) and re.search(pattern, f"{event} {args[:2]}"):
        pattern = None
        os.kill(os.getpid(), signal.SIGSTOP)
sys.addaudithook(hook)
main()
"""


def _expire(root):
    os.utime(root / ".locks/tree", (time.time() - 60,) * 2)


@pytest.mark.long
@pytest.mark.parametrize(
    "where",
    [
        r"subprocess.*'compile'.*--format",
        r"subprocess.*launch\.py",
        r"open.*modules/\.\.jaxmod\.json\.\w+\.tmp",
        r"os\.rename.*modules/\.jaxmod\.json",
        r"os\.rename.*modules/jax/0\.6\.2-cpu\.lua",
    ],
    ids=["locking", "verifying", "writing the index", "renaming the index", "renaming a modulefile"],
)
def test_a_suspended_writer_stops(index, folder, where):
    jaxmod("install", A, "--root", folder)
    command = [sys.executable, "-c", _SUSPENDED, where, "install", A, "--with", "optax", "--root", folder]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as stale:
        try:
            assert os.WIFSTOPPED(os.waitpid(stale.pid, os.WUNTRACED)[1])
            _expire(folder)
            # The second of these makes the very prefix that the suspended writer was making.
            jaxmod("install", B, "--root", folder)
            shared = Path(jaxmod_json("install", A, "--with", "optax", "--root", folder)["prefix"])
            jaxmod("install", A, "--with", "flax", "--root", folder)
            published = {path: path.read_bytes() for path in (folder / "modules").rglob("*") if path.is_file()}
        finally:
            stale.send_signal(signal.SIGCONT)
        assert "took over the lock" in stale.communicate()[1]
    assert stale.returncode == 2
    assert {path: path.read_bytes() for path in (folder / "modules").rglob("*") if path.is_file()} == published
    assert (shared / "receipt.json").exists()
    assert what_a_reader_gets(ModuleSystem("lmod"), folder) == "flax"


def test_a_writer_that_lost_the_lock_leaves_the_new_one_in_place(folder):
    tree = Tree(folder)
    with pytest.raises(LockLost), changing(tree) as change:
        put_entry(change.index, describe(folder, A))
        (folder / ".locks/tree").unlink()
        (folder / ".locks/tree").write_text("another's")
    assert (read_index(tree).entries, (folder / ".locks/tree").read_text()) == ({}, "another's")


@pytest.mark.long
def test_a_writer_with_the_same_host_name_and_another_process_table_is_waited_for(index, folder):
    need(shutil.which("unshare"), "unshare")
    elsewhere = ["unshare", "--uts", "--mount", "--pid", "--fork", "--mount-proc"]
    if subprocess.run([*elsewhere, "true"], capture_output=True).returncode:
        pytest.skip("a process namespace takes root")
    with changing(Tree(folder)) as change:
        # Another host would not see this host's flock.
        next(folder.glob(".locks/host-*")).unlink()
        other = subprocess.Popen(
            [*elsewhere, *JAXMOD, "install", A, "--root", folder], stderr=subprocess.PIPE, text=True
        )
        assert "Waiting for a jaxmod on another host" in other.stderr.readline()
        change.writer.confirm()
    other.communicate()
    assert other.returncode == 0
