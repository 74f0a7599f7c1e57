"""`--with`, for Spack: requirements as specs, and the one package that joins them to JAX."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import Specifier

from jaxmod.errors import JaxmodError, Refusal
from jaxmod.spack.companions import COMPANIONS, Matched, Slot
from jaxmod.spack.recipe_text import MARK, call, to_run
from jaxmod.spack.syntax import exactly, inside
from jaxmod.versions import Range, Version

REPO, BUNDLE = "jaxmod_env", "jax-stack"


def _range(clause: Specifier) -> Range:
    """Raises ValueError for a clause that is no range of plain versions."""
    version = Version(clause.version.removesuffix(".*"))
    if clause.operator == "==" and clause.version.endswith(".*"):
        return Range(version, version.next())
    # pip reads 1.4 as 1.4.0, but Spack reads it as every 1.4.x. So the version after 1.4 has to be 1.4.1.
    parts = list(version)
    while len(parts) < 3:
        parts.append(0)
    following = Version.of(*parts).next()
    if clause.operator == "==":
        return Range(version, following)
    if clause.operator == ">=":
        return Range(low=version)
    if clause.operator == ">":
        return Range(low=following)
    if clause.operator == "<":
        return Range(high=version)
    if clause.operator == "<=":
        return Range(high=following)
    if clause.operator == "~=":
        series = version.cut(len(version) - 1)
        return Range(version, series.next())
    raise ValueError(clause.operator)


def spec_of(text: str) -> str:
    """`py-optax@0.2:` for `optax>=0.2`."""
    requirement = Requirement(text)
    if requirement.url or requirement.extras or requirement.marker:
        hint = "Add the package later with `jaxmod venv`, or install the stack from wheels instead of Spack."
        raise JaxmodError(f"Spack cannot take {text}: it knows packages only by name and version.", hint)
    if requirement.name.startswith("py-") and requirement.name[3:] in COMPANIONS:
        raise JaxmodError(f"There is no package {requirement.name}.", f"Name it as pip does: {requirement.name[3:]}.")
    span = Range()
    for clause in requirement.specifier:
        try:
            span &= _range(clause)
        except ValueError:
            hint = "Use ==, ~=, <, <=, > or >=, with a version that has only numbers."
            raise JaxmodError(f"Spack cannot take {clause} in {text}.", hint) from None
    if span.empty or (span.high and not any(span.high)):
        raise JaxmodError(f"No version meets {text}.")
    return f"py-{requirement.name}{inside(span)}"


def check_companions(
    extras: Sequence[str], jax: Version, matched: Matched | None, slot: Slot | None, folder: Path
) -> None:
    """Refuse a companion that the recipes lack. Spack would too, but a minute later and less clearly."""
    for requirement in map(Requirement, extras):
        name = requirement.name
        if name not in COMPANIONS:
            continue
        if matched is None:
            hint = f"Run `jaxmod spack generate --companions --output {folder}`."
            raise JaxmodError(f"The recipes have no {name} for jax {jax}: that pair was never tried.", hint)
        if name not in matched.versions:
            raise Refusal(f"No release of {name} that was tried works with jax {jax}.", "Use another release of JAX.")
        if slot and slot not in matched.slots[name]:
            arch, python = slot
            message = f"On jax {jax}, {name} needs a wheel that does not exist for Python {python} on {arch}."
            raise Refusal(message, "Use another Python, or another release of JAX.")
        if not requirement.specifier.contains(matched.versions[name]):
            message = f"The recipes have {name} {matched.versions[name]} for jax {jax}, but you need {requirement}."
            raise Refusal(message, "Leave the version out, or use another release of JAX.")


def _bundle_version(extras: Sequence[str]) -> str:
    """A digest of the packages, since Spack reuses an installed bundle of the same version even if they differ."""
    return hashlib.sha256(" ".join(extras).encode()).hexdigest()[:8]


def bundle_spec(extras: Sequence[str]) -> str:
    return BUNDLE + exactly([_bundle_version(extras)])


def bundle_files(extras: Sequence[str]) -> dict[str, str]:
    """A repo for one environment. With one root, Spack solves for JAX and the rest at once, and writes one module."""
    body = [f'"""JAX with {", ".join(extras)}."""', "", call("version", _bundle_version(extras))]
    body += to_run(call("depends_on", spec) for spec in ("py-jax", *map(spec_of, extras)))
    lines = [MARK, "from spack_repo.builtin.build_systems.bundle import BundlePackage", ""]
    lines += ["from spack.package import *", "", "", "class JaxStack(BundlePackage):"]
    lines += [f"    {line}".rstrip() for line in body]
    return {
        f"{REPO}/repo.yaml": f"repo:\n  namespace: {REPO}\n  api: v2.0\n",
        f"{REPO}/packages/jax_stack/package.py": "\n".join([*lines, ""]),
    }
