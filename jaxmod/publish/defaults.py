"""What `module load FAMILY` takes. Where the site has modules of that name too, its default stays the default.

With no default marked, both module systems load the highest name: a CPU stack for `jax`, or 0.9.0.1 for `jax/0.9.0`.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from jaxmod.base.files import closed_to_others, is_same_path
from jaxmod.base.text import listed
from jaxmod.catalog import CPU
from jaxmod.tree.index import Entry, Index, entry_in, written_by_jaxmod
from jaxmod.tree.layout import MODULERC, TOOL_FAMILY, Layout, SiteDefault, family_of, in_version_order

_MARKS = {
    ".modulerc.lua": r"""^\s*module_version\s*\(\s*["']([^"']+)["'][^)]*["']default["']""",
    MODULERC: r"""^\s*module-version\s+"?([^\s"]+)"?\s+(?:\S+[ \t]+)*"?default\b""",
    ".version": r"""^\s*set\s+ModulesVersion\s+"?([^\s"]+)""",
}
ON_REQUEST = "# site.yaml asks for this default."


class Defaults(NamedTuple):
    """What a family's .modulerc says."""

    default: str | None = None
    on_request: bool = False
    elsewhere: SiteDefault | None = None
    """The site's default, which is in another directory."""
    aliases: Sequence[tuple[str, str]] = ()
    hidden: Sequence[str] = ()
    warning: str = ""

    @property
    def needs_a_file(self) -> bool:
        return bool(self.default or self.elsewhere or self.aliases or self.hidden)


def _text(path: Path) -> str:
    try:
        with path.open(errors="replace") as stream:
            return stream.read(1 << 20)
    except OSError:
        return ""


def is_own_modulerc(layout: Layout, path: Path) -> bool:
    """A .modulerc outside the root names its tree. If that tree is gone, this tree may replace the file."""
    if written_by_jaxmod(path) is None:
        return False
    other = re.search(r"^# Tree: (.+)$", _text(path), re.MULTILINE)
    return other is None or is_same_path(other[1], layout.root) or not os.path.exists(other[1])


def _sites_versions(directory: Path) -> dict[str, Path]:
    """The site's own modulefiles in a family's directory. A copy of one of jaxmod's does not count."""
    versions = {}
    for path in sorted(directory.glob("[!.]*")):
        is_a_modulefile = path.suffix == ".lua" or _text(path).startswith("#%Module")
        if is_a_modulefile and path.name != "default" and written_by_jaxmod(path) is None:
            versions[path.name.removesuffix(".lua")] = path
    return versions


def _marked_version(layout: Layout, directory: Path) -> str | None:
    if (directory / "default").is_symlink():
        return os.path.basename(os.readlink(directory / "default")).removesuffix(".lua")
    for name, pattern in _MARKS.items():
        match = re.search(pattern, _text(directory / name), re.MULTILINE)
        if match and not is_own_modulerc(layout, directory / name):
            return os.path.basename(match[1])
    return None


def default_elsewhere(layout: Layout, family: str, modulepath: Iterable[str]) -> SiteDefault | None:
    """The site's default in the other directories on MODULEPATH. A directory that users cannot read is skipped."""
    found = []
    for root in map(Path, filter(os.path.isabs, modulepath)):
        if is_same_path(root, layout.directory) or closed_to_others(root):
            continue
        versions, marked = _sites_versions(root / family), _marked_version(layout, root / family)
        if marked in versions:
            return SiteDefault(f"{family}/{marked}", str(versions[marked]), True)
        found += [SiteDefault(f"{family}/{version}", str(path), False) for version, path in versions.items()]
    return max(found, key=lambda default: in_version_order(default.module), default=None)


def _aliases(family: str, ranked: Sequence[Entry], taken: Sequence[str]) -> dict[str, str]:
    """`jax/0.9.0` for the best flavor of that version, unless that name already leads to one of `taken`."""
    aliases: dict[str, str] = {}
    for entry in ranked:
        version = str(entry.stack.version)
        leads_elsewhere = any(f"{name}-".startswith(f"{family}/{version}-") for name in taken)
        if entry.module.startswith(f"{family}/{version}-") and not leads_elsewhere:
            aliases.setdefault(version, entry.module)
    return aliases


def _had_the_default(layout: Layout, family: str, modules: Sequence[str]) -> bool:
    """Whether jaxmod's module is the default now. It stays so when the site later adds a module of that name."""
    path = layout.directory / family / MODULERC
    match = re.search(_MARKS[MODULERC], _text(path), re.MULTILINE)
    if not match or not is_own_modulerc(layout, path) or ON_REQUEST in _text(path):
        return False
    return match[1] in modules or any(entry_in(layout, file) for file in layout.modulefiles(match[1]))


def _short_versions(module: str) -> list[str]:
    """What `module load` completes to `jax/0.6.2-cpu`, longest first: 0.6.2, 0.6 and 0."""
    number = re.match(r"\d+(\.\d+)*(?=$|[-._+])", module.rpartition("/")[2])
    parts = number[0].split(".") if number else []
    return [".".join(parts[:count]) for count in range(len(parts), 0, -1)]


