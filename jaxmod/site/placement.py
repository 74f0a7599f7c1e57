"""Where a site's modulefiles go, and what they meet there: the level of its hierarchy, and its own defaults."""

from __future__ import annotations

import os

from jaxmod.modules.defaults import default_elsewhere
from jaxmod.modules.layout import Layout
from jaxmod.modules.naming import family_of
from jaxmod.site.conflicts import provisional_module
from jaxmod.site.model import Site
from jaxmod.toolkits.hierarchy import level_of
from jaxmod.toolkits.system import NoModuleSystem, find_module_system


def layout_for(site: Site, arch: str) -> Layout:
    """Where the site's modules cannot be asked, what the tree has recorded of them stays."""
    tree, settings = site.tree(arch), site.modules
    published = Layout.of(tree)
    layout = Layout(
        directory=site.module_directory(arch),
        root=tree.root,
        name=settings.name,
        default=settings.default,
        family=settings.family,
        conflict=settings.conflict,
    )
    if layout.directory == published.directory:
        layout = layout._replace(level=published.level, defaults_elsewhere=published.defaults_elsewhere)
    # In ROOT/modules, a user's `module use` asks for jaxmod's default.
    is_among_the_sites = settings.directory is not None or settings.default is False
    if is_among_the_sites and arch == os.uname().machine:
        try:
            level = level_of(find_module_system().purged(), layout.directory)
        except NoModuleSystem:
            return published.changed_to(layout)
        families = sorted({family_of(provisional_module(stack)) for stack in site.stacks if stack.is_for(arch)})
        found = {family: default_elsewhere(layout, family, level.modulepath) for family in families}
        defaults = {family: default for family, default in found.items() if default}
        layout = layout._replace(level=level.modules, defaults_elsewhere=defaults)
    return published.changed_to(layout)
