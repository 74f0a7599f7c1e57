import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import yaml

from jaxmod.base.files import remove_directory
from jaxmod.base.pythons import find_pythons

CLONE = Path(__file__).parents[2]


class Spack:
    """The Spack on PATH, with a copy of the user's configuration, and a store and module roots of its own."""

    def __init__(self, folder, python, store=None):
        self.folder, self.python, self.config = folder, python, folder / "config"
        self.config.mkdir()
        for path in Path(os.environ.get("SPACK_USER_CONFIG_PATH", "~/.spack")).expanduser().glob("*.yaml"):
            shutil.copy(path, self.config)
        self.env = {"SPACK_USER_CONFIG_PATH": str(self.config), "SPACK_ENV": "", "SPACK_COLOR": "never"}
        self.store = Path(store or folder / "store")
        self.configure("config", {"install_tree": {"root": str(self.store)}, "test_stage": str(folder / "tests")})
        external = {"spec": f"python@={python.version}", "prefix": str(Path(python.path).parents[1])}
        generic = {"target": [os.uname().machine]}
        self.configure("packages", {"python": {"buildable": False, "externals": [external]}, "all": generic})
        roots = {name: str(folder / name) for name in ("lmod", "tcl")}
        self.configure("modules", {"default": {"roots": roots, "arch_folder": False}})
        self.configure("repos", {"jaxmod": None, "jaxmod_deps": None})
        self.manual("Add the repos", 0)

    def configure(self, section, values):
        """None removes a key."""
        path = self.config / f"{section}.yaml"
        stored = (yaml.safe_load(path.read_text()) if path.exists() else None) or {section: {}}
        ((key, table),) = stored.items()
        table = {name: value for name, value in (table | values).items() if value is not None}
        path.write_text(yaml.safe_dump({key: table}, sort_keys=False))

    def shell(self, script, status=0, cwd=CLONE, env=None):
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        environ = {**os.environ, **self.env, "PATH": path, **(env or {})}
        done = subprocess.run(["bash", "-ec", script], env=environ, cwd=cwd, capture_output=True, text=True)
        assert done.returncode == status, f"{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
        return done

    def manual(self, heading, block=0, **options):
        """Run a block of the manual as it is printed."""
        section = (CLONE / "site-docs/spack.md").read_text().partition(f"## {heading}\n")[2]
        return self.shell(re.findall(r"```sh\n(.*?)```", section, re.DOTALL)[block], **options)

    def solve(self, *specs):
        words = " ".join(f"'{spec}'" for spec in specs)
        lines = self.shell(f"spack python {Path(__file__).with_name('solve.py')} {words}").stdout.splitlines()
        return dict(zip(specs, (json.loads(line[2:]) for line in lines if line.startswith("@@")), strict=True))


@pytest.fixture(scope="session")
def make_spack():
    """`make_spack()` shares one store between tests, which JAXMOD_TEST_SPACK_STORE keeps between runs."""
    if not shutil.which("spack"):
        # Not need(), which fails in CI: CI does not install Spack.
        pytest.skip("there is no `spack` on PATH, so the recipes were not run; source Spack's setup-env.sh to run them")
    python = next((each for each in find_pythons() if each.series in ("3.11", "3.12")), None)
    if python is None:
        pytest.skip("the Spack tests need Python 3.11 or 3.12, for which old and new releases have wheels")
    top = Path(tempfile.mkdtemp(prefix="jaxmod-test-"))
    top.chmod(0o755)
    shared = os.environ.get("JAXMOD_TEST_SPACK_STORE") or top / "store"
    yield lambda own_store=False: Spack(Path(tempfile.mkdtemp(dir=top)), python, None if own_store else shared)
    remove_directory(top)


@pytest.fixture
def spack(make_spack):
    return make_spack()
