"""What a log says of the job's software and hardware, and what the rules of `check` make of that."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress

from jaxmod.catalog import Catalog
from jaxmod.diagnose.scanning import Hit
from jaxmod.errors import JaxmodError
from jaxmod.match.subject import Combination, Node
from jaxmod.match.verdict import Reason, judge
from jaxmod.versions import Version, parse_cuda, parse_cudnn, parse_version

_READERS = {
    **dict.fromkeys(("jax", "jaxlib", "plugin", "driver", "driver_cuda", "ptxas", "numpy"), parse_version),
    **dict.fromkeys(("cudnn", "needed_cudnn"), parse_cudnn),
    "cuda": parse_cuda,
}


def readable(values: Mapping[str, str]) -> dict[str, str]:
    """The values, with each version in its usual form. A version that cannot be parsed is dropped."""
    kept = {}
    for name, text in values.items():
        with suppress(JaxmodError):
            kept[name] = str(_READERS[name](text)) if name in _READERS else text
    return kept


def _facts_of(catalog: Catalog, hit: Hit) -> dict[str, str]:
    facts = {name: text for name, text in readable(hit.values).items() if name in (*_READERS, "flavor")}
    if hit.pattern.rule.get("gives") == "gpu" and (gpu := catalog.find_gpu(hit.evidence.rpartition("gpu=")[2])):
        facts["gpu"] = gpu.name
    if "capability" in hit.values and (gpu := catalog.find_gpu(hit.values["capability"])):
        facts["gpu"] = gpu.name
    return facts | dict.fromkeys(hit.pattern.rule.get("shows", ()), "yes")


def facts_in(catalog: Catalog, hits: Sequence[Hit]) -> dict[str, str]:
    """Where lines disagree, an error message wins over any other line, and then the earlier line wins."""
    errors = [hit for hit in hits if "causes" in hit.pattern.rule]
    others = [hit for hit in hits if "causes" not in hit.pattern.rule]
    facts: dict[str, str] = {}
    for hit in [*errors, *others]:
        facts = _facts_of(catalog, hit) | facts
    if "driver" in facts and (supported := catalog.cuda_of_driver(Version(facts["driver"]))):
        facts.setdefault("driver_cuda", str(supported))
    builds = catalog.builds(Version(facts["jaxlib"])) if "jaxlib" in facts else ()
    if floors := [build.built_cudnn.cut(2) for build in builds if build.built_cudnn]:
        facts.setdefault("needed_cudnn", str(max(floors)))
    return facts


def versions_among(facts: Mapping[str, str]) -> dict[str, str]:
    return {name: text for name, text in facts.items() if name in (*_READERS, "gpu") and name != "needed_cudnn"}


def broken_rules(catalog: Catalog, facts: Mapping[str, str]) -> dict[str, Reason]:
    """The rules of `check` that the job breaks, by id. Empty unless the log gives the version of jax or jaxlib."""
    known = {name: Version(text) for name, text in facts.items() if name in _READERS}
    if not known.keys() & {"jax", "jaxlib"}:
        return {}
    versions = {name: each for name, each in known.items() if name in ("plugin", "cuda", "cudnn", "ptxas", "numpy")}
    node = Node(gpu=catalog.find_gpu(facts.get("gpu", "")), driver=known.get("driver"))
    flavor = next((each for each in catalog.cuda_flavors if each == facts.get("flavor")), None)
    verdict = judge(catalog, Combination(known.get("jax"), known.get("jaxlib"), flavor, versions=versions), [node])
    return {reason.id: reason for reason in reversed(verdict.reasons)}
