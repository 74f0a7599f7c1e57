"""What earlier releases stored, unpacked so that it works in a test's own directory."""

import base64
import hashlib
import os
import subprocess
from pathlib import Path

import pytest

CAPTURES = Path(__file__).parents[1] / "formats"
RELEASES = sorted(path.name.removesuffix(".tar.gz") for path in CAPTURES.glob("*.tar.gz"))
_BASE = b"/tmp/jaxmod-format-capture"


def _digest(content):
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=") + b",%d" % len(content)


def _page_digest(content):
    return hashlib.sha256(content.rpartition(b"\n<!-- Written by")[0]).hexdigest()[:16].encode()


def _replace(path, old, new):
    before = path.stat()
    path.chmod(0o600)
    path.write_bytes(path.read_bytes().replace(old, new))
    path.chmod(before.st_mode)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def unpack(release, folder):
    if os.uname().machine != "x86_64" or not os.path.exists("/usr/bin/python3.11"):
        pytest.skip("the captured trees were built on /usr/bin/python3.11 for x86_64")
    subprocess.run(["tar", "-xpf", CAPTURES / f"{release}.tar.gz", "--no-same-owner", "-C", folder], check=True)
    for path in folder.rglob("*"):
        if path.is_symlink() or not path.is_file() or "cache" in path.relative_to(folder).parts:
            continue
        content = path.read_bytes()
        if _BASE in content:
            _replace(path, _BASE, bytes(folder))
            if path.name == "direct_url.json":
                _replace(path.with_name("RECORD"), _digest(content), _digest(path.read_bytes()))
            if path.parent.name == "docs":
                _replace(path, _page_digest(content), _page_digest(path.read_bytes()))
