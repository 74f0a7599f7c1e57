"""Where a site's modulefiles go: the directory, its level in the hierarchy, and the site's own default modules."""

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
    """With no module system at hand, the level and the defaults stay as the tree recorded them."""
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
    # A user who runs `module use ROOT/modules` wants jaxmod's default, so the site's defaults do not count there.
    is_among_the_sites = settings.directory is not None or settings.default is False
    if is_among_the_sites and arch == os.uname().machine:
        try:
            level = level_of(find_module_system().purged(), layout.directory)
        except NoModuleSystem:
            return published.changed_to(layout)
        wanted = {family_of(provisional_module(stack)) for stack in site.stacks if stack.is_for(arch)}
        # The old names in a family that the site has left must not take its default either.
        families = sorted(wanted | published.defaults_elsewhere.keys())
        found = {family: default_elsewhere(layout, family, level.modulepath) for family in families}
        defaults = {family: default for family, default in found.items() if default}
        layout = layout._replace(level=level.modules, defaults_elsewhere=defaults)
    return published.changed_to(layout)
