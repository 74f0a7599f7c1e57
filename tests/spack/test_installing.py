"""Real installs by real Spack, of real wheels. They need about 15 GB of disk."""

import json
import os
import re
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from jaxmod.base.files import write_file
from jaxmod.base.versions import Version, parse_cudnn
from support.command import JAXMOD, jaxmod, jaxmod_json
from support.kernels import assert_compiles_in_any_order
from support.shells import ModuleSystem, need, users_part
from support.toolkits import conda_toolkit, linked_copy

pytestmark = pytest.mark.real

FLAGS = "--xla_dump_to=gs://bucket/a --xla_gpu_autotune_level=2"
ASK = (
    "import jaxlib.version, jax_cuda12_plugin._versions as v; print(jaxlib.version.__version__, v.cudnn_get_version(), "
    "*{x.split()[-1] for x in open('/proc/self/maps') if 'libcudnn' in x})"
)


def loaded_cudnn(spack, spec):
    script = f'eval "$(spack load --sh {spec})"; python -c "{ASK}"'
    jaxlib, cudnn, *paths = spack.shell(script, cwd=spack.folder).stdout.split()
    assert paths
    return Version(jaxlib), parse_cudnn(cudnn), [Path(path) for path in paths]


def test_the_plain_command_installs_a_matched_stack(spack, catalog):
    spack.shell("spack install py-jaxlib+cuda")
    jaxlib, cudnn, paths = loaded_cudnn(spack, "py-jaxlib@0.5:+cuda cuda_from=wheels")
    assert cudnn == Version(catalog.releases[jaxlib].builds[1].period["nvidia-cudnn-cu12"]).cut(3)
    assert all(path.is_relative_to(spack.store) for path in paths)
    spack.shell(f"spack test run py-jaxlib@{jaxlib}")
    assert "test_cuda_libraries .. PASSED" in spack.shell("spack test results -l").stdout


def test_a_pallas_kernel_compiles_beside_another_cuda(make_spack, folder):
    spack, modules = make_spack(own_store=True), ModuleSystem("tcl")
    spack.shell("spack config add -f spack_repo/jaxmod/modules.yaml; spack install py-jax@0.10.2")
    spack.shell("spack module tcl refresh -y")
    assert_compiles_in_any_order(modules, folder, f"module use {spack.folder}/tcl", "jax/0.10.2-cuda12")
    shutil.rmtree(spack.folder)


@pytest.fixture(scope="module")
def with_modules(make_spack):
    spack = make_spack()
    spack.manual("Modules", 0)
    return spack


def use_and_leave(modules, folder, name="jax/0.4.28-cuda12", imports="jax"):
    session = modules.run(
        f"module use {folder}",
        "snapshot",
        f"module load {name}",
        "snapshot",
        f"XLA_FLAGS= python -c 'import {imports}; print(jax.__version__)'",
        f"module unload {name}",
        "snapshot",
        env={"XLA_FLAGS": FLAGS, "CUDA_ROOT": "/sw/cuda", "LD_LIBRARY_PATH": "/sw/lib"},
    )
    before, loaded, after = session.snapshots
    assert session.stdout.strip() == "0.4.28"
    assert loaded["XLA_FLAGS"] == f"{FLAGS} --xla_gpu_cuda_data_dir={loaded['CUDA_ROOT']}"
    assert loaded["LD_LIBRARY_PATH"] == f"{loaded['CUDA_ROOT']}/lib:/sw/lib"
    assert Path(loaded["CUDA_ROOT"], "bin/ptxas").exists()
    assert users_part(after) == users_part(before)
    return loaded


def test_the_module_imports_jax_and_keeps_the_user_s_flags(with_modules, modules):
    use_and_leave(modules, with_modules.folder / ("lmod/Core" if modules.name == "lmod" else "tcl"))


def test_spack_s_own_tests_pass_and_notice_damage(with_modules):
    with_modules.shell("spack test run py-jax@0.4.28 ^py-jaxlib cuda_from=wheels")
    spec = "py-jaxlib@0.4.28 cuda_from=wheels cuda_arch=none"
    link = Path(with_modules.shell(f"spack location -i {spec}").stdout.strip(), "cuda/bin/ptxas")
    link.rename(link.with_name("away"))
    try:
        with_modules.shell(f"spack test run {spec}", status=1)
    finally:
        link.with_name("away").rename(link)


