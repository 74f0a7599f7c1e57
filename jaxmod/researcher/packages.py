"""The packages of a venv: which of the stack's must stay, and adding others that are as old as its JAX."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from packaging.requirements import Requirement

from jaxmod.catalog import Catalog, Flavor
from jaxmod.errors import JaxmodError
from jaxmod.files import make_executable
from jaxmod.match.verdict import judge
from jaxmod.progress import SILENT, Progress
from jaxmod.sources import uv
from jaxmod.sources.config import Sources
from jaxmod.sources.mirrors import CHECK_THE_NETWORK, Sample, relayed
from jaxmod.stack.lock import parse_toml
from jaxmod.stack.receipt import Receipt
from jaxmod.stack.tree import Tree
from jaxmod.text import listed


def held_packages(catalog: Catalog, receipt: Receipt) -> dict[str, str]:
    """JAX, its CUDA, and what JAX itself imports. A venv may have its own version of the stack's other packages."""
    release = receipt.name.version and catalog.release(receipt.name.version)
    needed = {"jax", "jaxlib", *catalog.held_packages}
    if release:
        needed.update(release.period)
    return {
        name: version
        for name, version in receipt.packages.items()
        if name in needed or Flavor.of_plugin(name) or name.startswith("nvidia-")
    }


def constraints_text(catalog: Catalog, receipt: Receipt) -> str:
    """The held packages, and bounds on those that claim to work with this JAX and are known not to."""
    held = held_packages(catalog, receipt)
    lines = [f"# What pip must keep to, on top of {receipt.name}. `jaxmod venv` replaces this file."]
    lines += [f"{name}=={version}" for name, version in held.items()]
    for limit in judge(catalog, receipt.combination).limits:
        if limit.id == "companion-mismatch":
            lines += [f"{name}{limit.allowed}  # {limit.why}" for name in limit.components if name not in held]
    return "\n".join([*lines, ""])


def resolve_additions(
    catalog: Catalog,
    receipt: Receipt,
    extras: Sequence[str],
    own: Mapping[str, str],
    sources: Sources,
    progress: Progress = SILENT,
) -> dict[str, str]:
    """What a venv that has `own` lacks for `extras`. Nothing that it sees changes, unless `extras` asks for that."""
    release = receipt.name.version and catalog.release(receipt.name.version)
    if not release:
        raise JaxmodError(f"The catalog does not have {receipt.name}.", "Run `jaxmod catalog update`.")
    held, seen = held_packages(catalog, receipt), {**receipt.packages, **own}
    asked = [Requirement(extra) for extra in extras]
    moving = {each.name for each in asked if each.name in seen and not each.specifier.contains(seen[each.name], True)}
    if clash := sorted(moving & held.keys()):
        has = listed(f"{name} {held[name]}" for name in clash)
        raise JaxmodError(f"{receipt.name} was verified with {has}, which a venv keeps.", "Use another stack.")
    kept = {name: version for name, version in seen.items() if name not in moving}
    # These need not be on the index: an old CUDA jaxlib never is, and the stack's CUDA may be the site's.
    provided = [catalog.distribution(component, str(receipt.name.flavor)) for component in catalog.components]
    if receipt.local:
        provided.append("jaxlib")
    constraints = [f"{name}=={version}" for name, version in kept.items()]
    sample, wheels = Sample(str(release.jax), release.date), Tree(receipt.prefix.parents[1]).wheels
    with tempfile.TemporaryDirectory() as scratch, relayed(sources, sample, Path(scratch), progress, [wheels]) as relay:
        environ = relay.uv_environ() | receipt.python.environ()
        resolver = uv.Resolver(release.cutoff, [f"--python={receipt.python.path}"], environ, None)
        try:
            pylock = resolver.resolve(extras, constraints, any_date=kept, provided=filter(None, provided))
        except uv.UvFailed as failure:
            hint = CHECK_THE_NETWORK
            if failure.conflict:
                hint = f"--with takes only wheels published by {release.cutoff}; the venv's own pip takes any."
            cause = failure.conflict or failure.message
            raise relay.error or JaxmodError(f"Cannot add {listed(extras)} to {receipt.name}: {cause}", hint) from None
    packages = parse_toml(pylock).get("packages", [])
    return {package["name"]: package["version"] for package in packages if package["name"] not in kept}


def install_pins(folder: Path, receipt: Receipt, pins: Mapping[str, str], sources: Sources) -> None:
    """uv does not see the stack under a venv, so it is given every package and resolves nothing."""
    environ = sources.uv_environ() | receipt.python.environ()
    # An interrupted run may have left half of a package, which uv would take for installed.
    options = ["--link-mode=copy", "--reinstall", *uv.index_options(environ)]
    requirements = [f"{name}=={version}" for name, version in pins.items()]
    commands = set((folder / "bin").iterdir())
    try:
        uv.install_into(folder, requirements, options, environ, None, umask=-1)
    except uv.UvFailed as failure:
        raise JaxmodError(f"Cannot install into {folder}: {failure.message}") from None
    # uv lets everybody run a new command, whatever the umask.
    for path in set((folder / "bin").iterdir()) - commands:
        if path.is_file():
            make_executable(path)
