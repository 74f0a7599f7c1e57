import hashlib

import pytest

from jaxmod.base.errors import JaxmodError
from jaxmod.sources.http import Client, LoginRefused, NotFound
from jaxmod.sources.settings import Sources
from support.index import Index


@pytest.fixture
def private(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    served = Index(login="me:pässword")
    yield served
    served.close()


def _download(served, name, folder, sources=None):
    url = f"http://127.0.0.1:{served.server.server_port}/files/{name}"
    Client(sources or Sources(served.url)).download(url, folder / "got", None, lambda done: None)
    return (folder / "got").read_bytes()


def test_a_redirect_keeps_the_login_on_the_same_server_only(private, index, folder):
    name = private.add("x", "1.0")
    index.add("x", "1.0")
    private.redirects["/files/here"] = f"/files/{name}"
    private.redirects["/files/there"] = index.url.replace("simple", f"files/{name}")
    assert _download(private, "here", folder) == _download(private, "there", folder) == private.files[name]
    assert index.logins == [None]


def test_a_redirect_to_another_host_name_drops_the_login(private, folder, monkeypatch):
    """The port stays the same here. In the test above, the host name does."""
    monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")
    name = private.add("x", "1.0")
    private.redirects["/files/there"] = f"http://localhost:{private.server.server_port}/files/{name}"
    with pytest.raises(LoginRefused):
        _download(private, "there", folder)
    assert [login is not None for login in private.logins] == [True, False]


def test_netrc_is_read(folder, monkeypatch):
    served = Index(login="me:word")
    name = served.add("x", "1.0")
    (folder / "netrc").write_text("machine 127.0.0.1 login me password word\n")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with pytest.raises(JaxmodError, match="Check the credentials"):
        _download(served, name, folder, Sources(None))
    monkeypatch.setenv("NETRC", str(folder / "netrc"))
    assert _download(served, name, folder, Sources(None)) == served.files[name]
    served.close()


@pytest.mark.parametrize("partial", ["half", "all", "too much"])
def test_a_partial_file_is_finished_or_replaced(index, folder, partial):
    name = index.add("x", "1.0")
    content = index.files[name]
    (folder / ".got.part").write_bytes({"half": content[:99], "all": content, "too much": content * 2}[partial])
    url, sha256 = index.url.replace("simple", f"files/{name}"), hashlib.sha256(content).hexdigest()
    Client(Sources(index.url)).download(url, folder / "got", sha256, lambda done: None)
    assert [path.read_bytes() for path in folder.iterdir()] == [content]


def test_what_is_not_there(index, folder):
    for url in (f"{index.url}/absent/", (folder / "absent").as_uri()):
        with pytest.raises(NotFound):
            Client(Sources(index.url)).read(url)
