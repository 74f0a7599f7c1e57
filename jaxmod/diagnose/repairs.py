"""Repairing an environment in place, without changing the version of JAX."""

from __future__ import annotations

import shlex
from collections.abc import Collection, Mapping, Sequence

from packaging.requirements import Requirement

from jaxmod.catalog import Catalog
from jaxmod.diagnose.dependencies import built_on, framework_packages, on_jax, own_packages, source_of, unmet_by
from jaxmod.diagnose.findings import Finding, Remedy, removals_of
from jaxmod.diagnose.installation import Installation
from jaxmod.diagnose.pip import can_change, constraints, pip_command
from jaxmod.files import keys_on_disk
from jaxmod.packages.project import is_exact, is_part_of_jax, specifier_of
from jaxmod.stack.held import held_packages
from jaxmod.stack.venv_record import RECORD
from jaxmod.text import listed


def _merged(findings: Sequence[Finding], versions: Mapping[str, str]) -> dict[str, Requirement]:
    """One requirement for each package. An exact version from `versions` replaces a finding's range."""
    wanted = {}
    for finding in findings:
        for requirement in map(Requirement, finding.requirements):
            wanted[requirement.name] = requirement
    return wanted | {name: Requirement(f"{name}=={version}") for name, version in versions.items()}


def _likely_version(requirement: Requirement) -> str:
    """Roughly the version that pip will pick: the top of the range."""
    for each in requirement.specifier:
        if each.operator in ("==", "<="):
            return each.version
    tops = [each.version for each in requirement.specifier if each.operator == "<"]
    # A development release sorts just below the version itself.
    return f"{tops[0]}.dev0" if tops else "9999"


def _forbidden(installation: Installation, wanted: Mapping[str, Requirement]) -> list[Requirement]:
    """The user's own pins that the repair would break."""
    forbidden = []
    for constraint in constraints(installation):
        if constraint.name not in wanted:
            continue
        requirement = wanted[constraint.name]
        if is_exact(constraint):
            fits = requirement.specifier.contains(next(iter(constraint.specifier)).version, prereleases=True)
        else:
            floors = [each for each in constraint.specifier if each.operator in (">", ">=")]
            fits = all(each.contains(_likely_version(requirement), prereleases=True) for each in floors)
        if not fits:
            forbidden.append(constraint)
    return forbidden


def with_pip(
    catalog: Catalog, installation: Installation, findings: Sequence[Finding], versions: Mapping[str, str]
) -> Remedy:
    """For an environment that is not on a stack. With no commands, the changes say why pip cannot."""
    if not can_change(installation):
        return Remedy([], [])
    wanted = _merged(findings, versions)
    if forbidden := _forbidden(installation, wanted):
        return Remedy([], [f"pip's constraints here ({listed(forbidden)}) rule out a repair in place."])
    following = unmet_by(installation, {name: _likely_version(each) for name, each in wanted.items()})
    frameworks = framework_packages(catalog)
    if pinning := sorted(name for name in following if name in frameworks or source_of(installation, name)):
        return Remedy([], [f"A repair in place would break {listed(pinning)}."])

    # pip honours a package's requirements only if the command names that package.
    named = sorted((following | built_on(installation, following)) - wanted.keys())
    named = [name for name in named if not is_part_of_jax(name) and not source_of(installation, name)]
    kept = []
    if not all(name.startswith("nvidia-") or is_part_of_jax(name) for name in wanted):
        staying = [name for name in ("jax", "jaxlib", "numpy") if name not in wanted and installation.version(name)]
        kept = [f"{name}=={installation.version(name).partition('+')[0]}" for name in staying]

    commands, changes = [], []
    if removals := removals_of(findings):
        commands.append(pip_command(installation, "uninstall", *removals))
    if wanted:
        commands.append(pip_command(installation, "install", *map(str, wanted.values()), *kept, *named))
    for name, version in versions.items():
        if name in installation.distributions:
            changes.append(f"{name} changes from {installation.version(name)} to {version}.")
    if named:
        changes.append(f"{listed(named)} may also change version, to stay compatible.")
    if (installation.prefix.parent / "uv.lock").exists():
        changes.append(
            "`uv run` and `uv sync` will undo this fix, unless you add the same requirements to pyproject.toml."
        )
    return Remedy(commands, changes)


def _stranded_by(catalog: Catalog, installation: Installation, removals: Collection[str]) -> set[str]:
    """The venv's packages that were chosen to fit `removals`, and may not work with the stack's versions of those."""
    stack = installation.stack_below
    if stack is None or not removals:
        return set()
    stranded = unmet_by(installation, held_packages(catalog, stack))
    if installation.version("jax") != stack.packages.get("jax"):
        stranded |= on_jax(installation)
    names = (stranded & own_packages(installation)) - set(removals)
    return {name for name in names if not source_of(installation, name)}


def in_our_venv(
    catalog: Catalog, installation: Installation, findings: Sequence[Finding], versions: Mapping[str, str]
) -> Remedy:
    """`jaxmod venv` does the installing: it keeps to the stack and to the venv's constraints, and tries the imports."""
    removals = removals_of(findings)
    commands = [pip_command(installation, "uninstall", *removals)] if removals else []
    replaced = versions.keys() & installation.distributions.keys()
    names = sorted(_stranded_by(catalog, installation, removals) | replaced)
    if not names:
        return Remedy(commands, [])
    recorded = [Requirement(text) for text in keys_on_disk(installation.prefix / RECORD).get("wanted", ())]
    options = []
    for name in names:
        bounds = specifier_of(name, recorded)
        is_possible = name not in versions or bounds.contains(versions[name], prereleases=True)
        options.append(f"--with={name}{bounds if is_possible else ''}")
    commands.append(shlex.join(["jaxmod", "venv", str(installation.prefix), *options]))
    return Remedy(commands, [f"{listed(names)} will be reinstalled, in a version that works with this venv's JAX."])
