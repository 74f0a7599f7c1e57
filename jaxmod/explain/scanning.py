"""Finding the known messages in a log of any size, in one pass and in constant memory."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import re
import shlex
import sys
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO, Any, NamedTuple, cast

from jaxmod.base.errors import JaxmodError
from jaxmod.base.versions import Range, Version, release_of
from jaxmod.catalog import CPU, Catalog
from jaxmod.catalog.store import History, attribute_history, module_history, name_history, replacement_of
from jaxmod.explain.findings import table
from jaxmod.explain.patterns import FOLD, Pattern, Sieve, all_patterns, cleaned, holds, line_around, without_colours
from jaxmod.tree.index import Entry

# Matches a frame in text whose white space has been removed. The file name is followed by `", line 7` in Python, by
# ` in f` or `:7` in IPython, and by `:7: ` in a warning. A warning's file counts only at the very end of the text,
# because only then does it belong to the message that was matched.
_FRAME = re.compile(r"""([\w./~+-]{1,300}?\.py)(?:",line\d|in[<\w]|:\d+(?::$|(?![\d:])))""")
_PASSING_ON = re.compile(r"/(deprecations|warnings|traceback_util)\.py$|/importlib/")
_INSTALLED = re.compile(r".*(?:site|dist)-packages/(\w+)(?:/(\w+))?")
_OF_JAX = ("jax", "jaxlib")

ATTRIBUTE, MODULE, DEPRECATED = "attribute", "module", "deprecated"
"""The values of `api` in messages.yaml: a missing attribute, a missing module, or a name that is only deprecated."""

BLOCK = 1 << 17
_MARGIN = 1 << 12
"""No message is longer, and what leads up to one is looked for no further back."""
_OPENING = 16
"""Patterns too short for the sieve are tried only on this many blocks. They find versions, which a log gives first."""

_SAMPLE = 1 << 16
_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ\0": lzma.open}
_UNPACKERS = {
    b"\x28\xb5\x2f\xfd": "zstd -dc {}",
    b"\x04\x22\x4d\x18": "lz4 -dc {}",
    b"PK\x03\x04": "unzip -p {}",
    b"7z\xbc\xaf": "7z x -so {}",
    b"%PDF": "pdftotext {} -",
}
# Every control character but NUL, which UTF-16 and a crashed NFS client leave, and those that terminals use.
_CONTROLS = bytes(set(range(1, 32)) - set(b"\a\b\t\n\f\r\x1b"))


def _modules(before: str) -> list[str]:
    """The start of each frame's module, such as `orbax.checkpoint`, last frame first. Empty for a script."""
    traceback = "".join(before.lower().split()).rpartition("traceback(most")[2]
    modules = []
    for path in reversed(_FRAME.findall(traceback)):
        if _PASSING_ON.search(path):
            continue
        installed = _INSTALLED.match(path)
        modules.append(".".join(filter(None, installed.groups())) if installed else "")
    return modules


def distribution_of(module: str) -> str:
    """The name that pip takes, as far as a module's name tells it."""
    known, top = table("places")["distributions"], module.partition(".")[0]
    return str(known.get(module) or known.get(top) or top.replace("_", "-"))


def calling_package(before: str) -> str:
    """The installed package whose code raised the error that follows this text; empty for a script."""
    return next(iter(_modules(before)), "").partition(".")[0]


def user_of_jax(before: str) -> str:
    """The distribution of the last frame outside JAX; empty for a script."""
    outside = (module for module in _modules(before) if module.partition(".")[0] not in _OF_JAX)
    return distribution_of(next(outside, ""))


class Advice(NamedTuple):
    message: str
    fix: str


def dotted_name(values: Mapping[str, str]) -> str:
    """The full name, such as jax.random.KeyArray, from whichever parts of it the error message gives."""
    if "in_jax" in values:
        return f"jax.{values['in_jax']}"
    if "in_numpy" in values:
        return f"jax.numpy.{values['in_numpy']}"
    if "setting" in values:
        return f"jax.config.{values['setting']}"
    return ".".join(values[key] for key in ("part", "name") if key in values)


