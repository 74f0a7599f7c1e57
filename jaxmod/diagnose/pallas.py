"""Whether a Pallas kernel would compile. Mosaic GPU finds ptxas in its own way, so it can fail where JAX works."""

from __future__ import annotations

import inspect
import os
import shlex
import shutil
from collections.abc import Sequence

from jaxmod.diagnose.cuda import Cuda, as_version, ptxas_version
from jaxmod.diagnose.findings import Finding, finding_for
from jaxmod.diagnose.installation import ask
from jaxmod.diagnose.origins import same_file
from jaxmod.match.subject import Node
from jaxmod.probe import kernels
from jaxmod.probe.parts import ON_CPU
from jaxmod.stack.toolkit import PTXAS
from jaxmod.stack.verify import pallas_targets
from jaxmod.text import last_line
from jaxmod.versions import Version, release_of


def _foreign_ptxas(cuda: Cuda) -> Finding | None:
    """One of the same CUDA that is at least as new does no harm."""
    own, found = cuda.own.get(PTXAS), shutil.which("ptxas", path=cuda.environ.get("PATH", ""))
    if not own or not found or same_file(own, found):
        return None
    ours, theirs = as_version(ptxas_version(own)), as_version(ptxas_version(found))
    if not ours or not theirs or (theirs[0] == ours[0] and theirs[:2] >= ours[:2]):
        return None
    message = f"Pallas kernels would be compiled with ptxas {theirs}, from {found}, instead of JAX's own {ours}."
    command = f'export PATH={shlex.quote(os.path.dirname(own))}:"$PATH"'
    return finding_for("foreign-ptxas", message, command=command)


def pallas_faults(cuda: Cuda, nodes: Sequence[Node], notes: list[str]) -> list[Finding]:
    """For a JAX that starts. Adds to `notes`."""
    installation, jaxlib = cuda.installation, release_of(cuda.installation.version("jaxlib"))
    capabilities = [node.gpu.capability for node in nodes if node.gpu] or [Version("9.0")]
    targets = pallas_targets(cuda.catalog, jaxlib, capabilities)
    if not (targets and installation.from_wheels):
        return []
    if cuda.catalog.behaviour("mosaic-ptxas-from-path", jaxlib) and (foreign := _foreign_ptxas(cuda)):
        return [foreign]
    environ = {**installation.environ, **ON_CPU, "JAX_ENABLE_COMPILATION_CACHE": "false"}
    answer = ask(installation.python, environ, ["pallas"], pallas=targets, kernels_source=inspect.getsource(kernels))
    if "done pallas" in answer.said:
        return []
    error = last_line(answer.errors.partition("\nPython ended with")[0])
    # pip leaves absl out of a bare JAX, and most programs use no Pallas.
    if "No module named 'absl" in error:
        notes.append("Pallas needs absl-py, which is not installed.")
        return []
    return [finding_for("pallas-fails", evidence=error)]
