"""Checks that run another program: the stack's own `test`, and JAX beside PyTorch or TensorFlow."""

import os
import signal
import subprocess
import sys
import tempfile
from functools import partial
from typing import Any, Dict, List

from .gpu import why_no_gpu
from .parts import ON_CPU, SECONDS, Failure, check

_SUMS = {
    "jax": "jax.jit(lambda x: x.sum())(jax.numpy.ones(3))",
    "torch": "torch.ones(3).sum()",
    "tensorflow": "tensorflow.reduce_sum(tensorflow.ones(3))",
}
# JAX and TensorFlow take a GPU by themselves. A CUDA build of PyTorch must be told to.
_TORCH_BESIDE_CUDA = (
    "torch.ones(3).to('cuda' if torch.version.cuda and jax.default_backend() != 'cpu' else 'cpu').sum()"
)


def run_command(command: List[str], plan: Dict[str, Any], share: float = 1.0) -> str:
    """It runs in an empty directory, for a `share` of the part's time. Returns where JAX was let run."""
    environ = {**os.environ, "XLA_PYTHON_CLIENT_PREALLOCATE": "false", "PYTHONDONTWRITEBYTECODE": "1"}
    environ["PYTHONNOUSERSITE"] = "1"
    uses_gpu = plan["cuda"] and (plan["cuda"]["gpu_required"] or why_no_gpu(plan["cuda"]) is None)
    if not uses_gpu:
        environ.update(ON_CPU)
    seconds = 0.9 * share * plan.get("seconds", SECONDS)
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            command,
            env=environ,
            cwd=scratch,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            status = process.wait(seconds)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise Failure(f"no answer after {seconds:.0f} seconds") from None
        output.seek(max(output.seek(0, os.SEEK_END) - 2000, 0))
        lines = output.read().decode(errors="replace").strip().splitlines()
    if status:
        how = signal.Signals(-status).name if status < 0 else f"exit status {status}"
        raise Failure(f"it ended with {how}: {' / '.join(lines[-3:])[-500:] or 'it printed nothing'}")
    return "with the GPU in view" if uses_gpu else "on the CPU"


def check_application(plan: Dict[str, Any]) -> None:
    def test() -> str:
        where = run_command(["/bin/sh", "-ec", plan["test"]], plan)
        return f"`{' '.join(plan['test'].split())[:200]}` succeeds {where}"

    check("test", test)


# JAX beside PyTorch or TensorFlow. Whichever comes first decides the libraries, so both orders are tried.


def _in_order(first: str, second: str, plan: Dict[str, Any]) -> str:
    sums = {**_SUMS, "torch": _TORCH_BESIDE_CUDA} if plan["cuda"] else _SUMS
    lines = [f"import {first}", f"import {second}", *(f"assert float({sums[name]}) == 3" for name in (first, second))]
    where = run_command([sys.executable, "-I", "-B", "-c", "\n".join(lines)], plan, 0.5 / len(plan["frameworks"]))
    return f"both import and compute {where}"


def check_frameworks(plan: Dict[str, Any]) -> None:
    for name in plan["frameworks"]:
        check(f"jax-then-{name}", partial(_in_order, "jax", name, plan))
        check(f"{name}-then-jax", partial(_in_order, name, "jax", plan))
