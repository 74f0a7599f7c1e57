"""A build of a directory sees what pip's would, apart from secrets, and any edit to that is noticed."""

import hashlib
import subprocess
import sys
import zipfile

import pytest

from jaxmod.base.files import sha256_of, write_file
from jaxmod.requirements.source import SourceFiles, copy_project, digest_of, has_digest
from support.projects import commit

PYPROJECT = '[build-system]\nrequires = {}\nbuild-backend = "{}"\n[project]\nname = "my-app"\n{}\n'
SETUPTOOLS = PYPROJECT.format(["setuptools"], "setuptools.build_meta", 'version = "1"\ndescription = "On data"')
SCM = PYPROJECT.format(["setuptools", "setuptools-scm"], "setuptools.build_meta", 'dynamic = ["version"]')


def git(directory, *words):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *words]
    return subprocess.run(command, cwd=directory, check=True, capture_output=True, text=True).stdout


def checkout(top, tracked, ignored=(), inside="."):
    """Returns the project. A text that starts with `-> ` makes a link."""
    project = top / inside
    for name, text in {"pyproject.toml": SETUPTOOLS, "my_app/__init__.py": "", **tracked, **dict(ignored)}.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        if text.startswith("-> "):
            (project / name).symlink_to(text[3:])
        else:
            write_file(project / name, text)
    write_file(top / ".gitignore", "".join(f"**/{name.removeprefix('../')}\n" for name in ignored))
    commit(top)
    return project


def seen(project, folder):
    copy = copy_project(SourceFiles(project), folder / "mirror")
    return copy, sorted(str(file.relative_to(copy)) for file in copy.rglob("*") if ".git" not in str(file))


def test_generated_files_count_and_what_lies_beside_the_packages_does_not(folder):
    counted = ["my_app/a_pb2.py", "my_app/tables/t.npy", "protos/__init__.py", "ns/b_pb2.py", "assets/vocabulary.txt"]
    others = ["data/train.npy", "notes.py", "tests/out.log", "my_app/__pycache__/a.pyc", "my_app/.DS_Store"]
    settings = '[tool.setuptools]\ndata-files = {share = ["assets/*.txt"]}\npackage-data = {my_app = ["data/*"]}'
    tracked = {"pyproject.toml": SETUPTOOLS + settings, "ns/a.py": "", "tests/__init__.py": ""}
    project = checkout(folder / "p", tracked, dict.fromkeys(counted + others, "1"))
    source = SourceFiles(project)
    assert (source.ignored, source.left_out) == ({project / name for name in counted}, {})
    for name in counted + others:
        before = digest_of(project)
        write_file(project / name, "2")
        assert has_digest(project, before) == (name in others), name


def test_an_ignored_file_that_is_kept_from_a_package_is_named(folder):
    secrets = {
        "my_app/.env": "A=1",
        "my_app/wandb_api_key.txt": "x",
        "my_app/local.py": 'HF_TOKEN = "hf_0123456789abcdef"',
        "my_app/db.yaml": "url: postgres://me:word@host/db",
        "my_app/closed.json": "{}",
        "my_app/kernel.cpython-311-x86_64-linux-gnu.so": "",
        "my_app/weights.bin": "",
    }
    project = checkout(folder / "p", {}, {**secrets, "my_app/tokenizer.json": '{"unk_token": "[UNK]"}'})
    (project / "my_app/closed.json").chmod(0o600)
    with (project / "my_app/weights.bin").open("wb") as stream:
        stream.truncate(1 << 30)
    assert set(SourceFiles(project).left_out) == {project / name for name in secrets}
    assert seen(project, folder)[1] == ["my_app", "my_app/__init__.py", "my_app/tokenizer.json", "pyproject.toml"]


def test_a_link_to_code_is_followed_and_one_to_data_is_not(folder):
    write_file(folder / "scratch/train.npy", "1")
    links = {"my_app/common": "-> ../../common", "../common/up": "-> ..", "data": f"-> {folder}/scratch"}
    project = checkout(folder / "p", {"../common/a.py": "1", **links}, {"../common/.env": "A=1"}, "model")
    before = digest_of(project)
    write_file(folder / "scratch/train.npy", "2")
    assert has_digest(project, before)
    copy, _ = seen(project, folder)
    write_file(folder / "p/common/a.py", "2")
    assert not has_digest(project, before)
    assert (copy / "my_app/common/a.py").read_text() == "1"
    assert not (copy / "my_app/common/.env").exists()


def test_the_copy_is_as_clean_or_as_dirty_as_the_checkout(folder):
    tracked = {"pyproject.toml": SCM + 'readme = "../README.md"', "../README.md": "Read me", "../other.txt": "1"}
    project = checkout(folder / "p", {**tracked, "my_app/link.txt": "-> ../../other.txt"}, inside="model")
    git(project, "tag", "v1.2")
    copy, _ = seen(project, folder / "clean")
    assert git(copy, "describe", "--tags", "--dirty") == "v1.2\n"
    assert (copy / "../README.md").read_text() == "Read me"
    write_file(folder / "p/other.txt", "2")
    assert git(seen(project, folder / "dirty")[0], "describe", "--tags", "--dirty") == "v1.2-dirty\n"


