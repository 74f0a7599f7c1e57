"""Looking into a wheel on a server without downloading it."""

from __future__ import annotations

import io
import zipfile
from typing import Any

from jaxmod.sources.http import Client

_RANGE = 1 << 18


class _RemoteFile(io.RawIOBase):
    def __init__(self, client: Client, url: str, size: int) -> None:
        self._client, self._url, self._size = client, url, size
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        start = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        self._position = max(start + offset, 0)
        return self._position

    def readinto(self, buffer: Any) -> int:
        size = min(len(buffer), self._size - self._position)
        if size <= 0:
            return 0
        content = self._client.read_part(self._url, self._position, size)
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)


def remote_wheel(client: Client, url: str) -> zipfile.ZipFile | None:
    """None where the server sends only whole files."""
    size, has_ranges = client.head(url)
    if not (size and has_ranges):
        return None
    return zipfile.ZipFile(io.BufferedReader(_RemoteFile(client, url, size), _RANGE))
