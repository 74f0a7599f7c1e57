"""`jaxmod explain`."""

from __future__ import annotations

import sys

import click

from jaxmod.base.text import wrapped
from jaxmod.cli.options import json_option, print_json, root_option, tree_at
from jaxmod.tree.lookup import catalog_for, published_in, visible_trees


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
