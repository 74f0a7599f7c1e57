"""A password or a token reaches the index, and no lock, prefix, message or report."""

from urllib.parse import unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxmod.base.files import remove_directory
from jaxmod.sources.settings import Sources
from jaxmod.sources.urls import as_url, redact, shown_url
from support.command import jaxmod
from support.files import files_in
from support.index import Index
from support.sites import SiteFile

A = "jax/0.6.2-cpu"
PASSWORDS = st.text(st.sampled_from("12Zq/#?@:+=&"), max_size=6).map(lambda text: f"{text}S3CRET{text}")


@given(PASSWORDS)
def test_any_password_stays_in_the_login(password):
    url = f"https://me:{password}@index.example.org:8443/simple"
    parts = urlsplit(as_url(url))
    assert (parts.hostname, parts.port, parts.path, unquote(parts.password)) == (
        "index.example.org",
        8443,
        "/simple",
        password,
    )
    assert redact(f"Failed to fetch `{url}`.") == "Failed to fetch `https://index.example.org:8443/simple`."


@given(st.text(st.sampled_from("abcXYZ019-_=."), min_size=6, max_size=40).map(lambda text: f"t{text}t"))
def test_any_token_in_a_path_is_masked(token):
    index = f"https://index.example.org/{token}/simple"
    assert shown_url(index) == "https://index.example.org/***/simple"
    assert token not in redact(f"error sending request for url ({index}/jax/)")
    stored = Sources(index).stored_url(f"https://files.example.org/dl/{token}/ab/x-1-py3-none-any.whl?sig=1")
    assert stored == "https://files.example.org/dl/***/ab/x-1-py3-none-any.whl"


@pytest.mark.parametrize("url", ["https://example.org/@scope/simple", "http://example.org:8080/@a/b", "file:///a:b@c"])
def test_an_at_sign_in_a_path_is_no_login(url):
    assert as_url(url) == url


def _holding(folder, secret):
    return [path for path in files_in(folder) if path.is_file() and secret.encode() in path.read_bytes()]


@pytest.mark.long
@pytest.mark.parametrize("named_in", ["site.yaml", "PIP_INDEX_URL", "UV_DEFAULT_INDEX"])
@pytest.mark.parametrize(
    "secret", [{"token": "s3cret"}, {"login": "127.0.0.1:s3cret/a#b?c"}], ids=["token", "password"]
)
def test_a_secret_reaches_only_the_index(index, folder, monkeypatch, named_in, secret):
    private, (text,) = Index(**secret).add_jax("0.6.2"), secret.values()
    site = SiteFile(folder).write(A)
    if named_in == "site.yaml":
        site.write(A, more=f"index: '{private.url.replace(text, '${SECRET}')}'")
        monkeypatch.setenv("SECRET", text)
    else:
        monkeypatch.delenv("UV_DEFAULT_INDEX")
        monkeypatch.setenv(named_in, private.url)
    # The second run has only the lock to find the wheels by.
    runs = [site.run("lock"), site.run("apply"), site.run("docs")]
    runs.append(jaxmod("doctor", "--python", site.prefix(A), env={"XLA_FLAGS": f"--x={private.url}"}, status=None))
    assert _holding(folder, "s3cret") == []

    remove_directory(site.root)
    private.faults["numpy-1.26.0-py3-none-any.whl"] = [503] * 9
    runs.append(site.run("apply", "--debug", status=2))
    private.close()
    runs += [site.run("apply", "--json", status=2), site.run("lock", "--upgrade", status=2)]
    assert [done.stderr for done in runs if "s3cret" in done.stdout + done.stderr] == []
