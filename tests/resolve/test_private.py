"""The lab has its own flax 0.0.9, and the main index a stranger's flax 0.1.0."""

import hashlib
import os
import subprocess

import pytest

from jaxmod import api
from jaxmod.base.files import write_file
from jaxmod.deploy.install import Wanted, plan_install
from jaxmod.requirements.project import Project
from jaxmod.sources.secrets import MAX_BYTES
from jaxmod.tree.root import Tree
from jaxmod.venv.create import WantedVenv, make_venv
from support.index import Index, make_wheel
from support.sites import SiteFile

A, B = "jax/0.6.2-cpu", "jax/0.6.1-cpu"


@pytest.fixture
def lab(monkeypatch):
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    made = []

    def make(version="0.0.9", date="2020-01-01", requires=("jax",), **kind):
        made.append(Index(**kind))
        made[-1].add("flax", version, {"flax/__init__.py": "OURS = True"}, requires, date)
        return made[-1]

    yield make
    for each in made:
        each.close()


@pytest.fixture
def file(folder):
    def write(*lines):
        write_file(folder / "r.txt", "\n".join(lines))
        return folder / "r.txt"

    return write


@pytest.fixture
def locked_flax(catalog, index, folder, warnings):
    def lock(file):
        done = plan_install(catalog, Tree(folder / "root"), Wanted(A, [], requirements=[str(file)]), warnings)
        return next(pin for pin in done.step.lock.pins if pin.name == "flax")

    return lock


@pytest.fixture
def venv(catalog, folder):
    def make(stack=None, packages=(), files=()):
        wanted = WantedVenv(folder / "v", stack, Project(tuple(packages)), files)
        return make_venv(catalog, Tree(folder / "root"), wanted)

    return make


def _sha256(index, version):
    return index.projects["flax"][f"flax-{version}-py3-none-any.whl"]["hashes"]["sha256"]


def _is_ours(prefix):
    return subprocess.run([f"{prefix}/bin/python", "-Bc", "from flax import OURS"], capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("version", "kind"),
    [
        ("0.0.9", {"dates": False, "lacks": ("hashes",)}),
        ("0.0.9", {"date": "2026-06-01"}),
        ("0.1.0", {"date": "2026-06-01"}),
    ],
    ids=["undated", "after the cut-off", "the same version"],
)
def test_the_labs_package_wins(locked_flax, lab, file, warnings, index, version, kind):
    index.add("model", "1.0", requires=["flax"])
    ours = lab(version, **kind)
    pin = locked_flax(file(f"--extra-index-url {ours.url}", "model"))
    assert pin.version == version
    assert pin.sha256 != _sha256(index, "0.1.0")
    assert not [text for text in warnings.said if "held back" in text]


@pytest.mark.parametrize("version", ["0.0.9", "0.1.0"])
def test_the_labs_wheel_directory_wins(locked_flax, file, folder, version):
    name, content = make_wheel("flax", version, {"flax/__init__.py": "OURS = True"})
    write_file(folder / "wheels" / name, content)
    assert locked_flax(file("-f wheels", "flax")).sha256 == hashlib.sha256(content).hexdigest()


def test_a_private_package_that_does_not_fit_is_a_conflict(error, lab, file):
    said = error(requirements=file(f"--extra-index-url {lab(requires=['jax<0.5']).url}", "flax"))
    assert "flax comes only from http://127.0.0.1" in said


def test_a_partial_mirror_hides_nothing(plan, index, lab, file):
    mirror = lab()
    index.add("flax", "0.0.9", {"flax/__init__.py": "OURS = True"}, ["jax"])
    index.add("model", "1.0", requires=["flax>=0.1"])
    assert plan(requirements=file(f"--extra-index-url {mirror.url}", "model")).packages["flax"] == "0.1.0"


@pytest.mark.long
def test_an_index_that_fails_is_an_error(error, lab, file, monkeypatch, folder):
    def said(url, option="--extra-index-url"):
        return error(requirements=file(f"{option} {url}", "flax"))

    locked, by_token, busy, down = lab(login="me:pw"), lab(token="tok"), lab(), lab()
    busy.faults["flax"] = [503] * 9
    down.close()
    assert "401" in said(locked.url.replace(":pw", ":wrong"))
    assert "export PASSWORD=" in said(locked.url.replace(":pw", ":${PASSWORD}"))
    assert "neither an index nor any of these packages" in said(by_token.url.replace("/tok", "/wrong"))
    assert "503" in said(busy.url)
    assert "r.txt names this index" in said(down.url, "--index-url")
    assert "does not exist" in said((folder / "gone").as_uri())
    assert "Cannot" in said(down.url, "--find-links")
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", locked.bare_url)
    assert "401" in error("flax")


def test_a_sites_index_with_a_wrong_token_is_an_error_and_one_that_serves_another_stack_is_not(index, lab, folder):
    index.add("model", "1.0")
    url, site = lab(token="tok").url, SiteFile(folder)
    stacks = f"{{name: {A}, with: [model]}}", f"{{name: {B}, with: [Flax]}}"
    refused = site.write(*stacks, more=f"extra_indexes: [{url.replace('/tok', '/wrong')}]").json("lock", status=2)
    assert all("neither an index" in str(stack["error"]) for stack in refused["stacks"])
    assert not list(folder.glob("site.locks/**/*.toml"))
    site.write(*stacks, more=f"extra_indexes: [{url}]").run("lock")
    assert "flax-0.0.9" in next(folder.glob("site.locks/*/*0.6.1*/pylock.toml")).read_text()


