"""The bounds that a build and a node put on versions. A verdict tests them, and a lock resolves inside them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from jaxmod.base.versions import Range, Version, parse_range
from jaxmod.catalog import Architecture, Build, Catalog, Component
from jaxmod.gpus.nodes import Node

INCOMPATIBLE, DEGRADED, UNKNOWN, OK = "incompatible", "degraded", "unknown", "ok"
PREFERRED = "preferred"
"""A limit that a lock keeps to where it can, and that no verdict mentions."""

TOOLKIT = ("ptxas", "cuda", "nvjitlink", "cublas")
"""The components that are numbered as the toolkit is. jaxlib 0.12.0 compiles with nvJitLink, and others run ptxas."""


class Limit(NamedTuple):
    id: str
    severity: str
    components: tuple[str, ...]
    allowed: Range
    why: str
    source: str
    node: str = ""
    from_driver: bool = False
    """Whether a newer driver would lift the limit."""


@cache
def _library_limits(who: str, cuda: Range, built_cudnn: Version, source: str) -> tuple[Limit, ...]:
    """Cached, because a build is judged again for each module, GPU and pair of site modules."""
    assert cuda.low
    for_cuda = f"{who} needs CUDA {cuda.in_words()}"
    same_major = Range(high=cuda.low.cut(1).next())
    # XLA accepts the cuDNN major that it was built with, from that minor on, whatever JAX's documentation says.
    floor = built_cudnn.cut(2)
    for_cudnn = f"{who} was built with cuDNN {built_cudnn}, so it needs cuDNN {floor} or a later {floor[0]}.x"
    return (
        Limit("cuda-library-too-old", INCOMPATIBLE, ("cuda", "ptxas"), Range(low=cuda.low), for_cuda, source),
        Limit("cuda-too-new", INCOMPATIBLE, ("cuda", "ptxas"), Range(high=cuda.high), for_cuda, source),
        Limit("cuda-too-new", INCOMPATIBLE, ("cublas", "nvjitlink"), same_major, for_cuda, source),
        Limit("cudnn-too-old", INCOMPATIBLE, ("cudnn",), Range(low=floor), for_cudnn, source),
        Limit("cudnn-too-new", INCOMPATIBLE, ("cudnn",), Range(high=floor.cut(1).next()), for_cudnn, source),
    )


@cache
def _nccl_limit(who: str, specifier: str, source: str) -> Limit:
    allowed = parse_range(specifier)
    why = f"For jobs on several GPUs, {who} asks for NCCL {allowed.in_words()}"
    return Limit("nccl-too-old", DEGRADED, ("nccl",), allowed, why, source)


def build_limits(catalog: Catalog, build: Build, from_wheels: bool) -> Iterator[Limit]:
    if build.built_cudnn is None or build.cuda.low is None:
        return
    who = f"jaxlib {build.jaxlib}+{build.local}" if build.local else f"jaxlib {build.jaxlib}"
    yield from _library_limits(who, build.cuda, build.built_cudnn, build.source)
    if build.local and not from_wheels:
        return
    if specifier := build.requires.get(catalog.distribution("nccl", build.flavor) or ""):
        yield _nccl_limit(who, specifier, build.source)
    if not from_wheels:
        return
    specifier = build.requires.get(catalog.distribution("ptxas", build.flavor) or "", "")
    if specifier.startswith(">="):
        floor = Version(specifier[2:].partition(",")[0])
        why = f"{who} asks for the ptxas wheel {floor} or newer"
        yield Limit("ptxas-too-old", INCOMPATIBLE, ("ptxas",), Range(low=floor), why, build.source)


def has_machine_code(build: Build, capability: Version) -> bool:
    """Machine code runs on the later minor versions of its own compute capability."""
    return any(code[0] == capability[0] and code <= capability for code in build.sass)


def cuda_series(cuda: Version) -> Version:
    """The part of a CUDA version that others must share to work with it: the major, or before CUDA 11 the minor too."""
    return cuda.cut(1 if cuda[0] > 10 else 2)


def suits(built: Version | None, cuda: Version) -> bool:
    """Whether a cuDNN or NCCL that was built for one CUDA works with another."""
    if built is None:
        return True
    length = min(len(built), len(cuda_series(cuda)))
    return built[:length] == cuda[:length]


def nccl_specifier(catalog: Catalog, build: Build) -> str | None:
    """The versions of NCCL that a build accepts; None for one that has NCCL built in, or no GPU support."""
    external = catalog.behaviour("external-nccl", build.jaxlib)
    if not (external and build.cuda_major):
        return None
    requires = {} if build.local else build.requires
    return requires.get(catalog.distribution("nccl", build.flavor) or "", f">={external['floor']}")


def needs_library(catalog: Catalog, component: Component, jaxlib: Version, has_plugin: bool, gpu_count: int) -> bool:
    """Whether JAX fails without one of CUDA's libraries."""
    if component.needed_by == "plugin":
        return has_plugin
    if component.needed_by == "several-gpus":
        return gpu_count > 1 and catalog.behaviour("external-nccl", jaxlib) is not None
    return component.needed_by == "jax"


