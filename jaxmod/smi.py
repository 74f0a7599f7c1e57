"""Saved output of nvidia-smi, from one node or from many."""

from __future__ import annotations

import re
from collections.abc import Iterable

from jaxmod.catalog import Catalog, Gpu
from jaxmod.catalog.gpu_names import other_vendor
from jaxmod.detect import Gpus, card_named
from jaxmod.errors import JaxmodError
from jaxmod.versions import Version

_DRIVER = r"(\d{3,4}\.\d{1,3}(?:\.\d{1,3})?)(?![\d.])"
_LABEL = re.compile(r" *(\d+|[a-z][\w.-]*\d[\w.-]*):(?: |$)")
"""What `srun -l`, pdsh and clush put before each line."""
_START = r"^(?=\| *NVIDIA-SMI \d|=+NVSMI LOG|<nvidia_smi_log|GPU 0: |\W*(?:index, *)?name *[,;])"

_SAVE_THE_QUERY = "Run `nvidia-smi -q` on the node, and give its output to --from."


def _fields(line: str) -> list[str]:
    """The fields of a line of nvidia-smi's CSV. A spreadsheet may have added quotes or changed the separator."""
    return [field.strip(' "') for field in re.split("[,;\t]", line)]


def _csv_cards(catalog: Catalog, lines: Iterable[str]) -> list[Gpu]:
    cards = []
    for fields in map(_fields, lines):
        names = (field for field in fields if re.search("[A-Za-z]", field) and not re.match(r"GPU-|MIG-|\d", field))
        name = next((field for field in names if catalog.find_gpu(field)), "")
        capability = next((Version(field) for field in fields if re.fullmatch(r"\d{1,2}\.\d", field, re.ASCII)), None)
        if name or (capability and len(fields) > 1):
            cards.append(card_named(catalog, name, capability))
    return cards


def read_nvidia_smi(catalog: Catalog, text: str) -> Gpus:
    """Saved output of `nvidia-smi`: its table, `-L`, `-q`, `-q -x` or `--query-gpu=... --format=csv`."""
    lines = [line[:400].strip() for line in re.sub(r"\x1b\[[0-9;]*m", "", text).splitlines()]
    text = "\n".join(lines)
    if re.search(r"NVIDIA-SMI has failed|No devices were found|nvidia-smi: (command )?not found", text):
        return Gpus()
    if failure := re.search(r"Failed to initialize NVML: (.*)", text):
        return Gpus(problem=failure[1])
    fields = "\n".join(field for line in lines for field in _fields(line))
    driver = re.search(rf"(?:(?:Driver|KMD) Version *:\s*|<driver_version>|^){_DRIVER}(?:$|\s|<)", fields, re.M)
    forms = (
        r"^\| +\d+ +(\S.*?) +(?:On|Off) +\|",
        r"^(?:Product Name +: |<product_name>)([^<\n]+)",
        r"^GPU \d+: (.+?) \(UUID",
    )
    names = next(filter(None, (re.findall(form, text, re.MULTILINE) for form in forms)), [])
    for name in names:
        if name.endswith("...") and not _survives_cutting(catalog, name):
            raise JaxmodError(f"nvidia-smi's table cut the GPU's name to {name!r}.", _SAVE_THE_QUERY)
    cards = [catalog.gpu(name) for name in names] or _csv_cards(catalog, lines)
    if not cards:
        if other_vendor(text) and not re.search("nvidia", text, re.IGNORECASE):
            raise JaxmodError(f"GPUs from {other_vendor(text)} are not supported yet.")
        raise JaxmodError("This is not nvidia-smi's output, or it names no GPU.", _SAVE_THE_QUERY)
    mig = re.search(
        r"MIG devices:|^MIG \d+g\.|MIG Mode\nCurrent +: Enabled|<current_mig>Enabled| Enabled\*? \|$", text, re.M
    )
    return Gpus(tuple(cards), Version(driver[1]) if driver else None, mig is not None)


def _survives_cutting(catalog: Catalog, name: str) -> bool:
    """`NVIDIA A100-SXM...` is an A100, but `NVIDIA RTX 6000...` and `NVIDIA A10...` each begin several models."""
    whole_words = re.sub(r"[A-Za-z0-9]*\.\.\.$", "", name)
    gpu = catalog.find_gpu(whole_words)
    return gpu is not None and catalog.find_gpu(f"{whole_words} Ada") in (None, gpu)


def _by_label(text: str) -> list[str]:
    """The output of each task or host, if most lines start with a label. Otherwise the text as one part."""
    lines = [line for line in text.splitlines() if line.strip()]
    labelled = [(match[1], line[match.end() :]) for line in lines if (match := _LABEL.match(line))]
    if len(labelled) * 2 <= len(lines):
        return [text]
    by_label: dict[str, list[str]] = {}
    for label, line in labelled:
        by_label.setdefault(label, []).append(line)
    return ["\n".join(each) for each in by_label.values()]


def _by_report(text: str) -> list[str]:
    """Split reports that were saved one after another. In CSV with no header, only a new driver marks a new node."""
    before, *reports = re.split(_START, text, flags=re.MULTILINE)
    # `nvidia-smi; nvidia-smi -L` is two reports of one node.
    if re.search(_DRIVER, text) and any(report.startswith("GPU 0") for report in reports):
        return [text]
    found: list[str] = []
    for report in reports or [before]:
        rows: dict[str, list[str]] = {}
        for line in report.splitlines():
            drivers = [field for field in _fields(line) if re.fullmatch(_DRIVER, field)]
            if drivers and len(_fields(line)) > 1:
                rows.setdefault(drivers[0], []).append(line)
        found += ["\n".join(lines) for lines in rows.values()] if len(rows) > 1 else [report]
    return found if len(found) > 1 else [text]


def read_nodes(catalog: Catalog, text: str) -> list[Gpus]:
    """The GPUs and the driver of each node in the text."""
    return [read_nvidia_smi(catalog, report) for part in _by_label(text) for report in _by_report(part)]
