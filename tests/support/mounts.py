import shutil
import subprocess
from contextlib import contextmanager

import pytest


@contextmanager
def mounted(folder, *arguments):
    if not shutil.which("mount") or subprocess.run(["mount", *arguments, folder], capture_output=True).returncode:
        pytest.skip("mounting a file system takes root")
    try:
        yield folder
    finally:
        subprocess.run(["umount", folder], check=True)


def small_disk(folder, size="8m"):
    return mounted(folder, "-t", "tmpfs", "-o", f"size={size},mode=755", "tmpfs")
