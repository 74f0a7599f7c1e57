"""flax, optax and haiku from real Spack, then in a view, and then from a build cache. They share one store."""

import json
import os
import shutil
from pathlib import Path

import pytest

from support.shells import ModuleSystem

pytestmark = pytest.mark.real

STEPS = Path(__file__).parents[2] / "spack_repo/jaxmod/build_systems/companion_steps.py"
STEP = f'python -c "$(cat {STEPS})" flax optax dm-haiku'
CUDNN = (
    'python -c "import jax_cuda12_plugin._versions as v; v.cudnn_get_version(); '
    "print(*{x.split()[-1] for x in open('/proc/self/maps') if 'libcudnn' in x})\""
)


@pytest.fixture(scope="module")
def spack(make_spack):
    spack = make_spack(own_store=True)
    spack.manual("Companions")
    return spack


@pytest.mark.parametrize("jax", ["0.4.28", "0.9.1", None], ids=["0.4.28", "0.9.1", "newest"])
def test_they_install_with_no_compiler_and_take_a_training_step(spack, catalog, jax):
    if jax is None:
        pythons = {v: each.builds[0].platforms[os.uname().machine].pythons for v, each in catalog.releases.items()}
        jax = str(max(version for version in pythons if spack.python.series in pythons[version]))
        spack.shell("spack install py-flax py-optax py-dm-haiku")
    elif jax != "0.4.28":
        spack.shell(f"spack install py-flax py-optax py-dm-haiku ^py-jax@{jax}")
    specs = [f"py-{name} ^py-jax@{jax}" for name in ("flax", "optax", "dm-haiku")]
    for spec in specs:
        nodes = json.loads(spack.shell(f"spack find --json --deps {spec}").stdout)
        built = {node["name"]: node["namespace"] for node in nodes if "external" not in node}
        assert [name for name, repo in built.items() if repo == "builtin"] == ["python-venv"]
        assert "nvidia-cudnn-cu12" in built
        print(spec, "takes", len(built), "packages")
        assert len(built) <= 26
    version = "python -c 'import jax; print(jax.__version__)'"
    script = f'eval "$(spack load --sh {" ".join(specs)})"; {STEP}; {version}'
    assert spack.shell(script, cwd=spack.folder).stdout.strip() == jax


def test_a_view_runs_them_with_its_own_cuda(spack):
    env = spack.folder / "env"
    spack.shell(f"spack env create -d {env} --with-view {env}/view")
    spack.shell(f"spack -D {env} add py-flax py-dm-haiku ^py-jax@0.4.28; spack -D {env} install")
    script = f'eval "$(spack env activate --sh -d {env})"; {STEP}; echo $CUDA_ROOT $XLA_FLAGS; {CUDNN}'
    root, flag, *loaded = spack.shell(script, cwd=env).stdout.split()
    assert (root, flag) == (f"{env}/view/cuda", f"--xla_gpu_cuda_data_dir={env}/view/cuda")
    assert loaded and all(Path(path).is_relative_to(spack.store) for path in loaded)
    assert "release 12" in spack.shell(f"{root}/bin/ptxas --version").stdout
    spack.shell(f"{env}/view/bin/{STEP}", cwd=env)
    spack.configure("modules", {"default": {"use_view": True, "arch_folder": False, "roots": {"tcl": f"{env}/tcl"}}})
    spack.shell(f"spack -D {env} module tcl refresh -y")
    (found,) = ModuleSystem("tcl").run(f"module use {env}/tcl", "module load py-jaxlib", "snapshot").snapshots
    assert (found["CUDA_ROOT"], found["XLA_FLAGS"]) == (root, flag)


def test_a_build_cache_serves_another_store_once_the_first_is_gone(spack, make_spack):
    other, cache = make_spack(own_store=True), {"CACHE": str(spack.folder / "cache")}
    other.shell("spack config add -f spack_repo/jaxmod/modules.yaml")
    spack.manual("Build caches", 0, env=cache)
    shutil.rmtree(spack.store)
    other.manual("Build caches", 1, env=cache)
    results = other.shell("spack test results -l").stdout
    for part in ("test_cuda_libraries", "test_ptxas", "test_gradient", "test_step"):
        assert f"{part} .. PASSED" in results
    links = [path for prefix in other.store.glob("*/py-jaxlib-*") for path in prefix.rglob("*") if path.is_symlink()]
    assert len(links) > 50
    assert all(path.exists() and path.resolve().is_relative_to(other.store) for path in links)
    other.shell("spack module lmod refresh -y; spack module tcl refresh -y")
    for name, directory in (("lmod", "lmod/Core"), ("tcl", "tcl")):
        lines = (f"module use {other.folder / directory}", "module load jax/0.4.28-cuda12 py-flax", "snapshot")
        session = ModuleSystem(name).run(*lines, STEP.removesuffix(" dm-haiku"), CUDNN)
        (found,) = session.snapshots
        assert found["XLA_FLAGS"] == f"--xla_gpu_cuda_data_dir={found['CUDA_ROOT']}"
        assert all(Path(path).is_relative_to(other.store) for path in (found["CUDA_ROOT"], *session.stdout.split()))
        assert str(spack.store) not in str(found)
    shutil.rmtree(other.folder)
