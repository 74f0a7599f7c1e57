"""`jaxmod run` and `jaxmod env`: a stack with no module system."""

from __future__ import annotations

import os
import signal
import sys

import click

from jaxmod.cli.options import complete_published, json_option, print_json, restore_umask, root_option, tree_at
from jaxmod.cli.terminal import TerminalProgress
from jaxmod.errors import JaxmodError
from jaxmod.modules.loading import environment_of, with_modules
from jaxmod.modules.lookup import find_module, visible_trees
from jaxmod.stack.environment import names_a_file
from jaxmod.stack.shell import SHELLS, shell_assignments


def _changes(root: str | None, name: str) -> tuple[dict[str, str], list[str]]:
    """The variables that loading the module would set in this shell, and those that it would unset."""
    tree, entry = find_module(visible_trees(tree_at(root)), name)
    # Without this, the host's python would run in its place.
    if not os.path.exists(f"{entry.prefix}/bin/python"):
        raise JaxmodError(f"The Python of {entry.name} is gone.", f"To rebuild the stack: jaxmod install {entry.name}")
    progress, environment = TerminalProgress(), environment_of(tree, entry)
    if entry.deprecation:
        progress.warn(entry.deprecation)
    if entry.contents["cuda_from"] and names_a_file(os.environ.get("XLA_FLAGS", "")):
        progress.warn("XLA_FLAGS names a file, so it is left alone.")
    loaded = with_modules(environment, os.environ, progress)
    by_modules = {variable: value for variable, value in loaded.items() if os.environ.get(variable) != value}
    return by_modules | environment.changes(loaded, progress.warn), sorted(os.environ.keys() - loaded.keys())


@click.command()
@click.argument("name", shell_complete=complete_published)
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
@root_option
def run(name: str, command: tuple[str, ...], root: str | None) -> None:
    """Run a command as if the module were loaded.

    For example: jaxmod run jax/0.4.28-cuda12 -- python train.py
    """
    changes, unset = _changes(root, name)
    environ = {variable: value for variable, value in os.environ.items() if variable not in unset} | changes
    restore_umask()
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    try:
        os.execvpe(command[0], command, environ)
    except OSError as error:
        raise JaxmodError(f"Cannot run {command[0]}: {error.strerror}.") from error


@click.command()
@click.argument("name", shell_complete=complete_published)
@click.option("--shell", type=click.Choice(SHELLS), help="The shell to print for. Default: $SHELL, else sh.")
@root_option
@json_option
def env(name: str, shell: str | None, root: str | None, as_json: bool) -> None:
    """Print the commands that set a shell up for a stack.

    For example: eval "$(jaxmod env jax/0.4.28-cuda12)"
    """
    changes, unset = _changes(root, name)
    if as_json:
        print_json({"environment": changes, "unset": unset})
    else:
        text = shell_assignments(changes, shell or os.path.basename(os.environ.get("SHELL", "sh")), unset)
        sys.stdout.buffer.write(os.fsencode(text + "\n"))
