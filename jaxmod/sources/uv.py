"""All that jaxmod knows of uv: its options, the wording of its errors, and the layout of its cache and venvs.

The wording and the layout are no interface of uv's, which is why pyproject.toml allows only one series of it.
"""

from __future__ import annotations

import base64
import errno
import fcntl
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from packaging.utils import canonicalize_name
from uv import find_uv_bin

from jaxmod.errors import JaxmodError
from jaxmod.process import HOUR, run, without
from jaxmod.sources.urls import redact, with_escaped_login

# These say how to reach an index, not what to take from it.
_CONNECTION_SETTINGS = (
    "UV_CREDENTIALS_DIR",
    "UV_HTTP_",
    "UV_INSECURE_HOST",
    "UV_NATIVE_TLS",
    "UV_OFFLINE",
    "UV_SYSTEM_CERTS",
)
_INDEX_SETTINGS = ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_INDEX", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS")
_GLIBC_MINORS = (17, 28, *range(31, 41))
NEWEST_GLIBC = (2, _GLIBC_MINORS[-1])

ACTIVATION_SCRIPTS = (
    *(f"activate{ending}" for ending in ("", ".bat", ".csh", ".fish", ".nu", ".ps1", ".xsh", "_this.py")),
    "deactivate.bat",
    "pydoc.bat",
)
"""What `uv venv` puts into bin/ beside the links to Python."""
VENV_MARKERS = ("CACHEDIR.TAG", ".gitignore", ".lock")
"""What uv leaves at the top of a venv. The first makes backups skip the directory."""


class UvFailed(JaxmodError):
    """`message` is what uv said, on one line and without secrets."""

    def __init__(self, stderr: str) -> None:
        lines = []
        for line in redact(stderr).splitlines():
            text = line.strip(" ×╰├─▶│").removeprefix("error: ")  # noqa: RUF001
            if text and not line.startswith("warning:"):
                lines.append(text)
        super().__init__(" ".join(lines) or "uv failed")
        self.root_cause = (lines or [self.message])[-1].removeprefix("Caused by: ").removeprefix("cause: ")

    @property
    def conflict(self) -> str:
        """Why no set of packages meets the requirements; empty if uv failed for another reason."""
        if "No solution found" not in self.message:
            return ""
        return self.message.partition(":")[2].strip().removeprefix("cause: ") or self.message


def _environ(user_settings: bool) -> dict[str, str]:
    environ = without(os.environ, "PYTHON", "VIRTUAL_ENV", "CONDA_PREFIX")
    if not user_settings:
        connection = {name: value for name, value in environ.items() if name.startswith(_CONNECTION_SETTINGS)}
        return without(environ, "UV_") | connection
    for name in environ.keys() & _INDEX_SETTINGS:
        environ[name] = re.sub(r"https?://[^\s,]+", lambda match: with_escaped_login(match[0]), environ[name])
    return environ


def run_uv(
    arguments: Sequence[str | Path],
    cache: Path | None,
    *,
    stdin: str = "",
    environ: Mapping[str, str] | None = None,
    user_settings: bool = False,
    umask: int = 0o022,
    downloads_python: bool = False,
) -> subprocess.CompletedProcess[str]:
    """Run uv and return what it printed. With no `cache` it keeps none, and a `umask` of -1 is the user's own.

    The user's uv settings are left out, so that the same request gives the same stack.
    """
    options = ["--color=never", "--no-progress"]
    if not downloads_python:
        options.append("--no-python-downloads")
    options.append("--no-cache" if cache is None else f"--cache-dir={cache}")
    if not user_settings:
        options.append("--no-config")
    done = run(
        [find_uv_bin(), *options, *arguments],
        4 * HOUR,
        stdin=stdin,
        environ={**_environ(user_settings), "UV_NO_WRAP": "1", **(environ or {})},
        cwd="/",
        umask=umask,
        # uv inherits the tree's lock, so that if jaxmod is killed, the next run waits for uv to end.
        pass_files=True,
    )
    for code in (errno.ENOSPC, errno.EDQUOT):
        if done.returncode and (f"os error {code})" in done.stderr or f"[Errno {code}]" in done.stderr):
            raise OSError(code, os.strerror(code), cache and str(cache.parent))
    return done


def _output_of(done: subprocess.CompletedProcess[str]) -> str:
    if done.returncode:
        raise UvFailed(done.stderr)
    return done.stdout


def index_settings(user_settings: bool) -> dict[str, list[str]]:
    """The indexes that uv would use, by the names of pip's options."""
    arguments = ["pip", "compile", "-", "--offline", "--emit-index-url", "--emit-find-links", "--no-header"]
    done = run_uv([*arguments, "--python", sys.executable], None, user_settings=user_settings)
    if done.returncode:
        raise JaxmodError(f"uv's configuration cannot be used: {redact(done.stderr).strip()}")
    settings: dict[str, list[str]] = {}
    for option, value in re.findall(r"^--([\w-]+) (.+)$", done.stdout, re.MULTILINE):
        settings.setdefault(option, []).append(value)
    return settings


