"""Each fault is really built, from JAX's and NVIDIA's own wheels, and cured with the commands that `doctor` prints."""

import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from support.command import jaxmod
from support.researcher import Researcher, Visit
from support.shells import need
from support.trees import publish_described

V100 = "--gpu V100 --driver 570.124.06"


def on_the_cpu(env):
    env.uv("pip", "uninstall", f"--python={env.python}", "jax-cuda12-plugin", "jax-cuda12-pjrt")
    return env


def loading(stack):
    return [f"module use {stack.prefix.parents[1]}/modules", f"module load {stack.name}"]


def is_jax(version):
    return f"assert jax.__version__ == '{version}'"


def test_a_cpu_only_jaxlib_gets_its_plugin_where_a_gpu_is_declared(plain, researcher):
    env = on_the_cpu(plain().with_the_stacks_wheels())
    assert researcher.asks(env.activation).causes == []
    visit = researcher.is_cured(env.activation, options=V100, then=is_jax("0.4.28"))
    assert visit.causes == ["cpu-only-jaxlib"]


def test_a_plugin_at_another_version_and_a_second_plugin(plain, researcher):
    env = plain().with_the_stacks_wheels()
    env.install("--no-deps", "jax-cuda12-plugin==0.4.27", "jax-cuda11-plugin==0.4.25")
    visit = researcher.is_cured(env.activation, then="import jax_cuda12_plugin")
    assert visit.causes == ["plugin-conflict", "plugin-mismatch"]


def test_jax_0_4_23_with_numpy_2_and_a_package_that_needs_it(plain, researcher):
    env = plain().install("jax==0.4.23", "jaxlib==0.4.23", "numpy>=2", "pywavelets", "pip")
    visit = researcher.is_cured(env.activation, then=f"import pywt; {is_jax('0.4.23')}")
    assert visit.causes == ["numpy-abi", "companion-mismatch"]


def test_a_dm_haiku_too_new_for_0_4_13_in_a_venv_with_no_pip(plain, researcher):
    env = plain().install("jax==0.4.13", "jaxlib==0.4.13", "numpy<2", "scipy<1.13", "dm-haiku")
    visit = researcher.is_cured(env.activation, then=f"import haiku; {is_jax('0.4.13')}")
    assert visit.causes == ["companion-mismatch"]
    assert "1. dm-haiku 0." in visit.words
    assert "which was added in JAX 0.4." in visit.words
    assert visit.commands[0].startswith("uv pip install")
    assert "dm-haiku==0.0.10" in visit.commands[0]


def test_the_package_that_raised_is_blamed_and_no_other_changes(plain, researcher):
    env = on_the_cpu(plain().with_the_stacks_wheels()).install("optax==0.2.2", "jax==0.4.28", "jaxlib==0.4.28")
    env.install("--no-deps", "chex==0.1.7", "dm-tree", "attrs", "wrapt")
    visit = researcher.is_cured(env.activation, then="import optax; assert optax.__version__ == '0.2.2'")
    assert visit.causes == ["companion-mismatch"]
    assert "chex 0.1.7 uses jax.random.KeyArray, which was removed in JAX 0.4.24." in visit.words
    assert "Upgrade chex, or use JAX 0.4.23" in visit.words


def test_uv_pip_install_optax_into_a_0_4_22_venv_that_is_not_active(real_stack, real_root, researcher):
    real_stack("jax/0.4.22-cpu")
    venv = researcher.home / "my env"
    jaxmod("venv", venv, "--stack", "jax/0.4.22-cpu", "--root", real_root)
    activation = f"source '{venv}/bin/activate'"
    researcher.run(f"uv pip install -q --python '{venv}' optax tabulate")
    visit = researcher.is_cured(activation, then=f"import optax, tabulate; {is_jax('0.4.22')}")
    assert visit.causes == ["package-shadowed"]
    assert {"jax", "jaxlib", "ml-dtypes", "numpy", "scipy"} <= set(visit.commands[0].split())

    researcher.run(activation, "uv pip install -q --no-deps chex==0.1.3 dm-tree attrs wrapt")
    visit = researcher.is_cured(activation, then="import optax")
    assert visit.commands == [f"jaxmod venv '{venv}' --with=chex"]


def test_two_older_nvjitlinks_go_at_once(plain, modules, folder):
    first, second = (
        plain().install(f"nvidia-nvjitlink-cu12=={version}").site_packages / "nvidia/nvjitlink/lib"
        for version in ("12.1.105", "12.2.140")
    )
    (folder / "cuda").mkdir()
    (folder / "cuda/12.1").write_text(f"#%Module\nprepend-path LD_LIBRARY_PATH {first}\n")
    setup = [f"export LD_LIBRARY_PATH={second}:/kept", f"module use {folder}", "module load cuda/12.1"]
    then = "import os; assert os.environ['LD_LIBRARY_PATH'] == '/kept'"
    visit = Researcher(folder, modules).is_cured(*setup, plain().with_the_stacks_wheels().activation, then=then)
    assert visit.causes == ["library-shadowed"]
    assert "nvJitLink 12.1.105 is loaded from" in visit.words
    assert "(the module cuda/12.1, through LD_LIBRARY_PATH)" in visit.words


