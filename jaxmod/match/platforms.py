"""Which wheels run on a Python, a CPU architecture and a glibc."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

from packaging import tags
from packaging.utils import parse_wheel_filename

from jaxmod.pythons import Interpreter

_OLD_NAMES = {17: "manylinux2014", 12: "manylinux2010", 5: "manylinux1"}


def _platforms(arch: str, glibc: Sequence[int]) -> Iterator[str]:
    for minor in range(glibc[1], 4, -1):
        yield f"manylinux_2_{minor}_{arch}"
        if minor in _OLD_NAMES:
            yield f"{_OLD_NAMES[minor]}_{arch}"
    yield f"linux_{arch}"


def usable_tags(python: Interpreter, arch: str, glibc: Sequence[int]) -> dict[tags.Tag, int]:
    """Each tag with its rank; lower is better."""
    version, platforms = python.version[:2], list(_platforms(arch, glibc))
    interpreter = abi = f"cp{version[0]}{version[1]}"
    if python.free_threaded:
        abi += "t"
    elif version < (3, 8):
        abi += "m"
    ranks: dict[tags.Tag, int] = {}
    for tag in (*tags.cpython_tags(version, [abi], platforms), *tags.compatible_tags(version, interpreter, platforms)):
        ranks.setdefault(tag, len(ranks))
    return ranks


def unusable_wheels(filenames: Iterable[str], usable: Collection[tags.Tag]) -> list[str]:
    return [name for name in filenames if parse_wheel_filename(name)[3].isdisjoint(usable)]
