"""The page of recipes, run as it stands, with real wheels from the public index alone."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from jaxmod.base.files import remove_directory, write_file
from jaxmod.tree.index import read_index
from jaxmod.tree.root import Tree
from support.command import jaxmod_json
from support.projects import commit
from support.shells import ModuleSystem, need
from support.training import TRAINING_STEP

pytestmark = pytest.mark.real
PAGE = (Path(__file__).parents[2] / "site-docs/recipes.md").read_text().partition("\n## Requirements\n")[0]
TRAINED = TRAINING_STEP + "print(jax.__version__, flax.__version__, optax.__version__, chex.__version__)"
ALLREDUCE = """
import jax, mpi4jax
from mpi4py import MPI
total = jax.jit(lambda x: mpi4jax.allreduce(x, op=MPI.SUM))(jax.numpy.ones(3) * (MPI.COMM_WORLD.rank + 1))
if MPI.COMM_WORLD.rank == 0:
    print(MPI.COMM_WORLD.size, total.tolist())
"""
EXTENSION = """
#include <Python.h>
static PyObject *answer(PyObject *self, PyObject *unused) { return PyLong_FromLong(42); }
static PyMethodDef methods[] = {{"answer", answer, METH_NOARGS, ""}, {0}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "mymodel", "", -1, methods};
PyMODINIT_FUNC PyInit_mymodel(void) { return PyModule_Create(&module); }
"""
# From AlphaFold 3's pyproject.toml at commit c0f97ed.
ALPHAFOLD = """
[project]
name = "alphafold3"
dynamic = ["version"]
requires-python = ">=3.12"
dependencies = [
  "absl-py>=2.3.1", "dm-haiku==0.0.17", "etils[epath]", "jax==0.10.2", "numpy", "rdkit==2025.9.4", "tokamax==0.0.12",
  "jax[cuda12]==0.10.2; sys_platform != 'darwin'", "jax-mps==0.10.9; sys_platform == 'darwin'", "tqdm", "zstandard",
]
"""


def python(code):
    return f"JAX_PLATFORMS=cpu python -c {shlex.quote(code)}"


class Recipe:
    def __init__(self, heading, folder, root):
        self.folder, self.root = folder, root
        self._section = PAGE.split(f"\n## {heading}\n")[1].partition("\n## ")[0]

    def block(self, language, number=0):
        return re.findall(rf"```{language}\n(.*?)```", self._section, re.DOTALL)[number]

    def run(self, *lines):
        """The last line of what they print."""
        env = {name: value for name, value in os.environ.items() if not name.startswith("PIP_") or name == "PIP_CERT"}
        env |= {"PIP_CONFIG_FILE": "/dev/null", "JAXMOD_ROOT": str(self.root), "LMOD_IGNORE_CACHE": "1"}
        env["PATH"] = f"{Path(sys.executable).parent}:{env['PATH']}"
        env["MODULEPATH"] = f"{self.root}/modules:{self.folder}/modules"
        return ModuleSystem("lmod").run(*lines, env=env, cwd=self.folder).stdout.rpartition("\n")[2]

    def follow(self, *then, number=0):
        return self.run(*self.block("sh", number).splitlines(), *then)

    def packages(self, name):
        return read_index(Tree(self.root)).find(name).packages


@pytest.fixture
def recipe(folder):
    return lambda heading: Recipe(heading, folder, folder / "tree")


def test_every_recipe_has_a_test():
    assert set(re.findall(r"^## (.+)", PAGE, re.MULTILINE)) == set(
        re.findall(r'ecipe\("(.+?)"', Path(__file__).read_text())
    )


def test_a_papers_requirements(real_stack, real_root, folder):
    real_stack()
    paper = Recipe("A paper's requirements", folder, real_root)
    write_file(folder / "requirements.txt", paper.block("text"))
    assert paper.follow(python(TRAINED)) == "0.4.28 0.8.5 0.2.2 0.1.86"
    assert paper.follow(python(TRAINED), "pip freeze > frozen.txt", number=1) == "0.4.28 0.8.5 0.2.2 0.1.86"
    frozen = (folder / "frozen.txt").read_text().splitlines()
    assert {"jax==0.4.28", "flax==0.8.5"} <= set(frozen)
    assert [line for line in frozen if "==" not in line] == []


def test_an_old_paper_on_a_new_gpu(recipe, folder):
    paper = recipe("An old paper on a new GPU")
    write_file(folder / "requirements.txt", "jax==0.4.13\ndm-haiku==0.0.10\nnumpy==1.24.3\nscipy==1.11.1\n")
    paper.run(f"{paper.block('sh').strip()} > said.txt 2>&1")
    said = " ".join((folder / "said.txt").read_text().split())
    assert " ".join(paper.block("text").removesuffix("...\n").split()) in said


@pytest.mark.slow
def test_colabfold(recipe):
    assert "usage: colabfold_batch" in recipe("ColabFold").follow("colabfold_batch --help | head -n 1")


@pytest.mark.slow
def test_alphafold(recipe, folder):
    alphafold = recipe("AlphaFold 3")
    write_file(folder / "site.yaml", alphafold.block("yaml"))
    write_file(folder / "alphafold3/pyproject.toml", ALPHAFOLD)
    alphafold.follow()
    assert alphafold.packages("alphafold3-deps").items() >= {"dm-haiku": "0.0.17", "tokamax": "0.0.12"}.items()
    for node_class in ("v100", "a100", ""):
        flags = alphafold.run(
            f"export JAXMOD_NODE_CLASS={node_class}", "module load alphafold3-deps", "echo $XLA_FLAGS"
        )
        assert ("custom-kernel-fusion-rewriter" in flags) == (node_class == "v100")


@pytest.mark.slow
def test_netket_and_playground(recipe):
    both = recipe("NetKet and MuJoCo Playground")
    both.follow()
    assert tuple(map(int, both.packages("netket")["netket"].split(".")[:2])) >= (3, 23)


@pytest.mark.slow
def test_mpi(recipe, open_mpi, folder):
    paths = f"prepend-path PATH {open_mpi}/bin\nprepend-path LD_LIBRARY_PATH {open_mpi}/lib"
    write_file(folder / "modules/OpenMPI/5.0", f"#%Module\n{paths}\nsetenv OMPI_CC gcc\nsetenv OMPI_CXX g++\n")
    write_file(folder / "allreduce.py", ALLREDUCE)
    mpirun = "JAX_PLATFORMS=cpu mpirun --allow-run-as-root --oversubscribe -n 2 python allreduce.py"
    assert recipe("MPI").follow(mpirun) == "2 [3.0, 3.0, 3.0]"
    (for_cuda,) = folder.glob("tree/stacks/*/lib/*/site-packages/mpi4jax/_src/xla_bridge/*cuda*.so")
    links = subprocess.run(["readelf", "-d", for_cuda], capture_output=True, text=True).stdout
    assert "libcudart.so.12" in links
    assert "/usr/local/cuda" not in links


def test_your_own_project(recipe, folder):
    need(shutil.which("gcc"), "gcc")
    write_file(folder / "tools/pyproject.toml", "[project]\nname = 'mytools'\nversion = '2.0'")
    write_file(folder / "tools/mytools.py", "NAME = 'tools'")
    needs = ["jax", f"mytools @ {commit(folder / 'tools')}"]
    setup = (
        f"setup(name='mymodel', version='1.0', install_requires={needs}, ext_modules=[Extension('mymodel', ['m.c'])])"
    )
    write_file(folder / "mymodel/setup.py", f"from setuptools import Extension, setup\n{setup}")
    write_file(folder / "mymodel/m.c", EXTENSION)
    own = recipe("Your own project")
    own.follow()
    for source in ("mymodel", "tools"):
        remove_directory(folder / source)
    code = python("import jax, mymodel, mytools; print(mymodel.answer(), mytools.NAME)")
    assert own.run("jaxmod verify mymodel", "module load mymodel", code) == "42 tools"


@pytest.mark.slow
def test_pytorch(recipe, folder):
    both = recipe("PyTorch beside JAX")
    both.follow()
    packages = both.packages("jax/0.10.2-cuda12-torch")
    assert [name for name in packages if "cudnn" in name] == ["nvidia-cudnn-cu12"]
    older = jaxmod_json("install", "jax/0.6.2-cuda12", "--with=torch", "--root", folder / "tree")["packages"]
    assert older["torch"] == packages["torch"] == "2.10.0"


@pytest.mark.slow
def test_a_security_fix(recipe):
    fixed = recipe("A security fix in an old stack")
    fixed.follow()
    packages = fixed.packages("jax/0.4.22-cpu-web")
    assert [packages[name] for name in ("urllib3", "requests", "numpy")] == ["2.5.0", "2.31.0", "1.26.3"]


def test_moving_a_venv(recipe):
    code = "import haiku, jax, optax; print(jax.__version__)"
    assert recipe("Moving a venv to a newer JAX").follow(python(code)) == "0.10.2"
