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
    "--stack", metavar="NAME", shell_complete=complete_published, help="Default: the loaded one, else the default."
)
@click.option("--with", "extras", multiple=True, metavar="REQ", help="A package to add, as pip takes it. Repeatable.")
@requirements_options
@click.option("--no-check", is_flag=True, help="Go on without trying to import the packages.")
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
    """Make a small, writable environment on top of a stack.

    Its `activate` needs no module, and its pip keeps JAX and CUDA as the stack has them. Run this again on the same
    DIR to add packages, to put it on another stack, or to repair it after a move.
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
