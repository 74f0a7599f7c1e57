"""A directory of wheels as a package index on the loopback address, behind one link of a set speed."""

import hashlib
import json
import threading
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from packaging.utils import parse_wheel_filename

BLOCK = 1 << 19


class Link:
    """All connections share it, and take turns."""

    def __init__(self, bytes_per_second: float) -> None:
        self._speed, self._free_at, self._guard = bytes_per_second, 0.0, threading.Lock()

    def carry(self, size: int) -> None:
        with self._guard:
            # A sleep that ends a little late must not slow the link down.
            self._free_at = max(self._free_at, time.monotonic() - 0.02) + size / self._speed
            arrives = self._free_at
        time.sleep(max(arrives - time.monotonic(), 0))


def pages_for(wheels: Path) -> dict[str, bytes]:
    """Each project's page and each wheel's metadata, by path. There is one wheel for each project."""
    pages = {}
    for wheel in wheels.glob("*.whl"):
        name, *_ = parse_wheel_filename(wheel.name)
        with zipfile.ZipFile(wheel) as archive:
            metadata = min((path for path in archive.namelist() if path.endswith(".dist-info/METADATA")), key=len)
            pages[f"/files/{wheel.name}.metadata"] = archive.read(metadata)
        file = {
            "filename": wheel.name,
            "url": f"/files/{wheel.name}",
            "hashes": {"sha256": hashlib.sha256(wheel.read_bytes()).hexdigest()},
            "size": wheel.stat().st_size,
            "core-metadata": True,
            "upload-time": "2020-01-01T00:00:00Z",
        }
        pages[f"/simple/{name}/"] = json.dumps({"meta": {"api-version": "1.1"}, "name": name, "files": [file]}).encode()
    return pages


@contextmanager
def slow_index(wheels: Path, bytes_per_second: float) -> Iterator[str]:
    """Gives the index's URL."""
    pages, link = pages_for(wheels), Link(bytes_per_second)

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_: object) -> None:
            pass

        def start(self, size: int, kind: str) -> None:
            self.send_response(200)
            self.send_header("Content-Length", str(size))
            self.send_header("Content-Type", kind)
            self.end_headers()

        def do_GET(self) -> None:
            wheel = wheels / Path(self.path).name
            if self.path in pages:
                self.start(len(pages[self.path]), "application/vnd.pypi.simple.v1+json")
                self.wfile.write(pages[self.path])
            elif wheel.is_file():
                size = wheel.stat().st_size
                self.start(size, "application/octet-stream")
                with wheel.open("rb") as stream:
                    for offset in range(0, size, BLOCK):
                        link.carry(min(BLOCK, size - offset))
                        self.connection.sendfile(stream, offset, BLOCK)
            else:
                self.send_error(404)

    class Server(ThreadingHTTPServer):
        # uv opens a connection for every wheel at once, and one that is turned away waits a second.
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/simple"
        finally:
            server.shutdown()
