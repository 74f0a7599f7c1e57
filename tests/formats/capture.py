"""Captures what a release of jaxmod stores, as tests/formats/COMMIT.tar.gz.

    PYTHONPATH=tests python tests/formats/capture.py PATH/TO/THAT/RELEASES/jaxmod COMMIT

The stacks are of small wheels. Stored files hold absolute paths, so everything is made under BASE, and
support/formats.py puts the test's own directory in its place.
"""

import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import yaml

from support.index import Index

BASE = Path("/tmp/jaxmod-format-capture")
PYTHON = "/usr/bin/python3.11"
SITE = """\
version: 1
root: tree
python: /usr/bin/python3.11
keep_days: 365
title: JAX at the test site
nodes:
  a100: {gpu: A100, driver: 550.54.15, target: x86_64, glibc: 2.28, slurm: {partition: gpu}}
stacks:
  - {name: jax/0.6.2-cpu, with: [%s], kernel: true, default: true, env: {SITE_SETTING: "9.10"}}
  - {name: jax/0.6.1-cpu, with: [%s], deprecated: use jax/0.6.2-cpu}
"""
DROPPED = "  - jax/0.6.2-cpu-old\n"


def store_everything(program, index):
    environ = {"PATH": "/usr/bin:/bin", "HOME": f"{BASE}/home", "JAXMOD_ROOT": f"{BASE}/tree", **index.env}

    def jaxmod(*arguments):
        subprocess.run([program, *arguments], env=environ, cwd=BASE, check=True)

    # This leaves a stack with an earlier build, one that was rolled back, and one that left the file.
    (BASE / "site.yaml").write_text(SITE % ("optax", "flax") + DROPPED)
    jaxmod("site", "apply")
    (BASE / "site.yaml").write_text(SITE % ("flax", "optax"))
    jaxmod("site", "apply")
    jaxmod("site", "rollback", "jax/0.6.1-cpu")
    jaxmod("site", "docs")
    jaxmod("install", "jax/0.5.3-cpu", "--with", "flax", "--gpu", "V100", "--python", PYTHON)
    jaxmod("venv", "home/myenv", "--stack", "jax/0.6.2-cpu", "--with", "optax")
    jaxmod("kernel", "home/myenv", "--name", "thesis")

    # `catalog update` needs real wheels, so the release's own writer stores the newest release under a later number.
    python = Path(program).with_name("python")
    code = "from jaxmod.catalog.store import DATA; print((DATA / 'releases.yaml').read_text())"
    shipped = yaml.load(subprocess.check_output([python, "-I", "-c", code]), yaml.BaseLoader)["releases"]
    release = {**shipped["0.10.2"], "jaxlib": "0.99.0", "jaxlib_min": "0.99.0"}
    code = (
        "from pathlib import Path; from jaxmod.catalog.store import write_releases; "
        f"write_releases(Path('{BASE}/tree/catalog.yaml'), {{'0.99.0': {release!r}}})"
    )
    subprocess.run([python, "-I", "-c", code], check=True)


def wanted(member):
    """Bytecode, uv's notes on the index and the copy of jaxmod itself are large, and no format of jaxmod's."""
    left_out = ("__pycache__", "/home/.cache", "/cache/simple-", "/cache/interpreter-")
    if any(part in member.name for part in left_out):
        return None
    if "/stacks/jaxmod-" in member.name and "/lib/" in member.name:
        return None
    member.uname = member.gname = ""
    return member


def main(program, commit):
    BASE.mkdir()
    index = Index().add_jax("0.6.2", "0.6.1", "0.5.3")
    for name in ("flax", "optax", "ipykernel"):
        index.add(name, "0.1.0")
    try:
        store_everything(os.path.abspath(program), index)
        with tarfile.open(Path(__file__).with_name(f"{commit}.tar.gz"), "w:gz") as archive:
            archive.add(BASE, ".", filter=wanted)
    finally:
        subprocess.run(["chmod", "-R", "u+w", BASE], check=True)
        shutil.rmtree(BASE)


if __name__ == "__main__":
    main(*sys.argv[1:])
