"""From the messages in a job's log to its likeliest causes."""

from __future__ import annotations

import io
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from jaxmod.base.errors import JaxmodError
from jaxmod.base.versions import Version, parse_cuda, parse_cudnn, parse_version
from jaxmod.catalog import Catalog
from jaxmod.catalog.store import name_history
from jaxmod.explain.findings import Finding, finding_for, table
from jaxmod.explain.patterns import holds
from jaxmod.explain.scanning import Hit, advice_on, dotted_name, opened_log, scan
from jaxmod.gpus.nodes import Combination, Node
from jaxmod.match.limits import DEGRADED, INCOMPATIBLE
from jaxmod.match.verdict import Reason, judge
from jaxmod.sources.urls import redact
from jaxmod.tree.index import Entry

_READERS = {
    **dict.fromkeys(("jax", "jaxlib", "plugin", "driver", "driver_cuda", "ptxas", "numpy"), parse_version),
    **dict.fromkeys(("cudnn", "needed_cudnn"), parse_cudnn),
    "cuda": parse_cuda,
}

ROOT, SYMPTOM, WARNING, NOTE, HINT = WEIGHTS = ("root", "symptom", "warning", "note", "hint")
_ON_AMD = "rocm-failure"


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


class Explanation(NamedTuple):
    findings: list[Finding]
    versions: dict[str, str]


def _filled(templates: str | Iterable[str], values: Mapping[str, str]) -> str:
    """The first of `templates` whose values are all known."""
    if isinstance(templates, str):
        templates = [templates]
    for template in templates:
        with suppress(KeyError):
            return template.format_map({name: text for name, text in values.items() if text})
    return ""


def _listed(hit: Hit) -> list[str]:
    return list(hit.pattern.rule["causes"])


class _Job:
    """The messages of one job, and what they say together."""

    def __init__(
        self, catalog: Catalog, hits: Sequence[Hit], published: Sequence[Entry], known: Mapping[str, str]
    ) -> None:
        self.catalog, self.published = catalog, published
        self.causes = table("causes")["causes"]
        self.facts = facts_in(catalog, hits) | dict(known)
        self.broken = broken_rules(catalog, self.facts)
        self.hits = [hit for hit in hits if holds(hit.pattern.rule.get("when", ()), self.facts)]

    def weighing(self, weight: str) -> list[Hit]:
        return [hit for hit in self.hits if hit.pattern.rule.get("weight") == weight]

    def _is(self, condition: str, cause: str) -> bool:
        """Whether a cause is `likely` or `ruled_out`, by its own conditions."""
        return condition in self.causes[cause] and holds(self.causes[cause][condition], self.facts)

    def _is_supported(self, cause: str) -> bool:
        backing = self.weighing(WARNING) + self.weighing(NOTE) + self.weighing(HINT)
        return cause in self.broken or self._is("likely", cause) or any(_listed(hit)[0] == cause for hit in backing)

    def _possible(self, symptom: Hit) -> list[str]:
        """The symptom's causes that the log does not rule out. Those with other evidence in the log come first."""
        causes = _listed(symptom)
        if "vague" in symptom.pattern.rule:
            fatal = [name for name, reason in self.broken.items() if reason.severity == INCOMPATIBLE]
            causes += [name for name in fatal if name in self.causes and name not in causes]
        causes = [cause for cause in causes if not self._is("ruled_out", cause)]
        return sorted(causes, key=lambda cause: not self._is_supported(cause))

    def _effects(self, causes: Iterable[str]) -> set[str]:
        return {effect for cause in causes for effect in self.causes[cause].get("leads_to", ())}

    def explanations(self) -> Iterator[tuple[Hit, list[str]]]:
        """The messages to report, with their causes: root causes, then symptoms they do not explain, then warnings."""
        named = {_listed(hit)[0] for hit in self.weighing(ROOT)}
        effects = self._effects(named)
        for hit in self.weighing(ROOT):
            if _listed(hit)[0] not in effects:
                yield hit, _listed(hit)

        # Symptoms with the fewest causes go first. One with several causes is reported only if no cause is known yet.
        for hit in sorted(self.weighing(SYMPTOM), key=lambda hit: ("vague" in hit.pattern.rule, len(_listed(hit)))):
            causes = self._possible(hit)
            is_a_guess = "vague" in hit.pattern.rule or len(_listed(hit)) > 1
            if causes and causes[0] not in effects and not (is_a_guess and named):
                named.update(causes)
                yield hit, causes

        for hit in self.weighing(WARNING) + self.weighing(NOTE):
            if _listed(hit)[0] not in effects:
                yield hit, _listed(hit)

    def _package(self, hit: Hit) -> str:
        return self.facts.get("package") or hit.values.get("package", "")

    def _words(self, hit: Hit, cause: str) -> tuple[str, str]:
        """The most exact message and fix that the log allows. Either may be empty."""
        rule, values = hit.pattern.rule, self.facts | readable(hit.values)
        if cause != _listed(hit)[0]:
            return _filled(self.causes[cause].get("specific", ()), values), ""
        if "api" in rule:
            values = dict(hit.values, package=self._package(hit))
            return advice_on(self.catalog, rule["api"], values, self.facts, self.published)
        message = _filled(rule.get("message", ()), values) or _filled(self.causes[cause].get("specific", ()), values)
        return message, _filled(rule.get("fix", ()), values)

    def finding(self, hit: Hit, cause: str, in_doubt: bool) -> Finding:
        weight = hit.pattern.rule["weight"]
        place = {"evidence": redact(hit.evidence), "file": hit.file, "line": hit.line, "minor": weight == NOTE}
        if "amd" in self.facts and cause not in table("causes")["not_of_cuda"]:
            return finding_for(_ON_AMD, **place)
        message, fix = self._words(hit, cause)
        found = finding_for(cause, message, fix, package=self._package(hit), **place)
        if reason := self.broken.get(cause):
            if not message:
                found = found._replace(message=f"{found.message} {reason.message}")
            if reason.fix and not fix:
                found = found._replace(fix=f"{reason.fix} {found.fix}")
        if "api" in hit.pattern.rule:
            found = found._replace(name=dotted_name(hit.values))
        if weight == NOTE:
            found = found._replace(severity=DEGRADED)
        if in_doubt:
            found = found._replace(tell=self.causes[cause].get("tell", ""))
        return found


