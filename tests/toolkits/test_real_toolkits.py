"""Real toolkits from conda-forge, behind real modulefiles, under real releases."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from jaxmod.base.files import remove_directory
from support.command import jaxmod, jaxmod_json
from support.kernels import assert_compiles_in_any_order
from support.shells import ModuleSystem, users_part
from support.toolkits import Site, cuda_skeleton, linked_copy, put

pytestmark = pytest.mark.real
MANUAL = Path(__file__).parents[2] / "site-docs/integration.md"
OLD, NEW = "jax/0.4.28-cuda12-site", "jax/0.10.2-cuda12-site"
MODULES = {OLD: ["cuda/12.4.1", "cudnn/8.9.7"], NEW: ["gcc/12", "cuda/12.9.1", "cudnn/9.10"]}
USED = """
import ctypes, jax
from jax_cuda12_plugin import _versions
for name in "cuda_runtime cudnn cublas cufft cusolver cusparse cupti".split():
    getattr(_versions, name + "_get_version")()
print(jax.__version__, *{line.split()[-1] for line in open("/proc/self/maps") if "/libcu" in line or "/libnv" in line})
"""


def is_cudnn(path):
    return "cudnn" in path


@pytest.fixture(scope="module")
def sites(conda_toolkits, tmp_path_factory):
    """The same modules for each system. As on a cluster, cuDNN has a prefix of its own; CUDA 12.9 is in a hierarchy."""
    top = tmp_path_factory.mktemp("sites")
    for source in conda_toolkits:
        linked_copy(source, top / source.name, lambda path: not is_cudnn(path))
        linked_copy(source, top / f"{source.name}-dnn", is_cudnn)
    made = {name: Site(top / name, ModuleSystem(name)) for name in ("lmod", "tcl")}
    for site in made.values():
        site.add("cuda/12.4.1", top / "c124", variables={"CUDA_ROOT": top / "c124"})
        site.add("cudnn/8.9.7", top / "c124-dnn")
        site.add("gcc/12", opens="gcc12")
        site.add("cuda/12.9.1", top / "c129", under="gcc12", opens="cuda129", variables={"CUDA_ROOT": top / "c129"})
        site.add("cudnn/9.10", top / "c129-dnn", under="cuda129")
    return made


@pytest.fixture(scope="module")
def root(sites, tmp_path_factory):
    """One stack is built by `install` under Lmod, and one by `site apply` under Environment Modules."""
    root = tmp_path_factory.mktemp("root")
    put(root / "site.yaml", f"version: 1\nroot: .\nstacks:\n- name: {NEW}\n  cuda: {{modules: {MODULES[NEW]}}}\n")
    jaxmod("site", "apply", root / "site.yaml", env=sites["tcl"].env)
    jaxmod("install", OLD, "--root", root, "--cuda-module", *MODULES[OLD], env=sites["lmod"].env)
    assert not [*root.glob("wheels/nvidia*"), *root.glob("stacks/*/lib/*/site-packages/nvidia*")]
    yield root
    remove_directory(root)


def test_scan_and_query(sites, modules):
    env = sites[modules.name].env
    found = {row["name"]: (row["version"], row["for_cuda"]) for row in jaxmod_json("scan", env=env)["modules"]}
    assert {name: (version.split(".")[:2], cuda) for name, (version, cuda) in found.items()} == {
        "cuda/12.4.1": (["12", "4"], None),
        "cuda/12.9.1": (["12", "9"], None),
        "cudnn/8.9.7": (["8", "9"], "12.2"),
        "cudnn/9.10": (["9", "10"], "12.9"),
    }
    stacks = {row["name"]: row["modules"] for row in jaxmod_json("query", "--site", env=env)["stacks"]}
    assert stacks["jax/0.4.28-cuda12"] == MODULES[OLD]
    assert stacks["jax/0.4.31-cuda12"] == stacks["jax/0.10.2-cuda12"] == MODULES[NEW]
    assert not [name for name in stacks if not name.endswith("cuda12")]


@pytest.mark.parametrize(("name", "which"), [(OLD, 0), (NEW, 1)])
def test_every_library_comes_from_the_sites_prefix(root, sites, conda_toolkits, name, which):
    checks = {check["id"]: check for check in jaxmod_json("verify", name, "--root", root)["checks"]}
    for check in ("library-cuda", "library-cudnn", "library-cublas", "library-cupti", "ptxas", "libdevice"):
        assert checks[check]["status"] == "passed"
        assert f"{conda_toolkits[which]}/" in checks[check]["detail"]
    assert checks["xla-compile"]["status"] == ["skipped", "passed"][which]
    script = put(sites["lmod"].folder / "used.py", USED)
    for site in sites.values():
        lines = [f"module use {root}/modules", f"module load {name}", f"JAX_PLATFORMS=cpu python {script}"]
        version, *paths = site.system.run(*lines, env=site.env).stdout.split()
        assert name.startswith(f"jax/{version}-") and len(paths) >= 7
        assert all(path.startswith(f"{conda_toolkits[which]}/") for path in paths), paths


def test_a_pallas_kernel_compiles_beside_another_cuda(root, sites, folder):
    site, (prefix,) = sites["tcl"], root.glob("stacks/jax-0.10.2-*")
    assert_compiles_in_any_order(
        site.system, folder, f"module use {root}/modules", NEW, prefix / "bin/python", site.env
    )
    assert (prefix / "nvvm/libdevice/libdevice.10.bc").samefile(prefix / "cuda/nvvm/libdevice/libdevice.10.bc")


@pytest.mark.parametrize(("name", "which"), [("0.4.28", 0), ("0.10.2", 1)])
def test_with_no_module_the_libraries_still_come_from_the_sites_prefix(root, conda_toolkits, name, which):
    (python,) = root.glob(f"stacks/jax-{name}-*/bin/python")
    env = {"JAX_PLATFORMS": "cpu", "LD_LIBRARY_PATH": f"{conda_toolkits[1 - which]}/lib"}
    _, *paths = subprocess.check_output([python, "-c", USED], env=env, text=True).split()
    assert len(paths) >= 7
    assert all(path.startswith(f"{conda_toolkits[which]}/") for path in paths), paths


def test_load_swap_and_unload_take_the_sites_modules_along(root, sites, modules):
    steps = [f"use {root}/modules", f"load {OLD}", f"swap {OLD} {NEW}", f"swap {NEW} {OLD}", "unload jax"]
    steps += ["load gcc/12 cuda/12.9.1", f"load {NEW}", "unload jax"]
    lines = [line for step in steps for line in (f"module {step}", "snapshot")]
    start, old, new, again, end, own, _, kept = modules.run(*lines, env=sites[modules.name].env).snapshots
    for name, loaded in ((OLD, old), (NEW, new), (OLD, again)):
        cuda = f"{loaded['JAXMOD_PREFIX']}/cuda"
        assert loaded["LOADEDMODULES"].split(":") == [*MODULES[name], name]
        assert (loaded["CUDA_ROOT"], loaded["XLA_FLAGS"]) == (cuda, f"--xla_gpu_cuda_data_dir={cuda}")
        assert loaded["LD_LIBRARY_PATH"].startswith(f"{cuda}/lib:")
    assert (users_part(end), end["MODULEPATH"]) == (users_part(start), start["MODULEPATH"])
    assert (users_part(kept), kept["LOADEDMODULES"]) == (users_part(own), own["LOADEDMODULES"])


def test_status_notices_a_cuda_that_has_changed_or_gone(root, sites, conda_toolkits):
    def problems():
        found = jaxmod_json("site", "status", "--quick", root / "site.yaml", status=None)["stacks"]
        return [(stack["name"], problem["id"]) for stack in found for problem in stack["problems"]]

    assert problems() == []
    link = sites["tcl"].folder.parent / "c129/bin/ptxas"
    kept = link.rename(link.with_name("kept"))
    try:
        assert problems() == [(NEW, "cuda-gone")]
        link.symlink_to(conda_toolkits[0] / "bin/ptxas")
        assert problems() == [(NEW, "cuda-changed")]
    finally:
        kept.replace(link)
    assert problems() == []


def test_the_manuals_commands(root, sites, modules):
    lines = "".join(
        re.findall(r"```sh\n(.*?)```", MANUAL.read_text().partition("## Your site's CUDA")[2], re.DOTALL)
    ).splitlines()
    env = {**os.environ, **sites[modules.name].env, "JAXMOD_ROOT": str(root)}
    session = modules.run(f'jaxmod() {{ {sys.executable} -m jaxmod "$@"; }}', *lines, env=env)
    assert "jax-cuda12-plugin==0.4.28" in session.stdout
    assert f"{OLD} is installed already" in session.stdout


def test_too_old_a_cudnn_is_refused_before_any_download(sites, modules, index, folder):
    options = ["--root", folder / "root", "--cuda-module", *MODULES[OLD]]
    said = jaxmod("install", "jax/0.4.31", *options, env=sites[modules.name].env, status=1).stderr
    assert "this is cuDNN 8.9.7" in said
    assert re.search(r"use the modules .*cudnn/9\.10", said)
    assert not index.requests
    assert not (folder / "root").exists()


@pytest.mark.parametrize(("gone", "title"), [("libdevice", "libdevice"), ("libcupti", "CUPTI")])
def test_a_toolkit_that_lacks_a_part_is_refused_though_the_host_has_it(conda_toolkits, folder, index, gone, title):
    whole = conda_toolkits[0]
    cut = linked_copy(whole, folder / "cut", lambda path: gone not in path)
    host = {"PATH": f"{whole}/bin:{os.environ['PATH']}", "LD_LIBRARY_PATH": f"{whole}/lib", "CUDA_ROOT": str(whole)}
    done = jaxmod("install", "jax/0.4.28", "--root", folder / "root", "--cuda-prefix", cut, env=host, status=1)
    assert f"lacks {title}." in done.stderr
    assert not index.requests


def test_a_cudnn_for_another_cuda_is_known_by_its_files(conda_toolkits, folder):
    cudnn = linked_copy(conda_toolkits[0], folder / "dnn", is_cudnn)
    options = ["--root", folder / "root", "--cuda-prefix", cuda_skeleton(folder / "cuda11", "11.8.0"), cudnn]
    assert "is a cuDNN for CUDA 12.2, and" in jaxmod("install", "jax/0.4.25", *options, status=1).stderr


def test_conda_prefixes_that_hold_both_can_be_crossed(conda_toolkits, site, index):
    site.add("cuda/12.4", conda_toolkits[0])
    site.add("cudnn/9.10", conda_toolkits[1])
    options = ["--root", site.folder / "root", "--cuda-module", "cuda/12.4", "cudnn/9.10"]
    assert "this is cuDNN 9.10" in jaxmod("install", "jax/0.4.28", *options, env=site.env, status=1).stderr


@pytest.mark.slow
def test_a_monolithic_release_installs_from_a_wheel_folder(conda_toolkits, folder):
    """The index has only the CPU build of jaxlib 0.4.13, which stands in under the CUDA wheel's name."""
    download = ["download", "-q", "--no-deps", "--python-version=3.11", "--only-binary=:all:", "jaxlib==0.4.13"]
    subprocess.run([shutil.which("pip"), *download, "-d", folder], check=True)
    (cpu,) = folder.glob("*.whl")
    renamed = cpu.with_name(cpu.name.replace("0.4.13", "0.4.13+cuda12.cudnn89"))
    cpu.rename(renamed)
    options = ["jax/0.4.13", "--python", "3.11", "--root", folder / "root", "--cuda-prefix", conda_toolkits[0]]
    env = {"PIP_FIND_LINKS": str(folder)}
    assert "built without CUDA" in jaxmod("install", *options, env=env, status=1).stderr
    with zipfile.ZipFile(renamed, "a") as wheel:
        wheel.writestr("jaxlib/cuda/_solver.stand-in.so", "")
    assert jaxmod_json("install", *options, env=env)["packages"]["jaxlib"] == "0.4.13+cuda12.cudnn89"
