"""Which build a venv runs on: the one that its stack's module loads now, if the venv's packages allow it."""

import json
import os
import re
import shlex
from contextlib import suppress
from typing import Any, NamedTuple

from . import DECISION, RECORD, Decision, Place, quoted, text_of
from .needs import broken_needs, compiled_for, own_packages
from .stubs import refresh_stubs

_UNREADABLE = "the new build cannot be read"


class Build(NamedTuple):
    prefix: str
    operations: "list[list[str]]"
    packages: "dict[str, str]"


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return {}


def _last_build(place: Place, record: Any) -> Build:
    """The build that the venv last followed its stack to, or else the one that `jaxmod venv` put it on."""
    lines = text_of(f"{place.directory}/{DECISION}").split("\n")
    if len(lines) == 7 and lines[2] == record["prefix"] != lines[3] and _json(lines[6]):
        return Build(*_json(lines[6]))
    return Build(record["prefix"], record["operations"], record.get("packages", {}))


def _modules(build: Build) -> "list[str]":
    return [name for kind, name, _ in build.operations if kind == "load"]


def _obstacle(place: Place, record: Any, old: Build, new: Build, python: str) -> str:
    if os.path.realpath(f"{place.directory}/bin/python") != os.path.realpath(python):
        return f"the new build runs on another Python, {python}"
    own = own_packages(place.site_packages)
    for needer, need, name in broken_needs(own, record.get("wanted", []), old.packages, new.packages):
        has = f"{name} {new.packages[name]}" if name in new.packages else f"no {name}"
        return f"{needer} needs {need}, and the new build has {has}"
    for name, what in compiled_for(own, old.packages, new.packages, _modules(old) != _modules(new)):
        return f"{name} was compiled for the old build's {what}"
    return ""


def _own_jax(place: Place, build: Build) -> str:
    """A jaxlib of another version than the stack's plugin crashes with no message."""
    for entry in sorted(os.listdir(place.site_packages)):
        match = re.fullmatch(r"(jax|jaxlib)-(\d.*)\.dist-info", entry)
        if match and match[2] != build.packages.get(match[1], match[2]):
            cure = shlex.quote(f"{place.directory}/bin/pip") + " uninstall jax jaxlib"
            return f"It has its own {match[1]} {match[2]}, which hides the stack's. To remove it: {cure}"
    return ""


def decide(place: Place) -> "tuple[Decision, Build]":
    """Changes no file."""
    record = json.loads(text_of(f"{place.directory}/{RECORD}"))
    build, obstacle = _last_build(place, record), ""
    path = f"{record['root']}/.jaxmod-notices/{record['stack'].replace('/', '-')}.json"
    published = _json(text_of(path))
    if published.get("format") == 1 and published["prefix"] == build.prefix:
        build = build._replace(operations=published["operations"])
    elif published.get("format") == 1:
        packages = _json(text_of(f"{published['prefix']}/receipt.json")).get("packages")
        new = Build(published["prefix"], published["operations"], packages)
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
