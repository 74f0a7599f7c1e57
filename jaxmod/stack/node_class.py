"""Which of a site's node classes this node is, told by its GPU. Modulefiles and shells do the same by themselves."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from jaxmod.catalog import Catalog
from jaxmod.match.subject import Node

GPUS_DIRECTORY = "/proc/driver/nvidia/gpus"
CLASS_VARIABLE = "JAXMOD_NODE_CLASS"
"""A job script sets this, and it outranks the GPU."""


def in_words(model: str) -> str:
    """`Tesla V100-SXM2` as ` tesla v100 sxm2 `, in which a name can be looked for with a space on each side."""
    return f" {' '.join(re.findall('[a-z0-9]+', model.lower()))} "


def gpu_patterns(
    catalog: Catalog, nodes: Sequence[Node], class_env: Mapping[str, Mapping[str, str]]
) -> list[tuple[str, str]]:
    """Words to look for in a GPU's model, each with its class. The first that is found decides.

    The class is empty in two cases: the model only begins like one of the site's, as RTX 6000 Ada does beside RTX
    6000; or several classes have the model, and their variables differ.
    """
    patterns = {}
    for name, gpu in catalog.gpu_names().items():
        by_model = [node for node in nodes if node.gpu == gpu]
        by_capability = [
            node for node in nodes if node.gpu and node.gpu.name == f"sm_{''.join(map(str, gpu.capability))}"
        ]
        classes = [node.name for node in by_model or by_capability]
        agreed = classes and all(class_env.get(each) == class_env.get(classes[0]) for each in classes)
        patterns[in_words(name)] = classes[0] if agreed and classes[0] in class_env else ""
    ours = [pattern for pattern, name in patterns.items() if name]
    needed = [pattern for pattern in patterns if any(each in pattern for each in ours)]
    return [(pattern, patterns[pattern]) for pattern in sorted(needed, key=len, reverse=True)]


def class_here(patterns: Iterable[tuple[str, str]], environ: Mapping[str, str]) -> str:
    if environ.get(CLASS_VARIABLE):
        return environ[CLASS_VARIABLE]
    model = ""
    for path in sorted(Path(GPUS_DIRECTORY).glob("*/information"))[:1]:
        with suppress(OSError):
            model = in_words(path.read_text(errors="replace").partition("\n")[0])
    return next((name for pattern, name in patterns if pattern in model), "")
