"""Faults from missing or misplaced files, and from variables. Wrong versions are left to the rules of `match`."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from jaxmod.catalog import Catalog, Flavor, load_catalog
from jaxmod.diagnose.cuda import Cuda, as_version
from jaxmod.diagnose.findings import Finding, finding_for
from jaxmod.diagnose.installation import Installation, Part
from jaxmod.diagnose.origins import module_behind, same_file
from jaxmod.diagnose.pins import of_the_time, requirement_for
from jaxmod.diagnose.pip import pip_command as pip_command
from jaxmod.diagnose.shadows import shadowing_packages, without_foreign_libraries
from jaxmod.match.limits import DEGRADED, INCOMPATIBLE, needs_library
from jaxmod.stack.toolkit import LIBDEVICE, PTXAS
from jaxmod.text import last_line, listed
from jaxmod.versions import release_of


def _described(part: Part) -> str:
    return f"{part.path} ({part.origin})" if part.origin else part.path


def installing(installation: Installation, requirements: Sequence[str], removals: Sequence[str] = ()) -> dict[str, Any]:
    """The fields of a finding that pip can fix."""
    commands = [pip_command(installation, "uninstall", *removals)] if removals else []
    if requirements:
        commands.append(pip_command(installation, "install", *requirements))
    command = "; ".join(filter(None, commands))
    return {"command": command, "requirements": tuple(requirements), "removals": tuple(removals)}


def package_faults(installation: Installation, catalog: Catalog | None = None) -> Iterator[Finding]:
    used = installation.distributions
    if len(installation.plugins) > 1:
        jaxlib = installation.version("jaxlib")
        # The one to keep fits jaxlib and has NVIDIA's libraries. Failing that it is the older, which more drivers run.
        kept = max(
            reversed(installation.plugins),
            key=lambda each: (
                installation.version(each.plugin) == jaxlib,
                f"nvidia-cudnn-cu{each.cuda_major}" in used,
            ),
        )
        others = [name for name in used if Flavor.of_plugin(name) not in (None, kept)]
        message = (
            f"The plugins for {listed(reversed(installation.plugins))} are both installed, and both claim the GPU."
        )
        repair = installing(installation, (), sorted(others))
        yield finding_for("plugin-conflict", message, f"Uninstall {listed(sorted(others))}.", **repair)
    elif installation.plugins:
        for name in installation.plugins[0].plugin_wheels:
            if name not in used:
                repair = installing(installation, [f"{name}=={installation.version('jaxlib')}"])
                yield finding_for("plugin-mismatch", f"The CUDA plugin is incomplete: {name} is missing.", **repair)
    if shadowing := shadowing_packages(catalog or load_catalog(), installation):
        yield shadowing


def _needs_the_driver(part: Part) -> bool:
    return "libcuda.so" in part.error


def _shadowing_libraries(cuda: Cuda, libraries: Mapping[str, Part]) -> dict[str, str]:
    """A message for each file that is loaded instead of JAX's own, unless it works and is at least as new."""
    shadows = {}
    for name, part in libraries.items():
        own = cuda.own_library(name)
        if not part.path or not os.path.exists(own) or same_file(part.path, own):
            continue
        ours = cuda.version_of(name, own)
        theirs, wanted = as_version(part.version), as_version(ours)
        is_as_new = theirs and wanted and theirs[:2] >= wanted[:2]
        stem = os.path.basename(part.path).partition(".so")[0]
        breaks_a_library = any(stem in each.error for each in libraries.values())
        if breaks_a_library or not is_as_new:
            loaded = f"{part.name} {part.version}".strip()
            shadows[part.path] = f"{loaded} is loaded from {_described(part)}, instead of JAX's own {ours or 'copy'}."
    cudnn = libraries.get("cudnn")
    if cudnn and cudnn.path and (foreign := next(cuda.foreign_cudnn_parts(cudnn), None)):
        other = f"another cuDNN {foreign.version}".strip()
        message = f"cuDNN {cudnn.version} would load one of its libraries from {other}: {_described(foreign)}."
        shadows[foreign.path] = message
    return shadows


def library_faults(cuda: Cuda, libraries: Mapping[str, Part], gpu_count: int) -> Iterator[Finding]:
    shadows = _shadowing_libraries(cuda, libraries)
    steps = without_foreign_libraries(cuda, shadows) if shadows else ()
    for message in shadows.values():
        yield finding_for("library-shadowed", message, command="; ".join(steps), steps=steps)
    for name, part in libraries.items():
        if (part.path and not part.error) or _needs_the_driver(part) or (shadows and part.error):
            continue
        jaxlib, has_plugin = release_of(cuda.installation.version("jaxlib")), bool(cuda.installation.plugins)
        if needs_library(cuda.catalog, cuda.catalog.components[name], jaxlib, has_plugin, gpu_count):
            cause = {"cudnn": "cudnn-missing", "nccl": "nccl-missing"}.get(name, "cuda-library-missing")
            if part.error:
                message = f"{part.name} does not load: {last_line(part.error)}."
            else:
                message = f"{part.name} is not found: there is no {cuda.soname(name)}."
            yield finding_for(cause, message, **_wheel_repair(cuda, name))


