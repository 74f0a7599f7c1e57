"""`jaxmod run` and `jaxmod env`: a stack with no module system."""

from __future__ import annotations

import os
import signal
import sys

import click

from jaxmod.cli.options import complete_published, json_option, print_json, restore_umask, root_option, tree_at
from jaxmod.errors import JaxmodError
from jaxmod.modules.index import find_module, visible_trees
from jaxmod.stack.environment import Environment, names_a_file
from jaxmod.stack.shell import SHELLS, shell_assignments


def _changes(root: str | None, name: str) -> dict[str, str]:
    _, entry = find_module(visible_trees(tree_at(root)), name)
    # Without this, the host's python would run in its place.
    if not os.path.exists(f"{entry.prefix}/bin/python"):
        raise JaxmodError(f"The Python of {entry.name} is gone.", f"To build it anew: jaxmod install {entry.name}")
    if entry.contents["cuda_from"] and names_a_file(os.environ.get("XLA_FLAGS", "")):
        click.echo("Warning: XLA_FLAGS names a file, so it is left alone.", err=True)
    return Environment.from_json(entry.operations).changes(os.environ)


@click.command()
@click.argument("name", shell_complete=complete_published)
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
@root_option
def run(name: str, command: tuple[str, ...], root: str | None) -> None:
    """Run a command as if the module were loaded.

    For example: jaxmod run jax/0.4.28-cuda12 -- python train.py
    """
    environ = {**os.environ, **_changes(root, name)}
    restore_umask()
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    try:
        os.execvpe(command[0], command, environ)
    except OSError as error:
        raise JaxmodError(f"Cannot run {command[0]}: {error.strerror}.") from error


@click.command()
@click.argument("name", shell_complete=complete_published)
@click.option("--shell", type=click.Choice(SHELLS), help="Default: that of $SHELL, else sh.")
@root_option
@json_option
def env(name: str, shell: str | None, root: str | None, as_json: bool) -> None:
    """Print the commands that set a shell up for a stack.

    For example: eval "$(jaxmod env jax/0.4.28-cuda12)"
    """
    changes = _changes(root, name)
    if as_json:
        print_json({"environment": changes})
    else:
        text = shell_assignments(changes, shell or os.path.basename(os.environ.get("SHELL", "sh")))
        sys.stdout.buffer.write(os.fsencode(text + "\n"))