def unjudged(catalog: Catalog, facts: Mapping[str, Version], given: Iterable[str]) -> list[str]:
    """The components without which a rule on one of the `given` ones cannot be judged."""
    lacking = []
    for issue in catalog.issues_for(facts.get("jax"), facts.get("jaxlib")):
        named = [name for name in (*issue.when, issue.component) if name in catalog.components]
        could_hold = all(span.covers(facts[name]) for name, span in issue.when.items() if name in facts)
        is_met = issue.component in facts and issue.allowed.admits(facts[issue.component])
        if could_hold and not is_met and not set(named).isdisjoint(given):
            lacking += [name for name in named if name not in facts]
    return list(dict.fromkeys(lacking))


@cache
def _gpu_limits(gpu: str, known: Architecture, first_driver: Version | None, node: str) -> tuple[Limit, ...]:
    """What a GPU needs of CUDA, cuDNN and the driver. It is the same for every build."""
    limits = []

    def add(name: str, components: tuple[str, ...], allowed: Range, why: str) -> None:
        limits.append(Limit(name, INCOMPATIBLE, components, allowed, why, known.source, node))

    if first := known.cuda.low:
        add("ptxas-too-old", TOOLKIT, Range(low=first), f"{gpu} needs CUDA {first} or newer")
    if first_driver:
        add("driver-too-old", ("driver",), Range(low=first_driver), f"{gpu} needs driver {first_driver} or newer")
    if last := known.last_driver:
        add("driver-too-new", ("driver",), Range(high=last.next()), f"{last} is the last driver branch for {gpu}")
    if end := known.cuda.high:
        add("gpu-unsupported", ("cuda",), Range(high=end), f"CUDA {end} does not target {gpu}")
    if first := known.cudnn.low:
        add("cudnn-too-old", ("cudnn",), Range(low=first), f"{gpu} needs cuDNN {first} or newer")
    if end := known.cudnn.high:
        add("gpu-unsupported", ("cudnn",), Range(high=end), f"cuDNN has no kernels for {gpu} from {end}")
    return tuple(limits)


def node_limits(catalog: Catalog, build: Build, node: Node, cuda: Version | None) -> Iterator[Limit]:
    """`cuda` is the toolkit in use, if that is known."""
    if build.cuda.low is None or build.built_cuda is None:
        return
    if cuda is None or not build.cuda.covers(cuda):
        cuda = build.cuda.low
    if floor := catalog.oldest_driver(cuda):
        why = f"CUDA {cuda_series(cuda)} needs driver {floor} or newer"
        source = catalog.source("minor_compatibility")
        yield Limit("driver-too-old", INCOMPATIBLE, ("driver",), Range(low=floor), why, source, node.name)
    if build.cuda_major == 12 and (row := catalog.behaviour("driver-floor", build.jaxlib)):
        why = f"On a driver older than {row['driver']}, jaxlib {build.jaxlib} {row['effect']}"
        floors = Range(low=Version(row["driver"]))
        yield Limit("driver-too-old", row["severity"], ("driver",), floors, why, row["source"], node.name)
    if node.gpu and (known := catalog.architectures.get(node.gpu.capability)):
        gpu = f"{node.gpu} (compute capability {known.capability})"
        first_driver = catalog.driver_branch(known.cuda.low) if known.cuda.low else None
        yield from _gpu_limits(gpu, known, first_driver, node.name)
        branch = catalog.driver_branch(build.built_cuda)
        if branch and not has_machine_code(build, known.capability):
            why = f"jaxlib {build.jaxlib} has only PTX for {gpu}, which takes driver {branch} or newer to compile"
            yield Limit("driver-too-old", INCOMPATIBLE, ("driver",), Range(low=branch), why, build.source, node.name)
    supported = catalog.cuda_of_driver(node.driver) if node.driver else None
    if supported and supported[0] == build.cuda_major and (row := catalog.behaviour("newer-ptxas", build.jaxlib)):
        why = f"Driver {node.driver} supports CUDA {supported}, and with a newer ptxas {row['effect']}"
        allowed = Range(high=supported.next())
        limit = Limit("driver-older-than-ptxas", row["severity"], ("ptxas",), allowed, why, row["source"], node.name)
        yield limit._replace(from_driver=True)


