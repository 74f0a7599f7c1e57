"""The commands of the README and the guides work as they stand there."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from jaxmod.cli.reference import reference
from jaxmod.site.config import load_site
from support.shells import ModuleSystem
from support.sites import SiteFile

CHECKOUT = Path(__file__).parents[2]


def blocks(page, language="sh"):
    found = re.findall(rf"^```{language}\n(.*?)^```", (CHECKOUT / page).read_text(), re.DOTALL | re.MULTILINE)
    assert found
    return found


def shell(script, **options):
    environ = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", **options.pop("env", {})}
    done = subprocess.run(["bash", "-ec", script], env=environ, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_reference_is_what_the_code_generates():
    assert (CHECKOUT / "site-docs/reference.md").read_text() == reference()


def test_the_readme_shows_what_query_prints():
    command, _, shown = blocks("README.md", "console")[0].partition("\n")
    assert shell(command.removeprefix("$ ")) == shown


@pytest.mark.real
def test_the_readmes_first_commands(real_stack, real_root, folder):
    real_stack()
    ignored = shutil.ignore_patterns(".*", "build", "__pycache__")
    shutil.copytree(CHECKOUT, folder / "clone", ignore=ignored)
    shutil.copytree(real_root / "wheels", folder / ".local/share/jaxmod/wheels", copy_function=os.symlink)
    set_up, load, _ = blocks("README.md")
    home = {"HOME": str(folder), "XDG_DATA_HOME": ""}
    shell(set_up, cwd=folder / "clone", env=home)
    for system in ("lmod", "tcl"):
        assert ModuleSystem(system).run(*load.splitlines(), env=home).stdout == "0.4.28"


def test_the_matching_page():
    assert shell("".join(blocks("site-docs/matching.md"))).startswith("ok\n")


def test_the_admins_page(index, folder):
    (folder / "example.yaml").write_text(blocks("site-docs/admin.md", "yaml")[0])
    assert len(load_site(folder / "example.yaml")[0].stacks) == 3
    SiteFile(folder).write("jax/0.6.2-cpu")
    assert "jax/0.6.2-cpu: ok" in shell(
        "".join(blocks("site-docs/admin.md") + blocks("site-docs/mirrors.md")), cwd=folder
    )
    assert {"site.locks", "wheelhouse"} <= {path.name for path in folder.iterdir()}
    assert (folder / "tree/docs/jax.html").exists()


def test_the_examples_for_an_existing_site_are_valid(folder):
    for text in blocks("site-docs/integration.md", "yaml"):
        (folder / "site.yaml").write_text(text)
        assert all(stack.options.class_env for stack in load_site(folder / "site.yaml")[0].stacks)


def test_the_compatibility_table_has_every_stack_that_is_offered():
    offered = re.findall(r"jax/\S+?(?=\.\.\.)", shell("jaxmod query --arch x86_64 --glibc 2.36 --driver 620"))
    table = (CHECKOUT / "site-docs/compatibility.md").read_text().partition("\n## ")[0]
    assert len(offered) > 100
    assert [name for name in offered if not re.search(rf"`{name}` .*\| passed \|", table)] == []
