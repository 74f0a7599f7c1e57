"""Points JAX at the stack's own CUDA, whatever the shell's variables say. Spack's py-jaxlib has a copy of this file."""

import os
from contextlib import suppress

# Each comes after those that it links to, or the loader would look for them by name.
_LOAD_ORDER = (
    "libcudart.",
    "libnvJitLink.",
    "libnvrtc-builtins.",
    "libnvrtc.",
    "libcublasLt.",
    "libcublas.",
    "libcufft.",
    "libcusparse.",
    "libcusolver.",
    "libcupti.",
    "libnccl.",
    "libcudnn.",
    "libcudnn_graph.",
    "libcudnn_ops",
    "libcudnn_",
)


def _point_xla_at(cuda: str) -> None:
    # From 0.4.35, JAX puts CUDA_ROOT in the place of the flag.
    os.environ["CUDA_ROOT"] = cuda
    flag, flags = "--xla_gpu_cuda_data_dir=", os.environ.get("XLA_FLAGS", "").strip()
    # XLA takes the last of a flag. A value with no leading dash names a file, and XLA aborts if more follows.
    given = [word for word in flags.split() if word.startswith(flag)]
    if given[-1:] != [flag + cuda] and flags[:1] in ("", "-"):
        os.environ["XLA_FLAGS"] = f"{flags} {flag}{cuda}".strip()
    # Mosaic GPU, jax-triton and jaxlib before 0.4.26 ignore both of those, and take the first ptxas on PATH.
    others = [each for each in os.environ.get("PATH", os.defpath).split(":") if each != cuda + "/bin"]
    os.environ["PATH"] = ":".join([cuda + "/bin", *others])


def _loader_finds(libraries: str) -> bool:
    """Whether LD_LIBRARY_PATH leads to `libraries` before it leads to another CUDA."""
    for directory in filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(":")):
        with suppress(OSError):
            if directory == libraries or os.path.samefile(directory, libraries):
                return True
            if any(name.startswith(_LOAD_ORDER) for name in os.listdir(directory)):
                return False
    return False


def _load(libraries: str) -> None:
    """It is too late to change LD_LIBRARY_PATH, but a request by name is answered with a library that is loaded."""
    import ctypes

    left = sorted(name for name in os.listdir(libraries) if ".so." in name)
    for start in _LOAD_ORDER:
        for name in [name for name in left if name.startswith(start)]:
            left.remove(name)
            # Some of cuDNN's parts link to the driver, which a login node lacks. JAX reports what else is missing.
            with suppress(OSError):
                ctypes.CDLL(os.path.realpath(os.path.join(libraries, name)))


def use(cuda: str) -> None:
    """`cuda` has bin/ptxas, nvvm/ and lib/."""
    _point_xla_at(cuda)
    if not _loader_finds(cuda + "/lib"):
        _load(cuda + "/lib")