def test_no_libdevice_is_found_out_though_the_host_has_one(plain, researcher):
    env = plain().with_the_stacks_wheels()
    (env.site_packages / "nvidia/cuda_nvcc/nvvm/libdevice/libdevice.10.bc").unlink()
    assert researcher.is_cured(env.activation).causes == ["libdevice-missing"]


def test_a_missing_cufft(plain, researcher):
    env = plain().with_the_stacks_wheels()
    env.uv("pip", "uninstall", f"--python={env.python}", "nvidia-cufft-cu12")
    assert researcher.is_cured(env.activation).causes == ["cuda-library-missing"]


def test_jax_0_4_35_beside_a_recent_nvcc_wheel(plain, researcher):
    env = on_the_cpu(plain().with_the_stacks_wheels())
    env.install("--no-deps", "jax==0.4.35", "jaxlib==0.4.34", "nvidia-cuda-nvcc-cu12>=12.9")
    assert researcher.is_cured(env.activation, then=is_jax("0.4.35")).causes == ["nvcc-wheel-crash"]


@pytest.mark.parametrize("shell", ["bash", "tcsh", "fish"])
def test_two_copies_on_pythonpath_and_a_bad_flag_in_each_shell(stack, plain, researcher, shell):
    first, second = (plain().install("--no-deps", pin).site_packages for pin in ("numpy==1.26.0", "numpy==1.25.2"))
    researcher.shell = researcher.env["SHELL"] = shell
    researcher.env |= {"PYTHONPATH": f"{first}:/my code!:{second}", "XLA_FLAGS": "--xla_gpu_no_such_flag=true"}
    then = "import os; assert os.environ['PYTHONPATH'] == '/my code!'"
    assert researcher.is_cured(*loading(stack), then=then).causes == ["package-shadowed", "bad-xla-flag"]


def test_the_users_constraints_are_respected(plain, researcher):
    env = on_the_cpu(plain().with_the_stacks_wheels())
    env.install("--no-deps", "jax==0.4.25", "jaxlib==0.4.25", "numpy==2.0.2", "tabulate")
    (researcher.home / "pins.txt").write_text("NumPy>=2  # for my own code\n")
    researcher.env["PIP_CONSTRAINT"] = str(researcher.home / "pins.txt")
    visit = researcher.is_cured(env.activation, then=f"import tabulate; {is_jax('0.4.25')}")
    assert "constraints here (numpy>=2) rule out a repair in place" in visit.words
    assert [command.split()[1] for command in visit.commands[:2]] == ["install", "venv"]


def test_another_jax_is_offered_only_with_a_word_on_what_changes(plain, researcher, folder):
    env = plain().with_the_stacks_wheels()
    researcher.run(env.activation, "uv pip uninstall -q absl-py flatbuffers")
    publish_described(folder, "jax/0.4.28-cpu", "jax/0.6.2-cuda12", "jax/0.10.2-cuda13")
    visit = researcher.asks(f"module use {folder}/modules", env.activation, options="--gpu B200 --driver 570.124.06")
    assert visit.commands == ["deactivate", "module load jax/0.6.2-cuda12"]
    assert "JAX changes from 0.4.28 to 0.6.2." in visit.words


def test_the_users_own_jax_is_preferred_to_a_module_with_another(real_stack, real_root, researcher, folder):
    real_stack("jax/0.4.22-cpu")
    publish_described(folder, "jax/0.6.2-cuda12")
    setup = [f"module use {folder}/modules {real_root}/modules", "module load jax/0.4.22-cpu"]
    visit = researcher.asks(*setup, options=V100)
    assert visit.commands[0] == "jaxmod install jax/0.4.22-cuda11 --gpu=V100 --driver=570.124.06"
    assert "is already installed, and also works" in visit.words


def test_a_module_loaded_over_a_venv_and_the_reverse(stack, plain, modules, folder):
    researcher, env = Researcher(folder, modules), plain().install("tabulate")
    for setup in ([env.activation, *loading(stack)], [*loading(stack), env.activation]):
        visit = researcher.is_cured(*setup, then="import tabulate")
        assert visit.causes == ["wrong-python"]
    own = on_the_cpu(plain().with_the_stacks_wheels())
    then = f"import os, sys; assert sys.prefix == '{own.folder}' and 'CUDA_ROOT' not in os.environ"
    for setup in ([own.activation, *loading(stack)], [*loading(stack), own.activation]):
        assert researcher.is_cured(*setup, then=then).causes == ["wrong-python"]


def test_its_own_module_and_one_of_our_venvs_go_in_either_order(stack, modules, folder):
    researcher = Researcher(folder, modules)
    jaxmod("venv", researcher.home / "env", "--stack", stack.name, "--root", stack.prefix.parents[1])
    assert researcher.asks(*loading(stack), "source env/bin/activate").causes == []
    visit = researcher.asks("source env/bin/activate", *loading(stack))
    assert visit.causes == []
    assert "/env/bin/python" in visit.report


