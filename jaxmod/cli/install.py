"""`jaxmod install` and `jaxmod remove`."""

from __future__ import annotations

import click

from jaxmod.cli.options import (
    complete_installable,
    hardware_options,
    json_option,
    print_json,
    requirements_options,
    root_option,
    tree_at,
    with_extras,
)
from jaxmod.cli.terminal import TerminalProgress
from jaxmod.deploy import install as installing
from jaxmod.detect import given_or_detected
from jaxmod.modules.layout import Layout
from jaxmod.modules.lookup import catalog_for, load_commands
from jaxmod.progress import about_files, in_units
from jaxmod.stack.lock import Lock
from jaxmod.stack.results import NOT_ON_A_GPU
from jaxmod.stack.tree import Tree
from jaxmod.text import counted, listed, wrapped


def _print_as_json(done: installing.Installed, tree: Tree, dry_run: bool) -> None:
    keys = ("name", "module", "files", "prefix", "packages", "python", "changed", "action", "download_bytes")
    result = {key: getattr(done, key) for key in keys} | {
        "modulepath": Layout.of(tree).directory,
        "verdict": done.verdict.status,
        "untested_on_gpu": done.untested_on_gpu,
    }
    if dry_run and not done.lock:
        result["spack_installs"] = done.spack_installs
    print_json(result | {"reasons": [reason.to_json() for reason in done.verdict.reasons]})


def _print_how_to_use(done: installing.Installed, tree: Tree, root_was_given: bool) -> None:
    title = done.name if done.module == done.name else f"{done.module} ({done.name})"
    arguments = f"--root {tree.root} {done.module}" if root_was_given else done.module
    click.echo(f"{title} is {'published' if done.changed else 'installed already'}. To use it:")
    click.echo("\n".join(f"  {command}" for command in load_commands(tree, done.name)))
    click.echo(f"or, with no module system:\n  jaxmod run {arguments} -- python")
    if done.untested_on_gpu:
        click.echo(f"It is {NOT_ON_A_GPU}. To test it:\n  jaxmod verify {arguments} --slurm")


def _print_plan(done: installing.Installed, lock: Lock) -> None:
    click.echo(f"{done.name} on {done.python}, in {done.prefix}:")
    for pin in lock.pins:
        size = in_units(pin.size) if pin.size else "?"
        click.echo(f"  {pin.name:<28} {pin.version:<14} {pin.source.kind if pin.source else size:>9}")
    if done.changed:
        click.echo(f"Download: {in_units(done.download_bytes)}. It adds {about_files(done.files)}.")
    else:
        click.echo("It is installed already.")


def _print_spack_s_plan(done: installing.Installed) -> None:
    click.echo(f"{done.name} on {done.python}, in {done.prefix}:")
    for name, version in done.packages.items():
        click.echo(f"  {name:<28} {version}")
    if done.spack_installs:
        count = counted(len(done.spack_installs), "package")
        click.echo(wrapped(f"Spack would install {count}: {listed(done.spack_installs)}.", 0))
    else:
        click.echo("Spack has already installed every package." if done.changed else "It is installed already.")


@click.command()
@click.argument("name", required=False, shell_complete=complete_installable)
@click.argument("more_cuda", nargs=-1, metavar="")
@click.option(
    "--with", "extras", multiple=True, metavar="REQ", help="A package to add: flax, ./project or a URL. Repeatable."
)
@requirements_options
@click.option(
    "--python",
    metavar="PATH",
    help="The Python to build on: a path, a version, or `managed` to have uv install one. Default: one that fits.",
)
@click.option("--module", metavar="NAME", help="The module's name, such as JAX/{version}. Default: the stack's name.")
@click.option("--depends-on", multiple=True, metavar="MODULE", help="A module that the stack loads. Repeatable.")
@click.option("--test", metavar="COMMAND", help="A shell command that must succeed for the stack to pass verification.")
@click.option("--description", metavar="TEXT", help="The description that `module help` shows.")
@hardware_options
@click.option("--cuda-module", "cuda_modules", multiple=True, metavar="M...", help="Take CUDA from the site's modules.")
@click.option(
    "--cuda-prefix", "cuda_prefixes", multiple=True, metavar="DIR...", help="Take CUDA from these directories."
)
@click.option(
    "--cuda-compat",
    metavar="DIR|MODULE",
    help="The site's cuda-compat package, which lets a newer CUDA run on an old driver.",
)
@click.option("--from", "source", type=click.Choice(["wheels", "spack"]), help="Where JAX comes from. Default: wheels.")
@click.option(
    "--library-path/--no-library-path", default=None, help="Whether the module puts CUDA first on LD_LIBRARY_PATH."
)
@click.option("--rebuild", is_flag=True, help="Build a new prefix even if the published one is intact.")
@click.option("--dry-run", is_flag=True, help="Show the packages and the download size, and change nothing.")
@root_option
@json_option
def install(
    name: str | None,
    more_cuda: tuple[str, ...],
    extras: tuple[str, ...],
    files: tuple[str, ...],
    file_extras: tuple[str, ...],
    build: tuple[str, ...],
    published_before: str | None,
    python: str | None,
    module: str | None,
    depends_on: tuple[str, ...],
    test: str | None,
    description: str | None,
    gpus: tuple[str, ...],
    drivers: tuple[str, ...],
    cuda_modules: tuple[str, ...],
    cuda_prefixes: tuple[str, ...],
    cuda_compat: str | None,
    source: str | None,
    library_path: bool | None,
    rebuild: bool,
    dry_run: bool,
    root: str | None,
    as_json: bool,
) -> None:
    """Build a stack, verify it, and publish it as a module.

    NAME is jax/VERSION-FLAVOR, such as jax/0.4.28-cuda12. If you give only jax/VERSION or jax, jaxmod picks the
    newest stack that suits your hardware, packages and Python. With -r or --with, you can leave NAME out.
    """
    if name is None and not (files or extras):
        raise click.UsageError("Missing argument 'NAME'.")
    tree, progress = tree_at(root), TerminalProgress()
    catalog = catalog_for(tree)
    nodes = given_or_detected(catalog, gpus, drivers)
    if more_cuda and bool(cuda_modules) == bool(cuda_prefixes):
        raise click.UsageError(f"Got unexpected extra argument ({more_cuda[0]}). Each package needs its own --with.")
    if cuda_modules:
        cuda_modules += more_cuda
    else:
        cuda_prefixes += more_cuda
    wanted = installing.Wanted(
        name="jax" if name is None else name,
        nodes=nodes,
        nodes_detected=not (gpus or drivers),
        extras=extras,
        python=python,
        cuda_modules=cuda_modules,
        cuda_prefixes=cuda_prefixes,
        source=source,
        library_path=library_path,
        module=module,
        depends_on=depends_on,
        requirements=with_extras(files, file_extras),
        build=build,
        published_before=published_before,
        test=test,
        cuda_compat=cuda_compat,
        description=description,
    )
    if dry_run:
        done = installing.plan_install(catalog, tree, wanted, progress, rebuild)
    else:
        done = installing.install(catalog, tree, wanted, progress, rebuild)
    if as_json:
        _print_as_json(done, tree, dry_run)
    elif not dry_run:
        _print_how_to_use(done, tree, bool(root))
    elif done.lock:
        _print_plan(done, done.lock)
    else:
        _print_spack_s_plan(done)
