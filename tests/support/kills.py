"""Killing a writer at a chosen point, and reading a tree meanwhile."""

import itertools
import os
import signal
import subprocess
import tempfile
import threading
from contextlib import contextmanager

from support.shells import ModuleSystem
from support.warm import run_python

# Runs jaxmod, and signals it at its Nth change to the disk or start of a program. With N = 0 it only counts them.
_KILLED = """
import os, sys
from jaxmod.cli import main
limit, number, root, seen = int(sys.argv.pop(1)), int(sys.argv.pop(1)), sys.argv.pop(1), 0
def hook(event, args):
    global seen
    changes = event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.link", "os.symlink", "subprocess.Popen")
    if changes or (event in ("open", "os.chmod") and root in str(args[0]) and (event != "open" or args[2] & 3)):
        seen += 1
        if seen == limit:
            os.kill(os.getpid(), number)
sys.addaudithook(hook)
try:
    main()
finally:
    print(seen)
"""


def killed_at(point, root, command, number=signal.SIGKILL):
    # A killed run cannot remove its temporary files, and a program that it started may still be writing them.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        return run_python(_KILLED, [point, int(number), root, *command], {**os.environ, "TMPDIR": scratch})


def count_points(root, command):
    return int(killed_at(0, root, command).stdout.split()[-1])


def what_a_reader_gets(system, root):
    """The extra package of the stack that `module load` gives, after importing from it."""
    code = "import jax.numpy, importlib.util as u; print(*filter(u.find_spec, ['flax', 'optax']))"
    load = f'eval "$({system.program} bash load jax)" && exec python -c "{code}"'
    environ = {"PATH": "/usr/bin:/bin", "MODULEPATH": f"{root}/modules", "HOME": str(root.parent)}
    done = subprocess.run(["bash", "-c", load], env=environ, capture_output=True, text=True)
    return done.stdout.strip() if done.returncode == 0 and not done.stderr else f"broken: {done.stderr}"


@contextmanager
def reading(root):
    """Keep loading the module, in both systems, while the block runs."""
    seen, stop, systems = [], threading.Event(), [ModuleSystem("lmod"), ModuleSystem("tcl")]

    def read():
        for system in itertools.cycle(systems):
            seen.append(what_a_reader_gets(system, root))
            # The pause leaves the writer its core.
            if stop.wait(0.2):
                break

    reader = threading.Thread(target=read)
    reader.start()
    try:
        yield
    finally:
        stop.set()
        reader.join()
    assert set(seen) <= {"flax", "optax"}
