"""Finding a locked wheel. The lock gives its name and hash, and the current configuration says where to look."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from urllib.parse import quote

from jaxmod.catalog import load_catalog
from jaxmod.errors import JaxmodError
from jaxmod.files import sha256_of
from jaxmod.sources.http import Client
from jaxmod.sources.simple import files_at, files_in, list_files
from jaxmod.sources.urls import MASK, local_path, shown_url
from jaxmod.stack.legacy import bucket, release_page
from jaxmod.stack.lock import Pin
from jaxmod.stack.repack import SUFFIX
from jaxmod.text import listed

_CUDA_FOLDER = re.compile(r"cuda\d+(\.cudnn\d+)?")


class Places:
    """The URLs to try for one wheel, best first. Each is looked for only once those before it have failed."""

    def __init__(self, client: Client, pin: Pin, fresh: bool) -> None:
        self._client, self._pin, self._fresh = client, pin, fresh
        self.errors: list[JaxmodError] = []
        self.fell_back = False
        """Whether the last URL is one that an earlier release wrote into the lock."""

    def __iter__(self) -> Iterator[str]:
        seen = set()
        for url in self._urls():
            if url not in seen:
                seen.add(url)
                yield url

    def _urls(self) -> Iterator[str]:
        pin = self._pin
        has_url = pin.has_place and MASK not in pin.url
        if pin.url.startswith("file:"):
            has_url = local_path(pin.url).is_file()
        if has_url and self._fresh:
            yield pin.url
        for listing in self._listings():
            try:
                yield from (file["url"] for file in listing() if self._is_the_wheel(file))
            except JaxmodError as error:
                self.errors.append(error)
        if has_url:
            self.fell_back = True
            yield pin.url

    def _listings(self) -> Iterator[Callable[[], Any]]:
        client, pin = self._client, self._pin
        for folder in client.sources.wheel_folders:
            yield partial(files_in, client, folder, _CUDA_FOLDER.fullmatch)
        if "/" not in pin.origin:
            for index in client.sources.indexes:
                yield partial(list_files, client, pin.name, index)
        # The jaxlibs with CUDA inside are in JAX's own bucket, which no-index rules out too.
        if client.sources.index and pin.name == "jaxlib" and "+" in pin.version:
            yield partial(files_at, client, release_page(load_catalog()))
        if client.sources.index and "/" in pin.origin:
            yield lambda: [{"url": f"{bucket(load_catalog())}/{quote(pin.origin)}", "hashes": {}}]

    def _is_the_wheel(self, file: dict[str, Any]) -> bool:
        pin, path = self._pin, local_path(file["url"])
        if not path.as_posix().endswith(f"/{pin.origin}") and file.get("filename") != pin.origin:
            return False
        # The hash in the lock is that of the wheel which is made from a source archive.
        if pin.origin.endswith(SUFFIX) or not pin.sha256:
            return True
        is_local = file["url"].startswith("file:") and path.is_file()
        sha256 = sha256_of(path) if is_local else file["hashes"].get("sha256")
        if sha256 not in (None, pin.sha256):
            message = f"{shown_url(file['url'])} has been altered, or is another build: its sha256 is not the lock's."
            self.errors.append(JaxmodError(message, "Restore that file, or run `jaxmod site lock --upgrade`."))
            return False
        return True

    def failure(self) -> JaxmodError:
        if self.errors:
            return self.errors[0]
        sources = self._client.sources
        asked = listed(map(shown_url, (*sources.wheel_folders, *sources.indexes))) or "nowhere"
        return JaxmodError(
            f"No configured index or directory has {self._pin.origin}. jaxmod looked in {asked}.",
            "Add an index or a directory that has it to site.yaml (`extra_indexes` or `wheel_folders`), "
            "or to pip's or uv's configuration.",
        )
