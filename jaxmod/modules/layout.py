"""Where a tree's modulefiles are, and how they fit in with the site's own modules."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from jaxmod.files import Damaged, is_same_path, keys_on_disk, read_record, write_record
from jaxmod.modules.naming import TOOL_FAMILY
from jaxmod.stack.tree import Tree

FORMAT = 1
LAYOUT = ".jaxmod-layout.json"
"""In the root. A tree with the usual names and directory has none."""
ROOTS = ".jaxmod-roots.json"
"""In a module directory outside the root. It leads from the user's MODULEPATH to the trees."""
MODULERC = ".modulerc"
_USUAL_FAMILIES = ("jax", TOOL_FAMILY)


class SiteDefault(NamedTuple):
    """The site's own module that `module load FAMILY` takes."""

    module: str
    file: str
    marked: bool
    """Whether the site has marked it as the default. Otherwise it is only the highest."""


class Layout(NamedTuple):
    directory: Path = Path()
    """What users have on MODULEPATH."""
    root: Path = Path()
    name: str = ""
    """The template for the names of modules. With none, each has its stack's name."""
    default: bool | None = None
    """Whether jaxmod chooses each family's default. With None it does so unless the site has modules of that name."""
    family: str = ""
    conflict: tuple[str, ...] = ()
    level: tuple[str, ...] = ()
    """In a hierarchy, the modules that put `directory` on MODULEPATH."""
    defaults_elsewhere: Mapping[str, SiteDefault] = {}
    """By family, in the other directories on MODULEPATH."""
    earlier_directories: tuple[Path, ...] = ()
    families: tuple[str, ...] = _USUAL_FAMILIES
    """With `earlier_directories`, these say where jaxmod's files may be. Both are recorded before a file is written."""

    @classmethod
    def usual(cls, tree: Tree) -> Layout:
        return cls(tree.modules, tree.root)

    @classmethod
    def of(cls, tree: Tree) -> Layout:
        try:
            record = cls(Path(tree.modules.name))._asdict() | read_record(tree.root / LAYOUT, FORMAT)
            return cls(
                directory=tree.root / record["directory"],
                root=tree.root,
                name=record["name"],
                default=record["default"],
                family=record["family"],
                conflict=tuple(record["conflict"]),
                level=tuple(record["level"]),
                defaults_elsewhere={key: SiteDefault(*row) for key, row in record["defaults_elsewhere"].items()},
                earlier_directories=tuple(tree.root / path for path in record["earlier_directories"]),
                families=tuple(record["families"]),
            )
        except (OSError, Damaged, KeyError, TypeError, AttributeError):
            return cls.usual(tree)

    def save(self, confirm: Callable[[], None]) -> None:
        path = self.root / LAYOUT
        if self == Layout.usual(Tree(self.root)) and not path.exists():
            return
        record = keys_on_disk(path) | self._asdict()
        del record["root"]
        record.pop("format", None)
        record["directory"] = self.stored(self.directory)
        record["earlier_directories"] = list(map(self.stored, self.earlier_directories))
        write_record(path, FORMAT, record, confirm=confirm)

    def stored(self, directory: Path) -> str:
        """A directory inside the root is stored as a relative path, so that it moves with the root."""
        return str(directory.relative_to(self.root) if directory.is_relative_to(self.root) else directory)

    def changed_to(self, wanted: Layout) -> Layout:
        """`wanted`, plus the record of the directories in which this layout has put files."""
        directories = dict.fromkeys([self.directory, *self.earlier_directories])
        earlier = tuple(directory for directory in directories if not is_same_path(directory, wanted.directory))
        return wanted._replace(earlier_directories=earlier, families=self.families)

    def at(self, directory: Path) -> Layout:
        """The layout of the files in one of `directories`."""
        return self.changed_to(self._replace(directory=directory))

    @property
    def settings(self) -> Layout:
        """Without the record of where files are."""
        return self._replace(earlier_directories=(), families=_USUAL_FAMILIES)

    @property
    def directories(self) -> tuple[Path, ...]:
        return (self.directory, *self.earlier_directories)

    @property
    def family_directories(self) -> list[Path]:
        return [directory / family for directory in self.directories for family in self.families]

    def modulefiles(self, module: str) -> tuple[Path, Path]:
        """The Lua file and the Tcl file."""
        return self.directory / f"{module}.lua", self.directory / module

    def is_own_file(self, path: Path, module: str, prefix: str) -> bool:
        """Whether a modulefile that says it is `module` at `prefix` has that name, and is this tree's.

        A file outside the root may belong to another tree, such as the one that this tree was copied from.
        """
        if not any(path in (each / module, each / f"{module}.lua") for each in self.directories):
            return False
        tree = Tree(self.root)
        if path.is_relative_to(self.root) or tree.holds(prefix):
            return True
        return tree.own_copy(prefix).is_dir() and not os.path.exists(prefix)

    def load_commands(self, module: str) -> list[str]:
        """What loads a module in the user's shell as it now is."""
        on_path = map(os.path.realpath, os.environ.get("MODULEPATH", "").split(":"))
        if os.path.realpath(self.directory) in on_path:
            return [f"module load {module}"]
        return [self.opening_command, f"module load {module}"]

    @property
    def opening_command(self) -> str:
        """What makes the modules visible."""
        return f"module load {' '.join(self.level)}" if self.level else f"module use {self.directory}"


def roots_behind(directory: Path) -> list[Path]:
    """The trees that have put modulefiles into a directory of the site's."""
    roots = keys_on_disk(directory / ROOTS).get("roots")
    return [Path(root) for root in roots if isinstance(root, str)] if isinstance(roots, list) else []


def note_root(layout: Layout, in_use: Collection[Path], confirm: Callable[[], None]) -> None:
    """List this tree in the ROOTS file of each module directory that is `in_use`, and remove it from the others."""
    for directory in layout.directories:
        before = roots_behind(directory)
        roots = [root for root in before if root != layout.root]
        if directory in in_use and directory != Tree(layout.root).modules:
            roots.append(layout.root)
        if set(roots) != set(before):
            record = keys_on_disk(directory / ROOTS) | {"roots": sorted(map(str, roots))}
            write_record(directory / ROOTS, FORMAT, record, confirm=confirm)
