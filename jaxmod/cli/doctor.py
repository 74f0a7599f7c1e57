"""`jaxmod doctor` and `jaxmod explain`."""

from __future__ import annotations

import os
import sys

import click

from jaxmod.base.text import wrapped
from jaxmod.cli.options import hardware_options, json_option, print_json, root_option, tree_at
from jaxmod.tree.lookup import catalog_for, published_in, visible_trees


@click.command()
@click.option(
    "--python", metavar="PATH", help="The Python or venv to examine. Default: the active one, else the project's."
)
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

    In a project's directory, the commands are those of its own tool: uv, Poetry or pixi.
    """
    from jaxmod.doctor import report as ticket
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
        nodes = stacks.node_class(list(map(read_index, trees)), node_class)
    else:
        nodes = given_or_detected(catalog, gpus, drivers)
    report = diagnose(catalog, trees, python, nodes, host_gpus(catalog))
    if as_json:
        print_json(ticket.to_json(report, os.environ))
    else:
        click.echo(ticket.to_text(report, os.environ))
    sys.exit(1 if report.findings else 0)


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...", type=click.Path(readable=False, allow_dash=True))
@root_option
@json_option
def explain(files: tuple[str, ...], root: str | None, as_json: bool) -> None:
    """Name the likeliest cause of a failed job, from its log.

    With no FILE, it reads standard input. NAME.out and NAME.err are read together, as one job. The exit status is 1
    if the cause of a failure was found, and 0 if the log shows only a slow-down or no known problem.
    """
    from jaxmod.explain.causes import explain_files
    from jaxmod.explain.findings import ON_THE_CPU, in_lines

    if not files and sys.stdin.isatty():
        raise click.UsageError("Name a log, as in: jaxmod explain slurm-123.out")
    tree = tree_at(root)
    findings, versions = explain_files(catalog_for(tree), files or ["-"], published_in(visible_trees(tree)))
    failed = any(not finding.minor for finding in findings)
    if as_json:
        print_json({"findings": [finding.to_json() for finding in findings], "versions": versions})
    elif findings:
        click.echo("\n".join(in_lines(findings)))
        if versions:
            click.echo("From the log: " + ", ".join(f"{name} {version}" for name, version in versions.items()))
        if any(finding.id == "no-gpu-visible" for finding in findings):
            click.echo(wrapped(ON_THE_CPU, 0))
        if failed:
            click.echo("Next, load the job's modules and venv in a shell, and run: jaxmod doctor")
        else:
            click.echo("These notes do not make a job fail. If the job failed, read its last traceback.")
    else:
        click.echo("This log shows no known problem with JAX, CUDA or the GPU.")
        click.echo("If the job failed, read its last traceback, or run `jaxmod doctor`.")
    sys.exit(1 if failed else 0)