def _old_aliases(old: Sequence[tuple[str, Entry]], ranked: Sequence[Entry], sites: Sequence[str]) -> dict[str, str]:
    """Neither module system completes a short name to a hidden module, so each needs an alias.

    It is left to a visible module that it also fits, unless that would send a queued job from the GPU to the CPU.
    """
    aliases: dict[str, str] = {}
    for module, entry in old:
        needs_gpu = entry.stack.flavor != CPU and not entry.options.get("hidden")
        others = [*sites, *(each.module for each in ranked if not (needs_gpu and each.stack.flavor == CPU))]
        rivals, versions = list(map(_short_versions, others)), _short_versions(module)
        for version in versions:
            # 0.9.0.1 does not stand in for 0.9.0.
            if not any(version in (rival[:1] if version == versions[0] else rival) for rival in rivals):
                aliases.setdefault(version, module)
    return aliases


def _hidden(index: Index, family: str, old_names: Iterable[str], is_current: bool) -> list[str]:
    """Lmod hides a name in every directory, so one that has only moved must stay visible in its old directory too."""
    if family == TOOL_FAMILY:
        return sorted(old_names) if is_current and index.tool else []
    entries = [entry for entry in index.entries.values() if family_of(entry.module) == family]
    present = {*old_names, *(entry.module for entry in entries if is_current)}
    return sorted(present - {entry.module for entry in entries if not entry.hidden})


def defaults_of(index: Index, layout: Layout, family: str, earlier: Path | None = None) -> Defaults:
    """With `earlier`, for the old names in that earlier directory."""
    layout = layout.at(earlier) if earlier else layout
    directory, here = layout.directory / family, layout.stored(layout.directory)
    old_names = {name for name in index.old_names if name.directory == here and family_of(name.module) == family}
    old = [(name.module, entry) for name, entry in index.once_visible() if name in old_names]
    entries = [entry for entry in index.entries.values() if family_of(entry.module) == family and not earlier]
    ranked = [entry for entry in index.ranked() if family_of(entry.module) == family and not earlier]
    modules = [*(entry.module for entry in entries), *(name.module for name in old_names)]
    hidden = _hidden(index, family, (name.module for name in old_names), not earlier)
    sites = [f"{family}/{version}" for version in _sites_versions(directory)]
    marked, elsewhere = _marked_version(layout, directory), layout.defaults_elsewhere.get(family)
    asked = layout.default is True or (layout.default is None and any(each.options.get("default") for each in ranked))

    plain = [module for module in modules if re.fullmatch(r"[\d.]+", module.removeprefix(f"{family}/"))]
    theirs = [*sites, *([elsewhere.module] if elsewhere else [])]
    aliases = {} if layout.default is False else _aliases(family, ranked, [*theirs, *plain])
    aliases |= _old_aliases(old, ranked, theirs)
    free = sorted((version for version in aliases if f"{family}/{version}" not in plain), key=in_version_order)
    defaults = Defaults(hidden=hidden, aliases=[(version, aliases[version]) for version in free])
    unopposed = not (sites or elsewhere) or _had_the_default(layout, family, modules)
    if ranked and (asked or (layout.default is None and not marked and unopposed)):
        defaults = defaults._replace(default=ranked[0].module, on_request=asked and bool(sites or elsewhere or marked))
        if marked and f"{family}/{marked}" != ranked[0].module:
            warning = f"{directory} has the site's own default, {marked}, which may override {ranked[0].module}."
            defaults = defaults._replace(warning=f"{warning} Remove the site's default setting there.")
    elif ranked and not marked:
        highest = max([*sites, *(entry.module for entry in ranked)], key=in_version_order)
        sites_highest = max(sites, key=in_version_order, default="")
        if elsewhere and (elsewhere.marked or in_version_order(elsewhere.module) > in_version_order(sites_highest)):
            defaults = defaults._replace(elsewhere=elsewhere)
        elif sites and highest not in sites:
            defaults = defaults._replace(default=sites_highest)
    elif old and unopposed and not marked:
        defaults = defaults._replace(default=old[0][0])

    rc = directory / MODULERC
    sites_rc = os.path.lexists(rc) and not is_own_modulerc(layout, rc)
    # Lmod reads no .version that has a .modulerc beside it.
    if sites_rc or (os.path.lexists(directory / ".version") and not asked):
        return Defaults(warning=_what_the_site_must_write(defaults, rc if sites_rc else directory / ".version"))
    return defaults


def _what_the_site_must_write(defaults: Defaults, path: Path) -> str:
    wishes = []
    if default := defaults.default or (defaults.elsewhere and defaults.elsewhere.module):
        wishes.append(f"make {default} the default")
    if defaults.hidden:
        wishes.append(f"hide {listed(defaults.hidden)}")
    if not wishes:
        return ""
    return f"{path} was not written by jaxmod, so it is left as it is. Edit that file to {listed(wishes)}."
