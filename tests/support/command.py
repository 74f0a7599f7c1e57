import json
import os
import sys

from support.warm import MAIN, run_python

JAXMOD = [sys.executable, "-m", "jaxmod"]


def jaxmod(*arguments, status=0, env=None, **options):
    """Run the command line as a user does. `env` adds to the environment; a status of None takes any."""
    done = run_python(MAIN, arguments, {**os.environ, **(env or {})}, **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert "failed unexpectedly" not in done.stderr, done.stderr
    assert status in (None, done.returncode), f"exit status {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def jaxmod_json(*arguments, **options):
    return json.loads(jaxmod(*arguments, "--json", **options).stdout)
