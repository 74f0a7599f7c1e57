"""`jaxmod detect`."""

from __future__ import annotations

import re
from typing import BinaryIO

import click

from jaxmod.cli.options import json_option, print_json, root_option, tree_at
from jaxmod.detect import ask_nvml, host_cpu, host_glibc, read_nvidia_smi
from jaxmod.files import read_text
from jaxmod.match.subject import Node
from jaxmod.modules.lookup import catalog_for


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


@click.command()
@click.option("--from", "saved", type=click.File("rb"), help="Read saved nvidia-smi output; - is standard input.")
@root_option
@json_option
def detect(saved: BinaryIO | None, root: str | None, as_json: bool) -> None:
    """Print this node's hardware as an entry for the `nodes:` of site.yaml."""
    catalog = catalog_for(tree_at(root))
    if saved:
        gpus = read_nvidia_smi(catalog, read_text(saved))
        nodes = gpus.nodes()
    else:
        gpus = ask_nvml(catalog)
        nodes = gpus.nodes(host_cpu(exact=True), host_glibc())
    entries = dict(map(_entry, nodes))
    if gpus.problem:
        click.echo(f"Warning: the NVIDIA driver gave no answer: {gpus.problem}", err=True)
    if as_json:
        first = dict.fromkeys(("gpu", "driver", "target", "glibc")) | next(iter(entries.values()))
        print_json({**first, "mig": gpus.mig, "nodes": entries})
        return
    note = ""
    if gpus.mig:
        note = "  # MIG is on"
    elif not gpus.cards:
        note = "  # no NVIDIA GPU was found"
    for name, values in entries.items():
        click.echo(f"{name}: {{{', '.join(f'{key}: {value}' for key, value in values.items())}}}{note}")
