"""What `pip install` says in a bare module, where it could only fail or damage the stack."""

from __future__ import annotations

import re
from pathlib import Path

from jaxmod.files import write_file

# Runs in the stack's Python, which may be as old as 3.6.
_GUARD = '''\
"""Written by jaxmod: turns `pip install` in this shared stack into advice. A venv on top of it is left alone."""
import os
import re
import sys

ADVICE = """\\
This Python belongs to a shared, read-only JAX module, so pip cannot change it.
For packages of your own, make an environment on top of the module:

    jaxmod venv ~/myenv
    source ~/myenv/bin/activate
    pip install ..."""
HARMLESS = re.compile(r"-h|-t.*|--(help|dry-run|target|prefix|root)(=.*)?")


class Guard:
    """Waits for pip to import the command, since a script of the user's may also have `install` for an argument."""

    def find_spec(self, name, path=None, target=None):
        if name in ("pip._internal.commands.install", "pip._internal.commands.uninstall"):
            elsewhere = any(os.environ.get("PIP_" + option) for option in ("TARGET", "PREFIX", "ROOT"))
            if not (elsewhere or sys.argv[1:2] == ["help"] or any(map(HARMLESS.fullmatch, sys.argv[1:]))):
                raise SystemExit(ADVICE)


if os.path.realpath(sys.prefix) == os.path.realpath(PREFIX):
    sys.meta_path.insert(0, Guard())
'''


def guard_pip(prefix: Path, site_packages: Path) -> None:
    """Add two files to `site_packages`. None of pip's own is touched, since other stacks link to them."""
    guard = site_packages / "_jaxmod_pip_guard.py"
    write_file(guard, _GUARD)
    # Every start of Python runs this line, so it only looks at the arguments. An import would write bytecode as root.
    idle = "{'install', 'uninstall'}.isdisjoint(getattr(sys, 'argv', ['install']))"
    run = f"exec(__import__('pathlib').Path({str(guard)!a}).read_text(), {{'PREFIX': {str(prefix)!a}}})"
    write_file(guard.with_suffix(".pth"), f"import sys; {idle} or {run}\n")


def built_at(prefix: Path) -> Path | None:
    """Where a prefix was when it was built. The guard holds that path in every release, as the scripts do."""
    for path in prefix.glob("lib/python*/site-packages/_jaxmod_pip_guard.pth"):
        if match := re.search(r"'PREFIX': '([^']+)'", path.read_text(errors="replace")):
            return Path(match[1])
    return None
