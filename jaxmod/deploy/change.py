"""The one transaction through which a tree changes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from jaxmod.deploy.group import set_group, share_module_directories, share_what_was_made, tree_umask
from jaxmod.deploy.ledger import LEDGER, Ledger, read_ledger, uv_cache, write_ledger
from jaxmod.deploy.old_secrets import remove_old_secrets
from jaxmod.deploy.python_files import retire_pythons
from jaxmod.deploy.tree_lock import LockLost, locked
from jaxmod.files import is_temporary, target_of_temporary
from jaxmod.modules.index import Index, add_lost_entries, read_index
from jaxmod.modules.kernels import publish_kernels, temporary_kernel_files
from jaxmod.modules.layout import Layout
from jaxmod.modules.lifecycle import retire_names
from jaxmod.modules.notices import notices_directory, publish_notices
from jaxmod.modules.publish import publish, temporary_modulefiles
from jaxmod.modules.spider import refresh_spider_caches
from jaxmod.progress import SILENT, Progress
from jaxmod.stack.tree import GROUP_FILE, Tree

LINK_TEST = "link-test"


@dataclass
class Change:
    """A tree that is held against other writers. Change `index`, and the transaction publishes it."""

    tree: Tree
    index: Index
    ledger: Ledger
    progress: Progress
    confirm: Callable[[], None]
    """Raises LockLost unless this writer still holds the lock. It runs before each write and each deletion."""
    cleared: list[Path] = field(default_factory=list)
    """The temporary files of earlier writers that were deleted at the start."""
    unpacked_again: set[str] = field(default_factory=set)
    """The wheels whose files in the cache were replaced, so that the next repair can share the new ones."""
    sound_pythons: set[str] = field(default_factory=set)
    """The managed Pythons that were checked, so that each is checked once."""
    modules_changed: bool = False

    def save_ledger(self) -> None:
        write_ledger(self.tree, self.ledger, self.confirm)

    def publish(self) -> None:
        """Make the index, the modulefiles and the kernels say what `index` says now. Names that it lacks retire."""
        retire_names(self.index, Layout.of(self.tree))
        retire_pythons(self.tree, self.index, self.ledger.pythons)
        self.write()

    def write(self) -> None:
        """Like `publish`, but names that `index` lacks end."""
        self.save_ledger()
        self.modules_changed |= publish(self.tree, self.index, self.progress, self.confirm)
        publish_kernels(self.tree, self.index, self.progress, self.confirm)
        publish_notices(self.tree, self.index, self.confirm)
        share_module_directories(self.tree)

    def set_group(self, group: str, site_root: Path) -> None:
        """`site_root` is the tree's root or, with several architectures, the directory above it."""
        set_group(self.tree, self.ledger, site_root, group, self.progress, self.confirm)
        os.umask(0o002 if group else 0o022)

    def set_layout(self, wanted: Layout) -> None:
        """The modulefiles follow when the change is published."""
        Layout.of(self.tree).changed_to(wanted).save(self.confirm)


def read_state(tree: Tree) -> tuple[Index, Ledger]:
    """What a transaction starts from. Plans and dry runs read the same, with no lock."""
    index = read_index(tree)
    add_lost_entries(tree, index)
    retire_names(index, Layout.of(tree))
    ledger = read_ledger(tree, index)
    retire_pythons(tree, index, ledger.pythons)
    return index, ledger


def temporary_files(tree: Tree) -> list[Path]:
    ours = [path for path in tree.root.glob(".*.tmp") if target_of_temporary(path) in (LEDGER, GROUP_FILE)]
    ours += filter(is_temporary, notices_directory(tree).glob(".*.tmp"))
    ours += [path for path in tree.stacks.glob(".*.tmp") if target_of_temporary(path) == LINK_TEST]
    return [*ours, *temporary_modulefiles(tree), *temporary_kernel_files(tree)]


@contextmanager
def changing(tree: Tree, progress: Progress = SILENT) -> Iterator[Change]:
    """Lock, read, let the caller work, publish, and refresh the spider caches. After an error, nothing is published."""
    with tree_umask(tree), locked(tree, progress) as confirm:
        # A writer that lost the lock may be about to rename one of these. Once they are gone it cannot, so what is
        # read next stays true.
        cleared = temporary_files(tree)
        for path in cleared:
            confirm()
            path.unlink(missing_ok=True)
        index, ledger = read_state(tree)
        # uv's lock files are open to all, so in an open directory any user could hold up a build.
        uv_cache(tree).mkdir(0o770 if tree.group else 0o700, exist_ok=True)
        change = Change(tree, index, ledger, progress, confirm, cleared)
        try:
            yield change
            remove_old_secrets(change)
            ledger.forget_missing(tree)
            change.publish()
        except BaseException:
            with suppress(OSError, LockLost):
                ledger.forget_missing(tree)
                change.save_ledger()
            raise
        finally:
            share_what_was_made(tree)
            refresh_spider_caches(tree, progress, change.modules_changed)
