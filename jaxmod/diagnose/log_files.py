"""Opening a plain or compressed log. A binary file is refused, since "no known problem" would be a false answer."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import shlex
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any, cast

from jaxmod.errors import JaxmodError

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
