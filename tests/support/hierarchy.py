"""A site's Core/Compiler/MPI hierarchy, with its own jax and a Python that runs only under its modules."""

import os
import shutil
from pathlib import Path

import pytest

from jaxmod.base.files import write_file

LEVEL = "GCC/13.3.0"
PYTHON, MPI = "Python/3.11.2", "OpenMPI/5.0"


def _python(prefix, zlib):
    """The system's, but needing a zlib by a name that only `zlib` has."""
    program = Path(os.path.realpath("/usr/bin/python3"))
    content = program.read_bytes()
    libraries = [*Path("/usr/lib").glob("*/libz.so.1"), *Path("/usr").glob("lib64/libz.so.1")]
    if b"libz.so.1\0" not in content or not libraries:
        pytest.skip("this test needs a /usr/bin/python3 that is linked to zlib, as Debian's is")
    write_file(prefix / "bin" / program.name, content.replace(b"libz.so.1\0", b"libZ.so.1\0"), 0o755)
    (prefix / "bin/python3").symlink_to(program.name)
    (prefix / "lib").mkdir()
    (prefix / "lib" / program.name).symlink_to(f"/usr/lib/{program.name}")
    write_file(zlib / "lib/libZ.so.1", libraries[0].read_bytes())


class Hierarchy:
    def __init__(self, folder, system, mpi=None):
        """`mpi` is a real MPI's prefix. The stand-in for it also has a library that the Python would take."""
        self.system, self.apps = system, folder / "apps"
        self.core, self.compiler = folder / "modules/Core", folder / f"modules/Compiler/{LEVEL}"
        self.mpi_level = folder / f"modules/MPI/{LEVEL}/{MPI}"
        self.mpi = mpi or self.apps / "mpi"
        _python(self.apps / "python", self.apps / "zlib")
        if mpi is None:
            shutil.copytree(self.apps / "zlib", self.mpi)
        self.add(self.core, LEVEL, f"prepend-path MODULEPATH {self.compiler}", "setenv CC gcc")
        self.add(self.core, "GCC/12.1.0", f"prepend-path MODULEPATH {self.compiler.with_name('12.1.0')}")
        self.add(self.core, "jax/0.4.20", "setenv OWN_JAX 1")
        self.add(self.core, "tools/1", f"prepend-path LD_LIBRARY_PATH {self.apps}/tools", "setenv CUDA_ROOT /tools")
        self.add(self.compiler, "zlib/1.3", f"prepend-path LD_LIBRARY_PATH {self.apps}/zlib/lib")
        needs = "depends-on" if system.name == "lmod" else "module load"
        self.add(self.compiler, PYTHON, f"{needs} zlib/1.3", f"prepend-path PATH {self.apps}/python/bin")
        paths = {"PATH": f"{self.mpi}/bin", "LD_LIBRARY_PATH": f"{self.mpi}/lib", "MODULEPATH": self.mpi_level}
        self.add(self.compiler, MPI, *(f"prepend-path {name} {path}" for name, path in paths.items()), "setenv MPI 5")
        self.mpi_level.mkdir(parents=True)

    def add(self, directory, name, *lines):
        write_file(directory / name, "\n".join(["#%Module", *lines, ""]))

    @property
    def env(self):
        """That of a login shell."""
        program = "LMOD_CMD" if self.system.name == "lmod" else "MODULES_CMD"
        cleared = dict.fromkeys(["LMOD_CMD", "MODULES_CMD", "MODULESHOME"], "")
        return cleared | {program: self.system.program, "MODULEPATH": str(self.core)}

    def run(self, *lines, env=None, **options):
        return self.system.run(*lines, env={"MODULEPATH": str(self.core), **(env or {})}, **options)

    def as_admin(self, *lines, **options):
        """In a shell that also has this process's settings for indexes and certificates."""
        return self.run(*lines, env={**os.environ, "MODULEPATH": str(self.core)}, **options)
