"""`jaxmod remove`, and what it and `site gc` print."""

from __future__ import annotations

import shlex

import click

from jaxmod.cli.options import complete_published, json_option, print_json, root_option, tree_at
from jaxmod.cli.terminal import TerminalProgress
from jaxmod.deploy import remove as removing
from jaxmod.deploy.deletion import Garbage
from jaxmod.progress import Progress, in_units
from jaxmod.researcher.dependents import Dependents, dependents_of
from jaxmod.text import counted


def warn_of_dependents(garbage: Garbage, dry_run: bool, progress: Progress) -> Dependents:
    broken = dependents_of(garbage.prefixes)
    verb = "would break" if dry_run else "breaks"
    for venv in broken.venvs:
        repair = f"jaxmod venv {shlex.quote(str(venv))} --stack NAME"
        progress.warn(f"This {verb} your venv {venv}. To move it to another stack: {repair}")
    for kernel in broken.kernels:
        progress.warn(f"This {verb} your kernel {kernel}. Make it again with `jaxmod kernel`, or remove it.")
    return broken


def deletion_json(garbage: Garbage, broken: Dependents, dry_run: bool) -> dict[str, object]:
    return {
        "paths": garbage.paths,
        "kept": garbage.kept,
        "breaks": broken._asdict(),
        "bytes": garbage.size,
        "files": garbage.files,
        "dry_run": dry_run,
    }


def print_deletion(garbage: Garbage, dry_run: bool) -> None:
    for item in (*garbage.modules, *garbage.paths):
        click.echo(f"{'Would delete' if dry_run else 'Deleted'} {item}")
    for prefix, reason in garbage.kept.items():
        click.echo(f"Keeping {prefix}: {reason}")
    for sentence in garbage.unseen:
        click.echo(sentence)
    click.echo(f"{'Would free' if dry_run else 'Freed'} {in_units(garbage.size)} in {counted(garbage.files, 'file')}.")


@click.command()
@click.argument("name", shell_complete=complete_published)
@click.option("--force", is_flag=True, help="Delete the stack even if it is in use, or its grace period still runs.")
@click.option("--dry-run", is_flag=True, help="Show what would be deleted and what needs it, and delete nothing.")
@root_option
@json_option
def remove(name: str, force: bool, dry_run: bool, root: str | None, as_json: bool) -> None:
    """Unpublish a stack and delete its files.

    It stops, and exits with 1, while a process on this host or one of your venvs or kernels uses the stack, and while
    a site's grace period runs. To remove a stack that a site.yaml lists, take it out of that file instead.
    """
    progress = TerminalProgress()
    garbage = removing.remove(tree_at(root), removing.Removal(name, dependents_of, force, dry_run), progress)
    (stack,) = garbage.modules
    for obstacle in garbage.obstacles:
        progress.warn(f"{stack} {'needs --force' if dry_run and not force else 'was still needed'}. {obstacle}")
    broken = dependents_of(garbage.prefixes)
    if as_json:
        result = {"name": stack, "removed": garbage.prefixes, "obstacles": garbage.obstacles}
        print_json(result | deletion_json(garbage, broken, dry_run))
        return
    print_deletion(garbage, dry_run)
    if not dry_run:
        click.echo(f"Removed {stack}.")
