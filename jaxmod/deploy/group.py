"""A tree that all members of a group may change. Its directories belong to the group; its files stay read-only."""

from __future__ import annotations

import grp
import os
import pwd
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from jaxmod.deploy.ledger import Ledger, uv_caches
from jaxmod.errors import JaxmodError
from jaxmod.files import write_file
from jaxmod.modules.headings import written_by_jaxmod
from jaxmod.modules.kernels import kernels_directory
from jaxmod.modules.layout import Layout
from jaxmod.modules.notices import notices_directory
from jaxmod.progress import Progress
from jaxmod.sources import uv
from jaxmod.stack.tree import GROUP_FILE, Tree
from jaxmod.text import first_few

_SHARED = stat.S_ISGID | stat.S_IRWXG


@contextmanager
def tree_umask(tree: Tree) -> Iterator[None]:
    """Make new files readable by all users. In a group's tree, the members can also delete them."""
    before = os.umask(0o002 if tree.group else 0o022)
    try:
        yield
    finally:
        os.umask(before)


def group_id(name: str) -> int:
    try:
        return int(name) if name.isdecimal() else grp.getgrnam(name).gr_gid
    except KeyError:
        raise JaxmodError(f"There is no group {name} on this machine.", "Correct `group` in site.yaml.") from None


def check_is_member(name: str) -> None:
    if group_id(name) not in (os.getegid(), *os.getgroups()) and os.geteuid() != 0:
        hint = "If you have just been added to the group, log in again."
        raise JaxmodError(f"Only members of the group {name} may change this tree, and you are not one.", hint)


def is_member(uid: int, name: str) -> bool:
    try:
        user = pwd.getpwuid(uid)
        return group_id(name) in os.getgrouplist(user.pw_name, user.pw_gid)
    except (KeyError, JaxmodError):
        return False


def _holds_only_ours(directory: Path) -> bool:
    return all(written_by_jaxmod(path) is not None for path in directory.iterdir())


def _module_directories(tree: Tree) -> list[Path]:
    """Outside the root, a directory that also holds the site's own files is the site's, and keeps its mode."""
    layout = Layout.of(tree)
    present = (path for path in layout.family_directories if path.is_dir())
    return [path for path in present if path.is_relative_to(tree.root) or _holds_only_ours(path)]


def _directories(tree: Tree, ledger: Ledger, site_root: Path) -> Iterator[Path]:
    kernels = kernels_directory(tree)
    yield from (site_root, tree.root, tree.modules, tree.stacks, tree.wheels, tree.cache, tree.locks)
    yield from (site_root / "docs", notices_directory(tree), kernels.parent.parent, kernels.parent)
    yield from _module_directories(tree)
    prefixes = (tree.stacks / name for name in sorted(ledger.prefixes))
    for top in (*prefixes, *uv_caches(tree), tree.verified, tree.pythons, kernels):
        yield from (Path(directory) for directory, _, _ in os.walk(top))


def _give(directory: Path, gid: int | None) -> None:
    status = directory.stat()
    mode = stat.S_IMODE(status.st_mode)
    if gid is None:
        wanted = mode & ~(stat.S_ISGID | stat.S_IWGRP)
    else:
        # The group's bits do not apply to the owner, who must be able to delete the directory too.
        wanted = (mode | _SHARED | stat.S_IRWXU) & ~stat.S_IWOTH
        if status.st_gid != gid:
            os.chown(directory, -1, gid)
    if wanted != mode:
        directory.chmod(wanted)


def share_module_directories(tree: Tree) -> None:
    """A directory that jaxmod creates in the site's own module tree does not inherit the group."""
    if tree.group:
        for directory in _module_directories(tree):
            if directory.stat().st_uid == os.geteuid():
                _give(directory, group_id(tree.group))


def share_own_directories(tree: Tree, top: Path) -> None:
    """Let the whole group delete what this user has made at and under `top`."""
    if tree.group:
        gid = group_id(tree.group)
        # `top` comes last, so that the next run finishes a killed one.
        for directory, _, _ in os.walk(top, topdown=False):
            with suppress(OSError):
                if os.stat(directory).st_uid == os.geteuid():
                    _give(Path(directory), gid)


def share_what_was_made(tree: Tree) -> None:
    """Other programs write into the tree too, each with a umask of its own. Only the owner can correct that."""
    if not tree.group:
        return
    made = [*tree.pythons.glob("*"), *tree.verified.glob("*"), *tree.verified.glob("*/job-*")]
    for cache in map(uv.Cache, uv_caches(tree)):
        archives = list(cache.archives())
        made += [*{archive.parent for archive in archives}, *archives, *cache.half_unpacked()]
    for path in made:
        with suppress(OSError, JaxmodError):
            status = path.lstat()
            if stat.S_ISDIR(status.st_mode) and status.st_uid == os.geteuid() and ~status.st_mode & stat.S_IRWXG:
                share_own_directories(tree, path)


def set_group(
    tree: Tree, ledger: Ledger, site_root: Path, group: str, progress: Progress, confirm: Callable[[], None]
) -> None:
    """Give the tree to `group`, or take it back if `group` is empty.

    The group is recorded last, so that the next run finishes a killed one.
    """
    if group == tree.group:
        return
    gid, refused = group_id(group) if group else None, []
    for directory in dict.fromkeys(_directories(tree, ledger, site_root)):
        try:
            if directory.is_dir():
                _give(directory, gid)
        except PermissionError:
            refused.append(directory)
    # Every writer on a host opens that host's lock file.
    for path in tree.locks.glob("host-*"):
        if gid is not None and os.geteuid() in (0, path.stat().st_uid):
            os.chown(path, -1, gid)
            path.chmod(0o664)
    if refused and group:
        hint = "Ask the owner or root to run `jaxmod site apply` once."
        raise JaxmodError(f"Cannot change the group of {first_few(refused)} to {group}: you are not the owner.", hint)
    if refused:
        progress.warn(f"The group {tree.group} can still write to {first_few(refused)}: you are not the owner.")
    if group:
        write_file(tree.root / GROUP_FILE, f"{group}\n", confirm=confirm)
    else:
        (tree.root / GROUP_FILE).unlink()
