"""Mirrors as sites have them, each on the loopback address."""

import shutil
import ssl
import subprocess

import pytest
import trustme
from uv import find_uv_bin

from jaxmod.base.files import remove_directory
from jaxmod.sources.http import Client
from jaxmod.sources.settings import Sources
from jaxmod.sources.simple import Listings
from jaxmod.tree.lock import read_lock
from support.command import JAXMOD, jaxmod, jaxmod_json
from support.index import Index
from support.sites import SiteFile

A = "jax/0.6.2-cpu"
BARE = ("core-metadata", "size", "ranges")
KINDS = {
    "no dates": {"dates": False},
    "its own dates": {"dates": "2026-11-01"},
    "whole wheels only": {"lacks": BARE},
    "no dates and whole wheels only": {"dates": False, "lacks": BARE},
    "no dates and no hashes": {"dates": False, "lacks": (*BARE, "hashes")},
    "its own dates and ranges": {"dates": "2026-11-01", "lacks": ("core-metadata", "size")},
    "ranges and no sizes": {"lacks": ("core-metadata", "size")},
}


@pytest.fixture
def mirror(index):
    """`mirror(**how)` is another index with the same wheels."""
    started = []

    def start(**how):
        started.append(Index(**how).add_jax("0.6.2"))
        started[-1].add("flax", "0.1.0", requires=["jax"])
        return started[-1]

    yield start
    for each in started:
        each.close()


def using(url):
    return {"PIP_INDEX_URL": url, "UV_DEFAULT_INDEX": url}


def lock_text(site):
    (path,) = site.path.parent.glob("site.locks/*/*/pylock.toml")
    return path.read_text()


def test_a_lock_is_the_same_from_any_index_and_checkout(index, mirror, folder):
    other, texts = mirror(login="me:word", lacks=BARE), []
    for number, more in enumerate(["", f"index: {other.url}", "wheel_folders: [wheels]"]):
        site = SiteFile(folder / str(number)).write(A, more=more)
        (site.path.parent / "wheels").mkdir()
        for name, content in other.files.items():
            (site.path.parent / "wheels" / name).write_bytes(content)
        site.run("lock")
        texts.append(lock_text(site))
    assert texts[0] == texts[1] == texts[2]
    assert "://" not in texts[0]


@pytest.mark.long
@pytest.mark.parametrize("written_by", ["this release", "4b12596"])
def test_apply_fetches_from_what_is_configured_now(index, mirror, folder, written_by):
    site = SiteFile(folder).write(A)
    site.run("lock")
    if written_by == "4b12596":
        (path,) = folder.glob("site.locks/*/*/pylock.toml")
        path.write_text(path.read_text().replace('path = "', f'url = "{index.url.replace("simple", "files")}/'))
    before, other = lock_text(site), mirror()
    index.requests.clear()
    site.write(A, more=f"index: {other.url}").run("apply", "--locked")
    assert (index.requests, len(other.downloads()), lock_text(site)) == ([], 4, before)


def test_a_checkout_with_its_own_wheels_can_move(index, folder):
    site = SiteFile(folder / "one").write("{name: jax/0.6.2-cpu, with: [ours]}", more="wheel_folders: [wheels]")
    (folder / "one/wheels").mkdir()
    name = index.add("ours", "1.0")
    (folder / "one/wheels" / name).write_bytes(index.files[name])
    del index.projects["ours"]
    site.run("lock")
    (folder / "one").rename(folder / "two")
    assert SiteFile(folder / "two").json("apply", "--locked")["stacks"][0]["packages"]["ours"] == "1.0"


def test_another_build_under_the_locked_name_is_passed_over(index, mirror, folder):
    site, other = SiteFile(folder).write(A), mirror()
    site.run("lock")
    other.add("numpy", "1.26.0", {"numpy/__init__.py": "# another build"})
    said = site.write(A, more=f"index: {other.url}").run("apply", status=2).stderr
    assert "numpy-1.26.0-py3-none-any.whl has been altered, or is another build" in said
    site.write(A, more=f"extra_indexes: [{other.url}]").run("apply")


def test_a_wheel_that_no_index_has_is_named(index, folder):
    site = SiteFile(folder).write(A)
    site.run("lock")
    del index.projects["numpy"]
    assert "No configured index or directory has numpy-1.26.0" in site.run("apply", status=2).stderr


