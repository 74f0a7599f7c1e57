"""The root of a jaxmod tree, and its directories."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from jaxmod.errors import JaxmodError, is_disk_full
from jaxmod.files import is_same_path, make_folder, user_folder
from jaxmod.quoting import check_safe


class Tree(NamedTuple):
    root: Path

    @classmethod
    def at(cls, root: str | Path | None = None) -> Tree:
        """The tree at `root`, else at $JAXMOD_ROOT, else in the user's data directory."""
        if root == "":
            raise JaxmodError("The root is empty.", "Give --root a directory, or leave it out.")
        root = root or os.environ.get("JAXMOD_ROOT") or user_folder("XDG_DATA_HOME", "~/.local/share")
        # Links are kept: a site's /sw may lead to different places on different nodes.
        return cls(Path(os.path.abspath(os.path.expanduser(root))))

    @property
    def modules(self) -> Path:
        return self.root / "modules"

    @property
    def stacks(self) -> Path:
        return self.root / "stacks"

    @property
    def wheels(self) -> Path:
        return self.root / "wheels"

    @property
    def cache(self) -> Path:
        """It may have been the site's before, so jaxmod keeps to a directory inside it."""
        return self.root / "cache"

    @property
    def locks(self) -> Path:
        return self.root / ".locks"

    @property
    def verified(self) -> Path:
        return self.root / "verified"

    def holds(self, prefix: str | Path) -> bool:
        """Whether a stored path leads into this tree, and not into the one that this was copied or moved from."""
        return is_same_path(Path(prefix).parent, self.stacks)

    def own_copy(self, prefix: str | Path) -> Path:
        """The prefix of that name in this tree."""
        return self.stacks / os.path.basename(prefix)

    def check_usable(self) -> None:
        """Refuse a root that cannot be published from, without changing anything."""
        check_safe(self.root, "The root")
        hint = "Choose another with --root or JAXMOD_ROOT."
        for folder in (self.root, self.modules, self.stacks, self.wheels, self.cache):
            existing = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
            if not os.path.isdir(existing):
                raise JaxmodError(f"Cannot use {self.root} as the root: {existing} is not a directory.", hint)
            if not os.access(existing, os.W_OK | os.X_OK):
                raise JaxmodError(f"Cannot use {self.root} as the root: {existing} is not writable.", hint)

    def create(self) -> None:
        self.check_usable()
        try:
            for folder in (self.modules, self.stacks, self.wheels, self.locks):
                make_folder(folder)
            self.cache.mkdir(0o700, exist_ok=True)
        except OSError as error:
            if is_disk_full(error):
                raise
            raise JaxmodError(
                f"Cannot use {self.root} as the root: {error.strerror}.", "Choose another with --root or JAXMOD_ROOT."
            ) from error
