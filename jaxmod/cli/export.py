"""`jaxmod export`."""

from __future__ import annotations

import click
from click.core import ParameterSource

from jaxmod.cli.options import complete_published, json_option, print_json, root_option, tree_at
from jaxmod.tree.lookup import catalog_for

_FOR_JOBS = ("nodes", "per_node", "gpu_type", "node_class", "command")


@click.command()
@click.argument("name", required=False, shell_complete=complete_published)
@click.option(
    "--format",
    "form",
    type=click.Choice(["requirements", "conda", "sbatch", "cyclonedx"]),
    default="requirements",
    show_default=True,
    help="Hashed pins for pip, a conda-forge command, a Slurm job script, or an SBOM.",
)
@click.option("--nodes", type=click.IntRange(1), default=1, metavar="N", help="sbatch: the number of nodes.")
@click.option(
    "--gpus-per-node",
    "--tasks-per-node",
    "per_node",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    help="sbatch: GPUs on each node, or tasks for a CPU stack.",
)
@click.option(
    "--gpu-type", default="", metavar="TYPE", help="sbatch: Slurm's name for the GPU. Default: from the node class."
)
@click.option(
    "--cpus-per-task",
    type=click.IntRange(1),
    metavar="N",
    help="sbatch: CPUs for each task. Default: from the node class, else 4 per GPU or task.",
)
@click.option(
    "--mem",
    metavar="SIZE",
    help="sbatch: memory on each node. Default: from the node class, else 16G per GPU, or 2G per CPU for a CPU stack.",
)
@click.option(
    "--node", "node_class", metavar="CLASS", help="sbatch: take Slurm's options from a node class of the site."
)
@click.option("--partition", metavar="NAME", help="sbatch: the partition.")
@click.option("--account", metavar="NAME", help="sbatch: the account.")
@click.option("--qos", metavar="NAME", help="sbatch: the quality of service.")
@click.option("--time", metavar="LIMIT", help="sbatch: the time limit, such as 2:00:00 or 1-12. Default: one hour.")
@click.option("--venv", type=click.Path(readable=False), metavar="DIR", help="Export this venv, with its stack.")
@click.option("--command", metavar="TEXT", help="sbatch: what the job runs. Default: python train.py.")
@root_option
@json_option
def export(
    name: str | None,
    form: str,
    nodes: int,
    per_node: int,
    gpu_type: str,
    node_class: str | None,
    venv: str | None,
    command: str | None,
    root: str | None,
    as_json: bool,
    **slurm: str | int | None,
) -> None:
    """Print a stack as pins for pip, a conda command, a job script or an SBOM.

    Without NAME, this exports the loaded stack, else the default stack. The sbatch and cyclonedx formats need an
    installed stack.
    """
    from jaxmod.cli.options import TerminalProgress
    from jaxmod.export.formats import (
        Job,
        export_conda,
        export_job,
        export_requirements,
        export_sbom,
        export_venv_conda,
        export_venv_requirements,
        venv_to_export,
    )

    ctx = click.get_current_context()
    for option in ctx.command.params:
        is_for_jobs = option.name in (*_FOR_JOBS, *slurm)
        if is_for_jobs and form != "sbatch" and ctx.get_parameter_source(str(option.name)) != ParameterSource.DEFAULT:
            raise click.UsageError(f"{'/'.join(option.opts)} needs --format sbatch.")
    tree = tree_at(root)
    catalog = catalog_for(tree)
    if form == "sbatch":
        options = {key: str(value) for key, value in slurm.items() if value}
        job = Job(nodes, per_node, node_class, options, venv, command, gpu_type)
        stack, text = export_job(catalog, tree, name, job, TerminalProgress())
    elif form == "cyclonedx":
        stack, text = export_sbom(catalog, tree, name, None if venv is None else venv_to_export(catalog, venv, name))
    elif venv is not None and form == "conda":
        stack, text = export_venv_conda(catalog, venv_to_export(catalog, venv, name))
    elif venv is not None:
        stack, text = export_venv_requirements(venv_to_export(catalog, venv, name))
    elif form == "conda":
        stack, text = export_conda(catalog, tree, name)
    else:
        stack, text = export_requirements(catalog, tree, name, TerminalProgress())
    if as_json:
        print_json({"name": stack, "format": form, "text": text})
    else:
        click.echo(text, nl=False)
