"""`doctor`'s report as text and as JSON, fit to be pasted into a help ticket."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from jaxmod import __version__
from jaxmod.diagnose.dialects import in_dialect
from jaxmod.diagnose.doctor import Report
from jaxmod.diagnose.findings import Finding, in_lines
from jaxmod.match.subject import describe_nodes
from jaxmod.sources.urls import redact
from jaxmod.text import wrapped

_SECRET = r"TOKEN|SECRET|PASSW|CREDENTIAL|API_?KEY|ACCESS_KEY|(?:^|_)KEY$|JWT"


def without_secrets(value: Any, environ: Mapping[str, str]) -> Any:
    """Only chosen variables are shown, but a flag or an error message can repeat the value of any other."""
    if isinstance(value, dict):
        return {key: without_secrets(each, environ) for key, each in value.items()}
    if isinstance(value, list):
        return [without_secrets(each, environ) for each in value]
    if not isinstance(value, str):
        return value
    for name, secret in environ.items():
        if len(secret) >= 8 and re.search(_SECRET, name, re.IGNORECASE) and not os.path.exists(secret):
            value = value.replace(secret, "***")
    value = re.sub(rf"((?:{_SECRET})\w*=)[^\s']+", r"\1***", redact(value), flags=re.IGNORECASE)
    return "".join(char if char.isprintable() else "?" for char in value)


def to_json(report: Report, environ: Mapping[str, str]) -> dict[str, Any]:
    record = {
        "findings": [finding.to_json() for finding in report.findings],
        "commands": report.commands,
        "changes": list(report.changes),
        "python": report.python.to_json(),
        "nodes": [node.to_json() for node in report.nodes],
        "parts": [part.to_json() for part in report.parts],
        "variables": report.variables,
        "notes": report.notes,
    }
    return dict(without_secrets(record, environ))


def _lines(report: Report, shell: str) -> Iterator[str]:
    system = os.uname()
    glibc = next((f", glibc {node.glibc}" for node in report.nodes if node.glibc), "")
    yield f"jaxmod {__version__} on {system.nodename} ({system.machine}{glibc})"
    yield f"GPU: {describe_nodes(report.nodes) or 'none'}"
    yield ""
    parts, origin = [report.python, *report.parts], ""
    name_width = max(len(part.name) for part in parts)
    version_width = max(len(part.version) for part in parts)
    for part in parts:
        if part.path and part.origin != origin:
            origin = part.origin
            yield f"From {origin or 'this environment'}:"
        state = part.path or "not found"
        if part.error:
            state = f"{part.path} (does not load)"
        yield f"  {part.name:{name_width}}  {part.version:{version_width}}  {state}"
    yield ""
    yield from (f"{name}={value}" for name, value in report.variables.items())
    yield from (line for note in report.notes for line in wrapped(note, 0).splitlines())
    yield ""
    yield from (line for text in in_lines(report.findings) for line in text.split("\n"))
    if not report.findings:
        yield "Nothing is wrong with JAX."
    elif report.commands:
        yield "To fix this:"
        yield from (f"  {in_dialect(command, shell)}" for command in report.commands)
    yield from (line for change in report.changes for line in wrapped(change, 0).splitlines())


def to_text(report: Report, environ: Mapping[str, str]) -> str:
    # Secrets are removed before the lines are wrapped, which could cut one in two.
    findings = [Finding(*without_secrets(list(each), environ)) for each in report.findings]
    lines = _lines(report._replace(findings=findings), environ.get("SHELL", "sh"))
    text = "\n".join(without_secrets(list(lines), environ))
    return re.sub(r"\n{3,}", "\n\n", text).strip()