def weigh(
    catalog: Catalog, hits: Sequence[Hit], published: Sequence[Entry] = (), known: Mapping[str, str] | None = None
) -> Explanation:
    """`published` are the modules that advice may name. `known` are facts from outside the log, such as `jax`."""
    job = _Job(catalog, hits, published, known or {})
    found: dict[str, Finding] = {}
    for hit, causes in job.explanations():
        for cause in causes:
            finding = job.finding(hit, cause, in_doubt=len(causes) > 1)
            found.setdefault(finding.id, finding)
    return Explanation(list(found.values()), versions_among(job.facts))


def explain_text(
    catalog: Catalog, text: bytes, published: Sequence[Entry] = (), known: Mapping[str, str] | None = None
) -> list[Finding]:
    return weigh(catalog, scan(io.BytesIO(text), ""), published, known).findings


def explain_files(catalog: Catalog, names: Sequence[str], published: Sequence[Entry] = ()) -> Explanation:
    """Each file is a separate job, except that NAME.out and NAME.err are read together."""
    jobs: dict[str, list[Hit]] = {}
    for name in dict.fromkeys(names):
        unpacked = Path(name.removesuffix(".gz").removesuffix(".bz2").removesuffix(".xz"))
        job = str(unpacked.with_suffix("")) if unpacked.suffix in (".out", ".err") else name
        with opened_log(name) as stream:
            jobs.setdefault(job, []).extend(scan(stream, "stdin" if name == "-" else name))
    explained = [weigh(catalog, hits, published) for hits in jobs.values()]
    findings = [finding for each in explained for finding in each.findings]
    return Explanation(findings, explained[0].versions if len(explained) == 1 else {})


def options_for_imports(catalog: Catalog, text: str) -> list[str]:
    """The options of `install` that would help the packages which failed to import with these errors."""
    sentences = []
    for module in dict.fromkeys(re.findall(r"No module named '(?!jax\b)(\w+)'", text)):
        lacking = f"A package needs the module {module}"
        if python := next((each for each, names in table("places")["last_python"].items() if module in names), None):
            sentences.append(f"{lacking}, which Python had until {python}. Add `--python {python}`.")
        elif provider := table("places")["providers"].get(module):
            sentences.append(f"{lacking}, and does not declare that. Add `--with {shlex.quote(provider)}`.")
        else:
            # The package of the same name may be a stranger's.
            sentences.append(f"{lacking}, and does not declare that. Give the package that has it to --with.")
    histories = (name_history(finding.name) for finding in explain_text(catalog, text.encode(), []) if finding.name)
    removals = (catalog.release(jax) for history in histories if history and (jax := history.removed_in(None)))
    if first := min(filter(None, removals), key=lambda release: release.jax, default=None):
        last = max(
            (each for each in catalog.releases.values() if each.jax < first.jax), key=lambda x: x.jax, default=None
        )
        if last:
            option = f"--published-before {min(first.date, last.cutoff)}"
            sentences.append(f"A package is written for a JAX before {first.jax}. Add `{option}`, and name no release.")
    return sentences
