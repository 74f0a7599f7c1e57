"""The wheels of a stack that come from source. Each is built once, and kept among the tree's wheels."""

from __future__ import annotations

import hashlib
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from jaxmod.catalog import Catalog
from jaxmod.deploy.change import Change
from jaxmod.deploy.ledger import uv_cache
from jaxmod.files import remove_folder, write_file
from jaxmod.modules.layout import Layout
from jaxmod.modules.loading import declared_environ, depending_on, with_modules
from jaxmod.packages.source import DIRECTORY, source_files
from jaxmod.sources import uv
from jaxmod.sources.config import Sources
from jaxmod.sources.metadata import clean_wheel
from jaxmod.sources.mirrors import Sample, relayed
from jaxmod.sources.secrets import Secrets
from jaxmod.sources.urls import local_path
from jaxmod.stack.build_shell import bare_shell
from jaxmod.stack.from_source import SourceBuilder
from jaxmod.stack.lock import Lock, Pin
from jaxmod.stack.private_files import holds_credentials
from jaxmod.stack.recipes import as_built, kept_name, kept_wheels
from jaxmod.stack.request import Request


def build_shell(layout: Layout, modules: Sequence[str]) -> dict[str, str]:
    """Only the declared modules are loaded."""
    bare = bare_shell(declared_environ())
    return with_modules(depending_on(layout, modules), bare) if modules else bare


def _keep(change: Change, pin: Pin, wheel: Path, secrets: Secrets) -> Pin:
    assert pin.source
    content = clean_wheel(wheel, secrets) or wheel.read_bytes()
    target = change.tree.wheels / kept_name(wheel.name, pin.source.recipe, hashlib.sha256(content).hexdigest())
    if target != wheel:
        change.ledger.wheels.add(target.name)
        change.save_ledger()
        write_file(target, content, confirm=change.confirm)
    return as_built(pin, target)


def _has_source(pin: Pin) -> bool:
    assert pin.source
    return not pin.source.is_local or local_path(pin.source.place).exists()


def with_built_wheels(
    catalog: Catalog,
    change: Change,
    request: Request,
    lock: Lock,
    modules: Sequence[str],
    sources: Callable[[], Sources],
    wheelhouses: Sequence[Path],
    cache: Path | None,
    rebuild: bool,
) -> Lock:
    """The other wheels are in the tree by now. With `rebuild`, a kept wheel is used only if its source is gone."""
    to_build, secrets = [], request.project.named.secrets
    for pin in lock.pins:
        if pin.source is None:
            continue
        wheel = next(kept_wheels(pin, [change.tree.wheels, *wheelhouses]), None)
        if wheel and not (rebuild and _has_source(pin)):
            lock = lock.with_pins([_keep(change, pin, wheel, secrets)])
        else:
            to_build.append(pin)
    if not to_build:
        return lock

    with ExitStack() as cleanup:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="jaxmod-build-")))
        # A library may keep the path of this directory, so no other user must be able to make it again.
        beside_cache = uv.Cache(uv_cache(change.tree)).scratch()
        cleanup.callback(remove_folder, beside_cache)
        sample = Sample(str(request.release.jax), request.release.date)
        relay = cleanup.enter_context(relayed(sources(), sample, scratch / ".downloads", change.progress))
        shell = build_shell(Layout.of(change.tree), modules)
        builder = SourceBuilder(catalog, change.tree, request, lock, relay, shell, cache, beside_cache, scratch)
        for pin in to_build:
            assert pin.source
            if not pin.source.is_a_wheel:
                change.progress.step(f"Building {pin.name} from source")
            if pin.source.kind == DIRECTORY and _has_source(pin):
                for file in filter(holds_credentials, source_files(local_path(pin.source.place))):
                    change.progress.warn(f"{file} is private, so the build does not see it.")
            built = _keep(change, pin, builder.build(pin), secrets)
            if pin.sha256 not in ("", built.sha256) and not rebuild:
                change.progress.warn(f"The locked wheel of {pin.name} is not here, and the new one has another hash.")
            lock = lock.with_pins([built])
    return lock
