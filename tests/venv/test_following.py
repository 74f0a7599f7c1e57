"""A venv follows its stack to a new build, or says why not. It is safe to share between tasks, and to copy."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.specifiers import Specifier

from jaxmod.base.files import remove_directory
from jaxmod.in_venv.following import Package, allows, broken_needs, compiled_for
from jaxmod.requirements.project import Project
from jaxmod.tree.root import Tree
from jaxmod.venv.create import WantedVenv, make_venv
from jaxmod.venv.own_packages import dependents_of
from support.command import jaxmod, jaxmod_json
from support.index import make_wheel
from support.shells import ACTIVATE, SHELLS, ModuleSystem
from support.sites import SiteFile

STACK = "jax/0.6.2-cpu"
WHERE = "import jax; print(jax.__file__.partition('/lib/')[0])"
TOOL = {"tool.py": f"import sys\ndef main(): print(sys.prefix); {WHERE}"}
TOOL["tool-1.0.dist-info/entry_points.txt"] = "[console_scripts]\ntool = tool:main\n"


def python(venv, code=WHERE, **env):
    return subprocess.run([venv / "bin/python", "-c", code], env=env, capture_output=True, text=True)


@pytest.fixture
def site(index, folder, monkeypatch):
    index.add("tool", "1.0", TOOL)
    for version in ("1.0", "2.0"):
        index.add("net", version)
    index.add("client", "1.0", requires=["net<2"])
    monkeypatch.setenv("JAXMOD_ROOT", str(folder / "tree"))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(folder / "jupyter"))
    return SiteFile(folder)


def build(site, packages, more=""):
    site.write(f"{{name: {STACK}, with: [{packages}]{more}}}").run("apply")
    return site.prefix(STACK)


@pytest.mark.long
def test_a_venv_follows_if_it_can_and_says_so_everywhere_if_not(site, index, catalog, folder, bash):
    index.add("ipykernel", "6.0", {"ipykernel/__init__.py": "", "ipykernel_launcher.py": f"import ipykernel; {WHERE}"})
    old = build(site, "net==1.0, tool, ipykernel", ", env: {WHICH: old}")
    free, held, uses = folder / "free", folder / "held", {}
    for venv, package in ((free, "optax"), (held, "client")):
        make_venv(catalog, Tree(site.root), WantedVenv(venv, STACK, Project((package,))))
        kernel = json.loads(Path(jaxmod_json("kernel", venv)["path"], "kernel.json").read_text())["argv"]
        job = jaxmod("export", "--format", "sbatch", "--venv", venv, "--command", f'python -c "{WHERE}"').stdout
        activated = f'source {venv}/bin/activate; python -c "{WHERE}"'
        commands = [[venv / "bin/python", "-c", WHERE], [venv / "bin/tool"], kernel]
        uses[venv] = [*commands, ["bash", "-c", activated], ["bash", "-c", job]]
    shell = bash(f"source {free}/bin/activate; env -0").stdout.split("\0")[:-1]
    new = build(site, "net==2.0, tool, ipykernel", ", env: {WHICH: new}")

    for venv, prefix in ((free, new), (held, old)):
        for command in uses[venv]:
            done = subprocess.run(command, capture_output=True, text=True, check=True)
            assert done.stdout.split()[-1] == prefix, command
            # A kernel says it once for the server's log, and once for the notebook.
            times = 0 if venv == free else 1 + ("jaxmod-kernel" in command)
            assert done.stderr.count("client 1.0 needs net<2, and the new build has net 2.0") == times, command
            assert done.stderr.count("may be deleted from 20") == times, command
    assert bash(f"source {free}/bin/activate; echo $WHICH").stdout == "new\n"
    assert [path.name for path in free.glob("lib/*/*/net-*")] == ["net-v002.0.dist-info"]
    assert dependents_of([Path(old)]).venvs == [held]

    # A job that began on the old build has that build's variables, so its Pythons stay there.
    begun = python(free, **dict(line.split("=", 1) for line in shell))
    assert (begun.stdout.strip(), "until you activate the venv again" in begun.stderr) == (old, True)

    remove_directory(Path(old))
    assert (python(free).stdout.strip(), python(free).stderr) == (new, "")
    advice = bash(f"source {held}/bin/activate", status=1).stderr.rpartition(": jaxmod ")[2].split()
    assert jaxmod_json(*advice)["packages"] == {"client": "1.0", "net": "1.0"}
    assert (python(held).stdout.strip(), python(held).stderr) == (new, "")

    build(site, "net==2.0, tool")
    assert "needs ipykernel, and the new build has no ipykernel" in python(free).stderr
    site.write().run("apply")
    assert "is deprecated" in python(free).stderr


@pytest.mark.long
def test_a_venv_that_cannot_move_still_serves_its_jobs(site, index, catalog, folder):
    index.add("picky", "1.0", requires=["numpy==1.26.0"])
    old = build(site, "")
    for name, packages in (("picky", ["picky"]), ("plain", [])):
        make_venv(catalog, Tree(site.root), WantedVenv(folder / name, STACK, Project(tuple(packages))))
    source = next(Path(old).glob("lib/*/site-packages/numpy/__init__.py")).read_text()
    index.add("numpy", "1.26.1", {"numpy/__init__.py": source})
    new = build(site, "numpy==1.26.1")
    Path(new).rename(f"{new}-away")
    assert "cannot be read" in python(folder / "plain").stderr
    Path(f"{new}-away").rename(new)
    assert "stays on an earlier build" in jaxmod("venv", folder / "picky", "--stack", STACK).stderr
    assert [python(folder / name).stdout.strip() for name in ("picky", "plain")] == [old, new]
    assert "numpy==1.26.1" in (folder / "plain/constraints.txt").read_text().split()


@pytest.mark.long
def test_tasks_take_turns_and_leave_the_files_that_others_run_from(small, folder):
    name, content = make_wheel("mine", "1.0", {"mine.py": ""})
    (folder / name).write_bytes(content)
    venv = folder / "a/v"

    def task(package):
        done = jaxmod("venv", venv, "--with", package, status=2 if package == "no-such" else 0)
        return done.returncode or python(venv, "import mine, os; print(os.stat(mine.__file__).st_ctime_ns)").stdout

    with ThreadPoolExecutor(4) as pool:
        failed, *stamps = pool.map(task, ["no-such", *[folder / name] * 3])
    assert (failed, len(set(stamps)), bool(stamps[0])) == (2, 1, True)
    assert not (venv / ".jaxmod-locks").exists()


@pytest.mark.long
def test_a_copy_or_a_venv_set_aside_never_activates_another(site, catalog, folder, bash):
    build(site, "tool")
    make_venv(catalog, Tree(site.root), WantedVenv(folder / "v"))
    (folder / "v").rename(folder / "aside")
    make_venv(catalog, Tree(site.root), WantedVenv(folder / "v"))
    shutil.copytree(folder / "v", folder / "copy", symlinks=True)
    (folder / "link").symlink_to("v")
    for shell in SHELLS:
        sources = [f"source {name}/bin/{ACTIVATE[shell]}" for name in ("aside", "copy", "link")]
        lines = [line for source in sources for line in (source, "snapshot")]
        session = ModuleSystem("lmod").run(*lines, shell=shell, cwd=folder, check=False)
        assert [each.get("VIRTUAL_ENV") for each in session.snapshots] == [None, None, str(folder / "v")], shell
        assert f"jaxmod venv '{folder}/copy'" in session.stderr, shell
    assert "moved or copied" in bash("sh -c '(. copy/bin/activate)'", status=1, cwd=folder).stderr
    assert bash("copy/bin/tool", cwd=folder).stdout.split()[0] == str(folder / "copy")
    assert "moved or copied" in jaxmod("export", "--format", "sbatch", "--venv", folder / "copy", status=2).stderr
    make_venv(catalog, Tree(site.root), WantedVenv(folder / "copy"))
    assert bash("source copy/bin/activate; echo $VIRTUAL_ENV", cwd=folder).stdout == f"{folder}/copy\n"


@pytest.mark.long
def test_uv_keeps_the_stacks_packages_and_copies_none(small, index, catalog, folder, bash):
    index.add_jax("0.7.0").add("optax", "9.0", requires=["jax>=0.7"])
    venv = folder / "my env"
    make_venv(catalog, Tree.at(), WantedVenv(venv))
    uv = f"source '{venv}/bin/activate'; {Path(sys.executable).with_name('uv')} --no-cache pip"
    bash(f"{uv} install optax; {uv} install --upgrade optax jax")
    assert make_venv(catalog, Tree.at(), WantedVenv(venv))[1] == {"optax": "0.1.0"}
    bash(f"{uv} install jax==0.7.0", status=1)
    bash(f"{uv} uninstall jax")
    records = "from importlib import metadata; print(metadata.distribution('jaxlib').locate_file(''))"
    shown = python(venv, f"{WHERE}; {records}").stdout.split()
    assert [line.startswith(small["prefix"]) for line in shown] == [True, True]
    bash(f"{uv.partition(';')[2]} install --python '{venv}' jaxlib==0.7.0")
    assert "its own jaxlib 0.7.0" in python(venv).stderr


RELEASES = st.lists(st.sampled_from("0012"), min_size=2, max_size=3).map(".".join)


@settings(max_examples=500)
@given(
    st.sampled_from(["==", "!=", "~=", ">=", "<=", ">", "<"]),
    st.tuples(RELEASES, st.sampled_from(["", "", ".*", "rc1", ".post1", ".dev0"])).map("".join),
    st.tuples(RELEASES, st.sampled_from(["", "", "a1", "rc1", ".post1", ".dev0", "+cuda12"])).map("".join),
)
def test_bounds_mean_what_they_mean_to_pip(operator, bound, version):
    if operator not in ("==", "!="):
        bound = bound.removesuffix(".*")
    assert allows(operator + bound, version) == Specifier(operator + bound).contains(version, prereleases=True)


@pytest.mark.parametrize(
    ("requires", "wanted", "broken"),
    [
        (["Net_Lib (<2)"], [], ["net-lib<2"]),
        (["net-lib>=1"], [], []),
        (["gone; python_version > '3'"], [], ["gone"]),
        (["gone; extra == 'docs'"], [], []),
        (["gone; extra == 'docs'"], ["app[docs]"], ["gone"]),
        (["net-lib<1", "never-there"], [], []),
        ([], ["gone"], ["gone"]),
    ],
)
def test_only_a_need_that_the_new_build_breaks_holds_a_venv_back(requires, wanted, broken):
    own = {"app": Package("app", "1", requires, "")}
    found = broken_needs(own, wanted, {"net-lib": "1.5", "gone": "1"}, {"net-lib": "2.0"})
    assert [each.need for each in found] == broken


@pytest.mark.parametrize(
    ("tag", "numpy", "other_modules", "found"),
    [
        ("py3-none-any", "2.0", True, []),
        ("cp311-cp311-manylinux2014_x86_64", "1.26.4", True, []),
        ("cp311-cp311-manylinux2014_x86_64", "2.0", False, ["numpy"]),
        ("cp311-cp311-linux_x86_64", "1.26.4", True, ["site modules"]),
    ],
)
def test_machine_code_holds_a_venv_back(tag, numpy, other_modules, found):
    own = {"app": Package("app", "1", ["numpy"], f"Tag: {tag}")}
    assert [what for _, what in compiled_for(own, {"numpy": "1.26.0"}, {"numpy": numpy}, other_modules)] == found
