"""What a project's owner keeps from other users stays out of a stack."""

import hashlib

import pytest

from jaxmod import api
from jaxmod.base.errors import Refusal
from jaxmod.base.files import sha256_of, write_file
from jaxmod.requirements.source import SourceFiles, check_nothing_private, has_digest, ignored_but_built
from support.index import make_wheel
from support.projects import commit, project


@pytest.fixture
def check(folder):
    """Checks a wheel of `app` that holds this text."""
    project(folder / "app", "app")

    def of(text):
        name, content = make_wheel("app", "1.0", {"app/renamed": text})
        write_file(folder / name, content)
        check_nothing_private(folder / "app", folder / name)

    return of


@pytest.mark.parametrize(("path", "closed"), [("app/key", "app/key"), ("app/d/key", "app/d"), ("away/key", "away")])
def test_a_wheel_may_not_hold_a_private_file(check, folder, path, closed):
    write_file(folder / path, "the key")
    (folder / "app/link").symlink_to(folder / "away")
    check("the key")
    (folder / closed).chmod((folder / closed).stat().st_mode & 0o770)
    check("some code")
    with pytest.raises(Refusal, match="/key into the package"):
        check("the key")


def test_under_a_strict_umask_only_credentials_are_private(check, folder):
    write_file(folder / "app/.env", "KEY=1")
    for path in (folder / "app", *(folder / "app").iterdir()):
        path.chmod(path.stat().st_mode & 0o700)
    check("VALUE = 1")
    with pytest.raises(Refusal):
        check("KEY=1")


def test_credentials_in_a_closed_home_are_private_unless_they_are_committed(check, folder):
    write_file(folder / "app/.env", "KEY=1")
    folder.chmod(0o700)
    with pytest.raises(Refusal):
        check("KEY=1")
    commit(folder / "app")
    check("KEY=1")


def test_git_ignores_files_below_the_top_too_and_an_earlier_lock_holds(folder):
    app = project(folder / "models/app", "app")
    write_file(app / "token.txt", "x")
    write_file(folder / ".gitignore", "token.txt")
    hashes = (f"{file.name}\0{sha256_of(file)}\0" for file in sorted(app.iterdir()))
    earlier = hashlib.sha256("".join(hashes).encode()).hexdigest()
    commit(folder)
    assert sorted(path.name for path in SourceFiles(app).files) == ["backend.py", "code.txt", "pyproject.toml"]
    assert has_digest(app, earlier)
    assert ignored_but_built(app, earlier) == [app / "token.txt"]


def test_a_project_that_a_checkout_ignores_whole_keeps_its_files(folder):
    write_file(folder / ".gitignore", "vendor/")
    commit(folder)
    assert len(SourceFiles(project(folder / "vendor/app", "app")).files) == 3


@pytest.mark.long
def test_a_stack_is_refused_until_its_owner_opens_the_file(index, folder):
    project(folder / "app", "app")
    (folder / "app/code.txt").chmod(0o600)
    options = {"packages": [str(folder / "app")], "build": ["app"], "root": folder / "root"}
    with pytest.raises(Refusal, match=r"code\.txt into the package"):
        api.install("jax/0.6.2-cpu", **options)
    assert not list(folder.glob("root/wheels/app*"))
    (folder / "app/code.txt").chmod(0o644)
    assert api.install("jax/0.6.2-cpu", **options).packages["app"] == "1.0"
