"""The hardware to plan for: this node's own, or what --gpu and --driver describe."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from jaxmod.catalog import Catalog, Gpu
from jaxmod.errors import JaxmodError
from jaxmod.match.subject import Cpu, Node, read_cpu
from jaxmod.versions import Version, parse_version

DRIVER_FILE = "/proc/driver/nvidia/version"


class Gpus(NamedTuple):
    """A node's NVIDIA hardware. With MIG, `cards` lists the physical GPUs, not their instances."""

    cards: tuple[Gpu, ...] = ()
    driver: Version | None = None
    mig: bool = False
    problem: str = ""
    """Why a driver that is installed gave no answer."""

    def nodes(self, cpu: Cpu | None = None, glibc: Version | None = None) -> list[Node]:
        """One node for each model."""
        if not self.cards:
            return [Node(driver=self.driver, cpu=cpu, glibc=glibc)]
        return [Node("", gpu, self.driver, cpu, glibc, len(self.cards)) for gpu in dict.fromkeys(self.cards)]


def host_glibc() -> Version | None:
    try:
        return Version((os.confstr("CS_GNU_LIBC_VERSION") or "").split()[1]).cut(2)
    except (ValueError, OSError, IndexError):
        return None


def host_cpu(exact: bool = False) -> Cpu:
    """Naming the `exact` target takes archspec, which is too slow to load for every command."""
    if exact:
        from archspec.cpu import host

        return read_cpu(host().name)
    arch = os.uname().machine
    try:
        with open("/proc/cpuinfo") as cpuinfo:
            flags = next((line.split() for line in cpuinfo if line.startswith("flags")), None)
    except OSError:
        flags = None
    return Cpu(arch, arch, None if flags is None else "avx" in flags)


def arch_of_nodes(nodes: Iterable[Node]) -> str:
    """If no node states an architecture, this machine's is used."""
    return next((node.cpu.arch for node in nodes if node.cpu), os.uname().machine)


def oldest_glibc(nodes: Sequence[Node]) -> Version | None:
    """A node that states no glibc is assumed to have this machine's."""
    versions = [node.glibc or host_glibc() for node in nodes or [Node()]]
    return min(filter(None, versions), default=None)


def card_named(catalog: Catalog, name: str, capability: Version | None) -> Gpu:
    known = catalog.find_gpu(name)
    if capability is None or (known and known.capability == capability):
        return known or catalog.gpu(name)
    return catalog.gpu(str(capability))


def ask_nvml(catalog: Catalog) -> Gpus:
    import pynvml

    try:
        pynvml.nvmlInit()
    except pynvml.NVMLError as error:
        return Gpus(problem="" if error.value == pynvml.NVML_ERROR_LIBRARY_NOT_FOUND else str(error))
    try:
        cards, mig = [], False
        for index in range(pynvml.nvmlDeviceGetCount()):
            try:
                device = pynvml.nvmlDeviceGetHandleByIndex(index)
            except pynvml.NVMLError_NoPermission:
                continue  # Slurm gave it to another job.
            capability = Version.of(*pynvml.nvmlDeviceGetCudaComputeCapability(device))
            try:
                name = pynvml.nvmlDeviceGetName(device)
            except UnicodeDecodeError:
                name = ""  # Under WSL, drivers 555.85 and 555.99 answer with garbage.
            cards.append(card_named(catalog, name, capability))
            try:
                mig |= pynvml.nvmlDeviceGetMigMode(device)[0] == pynvml.NVML_DEVICE_MIG_ENABLE
            except (pynvml.NVMLError_NotSupported, pynvml.NVMLError_FunctionNotFound):
                continue
        return Gpus(tuple(cards), parse_version(pynvml.nvmlSystemGetDriverVersion()), mig)
    except pynvml.NVMLError as error:
        return Gpus(problem=str(error))
    finally:
        pynvml.nvmlShutdown()


def has_driver() -> bool:
    return any(map(os.path.exists, (DRIVER_FILE, "/dev/nvidiactl", "/dev/dxg")))


def host_gpus(catalog: Catalog) -> Gpus:
    """Like `ask_nvml`, but quick on a node that has no NVIDIA driver loaded."""
    return ask_nvml(catalog) if has_driver() else Gpus()


def given_or_detected(
    catalog: Catalog,
    gpus: Sequence[str] = (),
    drivers: Sequence[str] = (),
    arch: str | None = None,
    glibc: str | None = None,
) -> list[Node]:
    """The nodes that the options describe. With no GPU and no driver given, this node's are detected."""
    cpu = read_cpu(arch) if arch else host_cpu()
    libc = parse_version(glibc, "glibc version") if glibc else host_glibc()
    if not gpus and not drivers:
        return host_gpus(catalog).nodes(cpu, libc)
    return [node._replace(cpu=cpu, glibc=libc) for node in given_nodes(catalog, gpus, drivers)]


def read_driver(text: str) -> Version:
    version = parse_version(text, "driver version")
    if version[0] < 100:
        raise JaxmodError(
            f"{version} is not a driver version.", "Give the Driver Version that nvidia-smi shows, such as 535.104.05."
        )
    return version


def given_nodes(catalog: Catalog, gpus: Sequence[str], drivers: Sequence[str]) -> list[Node]:
    """One node for each GPU. A single driver applies to every GPU; several are paired with the GPUs in order."""
    cards = [catalog.gpu(name) for names in gpus for name in names.split(",")]
    versions = [read_driver(driver) for driver in drivers]
    if len(cards) > 1 and len(versions) > 1:
        if len(cards) != len(versions):
            hint = "Give one --driver for all the GPUs, or one for each GPU."
            raise JaxmodError(f"There are {len(cards)} GPUs and {len(versions)} drivers.", hint)
        return [Node(gpu=card, driver=version) for card, version in zip(cards, versions, strict=True)]
    nodes = [Node(gpu=card) for card in cards] or [Node()]
    if not versions:
        return nodes
    return [node._replace(driver=version) for node in nodes for version in versions]
