"""`jaxmod doctor`."""

from __future__ import annotations

import os
import sys

import click

from jaxmod.cli.options import hardware_options, json_option, print_json, root_option, tree_at
from jaxmod.tree.lookup import catalog_for


@click.command()
@click.option("--python", metavar="PATH", help="The Python or venv to examine. Default: the first python on PATH.")
@hardware_options
@click.option("--node", "node_class", metavar="CLASS", help="Check against this node class of the site.")
@root_option
@json_option
def doctor(
    python: str | None,
    gpus: tuple[str, ...],
    drivers: tuple[str, ...],
    node_class: str | None,
    root: str | None,
    as_json: bool,
) -> None:
    """Find what is wrong with JAX in any Python environment.

    The report shows which jax, jaxlib, plugin, CUDA libraries, ptxas and libdevice JAX would use. It ends with the
    commands that fix any problems, and can be pasted into a help ticket. The exit status is 1 if something is wrong.
    """
    from jaxmod.doctor import report as ticket
    from jaxmod.doctor.installation import find_python
    from jaxmod.doctor.report import diagnose
    from jaxmod.gpus.detect import given_or_detected, host_gpus
    from jaxmod.query import stacks
    from jaxmod.tree.index import read_index
    from jaxmod.tree.lookup import visible_trees

    if node_class and (gpus or drivers):
        raise click.UsageError("Give --node, or --gpu and --driver, not both.")
    tree = tree_at(root)
    catalog, trees = catalog_for(tree), visible_trees(tree)
    if node_class:
        nodes = stacks.node_class([(each, read_index(each)) for each in trees], node_class)
    else:
        nodes = given_or_detected(catalog, gpus, drivers)
    report = diagnose(catalog, trees, find_python(python), nodes, host_gpus(catalog))
    if as_json:
        print_json(ticket.to_json(report, os.environ))
    else:
        click.echo(ticket.to_text(report, os.environ))
    sys.exit(1 if report.findings else 0)
