"""What a venv's own packages need from the stack under it. `packaging` may not be installed, so this does without."""

import os
import re
from typing import Iterator, NamedTuple

from . import STUB_MARK, text_of

_VERSION = re.compile(r"v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:\.?(a|b|rc)(\d*))?(?:\.?post(\d*))?(?:\.?dev(\d*))?(?:\+(.+))?")
_REQUIREMENT = re.compile(r"\s*([\w.-]+)\s*(?:\[(.*?)\])?\s*\(?([^;()]*)\)?\s*(?:;(.*))?")


class Package(NamedTuple):
    name: str
    version: str
    requires: "list[str]"
    wheel: str
    """The text of its WHEEL file."""


class Broken(NamedTuple):
    needer: str
    need: str
    name: str


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.strip()).lower()


def header_lines(info: str, *keys: str) -> "list[str]":
    head = text_of(f"{info}/METADATA").replace("\r", "").partition("\n\n")[0]
    return [line for line in head.split("\n") if line.partition(":")[0] in keys]


def own_packages(site_packages: str) -> "dict[str, Package]":
    own = {}
    for entry in sorted(os.listdir(site_packages)):
        if entry.endswith(".dist-info") and STUB_MARK not in entry:
            info, (name, _, version) = f"{site_packages}/{entry}", entry[: -len(".dist-info")].partition("-")
            requires = [line.partition(":")[2].strip() for line in header_lines(info, "Requires-Dist")]
            own[canonical(name)] = Package(canonical(name), version, requires, text_of(f"{info}/WHEEL"))
    return own


def _release(match: "re.Match[str]") -> "tuple[int, ...]":
    return (int(match[1] or 0), *map(int, match[2].split(".")))


def _order(match: "re.Match[str]") -> "tuple[object, ...]":
    stage, number, post, dev = match.group(3, 4, 5, 6)
    if stage:
        pre = (stage, int(number or 0))
    elif dev is not None and post is None:
        pre = ("", 0)  # 1.0.dev1 comes before 1.0a1.
    else:
        pre = ("z", 0)  # 1.0 comes after 1.0rc1.
    after = -1 if post is None else int(post or 0)
    return (*_release(match), *[0] * 9)[:10], pre, after, float("inf") if dev is None else int(dev or 0)


def _holds(version: str, operator: str, bound: str) -> bool:
    has, limit = _VERSION.fullmatch(version), _VERSION.fullmatch(bound.replace(".*", ""))
    if operator == "===" or not (has and limit):
        return version == bound
    one, other = _order(has), _order(limit)
    start = _release(limit)[: -1 if operator == "~=" else None]
    starts_so = (*_release(has), *[0] * 9)[: len(start)] == start
    equal = starts_so if bound.endswith(".*") else one == other and limit[7] in (None, has[7])
    # 2.0rc1 is not below 2, and 2.post1 is not above it.
    same_release = one[0] == other[0] and limit.group(3, 5, 6) == (None, None, None)
    return {
        "==": equal,
        "!=": not equal,
        "~=": starts_so and one >= other,
        ">=": one >= other,
        "<=": one <= other,
        ">": one > other and not same_release,
        "<": one < other and not same_release,
    }[operator]


def allows(specifier: str, version: str) -> bool:
    return all(_holds(version, *clause) for clause in re.findall(r"(===|[=!~<>]=|[<>])\s*([^\s,]+)", specifier))


def broken_needs(
    own: "dict[str, Package]", wanted: "list[str]", old: "dict[str, str]", new: "dict[str, str]"
) -> Iterator[Broken]:
    """The requirements that the `old` versions of a stack meet, and the `new` ones do not."""
    texts = [("the venv", text) for text in wanted]
    texts += [(f"{each.name} {each.version}", text) for each in own.values() for text in each.requires]
    parsed = [(needer, _REQUIREMENT.match(text)) for needer, text in texts]
    needs = [(needer, canonical(m[1]), m[2] or "", m[3].strip(), m[4] or "") for needer, m in parsed if m]
    extras = {(name, canonical(extra)) for _, name, asked, _, _ in needs for extra in asked.split(",")}
    for needer, name, _, specifier, marker in needs:
        for_extras = {(needer.split()[0], canonical(x)) for x in re.findall(r"""extra\s*==\s*['"](.*?)['"]""", marker)}
        if name in own or name not in old or (for_extras and not for_extras & extras):
            continue
        specifier = "" if specifier.startswith("@") else specifier
        if allows(specifier, old[name]) and not (name in new and allows(specifier, new[name])):
            yield Broken(needer, name + specifier, name)


def compiled_for(
    own: "dict[str, Package]", old: "dict[str, str]", new: "dict[str, str]", other_modules: bool
) -> "Iterator[tuple[str, str]]":
    """Packages whose machine code depends on something that has changed, which their metadata does not say."""
    other_numpy = old.get("numpy", "").partition(".")[0] != new.get("numpy", "").partition(".")[0]
    for package in own.values():
        built_here = "-linux_" in package.wheel
        uses_numpy = any(re.match(r"numpy(?![\w.-])", text, re.IGNORECASE) for text in package.requires)
        if other_numpy and uses_numpy and "linux" in package.wheel:
            yield package.name, "numpy"
        elif built_here and old.get("jaxlib") != new.get("jaxlib"):
            yield package.name, "jaxlib"
        elif built_here and other_modules:
            yield package.name, "site modules"
