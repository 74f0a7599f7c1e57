"""How the packages of an installation depend on each other, and which of them are the user's own."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from packaging.requirements import Requirement

from jaxmod.catalog import Catalog
from jaxmod.diagnose.findings import table
from jaxmod.diagnose.installation import Installation
from jaxmod.diagnose.origins import inside
from jaxmod.installed import always_required, origin_of, recorded_files
from jaxmod.packages.project import is_part_of_jax

_TOOLS = ("pip", "setuptools", "wheel", "uv", "jaxmod-hpc")


def needs(installation: Installation) -> dict[str, list[Requirement]]:
    return {name: always_required(each, installation.series) for name, each in installation.metadata.items()}


def built_on(installation: Installation, names: Iterable[str]) -> set[str]:
    """The packages that need one of `names`, directly or through others."""
    requirements, reached = needs(installation), set(names)
    found: set[str] = set()
    while reached:
        reached = {name for name, each in requirements.items() if any(x.name in reached for x in each)} - found
        found |= reached
    return found


def on_jax(installation: Installation) -> set[str]:
    """The packages that use JAX. Some, such as dm-haiku, do not declare it."""
    known = table("places")["companions"].keys() & installation.distributions.keys()
    return {name for name in known | built_on(installation, ["jax", "jaxlib", *known]) if not is_part_of_jax(name)}


def framework_packages(catalog: Catalog) -> set[str]:
    """The packages of PyTorch, TensorFlow and the like, which pin NVIDIA's libraries themselves."""
    return {name for framework in catalog.frameworks for name in framework.distributions}


def unmet_by(installation: Installation, versions: dict[str, str]) -> set[str]:
    """The packages whose requirements these versions would break."""
    unmet = set()
    for name, requirements in needs(installation).items():
        for each in requirements:
            if each.name in versions and not each.specifier.contains(versions[each.name], prereleases=True):
                unmet.add(name)
    return {name for name in unmet - versions.keys() if not is_part_of_jax(name)}


def own_packages(installation: Installation) -> set[str]:
    """The installed packages that do not come from a stack."""
    stack, in_use = installation.stack_below, installation.distributions.values()
    if stack is None:
        return {each.name for each in in_use}
    own = {each.name for each in in_use if stack.packages.get(each.name) != each.version}
    if installation.is_our_venv:
        own |= {each.name for each in in_use if inside(each.folder, installation.prefix)}
    return own


def asked_for(installation: Installation, among: Collection[str]) -> list[str]:
    """The packages that nothing else needs, so the user must have asked for them. JAX, CUDA and pip are left out."""
    needed = {each.name for requirements in needs(installation).values() for each in requirements}
    names = set(among) - needed - set(_TOOLS)
    return sorted(name for name in names if not is_part_of_jax(name) and not name.startswith("nvidia-"))


def source_of(installation: Installation, name: str) -> str:
    """The URL or directory that a package came from, as pip takes it. Empty if it came from an index or from conda."""
    if name not in installation.metadata or installation.distributions[name].installer == "conda":
        return ""
    return origin_of(installation.metadata[name])


def distribution_holding(installation: Installation, path: str) -> str:
    """The package that installed a file; empty if none did."""
    relative = path.rpartition("-packages/")[2]
    for name, distribution in installation.metadata.items():
        if relative in (distribution.read_text("RECORD") or "") and any(
            file.path == relative for file in recorded_files(distribution)
        ):
            return name
    return ""


def as_requirement(installation: Installation, name: str) -> str:
    """An unpinned requirement that installs the same package from the same source."""
    source = source_of(installation, name)
    if not source:
        return name
    return source if source.startswith("-e ") else f"{name} @ {source}"
