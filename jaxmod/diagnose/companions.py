"""The packages that use JAX: which fail to import or to take a step, and which of them is to blame."""

from __future__ import annotations

import inspect
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from jaxmod.catalog import Catalog
from jaxmod.diagnose.dependencies import distribution_holding, on_jax, source_of
from jaxmod.diagnose.explain import explain_text
from jaxmod.diagnose.findings import Finding, finding_for, table
from jaxmod.diagnose.installation import Answer, Installation, ask
from jaxmod.modules.index import Entry
from jaxmod.packages.project import is_part_of_jax
from jaxmod.probe import steps
from jaxmod.sources.urls import local_path
from jaxmod.stack.verify import steps_for
from jaxmod.text import last_line
from jaxmod.versions import release_of


def _has_module(installation: Installation, package: str, module: str) -> bool:
    folders = [Path(installation.distributions[package].folder)]
    if (source := source_of(installation, package)).startswith("-e file:"):
        project = local_path(source.removeprefix("-e "))
        folders += [project, project / "src"]
    return any(Path(folder, *module.split("."), "__init__.py").exists() for folder in folders)


def modules_to_import(installation: Installation) -> dict[str, list[str]]:
    """The modules to try for each package that uses JAX. Others, such as a top-level `tests`, are unsafe to import."""
    modules = {}
    for name in sorted(on_jax(installation)):
        named = [module for module, package in table("places")["distributions"].items() if package == name]
        guessed = named[0] if named else name.replace("-", "_")
        if name in table("places")["companions"]:
            modules[name] = list(table("places")["companions"][name])
        elif _has_module(installation, name, guessed):
            modules[name] = [guessed]
    return modules


def start_and_import(
    installation: Installation,
    environ: Mapping[str, str],
    modules: Mapping[str, Sequence[str]],
    cuda_plan: Mapping[str, Any] | None = None,
) -> Answer:
    """In one process: start JAX, load the CUDA libraries if there is a plan, import `modules` and take their steps."""
    plan = {
        "companions": [module for each in modules.values() for module in each],
        "training": [name for name, _, fits in steps_for(installation.packages) if fits and name in modules],
        "steps_source": inspect.getsource(steps),
        **(cuda_plan or {}),
    }
    libraries = ["libraries"] if cuda_plan else []
    return ask(installation.python, environ, ["start", *libraries, "companions", "training"], **plan)


def import_errors(modules: Mapping[str, Sequence[str]], said: Mapping[str, Any]) -> dict[str, str]:
    """The traceback of each package that failed, in its import or else in its step."""
    errors = {}
    for name, each in modules.items():
        errors[name] = "".join(said.get(f"companion {module}", "") for module in each) or said.get(f"step {name}", "")
    return {name: error for name, error in errors.items() if error}


def _raised_by(installation: Installation, error: str) -> str:
    """The package of the last frame outside JAX. flax fails through optax and chex, and then chex is to blame."""
    for path in reversed(re.findall(r'^  File "(.+)", line', error.rpartition("Traceback (most")[2], re.MULTILINE)):
        package = distribution_holding(installation, path)
        if package and not is_part_of_jax(package):
            return package
    return ""


def companion_faults(
    catalog: Catalog, installation: Installation, errors: Mapping[str, str], published: Sequence[Entry]
) -> list[Finding]:
    """One finding for each package that raised an error."""
    found: dict[str, Finding] = {}
    jax = str(release_of(installation.version("jax")))
    for imported, error in errors.items():
        package = _raised_by(installation, error) or imported
        title = f"{package} {installation.version(package)}"
        known = explain_text(catalog, error.encode(), published, {"jax": jax, "package": package})
        known = [each for each in known if not each.minor]
        if known:
            message = re.sub(rf"^{re.escape(package)} ", f"{title} ", known[0].message)
            found.setdefault(package, known[0]._replace(message=message, line=None, package=package))
        elif 'File "<steps>"' in error and not last_line(error).startswith(("OSError", "PermissionError")):
            message = f"{title} imports with this JAX, but fails at its first step."
            found.setdefault(
                package, finding_for("companion-mismatch", message, evidence=last_line(error), package=package)
            )
        elif re.search(r"jax", last_line(error), re.IGNORECASE) or "/jax/_src/" in error:
            # A package's own missing dependency is no fault of JAX's, so an unknown error counts only if JAX is in it.
            message = f"{title} cannot be imported with this JAX."
            found.setdefault(
                package, finding_for("companion-mismatch", message, evidence=last_line(error), package=package)
            )
    return list(found.values())
