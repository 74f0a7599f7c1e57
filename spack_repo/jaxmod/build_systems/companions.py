"""How flax, optax and the other companions install and test. Their versions and bounds are in the generated recipes."""

import os
from pathlib import Path
from typing import List

from spack.package import EnvironmentModifications, Prefix, Spec, any_combination_of, depends_on, variant
from spack_repo.builtin.build_systems.cuda import CudaPackage

from .wheel_files import project_of
from .wheels import PythonWheelPackage


class CompanionPackage(PythonWheelPackage):
    depends_on("py-jax-support", type=("build", "run"))

    def test_step(self) -> None:
        """it takes a training step, or does its own small piece of work, on the CPU"""
        steps = Path(__file__).with_name("companion_steps.py").read_text()
        self.module.python("-c", steps, *self.projects())


class HaikuPackage(CompanionPackage):
    variant("jax", default=True, description="As in builtin's recipe. JAX is installed either way")


class EquinoxPackage(CompanionPackage):
    """Builtin's dependents pass these variants on."""

    variant("cuda", default=False, description="Insist on a py-jaxlib with CUDA")
    variant(
        "cuda_arch",
        values=any_combination_of(*CudaPackage.cuda_arch_values),
        sticky=True,
        when="+cuda",
        description="Passed on to py-jaxlib",
    )

    depends_on("py-jaxlib+cuda", when="+cuda", type=("build", "run"))
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"py-jaxlib cuda_arch={arch}", when=f"+cuda cuda_arch={arch}", type=("build", "run"))


class SupportPackage(PythonWheelPackage):
    """Its distributions lie in a directory of their own, which comes last on Python's path.

    So they clash with nothing in a view, and where Spack has installed one of them too, Spack's is imported.
    """

    import_modules = ["absl"]

    @property
    def folder(self) -> str:
        return os.path.join(self.prefix, self.spec["python-venv"].package.purelib, "jax-support")

    def projects(self) -> List[str]:
        return [project_of(wheel) for wheel in self.staged_wheels()]

    def install(self, spec: Spec, prefix: Prefix) -> None:
        self.pip_install(f"--target={self.folder}")
        # For a view's Python, which may be run with no variables set.
        Path(self.folder + ".pth").write_text(os.path.basename(self.folder) + "\n")

    def setup_run_environment(self, env: EnvironmentModifications) -> None:
        env.append_path("PYTHONPATH", self.folder)
