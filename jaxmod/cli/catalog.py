"""`jaxmod catalog`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from jaxmod.catalog.store import OVERLAY
from jaxmod.catalog.update import update_catalog
from jaxmod.cli.options import json_option, print_json, root_option, tree_at
from jaxmod.cli.terminal import TerminalProgress
from jaxmod.modules.lookup import catalog_for
from jaxmod.sources.config import configured_sources
from jaxmod.text import listed


@click.group()
def catalog() -> None:
    """Update jaxmod's data on JAX releases."""


@catalog.command()
@click.option("--all", "everything", is_flag=True, help="Read every release, not only those that the catalog lacks.")
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help="Write here, not to ROOT/catalog.yaml.")
@root_option
@json_option
def update(everything: bool, output: Path | None, root: str | None, as_json: bool) -> None:
    """Read new JAX releases from the package index and their wheels.

    The releases are written to ROOT/catalog.yaml. Everyone who has that tree on MODULEPATH then sees them.
    """
    tree = tree_at(root)
    overlay = output or tree.root / OVERLAY
    added, failed = update_catalog(catalog_for(tree), configured_sources(), overlay, TerminalProgress(), everything)
    for version, error in failed.items():
        click.echo(f"Error: jax {version} could not be read. {error}", err=True)
    if as_json:
        print_json({"added": list(map(str, added)), "failed": list(map(str, failed)), "overlay": overlay})
    elif added or not failed:
        click.echo(f"Added jax {listed(added)} to {overlay}." if added else "The catalog has every release.")
    sys.exit(2 if failed else 0)
