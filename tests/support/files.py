"""Files that are not jaxmod's, and what happened to the files under a directory."""

import os
import stat
from pathlib import Path


def plant(path, content=b"precious", mode=0o640):
    """Put a file somewhere, also into a read-only directory. Returns what `state_of` must go on saying of it."""
    existing = next(parent for parent in path.parents if parent.exists())
    before = existing.stat().st_mode
    existing.chmod(before | stat.S_IWUSR)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    path.chmod(mode)
    existing.chmod(before)
    return state_of(path)


def overwrite(path, content):
    """Change a file in place, also a read-only one."""
    mode = path.stat().st_mode
    path.chmod(0o600)
    path.write_bytes(content)
    path.chmod(mode)


def delete(path):
    mode = path.parent.stat().st_mode
    path.parent.chmod(0o755)
    path.unlink()
    path.parent.chmod(mode)


def state_of(path):
    if not os.path.lexists(path):
        return None
    status = path.lstat()
    return (status.st_mode, status.st_mtime_ns, path.read_bytes() if path.is_file() else b"")


def files_in(folder):
    return {Path(parent, name) for parent, _, names in os.walk(folder) for name in names}


def assert_deleted_exactly(listed, before, after):
    """`before` and `after` are from `files_in`."""
    listed = list(map(Path, listed))
    covered = {path for path in before if any(path.is_relative_to(each) for each in listed)}
    assert before - after == covered
    assert not [path for path in listed if os.path.lexists(path)]
