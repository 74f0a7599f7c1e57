"""What indexes list (PEP 503, 691 and 700): a project's files, and which of the configured places has it."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from html.parser import HTMLParser
from typing import Any, NamedTuple
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from packaging.tags import Tag
from packaging.utils import (
    InvalidSdistFilename,
    InvalidWheelFilename,
    canonicalize_name,
    parse_sdist_filename,
    parse_wheel_filename,
)
from packaging.version import InvalidVersion, Version

from jaxmod.base.errors import JaxmodError
from jaxmod.base.files import sha256_of
from jaxmod.base.text import Progress
from jaxmod.sources.http import LOGIN_HINT, Client, Forbidden, LoginRefused, NotFound
from jaxmod.sources.settings import Sources
from jaxmod.sources.urls import file_name, local_path, public_url, secret_words, shown_url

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


def files_in(client: Client, directory: str, is_subdirectory: Callable[[str], object]) -> Iterator[dict[str, Any]]:
    """The files in a directory or on a page of links, and in the subdirectories that `is_subdirectory` accepts."""
    if directory.startswith("file:") and local_path(directory).is_dir():
        paths = sorted(local_path(directory).iterdir())
        files = [{"filename": path.name, "url": path.as_uri(), "hashes": {}} for path in paths]
    else:
        files = files_at(client, directory)
    for file in files:
        if is_subdirectory(local_path(str(file["url"])).name):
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


# Which of the configured places has a package. A name on a lab's index may be a stranger's on the main one.


class ListedFile(NamedTuple):
    name: str
    version: Version
    place: str
    record: dict[str, Any]
    """As in PEP 691."""

    @property
    def sha256(self) -> str | None:
        url, hashes = self.record["url"], self.record["hashes"]
        if "sha256" not in hashes and url.startswith("file:"):
            hashes["sha256"] = sha256_of(local_path(url))
        return hashes.get("sha256")  # type: ignore[no-any-return]

    def is_at(self, url: str) -> bool:
        return unquote(public_url(self.record["url"])) == unquote(public_url(url))

    def may_be(self, sha256: str | None) -> bool:
        return not sha256 or self.sha256 in (None, sha256)


def _parsed(place: str, records: Iterable[dict[str, Any]]) -> Iterator[ListedFile]:
    for record in records:
        parse = parse_wheel_filename if record["filename"].endswith(".whl") else parse_sdist_filename
        with suppress(InvalidWheelFilename, InvalidSdistFilename, InvalidVersion):
            name, version = parse(record["filename"])[:2]
            yield ListedFile(name, version, place, record)


class Listings:
    """Each page is read once. A place that fails is an error, since the next one could give another package."""

    def __init__(self, client: Client) -> None:
        self._client, self._sources = client, client.sources
        self._pages: dict[tuple[str, str], list[dict[str, Any]]] = {}
        self._private: dict[str, list[ListedFile]] = {}
        # A directory in pip's configuration is a site's store of builds, as a rule, and pip prefers newer releases.
        directories = (each for each in self._sources.wheel_folders if each not in self._sources.optional)
        self.own_places = [*self._sources.extra_indexes, *directories] if self._sources.index else []

    def page(self, index: str, name: str) -> list[dict[str, Any]]:
        if not self._sources.serves(index, name):
            return []
        if (index, name) not in self._pages:
            self._pages[index, name] = list_files(self._client, name, index)
        return self._pages[index, name]

    def at(self, place: str, name: str) -> list[ListedFile]:
        if place not in self._sources.wheel_folders:
            return list(_parsed(place, self.page(place, name)))
        if not self._sources.serves(place, name):
            return []
        if (place, "") not in self._pages:
            self._pages[place, ""] = list(files_in(self._client, place, lambda name: False))
        return [file for file in _parsed(place, self._pages[place, ""]) if file.name == name]

    def public(self, name: str) -> list[ListedFile]:
        return self.at(self._sources.index, name) if self._sources.index else []

    def _is_a_mirror(self, files: list[ListedFile], name: str) -> bool:
        public = {file.record["filename"]: file for file in self.public(name)}
        pairs = ((file, public.get(file.record["filename"])) for file in files)
        return any(twin and file.sha256 and file.sha256 == twin.sha256 for file, twin in pairs)

    def private(self, name: str) -> list[ListedFile]:
        """The package's files in the user's own places. A place that has a copy of a public file is only a mirror."""
        if name not in self._private:
            each_place = filter(None, (self.at(place, name) for place in self.own_places))
            self._private[name] = [file for files in each_place if not self._is_a_mirror(files, name) for file in files]
        return self._private[name]

    def read_ahead(self, names: Iterable[str]) -> None:
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(self.private, set(names) - self._private.keys()))

    def check_not_swapped(self, name: str, version: str, sha256: str, new: str) -> None:
        """Refuse to go from a release that no place has now to version `new` on the main index."""
        everywhere = (*self._sources.indexes, *self._sources.wheel_folders)
        files = [file for place in everywhere for file in self.at(place, name)]
        if self.private(name) or any(file.version == Version(version) and file.may_be(sha256) for file in files):
            return
        if any(file.version == Version(new) for file in self.public(name)):
            asking = f"'{name}!={version}'" if new != version else f"`{name}=={new} --hash=sha256:...` in a file"
            raise JaxmodError(
                f"The installed {name} {version} is on none of the indexes that are named now, "
                f"and {name} {new} on the main index may be somebody else's package.",
                "Name the index that it came from, in a file for -r or in site.yaml's `extra_indexes`. "
                f"To take the main index's package, add the requirement {asking}.",
            )

    def _exists(self, index: str) -> bool:
        try:
            self._client.read(f"{index.rstrip('/')}/")
        except NotFound:
            return False
        except JaxmodError:
            return True
        return True

    def check_indexes_exist(self, names: Collection[str]) -> None:
        """Before a user's own packages are taken from the main index. NVIDIA's dead index had none of those.

        For a wrong token or path, a server may say only that it has no such package, whichever is asked for.
        """
        sources = self._sources
        for place in (place for place, answers in sources.answers.items() if not answers):
            if ".nvidia." not in f".{urlsplit(place).hostname}":
                raise JaxmodError(
                    f"pip's configuration names {shown_url(place)}, which is down, and may have these packages.",
                    "Try again later. If no package comes from there, take it out of pip's configuration.",
                )
        for index in sources.extra_indexes:
            file = sources.named_in.get(index)
            if index.startswith("file:") or index in sources.explicit or not (file or secret_words(index)):
                continue
            # One in pip's configuration may serve other projects, and would have refused a wrong login outright.
            if index in sources.optional and urlsplit(index).username:
                continue
            if any(self.page(index, name) for name in (*names, *sources.asked_by_site)) or self._exists(index):
                continue
            raise JaxmodError(
                f"{f'{file} names' if file else 'An extra index is'} {shown_url(index)}, "
                "where the server finds neither an index nor any of these packages.",
                "Check the URL and its token. If the index is for other packages, name it only in their requirements.",
            )


def without_dead_places(sources: Sources, progress: Progress) -> Sources:
    """Old NVIDIA tools left an extra index that no longer exists in many users' pip.conf.

    A place that has a login or a possible token, or asks for a login, may have private packages. It is never left out.
    """
    for place in sorted(sources.optional - sources.answers.keys()):
        client = Client(sources, patient=False)
        sources.answers[place] = True
        if urlsplit(place).username or secret_words(place):
            continue
        try:
            if place in sources.extra_indexes:
                list_files(client, "jax", place)
            elif place.startswith("http"):
                client.read(place)
        except JaxmodError as error:
            if isinstance(error, LoginRefused):
                continue
            sources.answers[place] = False
            progress.warn(f"pip's configuration names {shown_url(place)}, which jaxmod is skipping. {error.message}")
    return replace(
        sources,
        extra_indexes=tuple(place for place in sources.extra_indexes if sources.answers.get(place, True)),
        wheel_folders=tuple(place for place in sources.wheel_folders if sources.answers.get(place, True)),
    )
