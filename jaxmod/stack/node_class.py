"""Which of a site's node classes this node is, told by its GPU. Modulefiles and shells do the same by themselves."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from jaxmod.catalog import Catalog
from jaxmod.match.subject import Node
from jaxmod.startup.node import CLASS_JOB_VARIABLE as CLASS_JOB_VARIABLE
from jaxmod.startup.node import CLASS_VARIABLE as CLASS_VARIABLE
from jaxmod.startup.node import GPUS_DIRECTORY as GPUS_DIRECTORY
from jaxmod.startup.node import in_words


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
