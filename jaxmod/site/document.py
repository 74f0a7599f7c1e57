"""Reading YAML into values that keep their text and their line. Problems are collected, and raised together."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import yaml

from jaxmod.base.errors import JaxmodError
from jaxmod.base.files import read_text
from jaxmod.base.text import did_you_mean, listed
from jaxmod.sources.urls import redact

T = TypeVar("T")
MAX_BYTES = 1 << 20
MAX_VALUES = 100_000
"""After aliases are expanded."""
MAX_DEPTH = 20
_SHOWN = 50
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass
class Value:
    line: int
    content: str | list[Value] | dict[str, Value] | None
    weight: int = 1
    key_line: int = 0


class _Stop(Exception):
    def __init__(self, line: int, message: str) -> None:
        self.line, self.message = line, message


@dataclass
class Document:
    """A file's values, and what is wrong with them. A value of the wrong type is noted, and read as if absent."""

    path: Path
    problems: list[tuple[int, str]] = field(default_factory=list)

    def note(self, line: int, message: object) -> None:
        self.problems.append((line, redact(str(message))))

    def raise_problems(self) -> None:
        problems = sorted(dict.fromkeys(self.problems), key=lambda problem: problem[0])
        if problems:
            lines = [f"{self.path}:{line}: {message}" for line, message in problems[:_SHOWN]]
            more = f"There are {len(problems) - _SHOWN} more." if len(problems) > _SHOWN else ""
            if len(problems) > 1:
                lines.insert(0, f"{self.path} has {len(problems)} problems, so nothing was changed.")
            raise JaxmodError("\n".join(lines), more)

    def load(self) -> Value:
        with self.path.open("rb") as stream:
            text = read_text(stream, MAX_BYTES).replace("\N{NO-BREAK SPACE}", " ")
        indent = re.compile(r"^[ -]*\t[ \t]*(?=[^\s#])", re.MULTILINE)
        for number, line in enumerate(text.split("\n"), 1):
            if indent.match(line):
                self.note(number, "This line is indented with a tab. YAML takes only spaces.")
        builder = _Builder()
        try:
            # With spaces for its tabs, the rest of the file can still be checked.
            root = builder.document(text.replace("\t", "  "))
        except _Stop as stop:
            self.note(stop.line, stop.message)
            self.raise_problems()
            raise
        self.problems += builder.problems
        return root

    def mapping(self, value: Value | None, what: str, keys: Iterable[str] | None = None) -> dict[str, Value]:
        if value is None or value.content is None:
            return {}
        if not isinstance(value.content, dict):
            self.note(value.line, f"{what} must be a mapping of `key: value` pairs.")
            return {}
        for key, item in value.content.items():
            if keys is not None and key not in keys:
                hint = did_you_mean(key, keys, 1) or f"The keys are {listed(keys)}."
                self.note(item.key_line, f"{what} has no key {key[:60]!r}. {hint}")
        return {key: item for key, item in value.content.items() if keys is None or key in keys}

    def items(self, value: Value | None, what: str) -> list[Value]:
        """A list. One value alone is a list of one."""
        if value is None or value.content is None:
            return []
        if isinstance(value.content, dict):
            self.note(value.line, f"{what} must be a list, with `- ` before each item.")
            return []
        if isinstance(value.content, list):
            return [item for item in value.content if item.content is not None]
        return [value]

    def scalar(self, value: Value | None, what: str, read: Callable[[str], T]) -> T | None:
        if value is None or value.content is None:
            return None
        if not isinstance(value.content, str):
            kind = "list" if isinstance(value.content, list) else "mapping"
            self.note(value.line, f"{what} must be one value, not a {kind}.")
            return None
        try:
            return read(value.content.strip())
        except JaxmodError as error:
            self.note(value.line, f"{what}: {error}")
            return None

    def scalars(self, value: Value | None, what: str, read: Callable[[str], T]) -> tuple[T, ...]:
        results = (self.scalar(item, what, read) for item in self.items(value, what))
        return tuple(result for result in results if result is not None)


def truth(text: str) -> bool:
    if text.lower() not in _TRUTHS:
        raise JaxmodError(f"{text[:60]!r} is neither true nor false.")
    return _TRUTHS[text.lower()]


def switch_in(text: str) -> bool | None:
    """What a word means where a key takes text as well as true and false. None for any other text."""
    return False if text.strip().lower() == "none" else _TRUTHS.get(text.strip().lower())


def whole_number(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,6}", text):
        raise JaxmodError(f"{text[:60]!r} is not a whole number.")
    return int(text)


class _Builder:
    """Builds from the parser's events, so that the limits hold before any memory or recursion is spent."""

    def __init__(self) -> None:
        self.problems: list[tuple[int, str]] = []
        self._anchors: dict[str, Value] = {}
        self._weight = 0

    def document(self, text: str) -> Value:
        try:
            events = yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
            roots = [
                self._value(next(events), events, 0) for event in events if isinstance(event, yaml.DocumentStartEvent)
            ]
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            begun = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
            raise _Stop(mark.line + 1 if mark else 1, f"This is not YAML: {error.problem}{begun}.") from error
        except yaml.YAMLError as error:
            control = re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", text)
            raise _Stop(text.count("\n", 0, control.start() if control else 0) + 1, "This is not text.") from error
        roots = [root for root in roots if root.content is not None]
        if len(roots) > 1:
            raise _Stop(roots[1].line, "A second YAML document starts here. Take out the `---` before it.")
        return roots[0] if roots else Value(1, None)

    def _value(self, event: Any, events: Iterator[Any], depth: int) -> Value:
        line, before = event.start_mark.line + 1, self._weight
        alias = self._anchors.get(event.anchor or "") if isinstance(event, yaml.AliasEvent) else None
        self._weight += alias.weight if alias else 1
        if self._weight > MAX_VALUES or depth > MAX_DEPTH:
            raise _Stop(
                line,
                f"The file is over the limit of {MAX_VALUES} values (with aliases expanded) or {MAX_DEPTH} levels.",
            )
        if isinstance(event, yaml.AliasEvent):
            if alias is None:
                raise _Stop(line, f"No anchor &{event.anchor} is defined before this alias.")
            return Value(alias.line, alias.content, alias.weight)
        if event.tag not in (None, "!", "tag:yaml.org,2002:str"):
            self.problems.append((line, f"The tag {event.tag[:60]} has no meaning here. Put the value in quotes."))
        if isinstance(event, yaml.ScalarEvent):
            null = not event.style and event.value in ("", "~", "null", "Null", "NULL")
            value = Value(line, None if null else event.value)
        else:
            children = []
            while not isinstance(child := next(events), yaml.CollectionEndEvent):
                children.append(self._value(child, events, depth + 1))
            is_list = isinstance(event, yaml.SequenceStartEvent)
            value = Value(line, children if is_list else self._pairs(children), self._weight - before)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _pairs(self, children: list[Value]) -> dict[str, Value]:
        own: dict[str, Value] = {}
        merged: dict[str, Value] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key.content, str):
                self.problems.append((key.line, "A key must be one word."))
            elif key.content == "<<":
                bases = value.content if isinstance(value.content, list) else [value]
                for base in reversed(bases):
                    if isinstance(base.content, dict):
                        merged.update(base.content)
                    else:
                        self.problems.append((key.line, "`<<` takes a mapping."))
            elif key.content in own:
                first = own[key.content].key_line
                self.problems.append((key.line, f"The key {key.content[:60]!r} is already on line {first}."))
            else:
                value.key_line = key.line
                own[key.content] = value
        return merged | own