def test_jaxmods_own_venv_under_a_module_is_no_fault(stack, plain, researcher):
    assert researcher.asks(plain().activation, *loading(stack)).causes == []


def test_another_python_in_front_of_the_module(stack, researcher):
    (researcher.home / "front").mkdir()
    (researcher.home / "front/python").symlink_to(Path(sys.executable).resolve())
    visit = researcher.is_cured(*loading(stack), f"export PATH={researcher.home}/front:$PATH")
    assert visit.causes == ["wrong-python"]


def test_uv_run_in_front_of_the_module(stack, researcher):
    project = '[project]\nname = "mine"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ["tabulate"]\n'
    (researcher.home / "pyproject.toml").write_text(project)
    visit = Visit(researcher.run(*loading(stack), "uv run jaxmod doctor", check=False).stdout)
    assert visit.causes == ["wrong-python"]
    assert "without `uv run`" in visit.words
    researcher.run(*loading(stack), *visit.commands, "python -c 'import jax, tabulate'", "jaxmod doctor")


@pytest.mark.slow
def test_conda_in_front_of_the_module(stack, researcher):
    micromamba = need(shutil.which("micromamba"), "micromamba")
    prefix = researcher.home / "conda"
    subprocess.run([micromamba, "create", "-qy", "-c", "conda-forge", "-p", prefix, "python"], check=True)
    setup = [*loading(stack), f'eval "$({micromamba} shell hook -s bash)"', f"micromamba activate {prefix}"]
    assert researcher.is_cured(*setup).commands == ["micromamba deactivate"]


@pytest.mark.slow
def test_a_venv_whose_cudnn_has_no_v100_kernels(plain, researcher):
    env = plain().install("jax[cuda12]==0.6.2", "tabulate", "pip")
    visit = researcher.is_cured(env.activation, options=V100, then=f"import tabulate; {is_jax('0.6.2')}")
    assert visit.causes == ["gpu-unsupported"]


@pytest.mark.slow
@pytest.mark.real
def test_one_of_our_venvs_on_a_stack_whose_cudnn_has_no_v100_kernels(researcher):
    researcher.run("jaxmod install jax/0.6.2-cuda12 --gpu A100", "jaxmod venv env --with optax")
    visit = researcher.is_cured("source env/bin/activate", options=V100, then=f"import optax; {is_jax('0.6.2')}")
    assert visit.commands[1] == f"jaxmod venv {researcher.home}/env --stack jax/0.6.2-cuda12-v100"


@pytest.mark.slow
def test_jax_0_4_35_as_pip_installs_it_and_then_a_foreign_cuda_root(plain, researcher):
    env = plain().install("jax[cuda12]==0.4.35", "pip")
    assert researcher.is_cured(env.activation).causes[:2] == ["nvcc-wheel-crash", "plugin-mismatch"]
    foreign = plain().install("nvidia-cuda-nvcc-cu11").site_packages / "nvidia/cuda_nvcc"
    for root in (foreign, "/nowhere"):
        assert researcher.is_cured(env.activation, f"export CUDA_ROOT={root}").commands == ["unset CUDA_ROOT"]


@pytest.mark.slow
def test_an_older_cudnn_on_the_library_path_and_none_at_all(plain, researcher):
    old = plain().install("--no-deps", "nvidia-cudnn-cu12==8.9.2.26").site_packages / "nvidia/cudnn/lib"
    env = plain().with_the_stacks_wheels()
    visit = researcher.is_cured(env.activation, f"export LD_LIBRARY_PATH={old}")
    assert visit.commands == ["unset LD_LIBRARY_PATH"]
    assert "8.9.2.26" in visit.words
    env.uv("pip", "uninstall", f"--python={env.python}", "nvidia-cudnn-cu12")
    assert researcher.is_cured(env.activation).causes == ["cudnn-missing"]


def test_an_editable_package_that_needs_an_older_jax_goes_along_to_it(plain, researcher):
    project = researcher.home / "project"
    (project / "src/mine").mkdir(parents=True)
    (project / "pyproject.toml").write_text('[project]\nname = "mine"\nversion = "1"\ndependencies = ["jax"]\n')
    (project / "src/mine/__init__.py").write_text("from jax import linear_util\n")
    env = on_the_cpu(plain().with_the_stacks_wheels()).install("--no-deps", "-e", project)
    visit = researcher.is_cured(env.activation, then=f"import mine; {is_jax('0.4.23')}")
    assert "mine 1 uses jax.linear_util, which was removed in JAX 0.4.24." in visit.words
    assert "JAX changes from 0.4.28 to 0.4.23." in visit.words


def test_with_no_index_no_version_is_guessed(plain, researcher):
    env = on_the_cpu(plain().with_the_stacks_wheels()).install("--no-deps", "chex==0.1.7")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        researcher.env |= {
            "PIP_INDEX_URL": f"http://127.0.0.1:{closed.getsockname()[1]}/simple",
            "UV_HTTP_RETRIES": "0",
        }
        visit = researcher.asks(env.activation)
    assert (visit.causes, visit.commands) == (["companion-mismatch"], [])
    assert "run `jaxmod doctor` on a node that can reach the index" in visit.words
