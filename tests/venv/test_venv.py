import os
import shlex
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jaxmod.base.files import remove_directory
from jaxmod.build.prefix import guard_pip
from jaxmod.environment.operations import APPEND, FLAG, PREPEND, SET, Environment, Operation, commands_for, entering
from support.command import jaxmod, jaxmod_json
from support.shells import ACTIVATE, SHELLS, ModuleSystem, users_part
from support.training import TRAINING_STEP
from support.venvs import write_scripts

OPERATIONS = (
    Operation(SET, "CUDA_ROOT", "/s/cuda"),
    Operation(SET, "ODD", "/it's a $HOME/v!"),
    Operation(PREPEND, "PATH", "/it's a $HOME/v!/bin"),
    Operation(PREPEND, "LD_LIBRARY_PATH", "/s/cuda/lib"),
    Operation(APPEND, "LD_LIBRARY_PATH", "/python/lib"),
    Operation(FLAG, "XLA_FLAGS", "--xla_gpu_cuda_data_dir=/s/cuda"),
)
ODD = {"XLA_FLAGS": " --a='$b' {c} [d]* !e `f` \\g;", "CUDA_ROOT": '~ "x" \\\\', "LD_LIBRARY_PATH": ":/x*::/y!"}
WHERE = """
import jaxlib, jax_cuda12_plugin.version as plugin
print(jax.__file__, jaxlib.__file__, plugin.__file__)
"""


@pytest.mark.long
@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    "before",
    [{}, {"XLA_FLAGS": "--a=gs://b  --c", "CUDA_ROOT": "", "LD_LIBRARY_PATH": "/x y:/z"}, {"XLA_FLAGS": "a-file"}, ODD],
)
def test_activate_does_what_the_module_does_and_deactivate_undoes_it(shell, before, folder):
    venv = write_scripts(folder / "$(v)", OPERATIONS)
    source = f"source '{venv.directory}/bin/{ACTIVATE[shell]}'"
    lines = ("snapshot", source, "snapshot", source, "snapshot", "deactivate", "snapshot")
    first, active, twice, last = map(users_part, ModuleSystem("lmod").run(*lines, shell=shell, env=before).snapshots)
    changed = {name: value for name, value in active.items() if not name.startswith(("JAXMOD_VENV_", "UV_"))}
    assert changed == Environment((*OPERATIONS, *venv.own_operations)).applied_to(first)
    assert twice == active
    assert last == first


@settings(max_examples=40)
@given(*[st.text(st.sampled_from("-a /'\"$`\\\n!*{}"), max_size=8)] * 2)
def test_no_value_is_changed_by_the_shell(old, new):
    operations = (Operation(SET, "A", new), Operation(PREPEND, "B", f"/x{new}"), Operation(FLAG, "C", f"--x{new}"))
    environ = {"B": old, "C": old}
    script = commands_for(entering(operations), "sh", environ)[0] + 'printf "%s\\0" "$A" "$B" "$C"'
    found = subprocess.run(["/bin/sh", "-c", script], env=environ, capture_output=True, text=True).stdout.split("\0")
    wanted = Environment(operations).applied_to(environ)
    assert [*found[:2], found[2].lstrip()] == [wanted["A"], wanted["B"], wanted["C"].lstrip()]


@pytest.mark.long
def test_with_takes_the_stacks_period_and_copies_nothing(small, index, folder, bash):
    index.add("optax", "9.0", requires=["jax"], date="2030-01-01")
    made = jaxmod_json("venv", folder / "my env", "--with", "optax")
    assert (made["stack"], made["packages"]) == ("jax/0.6.2-cpu", {"optax": "0.1.0"})
    script = "source 'my env/bin/activate'; python -c 'import jax, optax; print(jax.__file__)'"
    assert bash(script, cwd=folder).stdout.startswith(small["prefix"])
    assert jaxmod_json("venv", folder / "my env", "--with", "flax")["packages"].keys() == {"optax", "flax"}


