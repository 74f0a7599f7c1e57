import os
import tempfile
from pathlib import Path

import pytest

from jaxmod.base.files import remove_directory
from support.toolkits import Site, conda_toolkit


@pytest.fixture
def site(folder, modules):
    return Site(folder, modules)


@pytest.fixture(scope="session")
def conda_toolkits():
    """Two real prefixes, each with a CUDA and a cuDNN. JAXMOD_TEST_TOOLKITS keeps them between runs."""
    kept = os.environ.get("JAXMOD_TEST_TOOLKITS")
    folder = Path(kept or tempfile.mkdtemp(prefix="jaxmod-test-"))
    folder.mkdir(exist_ok=True)
    folder.chmod(0o755)
    yield conda_toolkit(folder / "c124", "12.4", "8.9.7"), conda_toolkit(folder / "c129", "12.9", "9.10")
    if not kept:
        remove_directory(folder)
