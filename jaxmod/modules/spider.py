"""Lmod's spider caches, which hide new modules for as long as they are stale."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from jaxmod.modules.layout import Layout
from jaxmod.process import HOUR, MINUTE, run
from jaxmod.progress import Progress
from jaxmod.stack.tree import Tree


def _system_caches(lmod: Path) -> list[tuple[str, str]]:
    """The directory and the timestamp file of each cache in the site's lmodrc.lua."""
    done = run([lmod, "bash", "--config-json"], MINUTE)
    try:
        config = json.loads(done.stderr[done.stderr.index("{") :])
        return [(folder, timestamp) for folder, timestamp in config.get("cache") or []]
    except (ValueError, TypeError):
        return []


def _is_stale(cache: Path, tree: Tree, changed: bool) -> bool:
    """The times are compared too, in case an earlier writer was killed before it refreshed the caches."""
    layout = Layout.of(tree)
    directories = [path for path in layout.family_directories if path.exists()]
    try:
        older = any(cache.stat().st_mtime_ns < directory.stat().st_mtime_ns for directory in directories)
        return (changed or older) and any(f'"{each}"'.encode() in cache.read_bytes() for each in layout.directories)
    except OSError:
        return False


def refresh_spider_caches(tree: Tree, progress: Progress, changed: bool = True) -> None:
    """Rebuild each stale site cache that covers the tree, over the same module paths, and drop the user's own."""
    home = Path.home()
    for cache in (*home.glob(".lmod.d/.cache/spiderT*.lua"), *home.glob(".cache/lmod/spiderT*.lua")):
        if _is_stale(cache, tree, changed):
            with suppress(OSError):
                cache.unlink()
    if not os.environ.get("LMOD_CMD"):
        return
    lmod = Path(os.environ["LMOD_CMD"])
    for folder, timestamp in _system_caches(lmod):
        cache = Path(folder, "spiderT.lua")
        if not _is_stale(cache, tree, changed):
            continue
        command = [str(lmod.with_name("update_lmod_system_cache_files")), "-d", folder]
        if timestamp:
            command += ["-t", timestamp]
        command.append(":".join(_cached_paths(cache)))
        if not os.access(folder, os.W_OK) or run(command, HOUR, umask=0o022, kill_children=True).returncode:
            progress.warn(
                f"Lmod's spider cache is stale and hides new modules. To refresh it, run: {' '.join(command)}"
            )


def _cached_paths(cache: Path) -> list[str]:
    """The module paths that the cache was made for, less those that only a hierarchy adds."""
    spider, _, hierarchy = cache.read_text(errors="replace").partition("\nmpathMapT")
    top_level = re.compile(r'^  \["(/[^"]*)"\]\s*=', re.MULTILINE)
    added = set(top_level.findall(hierarchy))
    return [path for path in top_level.findall(spider) if path not in added]
