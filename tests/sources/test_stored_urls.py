"""The stored form of a URL has no secret, and leads back to the real one."""

import os
from unittest.mock import patch
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxmod.base.errors import JaxmodError
from jaxmod.base.files import write_file
from jaxmod.sources.secrets import Secrets

TOKENS = st.text("abXY019", min_size=10, max_size=30).map(lambda text: f"T0k{text}3nn")
SHAPES = st.sampled_from(
    [
        "https://me:{}@example.org:8443/a/x-1-py3-none-any.whl",
        "https://{}@example.org/x-1.tar.gz#subdirectory=py",
        "https://example.org/dl/{}/x-1-py3-none-any.whl",
        "https://example.org/x-1.zip?ref=v1&sig={}",
        "https://example.org/x-1.zip?{}",
        "git+https://{}:x-oauth-basic@example.org/lab/x.git@feature/a#subdirectory=py",
        "git+ssh://git:{}@example.org/lab/x.git",
    ]
)


@given(SHAPES, TOKENS, st.booleans())
def test_a_secret_is_not_stored_and_comes_back(shape, token, in_a_variable):
    secrets, real = Secrets(), shape.format(token)
    with patch.dict(os.environ, TOKEN=token):
        stored = secrets.package(shape.format("${TOKEN}") if in_a_variable else real)
        assert token not in stored
        assert ("${TOKEN}" in stored) == in_a_variable
        assert (secrets.real(stored), secrets.stored(real)) == (real, stored)
        assert Secrets().stored(stored) == stored


@pytest.mark.parametrize(
    "url",
    [
        "git+ssh://git@example.org/lab/model.git@v1",
        f"https://example.org/google-deepmind/alphafold3/archive/{'1a' * 20}.zip",
        f"https://example.org/packages/ab/cd/{'1a' * 30}/x-1-py3-none-any.whl#sha256={'1a' * 32}",
        "https://example.org/lab/x/releases/download/v1.2/x-1.2%2Bcu12-cp311-cp311-linux_x86_64.whl?raw=true",
    ],
)
def test_a_public_url_stays_as_it_is(url):
    assert Secrets().package(url) == url


def test_a_variable_that_chooses_the_release_is_stored_by_its_value(monkeypatch):
    monkeypatch.setenv("V", "1.2")
    assert Secrets().package("https://example.org/${T}/x-${V}.zip") == "https://example.org/${T}/x-1.2.zip"
    assert Secrets().package("git+https://example.org/x@v${V}") == "git+https://example.org/x@v1.2"


def test_urls_that_differ_only_in_a_hidden_part_stay_apart():
    secrets, urls = Secrets(), [f"https://example.org/{name}/simple" for name in ("lab", "other")]
    assert [secrets.real(stored) for stored in list(map(secrets.index, urls))] == urls


def test_a_later_run_finds_a_hidden_part_in_its_file(folder):
    url = "https://me:pa%2Fss@example.org/lab/simple"
    stored = Secrets().index(url)
    write_file(folder / "r.txt", "-r more.txt")
    write_file(folder / "more.txt", f"-i {url}  # ours")
    assert unquote(Secrets([str(folder / "r.txt")]).real(stored)) == unquote(url)
    write_file(folder / "more.txt", "-i https://me:pass@example.org/public/simple")
    with pytest.raises(JaxmodError, match=r"cannot find it in .*r\.txt"):
        Secrets([str(folder / "r.txt")]).real(stored)
