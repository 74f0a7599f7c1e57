"""The stack's own ptxas and libdevice compile for each target GPU, with no GPU present."""

import os
import re
import subprocess
import tempfile
from functools import partial
from typing import Any, Callable, Dict, Iterable, List

from .kernels import BACKENDS, compile_for, pallas_kernel, sm_name, transcendental
from .libraries import foreign_libraries
from .report import Failure, Skip, check

_LIBDEVICE = "nvvm/libdevice/libdevice.10.bc"
_PTXAS_USED = r"Using (\S+/ptxas) with version"
_PTX = """.version 6.0
.target sm_50
.address_size 64
.visible .entry probe(.param .u64 out) {
  .reg .u64 %address;
  ld.param.u64 %address, [out];
  st.global.u32 [%address], 1;
  ret;
}
"""


def _own_file(plan: Dict[str, Any], link: str, title: str) -> str:
    """The file as XLA will be told to find it. If it is not there, XLA falls back on the host's toolkit in silence."""
    folder = os.path.join(plan["prefix"], "cuda")
    flagged = re.findall(r"--xla_gpu_cuda_data_dir=(\S+)", os.environ.get("XLA_FLAGS", ""))[-1:]
    for name, value in (("XLA_FLAGS", "".join(flagged)), ("CUDA_ROOT", os.environ.get("CUDA_ROOT"))):
        if value != folder:
            raise Failure(f"{name} points XLA to {value or 'no CUDA'}, not to {folder}")
    if not os.path.isfile(os.path.join(folder, link)):
        raise Failure(
            f"{title} is missing: there is no {plan['cuda']['files'].get(link) or os.path.join(folder, link)}"
        )
    return os.path.join(folder, link)


def _libdevice(plan: Dict[str, Any]) -> str:
    path = _own_file(plan, _LIBDEVICE, "libdevice")
    with open(path, "rb") as stream:
        content = stream.read()
    if content[:4] not in (b"BC\xc0\xde", b"\xde\xc0\x17\x0b") or len(content) < 100_000:
        raise Failure(f"libdevice is damaged: {os.path.realpath(path)} is not NVIDIA's LLVM bitcode")
    return os.path.realpath(path)


def _ptxas(plan: Dict[str, Any]) -> str:
    path = _own_file(plan, "bin/ptxas", "ptxas")
    targets = [sm_name(target) for target in plan["cuda"]["targets"]]
    if not targets:
        raise Skip("the catalog names no GPU for this stack")
    with tempfile.TemporaryDirectory() as scratch:
        source = os.path.join(scratch, "probe.ptx")
        for target in targets:
            with open(source, "w") as stream:
                stream.write(_PTX.replace("sm_50", min("sm_50", target, key=lambda name: int(name[3:]))))
            cubin = os.path.join(scratch, target)
            done = subprocess.run([path, "-arch", target, "-o", cubin, source], stderr=subprocess.PIPE)
            if done.returncode or not os.path.exists(cubin):
                said = " ".join(done.stderr.decode(errors="replace").split())
                raise Failure(f"ptxas cannot compile for {target}: {said}")
    return f"{os.path.realpath(path)} compiles for {', '.join(targets)}"


def _logged(work: Callable[[], None]) -> str:
    """What XLA logs during `work`. It writes to the file descriptor, not to sys.stderr."""
    saved = os.dup(2)
    with tempfile.TemporaryFile() as log:
        os.dup2(log.fileno(), 2)
        try:
            work()
        finally:
            os.dup2(saved, 2)
            os.close(saved)
        log.seek(0)
        return log.read().decode(errors="replace")


def _not_ours(cuda: Dict[str, Any], paths: Iterable[str]) -> List[str]:
    return sorted(set(map(os.path.realpath, paths)) - set(map(os.path.realpath, cuda["files"].values())))


def _xla(plan: Dict[str, Any]) -> str:
    cuda = plan["cuda"]
    if not cuda["ahead_of_time"]:
        raise Skip(f"jaxlib {plan['jaxlib']} cannot compile for a GPU that is absent")
    said = "".join(_logged(partial(compile_for, target, transcendental)) for target in cuda["targets"])
    used = [os.path.join(each, os.path.basename(_LIBDEVICE)) for each in re.findall(r"Found libdevice dir (\S+)", said)]
    if not used:
        raise Failure("XLA did not say that it found libdevice")
    foreign = _not_ours(cuda, used + re.findall(_PTXAS_USED, said)) + foreign_libraries(cuda["files"])
    if foreign:
        raise Failure(f"XLA compiles with {foreign[0]}, which is not the stack's")
    nvlink = _not_ours(cuda, re.findall(r"nvlink\(path=([^,]+)", said))
    note = f"; it links with the host's {nvlink[0]}, as NVIDIA's wheels have none" if nvlink else ""
    return f"XLA compiles for {', '.join(map(sm_name, cuda['targets']))} with the stack's own files{note}"


def _pallas(plan: Dict[str, Any]) -> str:
    cuda = plan["cuda"]
    if not cuda["pallas"]:
        raise Skip(cuda["no_pallas"])
    for backend, target in cuda["pallas"].items():
        said = _logged(partial(compile_for, target, pallas_kernel(backend)))
        # XLA chooses its compiler once, and remembers it. Mosaic GPU chooses again, and looks in other places.
        if backend == "mosaic" and not re.search(_PTXAS_USED + "|Using libnvjitlink", said):
            raise Failure("Mosaic GPU did not say which compiler it used")
        foreign = _not_ours(cuda, re.findall(_PTXAS_USED, said)) + foreign_libraries(cuda["files"])
        if foreign:
            raise Failure(f"Pallas compiles with {foreign[0]}, which is not the stack's")
    ways = " and ".join(
        f"through {BACKENDS[backend]} for {sm_name(target)}" for backend, target in cuda["pallas"].items()
    )
    return f"a kernel compiles {ways}, with the stack's own compiler"


def check_compiler(plan: Dict[str, Any]) -> None:
    if all([check("libdevice", partial(_libdevice, plan)), check("ptxas", partial(_ptxas, plan))]):
        check("xla-compile", partial(_xla, plan))
        check("pallas", partial(_pallas, plan))