@pytest.mark.long
def test_what_cannot_be_added_leaves_nothing_behind(small, index, folder):
    index.add("greedy", "1.0", requires=["jax>=0.7"])
    for extra, words in (("greedy", "jax>=0.7"), ("jaxlib==0.5.3", "does not have"), ("numpy>=2", "numpy 1.26.0")):
        assert words in jaxmod("venv", folder / "v", "--with", extra, status=2).stderr
    index.faults[index.add("flaky", "1.0")] = ["corrupt"] * 9
    assert "Cannot install" in jaxmod("venv", folder / "v", "--with", "flaky", status=2).stderr
    assert not (folder / "v").exists()


def test_a_folder_of_the_users_is_left_alone(small, folder):
    (folder / "work").mkdir()
    (folder / "work/thesis.tex").write_text("x")
    for path in (folder / "work", folder / "work/thesis.tex"):
        assert "not made by" in jaxmod("venv", path, status=2).stderr
    assert os.listdir(folder / "work") == ["thesis.tex"]
    assert "colon" in jaxmod("venv", folder / "a:b", status=2).stderr
    assert "not installed" in jaxmod("venv", folder / "v", "--stack", "jax/0.6.1", status=2).stderr


@pytest.mark.long
def test_a_venv_outlives_its_build_and_moves_with_its_packages_and_settings(small, folder, bash):
    jaxmod("venv", folder / "v", "--with", "optax")
    with (folder / "v/pip.conf").open("a") as settings:
        settings.write("[global]\ntimeout = 9\n")
    jaxmod("install", "jax/0.6.1-cpu")
    remove_directory(Path(small["prefix"]))
    assert "is gone" in bash("source v/bin/activate", status=1, cwd=folder).stderr
    jaxmod("venv", folder / "v", "--stack", "jax/0.6.1")
    shown = bash("source v/bin/activate; python -c 'import jax, optax; print(jax.__version__)'", cwd=folder).stdout
    assert shown == "0.6.1\n"
    assert "jax==0.6.1" in (folder / "v/constraints.txt").read_text()
    assert "timeout = 9" in (folder / "v/pip.conf").read_text()


def test_pip_in_a_bare_module_points_to_venv(real_stack, folder, bash):
    prefix = Path(real_stack()["prefix"])
    bash(f"{prefix}/bin/python -m venv --without-pip bare", cwd=folder)
    site_packages = next(folder.glob("bare/lib/*/site-packages"))
    (site_packages / "pip").symlink_to(next(prefix.glob("lib/*/site-packages/pip")))
    guard_pip(folder / "bare", site_packages)
    (folder / "setup.py").write_text("print('ran')")
    for command in ("-m pip install optax", "-Im pip -q uninstall jax", f"{prefix}/bin/pip install optax"):
        assert "jaxmod venv" in bash(f"bare/bin/python {command}", status=1, cwd=folder).stderr
    for command in ("-m pip list", "-m pip install --help", "setup.py install"):
        bash(f"bare/bin/python {command}", cwd=folder)
    assert "requirement" in bash("bare/bin/python -m pip install --target t", status=1, cwd=folder).stderr


def test_pip_leaves_jax_alone_and_a_training_step_runs(real_stack, real_root, folder, bash):
    prefix = real_stack()["prefix"]
    jaxmod("venv", folder / "my env", "--stack", "jax/0.4.28-cuda12", "--root", real_root)
    assert sum(path.lstat().st_size for path in (folder / "my env").rglob("*")) < 500_000
    # PIP_CONFIG_FILE=/dev/null would also switch off the venv's pip.conf.
    (folder / "empty.conf").touch()
    env = {"JAX_PLATFORMS": "cpu", "PIP_CONFIG_FILE": str(folder / "empty.conf"), "XDG_CONFIG_DIRS": str(folder)}
    active = {"env": env, "cwd": folder}
    source = "source 'my env/bin/activate'"
    bash(f"{source}; pip install --no-compile optax flax chex numpyro", **active)
    files = bash(f"{source}; python -c {shlex.quote(TRAINING_STEP + WHERE)}", **active).stdout.split()
    assert [file.startswith(prefix) for file in files] == [True] * 3
    own = jaxmod_json("venv", folder / "my env")["packages"]
    assert not [name for name in own if name.startswith(("jax", "nvidia", "numpy-", "scipy")) or name == "numpy"]
    assert "constraint" in bash(f"{source}; pip install jax==0.4.30 2>&1", status=1, **active).stdout
