"""What users' programs may rely on, one line each: commands, flags, site.yaml keys, `jaxmod.api` and JSON keys.

To freeze a release, run this with that release's Python:

    PYTHONPATH=tests python tests/formats/interface.py > tests/formats/interface.txt
"""

import inspect
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from jaxmod import api
from jaxmod.cli.group import cli
from jaxmod.site import model as keys
from support.index import Index

STACK = "jax/0.6.2-cpu"
SITE = f"""\
version: 1
root: tree
jaxmod_module: false
nodes: {{a100: {{gpu: A100, driver: 550.54.15}}}}
stacks: [{{name: {STACK}, with: [%s]}}]
"""
COMMANDS = [
    ("check", "jax/0.10.2-cuda13 --gpu V100"),
    ("detect", ""),
    ("explain", "job.log"),
    ("query", "0.4.28 --all --gpu A100 --driver 550.54.15"),
    ("site lock", ""),
    ("site fetch", ""),
    ("site apply", ""),
    ("site plan", ""),
    ("site apply", ""),
    ("site rollback", STACK),
    ("site status", ""),
    ("site docs", ""),
    ("site gc", ""),
    ("query", "--installed"),
    ("env", STACK),
    ("verify", STACK),
    ("export", f"{STACK} --format requirements"),
    ("venv", f"myenv --stack {STACK} --with ipykernel"),
    ("kernel", "myenv"),
    ("install", "jax/0.6.1-cpu"),
    ("remove", "jax/0.6.1-cpu"),
    ("spack env", "spack jax/0.4.28-cuda12"),
]
NAMES_AS_KEYS = ("packages", "components", "environment", "versions", "verdicts", "files", "setup", "tests", "kept")


def flags(command, context):
    yield f"command {context.command_path}"
    for option in command.params:
        if isinstance(option, click.Option) and not option.hidden:
            yield from (f"flag {context.command_path} {flag}" for flag in option.opts + option.secondary_opts)
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            if not (child := command.get_command(context, name)).hidden:
                yield from flags(child, click.Context(child, context, name))


def site_keys():
    for table in ("SITE_KEYS", "MODULES_KEYS", "NODE_KEYS", "STACK_KEYS"):
        yield from (f"site.yaml {table.removesuffix('_KEYS').lower()} {key}" for key in getattr(keys, table))


def python_names():
    for name in api.__all__:
        yield f"api {name}"
        thing = getattr(api, name)
        if inspect.isfunction(thing):
            for place, parameter in enumerate(inspect.signature(thing).parameters.values()):
                position = "" if parameter.kind is parameter.KEYWORD_ONLY else f" at {place}"
                yield f"api {name}({parameter.name}{position})"
        else:
            members = {*vars(thing), *getattr(thing, "__annotations__", ())}
            yield from (f"api {name}.{member}" for member in members if not member.startswith("_"))


def key_paths(value, path):
    if isinstance(value, list):
        for item in value:
            yield from key_paths(item, path)
    elif isinstance(value, dict) and not path.endswith(NAMES_AS_KEYS):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from key_paths(item, f"{path}.{key}")


def json_keys(directory, index):
    (directory / "site.yaml").write_text(SITE % "flax")
    (directory / "job.log").write_text("RESOURCE_EXHAUSTED: Out of memory while trying to allocate 8 bytes.\n")
    environ = {"PATH": "/usr/bin:/bin", "HOME": str(directory), "JAXMOD_ROOT": f"{directory}/tree", **index.env}
    for command, arguments in COMMANDS:
        if command == "site plan":
            (directory / "site.yaml").write_text(SITE % "optax")
        words = [sys.executable, "-m", "jaxmod", *command.split(), *arguments.split(), "--json"]
        done = subprocess.run(words, env=environ, cwd=directory, capture_output=True, text=True)
        assert done.stdout, done.stderr
        printed = json.loads(done.stdout)
        # What `detect` finds, and so its inner keys, depends on the machine.
        yield from key_paths(dict.fromkeys(printed) if command == "detect" else printed, f"json {command} ")


def interface(directory):
    index = Index().add_jax("0.6.2", "0.6.1")
    for name in ("flax", "optax", "ipykernel"):
        index.add(name, "0.1.0")
    commands = flags(cli, click.Context(cli, info_name="jaxmod"))
    try:
        return {*commands, *site_keys(), *python_names(), *json_keys(directory, index)}
    finally:
        index.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(*sorted(interface(Path(scratch))), sep="\n")
