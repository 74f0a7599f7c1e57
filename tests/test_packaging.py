"""jaxmod as users get it. The README's first commands, in cli/test_manual.py, go on to a real CUDA stack."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from jaxmod.sources.settings import configured_sources
from jaxmod.sources.uv import run_uv
from support.files import files_in
from support.shells import ModuleSystem

CHECKOUT = Path(__file__).parents[1]
SHIPPED = {"jaxmod": ".", "lmod": "share/lmod", "spack_repo": "share/spack_repo"}


def names_under(directory):
    return {path.relative_to(directory) for path in files_in(directory) if path.suffix != ".pyc"}


@pytest.mark.real
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_jaxmod_works_when_installed_outside_the_checkout(request, folder, source):
    if source == "git" and not ((CHECKOUT / ".git").exists() and shutil.which("git")):
        pytest.skip("this is not a git checkout")
    environ = configured_sources().uv_environ()

    def uv(*arguments):
        done = run_uv(arguments, Path(os.environ["XDG_CACHE_HOME"], "uv"), environ=environ)
        assert done.returncode == 0, done.stderr

    uv("venv", f"--python={sys.executable}", folder / "venv")
    if source == "wheel":
        uv("build", f"--python={sys.executable}", f"--out-dir={folder}/dist", CHECKOUT)
    wanted = next(folder.glob("dist/*.whl")) if source == "wheel" else f"git+{CHECKOUT.as_uri()}"
    uv("pip", "install", f"--python={folder}/venv/bin/python", wanted)
    (site_packages,) = folder.glob("venv/lib/*/site-packages")
    assert not (site_packages / "lmod").exists()
    if source == "wheel":
        expected = {target / name for top, target in SHIPPED.items() for name in names_under(CHECKOUT / top)}
        assert names_under(site_packages / "jaxmod") == expected

    request.getfixturevalue("index")
    subprocess.run([folder / "venv/bin/jaxmod", "install", "jax/0.6.2-cpu", "--root", folder], cwd="/", check=True)
    script = [f"module use {folder}/modules", "module load jax", "python -c 'import jax; print(jax.__file__)'"]
    for system in ("lmod", "tcl"):
        assert ModuleSystem(system).run(*script).stdout.startswith(f"{folder}/stacks/")
