"""Fixtures for dry runs of `install`. This is a pytest plugin."""

import pytest

from jaxmod import api


class Warnings(api.Progress):
    def __init__(self):
        self.said = []

    def warn(self, message):
        self.said.append(message)


@pytest.fixture
def warnings():
    return Warnings()


@pytest.fixture
def plan(index, folder, warnings):
    """`plan(*packages, name=...)` is a dry run of `install`."""

    def dry_run(*packages, name="jax/0.6.2-cpu", **options):
        return api.install(name, packages=packages, dry_run=True, root=folder / "root", progress=warnings, **options)

    return dry_run


@pytest.fixture
def error(plan):
    def of(*packages, **options):
        with pytest.raises(api.JaxmodError) as raised:
            plan(*packages, **options)
        return str(raised.value)

    return of
