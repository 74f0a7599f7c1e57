"""The conditions of data/messages.yaml: `name`, `not name`, `name > other`, `name ~ regex` and `name !~ regex`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from jaxmod.versions import release_of


def _matches(regex: str, value: str) -> bool:
    return re.fullmatch(regex, value, re.VERBOSE | re.IGNORECASE) is not None


def _holds(condition: str, values: Mapping[str, str]) -> bool:
    match condition.split(None, 2):
        case [name]:
            return bool(values.get(name))
        case ["not", name]:
            return not values.get(name)
        case [name, "~", regex]:
            return _matches(regex, values.get(name, ""))
        case [name, "!~", regex]:
            return not _matches(regex, values.get(name, ""))
        case [name, ">", other]:
            if not (values.get(name) and values.get(other)):
                return False
            return release_of(values[name])[:2] > release_of(values[other])[:2]
    raise ValueError(f"{condition!r} is not a condition.")


def holds(conditions: Iterable[str], values: Mapping[str, str]) -> bool:
    return all(_holds(condition, values) for condition in conditions)
