"""Applying the rules of `check` to the versions that an installation has."""

from __future__ import annotations

import re
from collections.abc import Sequence

from jaxmod.catalog import CPU, Catalog, Flavor
from jaxmod.deploy.forward_compat import compat_from
from jaxmod.diagnose.cuda import as_version, has_cuda_built_in
from jaxmod.diagnose.dependencies import on_jax
from jaxmod.diagnose.faults import installing
from jaxmod.diagnose.findings import Finding
from jaxmod.diagnose.installation import Installation
from jaxmod.diagnose.pins import for_reason
from jaxmod.match.subject import Combination, ForwardCompat, Node
from jaxmod.match.verdict import Reason, judge, judge_build, plugin_mismatch
from jaxmod.versions import Version, release_of

_SETTLED_BY_RUNNING = ("python-unsupported", "no-wheel")
"""These reasons say that no wheel exists, which cannot apply to a JAX that is already installed."""
_WHEELS_ONLY = (
    "glibc-too-old",
    "gpu-needs-jit",
    "cuda-library-too-old",
    "cuda-too-new",
    "cudnn-too-old",
    "cudnn-too-new",
    "yanked",
)


def _flavor(installation: Installation, local: str) -> Flavor | None:
    """None for a jaxlib that has CUDA built in, and does not say which."""
    if installation.plugins:
        return installation.plugins[0]
    if tagged := re.match(r"cuda(\d\d)", local):
        return Flavor.cuda(int(tagged[1]))
    return None if has_cuda_built_in(installation) else CPU


def software_of(catalog: Catalog, installation: Installation) -> Combination:
    jaxlib, _, local = installation.version("jaxlib").partition("+")
    flavor = _flavor(installation, local)
    versions = catalog.versions_in(installation.packages, CPU)
    if flavor:
        for name in flavor.plugin_wheels:
            version = as_version(installation.version(name))
            if version and version != release_of(jaxlib):
                versions.setdefault("plugin", version)
    if not re.match(r"cuda\d\d", local):
        local = ""
    jax = release_of(installation.version("jax"))
    found = compat_from(installation.environ)
    compat = ForwardCompat.from_json(found) if found else None
    return Combination(jax, release_of(jaxlib), flavor, local, installation.series, versions, compat=compat)


def reasons_against(
    catalog: Catalog, installation: Installation, software: Combination, nodes: Sequence[Node], built: Version | None
) -> list[Reason]:
    """The reasons of `check`. For a jaxlib that conda or Spack compiled, the rules on JAX's wheels are skipped."""
    verdict = judge(catalog, software, nodes)
    reasons = list(verdict.reasons)
    if verdict.build is None and software.jaxlib:
        reasons += plugin_mismatch(software, software.jaxlib)
    if not installation.from_wheels:
        reasons = [reason for reason in reasons if reason.id not in _WHEELS_ONLY]
        if built and verdict.build and verdict.build.built_cudnn:
            again = judge_build(catalog, verdict.release, verdict.build._replace(built_cudnn=built), software, nodes)
            reasons += [reason for reason in again.reasons if reason.id in ("cudnn-too-old", "cudnn-too-new")]
    return [reason for reason in reasons if reason.id not in (*_SETTLED_BY_RUNNING, "cpu-only-jaxlib")]


def finding_from_reason(
    catalog: Catalog, installation: Installation, software: Combination, nodes: Sequence[Node], reason: Reason
) -> Finding:
    finding = Finding(reason.id, reason.message, reason.fix or "Use another stack.", reason.severity)
    if companion := next(iter(reason.change.keys() & on_jax(installation)), ""):
        return finding._replace(package=companion)
    if installation.stack_below:
        return finding
    return finding._replace(**installing(installation, for_reason(catalog, installation, software, nodes, reason)))
