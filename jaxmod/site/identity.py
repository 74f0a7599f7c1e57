"""Which site a tree belongs to. Two files on one root would each retire the other's stacks.

A site is known by an id that is stored with its locks, and so moves with a git checkout.
"""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress

from jaxmod.errors import JaxmodError
from jaxmod.files import write_file
from jaxmod.modules.index import BY_SITE, Entry, Index
from jaxmod.site.model import Site
from jaxmod.stack.lock import read_lock
from jaxmod.stack.tree import Tree
from jaxmod.text import first_few

ID_FILE = "site-id"


def _own_id(site: Site) -> str:
    try:
        return (site.locks / ID_FILE).read_text(encoding="utf-8-sig", errors="replace").strip()
    except OSError:
        return ""


def _digest(site: Site) -> str:
    return hashlib.sha256(site.path.read_bytes()).hexdigest()[:16]


def is_applied(site: Site, index: Index) -> bool:
    """Whether the file is, byte for byte, the one that was last applied to the tree."""
    return index.site.get("digest") == _digest(site)


def _is_at_same_path(site: Site, index: Index) -> bool:
    return index.site.get("file") == os.path.realpath(site.path)


def _live_stacks(index: Index) -> list[Entry]:
    return [entry for entry in index.entries.values() if entry.owner == BY_SITE and not entry.dropped]


def _accounts_for(site: Site, entry: Entry, tree_has_id: bool) -> bool:
    """Whether the file asks for a published stack as it is, or has its lock, as it would after an earlier apply."""
    if any(stack.name == entry.stack and list(stack.extras) == entry.request["with"] for stack in site.stacks):
        return True
    path = site.lock_path(entry.stack, entry.contents["arch"])
    if not tree_has_id:
        return path.exists()
    try:
        return read_lock(path).digest == (entry.held_from or entry.request).get("lock")
    except (OSError, JaxmodError):
        return False


def _others_stacks(site: Site, index: Index) -> list[str]:
    """The published stacks of another site; none if the tree is this site's."""
    stacks = _live_stacks(index)
    own_id, tree_id = _own_id(site), index.site.get("id")
    if is_applied(site, index):
        return []
    if own_id and tree_id:
        return [] if own_id == tree_id else [entry.name for entry in stacks]
    # The id cannot be written beside a read-only file, so the same path is enough where there is none.
    if _is_at_same_path(site, index):
        return []
    return [entry.name for entry in stacks if not _accounts_for(site, entry, bool(tree_id))]


def check_owns_tree(site: Site, tree: Tree, index: Index) -> None:
    if others := _others_stacks(site, index):
        earlier = index.site.get("file", "another site.yaml")
        raise JaxmodError(
            f"{tree.root} belongs to another site: {earlier} published {first_few(others)} there.",
            f"For a second site, give {site.path} a root of its own. For the same site, copy its {site.locks.name}/ "
            "here, or run `jaxmod site apply --take-over`, which retires the stacks that this file does not list.",
        )


def site_id(site: Site, index: Index, read_only: bool = False) -> str:
    """The id in site.locks/. A missing id is written: the tree's id if the tree is this site's, or else a new one."""
    if own := _own_id(site):
        return own
    chosen = os.urandom(8).hex()
    if not _others_stacks(site, index) and (_live_stacks(index) or _is_at_same_path(site, index)):
        chosen = index.site.get("id", chosen)
    if not read_only:
        with suppress(OSError):
            write_file(site.locks / ID_FILE, f"{chosen}\n")
    return chosen


def remember_site(site: Site, index: Index, read_only: bool = False) -> None:
    """`read_only` leaves the checkout as it is."""
    index.site["id"] = site_id(site, index, read_only)
    index.site["file"], index.site["digest"] = os.path.realpath(site.path), _digest(site)
    index.site["keep_days"] = site.keep_days
