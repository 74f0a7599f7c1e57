"""Nothing that a release has promised goes away."""

from pathlib import Path

import pytest
from formats.interface import interface


@pytest.mark.long
def test_commands_flags_keys_and_the_api_stay(folder):
    promised = set(Path(__file__).with_name("interface.txt").read_text().splitlines())
    assert not promised - interface(folder)