def _wheel_repair(cuda: Cuda, component: str) -> dict[str, Any]:
    """A wheel that has lost a file is uninstalled first, or pip would say that it is already installed."""
    installation = cuda.installation
    wheel = cuda.catalog.distribution(component, cuda.flavor) if cuda.flavor else None
    if not wheel or not cuda.verdict or wheel not in of_the_time(cuda.verdict) or installation.stack:
        return {}
    removals = [wheel] if wheel in installation.distributions else []
    return installing(installation, [requirement_for(cuda.verdict, component, wheel)], removals)


def _foreign_cuda_root(cuda: Cuda, ptxas: Part, folder: str) -> Finding:
    usable = all(os.path.exists(f"{folder}/{link}") for link in (PTXAS, LIBDEVICE))
    value = folder or "empty"
    if module := module_behind(folder, cuda.environ):
        value += f" (the module {module})"
    if usable:
        message = f"CUDA_ROOT is {value}, so JAX uses ptxas {ptxas.version} from there instead of its own."
    else:
        message = f"CUDA_ROOT is {value}. JAX uses it instead of its own CUDA, but ptxas or libdevice is missing there."
    stack = cuda.installation.stack
    command = f"export CUDA_ROOT={stack.prefix}/cuda" if stack else "unset CUDA_ROOT"
    fits = usable and ptxas.version.startswith(f"{cuda.major}.")
    return finding_for("foreign-cuda-root", message, severity=DEGRADED if fits else INCOMPATIBLE, command=command)


def _is_a_bad_fallback(cuda: Cuda, part: Part, link: str, folder: str) -> bool:
    """Whether XLA took this file from the host, although JAX should have its own or needs another major version."""
    own = cuda.own.get(link, "")
    if (folder and os.path.exists(f"{folder}/{link}")) or same_file(part.path, own) or "-packages/" in part.path:
        return False
    has_wheel = cuda.flavor and cuda.catalog.distribution("ptxas", cuda.flavor) in cuda.installation.distributions
    if (has_wheel or cuda.installation.stack) and not os.path.exists(own):
        return True
    return bool(cuda.flavor and part.version) and not part.version.startswith(f"{cuda.major}.")


def _missing_from_compiler(cuda: Cuda, part: Part, link: str, folder: str) -> Finding:
    cause, own = f"{part.name}-missing", cuda.own.get(link, "")
    result = f"XLA would fall back on {part.path}" if part.path else "XLA finds none elsewhere"
    if part.version:
        result += f", from CUDA {part.version}"
    if not folder and os.path.exists(own):
        flags = f"{cuda.environ.get('XLA_FLAGS', '')} --xla_gpu_cuda_data_dir={own.removesuffix(f'/{link}')}"
        message = f"XLA_FLAGS does not point to {own}, so {result}."
        command = f"export XLA_FLAGS={shlex.quote(flags.strip())}"
        return finding_for(cause, message, "Add --xla_gpu_cuda_data_dir to XLA_FLAGS.", command=command)
    place = f"There is no {link} in {folder}" if folder else f"JAX has no {part.name} of its own"
    return finding_for(cause, f"{place}, and {result}.", **_wheel_repair(cuda, "ptxas"))


def compiler_faults(cuda: Cuda, compiler: Mapping[str, Part], folder: str, named_by: str) -> Iterator[Finding]:
    """`folder` is XLA's data directory. If a file is not there, XLA silently uses the host's."""
    if named_by == "CUDA_ROOT" and PTXAS in cuda.own and not same_file(f"{folder}/{PTXAS}", cuda.own[PTXAS]):
        yield _foreign_cuda_root(cuda, compiler["ptxas"], folder)
        return
    for part, link in ((compiler["ptxas"], PTXAS), (compiler["libdevice"], LIBDEVICE)):
        if not part.path or _is_a_bad_fallback(cuda, part, link, folder):
            yield _missing_from_compiler(cuda, part, link, folder)


def flag_command(environ: Mapping[str, str], unknown: Sequence[str]) -> str:
    left = [flag for flag in environ.get("XLA_FLAGS", "").split() if flag.partition("=")[0] not in unknown]
    return f"export XLA_FLAGS={shlex.quote(' '.join(left))}" if left and unknown else "unset XLA_FLAGS"
