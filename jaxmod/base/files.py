"""Files on a shared file system: written atomically, with a format version, and who can read or replace them."""

from __future__ import annotations

import grp
import json
import os
import pwd
import re
import stat
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from jaxmod.base.errors import JaxmodError, NewerFormat

KINDS = ("set", "prepend", "append", "flag", "load", "expand-set", "expand-flag", "gpu", "when", "otherwise", "end")
"""The kinds that a stored file may hold. A query checks them, and has no time to import `environment`."""


class Damaged(JaxmodError):
    """A stored file cannot be understood."""


def user_directory(variable: str, default: str) -> Path:
    """jaxmod's directory under an XDG base directory."""
    base = os.environ.get(variable, "")
    return Path(base if os.path.isabs(base) else os.path.expanduser(default), "jaxmod")


def shipped(name: str) -> Path:
    """A directory that stands at the top of a clone, and under `jaxmod/share` in an installation."""
    package = Path(__file__).parents[1]
    return package / "share" / name if (package / "share").is_dir() else package.parent / name


def make_directory(path: Path) -> None:
    """Create `path` and its missing parents, so that all can read them whatever the umask."""
    if path.is_dir():
        return
    make_directory(path.parent)
    try:
        path.mkdir()
    except FileExistsError:
        if not path.is_dir():
            raise
    else:
        path.chmod(path.stat().st_mode | 0o755)


def _replace(path: Path, content: bytes, mode: int | None, confirm: Callable[[], None]) -> None:
    """With no `mode`, the umask decides."""
    # Module systems pass over names that start with a dot; any other leftover could become the default module.
    temporary = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with temporary.open("xb") as stream:
            if mode is not None:
                os.fchmod(stream.fileno(), mode)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        confirm()
        try:
            temporary.replace(path)
        except FileNotFoundError:
            # A writer that takes over a lock deletes the temporary files of the writer that lost it.
            confirm()
            raise
    finally:
        temporary.unlink(missing_ok=True)


class Writer(NamedTuple):
    """Changes files that all can read, each in one step, for as long as a lock is held."""

    confirm: Callable[[], None]
    """Runs just before each change, and raises if the lock is lost."""

    def write(self, path: Path, text: str | bytes, mode: int = 0o644) -> bool:
        """Replace `path`, unless it holds `text` already. Returns whether it changed."""
        content = text.encode() if isinstance(text, str) else text
        try:
            if path.read_bytes() == content:
                return False
        except FileNotFoundError:
            make_directory(path.parent)
        _replace(path, content, mode, self.confirm)
        return True

    def write_record(
        self, path: Path, version: int, record: dict[str, Any], indent: int | None = 1, mode: int = 0o644
    ) -> bool:
        return self.write(path, json.dumps({"format": version, **record}, indent=indent) + "\n", mode)

    def delete(self, path: Path) -> None:
        self.confirm()
        path.unlink(missing_ok=True)


UNLOCKED = Writer(lambda: None)
"""For the files that no lock covers."""
write_file, write_record = UNLOCKED.write, UNLOCKED.write_record


def write_user_file(path: Path, text: str | bytes, executable: bool = False) -> None:
    """Like `write_file`, for a file that is a user's own: it keeps its mode, and a new one follows the umask."""
    content = text.encode() if isinstance(text, str) else text
    mode = None
    if path.exists():
        if path.read_bytes() == content:
            return
        mode = stat.S_IMODE(path.stat().st_mode)
    path.parent.mkdir(parents=True, exist_ok=True)
    _replace(path, content, mode, UNLOCKED.confirm)
    if executable:
        make_executable(path)


def make_executable(path: Path) -> None:
    """Set the execute bit for exactly those who have the read bit."""
    mode = path.stat().st_mode & ~0o111
    may_read = mode & 0o444
    path.chmod(mode | may_read >> 2)


def target_of_temporary(path: Path) -> str:
    """If `write_file` was killed and left `path` behind, the name of the file that it was writing."""
    match = re.fullmatch(r"\.(.+)\.[0-9a-f]{8}\.tmp", path.name)
    return match[1] if match else ""


def is_temporary(path: Path) -> bool:
    return bool(target_of_temporary(path))


def is_same_path(one: str | Path, other: str | Path) -> bool:
    """One directory can be reached by several paths, through links or mounts."""
    try:
        return one == other or os.path.samefile(one, other)
    except OSError:
        return False


def nearest_existing(path: Path) -> Path:
    """`path`, or the first of its parents that exists."""
    return next(each for each in (path, *path.parents) if os.path.exists(each))


def files_under(directory: Path) -> Iterator[str]:
    """Every file and link, by its path from `directory`. Links are not followed."""
    for entry in os.scandir(directory):
        if entry.is_dir(follow_symlinks=False):
            for inner in files_under(Path(entry.path)):
                yield f"{entry.name}/{inner}"
        else:
            yield entry.name


def read_text(stream: BinaryIO, limit: int = 16 << 20) -> str:
    """Text as people save it: UTF-8 or UTF-16, with or without a byte order mark, with any line ends."""
    content = stream.read(limit + 1)
    if len(content) > limit:
        raise JaxmodError(f"{getattr(stream, 'name', 'The input')} is larger than the limit of {limit >> 10} KiB.")
    try:
        text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeError:
        text = content.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def make_writable(directory: Path) -> None:
    """In a group's tree the directory is already writable, and chmod would fail on another member's."""
    if not os.access(directory, os.W_OK):
        directory.chmod(0o755)


def remove_directory(path: Path) -> None:
    """Delete a directory, also a read-only one. Files keep their mode, since other stacks may link to them."""
    import shutil

    if path.is_symlink():
        path.unlink()
    elif path.exists():
        for directory, _, _ in os.walk(path):
            make_writable(Path(directory))
        shutil.rmtree(path)


def remove_if_empty(directory: Path) -> None:
    with suppress(OSError):
        directory.rmdir()


def sha256_of(path: Path) -> str:
    import hashlib

    digest = hashlib.sha256()
    with path.open("rb", buffering=0) as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def check_format(found: object, known: int, path: object) -> None:
    """Refuse a stored file whose format version is missing, or newer than `known`."""
    if not isinstance(found, int) or isinstance(found, bool) or found < 1:
        raise Damaged(f"{path} is damaged: it has no format version.")
    if found > known:
        raise NewerFormat(
            f"{path} has format {found}, and this jaxmod reads formats up to {known}.", "Upgrade jaxmod to use it."
        )


def read_record(path: Path, known_format: int) -> dict[str, Any]:
    """A JSON file that `write_record` stored."""
    try:
        record = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise Damaged(f"{path} is damaged: {error}.") from error
    check_format(record.get("format") if isinstance(record, dict) else None, known_format, path)
    return dict(record)


def keys_on_disk(path: Path) -> dict[str, Any]:
    """What a JSON file holds now, or nothing. A writer lays its own keys over these, and so keeps unknown ones."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError, RecursionError):
        return {}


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


def parse_toml(text: str) -> dict[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    return dict(tomllib.loads(text))
