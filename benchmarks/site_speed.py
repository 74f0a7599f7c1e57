"""`site plan` and a `site apply` with nothing to do, for 100 stacks beside 10.

    python benchmarks/site_speed.py

The stacks are of small wheels. For a real stack, both commands also look at the size and time of each of its files.
"""

import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from timing import JAXMOD, medians, report

from jaxmod.files import remove_folder
from support.index import Index
from support.sites import SiteFile

NODES = "nodes: {a: {gpu: A100, driver: 550.54.15}, v: {gpu: V100, driver: 535.104.05}, h: {gpu: H100, driver: 580}}"


def main() -> None:
    index, scratch = Index().add_jax("0.6.2"), Path(tempfile.mkdtemp())
    os.environ.update(index.env)
    sites = [
        SiteFile(scratch / str(count)).write(*(f"jax/0.6.2-cpu-s{n}" for n in range(count)), more=NODES, tool=True)
        for count in (100, 10)
    ]
    for site in sites:
        site.run("apply")
    for command in ("plan", "apply"):
        many, few = medians([[JAXMOD, "site", command, site.path] for site in sites], 11)
        report(f"`site {command}`, 100 published stacks", many, "10 stacks", few, 10)
    index.close()
    remove_folder(scratch)


if __name__ == "__main__":
    main()