def test_a_version_from_git_follows_a_new_tag_and_no_file_that_builds_write(folder):
    project = checkout(folder / "p", {"pyproject.toml": SCM}, {"my_app/_version.py": "1"})
    before = digest_of(project)
    (project / "my_app/_version.py").unlink()
    git(project, "commit", "--allow-empty", "-m", "The site's lock")
    assert has_digest(project, before)
    git(project, "tag", "v2")
    assert not has_digest(project, before)


def test_a_submodule_that_was_never_fetched_is_empty(folder):
    project = checkout(folder / "p", {})
    (project / "extern").mkdir()
    git(project, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},extern")
    assert seen(project, folder)[1] == ["my_app", "my_app/__init__.py", "pyproject.toml"]


def test_the_lock_of_an_earlier_release_holds_until_an_edit(folder):
    project = checkout(folder / "p", {"my_app/link": "-> .."}, {"my_app/a_pb2.py": ""})
    contents = {name: sha256_of(project / name) for name in (".gitignore", "my_app/__init__.py", "pyproject.toml")}
    lines = (f"{name}\0{content}\0" for name, content in sorted({**contents, "my_app/link": ".."}.items()))
    earlier = hashlib.sha256("".join(lines).encode()).hexdigest()
    assert has_digest(project, earlier)
    write_file(project / "my_app/__init__.py", "edited")
    assert not has_digest(project, earlier)


def backend(requires, name, settings="", version='version = "1"'):
    return {"pyproject.toml": PYPROJECT.format(requires.split(), name, f'{version}\ndescription = "x"') + settings}


FROM_GIT = 'dynamic = ["version"]'
FIND = '[tool.setuptools]\npackages.find.include = ["my_app*"]\npackage-data.my_app = ["tables/*"]\n'
BACKENDS = {
    "setuptools": backend("setuptools", "setuptools.build_meta", FIND),
    "hatchling": backend("hatchling", "hatchling.build", '[tool.hatch.build]\nartifacts = ["*_pb2.py"]'),
    "flit": backend("flit-core", "flit_core.buildapi"),
    "poetry": backend(
        "poetry-core",
        "poetry.core.masonry.api",
        '[tool.poetry]\ninclude = [{path = "assets/*.txt", format = "wheel"}]',
    ),
    "setuptools-scm": backend(
        "setuptools setuptools-scm",
        "setuptools.build_meta",
        FIND + '[tool.setuptools_scm]\nsearch_parent_directories = true\nversion_file = "my_app/_version.py"',
        FROM_GIT,
    ),
    "hatch-vcs": backend(
        "hatchling hatch-vcs",
        "hatchling.build",
        '[tool.hatch.version]\nsource = "vcs"\nraw-options.search_parent_directories = true',
        FROM_GIT,
    ),
    "versioneer": {
        **backend(
            "setuptools versioneer[toml]",
            "setuptools.build_meta",
            FIND + '[tool.versioneer]\nVCS = "git"\nstyle = "pep440"\ntag_prefix = "v"\n'
            'versionfile_source = "my_app/_version.py"\nversionfile_build = "my_app/_version.py"',
            FROM_GIT,
        ),
        "setup.py": "import setuptools, versioneer as v\nsetuptools.setup(version=v.get_version())",
    },
}


@pytest.fixture(scope="module")
def pip(tmp_path_factory):
    venv = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    return venv / "bin/pip"


@pytest.mark.slow
@pytest.mark.parametrize("inside", [".", "model"])
@pytest.mark.parametrize("name", BACKENDS)
def test_pip_builds_the_same_wheel_from_the_copy(pip, folder, name, inside):
    """With the real backends, from the package index."""
    tracked = {**BACKENDS[name], "my_app/tracked.json": "{}", "shared/__init__.py": "", "../top.txt": ""}
    # With pip too, setuptools fails on a linked directory that git tracks.
    if name != "setuptools-scm":
        tracked["my_app/common"] = "-> ../shared"
    ignored = ["my_app/a_pb2.py", "my_app/tables/t.npy", "my_app/run.log", "assets/v.txt", "data/train.npy"]
    project = checkout(folder / "p", tracked, dict.fromkeys(ignored, "1"), inside)
    git(project, "tag", "v1.2")
    git(project, "commit", "--allow-empty", "-m", "Later")
    wheels = []
    for place, out in ((seen(project, folder)[0], folder / "ours"), (project, folder / "pips")):
        subprocess.run([pip, "wheel", "-q", "--no-deps", "-w", out, place], check=True)
        (wheel,) = out.iterdir()
        with zipfile.ZipFile(wheel) as archive:
            wheels.append((wheel.name, sorted(archive.namelist())))
    assert wheels[0] == wheels[1]
    assert ("-1.2" in wheels[0][0] or "-1.3.dev" in wheels[0][0]) == ("dynamic" in tracked["pyproject.toml"])
