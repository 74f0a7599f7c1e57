"""Which of the site's modules fit a stack, when the modules that were named do not."""

from __future__ import annotations

from collections.abc import Sequence

from jaxmod.catalog import Catalog
from jaxmod.errors import JaxmodError
from jaxmod.match.names import StackName
from jaxmod.match.subject import Node
from jaxmod.stack.toolkit import Toolkit
from jaxmod.text import listed
from jaxmod.toolkits.pairing import gpu_stacks, match_releases
from jaxmod.toolkits.scan import scan_site


def what_would_do(catalog: Catalog, name: StackName, toolkit: Toolkit, nodes: Sequence[Node]) -> str:
    """A sentence for a refusal, or nothing where the site's modules cannot be read."""
    try:
        scan = scan_site(catalog)
    except (JaxmodError, OSError):
        return ""
    names = [each for each in gpu_stacks(catalog) if name._replace(label="").matches(each)]
    best = next((match for match in match_releases(catalog, scan, names, None, nodes) if match.pairs), None)
    if best is None:
        query = f"jaxmod query --site {name._replace(label='')}"
        return f"None of the site's modules fit. `{query}` says what is missing." if scan.modules else ""
    # Keep as many of the named modules as possible.
    pair = max(best.pairs, key=lambda pair: (pair.cuda.name in toolkit.modules, pair.cudnn.name in toolkit.modules))
    noun = "module" if len(pair.modules) == 1 else "modules"
    return f"For {best.name}, use the {noun} {listed(pair.modules)}."
