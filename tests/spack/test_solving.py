"""What real Spack makes of the recipes, with nothing installed."""

import os
from pathlib import Path

import pytest

from jaxmod.spack import extension_path
from jaxmod.spack.selection import shipped_releases

REPOS = Path(__file__).parents[2] / "spack_repo"


def external(*specs):
    return {"buildable": False, "externals": [{"spec": spec, "prefix": "/opt/nowhere"} for spec in specs]}


def test_the_newest_release_for_the_python_needs_no_compiler(make_spack, catalog):
    spack = make_spack(own_store=True)
    bare, old = spack.solve("py-jaxlib+cuda", "py-jax@0.4.28 ^py-jaxlib+cuda").values()
    builds = {version: catalog.releases[version].builds[0] for version in shipped_releases(catalog)}
    fitting = [v for v, build in builds.items() if spack.python.series in build.platforms[os.uname().machine].pythons]
    assert bare["nodes"]["py-jaxlib"]["version"] == str(max(fitting))
    assert (
        bare["nodes"]["nvidia-cudnn-cu12"]["version"]
        == catalog.releases[max(fitting)].builds[1].period["nvidia-cudnn-cu12"]
    )
    assert (old["nodes"]["py-numpy"]["version"], old["nodes"]["nvidia-cudnn-cu12"]["version"]) == ("1.26.4", "8.9.7.29")
    assert not any(node["compiled"] for solved in (bare, old) for node in solved["nodes"].values())


def test_a_v100_gets_the_last_cudnn_with_its_kernels(spack):
    (solved,) = spack.solve("py-jaxlib+cuda cuda_arch=70").values()
    assert solved["nodes"]["nvidia-cudnn-cu12"]["version"] == "9.10.2.21"


def test_what_cannot_run_is_refused_with_the_reason(spack):
    cudas, cudnns = external("cuda@12.4.1", "cuda@13.0.2"), external("cudnn@8.9.7", "cudnn@9.13.0")
    spack.configure("packages", {"cuda": cudas, "cudnn": cudnns, "nccl": external("nccl@2.28.3")})
    reasons = {
        "py-jaxlib@0.4.31+cuda cuda_from=spack ^cudnn@8.9": "so it needs cuDNN 9.1 or a later 9.x",
        "py-jaxlib+cuda cuda_major=13 cuda_arch=70": "CUDA 13 does not target sm_70",
        "py-jaxlib@0.9.1+cuda cuda_major=13 cuda_from=spack cuda_arch=70 ^cuda@13": "does not target sm_70",
        # Each value of cuda_major meets another conflict here, and the solver is free to report any of them.
        "py-jaxlib+cuda cuda_from=spack cuda_arch=70 ^cuda@13": "py-jaxlib: ",
        "py-jaxlib@0.6.2+cuda cuda_from=spack ^cuda@13": "needs CUDA 12.1 or newer, below 13",
    }
    # Spack 1.0 may blame an external's version in the place of the recipe's conflict.
    explains = not spack.shell("spack --version").stdout.startswith("1.0.")
    for spec, solved in spack.solve(*reasons).items():
        assert (reasons[spec] if explains else "failed to concretize") in solved.get("error", "solved"), spec


def test_any_release_concretizes(spack):
    for spec, solved in spack.solve("py-jax@0.4.35", "py-jax@0.9.1").items():
        assert "error" not in solved, solved["error"]
        assert solved["nodes"]["py-jaxlib"]["version"] == spec.partition("@")[2]


def test_a_companion_brings_the_jax_that_it_works_on(make_spack):
    spack = make_spack(own_store=True)
    haiku, equinox = spack.solve("py-dm-haiku@0.0.12", "py-equinox+cuda cuda_arch=70").values()
    assert haiku["nodes"]["py-jax"]["version"] == "0.4.31"
    assert equinox["nodes"]["nvidia-cudnn-cu12"]["version"] == "9.10.2.21"
    assert not any(node["compiled"] for solved in (haiku, equinox) for node in solved["nodes"].values())


def test_without_the_optional_repo_numpy_is_builtin_s(spack):
    if "fortran: /" not in spack.shell("spack config get packages").stdout:
        pytest.skip("Spack knows no Fortran compiler, which builtin's SciPy needs")
    spack.shell("spack repo remove jaxmod_deps")
    (solved,) = spack.solve("py-jax").values()
    assert (solved["nodes"]["py-jaxlib"]["repo"], solved["nodes"]["py-numpy"]["repo"]) == ("jaxmod", "builtin")


def test_removing_the_repos_gives_the_source_build_back(spack):
    spack.manual("Get the builtin source build back")
    assert "builtin/packages/py_jaxlib" in spack.shell("spack location -p py-jaxlib").stdout


def test_the_audit_passes(spack):
    names = [path.parent.name.replace("_", "-") for path in REPOS.glob("*/packages/*/package.py")]
    assert "FAILED" not in spack.shell(f"spack audit packages {' '.join(names)} py-alphafold py-apebench").stdout


@pytest.mark.parametrize(("words", "status", "said"), [("generate --check", 0, "has jax"), ("check --jax 9", 1, "9")])
def test_the_extension_runs_jaxmod(spack, words, status, said):
    spack.configure("config", {"extensions": [extension_path()]})
    assert said in spack.shell(f"spack jaxmod {words}", status).stdout


def test_a_stack_from_spack_that_breaks_a_constraint_is_refused(spack, folder):
    (folder / "c.txt").write_text("numpy<1.20\nabsent<1\n")
    (folder / "r.txt").write_text("-c c.txt\noptax\n")
    command = f"jaxmod install jax/0.6.2-cpu --from spack -r {folder}/r.txt --root {folder}/root"
    assert "against the constraint numpy<1.20" in spack.shell(command, status=1).stderr
    assert not list(folder.glob("root/stacks/*"))
