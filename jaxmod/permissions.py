"""What other users can read, and what they could replace."""

from __future__ import annotations

import grp
import os
import pwd
import stat
from collections.abc import Collection, Iterator
from pathlib import Path


def closed_to_others(path: str | Path) -> Path | None:
    """The directory or file that keeps ordinary users from reading `path`, if there is one."""
    for spelling in (Path(os.path.abspath(path)), Path(os.path.realpath(path))):
        for part in (*reversed(spelling.parents), spelling):
            try:
                mode = part.stat().st_mode
            except OSError:
                break
            if not mode & (stat.S_IXOTH if stat.S_ISDIR(mode) else stat.S_IROTH):
                return part
    return None


def directories_above(path: Path, links_left: int = 40) -> Iterator[Path]:
    """The real path of each directory that the kernel goes through to reach `path`, also by way of links."""
    for part in (*reversed(path.parents), path):
        if part != path:
            yield Path(os.path.realpath(part))
        if links_left and os.path.islink(part):
            yield from directories_above(part.parent / os.readlink(part), links_left - 1)


def _user_name(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return str(uid)


def _shared_group(status: os.stat_result) -> str:
    """The name of a directory's group, or nothing if that is the owner's private group."""
    try:
        group = grp.getgrgid(status.st_gid)
    except KeyError:
        return str(status.st_gid)
    owner = _user_name(status.st_uid)
    if group.gr_name == owner and set(group.gr_mem) <= {owner}:
        return ""
    return group.gr_name


def other_writers(directory: Path, trusted: Collection[int], new_files_matter: bool, admins: str = "") -> str:
    """Who besides the `trusted` user ids and the group `admins` can replace what is in a directory, if anybody.

    The sticky bit keeps others from replacing a file, but not from adding one.
    """
    try:
        status = directory.stat()
    except OSError:
        return ""
    protected = status.st_mode & stat.S_ISVTX and not new_files_matter
    if status.st_mode & stat.S_IWOTH and not protected:
        return "Anyone"
    group = _shared_group(status) if status.st_mode & stat.S_IWGRP and not protected else ""
    if group and admins not in (group, str(status.st_gid)):
        return f"The group {group}"
    if status.st_uid not in trusted:
        return f"The user {_user_name(status.st_uid)}"
    return ""