def test_a_written_environment_installs_and_has_modules(spack, folder):
    spack.shell("spack repo remove jaxmod; spack repo remove jaxmod_deps")
    spack.manual("Write an environment", cwd=folder)
    spack.shell("spack -e jax-env module lmod refresh -y", cwd=folder)
    try:
        use_and_leave(ModuleSystem("lmod"), folder / "jax-env/modules/lmod/Core")
        loaded = use_and_leave(ModuleSystem("tcl"), folder / "jax-env/modules/tcl")
        # Driver 550 supports CUDA 12.4, and the release's own ptxas is 12.5.
        assert "release 12.4" in subprocess.getoutput(f"{loaded['CUDA_ROOT']}/bin/ptxas --version")
    finally:
        spack.shell(
            f"spack -D {folder}/jax-env find --format '{{name}} {{variants}}' | grep 'jaxlib.*cuda_arch:*=70,80'"
        )
        spack.shell(f"spack -D {folder}/jax-env uninstall -y --dependents py-jaxlib")


def test_an_environment_has_added_packages_and_the_site_s_modules(spack, folder):
    write_file(folder / "site/OpenMPI/5.0.3", "#%Module\nsetenv MPI_HOME /sw/mpi\n")
    spack.manual("Write an environment", 1, cwd=folder)
    spack.shell(
        "spack -e ml-env install; spack -e ml-env module lmod refresh -y; spack -e ml-env module tcl refresh -y",
        cwd=folder,
    )
    for name, directory in (("lmod", "lmod/Core"), ("tcl", "tcl")):
        path = f"{folder}/site {folder}/ml-env/modules/{directory}"
        loaded = use_and_leave(ModuleSystem(name), path, "JAX/0.4.28-CUDA-12.5", "jax, flax.linen, numpyro")
        assert loaded["MPI_HOME"] == "/sw/mpi"
    spack.shell(f"spack -D {folder}/ml-env uninstall -y jax-stack")


def test_a_site_takes_a_stack_from_spack_with_its_names_modules_and_packages(spack, folder):
    write_file(folder / "site/OpenMPI/5.0.3", "#%Module\nsetenv MPI_HOME /sw/mpi\n")
    stack = {"name": "jax/0.6.2-cpu", "from": "spack", "with": ["equinox", "numpy>=2"], "python": spack.python.path}
    site = {"version": 1, "root": str(folder / "root"), "modules": {"name": "JAX/{version}"}, "stacks": [stack]}
    write_file(folder / "site.yaml", json.dumps(site | {"depends_on": ["OpenMPI/5.0.3"]}))
    lmod = ModuleSystem("lmod")
    env = {**spack.env, "MODULEPATH": str(folder / "site"), "LMOD_CMD": lmod.program}
    for action in ("install", "keep"):
        assert action in jaxmod("site", "apply", folder / "site.yaml", env=env).stdout
    lines = ("module load JAX/0.6.2", "python -c 'import equinox'", "f2py -v", "echo $MPI_HOME")
    numpy, mpi = lmod.run(f"module use {folder}/site {folder}/root/modules", *lines).stdout.split()
    assert (Version(numpy)[0], mpi) == (2, "/sw/mpi")
    spack.shell(f"spack -D {folder}/root/spack/jax-0.6.2-cpu uninstall -y jax-stack")


def test_jaxmod_verifies_and_publishes_what_spack_installed(spack, folder, modules):
    env = {**spack.env, "JAXMOD_ROOT": str(spack.store / "jaxmod")}
    said = spack.manual("Publish from Spack", env=env).stdout
    planned = re.search(r", in (\S+):\n", said)[1]
    assert re.search(r"flax +0\.8\.4", said)
    assert "module load jax/0.4.28-cuda12" in said
    checks = {check["id"]: check for check in jaxmod_json("verify", "jax/0.4.28-cuda12", env=env)["checks"]}
    assert checks["library-cudnn"]["status"] == "passed"
    assert f"cuDNN 8.9.7 from {spack.store}/" in checks["library-cudnn"]["detail"]
    loaded = use_and_leave(modules, spack.store / "jaxmod/modules", imports="jax, flax.linen, tensorstore")
    assert loaded["JAXMOD_PREFIX"] == planned
    assert "PYTHONPATH" not in loaded
    listed = jaxmod("run", "jax/0.4.28-cuda12", "--", "pip", "list", "--format=json", env=env).stdout
    assert {"name": "jaxlib", "version": "0.4.28"} in json.loads(listed)
    report = jaxmod("run", "jax/0.4.28-cuda12", "--", *JAXMOD, "doctor", "--json", env={**env, "VIRTUAL_ENV": ""})
    assert json.loads(report.stdout)["findings"] == []


