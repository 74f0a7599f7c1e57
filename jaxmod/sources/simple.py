"""The wheels that an index lists for a project (PEP 503, 691 and 700)."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from html.parser import HTMLParser
from typing import Any
from urllib.parse import urldefrag, urljoin, urlsplit

from packaging.tags import Tag
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from packaging.version import Version

from jaxmod.errors import JaxmodError
from jaxmod.sources.http import LOGIN_HINT, Client, Forbidden, LoginRefused, NotFound
from jaxmod.sources.urls import file_name, local_path, shown_url

_LOGIN_PAGE = re.compile(r"/(log_?in|sign[_-]?in|sso|saml2?|authorize)(/(?!$)|$)", re.IGNORECASE)
_OLD_MANYLINUX = {"manylinux1": "2.5", "manylinux2010": "2.12", "manylinux2014": "2.17"}


@dataclass(frozen=True)
class ListedWheel:
    filename: str
    url: str
    version: Version
    tags: frozenset[Tag]
    sha256: str | None
    uploaded: str | None
    """`2024-05-09`. Some mirrors do not say."""
    yanked: bool

    def glibc(self, arch: str) -> Version | None:
        """The oldest glibc that the wheel runs on, or None if it is not for Linux on `arch`."""
        floors = []
        for tag in self.tags:
            if match := re.fullmatch(rf"manylinux_(\d+)_(\d+)_{arch}", tag.platform):
                floors.append(Version(f"{match[1]}.{match[2]}"))
            elif old := _OLD_MANYLINUX.get(tag.platform.removesuffix(f"_{arch}")):
                floors.append(Version(old))
            elif tag.platform == "any":
                floors.append(Version("0"))
        return min(floors, default=None)

    @property
    def pythons(self) -> set[str]:
        """The CPython series that it is built for, such as `3.13t`. Empty if it is not tied to one."""
        matches = (re.fullmatch(r"cp3(\d+)(t?)m?", tag.abi) for tag in self.tags)
        return {f"3.{match[1]}{match[2]}" for match in matches if match}


class _Links(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.files: list[dict[str, Any]] = []
        self.has_password = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        self.has_password |= tag == "input" and attributes.get("type") == "password"
        if tag == "a" and (href := attributes.get("href")):
            url, fragment = urldefrag(href)
            self.files.append(
                {
                    "filename": file_name(url),
                    "url": url,
                    "hashes": dict([fragment.partition("=")[::2]]),
                    "upload-time": attributes.get("data-upload-time"),
                    "yanked": "data-yanked" in attributes,
                    "requires-python": attributes.get("data-requires-python"),
                    "core-metadata": attributes.get("data-core-metadata") or attributes.get("data-dist-info-metadata"),
                }
            )


def files_at(client: Client, url: str) -> list[dict[str, Any]]:
    """The files on a page of an index, or on any page of links, each as in PEP 691 and with an absolute URL."""
    body, address = client.read(url, "application/vnd.pypi.simple.v1+json, text/html;q=0.1")
    try:
        if body.lstrip()[:1] == b"{":
            files = json.loads(body)["files"]
        else:
            links = _Links()
            links.feed(body.decode(errors="replace"))
            files = links.files
            asks_for_login = links.has_password or (address != url and _LOGIN_PAGE.search(urlsplit(address).path))
            if asks_for_login and not any(file["filename"].endswith((".whl", ".tar.gz")) for file in files):
                raise LoginRefused(f"Cannot download {shown_url(url)}: the server asks for a login.", LOGIN_HINT)
        return [
            {
                **file,
                "filename": file["filename"].strip(),
                "url": urljoin(address, file["url"]),
                "hashes": dict(file["hashes"]),
            }
            for file in files
        ]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise JaxmodError(f"{shown_url(url)} is not a page of a package index.") from error


def files_in(client: Client, folder: str, is_subfolder: Callable[[str], object]) -> Iterator[dict[str, Any]]:
    """The files in a directory or on a page of links, and in the subdirectories whose names `is_subfolder` accepts."""
    if folder.startswith("file:") and local_path(folder).is_dir():
        paths = sorted(local_path(folder).iterdir())
        files = [{"filename": path.name, "url": path.as_uri(), "hashes": {}} for path in paths]
    else:
        files = files_at(client, folder)
    for file in files:
        if is_subfolder(local_path(str(file["url"])).name):
            yield from files_in(client, str(file["url"]), lambda name: False)
        else:
            yield file


def _is_forbidden(client: Client, url: str) -> bool:
    try:
        client.read(url)
    except JaxmodError as error:
        return isinstance(error, Forbidden)
    return False


def _is_a_bucket(client: Client, index: str) -> bool:
    """Such an index, as PyTorch's is, shows its list of projects and refuses a name that nobody has."""
    top = f"{index.rstrip('/')}/"
    if index not in client.buckets and _is_forbidden(client, f"{top}jaxmod-no-such-project/"):
        with suppress(JaxmodError):
            client.read(top)
            client.buckets.add(index)
    return index in client.buckets


def list_files(client: Client, project: str, index: str) -> list[dict[str, Any]]:
    """The files of a project; none if the index does not know it."""
    url = f"{index.rstrip('/')}/{canonicalize_name(project)}/"
    if index.startswith("file:"):
        url += "index.html"
    try:
        return files_at(client, url)
    except NotFound:
        return []
    except Forbidden:
        if not _is_a_bucket(client, index):
            raise
        return []


def _wheels(files: list[dict[str, Any]]) -> Iterator[ListedWheel]:
    for file in files:
        try:
            _, version, _, tags = parse_wheel_filename(file["filename"])
        except InvalidWheelFilename:
            continue
        if "/" not in file["filename"]:
            yield ListedWheel(
                filename=file["filename"],
                url=file["url"],
                version=version,
                tags=tags,
                sha256=file["hashes"].get("sha256"),
                uploaded=(file.get("upload-time") or "")[:10] or None,
                yanked=bool(file.get("yanked")),
            )


def list_wheels(client: Client, project: str) -> list[ListedWheel]:
    """Every wheel of `project` on the main index; none if the index does not know the project."""
    index = client.sources.index
    if index is None:
        raise JaxmodError("No package index is configured.", "Remove no-index from pip's configuration.")
    return list(_wheels(list_files(client, project, index)))
