"""What put a file where JAX finds it: a stack, a site's module, conda, Spack, pip or a variable."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from jaxmod.errors import JaxmodError
from jaxmod.modules.index import Entry, read_index
from jaxmod.stack.receipt import RECEIPT, Receipt, read_receipt


def same_file(one: str, other: str) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def inside(path: str | Path, folder: str | Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def folders_in(environ: Mapping[str, str], variable: str) -> list[str]:
    return [folder for folder in environ.get(variable, "").split(":") if folder]


def stack_holding(path: str | Path) -> Receipt | None:
    for folder in Path(path).parents:
        if os.path.exists(folder / RECEIPT):
            with suppress(JaxmodError, OSError):
                return read_receipt(folder)
    return None


def entry_of(stack: Receipt) -> Entry | None:
    """None if no module of the stack's name is published any more."""
    return read_index(stack.tree).entries.get(str(stack.name))


def module_behind(path: str, environ: Mapping[str, str]) -> str:
    """The loaded module whose modulefile names a directory that holds `path`, or else whose name is in `path`."""
    names, files = folders_in(environ, "LOADEDMODULES"), folders_in(environ, "_LMFILES_")
    # A directory as high up as /usr would match too many modulefiles.
    folders = [str(folder) for folder in (Path(path), *Path(path).parents)[:4] if len(folder.parts) > 2]
    texts = {}
    for name, file in zip(names, files, strict=False):
        with suppress(OSError):
            texts[name] = Path(file).read_text(errors="replace")
    for folder in folders:
        for name, text in texts.items():
            if re.search(re.escape(folder) + r"""/?["'\s}]""", text):
                return name
    return next((name for name in names if f"/{name}/" in f"{path}/"), "")


def unloading(*modules: str) -> list[str]:
    """The command that unloads these modules, or no command if `module_behind` found none."""
    names = list(dict.fromkeys(filter(None, modules)))
    return [shlex.join(["module", "unload", *names])] if names else []


def provider_of(path: str, environ: Mapping[str, str], installer: str = "", user_site: str = "") -> str:
    """In a few words; empty if nothing is known."""
    if receipt := stack_holding(path):
        return f"the stack {receipt.name}"
    parents, words = list(Path(os.path.realpath(path)).parents), []
    if any(
        os.path.isdir(folder / ".spack" / "repos") or os.path.exists(folder / ".spack" / "spec.json")
        for folder in parents
    ):
        words.append("Spack")
    elif user_site and inside(path, user_site):
        words.append("pip install --user")
    elif installer:
        words.append(installer)
    elif any(os.path.isdir(folder / "conda-meta") for folder in parents):
        words.append("conda")
    if module := module_behind(path, environ):
        words.append(f"the module {module}")
    if any(inside(path, folder) for folder in folders_in(environ, "PYTHONPATH")):
        words.append("through PYTHONPATH")
    return ", ".join(words)
