"""The network that NCCL uses between nodes. Slingshot and EFA need the site's plugin, and without it NCCL takes TCP."""

from __future__ import annotations

import mmap
import os
import re
from collections.abc import Mapping
from pathlib import Path

from jaxmod.elf import library_directories
from jaxmod.versions import Version

SOCKETS, INFINIBAND = "Socket", "IB"
_NAMES_OF_THE_OFI_PLUGIN = {"aws libfabric", "libfabric", "ofi"}
INTERFACE = r"ncclNetPlugin_v(\d+)"


def _network(name: str) -> str:
    """HPC-X's plugin for InfiniBand calls itself IBext, with the version of its interface."""
    if name.lower() in _NAMES_OF_THE_OFI_PLUGIN:
        return "ofi"
    return re.sub(r"^ibext(_v\d+)?$", "ib", name.lower())


def is_same_network(one: str, other: str) -> bool:
    return _network(one) == _network(other)


def needs_plugin(network: str) -> bool:
    return not (is_same_network(network, SOCKETS) or is_same_network(network, INFINIBAND))


def plugin_names(environ: Mapping[str, str], version: Version | None = None) -> list[str]:
    """The names that NCCL tries. Before 2.21 it takes NCCL_NET_PLUGIN only as the end of a name, never as a path."""
    value = environ.get("NCCL_NET_PLUGIN", "")
    if version and version < Version("2.21") and value.lower() not in ("", "none"):
        return [f"libnccl-net-{value}.so"]
    names = []
    for chosen in value.split(","):
        if chosen.lower() != "none":
            names += [chosen, f"libnccl-net-{chosen}.so"] if chosen else ["libnccl-net.so"]
    return names


def find_plugin(environ: Mapping[str, str], version: Version | None = None) -> str | None:
    """On the library path, or in a directory that the system's loader knows."""
    folders = library_directories(environ)
    for settings in sorted(Path("/etc/ld.so.conf.d").glob("*.conf")):
        folders += settings.read_text(errors="replace").split()
    names = plugin_names(environ, version)
    paths = (os.path.join(folder, name) for name in names for folder in [*folders, "/usr/lib64"])
    return next(filter(os.path.isfile, paths), None)


def accepted_interfaces(library: str) -> set[int]:
    """The versions of the plugin's interface that an NCCL looks for."""
    with open(library, "rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return set(map(int, re.findall(INTERFACE.encode(), content)))


def networks_in(log: str) -> list[str]:
    """What NCCL says that it chose, under NCCL_DEBUG=INFO."""
    return list(dict.fromkeys(name.strip() for name in re.findall(r"NCCL INFO Using network (.+)", log)))
