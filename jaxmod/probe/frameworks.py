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
# JAX and TensorFlow take a GPU by themselves. A CUDA build of PyTorch must be told to.
_TORCH_BESIDE_CUDA = (
    "torch.ones(3).to('cuda' if torch.version.cuda and jax.default_backend() != 'cpu' else 'cpu').sum()"
)


def _in_order(first: str, second: str, plan: Dict[str, Any]) -> str:
    sums = {**_SUMS, "torch": _TORCH_BESIDE_CUDA} if plan["cuda"] else _SUMS
    lines = [f"import {first}", f"import {second}", *(f"assert float({sums[name]}) == 3" for name in (first, second))]
    where = run_command([sys.executable, "-I", "-B", "-c", "\n".join(lines)], plan, 0.5 / len(plan["frameworks"]))
    return f"both import and compute {where}"


def check_frameworks(plan: Dict[str, Any]) -> None:
    for name in plan["frameworks"]:
        check(f"jax-then-{name}", partial(_in_order, "jax", name, plan))
        check(f"{name}-then-jax", partial(_in_order, name, "jax", plan))
