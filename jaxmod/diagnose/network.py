"""Whether NCCL would fall back to sockets in this environment."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from jaxmod.diagnose.findings import Finding, finding_for
from jaxmod.modules.index import read_index
from jaxmod.stack.nccl import INFINIBAND, SOCKETS, find_plugin, is_same_network, needs_plugin, plugin_names
from jaxmod.stack.tree import Tree
from jaxmod.versions import Version

_ADAPTERS = {"Slingshot": "sys/class/cxi/*", "EFA": "sys/bus/pci/drivers/efa/0*"}


def _fast_networks(trees: Sequence[Tree], prefix: str | None, system: Path) -> list[str]:
    """The fast networks that the site declares for the loaded stack, or else those that this node has adapters for."""
    for tree in trees:
        for entry in read_index(tree).entries.values():
            if entry.prefix == prefix and entry.options.get("networks"):
                declared = entry.options["networks"].values()
                return [name for name in declared if not is_same_network(name, SOCKETS)]
    found = [name for name, pattern in _ADAPTERS.items() if any(system.glob(pattern))]
    if not found and any(system.glob("sys/class/infiniband/*")):
        return [INFINIBAND]
    return found


def _variable_forcing_sockets(networks: Sequence[str], environ: Mapping[str, str]) -> str:
    """Empty if no variable keeps NCCL off these networks."""
    if networks and is_same_network(environ.get("NCCL_NET", ""), SOCKETS):
        return "NCCL_NET"
    if INFINIBAND in networks and environ.get("NCCL_IB_DISABLE") == "1":
        return "NCCL_IB_DISABLE"
    if any(map(needs_plugin, networks)) and not plugin_names(environ):
        return "NCCL_NET_PLUGIN"
    return ""


def network_faults(
    trees: Sequence[Tree], environ: Mapping[str, str], system: Path = Path("/"), version: Version | None = None
) -> Iterator[Finding]:
    """`version` is NCCL's."""
    networks = _fast_networks(trees, environ.get("JAXMOD_PREFIX"), system)
    by_plugin = [name for name in networks if needs_plugin(name)]
    if variable := _variable_forcing_sockets(networks, environ):
        message = f"{variable} is {environ[variable]}, so NCCL uses TCP sockets between nodes instead of {networks[0]}."
        yield finding_for("nccl-sockets", message, f"Unset {variable}.", command=f"unset {variable}")
    elif by_plugin and find_plugin(environ, version) is None:
        message = f"NCCL finds no plugin for {by_plugin[0]}, so it uses TCP sockets between nodes."
        yield finding_for("nccl-sockets", message)
