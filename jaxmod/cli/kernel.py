"""`jaxmod kernel`."""

from __future__ import annotations

import click

from jaxmod.cli.options import complete_published, json_option, print_json, restore_umask, root_option, tree_at
from jaxmod.modules.lookup import catalog_for


@click.command()
@click.argument("target", required=False, metavar="[NAME|DIR]", shell_complete=complete_published)
@click.option("--stack", metavar="NAME", shell_complete=complete_published, help="The same as NAME.")
@click.option("--venv", metavar="DIR", type=click.Path(readable=False), help="The same as DIR.")
@click.option("--name", metavar="TEXT", help="The kernel's name. Default: from the names of the venv and the stack.")
@click.option("--display-name", metavar="TEXT", help="What Jupyter's menu shows.")
@root_option
@json_option
def kernel(
    target: str | None,
    stack: str | None,
    venv: str | None,
    name: str | None,
    display_name: str | None,
    root: str | None,
    as_json: bool,
) -> None:
    """Add a Jupyter kernel for a stack, or for a venv that jaxmod made.

    The default is the active venv, else the loaded stack, else the default stack. The kernel sets up its own
    environment, so Jupyter needs no module. ipykernel is installed if it is missing.
    """
    from jaxmod.cli.terminal import TerminalProgress
    from jaxmod.researcher.kernel import install_kernel
    from jaxmod.researcher.venv import folder_at

    given = [each for each in (target, stack, venv and str(folder_at(venv))) if each is not None]
    if len(given) > 1:
        raise click.UsageError("Give either one stack or one venv. A kernel for a venv uses that venv's stack.")
    restore_umask()
    tree = tree_at(root)
    made = install_kernel(catalog_for(tree), tree, next(iter(given), None), name, display_name, TerminalProgress())
    if as_json:
        print_json(made._asdict())
    else:
        click.echo(f'Added the kernel {made.name} in {made.path}. Jupyter lists it as "{made.display_name}".')
