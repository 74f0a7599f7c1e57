"""Whether NCCL would fall back to sockets in this environment."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from jaxmod.diagnose.findings import Finding, finding_for
from jaxmod.modules.index import read_index
from jaxmod.stack import nccl
from jaxmod.stack.tree import Tree

_ADAPTERS = {"Slingshot": "sys/class/cxi/*", "EFA": "sys/bus/pci/drivers/efa/0*"}


def _fast_networks(trees: Sequence[Tree], prefix: str | None, system: Path) -> list[str]:
    """The fast networks that the site declares for the loaded stack, or else those that this node has adapters for."""
    for entry in (entry for tree in trees for entry in read_index(tree).entries.values()):
        if entry.prefix == prefix and entry.options.get("networks"):
            return [name for name in entry.options["networks"].values() if not nccl.is_same_network(name, nccl.SOCKETS)]
    found = [name for name, pattern in _ADAPTERS.items() if any(system.glob(pattern))]
    return found or ([nccl.INFINIBAND] if any(system.glob("sys/class/infiniband/*")) else [])


def network_faults(trees: Sequence[Tree], environ: Mapping[str, str], system: Path = Path("/")) -> Iterator[Finding]:
    networks = _fast_networks(trees, environ.get("JAXMOD_PREFIX"), system)
    by_plugin = [name for name in networks if nccl.needs_plugin(name)]
    causes = {
        "NCCL_NET": bool(networks) and nccl.is_same_network(environ.get("NCCL_NET", ""), nccl.SOCKETS),
        "NCCL_IB_DISABLE": nccl.INFINIBAND in networks and environ.get("NCCL_IB_DISABLE") == "1",
        "NCCL_NET_PLUGIN": bool(by_plugin) and not nccl.plugin_names(environ),
    }
    for variable in (name for name, is_at_fault in causes.items() if is_at_fault):
        message = f"{variable} is {environ[variable]}, so NCCL uses TCP sockets between nodes instead of {networks[0]}."
        yield finding_for("nccl-sockets", message, f"Unset {variable}.", command=f"unset {variable}")
        return
    if by_plugin and nccl.find_plugin(environ) is None:
        message = f"NCCL finds no plugin for {by_plugin[0]}, so it uses TCP sockets between nodes."
        yield finding_for("nccl-sockets", message)
