"""From the messages in a job's log to its likeliest causes."""

from __future__ import annotations

import gzip
import io
import sys
import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, NamedTuple, cast

from jaxmod.catalog import Catalog
from jaxmod.diagnose.conditions import holds
from jaxmod.diagnose.findings import Finding, finding_for, table
from jaxmod.diagnose.scanning import Hit, scan
from jaxmod.errors import JaxmodError
from jaxmod.match.limits import INCOMPATIBLE
from jaxmod.match.subject import Combination, Node
from jaxmod.match.verdict import Reason, judge
from jaxmod.sources.urls import redact
from jaxmod.versions import Version, parse_cuda, parse_cudnn, parse_version

ROOT, SYMPTOM, WARNING, HINT = _WEIGHTS = ("root", "symptom", "warning", "hint")
_READERS = {
    **dict.fromkeys(("jax", "jaxlib", "plugin", "driver", "driver_cuda", "ptxas", "numpy"), parse_version),
    **dict.fromkeys(("cudnn", "needed_cudnn"), parse_cudnn),
    "cuda": parse_cuda,
}


class Explanation(NamedTuple):
    findings: list[Finding]
    versions: dict[str, str]


def _readable(values: Mapping[str, str]) -> dict[str, str]:
    """Versions in their usual form, and without those that are none."""
    kept = {}
    for name, text in values.items():
        with suppress(JaxmodError):
            kept[name] = str(_READERS[name](text)) if name in _READERS else text
    return kept


def _facts(catalog: Catalog, hits: Sequence[Hit]) -> dict[str, str]:
    """What the log says of its software and hardware. An error knows better than a list of modules."""
    facts: dict[str, str] = {}
    for hit in sorted(hits, key=lambda hit: "causes" not in hit.pattern.rule):
        named = {name: text for name, text in _readable(hit.values).items() if name in _READERS}
        if "gpu" in hit.pattern.rule.get("gives", "") and (gpu := catalog.find_gpu(hit.evidence)):
            named["gpu"] = gpu.name
        if "capability" in hit.values and (gpu := catalog.find_gpu(hit.values["capability"])):
            named["gpu"] = gpu.name
        facts = {**named, **dict.fromkeys(hit.pattern.rule.get("shows", ()), "yes"), **facts}
    if "driver" in facts and (supported := catalog.cuda_of_driver(Version(facts["driver"]))):
        facts.setdefault("driver_cuda", str(supported))
    builds = catalog.builds(Version(facts["jaxlib"])) if "jaxlib" in facts else ()
    if floors := sorted({build.built_cudnn.cut(2) for build in builds if build.built_cudnn}):
        facts.setdefault("needed_cudnn", str(floors[-1]))
    return facts


def _reasons(catalog: Catalog, facts: Mapping[str, str]) -> dict[str, Reason]:
    """What the rules of `check` say of the log's versions. They need to know which JAX it was."""
    known = {name: Version(text) for name, text in facts.items() if name in _READERS}
    if not known.keys() & {"jax", "jaxlib"}:
        return {}
    versions = {name: each for name, each in known.items() if name in ("plugin", "cuda", "cudnn", "ptxas", "numpy")}
    node = Node(gpu=catalog.find_gpu(facts.get("gpu", "")), driver=known.get("driver"))
    verdict = judge(catalog, Combination(known.get("jax"), known.get("jaxlib"), versions=versions), [node])
    return {reason.id: reason for reason in reversed(verdict.reasons)}


def _filled(templates: str | Iterable[str], values: Mapping[str, str]) -> str:
    """The first of `templates` whose values are all known."""
    if isinstance(templates, str):
        templates = [templates]
    for template in templates:
        with suppress(KeyError):
            return template.format_map({name: text for name, text in values.items() if text})
    return ""


