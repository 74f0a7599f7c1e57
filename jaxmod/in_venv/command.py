"""Runs one of the stack's commands, such as ipython, in the venv's Python and from the build that the venv is on."""

import os
import runpy
import sys

if __name__ == "__main__":
    sys.path[:] = [path for path in sys.path if path != os.path.dirname(os.path.realpath(__file__))]
    del sys.argv[0]
    script = f"{os.environ['JAXMOD_VENV_BUILD'].rpartition(':')[2]}/bin/{sys.argv[0]}"
    if not os.path.exists(script):
        sys.exit(f"The stack under this venv no longer has the command {sys.argv[0]}.")
    runpy.run_path(script, run_name="__main__")
