"""The site's CUDA, cuDNN and NCCL modules: picked by their names, and then judged by their files."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, BinaryIO, NamedTuple

from jaxmod.catalog import Catalog
from jaxmod.files import read_text
from jaxmod.match.limits import suits
from jaxmod.text import listed
from jaxmod.toolkits.assemble import ADD_ONS, ToolkitFiles
from jaxmod.toolkits.cache import cached
from jaxmod.toolkits.contents import built_for, library_version
from jaxmod.toolkits.layout import places_in, prefixes_among
from jaxmod.toolkits.listing import cut_short, read_listing
from jaxmod.toolkits.names import CUDA, OTHER, read_module_name
from jaxmod.toolkits.system import LoadFailed, ModuleSystem, Offered, find_module_system, watched_paths
from jaxmod.versions import Version

_HPC_SDK = re.compile(r"(?:^|/)(?:nvhpc|nvidia-hpc-sdk|hpc[-_]?sdk)(?:[-_]\w+)*[-/]\d", re.IGNORECASE)
_FAMILY_OF = {component: family for family, component in ADD_ONS.items()}


class SiteModule(NamedTuple):
    name: str
    component: str
    version: str | None = None
    for_cuda: str | None = None
    after: Sequence[str] = ()
    """In a hierarchy, the modules that must be loaded first."""
    loads: Sequence[str] = ()
    """The modules that this module loads."""
    prefixes: Sequence[str] = ()
    bundled: Mapping[str, str] = {}
    """The versions of a cuDNN or NCCL that lies in a toolkit's own prefix."""
    problem: str = ""
    """Why no stack can be built on it."""

    @property
    def number(self) -> Version:
        """The version, for comparing. 0 if it is not known."""
        return Version(self.version or "0")

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


class Scan(NamedTuple):
    modules: list[SiteModule]
    source: str
    """The module system, or the file that was read."""
    by_name: bool = False
    cut_short: tuple[str, ...] = ()
    """The modules of which the listing shows only some versions."""

    def of(self, component: str) -> list[SiteModule]:
        """The usable modules of a component."""
        return [each for each in self.modules if each.component == component and each.version and not each.problem]


def _as_toolkit(catalog: Catalog, module: SiteModule, selection: ToolkitFiles) -> SiteModule:
    assert selection.version
    bundled = {}
    for family, name in ADD_ONS.items():
        library = selection.libraries.get(family)
        if library and suits(built_for(family, library), selection.version):
            bundled[name] = str(library_version(family, library))
    lacking = selection.lacking(catalog)
    problem = f"lacks {listed(lacking)}" if lacking else ""
    return module._replace(component=CUDA, version=str(selection.version), bundled=bundled, problem=problem)


def _as_add_on(module: SiteModule, selection: ToolkitFiles) -> SiteModule:
    family = _FAMILY_OF[module.component]
    library = selection.libraries[family]
    found = library_version(family, library)
    # Where name and files agree, the name may say more: a build number, or the minor version of the CUDA.
    version = module.number if module.number[: len(found)] == found else found
    for_cuda = built_for(family, library)
    if module.for_cuda and suits(for_cuda, Version(module.for_cuda)):
        for_cuda = Version(module.for_cuda)
    return module._replace(version=str(version), for_cuda=str(for_cuda) if for_cuda else None)


def _inspected(catalog: Catalog, system: ModuleSystem, offered: Offered) -> tuple[SiteModule, list[str]]:
    """The module as its files describe it, and the directories to watch for changes."""
    module = SiteModule(*read_module_name(offered.name), after=list(offered.after))
    try:
        loaded = system.load([*offered.after, offered.name])
    except LoadFailed as error:
        return module._replace(problem=error.message.rstrip(".")), []
    # A parent may have set the same directories already, as where one conda prefix holds both CUDA and cuDNN.
    places = places_in(reversed(prefixes_among(loaded.folders[-1])))
    selection = ToolkitFiles(places)
    watched = [*loaded.folders[-1], *prefixes_among(loaded.folders[-1])]
    watched += map(os.path.dirname, selection.files().values())
    loads = [name for name in loaded.names if name not in (*offered.after, offered.name)]
    module = module._replace(loads=loads, prefixes=[place.prefix for place in reversed(places)])
    if module.component in _FAMILY_OF and _FAMILY_OF[module.component] not in selection.libraries:
        selection = ToolkitFiles(places_in(prefixes_among(folder for step in loaded.folders for folder in step)))
    if module.component in _FAMILY_OF and _FAMILY_OF[module.component] in selection.libraries:
        return _as_add_on(module, selection), watched
    if module.component not in _FAMILY_OF and selection.version:
        return _as_toolkit(catalog, module, selection), watched
    title = catalog.components[module.component if module.component != OTHER else CUDA].title
    return module._replace(problem=f"sets no directory that holds {title}"), watched


def _order(module: SiteModule) -> tuple[object, ...]:
    return (module.component, module.number, module.name, list(module.after))


def scan_site(catalog: Catalog, refresh: bool = False) -> Scan:
    """Load each likely module in a shell of its own. The answer is kept until a modulefile or a toolkit changes."""
    found = find_module_system()

    def work() -> tuple[list[dict[str, Any]], list[str]]:
        system = found.purged()
        everything = system.offered()
        likely = [x for x in everything if read_module_name(x.name).component != OTHER or _HPC_SDK.search(x.name)]
        # Of two modulefiles with one name, only the first on the path can be loaded.
        distinct = {(each.name, each.after): each for each in likely}.values()
        with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
            inspected = list(pool.map(lambda each: _inspected(catalog, system, each), distinct))
        modules = sorted((module for module, _ in inspected if module.component != OTHER), key=_order)
        roots = dict.fromkeys([*system.roots, *(each.file.rpartition(f"/{each.name}")[0] for each in everything)])
        watched = watched_paths([each.file for each in likely], list(roots))
        watched += [folder for _, folders in inspected for folder in folders]
        return [module.to_json() for module in modules], watched

    return Scan([SiteModule(**row) for row in cached("scan", found, work, refresh)], found.name)


def scan_listing(stream: BinaryIO) -> Scan:
    """A scan from module names alone. Modules that are not CUDA, cuDNN or NCCL are kept, as `other`."""
    text = read_text(stream)
    modules = [SiteModule(*named) for named in read_listing(text)]
    return Scan(modules, str(getattr(stream, "name", "the listing")), True, cut_short(text))
