"""Each library that goes with JAX takes its step, on the CPU."""

import re
import traceback
from functools import partial
from typing import Any, Dict

from .report import Failure, Skip, check
from .steps import STEPS


def _place(error: Exception) -> str:
    """The last frame outside JAX. flax can fail through optax and chex, and then chex is to blame."""
    paths = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
    inside = [path.rpartition("-packages/")[2] for path in paths if "-packages/" in path]
    theirs = [path for path in inside if not re.match("(jax|jaxlib|jaxmod)/", path)]
    return f", in {theirs[-1]}" if theirs else ""


def _step(plan: Dict[str, Any], package: str, version: str, fits: bool) -> str:
    step, oldest = STEPS[package]
    if not fits:
        raise Skip(f"the step is written for {package} {oldest} or newer")
    try:
        return f"{package} {version} {step()}"
    except Exception as error:
        said = f"{type(error).__name__}: {' '.join(str(error).split())[:300]}".rstrip(".")
        advice = f"Leave out any pin of {package}, or use a JAX of its time."
        raise Failure(f"{package} {version} fails with jax {plan['jax']}{_place(error)}: {said}. {advice}") from error


def check_training(plan: Dict[str, Any]) -> None:
    for package, version, fits in plan["steps"]:
        library = STEPS[package][0].__name__.partition("_")[0]
        check(f"step-{library}", partial(_step, plan, package, version, fits))