def _finding(hit: Hit, cause: str, facts: Mapping[str, str], reason: Reason | None, doubt: bool) -> Finding:
    rule, general = hit.pattern.rule, table("causes")["causes"][cause]
    values = {**facts, **_readable(hit.values)}
    own = rule if cause == rule["causes"][0] else {}
    message = _filled(own.get("message", ()), values) or _filled(general.get("specific", ()), values)
    found = finding_for(cause, message, _filled(own.get("fix", ()), values))
    if reason and not message:
        found = found._replace(message=f"{found.message} {reason.message}")
    if reason and reason.fix and not own.get("fix"):
        found = found._replace(fix=f"{reason.fix} {found.fix}")
    tell = general.get("tell", "") if doubt else ""
    found = found._replace(severity=own.get("severity", found.severity))
    return found._replace(tell=tell, evidence=redact(hit.evidence), file=hit.file, line=hit.line)


def weigh(catalog: Catalog, hits: Sequence[Hit]) -> Explanation:
    """Root causes first, then the causes of symptoms that those do not account for, then warnings."""
    facts = _facts(catalog, hits)
    reasons, causes = _reasons(catalog, facts), table("causes")["causes"]
    counted = [hit for hit in hits if "causes" in hit.pattern.rule and holds(hit.pattern.rule.get("when", ()), facts)]
    by_weight = {weight: [hit for hit in counted if hit.pattern.rule["weight"] == weight] for weight in _WEIGHTS}
    roots = {hit.pattern.rule["causes"][0] for hit in by_weight[ROOT]}
    effects = {effect for root in roots for effect in causes[root].get("leads_to", ())}
    supported = {hit.pattern.rule["causes"][0] for hit in by_weight[WARNING] + by_weight[HINT]} | set(reasons)
    supported |= {cause for cause, row in causes.items() if "likely" in row and holds(row["likely"], facts)}
    found: dict[str, Finding] = {}
    vague_last = sorted(by_weight[SYMPTOM], key=lambda hit: "vague" in hit.pattern.rule)
    for hit in by_weight[ROOT] + vague_last + by_weight[WARNING]:
        rule, listed = hit.pattern.rule, hit.pattern.rule["causes"]
        if rule["weight"] == SYMPTOM:
            if roots.intersection(listed) or ("vague" in rule and found):
                continue
            if "vague" in rule:
                broken = [name for name, each in reasons.items() if each.severity == INCOMPATIBLE and name in causes]
                listed = [*listed, *broken]
            listed = sorted(listed, key=lambda cause: cause not in supported)
        if listed[0] not in effects or not (found or rule["weight"] == ROOT):
            for cause in listed:
                found.setdefault(cause, _finding(hit, cause, facts, reasons.get(cause), len(listed) > 1))
    shown = {name: text for name, text in facts.items() if name in (*_READERS, "gpu") and name != "needed_cudnn"}
    return Explanation(list(found.values()), shown)


def explain_text(catalog: Catalog, text: bytes) -> list[Finding]:
    return weigh(catalog, scan(io.BytesIO(text), "")).findings


def _scan_file(name: str) -> list[Hit]:
    with ExitStack() as files:
        raw = cast(io.BufferedReader, sys.stdin.buffer) if name == "-" else files.enter_context(open(name, "rb"))
        stream: IO[bytes] = raw
        if raw.peek(2)[:2] == b"\x1f\x8b":
            stream = cast(IO[bytes], gzip.GzipFile(fileobj=raw))
        try:
            return scan(stream, "stdin" if name == "-" else name)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise JaxmodError(f"{name} is a damaged gzip file: {error}.", "Try: zcat FILE | jaxmod explain") from error


def explain_files(catalog: Catalog, names: Sequence[str]) -> Explanation:
    """Each file is one job's, except that NAME.out and NAME.err are read together."""
    jobs: dict[str, list[Hit]] = {}
    for name in dict.fromkeys(names):
        job = str(Path(name).with_suffix("")) if Path(name).suffix in (".out", ".err") else name
        jobs.setdefault(job, []).extend(_scan_file(name))
    explained = [weigh(catalog, hits) for hits in jobs.values()]
    findings = [finding for each in explained for finding in each.findings]
    return Explanation(findings, explained[0].versions if len(explained) == 1 else {})
