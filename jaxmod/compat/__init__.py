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
    "jaxmod.cli:COMMANDS": "jaxmod.cli.group",
    "jaxmod.cli:cli": "jaxmod.cli.group",
    "jaxmod.cli.options:catalog_for": "jaxmod.modules.lookup",
    "jaxmod.diagnose.examination": "jaxmod.diagnose.installation",
    "jaxmod.diagnose.examination:ON_CPU": "jaxmod.probe.parts",
    "jaxmod.diagnose.examination:last_line": "jaxmod.text",
    "jaxmod.diagnose.findings:wrapped": "jaxmod.text",
    "jaxmod.errors:did_you_mean": "jaxmod.text",
    "jaxmod.errors:listed": "jaxmod.text",
    "jaxmod.errors:nearest": "jaxmod.text",
    "jaxmod.modules.index:MARKER": "jaxmod.modules.headings",
    "jaxmod.modules.index:find_module": "jaxmod.modules.lookup",
    "jaxmod.modules.index:visible_trees": "jaxmod.modules.lookup",
    "jaxmod.modules.index:written_by_jaxmod": "jaxmod.modules.headings",
    "jaxmod.pythons:closed_to_others": "jaxmod.permissions",
    "jaxmod.query.views:RULE": "jaxmod.text",
    "jaxmod.query.views:WIDTH": "jaxmod.text",
    "jaxmod.query.views:heading": "jaxmod.text",
    "jaxmod.query.views:load_commands": "jaxmod.modules.lookup",
    "jaxmod.query.views:wrapped": "jaxmod.text",
    "jaxmod.researcher.export:COMMAND": "jaxmod.modules.job_scripts",
    "jaxmod.researcher.export:job_script": "jaxmod.modules.job_scripts",
    "jaxmod.researcher.exporting": "jaxmod.researcher.export",
    "jaxmod.researcher.kernel:FORMAT": "jaxmod.modules.kernels",
    "jaxmod.researcher.kernel:MODULE_SETTINGS": "jaxmod.modules.kernels",
    "jaxmod.researcher.kernel:kernel_files": "jaxmod.modules.kernels",
    "jaxmod.researcher.kernel:kernel_name": "jaxmod.modules.kernels",
    "jaxmod.researcher.kernel:kernel_spec": "jaxmod.modules.kernels",
    "jaxmod.researcher.packages:install_pins": "jaxmod.researcher.installer",
    "jaxmod.researcher.packages:resolve_additions": "jaxmod.researcher.additions",
    "jaxmod.researcher.packages:installed_in": "jaxmod.installed",
    "jaxmod.researcher.shell": "jaxmod.stack.shell",
    "jaxmod.researcher.shell:csh_quoted": "jaxmod.quoting",
    "jaxmod.researcher.shell:fish_quoted": "jaxmod.quoting",
    "jaxmod.researcher.user_kernels": "jaxmod.researcher.kernel",
    "jaxmod.researcher.user_kernels:kernels_folder": "jaxmod.researcher.dependents",
    "jaxmod.researcher.venv:FORMAT": "jaxmod.stack.venv_record",
    "jaxmod.researcher.venv:RECORD": "jaxmod.stack.venv_record",
    "jaxmod.researcher.venv:Venv": "jaxmod.stack.venv_record",
    "jaxmod.researcher.venv:read_venv": "jaxmod.stack.venv_record",
    "jaxmod.site.config:named_python": "jaxmod.site.conflicts",
    "jaxmod.site.config:series_of": "jaxmod.pythons",
    "jaxmod.site.config:wanted_by": "jaxmod.site.conflicts",
    "jaxmod.site.install": "jaxmod.deploy.install",
    "jaxmod.site.install:remove": "jaxmod.deploy.remove",
    "jaxmod.site.kernels": "jaxmod.modules.kernels",
    "jaxmod.site.lifecycle": "jaxmod.deploy.gc",
    "jaxmod.site.lifecycle:Garbage": "jaxmod.deploy.deletion",
    "jaxmod.site.lifecycle:locked_wheels": "jaxmod.site.locks",
    "jaxmod.site.lifecycle:rollback": "jaxmod.deploy.rollback",
    "jaxmod.site.model:SiteStack": "jaxmod.deploy.wanted:WantedStack",
    "jaxmod.site.model:arch_of": "jaxmod.deploy.wanted",
    "jaxmod.site.locks:sizes": "jaxmod.site.sizes",
    "jaxmod.site.pipeline": "jaxmod.compat.adapters",
    "jaxmod.site.pipeline:published_lock": "jaxmod.deploy.plan",
    "jaxmod.site.pipeline:published_python": "jaxmod.deploy.stack_pythons",
    "jaxmod.site.pipeline:readability_warnings": "jaxmod.deploy.access",
    "jaxmod.site.pipeline:request_for": "jaxmod.deploy.wanted",
    "jaxmod.site.pipeline:verify_here": "jaxmod.deploy.verify",
    "jaxmod.site.pipeline:warn_of": "jaxmod.deploy.plan",
    "jaxmod.site.plan:FAILED": "jaxmod.deploy.plan",
    "jaxmod.site.plan:HELD": "jaxmod.deploy.plan",
    "jaxmod.site.plan:INSTALL": "jaxmod.deploy.plan",
    "jaxmod.site.plan:KEEP": "jaxmod.deploy.plan",
    "jaxmod.site.plan:Planner": "jaxmod.site.plan:SiteSteps",
    "jaxmod.site.plan:REPLACE": "jaxmod.deploy.plan",
    "jaxmod.site.plan:RETIRE": "jaxmod.deploy.plan",
    "jaxmod.site.plan:Step": "jaxmod.deploy.plan",
    "jaxmod.site.plan:UPDATE": "jaxmod.deploy.plan",
    "jaxmod.site.slurm": "jaxmod.deploy.slurm",
    "jaxmod.site.spider": "jaxmod.modules.spider",
    "jaxmod.site.status:Problem": "jaxmod.deploy.audit",
    "jaxmod.site.storage": "jaxmod.compat.adapters",
    "jaxmod.site.tool": "jaxmod.compat.adapters",
    "jaxmod.site.verification": "jaxmod.deploy.verify",
    "jaxmod.sources.config:as_url": "jaxmod.sources.urls",
    "jaxmod.sources.config:public_url": "jaxmod.sources.urls",
    "jaxmod.sources.config:redact": "jaxmod.sources.urls",
    "jaxmod.spack.environment:Written": "jaxmod.compat.spack",
    "jaxmod.spack.environment:write_environment": "jaxmod.compat.spack",
    "jaxmod.spack.shelf": "jaxmod.spack.wheel_lists",
    "jaxmod.spack.shelf:IndexShelf": "jaxmod.spack.wheel_lists:IndexWheels",
    "jaxmod.spack.shelf:Shelf": "jaxmod.spack.wheel_lists:RecordedWheels",
    "jaxmod.spack.source:build_on_spack": "jaxmod.spack.prefix:build_on_spack",
    "jaxmod.stack.environment:SHELLS": "jaxmod.stack.shell",
    "jaxmod.stack.environment:shell_assignments": "jaxmod.stack.shell",
    "jaxmod.stack.exclusion": "jaxmod.deploy.tree_lock",
    "jaxmod.stack.exclusion:writing": "jaxmod.deploy.tree_lock:locked",
    "jaxmod.stack.fetch:disk_needed": "jaxmod.compat.adapters",
    "jaxmod.stack.request:settle": "jaxmod.stack.request:choose_stack",
    "jaxmod.detect:read_nvidia_smi": "jaxmod.smi",
    "jaxmod.site.config:SLURM_KEYS": "jaxmod.site.keys",
    "jaxmod.stack.lock:parse_toml": "jaxmod.toml",
    "jaxmod.stack.resolve:blocked_for_lack_of_dates": "jaxmod.sources.uv",
    "jaxmod.stack.tree:check_safe": "jaxmod.quoting",
    "jaxmod.stack.verify:excuse_for": "jaxmod.stack.verify:gpu_skip_reason",
    "jaxmod.toolkits.assemble:Selection": "jaxmod.toolkits.assemble:ToolkitFiles",
    "jaxmod.toolkits.layout:examine": "jaxmod.toolkits.layout:place_at",
    "jaxmod.toolkits.memory": "jaxmod.toolkits.cache",
    "jaxmod.toolkits.memory:remembered": "jaxmod.toolkits.cache:cached",
    "jaxmod.toolkits.pairing:search_releases": "jaxmod.toolkits.search",
}


def _old_name(module: str, name: str) -> object:
    target = MOVED.get(f"{module}:{name}") or MOVED.get(module)
    if target is None or name.startswith("__"):
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    new_module, _, new_name = target.partition(":")
    return getattr(importlib.import_module(new_module), new_name or name)


def _public_names(module: ModuleType) -> list[str]:
    """For `from module import *`."""
    names = list(vars(module))
    names += [key.partition(":")[2] for key in MOVED if key.startswith(f"{module.__name__}:")]
    if module.__name__ in MOVED:
        names += vars(importlib.import_module(MOVED[module.__name__]))
    return [name for name in names if not name.startswith("_")]


def _add_old_names(module: ModuleType) -> None:
    def look_up(name: str) -> object:
        if name == "__all__":
            return _public_names(module)
        return _old_name(module.__name__, name)

    vars(module)["__getattr__"] = look_up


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
