"""The command line. A command parses, calls one function, and prints.

In: arguments.
Out: results on standard output, progress on standard error, and an exit status.
Start at `COMMANDS` in `group.py`, which names the file of each command.
"""

import atexit
import gc
import os
import signal
import sys


def _stop(number: int, frame: object) -> None:
    """A normal exit cleans up: it stops uv, deletes an unfinished prefix or venv, and releases the tree's lock."""
    sys.exit(128 + number)


def main() -> None:
    # Collecting garbage during the imports and at exit would take a fifth of a short command's time.
    # For that reason click is imported only after these two lines.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    from jaxmod.cli.group import cli

    for number in (signal.SIGTERM, signal.SIGHUP):
        # Under nohup, SIGHUP is ignored, and must stay ignored.
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _stop)
    # Everyone must be able to read a tree. Commands that write a user's own files restore the user's umask.
    cli(prog_name="jaxmod", obj={"umask": os.umask(0o022)})
