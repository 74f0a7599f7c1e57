"""`jaxmod venv`."""

from __future__ import annotations

import os
import shlex

import click

from jaxmod.cli.options import (
    complete_published,
    json_option,
    print_json,
    requirements_options,
    restore_umask,
    root_option,
    tree_at,
    with_extras,
)
from jaxmod.modules.lookup import catalog_for


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(readable=False))
@click.option(
    "--stack",
    metavar="NAME",
    shell_complete=complete_published,
    help="The stack to use. Default: the venv's own, else the loaded or default stack.",
)
@click.option("--with", "extras", multiple=True, metavar="REQ", help="A package to add, as pip takes it. Repeatable.")
@requirements_options
@click.option("--no-check", is_flag=True, help="Do not test that the added packages import.")
@root_option
@json_option
def venv(
    folder: str,
    stack: str | None,
    extras: tuple[str, ...],
    files: tuple[str, ...],
    file_extras: tuple[str, ...],
    build: tuple[str, ...],
    published_before: str | None,
    no_check: bool,
    root: str | None,
    as_json: bool,
) -> None:
    """Make a venv for your own packages on top of a stack.

    The venv's `activate` needs no `module load`, and then pip and uv keep the stack's JAX and CUDA. The venv follows
    its stack to a new build if its packages allow, and otherwise tells you. Run this command again on the same DIR to
    add packages, to change the stack, or to repair a venv that you have moved or copied.
    """
    from jaxmod.cli.terminal import TerminalProgress
    from jaxmod.packages.project import given_project
    from jaxmod.researcher.venv import folder_at, make_venv

    restore_umask()
    tree = tree_at(root)
    made, packages = make_venv(
        catalog_for(tree),
        tree,
        folder_at(folder),
        stack,
        extras,
        TerminalProgress(),
        files=with_extras(files, file_extras),
        project=given_project(build, published_before),
        check=not no_check,
    )
    if as_json:
        print_json({"path": made.folder, "stack": made.stack, "prefix": made.prefix, "packages": packages})
        return
    ending = {"fish": ".fish", "csh": ".csh", "tcsh": ".csh"}.get(os.path.basename(os.environ.get("SHELL", "")), "")
    click.echo(f"{made.folder} is ready, on top of {made.stack}. To use it:")
    click.echo(f"  source {shlex.quote(f'{made.folder}/bin/activate{ending}')}")
