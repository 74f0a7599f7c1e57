"""Where a stack's modulefiles are, and what its module is called. A stack's own name is only its identity."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from jaxmod.match.names import StackName, read_name
from jaxmod.stack.tree import Tree

TOOL_FAMILY = "jaxmod"


class Layout(NamedTuple):
    directory: Path = Path()
    """What users put on MODULEPATH."""
    family: str = "jax"

    @classmethod
    def of(cls, tree: Tree) -> Layout:
        return cls(tree.modules)

    def module_name(self, stack: StackName) -> str:
        """What `module load` takes."""
        return f"{self.family}/{stack.tail}"

    def modulefiles(self, module: str) -> tuple[Path, Path]:
        """The Lua file and the Tcl file."""
        return self.directory / f"{module}.lua", self.directory / module

    @property
    def stack_directory(self) -> Path:
        return self.directory / self.family

    @property
    def tool_directory(self) -> Path:
        return self.directory / TOOL_FAMILY

    @property
    def modulerc(self) -> Path:
        return self.stack_directory / ".modulerc"


def load_commands(tree: Tree, name: object) -> list[str]:
    """What loads a stack in the user's shell as it now is."""
    layout, stack = Layout.of(tree), read_name(str(name))
    load = f"module load {layout.module_name(stack) if stack and stack.version else name}"
    on_path = map(os.path.realpath, os.environ.get("MODULEPATH", "").split(":"))
    if os.path.realpath(layout.directory) in on_path:
        return [load]
    return [f"module use {layout.directory}", load]
