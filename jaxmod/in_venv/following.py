"""Which build a venv runs on: the one that its stack's module loads now, if the venv's packages allow it."""

import json
import os
import re
import shlex
import shutil
from contextlib import suppress
from typing import Any, Iterator, NamedTuple

from . import DECISION, RECORD, STUB_MARK, Decision, Place, quoted, text_of

_VERSION = re.compile(r"v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:\.?(a|b|rc)(\d*))?(?:\.?post(\d*))?(?:\.?dev(\d*))?(?:\+(.+))?")
_REQUIREMENT = re.compile(r"\s*([\w.-]+)\s*(?:\[(.*?)\])?\s*\(?([^;()]*)\)?\s*(?:;(.*))?")

_KEYS = ("Metadata-Version", "Name", "Version", "Requires-Python", "Requires-Dist", "Provides-Extra")

_UNREADABLE = "the new build cannot be read"


# What a venv's own packages need from the stack under it. `packaging` may not be installed, so this does without.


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


# uv looks only in a venv's own site-packages. A stub of each of the stack's packages there keeps it from copying them.
# A stub lists no file but its own, so uninstalling one cannot touch the stack.


def _name(entry: str) -> str:
    return canonical(entry.partition("-")[0])


def _write_stub(real: str, stub: str) -> None:
    # pkg_resources sees the stubs, and takes the entry points from there.
    files = {
        "METADATA": "\n".join(header_lines(real, *_KEYS)),
        "entry_points.txt": text_of(f"{real}/entry_points.txt"),
        "INSTALLER": "jaxmod",
    }
    files = {name: text for name, text in files.items() if text}
    files["RECORD"] = "\n".join(f"{os.path.basename(stub)}/{name},," for name in [*files, "RECORD"])
    temporary = f"{os.path.dirname(stub)}/.stub.{os.urandom(4).hex()}.tmp"
    try:
        os.mkdir(temporary)
        for name, text in files.items():
            with open(f"{temporary}/{name}", "wb") as stream:
                stream.write(os.fsencode(text + "\n"))
        # Another task may have been quicker.
        with suppress(OSError):
            os.rename(temporary, stub)
    finally:
        shutil.rmtree(temporary, ignore_errors=True)


def refresh_stubs(site_packages: str, of_the_stack: str) -> None:
    present = [entry for entry in os.listdir(site_packages) if entry.endswith((".dist-info", ".egg-info"))]
    own = {_name(entry) for entry in present if STUB_MARK not in entry}
    real = os.listdir(of_the_stack) if os.path.isdir(of_the_stack) else []
    wanted = {
        entry.replace("-", STUB_MARK, 1): entry
        for entry in real
        if entry.endswith(".dist-info") and entry.count("-") == 2 and _name(entry) not in own
    }
    for entry in present:
        if STUB_MARK in entry and entry not in wanted:
            shutil.rmtree(f"{site_packages}/{entry}", ignore_errors=True)
    for stub in wanted.keys() - set(present):
        _write_stub(f"{of_the_stack}/{wanted[stub]}", f"{site_packages}/{stub}")


class StackBuild(NamedTuple):
    prefix: str
    operations: "list[list[str]]"
    packages: "dict[str, str]"


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return {}


def _last_build(place: Place, record: Any) -> StackBuild:
    """The build that the venv last followed its stack to, or else the one that `jaxmod venv` put it on."""
    lines = text_of(f"{place.directory}/{DECISION}").split("\n")
    if len(lines) == 7 and lines[2] == record["prefix"] != lines[3] and _json(lines[6]):
        return StackBuild(*_json(lines[6]))
    return StackBuild(record["prefix"], record["operations"], record.get("packages", {}))


def _modules(build: StackBuild) -> "list[str]":
    return [name for kind, name, _ in build.operations if kind == "load"]


