"""A site's own modules under a stack, at the levels of its hierarchy."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest

from jaxmod.base.files import files_under, remove_directory, write_file
from support.command import JAXMOD, jaxmod, jaxmod_json
from support.hierarchy import LEVEL, MPI, PYTHON, Hierarchy
from support.shells import ACTIVATE, SHELLS, ModuleSystem, users_part
from support.sites import SiteFile
from support.users import OTHER_USER

A, MODULE = "jax/0.6.2-cpu", "JAX/0.6.2-cpu"
CODE = "import jax, os; print(jax.__version__, os.environ['MPI'], os.environ['CC'])"
RIGHT = "0.6.2 5 gcc"


@pytest.fixture
def site(index, folder, modules):
    return Hierarchy(folder, modules)


def site_file(folder, directory, *stacks, more="", tool=False):
    settings = f'modules: {{name: "JAX/{{version}}-{{flavor}}", dir: {directory}}}\npython: {{module: {PYTHON}}}\n'
    return SiteFile(folder / "site").write(*stacks, more=settings + more, tool=tool)


def published(site, described):
    """The modulefiles and the index, and the prefixes by their names, which are digests."""
    tops = [described.root / "modules", site.compiler, site.mpi_level, described.root / "share"]
    files = {top / name: (top / name).read_bytes() for top in tops if top.exists() for name in files_under(top)}
    return files, sorted(described.root.glob("stacks/*")), (described.root / ".jaxmod-layout.json").read_bytes()


def assert_the_shell_does_not_matter(site, described):
    clean = published(site, described)
    for directory in (
        described.root,
        *site.compiler.glob("jaxmod"),
        *site.compiler.glob("JAX"),
        *site.mpi_level.glob("JAX"),
    ):
        remove_directory(directory)
    apply = shlex.join([*JAXMOD, "site", "apply", str(described.path)])
    by_hand = f"export PATH={site.apps}/python/bin:$PATH"
    site.as_admin(f"module load tools {LEVEL} {PYTHON} {MPI} jax/0.4.20", by_hand, apply)
    assert published(site, described) == clean


def assert_a_user_can_work(site, opening, module, command, output):
    """Load, run, save a collection, restore it in place of nothing, and unload."""
    script = [f"module load {opening}", "snapshot", f"module load {module}", "snapshot", command, "module save work"]
    script += ["module purge", "module restore work", "snapshot", command, f"module unload {module}", "snapshot"]
    session = site.run(*script, env={"XLA_FLAGS": "--xla_cpu_enable_fast_math=false", "USER": "nobody"}, **OTHER_USER)
    before, loaded, restored, after = session.snapshots
    assert session.stdout.split("\n") == [output, output]
    assert users_part(restored) == users_part(loaded)
    assert (users_part(after), after["LOADEDMODULES"]) == (users_part(before), before["LOADEDMODULES"])


@pytest.mark.long
@pytest.mark.parametrize("level", ["compiler", "mpi_level"])
def test_at_each_level(site, folder, level):
    tool = (level, site.system.name) == ("compiler", "lmod")
    described = site_file(folder, getattr(site, level), f"{{name: {A}, depends_on: [{MPI}]}}", tool=tool)
    opening = LEVEL if level == "compiler" else f"{LEVEL} {MPI}"
    assert f"Users get these with: module load {opening}\n" in described.run("apply", env=site.env).stdout
    assert_a_user_can_work(site, opening, MODULE, f'python -c "{CODE}"', RIGHT)
    assert_the_shell_does_not_matter(site, described)
    assert site.run(f"module load {opening} jax", "snapshot").snapshots[0]["OWN_JAX"] == "1"


@pytest.mark.long
def test_every_way_to_use_a_stack_loads_its_modules(site, index, folder):
    index.add("ipykernel", "6.0")
    described = site_file(folder, site.compiler, f"{{name: {A}, kernel: true}}", more=f"depends_on: [{MPI}]")
    described.run("apply", env=site.env)
    root, env, python = ["--root", described.root], site.env, f'python -c "{CODE}"'
    assert jaxmod("run", MODULE, *root, "--", "python", "-c", CODE, env=env).stdout.strip() == RIGHT
    checks = {check["id"]: check for check in jaxmod_json("verify", MODULE, *root, env=env)["checks"]}
    assert MPI in checks["modules"]["detail"]

    script = jaxmod("export", MODULE, "--format=sbatch", f"--command={python}", *root, env=env).stdout
    write_file(folder / "job.sh", script)
    assert site.run(f"source {folder}/job.sh").stdout == RIGHT

    jaxmod("venv", folder / "venv", "--stack", MODULE, *root, env=env)
    for shell in SHELLS:
        write_file(folder / "env", jaxmod("env", MODULE, "--shell", shell, *root, env=env).stdout)
        assert site.run(f"source {folder}/env", python, shell=shell).stdout == RIGHT
        lines = ["snapshot", f"source {folder}/venv/bin/{ACTIVATE[shell]}", python, "deactivate", "snapshot"]
        for first in ("true", f"module load {LEVEL} {MPI}"):
            session = site.run(first, *lines, shell=shell)
            before, after = session.snapshots
            assert (session.stdout, users_part(after)) == (RIGHT, users_part(before))
            assert after.get("LOADEDMODULES", "") == before.get("LOADEDMODULES", "")

    own = jaxmod_json("kernel", MODULE, *root, env=env | {"JUPYTER_DATA_DIR": str(folder / "jupyter")})["path"]
    for kernel, environ in ((Path(own), {}), (described.root / "share/jupyter/kernels/jax-0.6.2-cpu", env)):
        launch = json.loads((kernel / "kernel.json").read_text())["argv"][:5]
        environ = {"PATH": "/usr/bin:/bin", "HOME": str(folder), **environ}
        assert subprocess.check_output([*launch, "-c", CODE], env=environ, text=True).strip() == RIGHT

    (site.compiler / MPI).unlink()
    assert f"cannot load {MPI}" in jaxmod("run", MODULE, *root, "--", "true", env=env, status=2).stderr
    assert f"cannot load {MPI}" in described.run("status", env=env, status=1).stdout
    assert f"cannot load {MPI}" in jaxmod("verify", MODULE, *root, env=env, status=1).stdout
    for shell in SHELLS:
        lines = ["snapshot", f"source {folder}/venv/bin/{ACTIVATE[shell]}", "snapshot"]
        session = site.run(*lines, shell=shell, check=False)
        assert f"needs the module {MPI}" in session.stdout + session.stderr
        assert users_part(session.snapshots[-1]) == users_part(session.snapshots[0])


@pytest.mark.long
def test_a_python_by_its_path_takes_nothing_from_the_shell(site, folder):
    python = f"{site.apps}/python/bin/python3"
    described = SiteFile(folder / "site").write(A, more=f"python: {python}")
    apply = shlex.join([*JAXMOD, "site", "apply", str(described.path)])
    said = site.as_admin(f"module load {LEVEL} {PYTHON} {MPI}", apply, check=False).stderr
    assert "python: {module: NAME}" in said
    assert not list(described.root.glob("modules/jax/*"))

    install = shlex.join([*JAXMOD, "install", A, "--python", python, "--root", str(folder / "own")])
    said = site.as_admin(f"module load tools {LEVEL} {MPI} {PYTHON}", install).stderr
    assert f"does not run without {site.apps}/zlib/lib," in said
    assert "tools" not in (folder / "own/modules" / A).read_text()
    site.as_admin(f"{install} --depends-on {LEVEL} --depends-on {PYTHON}")
    loaded = site.run(f"module use {folder}/own/modules", "module load " + A, "snapshot").snapshots[0]
    assert PYTHON in loaded["LOADEDMODULES"]


@pytest.mark.long
def test_what_is_wrong_with_a_dependency_stops_the_stack(site, index, folder):
    def error(more, status=2):
        return SiteFile(folder / "site").write(A, more=more).run("apply", env=site.env, status=status).stderr

    assert "site.yaml:4: " in error("depends_on: [absent/1]")
    assert "cannot depend on jax/0.4.20" in error("depends_on: [jax/0.4.20]")
    assert "puts no python3 on PATH" in error("python: {module: tools/1}")
    write_file(folder / "old/numpy-1.0.dist-info/METADATA", "Name: numpy\nVersion: 1.0\n")
    site.add(site.core, "SciPy-bundle/1", f"prepend-path PYTHONPATH {folder}/old")
    assert "numpy 1.0 hides 1.26.0" in error("depends_on: [SciPy-bundle/1]", 1)


def test_a_site_is_locked_where_its_modules_are_not(index, folder):
    described = site_file(folder, "/sw/modules", A, more=f"depends_on: [{MPI}]")
    described.run("lock")
    assert 'python = "3.11"' in next(folder.glob("site/site.locks/*/*/pylock.toml")).read_text()


@pytest.mark.real
@pytest.mark.parametrize("name", ["jax/0.6.2-cpu", pytest.param("jax/0.6.2-cuda12", marks=pytest.mark.slow)])
@pytest.mark.parametrize("system", ["lmod", pytest.param("tcl", marks=pytest.mark.slow)])
def test_a_real_stack_with_a_real_mpi(open_mpi, slurm, folder, name, system):
    site, module = Hierarchy(folder, ModuleSystem(system), open_mpi), name.replace("jax", "JAX")
    stack = f"{{name: {name}, with: [mpi4py], depends_on: [{MPI}]}}"
    nodes = """nodes:
      v100: {gpu: V100, env: {XLA_FLAGS: --xla_disable_hlo_passes=custom-kernel-fusion-rewriter}}
      cpu: {slurm: {partition: main}, env: {ONLY_THERE: "${NOT_SET}"}}"""
    described = site_file(folder, site.compiler, stack, more=nodes)
    described.run("fetch", env=site.env)
    described.run("apply", env=site.env)
    code = "from mpi4py import MPI; import jax.numpy as jnp; "
    code += "print(MPI.get_vendor()[0], MPI.COMM_WORLD.allreduce(jnp.ones(3).sum()))"
    assert_a_user_can_work(site, LEVEL, module, f'JAX_PLATFORMS=cpu python -c "{code}"', "Open MPI 3.0")
    assert_the_shell_does_not_matter(site, described)

    # A CUDA stack's job fails here, for lack of a GPU.
    job = shlex.join([*JAXMOD, "verify", module, "--slurm", "--node=cpu"]) + ("" if "cpu" in name else "; test $? = 1")
    site.as_admin(f"export SLURM_CONF={slurm.env['SLURM_CONF']}", f"module load {LEVEL} {module}", job)
    assert "ONLY_THERE is left as it is" in next(described.root.glob("verified/*/job-cpu/job.out")).read_text()

    described.path.write_text(described.path.read_text().replace("--xla_disable_hlo", "--xla_no_such"))
    assert "with the variables of node class v100" in described.run("apply", env=site.env, status=1).stderr