@pytest.fixture(scope="module")
def conda(make_spack):
    """A CUDA with cuDNN, and an NCCL."""
    top = Path(os.environ.get("JAXMOD_TEST_TOOLKITS") or make_spack().folder)
    if not (top / "nccl").exists():
        command = [need(shutil.which("micromamba"), "micromamba"), "create", "-qy", "-c", "conda-forge"]
        subprocess.run([*command, "-p", top / "nccl", "nccl", "cuda-version=12.4"], check=True)
    return conda_toolkit(top / "c124", "12.4", "8.9.7"), top / "nccl"


def externals(spack, **places):
    for name, (version, prefix) in places.items():
        entry = {"buildable": False, "externals": [{"spec": f"{name}@{version}", "prefix": str(prefix)}]}
        spack.configure("packages", {name: entry})


def test_spack_s_own_cuda_may_be_external(spack, conda):
    toolkit, nccl = conda
    version = max(path.name for path in nccl.glob("lib/libnccl.so.*")).removeprefix("libnccl.so.")
    externals(spack, cuda=("12.4.1", toolkit), cudnn=("8.9.7", toolkit), nccl=(version, nccl))
    spec = "py-jaxlib@0.4.28+cuda+nccl cuda_from=spack"
    spack.shell(f"spack install {spec}; spack test run {spec}")
    try:
        _, cudnn, paths = loaded_cudnn(spack, spec)
        assert cudnn == Version("8.9.7")
        assert all(path.is_relative_to(toolkit) for path in paths)
        links = Path(spack.shell(f"spack location -i {spec}").stdout.strip(), "cuda/lib")
        assert (links / "libnccl.so.2").resolve().is_relative_to(nccl)
        assert not list(links.glob("libstdc++*"))
    finally:
        spack.shell(f"spack uninstall -y {spec}")


def test_an_external_without_libdevice_fails_the_install(spack, conda, folder):
    partial = linked_copy(conda[0], folder / "cuda", lambda path: "libdevice" not in path)
    externals(spack, cuda=("12.4.1", partial), cudnn=("8.9.7", partial))
    done = spack.shell("spack install py-jaxlib@0.4.28+cuda~nccl cuda_from=spack", status=1)
    assert f"JAX needs nvvm/libdevice/libdevice.10.bc, which cuda@12.4.1 at {partial} does not have" in done.stderr
    spack.shell("spack find py-jaxlib~nccl", status=1)


def test_a_stack_from_spack_can_take_the_site_s_cuda(spack, conda, folder):
    arguments = ("jax/0.4.28-cuda12-site", "--root", folder)
    jaxmod("install", *arguments, "--from", "spack", "--cuda-prefix", conda[0], env=spack.env)
    try:
        checks = {check["id"]: check["detail"] for check in jaxmod_json("verify", *arguments)["checks"]}
        assert f"cuDNN 8.9.7 from {conda[0]}/" in checks["library-cudnn"]
    finally:
        spack.shell(f"spack -D {folder}/spack/jax-0.4.28-cuda12-site uninstall -y --dependents py-jaxlib")


@pytest.fixture
def no_network():
    """The variables of a proxy that refuses everything, and what it was asked for."""
    asked = []

    class Refuse(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            asked.append(self.path)
            self.send_error(403)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Refuse) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        proxy = f"http://127.0.0.1:{server.server_port}"
        yield {"https_proxy": proxy, "HTTPS_PROXY": proxy, "no_proxy": "", "NO_PROXY": ""}, asked
        server.shutdown()


def test_a_mirror_installs_with_no_index_and_a_missing_wheel_leaves_nothing(make_spack, no_network):
    spack, (offline, asked) = make_spack(own_store=True), no_network
    mirror, env = spack.folder / "mirror", spack.folder / "env"
    spack.shell(f"spack env create --without-view -d {env}; spack -D {env} add py-jax@0.4.28 ^py-jaxlib+cuda")
    spack.shell(f"spack -D {env} concretize; spack -D {env} mirror create -d {mirror} --all")
    spack.configure("config", {"source_cache": str(spack.folder / "empty")})
    spack.configure("mirrors", {"here": mirror.as_uri()})
    plugin = next(mirror.glob("py-jaxlib/jax-cuda12-plugin-*")).resolve()
    plugin.rename(mirror / "away")
    spack.shell(f"spack -D {env} install", status=1, env=offline)
    assert asked
    assert not list(spack.store.glob("*/py-jax*"))
    assert list(spack.store.glob("*/nvidia-cudnn-*"))
    (mirror / "away").rename(plugin)
    asked.clear()
    spack.shell(f"spack -D {env} install", env=offline)
    assert not asked
    assert loaded_cudnn(spack, "py-jax")[:2] == (Version("0.4.28"), Version("8.9.7"))
    shutil.rmtree(spack.folder)
