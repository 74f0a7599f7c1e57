"""`jaxmod verify`."""

from __future__ import annotations

import sys

import click

from jaxmod.cli.options import complete_published, json_option, print_json, root_option, tree_at
from jaxmod.cli.terminal import TerminalProgress
from jaxmod.deploy.slurm import verify_on_slurm
from jaxmod.deploy.verify import verify_published
from jaxmod.modules.lookup import catalog_for, find_module, trees_for_jobs, visible_trees
from jaxmod.stack.results import PASSED


@click.command()
@click.argument("name", shell_complete=complete_published)
@click.option("--require-gpu", is_flag=True, help="Fail if there is no GPU, instead of skipping the GPU checks.")
@click.option("--slurm", is_flag=True, help="Send a job to each of the stack's node classes.")
@click.option(
    "--node", "classes", multiple=True, metavar="CLASS", help="With --slurm, test only this node class. Repeatable."
)
@click.option("--wait", default=900, show_default=True, metavar="SECONDS", help="How long to wait for the jobs.")
@root_option
@json_option
def verify(
    name: str, require_gpu: bool, slurm: bool, classes: tuple[str, ...], wait: int, root: str | None, as_json: bool
) -> None:
    """Check that a published stack works, on this node or through Slurm.

    A job that is still pending after --wait stays in the queue. Run the command again to collect its result. The exit
    status is 0 only if the stack passed on every node that was tested.
    """
    if classes and not slurm:
        raise click.UsageError("--node needs --slurm.")
    if require_gpu and slurm:
        raise click.UsageError("--require-gpu cannot be used with --slurm. The job of a CUDA stack always needs a GPU.")
    trees = visible_trees(tree_at(root))
    tree, entry = find_module(trees_for_jobs(trees, classes) if slurm else trees, name)
    if slurm:
        results = verify_on_slurm(catalog_for(tree), tree, entry, classes, wait, TerminalProgress())
    else:
        results = [verify_published(catalog_for(tree), tree, entry, require_gpu)]
    worst = min(results, key=lambda result: (not result.failures, result.status == PASSED))
    if as_json:
        checks = [{**check._asdict(), "node": result.node or None} for result in results for check in result.checks]
        skipped = any(result.skipped_the_gpu for result in results)
        runs = [result.to_json() for result in results]
        print_json(
            {"name": entry.name, "status": worst.status, "checks": checks, "runs": runs, "untested_on_gpu": skipped}
        )
    else:
        for result in results:
            for check in result.checks:
                click.echo(f"{check.status:<8} {check.id:<18} {check.detail}")
            click.echo(f"{entry.name}: {result.describe()}")
    sys.exit(0 if worst.status == PASSED else 1)
