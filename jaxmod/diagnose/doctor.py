"""Examining a Python environment: what JAX would use there, what is wrong with that, and the command that fixes it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from jaxmod.catalog import CPU, Catalog, Flavor
from jaxmod.deploy.forward_compat import compat_from
from jaxmod.detect import Gpus
from jaxmod.diagnose.cuda import Cuda, as_version, has_cuda_built_in
from jaxmod.diagnose.explain import explain_text
from jaxmod.diagnose.faults import compiler_faults, flag_command, library_faults, package_faults, pip_command
from jaxmod.diagnose.findings import Finding, finding_for, table
from jaxmod.diagnose.installation import Answer, Installation, Part, ask, examine
from jaxmod.diagnose.network import network_faults
from jaxmod.diagnose.remedy import remedy
from jaxmod.match.advice import advise
from jaxmod.match.limits import INCOMPATIBLE, UNKNOWN
from jaxmod.match.subject import Combination, ForwardCompat, Node
from jaxmod.match.verdict import Reason, judge, judge_build, plugin_mismatch
from jaxmod.probe.parts import ON_CPU
from jaxmod.stack.tree import Tree
from jaxmod.text import last_line
from jaxmod.versions import Version, parse_cudnn, release_of

_SETTLED_BY_RUNNING = ("python-unsupported", "no-wheel")
"""These say whether a wheel can be had, which an installation has shown."""
_WHEELS_ONLY = (
    "glibc-too-old",
    "gpu-needs-jit",
    "cuda-library-too-old",
    "cuda-too-new",
    "cudnn-too-old",
    "cudnn-too-new",
    "yanked",
)
_CHOSEN = ("JAX_PLATFORMS", "JAX_PLATFORM_NAME")


class Report(NamedTuple):
    python: Part
    nodes: Sequence[Node]
    parts: list[Part]
    variables: dict[str, str]
    notes: list[str]
    findings: list[Finding]
    commands: list[str]


def _flavor(installation: Installation, local: str) -> Flavor | None:
    """None for a jaxlib that has CUDA built in, and does not say which."""
    if installation.plugins:
        return installation.plugins[0]
    if tagged := re.match(r"cuda(\d\d)", local):
        return Flavor.cuda(int(tagged[1]))
    return None if has_cuda_built_in(installation) else CPU


def _software(catalog: Catalog, installation: Installation) -> Combination:
    jaxlib, _, local = installation.version("jaxlib").partition("+")
    flavor = _flavor(installation, local)
    packages = {name: each.version for name, each in installation.distributions.items()}
    versions = catalog.versions_in(packages, CPU)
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


def _reasons(
    catalog: Catalog, installation: Installation, software: Combination, nodes: Sequence[Node], built: Version | None
) -> list[Reason]:
    """The reasons of `check`. Of a jaxlib that someone else compiled, only what holds for any build is judged."""
    verdict, _ = advise(catalog, software, nodes)
    reasons = list(verdict.reasons)
    if verdict.build is None and software.jaxlib:
        reasons += plugin_mismatch(software, software.jaxlib)
    if not installation.from_wheels:
        reasons = [reason for reason in reasons if reason.id not in _WHEELS_ONLY]
        if built and verdict.build and verdict.build.built_cudnn:
            again = judge_build(catalog, verdict.release, verdict.build._replace(built_cudnn=built), software, nodes)
            reasons += [reason for reason in again.reasons if reason.id in ("cudnn-too-old", "cudnn-too-new")]
    return [reason for reason in reasons if reason.id not in (*_SETTLED_BY_RUNNING, "cpu-only-jaxlib")]


def _from_reason(catalog: Catalog, installation: Installation, software: Combination, reason: Reason) -> Finding:
    flavor, pins = software.flavor or CPU, []
    limits = judge(catalog, software).limits
    for component, version in reason.change.items():
        if component in ("plugin", "jaxlib"):
            release = software.jax and catalog.release(software.jax)
            plugin = flavor.plugin_wheels if installation.plugins else ()
            pins += [f"{name}=={release.jaxlib if release else version}" for name in ("jaxlib", *plugin)]
        elif (wheel := catalog.distribution(component, flavor)) in installation.distributions:
            bounds = (limit.allowed for limit in limits if limit.id == reason.id and component in limit.components)
            release = software.jax and catalog.release(software.jax)
            period = release.period.get(wheel) if release else None
            pins.append(f"{wheel}=={period}" if period else f"{wheel}{next(bounds, f'=={version}.*')}")
    command = pip_command(installation, "install", *pins) if pins else ""
    return Finding(reason.id, reason.message, reason.fix or "Use another release.", reason.severity, command=command)


def _from_failure(catalog: Catalog, errors: str, doing: str) -> list[Finding]:
    found = [
        each._replace(line=None) for each in explain_text(catalog, errors.encode()) if each.severity == INCOMPATIBLE
    ]
    return found or [finding_for("import-failed", f"{doing} fails.", evidence=last_line(errors))]


def _companion_faults(catalog: Catalog, installation: Installation, answer: Answer) -> Iterator[Finding]:
    seen = set()
    for package, modules in table("places")["companions"].items():
        error = "".join(answer.said.get(f"companion {module}", "") for module in modules)
        if error and last_line(error) not in seen:
            seen.add(last_line(error))
            # Its own missing dependency is no fault of JAX's, so an unknown error counts only if it names JAX.
            known = [each._replace(line=None) for each in explain_text(catalog, error.encode())]
            if not known and "jax" in last_line(error).lower():
                message = f"{package} {installation.version(package)} cannot be imported beside this JAX."
                known = [finding_for("companion-mismatch", message, evidence=last_line(error))]
            yield from known[:1]


def _merged(placed: Sequence[Finding], judged: Sequence[Finding], observed: Sequence[Finding]) -> list[Finding]:
    """Misplaced files explain wrong versions, so they lead; then what both the rules and a real failure show."""
    shown = {finding.id: finding.evidence for finding in observed}
    known = [*placed, *sorted(judged, key=lambda finding: finding.id not in shown)]
    known = [finding._replace(evidence=shown.pop(finding.id, finding.evidence)) for finding in known]
    accounted = any(finding.severity == INCOMPATIBLE for finding in known)
    rest = [
        each for each in observed if each.id in shown and not (accounted and (each.tell or each.id == "import-failed"))
    ]
    return sorted([*known, *rest], key=lambda finding: finding.severity != INCOMPATIBLE)


def _gpu_faults(catalog: Catalog, installation: Installation, notes: list[str]) -> list[Finding]:
    environ = {**installation.environ, "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    answer = ask(installation.python, environ, ["gpu"])
    if "devices" not in answer.said:
        return _from_failure(catalog, answer.errors, "Computing on the GPU")
    notes.append(f"JAX computed on the GPU. It sees: {', '.join(answer.said['devices'])}.")
    return []


def _setting_faults(installation: Installation, software: Combination, nodes: Sequence[Node]) -> Iterator[Finding]:
    if not (gpu := next((node.gpu for node in nodes if node.gpu), None)):
        return
    if software.flavor == CPU:
        message = f"jaxlib {software.jaxlib} has no CUDA plugin beside it, so JAX would leave the {gpu} unused."
        yield finding_for("cpu-only-jaxlib", message)
    for name in _CHOSEN:
        if (value := installation.environ.get(name)) and not re.search("cuda|gpu", value):
            yield finding_for(
                "platform-forced", f"{name} is {value}, so JAX leaves the GPU unused.", command=f"unset {name}"
            )


def _absent(installation: Installation) -> Finding | None:
    for name in ("jax", "jaxlib"):
        file, version = installation.modules.get(name, ("", ""))
        if file and not version and not file.endswith("/__init__.py"):
            return finding_for("package-shadowed", f"{file} is imported in the place of {name}.", "Rename that file.")
        if not file or not as_version(installation.version(name)):
            loaded = installation.environ.get("JAXMOD_PREFIX")
            aside = " A JAX module is loaded, but this Python does not see it." if loaded else ""
            return finding_for("jax-missing", f"{installation.python} has no {name}.{aside}", "Load a JAX module.")
    return None


def _with_every_library(
    installation: Installation, environ: Mapping[str, str], plan: Mapping[str, Any], said: Mapping[str, Any]
) -> dict[str, Any]:
    """If JAX did not start, the plugin alone is asked. It crashes on a broken library, so the loader is asked last."""
    said = dict(said)

    def ask_for_the_rest(version_modules: Sequence[str]) -> None:
        left = [each for each in plan["libraries"] if f"library {each['id']}" not in said]
        if left:
            answer = ask(installation.python, environ, ["libraries"], libraries=left, version_modules=version_modules)
            said.update(answer.said)

    if "done start" not in said:
        ask_for_the_rest(plan["version_modules"])
    ask_for_the_rest([])
    return said


def _cuda_faults(
    cuda: Cuda, said: Mapping[str, Any], nodes: Sequence[Node], parts: list[Part]
) -> tuple[dict[str, Version], list[Finding]]:
    """The versions of the CUDA that JAX would use, and what is wrong with where it comes from. Adds to `parts`."""
    libraries, compiler = cuda.libraries(said), cuda.compiler(said)
    parts += [*libraries.values(), *compiler.values()]
    gpu_count = max((node.gpu_count or 0 for node in nodes), default=0)
    faults = [*library_faults(cuda, libraries, gpu_count), *compiler_faults(cuda, compiler, *cuda.data_folder(said))]
    used = dict(libraries)
    if not any(fault.id == "ptxas-missing" for fault in faults):
        used["ptxas"] = compiler["ptxas"]
    return {name: release_of(part.version) for name, part in used.items() if as_version(part.version)}, faults


def _with_flag_command(finding: Finding, errors: str, environ: Mapping[str, str]) -> Finding:
    if finding.id != "bad-xla-flag":
        return finding
    complaints = "".join(re.findall(r"Unknown flags? in XLA_FLAGS:(.*)", errors))
    return finding._replace(command=flag_command(environ, re.findall(r"--[\w-]+", complaints)))


def _run_and_judge(
    catalog: Catalog, installation: Installation, nodes: Sequence[Node], here: Gpus, parts: list[Part], notes: list[str]
) -> tuple[Combination, list[Finding]]:
    """Start JAX, see what it loads, and judge that. Adds to `parts` and `notes` as it goes."""
    software, environ = _software(catalog, installation), {**installation.environ, **ON_CPU}
    cuda, steps = None, ["start", "companions"]
    if software.flavor != CPU:
        build = judge(catalog, software._replace(versions={})).build
        cuda, steps = (
            Cuda(catalog, installation, software.flavor or Flavor(), build),
            ["start", "libraries", "companions"],
        )
    companions = []
    for name, modules in table("places")["companions"].items():
        if name in installation.distributions:
            parts.append(installation.part(name))
            companions += modules

    plan = cuda.plan() if cuda else {}
    answer = ask(installation.python, environ, steps, companions=companions, **plan)
    said, started = answer.said, "done start" in answer.said
    observed = list(_companion_faults(catalog, installation, answer))
    if not started:
        observed += _from_failure(catalog, answer.errors, "Starting JAX")
    elif cuda and "done libraries" not in said:
        observed += _from_failure(catalog, answer.errors, "Loading CUDA")

    misplaced = [*package_faults(installation), *_setting_faults(installation, software, nodes)]
    if cuda:
        said = _with_every_library(installation, environ, plan, said)
        versions, faults = _cuda_faults(cuda, said, nodes, parts)
        software = software._replace(versions={**software.versions, **versions})
        misplaced += faults
        if "CUDA_ROOT" in environ and not cuda.reads_cuda_root and not installation.stack:
            notes.append(f"jax {software.jax} does not read CUDA_ROOT.")

    built = parse_cudnn(str(said["built_cudnn"])) if "built_cudnn" in said else None
    reasons = _reasons(catalog, installation, software, nodes, built)
    notes += [f"{reason.message} {reason.fix}" for reason in reasons if reason.severity == UNKNOWN]
    judged = [_from_reason(catalog, installation, software, each) for each in reasons if each.severity != UNKNOWN]

    if here.problem:
        observed += _from_failure(catalog, here.problem, "Asking the NVIDIA driver")
    elif cuda and started and here.cards:
        observed += _gpu_faults(catalog, installation, notes)
    elif cuda and not here.cards:
        declared = "" if any(node.gpu for node in nodes) else " To judge one, add --gpu and --driver."
        notes.append(f"This node has no GPU, so nothing was run on one.{declared}")
    observed = [_with_flag_command(finding, answer.errors, environ) for finding in observed]
    return software, _merged(misplaced, judged, observed)


def diagnose(
    catalog: Catalog,
    trees: Sequence[Tree],
    python: str,
    nodes: Sequence[Node],
    here: Gpus,
    environ: Mapping[str, str] = os.environ,
) -> Report:
    """`nodes` is the hardware to judge for, and `here` is what this node has."""
    installation = examine(python, environ)
    plugins = sorted(filter(Flavor.of_plugin, installation.distributions))
    parts = [installation.part(name) for name in ("jax", "jaxlib", *plugins, "numpy")]
    notes: list[str] = []
    if absent := _absent(installation):
        software, findings = Combination(), [absent]
    else:
        software, findings = _run_and_judge(catalog, installation, nodes, here, parts, notes)
        if software.flavor != CPU:
            findings += network_faults(trees, environ)
    variables = {name: environ[name] for name in table("places")["variables"] if name in environ}
    commands = remedy(catalog, trees, installation, software, nodes, findings)
    return Report(
        Part("Python", installation.about["version"], python), nodes, parts, variables, notes, findings, commands
    )
