"""One requirement as a user types it: a name with bounds, a directory, a file or a URL."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from jaxmod.errors import JaxmodError
from jaxmod.packages.project import is_part_of_jax
from jaxmod.sources.secrets import Secrets, expanded, has_login
from jaxmod.sources.urls import local_path, redact

EDITABLE = "-e "
_ARCHIVES = (".whl", ".tar.gz", ".zip")
_FILES_OF_REQUIREMENTS = (".txt", ".toml", ".in")


def split_extras(text: str) -> tuple[str, str]:
    """`./model[train]` as `./model` and `[train]`."""
    match = re.fullmatch(r"(.+?)(\[[\w ,.-]*\])?", text, re.DOTALL)
    return (match[1], match[2] or "") if match else (text, "")


def _as_url(place: str, directory: Path) -> str:
    """A URL keeps its variables. Those of a local path hold no secret, and say which package is meant."""
    if place.startswith(("${", "git+${")) and not re.match(r"file:|[^:]*$", expanded(place)):
        return place
    if "://" not in place or place.startswith(("file:", "git+file:", "${")):
        place = expanded(place)
    if "://" not in place:
        return Path(os.path.abspath(directory / os.path.expanduser(place.removeprefix("file:")))).as_uri()
    if has_login(place):
        hint = "Write ${NAME} in its place, and set that variable. Or put it in ~/.netrc, or git's credential helper."
        raise JaxmodError(f"The URL {redact(place)} has a login in it.", hint)
    return place


def canonical(text: str, directory: Path = Path()) -> str:
    """A requirement that has a name, in one spelling."""
    try:
        requirement = Requirement(text)
    except InvalidRequirement as error:
        hint = "Give one package at a time, such as flax, 'optax>=0.2' or ./project."
        raise JaxmodError(f"{redact(text)!r} is not a package requirement.", hint) from error
    requirement.name = canonicalize_name(requirement.name)
    if requirement.url and is_part_of_jax(requirement.name):
        hint = "Give its version instead. To use a wheel that you have, put the wheel in a --find-links directory."
        raise JaxmodError(f"{requirement.name} cannot come from a URL.", hint)
    if requirement.url:
        requirement.url = _as_url(requirement.url, directory)
    return str(requirement)


def is_named(text: str) -> bool:
    """Whether a result of `typed_requirement` starts with a package's name, and not with a URL or -e."""
    return not re.match(r"-e |[\w+]+://|(git\+)?\$", text)


def typed_requirement(text: str, directory: Path = Path()) -> str:
    """As `canonical`, or a URL if the text gives no name. Relative paths start at `directory`."""
    text = text.strip()
    if editable := re.fullmatch(r"(?:-e|--editable)[ =]*(.+)", text):
        place, extras = split_extras(editable[1])
        return f"{EDITABLE}{_as_url(place, directory)}{extras}"
    place, extras = split_extras(text)
    is_a_url = re.match(r"[\w+]+://|(git\+)?\$\{", place)
    has_a_name = not is_a_url and re.match(r"[\w.-]+(\[.*\])? *[@;]", text)
    file = re.sub(r"^(-r|--requirement)[ =]*", "", place)
    if not has_a_name and (file != place or file.endswith(_FILES_OF_REQUIREMENTS)):
        hint = f"Give it as `-r {redact(file)}{extras}`, or under `requirements` in site.yaml."
        raise JaxmodError(f"{redact(file)} is a file of requirements, not a package.", hint)
    if not has_a_name and (is_a_url or "/" in place or place in (".", "..") or place.endswith(_ARCHIVES)):
        return _as_url(place, directory) + extras
    return canonical(text, directory)


def with_url(text: str, change: Callable[[str], str]) -> str:
    """A requirement that has a name, with its URL changed if it has one."""
    if "@" not in text:
        return text
    requirement = Requirement(text)
    if not requirement.url or (url := change(requirement.url)) == requirement.url:
        return text
    requirement.url = url
    return str(requirement)


def request_without_secrets(request: Mapping[str, Any], secrets: Secrets) -> dict[str, Any]:
    """For what an index or a lock says that a stack was made for."""
    cleaned = dict(request)
    for key in request.keys() & {"with", "constraints"}:
        texts = [with_url(text, secrets.stored) for text in request[key]]
        cleaned[key] = texts if texts == request[key] else sorted(texts)
    return cleaned


def portable(requirement: str) -> str:
    """Without the directories above a local project or file, which differ between checkouts."""
    return re.sub(r"(?<= @ )file://\S*/(?=[^\s/]+)", "file:", requirement)


def known_name(url: str, earlier: Iterable[str]) -> str | None:
    """The name that a URL had when it was locked, so that its server or directory need not be there now.

    A directory that is there may have changed, and so is read again.
    """
    is_local = url.startswith("file:")
    if is_local and local_path(url).exists():
        return None
    for text in earlier:
        requirement = Requirement(text)
        if requirement.url == url or (is_local and requirement.url == f"file:{url.rpartition('/')[2]}"):
            return requirement.name
    return None
