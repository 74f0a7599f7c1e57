"""The model in a GPU's name, as nvidia-smi, a hypervisor, Slurm or a person spells it."""

from __future__ import annotations

import re
from collections.abc import Mapping

from jaxmod.catalog.facts import Gpu

_OTHER_VENDORS = {
    "AMD": r"(?<![a-z])amd|radeon|instinct|rocm|(?<![a-z])mi[ _-]?\d\d|gfx\d",
    "Intel": r"intel|gaudi|(?<![a-z])pvc(?![a-z])",
}
_GLUED_ENDING = r"(?<=\d)(?:sxm\d?|pcie|nvl|(?:16|24|32|40|48|80|94|96|141)gb?)+$"
_GENERATIONS = {"kepler", "maxwell", "pascal", "volta", "turing", "ampere", "ada", "hopper", "blackwell"}


def other_vendor(text: str) -> str | None:
    return next((name for name, pattern in _OTHER_VENDORS.items() if re.search(pattern, text.lower())), None)


def _workstation_key(words: list[str]) -> str | None:
    """`RTX 6000` is a Turing card, and with `Ada`, `PRO` or `Blackwell` anywhere in its name it is another."""
    joined = " ".join(words)
    number = re.search(r"(?:rtx|pro|ada|quadro|\b)([1-8][05]00|500|5880)(?!\d)", joined)
    if number is None:
        return None
    if "pro" in joined or "blackwell" in joined:
        return f"rtxpro{number[1]}"
    return f"rtx{number[1]}ada" if "ada" in joined else None


def model_named(text: str, models: Mapping[str, Gpu], generations: Mapping[Gpu, str]) -> Gpu | None:
    """`models` are by their names in lower case and without punctuation. A name of no known model gives None."""
    if other_vendor(text):
        return None
    words = re.findall(r"[a-z0-9]+", re.sub("nvidia|geforce|tesla", " ", text.lower()))
    words = [re.sub(_GLUED_ENDING, "", word) if word not in models else word for word in words]
    if key := _workstation_key(words):
        return models.get(key)
    runs = ("".join(words[start:end]) for start in range(len(words)) for end in range(start + 1, start + 5))
    gpu = models.get(max((run for run in runs if run in models), key=len, default=""))
    # A name that gives another generation than the model's is that of some other card.
    if gpu and _GENERATIONS.intersection(words) - {generations[gpu].lower()}:
        return None
    return gpu
