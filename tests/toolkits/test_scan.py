import shlex
import shutil

import pytest

from jaxmod.base.errors import JaxmodError
from jaxmod.toolkits.scan import site_toolkit
from support.command import JAXMOD, jaxmod, jaxmod_json
from support.toolkits import cuda_skeleton, cudnn_skeleton, library, put


def scanned(site, *options):
    return {row["name"]: row for row in jaxmod_json("scan", *options, env=site.env)["modules"]}


@pytest.fixture
def hierarchy(site):
    """CUDA 12.4 at the top, and under a compiler CUDA 12.9, which opens a folder of its own."""
    folder = site.folder
    site.add("cuda/12.4", cuda_skeleton(folder / "c124"))
    site.add("cudnn/8.9", cudnn_skeleton(folder / "d89"), loads=["cuda/12.4"])
    site.add("gcc/12", opens="gcc12")
    site.add("cuda/12.9", cuda_skeleton(folder / "c129", "12.9.1"), under="gcc12", opens="cuda129")
    site.add("cudnn/9.10", cudnn_skeleton(folder / "d910", "9.10.2"), under="cuda129")
    library(folder / "n227/lib", "nccl", "2.27.7")
    site.add("nccl/default", folder / "n227", under="cuda129")
    return site


def test_a_hierarchy_is_walked_and_paired(hierarchy):
    found = scanned(hierarchy)
    assert {name: (row["version"], row["after"]) for name, row in found.items()} == {
        "cuda/12.4": ("12.4.1", []),
        "cuda/12.9": ("12.9.1", ["gcc/12"]),
        "cudnn/8.9": ("8.9.7", []),
        "cudnn/9.10": ("9.10.2", ["gcc/12", "cuda/12.9"]),
        "nccl/default": ("2.27.7", ["gcc/12", "cuda/12.9"]),
    }
    stacks = {row["name"]: row for row in jaxmod_json("query", "--site", env=hierarchy.env)["stacks"]}
    old, new = stacks["jax/0.4.28-cuda12"], stacks["jax/0.6.2-cuda12"]
    assert (old["load"], old["also"]) == ("module load cuda/12.4 cudnn/8.9", [])
    assert (new["load"], new["also"]) == ("module load gcc/12 cuda/12.9 cudnn/9.10 nccl/default", [])
    loaded = hierarchy.system.run(new["load"], "snapshot", env=hierarchy.env).snapshots[0]
    assert loaded["LOADEDMODULES"].split(":") == new["modules"]


@pytest.mark.long
def test_what_the_user_has_loaded_changes_nothing(hierarchy):
    command = shlex.join(JAXMOD)
    session = hierarchy.system.run(
        "module load gcc/12 cuda/12.9 cudnn/9.10",
        f"{command} scan",
        f"! {command} install jax/0.6.2 --root {hierarchy.folder}/root --cuda-module cuda/12.9 cudnn/9.10",
        env=hierarchy.env,
    )
    assert session.stdout == jaxmod("scan", env=hierarchy.env).stdout.rstrip()
    assert "cannot load cuda/12.9" in session.stderr


def test_files_outrank_names_and_broken_modules_are_told_apart(site):
    folder = site.folder
    site.add("cuda/11.8", cuda_skeleton(folder / "really-12.4"))
    site.add("cudacore/.12.4", folder / "really-12.4")
    site.add("nvhpc/24.5", variables={"NVHPC_ROOT": cuda_skeleton(folder / "sdk/cuda/12.4").parents[1]})
    site.add("nvhpc/20.1", folder / "no-cuda")
    site.add("cudnn/9.1", cudnn_skeleton(folder / "really-8.9"))
    site.add("cuda/10.0", folder / "removed")
    site.add("cuda/10.1", loads=["absent/1"])
    site.add("cuda/12.6", cuda_skeleton(folder / "cut", "12.6.3"))
    shutil.rmtree(folder / "cut/nvvm")
    found = scanned(site)
    assert {name: row["version"] for name, row in found.items() if not row["problem"]} == {
        "cuda/11.8": "12.4.1",
        "cudacore/.12.4": "12.4.1",
        "nvhpc/24.5": "12.4.1",
        "cudnn/9.1": "8.9.7",
    }
    assert found["cuda/10.0"]["problem"] == "sets no directory that holds CUDA"
    assert "absent/1" in found["cuda/10.1"]["problem"]
    assert found["cuda/12.6"]["problem"] == "lacks libdevice"
    assert "nvhpc/20.1" not in found


@pytest.mark.long
def test_the_scan_is_kept_until_something_changes(hierarchy):
    folder, counter = hierarchy.folder, hierarchy.folder / "loads"
    modulefile = hierarchy.add("cuda/12.4", folder / "c124")
    lua, tcl = f'execute{{cmd="echo >> {counter}", modeA={{"load"}}}}', f"exec echo >> {counter}"
    put(modulefile, modulefile.read_text() + (lua if modulefile.suffix == ".lua" else tcl) + "\n")
    first, loads = scanned(hierarchy), counter.read_text()
    assert (scanned(hierarchy), counter.read_text()) == (first, loads)
    assert scanned(hierarchy, "--refresh") == first
    assert counter.read_text() != loads
    hierarchy.add("cudnn/9.11", folder / "d911", under="cuda129")
    assert scanned(hierarchy)["cudnn/9.11"]["problem"]
    cudnn_skeleton(folder / "d911", "9.11.0")
    assert not scanned(hierarchy)["cudnn/9.11"]["problem"]
    shutil.rmtree(folder / "c124/extras")
    assert scanned(hierarchy)["cuda/12.4"]["problem"] == "lacks CUPTI"


def test_a_damaged_cache_is_passed_over(hierarchy):
    env = {**hierarchy.env, "XDG_CACHE_HOME": str(hierarchy.folder / "cache")}
    first = jaxmod("scan", env=env).stdout
    (cache,) = hierarchy.folder.glob("cache/jaxmod/toolkits/scan-*")
    cache.write_text(cache.read_text().replace('"version"', '"vers"'))
    assert jaxmod("scan", env=env).stdout == first


def test_a_module_that_brings_another_cuda_never_displaces_the_named_one(catalog, hierarchy, monkeypatch):
    hierarchy.add("cudnn/9.1", cudnn_skeleton(hierarchy.folder / "d91", "9.1.0"), loads=["gcc/12", "cuda/12.9"])
    for name, value in hierarchy.env.items():
        monkeypatch.setenv(name, value)
    if hierarchy.system.name == "lmod":
        with pytest.raises(JaxmodError, match=r"cuda/12\.4 does not stay loaded"):
            site_toolkit(catalog, ["cuda/12.4", "cudnn/9.1"], [])
    else:
        assert site_toolkit(catalog, ["cuda/12.4", "cudnn/9.1"], []).versions["cuda"] == "12.4.1"


@pytest.mark.long
def test_without_a_module_system():
    assert "--from" in jaxmod("scan", status=2).stderr
