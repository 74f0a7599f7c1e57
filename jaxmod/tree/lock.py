"""A stack's lock: one wheel for each package, stored as pylock.toml (PEP 751)."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import tomli_w
from packaging.requirements import Requirement
from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from jaxmod.base.files import Damaged, check_format, parse_toml
from jaxmod.requirements.project import request_without_secrets
from jaxmod.requirements.source import Source
from jaxmod.sources.secrets import Secrets
from jaxmod.sources.urls import local_path

FORMAT = 1
CREATED_BY = 'created-by = "jaxmod"'


@dataclass(frozen=True)
class Pin:
    name: str
    version: str
    filename: str
    url: str
    """Where it was found, never with credentials. In a stored lock this is only the `origin`."""
    sha256: str
    size: int | None = None
    source: Source | None = None
    """Only for a package that is not a wheel on an index. Until it is built, it has no `filename` or `sha256`."""

    @property
    def has_place(self) -> bool:
        return "://" in self.url

    @property
    def origin(self) -> str:
        """The name of the file that gives this wheel, on any index.

        That is the wheel's own name, except in two kinds of old release. A jax with no wheel comes from its source
        archive. A jaxlib whose CUDA version is only in its directory's name has that directory in front.
        """
        if self.source:
            return self.filename
        if not self.has_place:
            return self.url
        path = local_path(self.url)
        if path.name == f"jax-{self.version}.tar.gz":
            return path.name
        if self.name == "jaxlib" and f"-0{path.parent.name}-" in self.filename:
            return f"{path.parent.name}/{path.name}"
        return self.listed_name

    @property
    def listed_name(self) -> str:
        return re.sub(r"(-0|_)sha[0-9a-f]{12}(?=-)", "", self.filename)

    def beside_namesake(self) -> Pin:
        """For a directory that has another build under this wheel's name. The hash goes into the build tag."""
        parts = self.listed_name.split("-")
        build = f"{parts[2]}_" if len(parts) == 6 else "0"
        return replace(self, filename="-".join([*parts[:2], f"{build}sha{self.sha256[:12]}", *parts[-3:]]))


@dataclass(frozen=True)
class Lock:
    pins: tuple[Pin, ...]
    made_for: Mapping[str, Any]
    """`Fingerprint.for_lock`, and any keys that somebody added to that table."""
    other: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """The file's other keys and tools' tables, which jaxmod does not know, and keeps."""
    fresh: bool = field(default=False, compare=False)
    """Whether it was resolved in this run, so that its URLs are those of the indexes that are configured now."""
    notes: tuple[str, ...] = field(default=(), compare=False)
    """For a fresh lock: where it differs from what the project's own tool would take."""

    def portable(self) -> Lock:
        """As it is stored: it says what to install, and not from where."""
        pins = self.with_paths_from(self.made_for.get("with", ())).pins
        return replace(self, pins=tuple(replace(pin, url=pin.origin) for pin in pins), fresh=False)

    def with_paths_from(self, requirements: Iterable[str]) -> Lock:
        """With each local source at the path that `requirements` give for it."""
        urls = {each.name: each.url or "" for each in map(Requirement, requirements)}
        pins = []
        for pin in self.pins:
            if pin.source and urls.get(pin.name, "").startswith("file:"):
                pins.append(replace(pin, source=pin.source._replace(place=urls[pin.name].partition("#")[0])))
        return self.with_pins(pins)

    def without_secrets(self, secrets: Secrets) -> Lock:
        """Earlier releases stored URLs as they were."""
        pins = []
        for pin in self.pins:
            if pin.source and "://" in pin.source.place:
                pins.append(replace(pin, source=pin.source._replace(place=secrets.stored(pin.source.place))))
            elif pin.has_place:
                pins.append(replace(pin, url=Secrets().stored(pin.url)))
        return replace(self.with_pins(pins), made_for=request_without_secrets(self.made_for, secrets))

    def with_pins(self, pins: Iterable[Pin]) -> Lock:
        """With these in the place of the pins of the same names."""
        by_name = {pin.name: pin for pin in pins}
        return replace(self, pins=tuple(by_name.get(pin.name, pin) for pin in self.pins))

    def with_hashes_of(self, fetched: Iterable[Pin]) -> Lock:
        """The name under which a wheel is kept in one directory is no part of the lock."""
        return self.with_pins(replace(pin, filename=pin.listed_name) for pin in fetched)

    @property
    def from_index(self) -> tuple[Pin, ...]:
        return tuple(pin for pin in self.pins if pin.source is None)

    @property
    def has_hashes(self) -> bool:
        return all(pin.sha256 for pin in self.from_index)

    def contents(self) -> str:
        """What decides a prefix. No two builds of a source give the same bytes, so its recipe stands for its wheel."""
        built = "".join(f"{pin.name} built as {pin.source.recipe}\n" for pin in self.pins if pin.source)
        return self.requirements() + built

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.contents().encode()).hexdigest()[:16]

    @property
    def packages(self) -> dict[str, str]:
        return {pin.name: pin.version for pin in self.pins}

    def requirements(self) -> str:
        """The wheels from an index, as pip takes them with --require-hashes."""
        return "".join(f"{pin.name}=={pin.version} --hash=sha256:{pin.sha256}\n" for pin in self.from_index)

    def to_toml(self) -> str:
        tools = {**self.other.get("tool", {}), "jaxmod": {"format": FORMAT, **self.made_for}}
        packages = [_package(pin) for pin in self.pins]
        return tomli_w.dumps(
            {"lock-version": "1.0", "created-by": "jaxmod", **self.other, "tool": tools, "packages": packages}
        )