def _obstacle(place: Place, record: Any, old: StackBuild, new: StackBuild, python: str) -> str:
    if os.path.realpath(f"{place.directory}/bin/python") != os.path.realpath(python):
        return f"the new build runs on another Python, {python}"
    own = own_packages(place.site_packages)
    for needer, need, name in broken_needs(own, record.get("wanted", []), old.packages, new.packages):
        has = f"{name} {new.packages[name]}" if name in new.packages else f"no {name}"
        return f"{needer} needs {need}, and the new build has {has}"
    for name, what in compiled_for(own, old.packages, new.packages, _modules(old) != _modules(new)):
        return f"{name} was compiled for the old build's {what}"
    return ""


def _own_jax(place: Place, build: StackBuild) -> str:
    """A jaxlib of another version than the stack's plugin crashes with no message."""
    for entry in sorted(os.listdir(place.site_packages)):
        match = re.fullmatch(r"(jax|jaxlib)-(\d.*)\.dist-info", entry)
        if match and match[2] != build.packages.get(match[1], match[2]):
            cure = shlex.quote(f"{place.directory}/bin/pip") + " uninstall jax jaxlib"
            return f"It has its own {match[1]} {match[2]}, which hides the stack's. To remove it: {cure}"
    return ""


def decide(place: Place) -> "tuple[Decision, StackBuild]":
    """Changes no file."""
    record = json.loads(text_of(f"{place.directory}/{RECORD}"))
    build, obstacle = _last_build(place, record), ""
    path = f"{record['root']}/.jaxmod-notices/{record['stack'].replace('/', '-')}.json"
    published = _json(text_of(path))
    if published.get("format") == 1 and published["prefix"] == build.prefix:
        build = build._replace(operations=published["operations"])
    elif published.get("format") == 1:
        packages = _json(text_of(f"{published['prefix']}/receipt.json")).get("packages")
        new = StackBuild(published["prefix"], published["operations"], packages)
        obstacle = _obstacle(place, record, build, new, published["python"]) if packages else _UNREADABLE
        if not obstacle:
            build = new
    obstacle = obstacle and f"The venv cannot follow {record['stack']} by itself: {obstacle}."
    obstacle = obstacle or _own_jax(place, build)
    operations = " ".join(quoted(word) for operation in build.operations for word in operation)
    return Decision(path, record["prefix"], build.prefix, obstacle, operations), build


def _replace(path: str, text: str) -> None:
    """In one step, since many tasks may start at once."""
    if text_of(path) == text:
        return
    temporary = f"{os.path.dirname(path)}/.{os.path.basename(path)}.{os.urandom(4).hex()}.tmp"
    try:
        with open(temporary, "xb") as stream:
            stream.write(os.fsencode(text + "\n"))
        os.chmod(temporary, os.stat(f"{os.path.dirname(path)}/{RECORD}").st_mode)
        os.replace(temporary, path)
    finally:
        with suppress(OSError):
            os.unlink(temporary)


def _repin(path: str, packages: "dict[str, str]") -> None:
    def repinned(match: Any) -> str:
        return f"{match[1]}=={packages.get(match[1], match[2])}"

    text = text_of(path)
    if "`jaxmod venv`" in text.partition("\n")[0]:
        _replace(path, re.sub(r"^([\w.-]+)==(\S+)$", repinned, text, flags=re.MULTILINE))


def follow(place: Place) -> Decision:
    """Decide, and bring what pip and uv read into line. A venv that this user cannot write to follows all the same."""
    chosen, build = decide(place)
    # A file system that is away for a moment must not decide for good.
    if _UNREADABLE in chosen.obstacle or not os.path.isdir(build.prefix):
        return chosen
    # Files of root's would be in the owner's way.
    if os.getuid() == 0 and os.stat(place.directory).st_uid != 0:
        return chosen
    with suppress(OSError):
        _repin(f"{place.directory}/constraints.txt", build.packages)
        refresh_stubs(place.site_packages, place.packages_of(build.prefix))
        key = place.key(chosen.published)
        # The tree may have changed meanwhile, and the key must not outlive the decision.
        if decide(place)[1] == build:
            fields = [key, chosen.published, chosen.attached, chosen.prefix, chosen.obstacle, chosen.operations]
            _replace(f"{place.directory}/{DECISION}", "\n".join([*fields, json.dumps(build)]))
    return chosen