def history_of(kind: str, values: Mapping[str, str]) -> History | None:
    name = dotted_name(values)
    history = module_history(name) if kind == MODULE else name_history(name)
    if history is None and "removed" in values:
        return History(name, (Range(high=release_of(values["removed"])),))
    return history


def is_dated(kind: str, values: Mapping[str, str]) -> bool:
    """Whether JAX's version causes the error, as opposed to a typo or a missing import."""
    history = history_of(kind, values)
    if history is None:
        return False
    if kind == DEPRECATED:
        return history.removed_in(None) is not None
    # A submodule that its parent does not import is no attribute until the program imports it.
    may_lack_an_import = kind == ATTRIBUTE and attribute_history(history.name) is None
    return history.removed_in(None) is not None or not may_lack_an_import


def _other_jax(catalog: Catalog, history: History, facts: Mapping[str, str], published: Sequence[Entry]) -> str:
    """How to get the newest JAX that has the name. A published module is preferred to a new install."""
    releases = [release for release in catalog.all_releases.values() if history.has(release.jax) and not release.yanked]
    if not releases:
        return "use a JAX that has it"
    if "amd" in facts:
        return f"use JAX {releases[0].jax}"
    on_cpu = facts.get("flavor") == CPU
    modules = [entry for entry in published if (entry.stack.flavor == CPU) == on_cpu and not entry.is_an_application]
    modules = [entry for entry in modules if entry.stack.version and history.has(entry.stack.version)]
    if modules:
        newest = max(modules, key=lambda entry: (entry.stack.version, entry.stack.flavor == facts.get("flavor")))
        return f"load {newest.module}"
    return f"use JAX {releases[0].jax}, the newest that has it (`jaxmod query jax/{releases[0].jax}` shows its stacks)"


def advice_on(
    catalog: Catalog, kind: str, values: Mapping[str, str], facts: Mapping[str, str], published: Sequence[Entry]
) -> Advice:
    """`values` are the message's own, and `facts` those of the whole log."""
    name, package = dotted_name(values), values.get("package", "")
    history, jax = history_of(kind, values), Version(facts["jax"]) if "jax" in facts else None
    user = package or "The code at the end of the traceback"
    replacement = replacement_of(name, None if kind == DEPRECATED else jax)
    update = f"Update that code to use {replacement}" if replacement else "Update that code"
    upgrade = f"Upgrade {package}" if package else update
    if history and kind == DEPRECATED:
        removed = history.removed_in(None)
        message = f"{package or 'This program'} uses {name}, which still works here but was removed in JAX {removed}."
        return Advice(message, f"{upgrade} before you move to JAX {removed}.")
    if history and (removed := history.removed_in(jax)):
        message = f"{user} uses {name}, which was removed in JAX {removed}."
        return Advice(message, f"{upgrade}, or {_other_jax(catalog, history, facts, published)}.")
    if history and (added := history.added_in(jax)):
        message = f"{user} uses {name}, which was added in JAX {added}. This JAX is older."
        older = f"Install an older {package}" if package else f"Avoid {name}"
        return Advice(message, f"{older}, or use JAX {added} or newer.")
    message = f"{user} uses {name}, which this JAX does not have."
    if package:
        return Advice(message, f"Install the version of {package} that was current when this JAX was released.")
    return Advice(message, "Update that code, or use the JAX that it was written for.")


class Hit(NamedTuple):
    pattern: Pattern
    values: dict[str, str]
    file: str
    line: int
    evidence: str


class _Block(NamedTuple):
    text: bytes
    first_line: int
    start: int
    end: int
    """Blocks overlap. A match that begins before `start` or after `end` is left to a neighbour."""


def _blocks(stream: IO[bytes]) -> Iterator[_Block]:
    kept, line, start = b"", 1, 0
    while fresh := stream.read(BLOCK):
        text = without_colours(kept + fresh)
        if len(text) > 4 * _MARGIN:
            yield _Block(text, line, start, len(text) - _MARGIN)
            line += text.count(b"\n", 0, len(text) - 2 * _MARGIN)
            text, start = text[-2 * _MARGIN :], _MARGIN
        kept = text
    yield _Block(kept, line, start, len(kept))


