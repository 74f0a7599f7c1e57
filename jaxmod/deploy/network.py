"""Checks of a node class's `network`. NCCL loads no plugin without a GPU, so a login node follows its steps by hand."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from jaxmod.catalog import load_catalog
from jaxmod.elf import exported_symbols, needed_libraries
from jaxmod.process import MINUTE, run
from jaxmod.stack.environment import Environment
from jaxmod.stack.nccl import (
    INFINIBAND,
    INTERFACE,
    SOCKETS,
    accepted_interfaces,
    find_plugin,
    is_same_network,
    needs_plugin,
    networks_in,
    plugin_names,
)
from jaxmod.stack.node_class import CLASS_JOB_VARIABLE, CLASS_VARIABLE
from jaxmod.stack.receipt import Receipt
from jaxmod.stack.results import FAILED, PASSED, SKIPPED, Check
from jaxmod.text import last_line, listed
from jaxmod.versions import Version, release_of

_JAXLIB = "jaxlib/xla_extension.so"
_LOAD = "import ctypes, sys; ctypes.CDLL(sys.argv[1])"


def _load_error(receipt: Receipt, library: str, environ: Mapping[str, str]) -> str:
    done = run([receipt.prefix / "bin/python", "-I", "-S", "-c", _LOAD, library], MINUTE, environ=environ)
    if done.returncode == 0:
        return ""
    return last_line(done.stderr).removeprefix("OSError: ") or f"exit status {done.returncode}"


def _plugin_outcome(receipt: Receipt, library: str, network: str, environ: Mapping[str, str]) -> tuple[str, str]:
    # An NCCL that is built into jaxlib is 2.18 or older.
    version = Version("2.18") if library.endswith(_JAXLIB) else receipt.combination.versions.get("nccl")
    plugin = find_plugin(environ, version)
    if plugin is None:
        names = listed(plugin_names(environ, version), "or")
        if not names:
            return FAILED, f"NCCL_NET_PLUGIN is none, so NCCL would use sockets instead of {network}"
        advice = f"add the module of the {network} plugin to `depends_on`"
        return FAILED, f"NCCL finds no {names}, so it would use sockets; {advice}"
    series = receipt.name.flavor and receipt.name.flavor.cuda_major
    linked = re.findall(r"libcudart\.so\.(\d+)", " ".join(needed_libraries(plugin)))
    if linked and int(linked[0]) != series:
        return FAILED, f"{plugin} is built for CUDA {linked[0]}, and the stack has CUDA {series}"
    error = _load_error(receipt, plugin, environ)
    needs_the_driver = error.startswith("libcuda.so.1: cannot open")
    if error and not needs_the_driver:
        return FAILED, f"{plugin} does not load: {error}"
    offered = {int(match[1]) for name in exported_symbols(plugin) if (match := re.fullmatch(INTERFACE, name))}
    accepted = accepted_interfaces(library)
    if not offered & accepted:
        has = f"interface {listed(sorted(offered))}" if offered else "no network interface"
        return FAILED, f"{plugin} exports {has}, but this NCCL needs {listed(sorted(accepted), 'or')}"
    loads = "needs the driver to load" if needs_the_driver else "loads"
    cuda = f"is built for CUDA {series}" if linked else "does not say which CUDA it is built for"
    detail = f"{plugin} {loads}, has interface {max(offered & accepted)}, and {cuda}"
    return SKIPPED if needs_the_driver else PASSED, detail


def _nccl_of(receipt: Receipt) -> str | None:
    """The library that holds the stack's NCCL. An old jaxlib has it built in, and ignores any other."""
    if receipt.local and not load_catalog().behaviour("external-nccl", release_of(receipt.packages["jaxlib"])):
        return str(receipt.site_packages / _JAXLIB)
    return receipt.toolkit.files.get("lib/libnccl.so.2") if receipt.toolkit else None


def _outcome(receipt: Receipt, network: str, environ: Mapping[str, str]) -> tuple[str, str]:
    library = _nccl_of(receipt)
    if library is None:
        return FAILED, f"the stack has no NCCL, so it cannot use {network}"
    forced = environ.get("NCCL_NET")
    if forced and not is_same_network(forced, network):
        return FAILED, f"NCCL_NET is {forced}, but the node class declares {network}"
    if needs_plugin(network):
        return _plugin_outcome(receipt, library, network, environ)
    if is_same_network(network, INFINIBAND) and _load_error(receipt, "libibverbs.so.1", environ):
        return SKIPPED, "this node has no libibverbs; the GPU nodes need it"
    return PASSED, f"NCCL has {network} built in"


def network_checks(
    receipt: Receipt, environment: Environment, environ: Mapping[str, str], networks: Mapping[str, str]
) -> list[Check]:
    """`networks` is by node class, and `environ` has the site's modules loaded."""
    checks = []
    for node_class, network in networks.items():
        on_that_class = environment.applied_to({**environ, CLASS_VARIABLE: node_class, CLASS_JOB_VARIABLE: ""})
        checks.append(Check(f"network-{node_class}", *_outcome(receipt, network, on_that_class)))
    return checks


def chosen_network(outputs: Sequence[str], declared: str | None, nodes: int) -> Check:
    """From what the tasks of a collective on GPUs printed. One task on sockets slows them all."""
    chosen = list(dict.fromkeys(name for output in outputs for name in networks_in(output)))
    if not chosen:
        return Check("network", FAILED if declared else SKIPPED, "NCCL did not say which network it chose")
    if declared and not all(is_same_network(name, declared) for name in chosen):
        fell_back = ", a fall-back to TCP" if SOCKETS in chosen else ""
        return Check(
            "network", FAILED, f"NCCL chose {listed(chosen)}{fell_back}, but the node class declares {declared}"
        )
    if nodes == 1:
        return Check("network", SKIPPED, f"NCCL chose {listed(chosen)}, but a one-node job does not use the network")
    if not declared:
        return Check(
            "network", SKIPPED, f"NCCL chose {listed(chosen)}; the node class has no `network` to compare with"
        )
    return Check("network", PASSED, f"NCCL chose {listed(chosen)} across {nodes} nodes")
