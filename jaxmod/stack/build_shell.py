"""What a source build sees: the stack's own JAX and CUDA, the declared modules, and nothing of the host's CUDA."""

from __future__ import annotations

import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from jaxmod.catalog import Catalog
from jaxmod.elf import needed_libraries, search_paths
from jaxmod.errors import JaxmodError
from jaxmod.stack.toolkit import PTXAS, Toolkit, link_toolkit

_KEPT = ("PATH", "HOME", "USER", "LOGNAME", "LANG", "TMPDIR", "SSH_AUTH_SOCK", "NETRC")
_PARALLEL = ("MAKEFLAGS", "MAX_JOBS", "CMAKE_BUILD_PARALLEL_LEVEL")
_KEPT_PREFIXES = ("LC_", "XDG_", "GIT_SS", "GIT_CONFIG", "SSL_", "MODULE", "LMOD_", "_LMOD", "_ModuleTable", "__LMOD")
_CUDA_VARIABLES = ("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT", "CUDA_TOOLKIT_ROOT_DIR")
BUILD_TOOLS = ("pip", "setuptools", "wheel", "packaging")
"""A build takes the versions of these that it asks for, and not the stack's."""
_NO_NVCC = """#!/bin/sh
echo "This stack has no nvcc, and jaxmod does not use the host's. Add a CUDA module with nvcc to depends_on." >&2
exit 1
"""


def bare_shell(environ: Mapping[str, str]) -> dict[str, str]:
    """The variables that say who and where the user is. CC, CFLAGS, CPATH and the like must come from a module."""
    kept = {}
    for name, value in environ.items():
        if name in (*_KEPT, *_PARALLEL) or name.startswith(_KEPT_PREFIXES) or name.lower().endswith("_proxy"):
            kept[name] = value
    return without_host_nvcc(kept) | {"GIT_OPTIONAL_LOCKS": "0"}


def without_host_nvcc(environ: Mapping[str, str]) -> dict[str, str]:
    """/usr/bin has to stay on PATH. `with_stacks_cuda` hides an nvcc that is there."""
    folders = [folder for folder in os.get_exec_path(environ) if not os.path.exists(f"{folder}/nvcc")]
    return {**environ, "PATH": ":".join(dict.fromkeys([*folders, "/usr/bin", "/bin"]))}


def _declared_toolkit(shell: Mapping[str, str]) -> Path | None:
    """The toolkit of a module in `depends_on`. Compiling kernels needs one: NVIDIA's CUDA 12 wheels have no nvcc."""
    nvcc = shutil.which("nvcc", path=shell["PATH"])
    if nvcc is None or os.path.dirname(nvcc) in ("/usr/bin", "/bin"):
        return None
    return Path(nvcc).parent.parent


def _join_wheels(home: Path, toolkit: Toolkit, site_packages: Path) -> None:
    """NVIDIA's wheels, laid out as a toolkit is."""
    link_toolkit(home.parent, toolkit)
    (home / "lib64").symlink_to("lib")
    for part in ("include", "bin", "nvvm", "lib"):
        (home / part).mkdir(exist_ok=True)
        for path in sorted(site_packages.glob(f"nvidia/*/{part}/*")):
            if not os.path.lexists(home / part / path.name):
                (home / part / path.name).symlink_to(path)


def with_stacks_cuda(
    shell: Mapping[str, str], toolkit: Toolkit | None, site_packages: Path, scratch: Path
) -> dict[str, str]:
    """For a CPU stack the variables name an empty directory, since builds fall back to /usr/local/cuda."""
    home = scratch / "cuda"
    (home / "bin").mkdir(parents=True)
    declared = _declared_toolkit(shell) if toolkit else None
    if declared:
        home = declared
    elif toolkit and toolkit.source == "wheels":
        _join_wheels(home, toolkit, site_packages)
    elif toolkit and PTXAS in toolkit.files:
        home = Path(toolkit.files[PTXAS]).parent.parent
    if shutil.which("nvcc", path=shell["PATH"]) and not (home / "bin/nvcc").exists():
        (scratch / "cuda/bin/nvcc").write_text(_NO_NVCC)
        (scratch / "cuda/bin/nvcc").chmod(0o755)
    path = ":".join(dict.fromkeys([f"{home}/bin", f"{scratch}/cuda/bin", shell["PATH"]]))
    return {**shell, **dict.fromkeys(_CUDA_VARIABLES, str(home)), "PATH": path}


def _links(wheel: Path) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each shared library of a wheel, with the libraries that it needs and its own search path."""
    with zipfile.ZipFile(wheel) as archive, tempfile.TemporaryDirectory() as scratch:
        for name in archive.namelist():
            if name.endswith(".so") or ".so." in name:
                library = archive.extract(name, scratch)
                rpath, runpath = search_paths(library)
                yield name, needed_libraries(library), [*rpath, *runpath]


def check_links(catalog: Catalog, wheel: Path, toolkit: Toolkit | None, own: list[Path]) -> None:
    """Refuse a wheel that was linked against another CUDA than the stack's, which is under the directories `own`."""
    package = wheel.name.partition("-")[0]
    hint = "The package's build ignores CUDA_HOME. Add a module with the stack's CUDA version to `depends_on`."
    for name, needed, folders in _links(wheel):
        for library in needed:
            if library.partition(".so")[0] not in catalog.library_files:
                continue
            if toolkit is None or f"lib/{library}" not in toolkit.files:
                raise JaxmodError(f"{package} was built against {library}, which the stack lacks ({name}).", hint)
            for folder in map(Path, folders):
                if (folder / library).exists() and not any(folder.is_relative_to(each) for each in own):
                    raise JaxmodError(f"{package} was built against the CUDA in {folder}, not the stack's.", hint)
