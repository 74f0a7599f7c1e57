"""Which of the configured places has a package. A name on a lab's index may be a stranger's on the main one."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from packaging.utils import InvalidSdistFilename, InvalidWheelFilename, parse_sdist_filename, parse_wheel_filename
from packaging.version import InvalidVersion, Version

from jaxmod.errors import JaxmodError
from jaxmod.files import sha256_of
from jaxmod.sources.http import Client, NotFound
from jaxmod.sources.simple import files_in, list_files
from jaxmod.sources.urls import local_path, public_url, secret_words, shown_url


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
        folders = (each for each in self._sources.wheel_folders if each not in self._sources.optional)
        self.own_places = [*self._sources.extra_indexes, *folders] if self._sources.index else []

    def page(self, index: str, name: str) -> list[dict[str, Any]]:
        if (index, name) not in self._pages:
            self._pages[index, name] = list_files(self._client, name, index)
        return self._pages[index, name]

    def at(self, place: str, name: str) -> list[ListedFile]:
        if place not in self._sources.wheel_folders:
            return list(_parsed(place, self.page(place, name)))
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
            if place not in sources.named_in and ".nvidia." not in f".{urlsplit(place).hostname}":
                raise JaxmodError(
                    f"pip's configuration names {shown_url(place)}, which is down, and may have these packages.",
                    "Try again later. If no package comes from there, take it out of pip's configuration.",
                )
        for index in sources.extra_indexes:
            file = sources.named_in.get(index)
            if index.startswith("file:") or not (file or secret_words(index)):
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
