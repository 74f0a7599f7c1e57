"""Modules that are described and published, with no prefix behind them."""

from jaxmod.base.files import UNLOCKED
from jaxmod.base.pythons import Interpreter
from jaxmod.base.text import SILENT
from jaxmod.base.versions import Version
from jaxmod.build.prefix import JOBS
from jaxmod.catalog import load_catalog
from jaxmod.gpus.toolkit import Toolkit
from jaxmod.match.names import stored_name
from jaxmod.publish.modulefiles import publish, put_entry
from jaxmod.tree.entries import Options, entry_for
from jaxmod.tree.index import read_index
from jaxmod.tree.receipt import Receipt
from jaxmod.tree.root import Tree


def receipt_of(root, name, modules=(), catalog=None, startup=JOBS):
    """With the versions of the stack's period, on Python 3.12."""
    catalog, stack = catalog or load_catalog(), stored_name(name)
    release = catalog.releases[stack.version]
    build = next(build for build in release.builds if build.flavor == stack.flavor)
    packages = {"jax": str(release.jax), "jaxlib": str(release.jaxlib), **release.period, **build.period}
    return Receipt(
        name=stack,
        prefix=root / "stacks" / f"jax-{stack.tail}-0",
        packages=packages,
        python=Interpreter("/usr/bin/python3", Version("3.12.0")),
        arch="x86_64",
        versions={key: str(version) for key, version in catalog.versions_in(packages, stack.flavor).items()},
        toolkit=Toolkit("site" if modules else "wheels", {}, modules=tuple(modules)) if build.cuda_major else None,
        startup=startup,
    )


def describe(root, name, options=None, modules=(), catalog=None, nodes=(), startup=JOBS):
    catalog = catalog or load_catalog()
    receipt = receipt_of(root, name, modules, catalog, startup)
    request = {"from": "wheels", "with": [], "python": receipt.python.path, "nodes": [], "cuda": None}
    request["nodes"] = [node.to_json() for node in nodes]
    return entry_for(catalog, receipt, request, options or Options())


def publish_described(root, *names, **details):
    tree, catalog = Tree(root), load_catalog()
    index, entries = read_index(tree), [describe(root, name, catalog=catalog, **details) for name in names]
    for entry in entries:
        put_entry(index, entry)
    publish(index, UNLOCKED, SILENT)
    return entries