def named_logins() -> dict[str, tuple[str, str]]:
    """The user and password that UV_INDEX_<NAME>_USERNAME and _PASSWORD give, by the URL of the index of that name."""
    if not any(re.fullmatch(r"UV_INDEX_\w+_(USERNAME|PASSWORD)", variable) for variable in os.environ):
        return {}
    settings = _output_of(run_uv(["pip", "compile", "-", "--show-settings"], None, user_settings=True))
    logins = {}
    for name, url in re.findall(r'IndexName\(\s*"([^"]+)".*?given: Some\(\s*"([^"]+)"', settings, re.DOTALL):
        variable = "UV_INDEX_" + re.sub(r"[^A-Z0-9]", "_", name.upper())
        login = (os.environ.get(f"{variable}_USERNAME", ""), os.environ.get(f"{variable}_PASSWORD", ""))
        if any(login):
            logins[url.rstrip("/")] = login
    return logins


def stored_login(url: str) -> tuple[str, str] | None:
    """The user and password that `uv auth login` stored for a URL."""
    arguments = ["auth", "helper", "--protocol=bazel", "get"]
    answer = _output_of(run_uv(arguments, None, stdin=json.dumps({"uri": url}), user_settings=True))
    for header in json.loads(answer)["headers"].get("Authorization", []):
        if header.startswith("Basic "):
            user, _, password = base64.b64decode(header.removeprefix("Basic ")).decode().partition(":")
            return user, password
    return None


def platform_option(arch: str, glibc: Sequence[int]) -> str:
    """The nearest platform that uv knows. The caller must check the tags of the wheels that it gets."""
    # uv knows no glibc between 2.17 and 2.28, and JAX's wheels ask for 2.27.
    minor = 28 if glibc[1] == 27 else glibc[1]
    nearest = max((known for known in _GLIBC_MINORS if known <= minor), default=_GLIBC_MINORS[0])
    return f"--python-platform={arch}-manylinux_2_{nearest}"


def index_options(environ: Mapping[str, str]) -> list[str]:
    """Wheels only, from the first index that has a version which fits. `environ` is `Sources.uv_environ`."""
    if "UV_DEFAULT_INDEX" in environ:
        return ["--only-binary=:all:", "--index-strategy=unsafe-first-match"]
    return ["--only-binary=:all:", "--no-index"]


def blocked_for_lack_of_dates(output: str) -> set[str]:
    """The packages that uv found no upload date for, and then named in its failure."""
    undated = re.findall(r"^warning: `?([\w.]+)-\S+ is missing an upload date", output, re.MULTILINE)
    failure = " ".join(line for line in output.splitlines() if not line.startswith("warning:"))
    return set(map(str, map(canonicalize_name, undated))) & set(re.findall(r"[a-z0-9][a-z0-9-]*", failure))


class Resolver:
    """Resolves requirements to wheels that were published by a cut-off date."""

    def __init__(self, cutoff: str, options: Sequence[str], environ: Mapping[str, str], cache: Path | None) -> None:
        self._options = [*options, *index_options(environ), f"--exclude-newer={cutoff}T23:59:59Z"]
        self._environ, self._cache = environ, cache
        self.undated: set[str] = set()
        """The packages to which the cut-off could not be applied, since their index gives no upload dates."""

    def resolve(
        self,
        requirements: Iterable[str],
        constraints: Iterable[str],
        any_date: Collection[str] = (),
        provided: Iterable[str] = (),
    ) -> str:
        """The text of a pylock.toml. `any_date` may be newer than the cut-off, and `provided` are left out."""
        wanted = "\n".join(requirements)
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "constraints").write_text("\n".join([*constraints, ""]))
            Path(scratch, "provided").write_text("\n".join([*provided, ""]))
            command = ["pip", "compile", "-", "--format=pylock.toml", "--no-header", *self._options]
            command += [f"--constraints={scratch}/constraints", f"--excludes={scratch}/provided"]
            while True:
                exempt = self.undated.union(any_date)
                exemptions = [f"--exclude-newer-package={name}=false" for name in sorted(exempt)]
                cache = self._cache or Path(scratch, "cache")
                done = run_uv([*command, *exemptions], cache, stdin=wanted, environ=self._environ)
                newly_undated = blocked_for_lack_of_dates(done.stderr) - exempt
                if not done.returncode or not newly_undated:
                    return _output_of(done)
                self.undated |= newly_undated


def make_venv(
    folder: Path, python: str, environ: Mapping[str, str], options: Sequence[str] = (), umask: int = 0o022
) -> None:
    arguments = ["venv", "--no-project", "--offline", f"--python={python}", *options, str(folder)]
    _output_of(run_uv(arguments, None, environ=environ, umask=umask))


