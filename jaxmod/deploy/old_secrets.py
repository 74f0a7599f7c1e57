"""Earlier releases stored a package's URL as it was. This takes such secrets out of a tree, and rebuilds nothing."""

from __future__ import annotations

import hashlib
import stat
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast
from zipfile import BadZipFile

from jaxmod.deploy.ledger import uv_cache
from jaxmod.errors import NewerFormat
from jaxmod.files import Damaged, make_writable, write_file
from jaxmod.modules.index import Entry
from jaxmod.packages.texts import request_without_secrets
from jaxmod.sources import uv
from jaxmod.sources.metadata import clean_installed, clean_wheel
from jaxmod.sources.secrets import Secrets
from jaxmod.stack.fingerprint import MadeFor
from jaxmod.stack.lock import Pin, read_lock
from jaxmod.stack.recipes import as_built, kept_name
from jaxmod.stack.request import Request
from jaxmod.text import first_few

if TYPE_CHECKING:
    from jaxmod.deploy.change import Change


def _clean_entry(entry: Entry, secrets: Secrets) -> Entry:
    def clean(request: MadeFor) -> MadeFor:
        return cast(MadeFor, request_without_secrets(request, secrets))

    previous = [build | {"request": clean(build["request"])} for build in entry.previous]
    held_from = entry.held_from and clean(entry.held_from)
    return entry._replace(request=clean(entry.request), previous=previous, held_from=held_from)


def _rewrite(change: Change, path: Path, content: str | bytes) -> None:
    """A new file takes its place, since the old one may be a hard link to the cache's."""
    mode = stat.S_IMODE(path.parent.stat().st_mode)
    make_writable(path.parent)
    try:
        write_file(path, content, 0o444, change.confirm)
    finally:
        if stat.S_IMODE(path.parent.stat().st_mode) != mode:
            path.parent.chmod(mode)


def _with_clean_wheel(change: Change, pin: Pin, secrets: Secrets) -> Pin:
    old = change.tree.wheels / pin.filename
    content = clean_wheel(old, secrets) if pin.filename in change.ledger.wheels and old.exists() else None
    if content is None or pin.source is None:
        return pin
    new = old.with_name(kept_name(old.name, pin.source.recipe, hashlib.sha256(content).hexdigest()))
    change.ledger.wheels.add(new.name)
    change.save_ledger()
    write_file(new, content, confirm=change.confirm)
    old.unlink()
    return replace(as_built(pin, new), url=new.name)


def _clean_prefix(change: Change, prefix: Path, secrets: Secrets) -> bool:
    path = prefix / "pylock.toml"
    if not path.is_file() or b"://" not in path.read_bytes():
        return False
    lock = read_lock(path)
    clean = lock.without_secrets(secrets)
    clean = clean.with_pins(_with_clean_wheel(change, pin, secrets) for pin in clean.pins if pin.source)
    if clean == lock:
        return False
    names = [pin.name for pin in lock.pins if pin.source]
    for directory in (*prefix.glob("lib/python*/site-packages"), *uv.Cache(uv_cache(change.tree)).archives()):
        clean_installed(directory, names, secrets, partial(_rewrite, change))
    _rewrite(change, path, clean.to_toml())
    return True


def remove_old_secrets(change: Change, name: str | None = None, secrets: Secrets | None = None) -> None:
    """From the stack of that name, or from the whole tree. No stack's `secrets` say anything of another's URLs."""
    entries = change.index.entries
    chosen = {entry.stack.slug: entry for entry in entries.values() if name in (None, entry.name)}
    found = set()
    for entry in chosen.values():
        if (clean := _clean_entry(entry, secrets or Secrets())) != entry:
            entries[entry.name] = clean
            found.add(entry.name)
    for prefix in change.ledger.prefixes:
        owner = chosen.get(prefix.rpartition("-")[0])
        # A damaged prefix is for `status` to report, and for a repair to replace.
        with suppress(OSError, ValueError, KeyError, BadZipFile, Damaged, NewerFormat):
            if (owner or name is None) and _clean_prefix(change, change.tree.stacks / prefix, secrets or Secrets()):
                found.add(owner.name if owner else prefix)
    if found:
        change.progress.warn(
            f"An earlier jaxmod stored URLs of {first_few(sorted(found))} where every user could read them. Their "
            "secrets are now taken out. Revoke any token or password in them, since copies may remain."
        )


def remove_stacks_old_secrets(change: Change, request: Request | None) -> None:
    """A token in a URL's path looks like any other word, until a request has a variable in its place."""
    if request and any("${" in text for text in (*request.extras, *request.project.constraints)):
        remove_old_secrets(change, str(request.name), request.project.named.secrets)
