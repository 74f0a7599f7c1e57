"""Packages that are installed from wheels. A table beside each recipe lists those, by CPU and by Python."""

import glob
import os
import re
from typing import Any, Dict, List
from urllib.parse import urljoin

from spack.package import Package, Prefix, Spec, extends, requires
from spack_repo.builtin.build_systems.python import PythonExtension
from spack_repo.builtin.packages.py_jax.package import PyJax as BuiltinJax

from . import wheel_files

_MODULES = {"absl-py": "absl", "dm-haiku": "haiku", "orbax-checkpoint": "orbax.checkpoint"}


def wheel_url(path: str) -> str:
    """`path` on the file host that Spack's own Python recipes use."""
    return urljoin(BuiltinJax.url, "/packages/" + path)


class WheelPackage(Package):
    """Spack takes one source for each version, whatever the platform, and fetches no resource without one.

    So the source of every version is pip's wheel. That also spares a dependency on py-pip and py-wheel.
    """

    unresolved_libraries = ["*"]

    requires("platform=linux", msg="jaxmod's recipes install Linux wheels")
    requires("target=x86_64:", "target=aarch64:", msg="The wheels exist for x86_64 and aarch64 alone")

    @staticmethod
    def wheels_beside(recipe: str) -> List[Dict[str, Any]]:
        """The arguments of each `resource`."""
        rows = wheel_files.read_table(os.path.join(os.path.dirname(recipe), "wheels.tsv"))
        return [
            {"name": name, "when": when, "url": wheel_url(path), "sha256": sha256, "expand": False}
            for name, when, sha256, path in rows
        ]

    def staged_wheels(self) -> List[str]:
        stages = list(self.stage)[1:]
        return sorted(path for stage in stages for path in glob.glob(os.path.join(stage.source_path, "*.whl")))

    def projects(self) -> List[str]:
        """The distributions without which the installation would be partial."""
        return [re.sub("^py-", "", self.name)]


class PythonWheelPackage(WheelPackage, PythonExtension):
    """A Python package, which takes the place of the builtin recipe of the same name."""

    # These recipes have fewer versions than builtin's, on purpose, and some builtin dependents name the others.
    skip_version_audit = ["platform=linux"]

    extends("python")

    @property
    def import_modules(self) -> List[str]:
        project = self.projects()[0]
        return [_MODULES.get(project, project.replace("-", "_"))]

    @property
    def pip_wheel(self) -> str:
        return glob.glob(os.path.join(self.stage.source_path, "pip-*.whl"))[0]

    def install(self, spec: Spec, prefix: Prefix) -> None:
        self.pip_install(f"--prefix={prefix}")

    def pip_install(self, destination: str) -> None:
        python = self.module.python
        # Spack's python recipe has no variant for free threading in every release, so the interpreter is asked.
        ask = "import sysconfig; print(sysconfig.get_config_var('Py_GIL_DISABLED'))"
        wheels = wheel_files.for_abi(self.staged_wheels(), python("-c", ask, output=str).strip() == "1")
        wheel_files.check_whole(self.projects(), wheels, self.spec.short_spec)
        options = ["--no-index", "--no-deps", "--ignore-installed", "--no-warn-script-location", destination]
        pip = [os.path.join(self.pip_wheel, "pip"), "--isolated", "--no-cache-dir", "--disable-pip-version-check"]
        python(*pip, "install", *options, *wheels, extra_env={"PIP_CONFIG_FILE": os.devnull})


class NvidiaWheelPackage(WheelPackage):
    """One of NVIDIA's wheels, unpacked. It depends on no Python, so every Python's jaxlib shares one copy."""

    homepage = "https://developer.nvidia.com/cuda-zone"

    @property
    def unpacked(self) -> str:
        """Named for the package, since the wheels have files in common that would clash in a view."""
        return os.path.join(self.prefix, "share", self.name)

    def install(self, spec: Spec, prefix: Prefix) -> None:
        wheels = self.staged_wheels()
        wheel_files.check_whole(self.projects(), wheels, spec.short_spec)
        wheel_files.check_glibc(os.path.basename(wheels[0]), os.confstr("CS_GNU_LIBC_VERSION") or "")
        wheel_files.unpack(wheels[0], self.unpacked)
