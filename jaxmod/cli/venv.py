"""`jaxmod venv`, `jaxmod kernel` and `jaxmod export`."""

from __future__ import annotations

import os
import shlex

import click
from click.core import ParameterSource

from jaxmod.cli.options import (
    ProjectOptions,
    complete_published,
    json_option,
    print_json,
    project_options,
    restore_umask,
    root_option,
    tree_at,
)
from jaxmod.tree.lookup import catalog_for

_FOR_JOBS = ("nodes", "per_node", "gpu_type", "node_class", "command")


@click.command()
@click.argument("directory", metavar="DIR", type=click.Path(readable=False))
@click.option(
    "--stack",
    metavar="NAME",
    shell_complete=complete_published,
    help="The stack to use. Default: the venv's own, else the loaded or default stack.",
)
@project_options
@click.option("--no-check", is_flag=True, help="Do not test that the added packages import.")
@root_option
@json_option
def venv(
    directory: str,
    stack: str | None,
    asked: ProjectOptions,
    no_check: bool,
    root: str | None,
    as_json: bool,
) -> None:
    """Make a venv for your own packages on top of a stack.

    The venv's `activate` needs no `module load`, and then pip and uv keep the stack's JAX and CUDA. The venv follows
    its stack to a new build if its packages allow, and otherwise tells you. Run this command again on the same DIR to
    add packages, to change the stack, or to repair a venv that you have moved or copied.
    """
    from jaxmod.cli.options import TerminalProgress
    from jaxmod.venv.create import WantedVenv, directory_at, make_venv

    restore_umask()
    tree = tree_at(root)
    wanted = WantedVenv(directory_at(directory), stack, asked.project(), asked.files, not no_check)
    made, packages = make_venv(catalog_for(tree), tree, wanted, TerminalProgress())
    if as_json:
        print_json({"path": made.directory, "stack": made.stack, "prefix": made.prefix, "packages": packages})
        return
    ending = {"fish": ".fish", "csh": ".csh", "tcsh": ".csh"}.get(os.path.basename(os.environ.get("SHELL", "")), "")
    click.echo(f"{made.directory} is ready, on top of {made.stack}. To use it:")
    click.echo(f"  source {shlex.quote(f'{made.directory}/bin/activate{ending}')}")


@click.command()
@click.argument("target", required=False, metavar="[NAME|DIR]", shell_complete=complete_published)
@click.option("--stack", metavar="NAME", shell_complete=complete_published, help="The same as NAME.")
@click.option("--venv", metavar="DIR", type=click.Path(readable=False), help="The same as DIR.")
@click.option("--name", metavar="TEXT", help="The kernel's name. Default: from the names of the venv and the stack.")
@click.option("--display-name", metavar="TEXT", help="What Jupyter's menu shows.")
@root_option
@json_option
def kernel(
    target: str | None,
    stack: str | None,
    venv: str | None,
    name: str | None,
    display_name: str | None,
    root: str | None,
    as_json: bool,
) -> None:
    """Add a Jupyter kernel for a stack, or for a venv that jaxmod made.

    The default is the active venv, else the loaded stack, else the default stack. The kernel sets up its own
    environment, so Jupyter needs no module. ipykernel is installed if it is missing.
    """
    from jaxmod.cli.options import TerminalProgress
    from jaxmod.venv.create import directory_at
    from jaxmod.venv.kernel import install_kernel

    given = [each for each in (target, stack, venv and str(directory_at(venv))) if each is not None]
    if len(given) > 1:
        raise click.UsageError("Give either one stack or one venv. A kernel for a venv uses that venv's stack.")
    restore_umask()
    tree = tree_at(root)
    made = install_kernel(catalog_for(tree), tree, next(iter(given), None), name, display_name, TerminalProgress())
    if as_json:
        print_json(made._asdict())
    else:
        click.echo(f'Added the kernel {made.name} in {made.path}. Jupyter lists it as "{made.display_name}".')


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
        export_conda,
        export_job,
        export_requirements,
        export_sbom,
        export_venv_conda,
        export_venv_requirements,
        venv_to_export,
    )
    from jaxmod.schedulers.slurm import COMMAND, Job
    from jaxmod.venv.create import directory_at

    ctx = click.get_current_context()
    for option in ctx.command.params:
        is_for_jobs = option.name in (*_FOR_JOBS, *slurm)
        if is_for_jobs and form != "sbatch" and ctx.get_parameter_source(str(option.name)) != ParameterSource.DEFAULT:
            raise click.UsageError(f"{'/'.join(option.opts)} needs --format sbatch.")
    tree = tree_at(root)
    catalog = catalog_for(tree)
    if form == "sbatch":
        options = {key: str(value) for key, value in slurm.items() if value}
        directory = None if venv is None else directory_at(venv)
        job = Job(nodes, per_node, command or COMMAND, options, directory, node_class or "", gpu_type)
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
