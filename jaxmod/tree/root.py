"""The root of a jaxmod tree, and its directories."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from jaxmod.base.errors import JaxmodError, is_disk_full
from jaxmod.base.files import is_same_path, make_directory, user_directory
from jaxmod.base.text import check_safe

ARCHITECTURES = ("x86_64", "aarch64")
INDEX = ".jaxmod.json"
GROUP_FILE = ".jaxmod-group"
_ANOTHER_ROOT = "Choose another root with --root or JAXMOD_ROOT, or with `root` in site.yaml."


class Tree(NamedTuple):
    root: Path

    @classmethod
    def at(cls, root: str | Path | None = None) -> Tree:
        """The tree at `root`, else at $JAXMOD_ROOT, else in the user's data directory."""
        if root == "":
            raise JaxmodError("--root is an empty string.", "Give --root a directory, or leave it out.")
        root = root or os.environ.get("JAXMOD_ROOT") or user_directory("XDG_DATA_HOME", "~/.local/share")
        # Links are kept: a site's /sw may lead to different places on different nodes.
        return cls(Path(os.path.abspath(os.path.expanduser(root))))

    @property
    def site_root(self) -> Path:
        """The root that site.yaml names. With several architectures, each has its tree below that."""
        return self.root.parent if self.root.name in ARCHITECTURES else self.root

    def siblings(self) -> list[Tree]:
        """Where the trees of this site's architectures may be."""
        return [Tree(self.site_root), *(Tree(self.site_root / arch) for arch in ARCHITECTURES)]

    def for_this_node(self) -> Tree:
        below = Tree(self.root / os.uname().machine)
        return below if os.path.exists(below.modules / INDEX) else self

    @property
    def group(self) -> str:
        """The group whose members may all change the tree; empty if only its owner may."""
        try:
            return (self.root / GROUP_FILE).read_text(errors="replace").strip()
        except OSError:
            return ""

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
        """The site may have had a cache/ here already, so jaxmod uses only a subdirectory."""
        return self.root / "cache"

    @property
    def pythons(self) -> Path:
        return self.root / "pythons"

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
        hint = _ANOTHER_ROOT
        for directory in (self.root, self.modules, self.stacks, self.wheels, self.cache):
            existing = next(path for path in (directory, *directory.parents) if os.path.lexists(path))
            if not os.path.isdir(existing):
                raise JaxmodError(f"Cannot use {self.root} as the root: {existing} is not a directory.", hint)
            if not os.access(existing, os.W_OK | os.X_OK):
                if self.group:
                    hint = f"Only members of the group {self.group} may change this tree."
                raise JaxmodError(f"Cannot use {self.root} as the root: {existing} is not writable.", hint)

    def create(self) -> None:
        self.check_usable()
        try:
            for directory in (self.modules, self.stacks, self.wheels, self.locks):
                make_directory(directory)
            self.cache.mkdir(0o770 if self.group else 0o700, exist_ok=True)
        except OSError as error:
            if is_disk_full(error):
                raise
            raise JaxmodError(f"Cannot use {self.root} as the root: {error.strerror}.", _ANOTHER_ROOT) from error