@pytest.mark.long
@pytest.mark.parametrize("kind", KINDS)
def test_the_same_jax_each_wheel_once_and_true_sizes(index, mirror, folder, kind):
    served = mirror(**KINDS[kind])
    served.add("numpy", "9.0.0", date="2026-10-01")
    options = ["install", A, "--with", "flax", "--root", folder]
    expected = jaxmod_json(*options, "--dry-run")
    planned = jaxmod_json(*options, "--dry-run", env=using(served.url))
    assert (planned["packages"], planned["download_bytes"]) == (expected["packages"], expected["download_bytes"])
    assert max(served.downloads().values(), default=0) == ("ranges" in served.lacks)

    served.requests.clear()
    done = jaxmod(*options, env=using(served.url))
    assert sorted(served.downloads().values()) == [1] * 5
    assert ("no upload dates for flax" in done.stderr) == (served.dates is not True)
    lock = read_lock(next(folder.glob("stacks/*/pylock.toml")))
    assert [pin.size for pin in lock.pins] == [len(served.files[pin.filename]) for pin in lock.pins]


@pytest.mark.long
@pytest.mark.parametrize("dates", [False, "2026-11-01"])
def test_the_same_cuda(catalog, index, mirror, folder, dates):
    """Each index also has later versions of NVIDIA's wheels, which only the true dates rule out."""
    release, locked = catalog.releases[next(key for key in catalog.releases if str(key) == "0.6.2")], []
    build = next(build for build in release.builds if build.flavor == "cuda12")
    for served in (index, mirror(dates=dates, lacks=BARE)):
        for name in build.plugin_wheels:
            served.add(name, "0.6.2")
        for name, version in build.period.items():
            served.add(name, version)
            served.add(name, f"{version.partition('.')[0]}.99", date="2026-10-01")
        options = ["--dry-run", "--gpu", "A100", "--root", folder]
        locked.append(jaxmod_json("install", "jax/0.6.2-cuda12", *options, env=using(served.url))["packages"])
    assert locked[0] == locked[1]
    assert locked[0]["nvidia-cudnn-cu12"] == build.period["nvidia-cudnn-cu12"]


def test_a_site_downloads_what_its_stacks_share_once(mirror, folder):
    served = mirror(dates=False, lacks=BARE)
    stacks = [A, "{name: jax/0.6.2-cpu-flax, with: [flax]}"]
    site = SiteFile(folder).write(*stacks, more=f"index: {served.url}")
    site.run("apply")
    site.run("lock", "--upgrade")
    assert sorted(served.downloads().values()) == [1] * 5


def test_a_venv_adds_packages_from_a_mirror_with_its_own_dates(mirror, folder):
    env = using(mirror(dates="2026-11-01").url)
    jaxmod("install", A, "--root", folder, env=env)
    made = jaxmod_json("venv", folder / "venv", "--with", "flax", "--root", folder, env=env)
    assert made["packages"] == {"flax": "0.1.0"}


@pytest.mark.parametrize("dates", [True, False])
def test_a_login_survives_a_redirect_on_the_same_host(mirror, folder, dates):
    served = mirror(login="me:word", dates=dates)
    for name in served.projects:
        served.redirects[f"/simple/{name}/"] = served.bare_url.replace("simple", f"moved/{name}/")
    for name in served.files:
        served.redirects[f"/files/{name}"] = served.bare_url.replace("simple", f"store/{name}")
    jaxmod("install", A, "--root", folder, env=using(served.url))
    assert len(served.downloads()) == 4


