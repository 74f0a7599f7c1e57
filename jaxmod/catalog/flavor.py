"""A flavor: the hardware that a build of jaxlib is for."""

from __future__ import annotations

import re

PATTERN = r"cpu|cuda\d\d|cuda9"
"""The flavors that a stack's name may have."""
_VENDORS = {"cuda": "nvidia"}


class Flavor(str):
    """`cpu`, or a GPU platform and its major version, such as `cuda12`. It is stored and compared as that text."""

    __slots__ = ()

    @classmethod
    def cuda(cls, major: int) -> Flavor:
        return cls(f"cuda{major}")

    @classmethod
    def of_plugin(cls, distribution: str) -> Flavor | None:
        """The flavor that a distribution such as jax-cuda12-plugin or jax-cuda12-pjrt belongs to."""
        match = re.fullmatch(r"jax-([a-z]+\d+)-(?:plugin|pjrt)", distribution)
        if match and cls(match[1]).vendor:
            return cls(match[1])
        return None

    @property
    def platform(self) -> str:
        return self.rstrip("0123456789")

    @property
    def vendor(self) -> str | None:
        return _VENDORS.get(self.platform)

    @property
    def series(self) -> int | None:
        digits = self.removeprefix(self.platform)
        return int(digits) if digits else None

    @property
    def cuda_major(self) -> int | None:
        return self.series if self.platform == "cuda" else None

    @property
    def plugin(self) -> str:
        """The distribution with a GPU flavor's kernels."""
        return f"jax-{self}-plugin"

    @property
    def pjrt(self) -> str:
        """The distribution with XLA's compiler and runtime for a GPU flavor."""
        return f"jax-{self}-pjrt"

    @property
    def plugin_wheels(self) -> tuple[str, str]:
        """Both must have jaxlib's version."""
        return self.plugin, self.pjrt

    @property
    def versions_module(self) -> str:
        """The plugin's module that reports the versions of the libraries."""
        return f"jax_{self}_plugin._versions"


CPU = Flavor("cpu")
DEFAULT_GPU_FLAVOR = Flavor("cuda12")
"""What is taken while the drivers are not known. It runs on the most GPUs and drivers."""
