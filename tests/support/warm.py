"""Runs jaxmod in a fork of a Python that has imported it already. The imports take half of a short command's time.

Each run is a process of its own, with its own environment, directory, umask, signals and exit status.
"""

import atexit
import gc
import importlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

MAIN = "from jaxmod.cli import main; main()"
# Only a process's first environment counts for these. JAXMOD_PREFIX is looked for in /proc/PID/environ.
_READ_AT_START = ("PYTHON", "LANG", "LC_", "LD_", "TZ", "JAXMOD_PREFIX")
_idle, _status = [], []


def _start_up_part(environ):
    return {name: value for name, value in environ.items() if name.startswith(_READ_AT_START)}


_START_UP = _start_up_part(os.environ)


def run_python(code, arguments, env, **options):
    """As `python -c code`, with the output captured. What a fork cannot take on gets a new Python."""
    command = [sys.executable, "-c", code, *map(str, arguments)]
    if options.keys() - {"cwd", "umask"} or _start_up_part(env) != _START_UP:
        return subprocess.run(command, env=env, capture_output=True, text=True, **options)
    umask = int(Path("/proc/self/status").read_text().partition("Umask:")[2].split()[0], 8)
    server = _take_server()
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        outputs = [f"/proc/{os.getpid()}/fd/{file.fileno()}" for file in (stdout, stderr)]
        environ = {name: os.fspath(value) for name, value in env.items()}
        request = [command[2:], environ, os.path.abspath(options.get("cwd") or "."), options.get("umask", umask)]
        print(json.dumps([*request, outputs]), file=server.stdin, flush=True)
        status = int(server.stdout.readline())
        _idle.append(server)
        return subprocess.CompletedProcess(command, status, stdout.read(), stderr.read())


def _take_server():
    """A server runs one command at a time, so each of a test's threads takes its own."""
    try:
        return _idle.pop()
    except IndexError:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        server = subprocess.Popen([sys.executable, __file__], env=_START_UP, cwd="/", text=True, **pipes)
        atexit.register(server.communicate)
        return server


def _warm_up():
    from jaxmod.cli.group import COMMANDS
    from jaxmod.publish.render import _template
    from jaxmod.sources.settings import default_index

    for name in ("requests", "yaml", *(f"jaxmod.cli.{file}" for file in COMMANDS.values())):
        importlib.import_module(name)
    # These are the same in every run, and each takes tens of milliseconds.
    default_index()
    for name in ("module.lua.j2", "module.tcl.j2", "modulerc.j2"):
        _template(name)
    tempfile.tempdir = None
    gc.freeze()


def _next_request():
    """Returns only in a fork."""
    for line in sys.stdin:
        if not (child := os.fork()):
            return json.loads(line)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    sys.exit()


def _carry_out(command, environ, directory, umask, outputs):
    for number, path in enumerate([os.devnull, *outputs]):
        opened = os.open(path, os.O_RDWR | os.O_APPEND)
        os.dup2(opened, number)
        os.close(opened)
    os.environ.clear()
    os.environ.update(environ)
    os.chdir(directory)
    os.umask(umask)
    sys.argv = ["jaxmod", *command[1:]]
    try:
        exec(command[0], {})
    except SystemExit as stop:
        if isinstance(stop.code, int):
            _status.append(stop.code)
        raise


def _leave():
    """The last exit handler. Taking the modules apart after it would copy each page that the fork shares."""
    if _status:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(*_status)


if __name__ == "__main__":
    del sys.path[0]
    atexit.register(_leave)
    _warm_up()
    _carry_out(*_next_request())
