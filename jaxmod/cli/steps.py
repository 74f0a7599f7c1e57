"""What `site plan` and `site apply` print."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import click

from jaxmod.deploy.plan import REPLACE, Step
from jaxmod.site.changes import differences
from jaxmod.site.drivers import DriverChange
from jaxmod.text import first_few, wrapped


def step_json(step: Step) -> dict[str, object]:
    return {
        "name": step.name,
        "module": step.module or None,
        "arch": step.arch,
        "action": step.action,
        "packages": step.packages,
        "diff": [difference._asdict() for difference in differences(step)],
        "error": step.error and str(step.error),
    }


def _print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(text.ljust(width) for text, width in zip(row, widths, strict=True)).rstrip())


def print_steps(
    steps: Sequence[Step], classes: Sequence[str] = (), verdicts: Sequence[Mapping[str, str | None]] | None = None
) -> None:
    """With `verdicts`, the table is a plan's: it has a heading, and a column for each node class."""
    if verdicts is None:
        heading, rows = [], [[step.name, step.action] for step in steps]
    else:
        heading, rows = ["stack", "arch", "action", *classes], []
        for step, by_class in zip(steps, verdicts, strict=True):
            rows.append([step.name, step.arch, step.action, *(by_class.get(name) or "-" for name in classes)])
    if any(step.module not in ("", step.name) for step in steps):
        if heading:
            heading.append("module")
        rows = [[*row, step.module or "-"] for row, step in zip(rows, steps, strict=True)]
    _print_table([heading, *rows] if heading else rows)
    for step in steps:
        if step.action == REPLACE and step.packages:
            click.echo(f"In {step.name}:")
            for line in list(map(str, differences(step))) or ["  The versions stay the same."]:
                click.echo(f"  {line}")


def driver_json(change: DriverChange) -> dict[str, object]:
    return change._asdict() | {"effects": [effect._asdict() for effect in change.effects]}


def print_driver_changes(changes: Sequence[DriverChange]) -> None:
    for change in changes:
        click.echo(f"With driver {change.new} on {change.node}, instead of {change.old or 'an unknown one'}:")
        for effect in change.effects:
            what = "breaks" if effect.breaks else f"goes from {effect.before} to {effect.after}"
            click.echo(wrapped(f"{effect.name} {what}. {effect.reason}".strip(), 2, 2))
        if not change.effects:
            click.echo("  No published stack changes its verdict.")
        if change.allows:
            click.echo(wrapped(f"The new driver allows {first_few(change.allows)}.", 2, 2))
        if change.rules_out:
            click.echo(wrapped(f"The new driver rules out {first_few(change.rules_out)}.", 2, 2))
