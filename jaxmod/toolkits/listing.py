"""The module names in pasted output of `module avail`, `module spider` or `module-query`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from jaxmod.toolkits.names import OTHER, ModuleName, read_module_name

_ESCAPES = re.compile(r"\x1b\[[0-9;]{0,30}[A-Za-z]")
_MARKS = re.compile(r"\([^()]{0,100}\)|<[^<>]{0,100}>|\{[^{}]{0,100}\}")
_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9/._+@=-]{0,199}")
_RULE = re.compile(r"[-=_─]{3}")
_COMMAND = re.compile(r"(?:^|[$#%>] ?)(?:module(?:-query)?|ml)(?: |$)")
_DOTTED = re.compile(r"\*? *([^\s*]{1,200}?)\.{2,}(?:\s|$)")
_BUILT_FOR = re.compile(r"(?:against|for|with) cuda[ /v-]{0,2}(\d{1,2}(?:\.\d{1,3}){0,2})", re.IGNORECASE)
_PROSE = frozenset(["a", "an", "and", "are", "as", "by", "for", "in", "is", "of", "on", "the", "to", "with", "against"])
# What follows these headings is prose, or the names of other modules than the ones asked for.
_ASIDES = (
    "other possible modules",
    "this module also loads",
    "this module provides",
    "help:",
    "where:",
    "key:",
    "description:",
    "build comments:",
)


def _words(line: str) -> list[str]:
    """A line's words, without Lmod's extensions, which cannot be loaded, and without marks such as `(D)`."""
    line = re.sub(r"\S{1,200} {0,200}\(E\)", " ", line) if "(E)" in line else line
    line = re.sub(r" -> \S+|\d{4}/\d\d/\d\d +[\d:]+", " ", _MARKS.sub(" ", line))
    return [word.strip("*\"'`") for word in re.split(r"[\s,;|]+", line) if word.strip("*\"'`")]


def _looks_like_a_module(word: str) -> bool:
    return "/" in word or any(map(str.isdigit, word))


def _rows(text: str) -> Iterator[tuple[str, str]]:
    """Each name, with module-query's comment on it."""
    aside = False
    for raw in _ESCAPES.sub("", text).splitlines():
        line = raw.strip().removeprefix("- ")
        if not line or _RULE.match(line):
            aside = False
        elif line.lower().startswith(_ASIDES):
            aside = True
        elif aside:
            aside = not line.endswith(":")
        elif dotted := _DOTTED.match(line):
            yield dotted[1], line[dotted.end() :]
        elif not line.startswith("#") and not _COMMAND.search(line):
            # `cuda: cuda/12.4, cuda/12.9` in spider, and `cuda : cuda/12.4` in module-query.
            label, colon, rest = line.partition(": ")
            words = _words(rest if colon and len(label.split()) == 1 and not label.startswith("/") else line)
            if not words or (words[-1].endswith((":", ".")) and words[-1] != "..."):
                continue
            if _PROSE.isdisjoint(map(str.lower, words)):
                yield from ((word, "") for word in words)
            elif "/" in words[0]:
                yield words[0], " ".join(words[1:])


def read_listing(text: str) -> list[ModuleName]:
    """Every module that is named, once each and in order. A bare word is a heading, or a module of no known version."""
    found: dict[str, ModuleName] = {}
    for name, comment in _rows(text):
        if not _NAME.fullmatch(name) or name.endswith("/") or not re.search("[A-Za-z]", name):
            continue
        module = read_module_name(name.removesuffix(".lua"))
        if not _looks_like_a_module(name) and (module.component != OTHER or "-" not in name):
            continue
        if module.component not in (OTHER, "cuda") and not module.for_cuda and (said := _BUILT_FOR.search(comment)):
            module = module._replace(for_cuda=said[1])
        if module.name not in found or module.for_cuda:
            found[module.name] = module
    return list(found.values())


def cut_short(text: str) -> tuple[str, ...]:
    """`module spider` ends a line with three dots where the terminal has no room for more versions."""
    lines = re.findall(r"^\s*(\S+): (\S+),.* (?:\.\.\.|…)\s*$", _ESCAPES.sub("", text), re.MULTILINE)
    return tuple(name for name, first in lines if read_module_name(first).component != OTHER)