def issue_limits(catalog: Catalog, facts: Mapping[str, Version], node: Node) -> Iterator[Limit]:
    """The known bad combinations that `facts` and `node` fall into."""
    known = dict(facts)
    if node.gpu:
        known["gpu"] = node.gpu.capability
    if node.driver:
        known["driver"] = node.driver
    if node.gpu_count is not None:
        known["gpu_count"] = Version.of(node.gpu_count)
    for issue in catalog.issues_for(known.get("jax"), known.get("jaxlib")):
        severity = issue.severity
        for key, span in issue.when.items():
            if key == "gpu_count" and node.gpu_count is None:
                severity = DEGRADED
                continue
            if key not in known or not span.covers(known[key]):
                break
        else:
            if any(key in known and span.covers(known[key]) for key, span in issue.unless.items()):
                continue
            name = node.name if issue.when.keys() & {"gpu", "gpu_count", "driver"} else ""
            limit = Limit(issue.id, severity, (issue.component,), issue.allowed, issue.message, issue.source, name)
            # A driver compiles what an old ptxas cannot, if it is as new as the ptxas that is wanted.
            yield limit._replace(from_driver=issue.id == "ptxas-too-old" and "driver" in issue.when)


def software_limits(
    catalog: Catalog, build: Build, nodes: Sequence[Node], facts: Mapping[str, Version], from_wheels: bool
) -> tuple[list[Limit], list[tuple[Node, Limit]]]:
    """The limits on the software, and those on each node's driver."""
    limits = list(build_limits(catalog, build, from_wheels))
    on_drivers = []
    for node in nodes or [Node()]:
        for limit in node_limits(catalog, build, node, facts.get("ptxas") or facts.get("cuda")):
            if limit.components == ("driver",):
                on_drivers.append((node, limit))
            else:
                limits.append(limit)
        if node.gpu and not build.cuda_major:
            node = node._replace(gpu=None)
        limits += issue_limits(catalog, facts, node)
    return limits, on_drivers


def feasible(limits: Sequence[Limit]) -> dict[str, Range]:
    """What the hard limits leave of each component."""
    ranges: dict[str, Range] = {}
    for limit in limits:
        if limit.severity == INCOMPATIBLE:
            for component in limit.components:
                ranges[component] = ranges[component] & limit.allowed if component in ranges else limit.allowed
    return ranges


def cudnn_ranges(catalog: Catalog) -> list[Range]:
    """Every range that a GPU or a known issue tests cuDNN's version against. A build adds its own."""
    ranges = [architecture.cudnn for architecture in catalog.architectures.values()]
    for issue in catalog.issues:
        if "cudnn" in issue.when:
            ranges.append(issue.when["cudnn"])
        if issue.component == "cudnn":
            ranges.append(issue.allowed)
    return list(dict.fromkeys(ranges))


def hard_first(limits: Iterable[Limit]) -> list[Limit]:
    """The order in which limits are met. A soft limit is dropped if it conflicts with those before it.

    A ptxas that is newer than the driver costs only time, so that limit comes last.
    """
    return sorted(limits, key=lambda limit: (limit.severity != INCOMPATIBLE, limit.from_driver))


def narrow(versions: Sequence[Version], limits: Iterable[Limit]) -> tuple[list[Version], Limit | None]:
    """The `versions` that keep to the limits, and the hard limit that leaves none, if there is one."""
    left = list(versions)
    for limit in hard_first(limits):
        fitting = [version for version in left if limit.allowed.admits(version)]
        if fitting:
            left = fitting
        elif limit.severity == INCOMPATIBLE:
            return [], limit
    return left, None
