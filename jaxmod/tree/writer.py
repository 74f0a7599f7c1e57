"""One writer at a time in a tree or a venv, also on NFS and Lustre. Readers never wait."""

from __future__ import annotations

import fcntl
import hashlib
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from flufl.lock import Lock, LockError, TimeOutError

from jaxmod.base.errors import JaxmodError
from jaxmod.base.files import Writer, remove_if_empty
from jaxmod.base.text import SILENT, Progress
from jaxmod.tree.root import Tree

LIFETIME = 120
"""Seconds after which the lock of a writer that died on another host is broken."""


class LockLost(JaxmodError):
    """Another writer took the tree, so whatever this one has read may be out of date."""

    def __init__(self, directory: Path) -> None:
        super().__init__(
            f"Another jaxmod took over the lock of {directory}, so this one stopped before it changed anything more.",
            f"That happens if a run is suspended for {LIFETIME} seconds, or if two hosts' clocks differ. Run it again.",
        )


@contextmanager
def _this_host(path: Path, progress: Progress) -> Iterator[None]:
    """Wait for the writers on this host. The kernel holds this for as long as a writer or its uv lives."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o664)
    try:
        os.set_inheritable(descriptor, True)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            progress.step(f"Waiting for another jaxmod that is changing {path.parent.parent}")
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        except OSError:
            pass  # Lustre may be mounted without flock; the other lock is enough then.
        yield
    finally:
        os.close(descriptor)


def _process_table() -> str:
    """Names this boot and this container. A host name is not enough: many nodes call themselves localhost."""
    boot = Path("/proc/sys/kernel/random/boot_id").read_text()
    return hashlib.sha256(f"{boot} {os.readlink('/proc/self/ns/pid')}".encode()).hexdigest()[:16]


def _is_running(process: int) -> bool:
    try:
        os.kill(process, 0)
        state = Path(f"/proc/{process}/stat").read_bytes().rpartition(b")")[2].split()[0]
    except ProcessLookupError:
        return False
    except OSError:
        return True
    return state != b"Z"


def _clear_dead_writers(path: Path, tag: str) -> None:
    """Without this, a writer that was killed on this host would hold up the next for the whole lifetime.

    flufl.lock names each writer's claim `tree|HOST|PID|NUMBER`. An empty file beside it, ending in `tag`, says that
    the PID is one of this machine's.
    """
    for tagged in path.parent.glob(f"{path.name}|*|*|*{tag}"):
        claim = tagged.with_name(tagged.name.removesuffix(tag))
        if not _is_running(int(claim.name.split("|")[2])):
            with suppress(FileNotFoundError):
                if claim.samefile(path):
                    path.unlink()
            claim.unlink(missing_ok=True)
            tagged.unlink(missing_ok=True)


def _clear_unreadable(lock: Lock, path: Path) -> None:
    """flufl.lock never breaks a lock that it cannot read, such as a crash can leave. The file's time is its expiry."""
    try:
        _ = lock.details
    except (LockError, ValueError):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time():
                path.unlink()


def _take(lock: Lock, path: Path, tag: str) -> bool:
    _clear_dead_writers(path, tag)
    _clear_unreadable(lock, path)
    try:
        lock.lock(timeout=timedelta(seconds=1))
    except TimeOutError:
        return False
    return True


@contextmanager
def _kept_alive(lock: Lock) -> Iterator[None]:
    done = threading.Event()

    def refresh() -> None:
        while not done.wait(LIFETIME / 6):
            with suppress(LockError, OSError):
                lock.refresh()

    keeper = threading.Thread(target=refresh, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        done.set()
        keeper.join()


def _host_file(locks: Path) -> Path:
    return locks / f"host-{socket.gethostname()}"


@contextmanager
def _holding(locks: Path, progress: Progress) -> Iterator[Writer]:
    """Hold the parent of the directory `locks`."""
    path, tag = locks / "tree", f".on-{_process_table()}"
    with _this_host(_host_file(locks), progress):
        lock = Lock(str(path), lifetime=timedelta(seconds=LIFETIME))
        tagged = Path(lock.claimfile + tag)

        def confirm() -> None:
            if not lock.is_locked:
                raise LockLost(locks.parent)

        try:
            tagged.touch()
            if not _take(lock, path, tag):
                progress.step(f"Waiting for a jaxmod on another host that is changing {locks.parent}")
                while not _take(lock, path, tag):
                    pass
            with _kept_alive(lock):
                yield Writer(confirm)
        finally:
            lock.unlock(unconditionally=True)
            tagged.unlink(missing_ok=True)


@contextmanager
def locked(tree: Tree, progress: Progress = SILENT) -> Iterator[Writer]:
    """Create the tree if need be, and hold it against other writers."""
    tree.create()
    with _holding(tree.locks, progress) as writer:
        yield writer


@contextmanager
def locked_briefly(locks: Path, progress: Progress = SILENT) -> Iterator[None]:
    """Hold the parent of `locks`, which is created if need be. The last holder deletes `locks`."""
    try:
        with ExitStack() as held:
            for tries_left in reversed(range(1000)):
                try:
                    locks.mkdir(parents=True, exist_ok=True)
                    held.enter_context(_holding(locks, progress))
                    break
                except (FileNotFoundError, FileExistsError):
                    # An earlier holder may delete the directory until this one has a file in it.
                    if not tries_left:
                        raise
            yield
    finally:
        with suppress(OSError):
            _host_file(locks).unlink()
        remove_if_empty(locks)


@contextmanager
def tree_umask(tree: Tree) -> Iterator[None]:
    """Make new files readable by all users. In a group's tree, the members can also delete them."""
    before = os.umask(0o002 if tree.group else 0o022)
    try:
        yield
    finally:
        os.umask(before)
