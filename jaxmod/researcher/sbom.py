"""A published stack as a software bill of materials, in CycloneDX 1.6."""

from __future__ import annotations

import json
import uuid
from collections.abc import Collection, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jaxmod import __version__
from jaxmod.catalog import Catalog
from jaxmod.deploy.adoption import locked_pins
from jaxmod.installed import always_required, distributions_in, licence_of
from jaxmod.modules.index import Entry
from jaxmod.modules.lookup import find_module, visible_trees, with_other_architectures
from jaxmod.researcher.own_packages import own_distributions
from jaxmod.stack.receipt import Receipt, read_receipt
from jaxmod.stack.tree import Tree
from jaxmod.stack.venv_record import Venv


def _purl(name: str, version: str) -> str:
    return f"pkg:pypi/{name}@{quote(version)}"


def _needs(distribution: metadata.Distribution, installed: Collection[str], python: str) -> list[str]:
    """The installed packages that a package requires, leaving out its extras."""
    return sorted({each.name for each in always_required(distribution, python)}.intersection(installed))


def _packages(
    receipt: Receipt, own: Mapping[str, metadata.Distribution]
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The components, and what each depends on. A hash is that of the wheel."""
    distributions = {**distributions_in(receipt.site_packages), **own}
    packages = {**receipt.packages, **{name: each.version for name, each in own.items()}}
    hashes = {pin.name: pin.sha256 for pin in locked_pins(receipt.prefix) if pin.name not in own}
    components, dependencies = [], []
    for name, version in sorted(packages.items()):
        purl = _purl(name, version)
        component: dict[str, Any] = {"type": "library", "bom-ref": purl, "name": name, "version": version, "purl": purl}
        if name in hashes:
            component["hashes"] = [{"alg": "SHA-256", "content": hashes[name]}]
        if name in distributions:
            if licence := licence_of(distributions[name]):
                component["licenses"] = [{"license": {"name": licence}}]
            needs = _needs(distributions[name], packages, receipt.python.series)
            dependencies.append({"ref": purl, "dependsOn": [_purl(each, packages[each]) for each in needs]})
        components.append(component)
    return components, dependencies


def _from_the_site(catalog: Catalog, entry: Entry, receipt: Receipt) -> list[dict[str, Any]]:
    """What the stack uses from outside its prefix: the Python, the site's CUDA, and the site's modules."""
    found = [{"type": "platform", "bom-ref": "python", "name": "CPython", "version": str(receipt.python.version)}]
    if receipt.toolkit and receipt.toolkit.source != "wheels":
        for component, version in receipt.toolkit.versions.items():
            title = catalog.components[component].title
            found.append({"type": "library", "bom-ref": f"site:{component}", "name": title, "version": version})
    for module in entry.options.get("depends_on", ()):
        found.append({"type": "library", "bom-ref": f"module:{module}", "name": module, "description": "A site module"})
    return found


def export_sbom(catalog: Catalog, tree: Tree, name: str | None, venv: Venv | None = None) -> tuple[str, str]:
    """The document has no timestamp, so that one stack always gives the same text."""
    if venv:
        _, entry = find_module([Tree(venv.root)], venv.stack)
    else:
        _, entry = find_module(with_other_architectures(visible_trees(tree)), name)
    receipt = read_receipt(venv.prefix if venv else Path(entry.prefix))
    components, dependencies = _packages(receipt, own_distributions(venv) if venv else {})
    components += _from_the_site(catalog, entry, receipt)
    stack = {"type": "application", "bom-ref": entry.name, "name": entry.module, "version": str(entry.stack.version)}
    document = {
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "serialNumber": uuid.uuid5(uuid.NAMESPACE_URL, json.dumps([entry.prefix, stack, components])).urn,
        "version": 1,
        "metadata": {
            "tools": {"components": [{"type": "application", "name": "jaxmod", "version": __version__}]},
            "component": stack,
        },
        "components": components,
        "dependencies": [{"ref": entry.name, "dependsOn": [each["bom-ref"] for each in components]}, *dependencies],
    }
    return entry.name, json.dumps(document, indent=2) + "\n"
