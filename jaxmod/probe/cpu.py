"""The stack imports, and compiles for the CPU."""

import importlib
import os
import sys
from functools import partial
from typing import Any, Dict

from .report import Failure, check


def _import_jax(plan: Dict[str, Any]) -> str:
    if os.path.realpath(sys.prefix) != os.path.realpath(plan["prefix"]):
        raise Failure(f"this is the Python of {sys.prefix}, not the stack's")
    for name in ("jaxlib", "jax"):
        found = importlib.import_module(f"{name}.version").__version__
        if found.partition("+")[0] != plan[name]:
            raise Failure(f"{name} is {found}, where the stack should have {plan[name]}")
    importlib.import_module("jax.scipy.linalg")
    return f"jax {plan['jax']}, jaxlib {plan['jaxlib']}"


def _jit() -> str:
    import jax
    import jax.numpy as jnp
    import numpy as np

    points = np.linspace(0.0, 1.0, 16, dtype="float32")
    slopes = jax.jit(jax.grad(lambda x: jnp.sum(jnp.sin(x) * x)))(points)
    if not np.allclose(slopes, np.sin(points) + points * np.cos(points), atol=1e-5):
        raise Failure("a compiled gradient differs from NumPy's")
    return "a compiled gradient agrees with NumPy"


def _import(name: str) -> str:
    return f"{name} {getattr(importlib.import_module(name), '__version__', '')}".strip()


def check_cpu(plan: Dict[str, Any]) -> None:
    if check("import", partial(_import_jax, plan)):
        check("cpu-jit", _jit)
        for name in plan["imports"]:
            check(f"import-{name}", partial(_import, name))
