"""Each CUDA library loads, from the stack's own files, at the locked version."""

import ctypes
import glob
import importlib
import os
import re
from functools import partial
from typing import Any, Dict, List, Optional, Tuple

from .report import Failure, Skip, check

_NEED_A_DRIVER = ("cuda", "cupti")


def stem(path: str) -> str:
    return os.path.basename(path).partition(".so")[0]


def foreign_libraries(files: Dict[str, str]) -> List[str]:
    """The loaded libraries that have a name which the stack provides, but are not the stack's."""
    ours = {os.path.realpath(path) for path in files.values()}
    names = {stem(link) for link in files if link.startswith("lib/")}
    with open("/proc/self/maps") as maps:
        loaded = {line.split(None, 5)[5].strip() for line in maps if ".so" in line}
    # cuDNN 8 and 9 name their parts differently, so one can slip in beside the other.
    return sorted(path for path in loaded - ours if stem(path) in names or stem(path).startswith("libcudnn"))


def _version(library: ctypes.CDLL, call: Optional[str]) -> Optional[Tuple[int, ...]]:
    """None where the library has no such call, or answers only with a driver."""
    if call is None or not hasattr(library, call):
        return None
    ask, numbers = getattr(library, call), [ctypes.c_int() for _ in range(3)]
    if call.endswith("GetProperty"):
        failed = any(ask(index, ctypes.byref(number)) for index, number in enumerate(numbers))
        return None if failed else tuple(number.value for number in numbers)
    if call.endswith("GetVersion"):
        if ask(ctypes.byref(numbers[0])):
            return None
        packed = numbers[0].value
        if call.startswith("cuda"):
            return (packed // 1000, packed % 1000 // 10)
        major, rest = divmod(packed, 10000 if packed >= 10000 else 1000)
        return (major, *divmod(rest, 100))
    return None if ask(ctypes.byref(numbers[0]), ctypes.byref(numbers[1])) else (numbers[0].value, numbers[1].value)


def _open(plan: Dict[str, Any], soname: str) -> ctypes.CDLL:
    """By name, as XLA and cuDNN do, unless the site has left the stack off the library path."""
    folder = os.path.join(plan["prefix"], "cuda", "lib")
    on_path = folder in os.environ.get("LD_LIBRARY_PATH", "").split(":")
    return ctypes.CDLL(soname if on_path else os.path.realpath(os.path.join(folder, soname)))


def _library(plan: Dict[str, Any], wanted: Dict[str, Any]) -> str:
    files, title = plan["cuda"]["files"], wanted["title"]
    if wanted["soname"] is None:
        raise Failure(f"{title} is missing: the stack has no {wanted['library']}.so")
    family = re.compile(rf"lib/({re.escape(wanted['library'])}(_\w+|Lt)?\.so\.\d+)")
    sonames = [wanted["soname"], *(match.group(1) for match in map(family.fullmatch, files) if match)]
    for soname in sonames:
        if not os.path.exists(os.path.join(plan["prefix"], "cuda", "lib", soname)):
            raise Failure(f"{title} is missing: there is no {files['lib/' + soname]}")
    reported, before = None, foreign_libraries(files)
    if plan["cuda"]["versions_module"] and wanted["plugin_call"]:
        ask = getattr(importlib.import_module(plan["cuda"]["versions_module"]), wanted["plugin_call"], None)
        try:
            reported = ask() if ask else None
        except Exception as error:
            if wanted["id"] not in _NEED_A_DRIVER:
                # The plugin says only "internal error". If the loader fails too, it says why.
                _open(plan, wanted["soname"])
                raise Failure(f"JAX's plugin cannot load {title}: {error}") from error
    library = _open(plan, wanted["soname"])
    for soname in sonames:
        try:
            _open(plan, soname)
        except OSError as error:
            # Some of cuDNN's parts link to the driver itself, so they load only on a GPU node.
            if not str(error).startswith("libcuda.so.1: cannot open"):
                raise
    foreign = [path for path in foreign_libraries(files) if path not in before or wanted["library"] in stem(path)]
    if foreign:
        raise Failure(f"{title} loads {foreign[0]}, which is not the stack's")
    path = os.path.realpath(files["lib/" + wanted["soname"]])
    loaded = _version(library, wanted["version_call"])
    locked = tuple(map(int, wanted["version"].split("."))) if wanted["version"] else ()
    if loaded and loaded[: len(locked)] != locked[: len(loaded)]:
        raise Failure(f"{title} is {'.'.join(map(str, loaded))}, where {wanted['version']} was locked: {path}")
    version = f" {'.'.join(map(str, loaded))}" if loaded else ""
    return f"{title}{version} from {path}" + (f"; JAX's plugin reports {reported}" if reported else "")


def _built_in() -> str:
    """The oldest CUDA wheels have the same name and version as the CPU ones, so only their contents tell."""
    folder = os.path.dirname(str(importlib.import_module("jaxlib").__file__))
    if not glob.glob(f"{folder}/*cusolver*.so") + glob.glob(f"{folder}/cuda/_*solver*.so"):
        raise Failure(f"this jaxlib was built without CUDA: {folder} has no kernels for cuSOLVER")
    return "jaxlib has CUDA built in"


def _plugin(plan: Dict[str, Any]) -> str:
    """Start JAX first, as a job would: the plugin loads some libraries itself, by its own search."""
    import jax

    jax.devices("cpu")
    module = plan["cuda"]["versions_module"]
    if module:
        found = importlib.import_module(module.replace("_versions", "version")).__version__
        if found != plan["jaxlib"]:
            raise Failure(f"the CUDA plugin is {found}, and jaxlib is {plan['jaxlib']}")
        ctypes.CDLL(str(importlib.import_module(f"jax_plugins.xla_{module.split('_')[1]}")._get_library_path()))
    foreign = foreign_libraries(plan["cuda"]["files"])
    if foreign:
        raise Failure(f"JAX loads {foreign[0]}, which is not the stack's")
    return f"the CUDA plugin {plan['jaxlib']} loads" if module else _built_in()


class _WithoutDriver:
    """JAX's module of library versions, with answers for the few calls that need a driver or a GPU."""

    def __init__(self, versions: Any) -> None:
        self._versions = versions

    def cuda_device_count(self) -> int:
        return 0

    def __getattr__(self, name: str) -> Any:
        call = getattr(self._versions, name)
        if name not in ("cuda_runtime_get_version", "cupti_get_version"):
            return call

        def tolerant() -> Any:
            try:
                return call()
            except Exception:  # RuntimeError, or SystemError from the plugin of 0.12.1
                return getattr(self._versions, name.replace("_get_", "_build_"))()

        return tolerant


def _jax_version_check(plan: Dict[str, Any]) -> str:
    """What JAX runs at its start on a GPU node. Where it fails, most releases fall back to the CPU."""
    owners = ["jax._src.xla_bridge"]
    if plan["cuda"]["versions_module"]:
        owners.insert(0, "jax_plugins.xla_" + plan["cuda"]["versions_module"].split("_")[1])
    for name in owners:
        try:
            owner: Any = importlib.import_module(name)
        except ImportError:
            continue
        if hasattr(owner, "_check_cuda_versions"):
            break
    else:
        raise Skip(f"jax {plan['jax']} has no such check")
    versions = plan["cuda"]["versions_module"] or "jaxlib.cuda._versions"
    owner.cuda_versions = _WithoutDriver(importlib.import_module(versions))
    try:
        owner._check_cuda_versions()
    except RuntimeError as error:
        raise Failure(
            "JAX would refuse these libraries: " + " ".join(str(error).replace("--", "").split())[:500]
        ) from error
    return "JAX's own check accepts the libraries that load"


def check_libraries(plan: Dict[str, Any]) -> None:
    check("plugin", partial(_plugin, plan))
    for wanted in plan["cuda"]["libraries"]:
        check(f"library-{wanted['id']}", partial(_library, plan, wanted))
    check("version-check", partial(_jax_version_check, plan))
