"""Fixtures for a published stack of tiny wheels, and a shell to use it in. This is a pytest plugin."""

import os
import subprocess

import pytest

from support.command import jaxmod_json


@pytest.fixture
def small(index, folder, monkeypatch):
    """A published stack of tiny wheels, in the tree that JAXMOD_ROOT names."""
    monkeypatch.setenv("JAXMOD_ROOT", str(folder / "root"))
    return jaxmod_json("install", "jax/0.6.2-cpu")


@pytest.fixture
def bash():
    def run(script, status=0, env=None, **options):
        environ = {**os.environ, **(env or {})}
        done = subprocess.run(["bash", "-ec", script], env=environ, capture_output=True, text=True, **options)
        assert done.returncode == status, done.stdout[-2000:] + done.stderr[-4000:]
        return done

    return run
