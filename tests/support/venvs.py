"""A venv's `activate` scripts with no Python under them, as on a login node of another architecture."""

from jaxmod.base.files import write_file
from jaxmod.environment.operations import Environment
from jaxmod.tree.loading import Venv
from jaxmod.venv.activation import activation_files


def write_scripts(folder, operations):
    venv = Venv(folder, "jax/0.6.2-cpu", folder, folder, Environment.from_json(operations).operations)
    for name, text in {"python": "", **activation_files(venv, folder, "another", ())}.items():
        write_file(folder / "bin" / name, text)
    return venv
