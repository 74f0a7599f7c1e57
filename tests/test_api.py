"""The Python interface, and the manual's example of it."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from jaxmod import api
from support.command import jaxmod_json
from support.sites import SiteFile

PAGE = (Path(__file__).parents[1] / "site-docs/python.md").read_text()


def test_the_manuals_example(index, folder):
    SiteFile(folder).write("jax/0.6.1-cpu")
    example, printed = (re.search(rf"```{kind}\n(.*?)```", PAGE, re.DOTALL)[1] for kind in ("python", "text"))
    assert subprocess.check_output([sys.executable, "-c", example], cwd=folder, text=True) == printed


def test_the_manual_names_all_that_is_on_offer():
    assert [name for name in api.__all__ if not re.search(rf"`{name}[`(]", PAGE)] == []


def test_query_and_check_say_what_the_commands_say():
    listed = jaxmod_json("query", "0.10", "--gpu", "V100", "--driver", "535.104.05")["stacks"]
    found = api.query("0.10", gpu="V100", driver="535.104.05")
    assert [(stack.name, stack.verdict.status, stack.versions) for stack in found] == [
        (stack["name"], stack["verdict"], stack["components"]) for stack in listed
    ]
    checked = jaxmod_json("check", "--jax", "0.4.31", "--cudnn", "8.9", status=1)
    assert [reason.to_json() for reason in api.check(jax="0.4.31", cudnn="8.9").reasons] == checked["reasons"]


def test_errors_are_jaxmods_own(index, folder):
    with pytest.raises(api.Refusal, match="does not target V100"):
        api.install("jax/0.10.2-cuda13", gpu=["V100"], root=folder)
    for call in (api.check, lambda: api.query(gpu="abacus"), lambda: api.apply_site(folder / "absent.yaml")):
        with pytest.raises(api.JaxmodError):
            call()
    (outcome,) = api.apply_site(SiteFile(folder).write("{name: jax/0.6.2-cpu, with: absent}").path)
    assert (outcome.action, "absent" in outcome.error.message) == ("failed", True)
