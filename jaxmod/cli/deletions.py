"""What `remove` and `site gc` print."""

from __future__ import annotations

import shlex

import click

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
