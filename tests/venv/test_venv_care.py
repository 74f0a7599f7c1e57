"""A venv is the user's: it follows the umask, keeps the user's files, and can be moved or interrupted."""

import configparser
import json
import signal
import stat
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxmod.base.files import remove_directory
from jaxmod.venv.activation import _with_constraint
from support.command import jaxmod, jaxmod_json
from support.files import plant, state_of
from support.formats import RELEASES, unpack
from support.kills import count_points, killed_at

TOOL = {"tool.py": "import jax\ndef main(): print('ran', jax.__version__)"}
TOOL["tool-1.0.dist-info/entry_points.txt"] = "[console_scripts]\ntool = tool:main\n"


@pytest.mark.long
@pytest.mark.parametrize("umask", [0o077, 0o027, 0o002])
def test_a_venv_and_a_kernel_follow_the_umask(small, index, folder, umask):
    index.add("ipykernel", "6.0")
    index.add("tool", "1.0", TOOL)
    jaxmod("venv", folder / "own/v", "--with", "tool", umask=umask)
    jaxmod("kernel", folder / "own/v", umask=umask, env={"JUPYTER_DATA_DIR": str(folder / "own/jupyter")})
    for path in (folder / "own", *(folder / "own").rglob("*")):
        assert path.is_symlink() or stat.S_IMODE(path.stat().st_mode) in (0o777 & ~umask, 0o666 & ~umask), path


def test_the_users_own_files_and_lines_stay(small, folder):
    venv = folder / "v"
    jaxmod("venv", venv)
    own = "# Ask IT for the password.\n[global]\nindex-url = https://me:SECRET@127.0.0.1/simple\n"
    (venv / "pip.conf").write_text(own)
    (venv / "pip.conf").chmod(0o600)
    hook = plant(venv / "bin/postactivate")
    jaxmod("venv", venv)
    assert (venv / "pip.conf").read_text() == f"{own}[install]\nconstraint = {venv.as_uri()}/constraints.txt\n"
    assert (stat.S_IMODE((venv / "pip.conf").stat().st_mode), state_of(venv / "bin/postactivate")) == (0o600, hook)

    shared = plant(folder / "shared.conf", b"[global]\n")
    (venv / "pip.conf").unlink()
    (venv / "pip.conf").symlink_to(folder / "shared.conf")
    assert "is a link, so it is left alone" in jaxmod("venv", venv).stderr
    assert ((venv / "pip.conf").is_symlink(), state_of(folder / "shared.conf")) == (True, shared)
    (venv / "constraints.txt").write_text("tqdm<5\n")
    assert "constraints.txt was not written by jaxmod" in jaxmod("venv", venv, status=2).stderr


@given(
    st.lists(st.sampled_from(["global", "install", "list"]), unique=True),
    st.lists(st.sampled_from(["timeout = 9", "constraint = a b", "# constraint = no", "", "cert: x"]), unique=True),
    st.sampled_from(["", "  "]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_naming_the_constraints_changes_no_other_setting(sections, lines, indent, end):
    def settings(text):
        parser = configparser.RawConfigParser()
        parser.read_string(text)
        return {(section, key): value for section in parser.sections() for key, value in parser.items(section)}

    text = "".join(f"[{section}]{end}" + "".join(f"{indent}{line}{end}" for line in lines) for section in sections)
    wanted = settings(text)
    wanted["install", "constraint"] = f"file:///c {wanted.get(('install', 'constraint'), '')}".strip()
    assert settings(_with_constraint(text, "file:///c")) == wanted


@pytest.mark.long
@pytest.mark.parametrize(("old", "new"), [("v1", "v2"), ("v1", "new place"), ("old place", "v2")])
def test_a_moved_venv_says_so_and_is_repaired(small, index, folder, bash, old, new):
    index.add("tool", "1.0", TOOL)
    index.add("ipykernel", "6.0")
    jupyter = {"JUPYTER_DATA_DIR": str(folder / "jupyter")}
    jaxmod("venv", folder / old, "--with", "tool")
    jaxmod("kernel", folder / old, "--name", "mine", env=jupyter)
    (folder / old).rename(folder / new)
    assert "was moved" in bash(f"source '{new}/bin/activate'", status=1, cwd=folder).stderr
    assert "The kernel mine still points to" in jaxmod("venv", folder / new, env=jupyter).stderr
    assert bash(f"source '{new}/bin/activate'; tool", cwd=folder).stdout == "ran 0.6.2\n"
    assert (folder / new / "pip.conf").read_text().split()[-2:] == ["=", (folder / new / "constraints.txt").as_uri()]
    jaxmod("kernel", folder / new, "--name", "mine", env=jupyter)


@pytest.mark.parametrize("release", RELEASES)
def test_a_moved_venv_of_an_earlier_release_is_repaired(index, folder, bash, release):
    unpack(release, folder)
    (folder / "home/myenv").rename(folder / "moved")
    jaxmod("venv", folder / "moved")
    bash("source moved/bin/activate; python -c 'import jax, optax'", cwd=folder)
    assert "myenv" not in (folder / "moved/pip.conf").read_text()


@pytest.mark.long
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL], ids=lambda number: number.name)
def test_an_interrupted_venv_can_be_run_again(small, folder, bash, number):
    venv = folder / "v"
    command = ["venv", venv, "--with", "optax"]
    total = count_points(venv, command)
    for point in range(total, 0, -total // (16 if number == signal.SIGKILL else 5)):
        remove_directory(venv)
        killed_at(point, venv, command, number)
        assert jaxmod_json(*command)["packages"] == {"optax": "0.1.0"}, point
        bash("source v/bin/activate; python -c 'import jax, optax'", cwd=folder)
        assert not list(venv.rglob(".*.tmp")), point


@pytest.mark.long
def test_a_package_that_was_half_installed_is_installed_again(small, folder, bash):
    venv = folder / "v"
    jaxmod("venv", venv, "--with", "optax")
    next(venv.glob("lib/*/site-packages/optax/__init__.py")).write_text("cut off in the mid")
    record = json.loads((venv / "jaxmod.json").read_text())
    (venv / "jaxmod.json").write_text(json.dumps({**record, "installing": {"optax": "0.1.0"}}))
    jaxmod("venv", venv)
    bash("source v/bin/activate; python -c 'import optax'", cwd=folder)


@pytest.mark.long
def test_a_stacks_kernel_does_not_take_a_venvs_name_and_added_settings_stay(small, index, folder):
    index.add("ipykernel", "6.0")
    jupyter = {"JUPYTER_DATA_DIR": str(folder / "jupyter")}
    jaxmod("venv", folder / "v")
    path = Path(jaxmod_json("kernel", folder / "v", "--name", "thesis", env=jupyter)["path"], "kernel.json")
    path.write_text(json.dumps({**json.loads(path.read_text()), "env": {"A": "1"}}))
    assert "another kernel" in jaxmod("kernel", "jax", "--name", "thesis", env=jupyter, status=2).stderr
    jaxmod("kernel", folder / "v", "--name", "thesis", "--display-name", "New", env=jupyter)
    assert json.loads(path.read_text()).items() >= {"display_name": "New"}.items()
    assert json.loads(path.read_text())["env"] == {"A": "1"}
    for _ in range(2):
        jaxmod("kernel", "jax", env=jupyter)
