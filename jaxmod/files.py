"""Files on a shared file system: written atomically, readable by all, and with a format version."""

from __future__ import annotations

import json
import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from jaxmod.errors import JaxmodError, NewerFormat


class Damaged(JaxmodError):
    """A stored file cannot be understood."""


def user_folder(variable: str, default: str) -> Path:
    """jaxmod's directory under an XDG base directory."""
    base = os.environ.get(variable, "")
    return Path(base if os.path.isabs(base) else os.path.expanduser(default), "jaxmod")


def shipped(name: str) -> Path:
    """A directory that stands at the top of a clone, and under `jaxmod/share` in an installation."""
    package = Path(__file__).parent
    return package / "share" / name if (package / "share").is_dir() else package.parent / name


def make_folder(path: Path) -> None:
    """Create `path` and its missing parents, so that all can read them whatever the umask."""
    if path.is_dir():
        return
    make_folder(path.parent)
    try:
        path.mkdir()
    except FileExistsError:
        if not path.is_dir():
            raise
    else:
        path.chmod(path.stat().st_mode | 0o755)


def _nothing() -> None:
    pass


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


def write_file(path: Path, text: str | bytes, mode: int = 0o644, confirm: Callable[[], None] = _nothing) -> bool:
    """Replace `path` in one step, unless it holds `text` already. Returns whether it changed.

    `confirm` runs just before that step, and may raise to prevent it.
    """
    content = text.encode() if isinstance(text, str) else text
    try:
        if path.read_bytes() == content:
            return False
    except FileNotFoundError:
        make_folder(path.parent)
    _replace(path, content, mode, confirm)
    return True


def write_user_file(path: Path, text: str | bytes, executable: bool = False) -> None:
    """Like `write_file`, for a file that is a user's own: it keeps its mode, and a new one follows the umask."""
    content = text.encode() if isinstance(text, str) else text
    mode = None
    if path.exists():
        if path.read_bytes() == content:
            return
        mode = stat.S_IMODE(path.stat().st_mode)
    path.parent.mkdir(parents=True, exist_ok=True)
    _replace(path, content, mode, _nothing)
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


def files_under(folder: Path) -> Iterator[str]:
    """Every file and link, by its path from `folder`. Links are not followed."""
    for entry in os.scandir(folder):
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


def remove_folder(path: Path) -> None:
    """Delete a directory, also a read-only one. Files keep their mode, since other stacks may link to them."""
    import shutil

    if path.is_symlink():
        path.unlink()
    elif path.exists():
        for folder, _, _ in os.walk(path):
            make_writable(Path(folder))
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


def write_record(
    path: Path,
    version: int,
    record: dict[str, Any],
    indent: int | None = 1,
    mode: int = 0o644,
    confirm: Callable[[], None] = _nothing,
) -> bool:
    return write_file(path, json.dumps({"format": version, **record}, indent=indent) + "\n", mode, confirm)


def keys_on_disk(path: Path) -> dict[str, Any]:
    """What a JSON file holds now, or nothing. A writer lays its own keys over these, and so keeps unknown ones."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError, RecursionError):
        return {}
