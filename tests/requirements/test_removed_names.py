"""The scan of a project's code for names that JAX has removed."""

import json
import textwrap

import pytest

from jaxmod.base.versions import Version
from jaxmod.catalog.store import leading_names, module_history, name_history, replacement_of, replacements
from jaxmod.explain.causes import explain_text
from jaxmod.requirements.removed_names import removed_names

JAX = Version("0.6.2")

# A line that must be reported ends in a comment with the name.
PROGRAMS = {
    "aliases": """
        import jax, jax.numpy as xp
        from jax import random as jr, tree_map  # jax.tree_map
        from jax.config import config  # jax.config.config
        import jax.config  # jax.config
        from jax.experimental import maps  # jax.experimental.maps
        from jax.linear_util import wrap_init  # jax.linear_util
        nn = jax.nn
        xp.vectorize, jax.config.enable_x64
        jax.config.config.update("c", 1)  # jax.config.config
        def f(key: jr.KeyArray):  # jax.random.KeyArray
            config.update("a", tree_map(f, 1)), jax.config.update("b", maps.thread_resources)
            nn.normalize(1)  # jax.nn.normalize
            maps.Mesh(1)  # jax.experimental.maps.Mesh
            return [xp.product(x).real for x in key]  # jax.numpy.product
    """,
    "imported in a function": """
        def f():
            from jax import numpy as np
            np.alltrue(1)  # jax.numpy.alltrue
        def g():
            np.alltrue(1)
    """,
    "shadowed": """
        import jax.numpy as np
        from jax import random
        from . import jax
        def f(random):
            import numpy as np
            return random.shuffle(np.product(jax.tree_map))
        [random.shuffle(1) for random in ()]
        class A:
            random = object()
            def f(self):
                random.shuffle(1)  # jax.random.shuffle
        "jax.numpy.product"
    """,
    "handled": """
        import contextlib, jax
        try:
            from jax.extend import linear_util
        except ImportError:
            from jax import linear_util
        try:
            f = jax.tree_map
        except (KeyError, AttributeError):
            f = jax.tree.map
        with contextlib.suppress(ImportError):
            from jax.config import config
    """,
    "not handled": """
        try:
            import jax
            jax.tree_map(1)  # jax.tree_map
        except ImportError:
            jax = None
        try:
            from jax import linear_util  # jax.linear_util
        except ImportError:
            raise SystemExit("Install JAX")
        try:
            a = 1
            b = 2
            jax.tree_leaves(a)  # jax.tree_leaves
        except Exception:
            print("failed")
        if hasattr(a, "shape") or a.version > 2:
            jax.tree_flatten(a)  # jax.tree_flatten
    """,
    "checked": """
        import jax, typing
        from importlib.metadata import version
        OLD = jax.__version_info__ < (0, 4, 20)
        f = jax.tree_map if hasattr(jax, "tree_map") else jax.tree.map
        g = getattr(jax, "tree", None) or jax.tree_leaves
        if OLD or typing.TYPE_CHECKING:
            from jax.random import KeyArray
        if version("jax") < "0.4":
            jax.tree_multimap
        def h():
            if not OLD:
                return jax.Array
            return jax.numpy.DeviceArray
        jax.numpy.DeviceArray  # jax.numpy.DeviceArray
    """,
    "annotations that are never evaluated": """
        from __future__ import annotations
        import jax
        def f(key: jax.random.KeyArray) -> jax.numpy.DeviceArray:
            x: jax.random.KeyArray = jax.tree_map(1)  # jax.tree_map
    """,
    "put back": """
        import jax
        jax.tree_map = jax.tree.map
        jax.tree_map(jax.tree_leaves)  # jax.tree_leaves
    """,
    "newer or broken syntax": """
        import jax
        type Key = int
        print "hello"
        def f[T](
            x: T,
        ):
            jax.tree_map(x)  # jax.tree_map
    """,
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_uses_that_would_fail_are_listed(tmp_path, name):
    text = textwrap.dedent(PROGRAMS[name])
    (tmp_path / "train.py").write_text(text)
    marked = [(number, line.partition("  # ")[2]) for number, line in enumerate(text.split("\n"), 1) if "  # " in line]
    assert [(each.line, each.name) for each in removed_names([tmp_path], JAX)] == marked


def test_a_name_counts_only_while_it_is_gone(tmp_path):
    (tmp_path / "a.py").write_text("import jax\njax.tree_map\njax.shard_map\n")
    assert removed_names([tmp_path], Version("0.5.3")) == []
    (found,) = removed_names([tmp_path, tmp_path], JAX)
    assert str(found) == f"{tmp_path}/a.py:2: jax.tree_map was removed in JAX 0.6.0; use jax.tree_util.tree_map"


def test_a_notebook_is_read_by_cell_and_without_its_magics(tmp_path):
    code = ["!pip install jax\nimport jax.numpy as np", "%%bash\nnp.product", "%ls\n%timeit -n 1 np.product(x)"]
    cells = [{"cell_type": "code", "source": text.splitlines(keepends=True)} for text in code]
    (tmp_path / "a.ipynb").write_text(json.dumps({"cells": [{"cell_type": "markdown", "source": "np.NINF"}, *cells]}))
    (tmp_path / "damaged.ipynb").write_text('{"cells": [jax')
    (found,) = removed_names([tmp_path], JAX)
    assert str(found).startswith(f"{tmp_path}/a.ipynb:2: in cell 4, jax.numpy.product was removed")


def test_code_that_is_not_the_projects_is_passed_over(tmp_path):
    for directory in ("src/app", "env/lib", "src/.ipynb_checkpoints", "src/app/_vendor", "third_party", "build/lib"):
        (tmp_path / directory).mkdir(parents=True)
        (tmp_path / directory / "a.py").write_text("from jax import tree_map")
    (tmp_path / "env/pyvenv.cfg").touch()
    (tmp_path / "src/dangling.py").symlink_to("nowhere")
    (tmp_path / "src/binary.py").write_bytes(b"jax\0\xff")
    assert [each.file for each in removed_names([tmp_path], JAX)] == [tmp_path / "src/app/a.py"]


def test_a_replacement_is_one_that_the_jax_in_question_has():
    assert replacement_of("jax.numpy.trapz", Version("0.4.24")) == "jax.scipy.integrate.trapezoid"
    assert replacement_of("jax.numpy.trapz", JAX) == "jax.numpy.trapezoid"
    assert replacement_of("jax.core.safe_map", Version("0.8.0")) == ""


def test_every_name_with_a_replacement_was_removed():
    def was_removed(name):
        histories = [of(part) for part in leading_names(name) for of in (name_history, module_history)]
        return any(history.spans[0].high for history in histories if history)

    assert [name for name in replacements() if not was_removed(name)] == []


def test_explain_gives_the_same_replacement(catalog):
    (finding,) = explain_text(catalog, b"AttributeError: module 'jax.numpy' has no attribute 'product'\n")
    assert "use jax.numpy.prod," in finding.fix
