"""Acting as an ordinary user, when the tests run as root."""

import os
import subprocess
import sys

NOBODY = 65534
OTHER_USER = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}

# The tests' own Python may be closed to other users, so the privileges go only once jaxmod is loaded.
_DROP = f"""
import os, sys, importlib, jaxmod.cli, jaxmod.catalog
importlib.import_module("jaxmod.cli." + jaxmod.cli.COMMANDS[sys.argv[1]])
catalog = jaxmod.catalog.load_catalog()
sys.modules["jaxmod.modules.lookup"].load_catalog = lambda roots: catalog
if os.geteuid() == 0:
    os.setgroups([]); os.setgid({NOBODY}); os.setuid({NOBODY})
jaxmod.cli.main()
"""


def as_nobody(arguments):
    return subprocess.run([sys.executable, "-c", _DROP, *map(str, arguments)], capture_output=True, text=True, cwd="/")
