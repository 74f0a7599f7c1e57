"""The names of earlier releases that now live elsewhere. Programs that were written against them keep working.

Nothing else in jaxmod uses these names. tests/formats/ holds the frozen list of each release.
"""

from __future__ import annotations

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

# A row is "old.module": "new.module", or "old.module:name": "new.module". A new name follows the colon.
MOVED = {
    "jaxmod.diagnose.examination": "jaxmod.diagnose.installation",
    "jaxmod.diagnose.examination:ON_CPU": "jaxmod.probe.parts",
    "jaxmod.diagnose.examination:last_line": "jaxmod.text",
    "jaxmod.diagnose.findings:wrapped": "jaxmod.text",
    "jaxmod.errors:did_you_mean": "jaxmod.text",
    "jaxmod.errors:listed": "jaxmod.text",
    "jaxmod.errors:nearest": "jaxmod.text",
    "jaxmod.pythons:closed_to_others": "jaxmod.permissions",
    "jaxmod.query.views:RULE": "jaxmod.text",
    "jaxmod.query.views:WIDTH": "jaxmod.text",
    "jaxmod.query.views:heading": "jaxmod.text",
    "jaxmod.query.views:wrapped": "jaxmod.text",
    "jaxmod.researcher.packages:installed_in": "jaxmod.installed",
    "jaxmod.researcher.shell": "jaxmod.stack.shell",
    "jaxmod.researcher.shell:csh_quoted": "jaxmod.quoting",
    "jaxmod.researcher.shell:fish_quoted": "jaxmod.quoting",
    "jaxmod.sources.config:as_url": "jaxmod.sources.urls",
    "jaxmod.sources.config:public_url": "jaxmod.sources.urls",
    "jaxmod.sources.config:redact": "jaxmod.sources.urls",
    "jaxmod.spack.shelf": "jaxmod.spack.wheel_lists",
    "jaxmod.spack.shelf:IndexShelf": "jaxmod.spack.wheel_lists:IndexWheels",
    "jaxmod.spack.shelf:Shelf": "jaxmod.spack.wheel_lists:RecordedWheels",
    "jaxmod.stack.environment:SHELLS": "jaxmod.stack.shell",
    "jaxmod.stack.environment:shell_assignments": "jaxmod.stack.shell",
    "jaxmod.stack.resolve:blocked_for_lack_of_dates": "jaxmod.sources.uv",
    "jaxmod.stack.tree:check_safe": "jaxmod.quoting",
    "jaxmod.toolkits.assemble:Selection": "jaxmod.toolkits.assemble:ToolkitFiles",
    "jaxmod.toolkits.layout:examine": "jaxmod.toolkits.layout:place_at",
    "jaxmod.toolkits.memory": "jaxmod.toolkits.cache",
    "jaxmod.toolkits.memory:remembered": "jaxmod.toolkits.cache:cached",
}


def _old_name(module: str, name: str) -> object:
    target = MOVED.get(f"{module}:{name}") or MOVED.get(module)
    if target is None or name.startswith("__"):
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    new_module, _, new_name = target.partition(":")
    return getattr(importlib.import_module(new_module), new_name or name)


def _add_old_names(module: ModuleType) -> None:
    vars(module)["__getattr__"] = lambda name: _old_name(module.__name__, name)


class _ExistingModule(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _add_old_names(module)


class _RemovedModule(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        _add_old_names(module)


class _Finder:
    """Takes part in importing only the modules that MOVED names."""

    modules = frozenset(key.partition(":")[0] for key in MOVED)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in self.modules:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin is None:
            return ModuleSpec(name, _RemovedModule(name, __file__))
        spec.loader = _ExistingModule(name, spec.origin)
        return spec


def keep_old_names() -> None:
    sys.meta_path.insert(0, _Finder())
