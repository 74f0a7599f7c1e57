"""Whether this node has a GPU that can be used now, by the driver's own word.

JAX's word would not tell a missing GPU from a broken stack.
"""

import ctypes
from typing import Any, Dict, Optional

_LEAST_FREE = 1 << 30
_ERRORS = {
    2: "the GPU is busy: its memory is full",
    46: "the GPU is busy, or its compute mode forbids this process",
    100: "the NVIDIA driver shows no GPU; with MIG, there may be no instance",
    304: "this user has no permission to open the GPU",
    800: "this user has no permission to use the GPU",
    802: "the GPU is not ready; Fabric Manager may be down",
    803: "libcuda does not match the NVIDIA kernel module, as after a driver update with no reboot",
    804: "this GPU does not support cuda-compat",
}


def _in_words(status: int) -> str:
    return f"{_ERRORS.get(status, 'the NVIDIA driver does not work')} (CUDA error {status})"


def why_no_gpu(cuda: Dict[str, Any]) -> Optional[str]:
    """None if the first GPU can be used. `cuda` is that part of the probe's plan."""
    if cuda["gpu_excuse"]:
        return str(cuda["gpu_excuse"])
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return "this node has no NVIDIA driver"
    count, device, context = ctypes.c_int(), ctypes.c_int(), ctypes.c_void_p()
    status = driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))
    if status or not count.value:
        return _in_words(status or 100)
    status = driver.cuDeviceGet(ctypes.byref(device), 0)
    status = status or driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), device)
    if status:
        return _in_words(status)
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    status = driver.cuCtxSetCurrent(context) or driver.cuMemGetInfo_v2(ctypes.byref(free), ctypes.byref(total))
    # In exclusive mode, no other process could have the GPU while this one holds it.
    driver.cuDevicePrimaryCtxRelease(device)
    if status:
        return _in_words(status)
    if free.value < min(_LEAST_FREE, total.value // 2):
        return f"the GPU is busy: only {free.value >> 20} MiB of its memory are free"
    return None
