"""From the resolver's choice of versions to one file or source for each package."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from packaging.tags import Tag
from packaging.utils import parse_wheel_filename

from jaxmod.errors import JaxmodError
from jaxmod.files import sha256_of
from jaxmod.packages.private import url_of
from jaxmod.packages.solver import Chosen, Solution
from jaxmod.packages.source import SDIST, Source, url_source
from jaxmod.sources.mirrors import Relay
from jaxmod.sources.urls import file_name, local_path
from jaxmod.stack.legacy import OldWheels
from jaxmod.stack.lock import Pin
from jaxmod.stack.request import Request
from jaxmod.text import listed


class Unsatisfiable(JaxmodError):
    """The index answered, but no set of wheels meets the request."""


def _not_named(names: list[str]) -> Unsatisfiable:
    options = " ".join(f"--build {name}" for name in names)
    hint = f"To allow that, add `{options}`, or `build: [{', '.join(names)}]` in site.yaml."
    return Unsatisfiable(f"{listed(names)} would have to be built from source, which runs its code.", hint)


def check_sources(request: Request) -> None:
    """Before the resolver opens any of them."""
    urls = {each.name: each.url for each in request.target.applying(request.extras) if each.url}
    for name, url in urls.items():
        if url.startswith("file:") and not local_path(url).exists():
            hint = f"Restore that path, or list the stack's packages again without {name}."
            raise JaxmodError(f"Cannot lock {request.name}: {local_path(url)} is not there.", hint)
    if names := sorted(name for name, url in urls.items() if ".whl" not in url and name not in request.project.build):
        raise _not_named(names)


def has_other_hash(request: Request, pin: Pin) -> bool:
    """Whether the requirements give hashes for a package, and this file's is not among them."""
    stated = request.project.hashes.get(pin.name)
    return stated is not None and (pin.source.digest if pin.source else pin.sha256) not in stated


class Pinner:
    def __init__(self, request: Request, relay: Relay, old: OldWheels, preference: Mapping[Tag, int]) -> None:
        self._request, self._relay, self._old, self._preference = request, relay, old, preference

    def _hash_of(self, url: str) -> str:
        with tempfile.TemporaryDirectory() as scratch:
            self._relay.client.download(url, Path(scratch, "file"), None, lambda done: None)
            return sha256_of(Path(scratch, "file"))

    def _from_source(self, name: str, chosen: Chosen, source: Source | None) -> Pin:
        url = source.place if source else self._relay.real_url(url_of(chosen.record["sdist"]))
        if source is None:
            sha256 = chosen.record["sdist"].get("hashes", {}).get("sha256", "")
            source = Source(SDIST, file_name(url), sha256, uploaded=chosen.uploaded or "")
        if not source.digest:
            source = source._replace(digest=self._hash_of(self._request.project.named.secrets.real(url)))
        return Pin(name, chosen.version, "", url, "", None, source)

    def _wheel(self, name: str, version: str, wheel: Mapping[str, Any]) -> Pin:
        url = self._relay.real_url(url_of(wheel))
        sha256, size = wheel.get("hashes", {}).get("sha256"), wheel.get("size")
        if url.startswith("file:"):
            path = local_path(url)
            sha256, size = sha256 or sha256_of(path), path.stat().st_size
        if not sha256 and name in self._request.project.hashes:
            sha256 = self._hash_of(url)
        return Pin(name, version, wheel.get("name") or file_name(url), url, sha256 or "", size)

    def _best_wheel(self, name: str, chosen: Chosen) -> Pin:
        ranked = []
        for wheel in chosen.record.get("wheels", []):
            filename = wheel.get("name") or file_name(url_of(wheel))
            ranks = [self._preference[tag] for tag in parse_wheel_filename(filename)[3] if tag in self._preference]
            if ranks:
                ranked.append((min(ranks), filename, wheel))
        if not ranked:
            hint = f"Ask for another version of it, or build it from source with `--build {name}`."
            raise Unsatisfiable(f"{name} {chosen.version} has no wheel for {self._request.target}.", hint)
        for _, _, wheel in sorted(ranked, key=lambda item: item[:2]):
            pin = self._wheel(name, chosen.version, wheel)
            if not has_other_hash(self._request, pin):
                break
        return pin

    def _pin(self, name: str, chosen: Chosen) -> Pin:
        if old := self._old.pin(chosen.record):
            return old
        source = url_source(chosen.record)
        is_built = name in self._request.project.build
        pin = self._from_source(name, chosen, source) if source or is_built else self._best_wheel(name, chosen)
        if has_other_hash(self._request, pin):
            raise Unsatisfiable(
                f"No file of {name} {chosen.version} for {self._request.target} has a hash that the requirements list.",
                "The hashes may be for another Python or platform. If they are not, do not trust the file.",
            )
        return pin

    def pins(self, solution: Solution) -> tuple[Pin, ...]:
        pins = tuple(self._pin(name, chosen) for name, chosen in sorted(solution.items()))
        build = self._request.project.build
        if names := [pin.name for pin in pins if pin.source and not pin.source.is_a_wheel and pin.name not in build]:
            raise _not_named(names)
        if unused := [name for name in build if name not in solution]:
            hint = "Add the package with --with, or under `with` in site.yaml."
            raise Unsatisfiable(f"{listed(unused)} is to be built from source, but the stack does not need it.", hint)
        return pins