def _package(pin: Pin) -> dict[str, Any]:
    package: dict[str, Any] = {"name": pin.name}
    if pin.version:
        package["version"] = pin.version
    if pin.source:
        package["tool"] = {"jaxmod": {key: value for key, value in pin.source._asdict().items() if value}}
        if not pin.filename:
            return package | pin.source.as_pylock()
    wheel: dict[str, Any] = {"name": pin.filename, "url" if pin.has_place else "path": pin.url}
    if pin.size:
        wheel["size"] = pin.size
    return package | {"wheels": [wheel | {"hashes": {"sha256": pin.sha256}}]}


def _pin(package: Mapping[str, Any]) -> Pin:
    source = None
    if table := package.get("tool", {}).get("jaxmod"):
        source = Source(**{key: str(table[key]) for key in Source._fields if key in table})
        if "wheels" not in package:
            return Pin(package["name"], package.get("version", ""), "", "", "", None, source)
    (wheel,) = package["wheels"]
    name, version, _, _ = parse_wheel_filename(wheel["name"])
    sha256, size = wheel["hashes"]["sha256"], wheel.get("size")
    if "/" in wheel["name"] or (name, str(version)) != (package["name"], package["version"]):
        raise ValueError(f"{wheel['name']} is not a wheel of {package['name']} {package['version']}")
    if not re.fullmatch(r"[0-9a-f]{64}", sha256) or not isinstance(size or 0, int):
        raise ValueError(f"{name} has a wrong sha256 or size")
    return Pin(name, str(version), wheel["name"], str(wheel.get("url") or wheel["path"]), sha256, size, source)


def read_lock(path: Path) -> Lock:
    try:
        table = parse_toml(path.read_text(encoding="utf-8-sig"))
        made_for = dict(table["tool"].pop("jaxmod"))
        check_format(made_for.pop("format", None), FORMAT, path)
        other = {key: value for key, value in table.items() if key not in ("lock-version", "created-by", "packages")}
        return Lock(tuple(map(_pin, table["packages"])), made_for, other)
    except (ValueError, KeyError, TypeError, AttributeError, InvalidWheelFilename) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise Damaged(f"{path} is damaged: {problem}.", "Restore the file, or delete it to lock again.") from error
