"""What a stack's Python does for itself, so that JAX is right however that Python was started.

Each prefix has a copy of this package as `_jaxmod_startup`, and a .pth file that calls `install`. A venv on the stack
inherits both. It runs in a Python that may be as old as 3.6 and has no jaxmod: import nothing from there. It prints
nothing and starts no process. JAXMOD_STARTUP=off turns it off.
"""

import os
import sys


class _BeforeJax:
    """A finder that finds nothing. It waits for JAX, so that a build against a cuda module is left alone.

    It stays on sys.meta_path, since removing it during an import would make Python skip the next finder.
    """

    waiting = True

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if self.waiting and name in ("jax", "jaxlib"):
            self.waiting = False
            _prepare_for_jax()


def _prepare_for_jax() -> None:
    if os.environ.get("JAXMOD_STARTUP") == "off":
        return
    from . import cuda, node

    # This file is in PREFIX/lib/pythonX.Y/site-packages/_jaxmod_startup.
    prefix = os.path.abspath(__file__).rsplit("/", 5)[0]
    node.set_variables(prefix)
    if os.path.isdir(prefix + "/cuda"):
        cuda.use(prefix + "/cuda")


def install() -> None:
    """Python may read a .pth file twice."""
    if not any(isinstance(finder, _BeforeJax) for finder in sys.meta_path):
        sys.meta_path.insert(0, _BeforeJax())
