"""Which package a traceback ends in."""

from __future__ import annotations

import re

from jaxmod.diagnose.findings import table

# Matches a frame in text whose white space has been removed. The file name is followed by `", line 7` in Python, by
# ` in f` or `:7` in IPython, and by `:7: ` in a warning. A warning's file counts only at the very end of the text,
# because only then does it belong to the message that was matched.
_FRAME = re.compile(r"""([\w./~+-]{1,300}?\.py)(?:",line\d|in[<\w]|:\d+(?::$|(?![\d:])))""")
_PASSING_ON = re.compile(r"/(deprecations|warnings|traceback_util)\.py$|/importlib/")
_INSTALLED = re.compile(r".*(?:site|dist)-packages/(\w+)(?:/(\w+))?")
_OF_JAX = ("jax", "jaxlib")


def _modules(before: str) -> list[str]:
    """The start of each frame's module, such as `orbax.checkpoint`, last frame first. Empty for a script."""
    traceback = "".join(before.lower().split()).rpartition("traceback(most")[2]
    modules = []
    for path in reversed(_FRAME.findall(traceback)):
        if _PASSING_ON.search(path):
            continue
        installed = _INSTALLED.match(path)
        modules.append(".".join(filter(None, installed.groups())) if installed else "")
    return modules


def distribution_of(module: str) -> str:
    """The name that pip takes, as far as a module's name tells it."""
    known, top = table("places")["distributions"], module.partition(".")[0]
    return str(known.get(module) or known.get(top) or top.replace("_", "-"))


def calling_package(before: str) -> str:
    """The installed package whose code raised the error that follows this text; empty for a script."""
    return next(iter(_modules(before)), "").partition(".")[0]


def user_of_jax(before: str) -> str:
    """The distribution of the last frame outside JAX; empty for a script."""
    outside = (module for module in _modules(before) if module.partition(".")[0] not in _OF_JAX)
    return distribution_of(next(outside, ""))
