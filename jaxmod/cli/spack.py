"""`jaxmod spack`."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from jaxmod.base.errors import JaxmodError
from jaxmod.base.pythons import find_pythons, inspect_python
from jaxmod.base.text import listed
from jaxmod.cli.options import (
    TerminalProgress,
    complete_installable,
    hardware_options,
    json_option,
    print_json,
    root_option,
    tree_at,
)
from jaxmod.deploy.wanted import check_module
from jaxmod.spack.spack_yaml import Choices, SpackStack, read_additions
from jaxmod.tree.layout import Layout, module_name, read_dependency, read_template
from jaxmod.tree.lookup import catalog_for
from jaxmod.tree.root import Tree


@click.group()
def spack() -> None:
    """Write Spack environments and recipes for matched stacks."""


@spack.command()
@click.argument("directory", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.argument("names", metavar="NAME...", nargs=-1, required=True, shell_complete=complete_installable)
@click.option("--with", "extras", multiple=True, metavar="REQ", help="A package to add, such as flax. Repeatable.")
@click.option("--module", metavar="NAME", help="The modules' name, such as JAX/{version}. Default: as in the tree.")
@click.option("--depends-on", multiple=True, metavar="MODULE", help="A module that each stack loads. Repeatable.")
@hardware_options
@click.option("--arch", metavar="CPU", help="x86_64, aarch64 or a target such as zen3. Default: this node's.")
@click.option("--python", metavar="PATH", help="A Python's path or version. Default: a Python that fits.")
@click.option("--spack-python", is_flag=True, help="Let Spack choose the Python.")
@click.option("--cuda-from", type=click.Choice(["wheels", "spack"]), help="Where CUDA comes from. Default: wheels.")
@click.option("--deps/--no-deps", default=True, help="Whether NumPy, SciPy, flax and the like come from wheels too.")
@click.option("--force", is_flag=True, help="Overwrite an existing spack.yaml.")
@click.option("--dry-run", is_flag=True, help="Print spack.yaml, and write nothing.")
@root_option
@json_option
def env(
    directory: Path,
    names: tuple[str, ...],
    extras: tuple[str, ...],
    module: str | None,
    depends_on: tuple[str, ...],
    gpus: tuple[str, ...],
    drivers: tuple[str, ...],
    arch: str | None,
    python: str | None,
    spack_python: bool,
    cuda_from: str | None,
    deps: bool,
    force: bool,
    dry_run: bool,
    root: str | None,
    as_json: bool,
) -> None:
    """Write a Spack environment for some stacks.

    DIR gets spack.yaml and its own copy of the recipes. The environment changes nothing else in Spack, and works
    without jaxmod.
    """
    from jaxmod.gpus.detect import given_or_detected
    from jaxmod.spack.spack_yaml import plan_environment, settle_stacks

    if python and spack_python:
        raise click.UsageError("Give --python or --spack-python, not both.")
    tree, progress = tree_at(root), TerminalProgress()
    catalog = catalog_for(tree)
    choices = choices_for(tree, cuda_from, deps, extras, module, depends_on)
    nodes = given_or_detected(catalog, gpus, drivers, arch)
    pythons = [inspect_python(python)] if python else (each for each in find_pythons() if not each.free_threaded)
    stacks = settle_stacks(catalog, names, nodes, None if spack_python else pythons, cuda_from, progress)
    planned = plan_environment(catalog, directory, stacks, nodes, choices, progress)
    if not force:
        planned.check_is_free()
    if not dry_run:
        planned.write(planned.directory)
    if as_json:
        rows = [{"name": name, "spec": spec, "module": planned.modules[name]} for name, spec in planned.specs.items()]
        print_json({"environment": planned.directory, "stacks": rows})
        return
    if dry_run:
        click.echo(planned.text, nl=False)
        return
    at = shlex.quote(str(planned.directory))
    click.echo(f"Wrote {planned.directory / 'spack.yaml'} for {listed(planned.specs)}. To install and use it:")
    click.echo(f"  spack -e {at} install\n  spack -e {at} module tcl refresh -y")
    click.echo(f"  module use {at}/modules/tcl\n  module load {next(iter(planned.modules.values()))}")


@spack.command()
@click.argument("releases", metavar="[RELEASE]...", nargs=-1)
@click.option(
    "--output",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write DIR/spack_repo instead of the clone's spack_repo.",
)
@click.option("--check", is_flag=True, help="Change nothing, and exit 1 if the recipes differ from the catalog.")
@click.option("--companions", is_flag=True, help="Also test and add flax, optax and the like for each new release.")
@root_option
@json_option
def generate(
    releases: tuple[str, ...], output: Path | None, check: bool, companions: bool, root: str | None, as_json: bool
) -> None:
    """Write the recipes' version tables from the catalog, in the clone's spack_repo.

    The recipes get every release in the catalog. Name a RELEASE to get an error if the catalog lacks it.
    """
    from jaxmod.spack.generate import generate as write

    catalog = catalog_for(tree_at(root))
    directory, versions, changed = write(catalog, output, releases, check, TerminalProgress(), companions)
    if as_json:
        print_json({"folder": directory, "releases": list(map(str, versions)), "changed": changed})
    elif check and changed:
        click.echo("\n".join(f"{path} is out of date." for path in changed))
    else:
        click.echo(f"{directory} has jax {listed(versions)}. Files changed: {len(changed)}.")
    sys.exit(1 if check and changed else 0)


def choices_for(
    tree: Tree, cuda_from: str | None, deps: bool, extras: Sequence[str], module: str | None, depends_on: Sequence[str]
) -> Choices:
    template = Layout.of(tree).name if module is None else read_template(module)
    modules = tuple(dict.fromkeys(map(read_dependency, depends_on)))

    def name_of(stack: SpackStack, versions: Mapping[str, str]) -> str:
        if stack.python is None and "{python}" in template:
            hint = "Give --python, or choose another name with --module."
            raise JaxmodError(
                f"The module name {template} needs a Python version, but that choice is left to Spack.", hint
            )
        name = module_name(template, stack.name, versions, stack.python.series if stack.python else "")
        check_module(name, modules)
        return name

    return Choices(cuda_from, deps, extras=read_additions(extras), depends_on=modules, module_name=name_of)
