"""`jaxmod detect`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import BinaryIO

import click

from jaxmod.cli.options import json_option, print_json, root_option, tree_at
from jaxmod.detect import ask_nvml, host_cpu, host_glibc
from jaxmod.files import read_text
from jaxmod.match.subject import Node
from jaxmod.modules.lookup import catalog_for
from jaxmod.smi import read_nodes


def _entry(node: Node) -> tuple[str, dict[str, object]]:
    values = {
        "gpu": node.gpu and node.gpu.name,
        "gpu_count": node.gpu_count,
        "driver": node.driver and str(node.driver),
        "target": node.cpu and node.cpu.target,
        "glibc": node.glibc and str(node.glibc),
    }
    name = re.sub(r"\W", "", node.gpu.name.lower()) if node.gpu else "cpu"
    return name, {key: value for key, value in values.items() if value}


def _entries(nodes: Sequence[Node]) -> dict[str, dict[str, object]]:
    """Identical nodes make one class. A class is named for its GPU, plus the driver or GPU count where those differ."""
    nodes, entries = list(dict.fromkeys(nodes)), {}
    for node in nodes:
        name, values = _entry(node)
        alike = [other for other in nodes if other.gpu == node.gpu]
        if len({other.driver for other in alike}) > 1:
            name += f"-{node.driver or 'unknown'}"
        if len({other.gpu_count for other in alike if other.driver == node.driver}) > 1:
            name += f"-x{node.gpu_count}"
        entries[name] = values
    return entries


@click.command()
@click.option(
    "--from",
    "saved",
    type=click.File("rb"),
    help="Read saved nvidia-smi output from one or many nodes. Give - for stdin.",
)
@root_option
@json_option
def detect(saved: BinaryIO | None, root: str | None, as_json: bool) -> None:
    """Print this node's hardware as an entry for the `nodes:` of site.yaml."""
    catalog = catalog_for(tree_at(root))
    if saved:
        found = read_nodes(catalog, read_text(saved))
        nodes = [node for gpus in found for node in gpus.nodes()]
    else:
        found = [ask_nvml(catalog)]
        nodes = found[0].nodes(host_cpu(exact=True), host_glibc())
    entries = _entries(nodes)
    for problem in dict.fromkeys(gpus.problem for gpus in found if gpus.problem):
        click.echo(f"Warning: the NVIDIA driver gave no answer: {problem}", err=True)
    with_mig = {card.name for gpus in found if gpus.mig for card in gpus.cards}
    if as_json:
        first = dict.fromkeys(("gpu", "driver", "target", "glibc")) | next(iter(entries.values()))
        print_json({**first, "mig": bool(with_mig), "nodes": entries})
        return
    for name, values in entries.items():
        note = ""
        if values.get("gpu") in with_mig:
            note = "  # MIG is on"
        elif "gpu" not in values:
            note = "  # no NVIDIA GPU was found"
        fields = ", ".join(f"{key}: {value}" for key, value in values.items())
        click.echo(f"{name}: {{{fields}}}{note}")