def _cleaned_block(block: _Block) -> _Block:
    """Cleaning only shortens, so the new bounds take in a little more than the block's own part, never less."""
    text = cleaned(block.text)
    start = max(0, block.start - (len(block.text) - len(text)))
    end = min(block.end, len(text) - (len(block.text) - block.end) // 2)
    return _Block(text, block.first_line, start, end)


def _values(pattern: Pattern, match: re.Match[bytes], text: bytes) -> dict[str, str] | None:
    """What a match holds, if that meets the pattern's conditions."""
    values = {}
    for name in match.groupdict():
        spelled = text[match.start(name) : match.end(name)]
        values[name] = b"".join(spelled.split()).decode(errors="ignore").rstrip(".")
    for condition in pattern.rule.get("where", ()):
        # These take time, so they are worked out only once the conditions before them hold.
        if condition.startswith(("caller", "package")):
            before = text[max(0, match.start() - _MARGIN) : match.start()].decode("ascii", errors="ignore")
            values.update(caller=calling_package(before), package=user_of_jax(before))
        elif condition == "dated":
            values["dated"] = "yes" if is_dated(pattern.rule["api"], values) else ""
        if not holds([condition], values):
            return None
    return values


def scan(stream: IO[bytes], file: str) -> list[Hit]:
    """The first match of each pattern."""
    order = {pattern: number for number, pattern in enumerate(all_patterns())}
    sieve, hits = Sieve(order), []
    done: set[Pattern] = set()
    for number, raw in enumerate(_blocks(stream)):
        candidates = sieve.candidates(raw.text, number < _OPENING, done)
        if not candidates:
            continue
        text, first_line, start, end = _cleaned_block(raw)
        lower = text.lower()
        for pattern in candidates:
            for match in pattern.expression.finditer(lower, start):
                if match.start() > end:
                    break
                values = _values(pattern, match, text)
                if values is not None:
                    line = first_line + text.count(b"\n", 0, match.start()) + text.count(FOLD, 0, match.start())
                    hits.append(Hit(pattern, values, file, line, line_around(text, *match.span())))
                    done.add(pattern)
                    break
    return sorted(hits, key=lambda hit: (hit.line, order[hit.pattern]))


class _Rewound(io.RawIOBase):
    """A stream whose start has been read already. A pipe cannot seek."""

    def __init__(self, start: bytes, rest: IO[bytes]) -> None:
        self._start, self._rest = io.BytesIO(start), rest

    def read(self, size: int = -1) -> bytes:
        return self._start.read(size) or self._rest.read(size)


def _with_sample(stream: IO[bytes]) -> tuple[bytes, IO[bytes]]:
    sample = stream.read(_SAMPLE)
    return sample, cast(IO[bytes], _Rewound(sample, stream))


def _check_is_text(name: str, sample: bytes) -> None:
    """For a binary file, "no known problem" would be a false answer."""
    shown = "Standard input" if name == "-" else name
    for magic, command in _UNPACKERS.items():
        if sample.startswith(magic):
            hint = f"Try: {command.format(shlex.quote(name))} | jaxmod explain"
            raise JaxmodError(f"{shown} is in a format that jaxmod cannot read.", hint)
    text = sample.replace(b"\0", b"")
    controls = len(text) - len(text.translate(None, _CONTROLS))
    if controls > len(text) / 20 or sample.startswith((*_OPENERS, b"\x7fELF")):
        raise JaxmodError(f"{shown} is not text.", "Give the job's log file, such as slurm-123.out.")


@contextmanager
def opened_log(name: str) -> Iterator[IO[bytes]]:
    """`-` is standard input."""
    with ExitStack() as files:
        raw = sys.stdin.buffer if name == "-" else files.enter_context(open(name, "rb"))
        sample, stream = _with_sample(raw)
        opener = next((opener for magic, opener in _OPENERS.items() if sample.startswith(magic)), None)
        try:
            if opener:
                sample, stream = _with_sample(files.enter_context(opener(stream)))
            _check_is_text(name, sample)
            yield stream
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            if not opener:
                raise
            hint = "Decompress as much of it as you can, and run `jaxmod explain` on the result."
            raise JaxmodError(f"{name} is a damaged compressed file: {error}.", hint) from error
