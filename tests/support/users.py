"""Acting as an ordinary user, when the tests run as root."""

import os
import subprocess
import sys

NOBODY = 65534
OTHER_USER = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}

# The tests' own Python may be closed to other users, so the privileges go only once jaxmod is loaded.
_DROP = f"""
import os, sys, importlib, jaxmod.cli.group, jaxmod.catalog
importlib.import_module("jaxmod.cli." + jaxmod.cli.group.COMMANDS[sys.argv[1]])
catalog = jaxmod.catalog.load_catalog()
sys.modules["jaxmod.tree.lookup"].load_catalog = lambda roots: catalog
if os.geteuid() == 0:
    os.setgroups([]); os.setgid({NOBODY}); os.setuid({NOBODY})
jaxmod.cli.main()
"""


def as_nobody(arguments):
    return subprocess.run([sys.executable, "-c", _DROP, *map(str, arguments)], capture_output=True, text=True, cwd="/")


def as_user_of_its_own(command, home):
    """Run as a user who has no other processes, if the tests run as root. That user can read whatever root can."""
    command, user = list(map(str, command)), 200_000 + os.getpid()
    if os.geteuid() == 0:
        os.chown(home, user, user)
        reads = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
        command = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups", *reads, *command]
    environ = {**os.environ, "HOME": str(home), "XDG_CACHE_HOME": "", "XDG_DATA_HOME": ""}
    return subprocess.run(command, env=environ, capture_output=True, text=True, cwd="/")