def install_into(
    venv: Path,
    requirements: Iterable[str],
    options: Sequence[str],
    environ: Mapping[str, str],
    cache: Path | None,
    umask: int = 0o022,
) -> None:
    """Install exactly `requirements`, and nothing that they need."""
    arguments = ["pip", "install", f"--python={venv}/bin/python", "--no-deps", *options, "--requirements=-"]
    _output_of(run_uv(arguments, cache, stdin="\n".join(requirements), environ=environ, umask=umask))


def python_downloads() -> dict[str, str]:
    """The newest release of each CPython series that uv can install here, by the name of its directory."""
    arguments = ["python", "list", "--only-downloads", "--output-format=json", "cpython"]
    listed = json.loads(_output_of(run_uv(arguments, None, user_settings=True, downloads_python=True)))
    plain = (row for row in listed if row["variant"] == "default" and re.fullmatch(r"[\d.]+", row["version"]))
    return {row["key"]: row["version"] for row in plain}


def install_python(name: str, directory: Path, environ: Mapping[str, str]) -> None:
    """With the user's own settings, among which are the mirror and whether downloads are allowed at all."""
    arguments = ["python", "install", f"--install-dir={directory}", "--no-bin", "--compile-bytecode", name]
    try:
        _output_of(run_uv(arguments, None, environ=environ, user_settings=True, umask=-1, downloads_python=True))
    finally:
        # uv makes this file writable by all.
        (directory / ".lock").unlink(missing_ok=True)


def venv_prompt(folder: Path) -> str:
    """The prompt that uv was given for a venv; empty if uv did not make it."""
    try:
        settings = (folder / "pyvenv.cfg").read_text(errors="replace")
    except OSError:
        return ""
    match = re.search(r"^uv = .*^prompt = (\S+)$", settings, re.MULTILINE | re.DOTALL)
    return match[1] if match else ""


class Cache:
    """A cache directory, in which uv keeps each wheel unpacked.

    archive-vN/ID/ holds the files. wheels-vN/SOURCE/.../NAME/VERSION-TAGS is a link to that directory, with a note
    in a .rev file beside it. SOURCE is `url` for a wheel that was installed from a file, as all of jaxmod's are.
    """

    def __init__(self, path: Path) -> None:
        self.path = path

    def _glob(self, pattern: str) -> list[Path]:
        """Only the tree's owner can look into the cache. To others, who may make plans, it is empty."""
        if not os.access(self.path, os.R_OK | os.X_OK):
            return []
        return sorted(self.path.glob(pattern))

    def first_used(self) -> float | None:
        try:
            return (self.path / "CACHEDIR.TAG").stat().st_mtime
        except OSError:
            return None

    def can_lock(self) -> bool:
        """uv cannot use a cache where flock is refused, as on some Lustre mounts."""
        descriptor = os.open(self.path / ".lock", os.O_RDONLY | os.O_CREAT, 0o600)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except OSError:
            return False
        finally:
            os.close(descriptor)
        return True

    def _links(self, filename: str) -> list[Path]:
        name, _, version_and_tags = filename.removesuffix(".whl").partition("-")
        return self._glob(f"wheels-v*/url/*/{canonicalize_name(name)}/{version_and_tags}")

    def unpacked(self, filename: str) -> list[Path]:
        """The directories that uv would take a wheel's files from."""
        return [link for link in self._links(filename) if link.is_dir()]

    def _forget(self, link: Path) -> None:
        link.with_name(f"{link.name}.rev").unlink(missing_ok=True)
        link.unlink()

    def forget(self, filenames: Iterable[str]) -> None:
        """Have uv unpack these wheels again."""
        for filename in filenames:
            for link in self._links(filename):
                if link.is_symlink():
                    self._forget(link)

    def forget_deleted(self) -> None:
        """uv keeps its note of a wheel whose unpacked files were deleted, and then fails on that wheel for good."""
        for link in self._glob("wheels-v*/url/*/*/*"):
            if link.is_symlink() and not link.exists():
                self._forget(link)

    def archives(self) -> Iterator[Path]:
        """The directories of unpacked wheels, but for those that somebody's own uv took from an index."""
        from_indexes = set()
        for pattern in ("wheels-v*/pypi/*/*", "wheels-v*/index/*/*/*"):
            from_indexes |= {os.path.realpath(link) for link in self._glob(pattern)}
        for path in self._glob("archive-v*/*"):
            if path.is_dir() and not path.is_symlink() and os.path.realpath(path) not in from_indexes:
                yield path

    def half_unpacked(self) -> list[Path]:
        """What a killed uv left."""
        paths = self._glob(".tmp??????")
        return [path for path in paths if path.is_dir() and not path.is_symlink()]
