"""The site commands on a tree where nothing has changed.

    python benchmarks/site_speed.py [STACKS]

It times `site plan` and `site apply` for 100 stacks beside 10, and `site status --quick` beside `site apply` for STACKS
stacks (default: 1000). The stacks are of small wheels. For a real stack, all three commands also look at the size and
time of each of its files.

Building a stack takes over a second, so each site builds one and clones it under other labels. Before any timing,
`site apply` must keep every clone and a full `site status` must find no problem.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from timing import JAXMOD, medians, report

from jaxmod.base.files import files_under, remove_directory
from jaxmod.deploy.change import changing
from jaxmod.tree.index import Entry
from jaxmod.tree.receipt import RECEIPT
from jaxmod.tree.root import Tree
from support.index import Index
from support.sites import SiteFile

NODES = "nodes: {a: {gpu: A100, driver: 550.54.15}, v: {gpu: V100, driver: 535.104.05}, h: {gpu: H100, driver: 580}}"
STACK, ORIGINAL = "jax/0.6.2-cpu-", "original"


def clone_directory(source: Path, label: str) -> None:
    """Files that hold the stack's label are rewritten. The rest are hard links, as between stacks that were built."""
    target = source.with_name(source.name.replace(ORIGINAL, label))
    # The receipt is written last, as in a build: a file that is newer counts as changed.
    for name in sorted(files_under(source), key=lambda name: name == RECEIPT):
        old, new = source / name, target / name
        new.parent.mkdir(parents=True, exist_ok=True)
        if old.is_symlink():
            new.symlink_to(old.readlink())
        elif old.suffix != ".pyc" and f"cpu-{ORIGINAL}" in old.read_text():
            new.write_text(old.read_text().replace(f"cpu-{ORIGINAL}", f"cpu-{label}"))
            new.chmod(old.stat().st_mode)
        else:
            os.link(old, new)


def published_site(directory: Path, count: int) -> SiteFile:
    site = SiteFile(directory).write(STACK + ORIGINAL, more=NODES, tool=True)
    site.run("apply")
    tree, labels = Tree(site.root), [f"s{number}" for number in range(1, count)]
    with changing(tree) as change:
        original = change.index.entries[STACK + ORIGINAL]
        prefix = Path(original.prefix)
        (locks,) = directory.glob(f"site.locks/*/*{ORIGINAL}")
        for label in labels:
            for source in (prefix, locks, tree.verified / prefix.name):
                clone_directory(source, label)
            entry = Entry(*json.loads(json.dumps(original).replace(f"cpu-{ORIGINAL}", f"cpu-{label}")))
            change.index.entries[entry.name] = entry
            change.ledger.prefixes.add(Path(entry.prefix).name)
    site.write(*(STACK + label for label in (ORIGINAL, *labels)), more=NODES, tool=True)
    assert list(site.actions().values()) == ["keep"] * count
    assert [stack["problems"] for stack in site.json("status")["stacks"]] == [[]] * count
    return site


def main(count: int) -> None:
    index, scratch = Index().add_jax("0.6.2"), Path(tempfile.mkdtemp())
    os.environ.update(index.env)
    try:
        sites = [published_site(scratch / name, size) for name, size in (("many", 100), ("few", 10))]
        for command in ("plan", "apply"):
            many, few = medians([[JAXMOD, "site", command, site.path] for site in sites], 11)
            report(f"`site {command}`, 100 published stacks", many, "10 stacks", few, 10)
        path = published_site(scratch / "large", count).path
        status, apply = medians([[JAXMOD, "site", "status", "--quick", path], [JAXMOD, "site", "apply", path]], 5)
        report(f"`site status --quick`, {count:,} published stacks", status, "a no-op `site apply`", apply, 3)
    finally:
        index.close()
        remove_directory(scratch)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
