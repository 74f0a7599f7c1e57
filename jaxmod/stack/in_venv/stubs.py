"""uv looks only in a venv's own site-packages. A stub of each of the stack's packages there keeps it from copying them.

A stub lists no file but its own, so uninstalling one cannot touch the stack.
"""

import os
import shutil
from contextlib import suppress

from . import STUB_MARK, text_of
from .needs import canonical, header_lines

_KEYS = ("Metadata-Version", "Name", "Version", "Requires-Python", "Requires-Dist", "Provides-Extra")


def _name(entry: str) -> str:
    return canonical(entry.partition("-")[0])


def _write_stub(real: str, stub: str) -> None:
    # pkg_resources sees the stubs, and takes the entry points from there.
    files = {
        "METADATA": "\n".join(header_lines(real, *_KEYS)),
        "entry_points.txt": text_of(f"{real}/entry_points.txt"),
        "INSTALLER": "jaxmod",
    }
    files = {name: text for name, text in files.items() if text}
    files["RECORD"] = "\n".join(f"{os.path.basename(stub)}/{name},," for name in [*files, "RECORD"])
    temporary = f"{os.path.dirname(stub)}/.stub.{os.urandom(4).hex()}.tmp"
    try:
        os.mkdir(temporary)
        for name, text in files.items():
            with open(f"{temporary}/{name}", "wb") as stream:
                stream.write(os.fsencode(text + "\n"))
        # Another task may have been quicker.
        with suppress(OSError):
            os.rename(temporary, stub)
    finally:
        shutil.rmtree(temporary, ignore_errors=True)


def refresh_stubs(site_packages: str, of_the_stack: str) -> None:
    present = [entry for entry in os.listdir(site_packages) if entry.endswith((".dist-info", ".egg-info"))]
    own = {_name(entry) for entry in present if STUB_MARK not in entry}
    real = os.listdir(of_the_stack) if os.path.isdir(of_the_stack) else []
    wanted = {
        entry.replace("-", STUB_MARK, 1): entry
        for entry in real
        if entry.endswith(".dist-info") and entry.count("-") == 2 and _name(entry) not in own
    }
    for entry in present:
        if STUB_MARK in entry and entry not in wanted:
            shutil.rmtree(f"{site_packages}/{entry}", ignore_errors=True)
    for stub in wanted.keys() - set(present):
        _write_stub(f"{of_the_stack}/{wanted[stub]}", f"{site_packages}/{stub}")