def _answering(index, answer):
    """`answer(name)` gives the status and the body for the last part of a path, or None for the usual ones."""

    class Handler(index.server.RequestHandlerClass):
        def do_GET(self):
            special = answer(self.path.strip("/").rpartition("/")[2])
            return self._send(*special) if special else super().do_GET()

    index.server.RequestHandlerClass = Handler
    return f"--extra-index-url {index.url}"


def test_a_refusal_is_told_from_a_bucket_that_lacks_a_package(plan, error, lab, file):
    def as_a_bucket(name):
        return None if name.startswith("flax") else (200 if name == "simple" else 403, b"")

    assert plan(requirements=file(_answering(lab(), as_a_bucket), "flax")).packages["flax"] == "0.0.9"
    assert "403" in error(requirements=file(_answering(lab(), lambda name: (403, b"")), "flax"))
    assert "403" in error(requirements=file(_answering(lab(), {"flax": (403, b"")}.get), "flax"))
    form = _answering(lab(), lambda name: (200, b'<form><input type="password"></form>'))
    assert "asks for a login" in error(requirements=file(form, "flax"))


@pytest.mark.long
def test_an_index_is_remembered_by_a_stack_and_by_a_venv(index, venv, lab, file, folder, monkeypatch):
    monkeypatch.setenv("PASSWORD", "pw")
    ours, root = lab(login="me:pw"), folder / "root"
    public = api.install(A, requirements=file("flax"), root=root)
    assert not _is_ours(public.prefix)
    # The stack's flax is not the one that this file means.
    venv(A, files=[str(file(f"-i {ours.url.replace(':pw', ':${PASSWORD}')}", "flax"))])
    assert _is_ours(folder / "v")
    url = index.url.replace("/simple", "/files/optax-0.1.0-py3-none-any.whl")
    write_file(folder / "hashed.txt", f"optax @ {url} --hash=sha256:{'0' * 64}")
    with pytest.raises(api.JaxmodError, match="Hash mismatch"):
        venv(A, files=[str(folder / "hashed.txt")])
    assert _is_ours(api.install(A, requirements=folder / "r.txt", root=root).prefix)

    (folder / "r.txt").unlink()
    assert _is_ours(api.install(A, packages=["flax", "optax"], root=root).prefix)
    api.install(B, root=root)
    ours.add("flax", "0.0.10", {"flax/__init__.py": "OURS = True"}, ["jax"])
    venv(B)
    assert _is_ours(folder / "v")
    assert list(folder.glob("v/lib/*/site-packages/flax-0.0.10.dist-info"))


@pytest.mark.long
def test_an_index_that_only_a_variable_named_is_missed(index, venv, lab, folder, monkeypatch):
    root = folder / "root"
    with monkeypatch.context() as shell:
        shell.setenv("PIP_EXTRA_INDEX_URL", lab().url)
        api.install(A, packages=["flax"], root=root)
        api.install(B, root=root)
        venv(B, ["flax"])
    with pytest.raises(api.JaxmodError, match=r"flax 0\.0\.9 is on none of the indexes"):
        api.install(A, packages=["flax", "optax"], root=root)
    with pytest.raises(api.JaxmodError, match=r"'flax!=0\.0\.9'"):
        venv(None, ["flax"])
    assert api.install(A, packages=["flax!=0.0.9"], root=root, dry_run=True).packages["flax"] == "0.1.0"


@pytest.mark.parametrize("line", ["flax @ {url}", "{url}", "./{name}", "flax>=0.1", "flax @ ./{name} ; os_name != 'x'"])
def test_a_hash_is_checked_wherever_it_stands(plan, error, index, file, folder, monkeypatch, line):
    name = "flax-0.1.0-py3-none-any.whl"
    write_file(folder / name, index.files[name])
    monkeypatch.chdir(folder)
    line = line.format(name=name, url=index.url.replace("/simple", f"/files/{name}"))
    assert plan(requirements=file(f"{line} \\", f"  --hash=sha256:{_sha256(index, '0.1.0')}")).packages["flax"]
    assert "has a hash that the requirements list" in error(requirements=file(f"{line} --hash sha256:{'0' * 64}"))


def test_a_hash_that_cannot_be_checked_is_refused(error, file):
    assert "cannot check the hash of flax" in error(requirements=file(f"flax==0.1.0 --hash=sha512:{'0' * 128}"))


@pytest.mark.parametrize("name", ["big.txt", "pyproject.toml", "r.txt"])
def test_a_file_over_the_limit_is_refused(error, file, folder, name):
    file("-r big.txt")
    for large in ("big.txt", "pyproject.toml"):
        write_file(folder / large, "")
        os.truncate(folder / large, MAX_BYTES + 1)
    assert "is over the limit of 4 MiB" in error(requirements=folder / name)


@pytest.mark.long
def test_two_builds_of_a_wheel_are_both_kept_and_carried(index, folder):
    site = SiteFile(folder)
    stacks = [f"{{name: {name}, with: lab}}" for name in (A, B)]
    for number in (1, 2):
        name, content = make_wheel("lab", "1.0", {"lab.py": f"X = {number}"})
        write_file(folder / "built" / name, content)
        site.write(*stacks[:number], more="wheel_folders: [built]")
        site.run("fetch")
    (folder / "built" / name).unlink()
    index.close()
    site.run("apply")
    site.run("gc", "--grace=0")
    (folder / "wheelhouse").rename(folder / "away")
    site.run("apply", "--rebuild", A, "--rebuild", B)
    codes = [next((folder / site.prefix(each)).rglob("lab.py")).read_text() for each in (A, B)]
    assert codes == ["X = 1", "X = 2"]
