"""What a package from source is built against, and the name under which its wheel is kept."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.utils import parse_wheel_filename

from jaxmod.catalog import Catalog
from jaxmod.files import sha256_of
from jaxmod.packages.project import is_part_of_jax
from jaxmod.packages.source import DIRECTORY, digest_of, has_digest, ignored_below_the_top
from jaxmod.sources.urls import local_path
from jaxmod.stack.lock import Lock, Pin
from jaxmod.stack.request import Request


def _digest(covered: object) -> str:
    return hashlib.sha256(json.dumps(covered, sort_keys=True).encode()).hexdigest()[:12]


def _built_against(catalog: Catalog, request: Request, lock: Lock, modules: Sequence[str]) -> list[object]:
    """Only the packages with a C interface count, since an extension can link to no others."""
    others = {"numpy", *(name for framework in catalog.frameworks for name in framework.distributions)}
    packages = {}
    for pin in lock.from_index:
        if is_part_of_jax(pin.name) or pin.name.startswith("nvidia-") or pin.name in others:
            packages[pin.name] = pin.version
    cuda = request.toolkit and [request.toolkit.modules, request.toolkit.prefixes]
    return [packages, request.python.series, request.arch, modules, cuda]


def changed_sources(lock: Lock) -> list[str]:
    """The local directories and files that are not as they were locked. One that is gone has not changed."""
    changed = []
    for pin in lock.pins:
        if pin.source and pin.source.is_local:
            path = local_path(pin.source.place)
            if path.exists() and not has_digest(path, pin.source.digest):
                changed.append(str(path))
    return changed


def ignored_files_in(prefix: Path, lock: Lock) -> list[str]:
    """The files that git ignores, and that an earlier release built into `prefix` from a subdirectory of a checkout."""
    found = []
    for pin in lock.pins:
        if pin.source and pin.source.kind == DIRECTORY and (directory := local_path(pin.source.place)).is_dir():
            places = list(prefix.glob("lib/python*/site-packages"))
            paths = {
                file: str(file.relative_to(directory)).removeprefix("src/") for file in ignored_below_the_top(directory)
            }
            copied = [str(file) for file, path in paths.items() if any((each / path).is_file() for each in places)]
            # With today's digest, the build made such a file itself.
            if copied and digest_of(directory) != pin.source.digest:
                found += copied
    return found


def with_recipes(catalog: Catalog, request: Request, lock: Lock, modules: Sequence[str], built: Lock | None) -> Lock:
    """Give each source its recipe, and drop a wheel built by another. The lock `built` may have wheels to reuse."""
    against = _built_against(catalog, request, lock, modules)
    pins = []
    for pin in lock.pins:
        if pin.source is None:
            continue
        recipe = _digest([pin.name, pin.source.digest, pin.source.subdirectory, against])
        if pin.source.recipe != recipe:
            pin = replace(pin, filename="", sha256="", size=None, source=pin.source._replace(recipe=recipe))
        pins.append(pin)
    lock = lock.with_pins(pins)
    return with_wheels_of(lock, built, only_missing=True) if built else lock


def with_wheels_of(lock: Lock, built: Lock, only_missing: bool = False) -> Lock:
    wheels = {pin.source.recipe: pin for pin in built.pins if pin.source}
    pins = []
    for pin in lock.pins:
        wheel = pin.source and wheels.get(pin.source.recipe)
        if wheel and not (only_missing and pin.filename):
            pins.append(replace(wheel, url=pin.url, source=pin.source))
    return lock.with_pins(pins)


def kept_name(filename: str, recipe: str, sha256: str) -> str:
    """The build tag holds the recipe and the hash, since one version may be built against several MPIs or JAXes."""
    name, version, *rest = filename.split("-")
    return "-".join([name, version, f"0{recipe}_{sha256[:32]}", *rest[-3:]])


def kept_wheels(pin: Pin, directories: Sequence[Path]) -> Iterator[Path]:
    """The intact wheels of a pin's recipe: the one that the lock names, and then the newest."""
    assert pin.source
    paths = [path for directory in directories for path in directory.glob(f"*-0{pin.source.recipe}_*.whl")]
    for path in sorted(paths, key=lambda path: (path.name != pin.filename, -path.stat().st_mtime)):
        if path.name == kept_name(path.name, pin.source.recipe, sha256_of(path)):
            yield path


def as_built(pin: Pin, wheel: Path) -> Pin:
    version = str(parse_wheel_filename(wheel.name)[1])
    return replace(pin, version=version, filename=wheel.name, sha256=sha256_of(wheel), size=wheel.stat().st_size)