@pytest.mark.long
@pytest.mark.parametrize("named_in", ["uv.toml", "UV_DEFAULT_INDEX", "uv auth", "uv auth and site.yaml"])
def test_the_logins_that_uv_knows(mirror, folder, monkeypatch, named_in):
    served, site = mirror(login="me:s3/cret"), SiteFile(folder / "site").write(A)
    monkeypatch.setenv("UV_CREDENTIALS_DIR", str(folder / "credentials"))
    if named_in.startswith("uv auth"):
        login = [find_uv_bin(), "auth", "login", served.bare_url, "--username=me", "--password=s3/cret"]
        subprocess.run(login, check=True, capture_output=True)
    else:
        monkeypatch.setenv("UV_INDEX_OUR_MIRROR_USERNAME", "me")
        monkeypatch.setenv("UV_INDEX_OUR_MIRROR_PASSWORD", "s3/cret")
    if named_in == "uv.toml":
        (folder / "uv.toml").write_text(f'[[index]]\nname = "our-mirror"\nurl = "{served.bare_url}"\ndefault = true\n')
        monkeypatch.setenv("UV_CONFIG_FILE", str(folder / "uv.toml"))
        monkeypatch.delenv("UV_DEFAULT_INDEX")
        monkeypatch.delenv("UV_NO_CONFIG")
    elif named_in == "uv auth and site.yaml":
        site.write(A, more=f"index: {served.bare_url}")
    else:
        monkeypatch.setenv("UV_DEFAULT_INDEX", f"our-mirror={served.bare_url}")
    site.run("lock")
    site.run("apply", "--locked")
    assert len(served.downloads()) == 4


@pytest.mark.parametrize("locked", [False, True])
def test_a_401_is_called_a_401(mirror, folder, locked):
    served, site = mirror(login="me:word"), SiteFile(folder).write(A)
    if locked:
        site.run("lock")
    said = site.write(A, more=f"index: {served.url.replace('word', 'wrong')}").run("apply", status=2).stderr
    assert "401 Unauthorized" in said
    assert "uv auth login" in said
    assert "wrong" not in said


@pytest.mark.long
def test_the_systems_certificates(mirror, folder, monkeypatch):
    """In a mount namespace, in which the system's bundle also has this test's authority."""
    bundle, authority = "/etc/ssl/certs/ca-certificates.crt", trustme.CA()
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(folder / "bundle")
    served = mirror(tls=context)
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT"):
        monkeypatch.delenv(name, raising=False)
    for name, value in using(served.url).items():
        monkeypatch.setenv(name, value)
    assert "certificate" in jaxmod("install", A, "--root", folder / "tree", status=2).stderr

    inside = ["unshare", "-m", "sh", "-c", f'mount --bind {folder}/bundle {bundle} && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*inside, "true"], capture_output=True).returncode:
        pytest.skip("replacing the system's certificates takes root")
    done = subprocess.run([*inside, *JAXMOD, "install", A, "--root", folder / "tree"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_a_stale_file_of_certificates_is_blamed_by_its_variable(index, folder, monkeypatch, variable):
    for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "PIP_CERT"):
        monkeypatch.delenv(name, raising=False)
    (folder / "empty.pem").touch()
    for file, fault in (("gone.pem", "does not exist"), ("empty.pem", "holds no certificates")):
        env = {**using(index.url.replace("http:", "https:")), variable: str(folder / file)}
        said = jaxmod("install", A, "--dry-run", "--root", folder / "tree", env=env, status=2).stderr
        assert f"{variable} names {folder / file}, which {fault}" in said
        assert "network" not in said


def test_the_tmpdir_of_a_job_that_has_ended_is_passed_over(index, folder):
    assert jaxmod_json("install", A, "--root", folder / "tree", env={"TMPDIR": str(folder / "gone")})["name"] == A


@pytest.mark.long
def test_an_extra_index_that_is_down(index, folder):
    dead = Index()
    dead.close()
    site, of_pip = SiteFile(folder).write(A), {"PIP_EXTRA_INDEX_URL": dead.url}
    runs = [site.run("lock", env=of_pip), site.run("apply", env=of_pip)]
    assert [done.stderr.count("Warning: pip's configuration names") for done in runs] == [1, 1]
    for command in (["venv", folder / "venv"], ["install", f"{A}-ml"]):
        done = jaxmod(*command, "--with", "flax", "--root", site.root, env=of_pip, status=2)
        assert "which is down, and may have these packages" in done.stderr
    # Nothing is asked of this address: it is already known not to answer.
    nvidias = Sources(index.url, answers={"https://wheels.nvidia.invalid": False})
    Listings(Client(nvidias)).check_indexes_exist(["flax"])

    # Without an index that the site names itself, a package of the same name could come from the public one.
    remove_directory(site.root)
    site.write(A, more=f"extra_indexes: [{dead.url}]")
    assert "Cannot read the package index" in site.run("lock", "--upgrade", status=2, env=of_pip).stderr
