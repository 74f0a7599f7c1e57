"""JAX beside PyTorch or TensorFlow. Whichever comes first decides the libraries, so both orders are tried."""

import sys
from functools import partial
from typing import Any, Dict

from .command import run_command
from .report import check

_SUMS = {
    "jax": "jax.jit(lambda x: x.sum())(jax.numpy.ones(3))",
    "torch": "torch.ones(3).sum()",
    "tensorflow": "tensorflow.reduce_sum(tensorflow.ones(3))",
}


def _in_order(first: str, second: str, plan: Dict[str, Any]) -> str:
    lines = [f"import {first}", f"import {second}", *(f"assert float({_SUMS[name]}) == 3" for name in (first, second))]
    where = run_command([sys.executable, "-I", "-B", "-c", "\n".join(lines)], plan, 0.5 / len(plan["frameworks"]))
    return f"both import and compute {where}"


def run(plan: Dict[str, Any]) -> None:
    for name in plan["frameworks"]:
        check(f"jax-then-{name}", partial(_in_order, "jax", name, plan))
        check(f"{name}-then-jax", partial(_in_order, name, "jax", plan))
