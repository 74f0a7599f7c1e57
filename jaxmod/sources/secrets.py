"""The two forms of a URL that a user names: the stored one, which anybody may read, and the real one.

A stored URL keeps its `${VARIABLES}`, and has MASK for each secret that was written out. Only what contacts a server
takes the real one.
"""

from __future__ import annotations

import base64
import hashlib
import io
import json
import os
import re
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from packaging.utils import canonicalize_name

from jaxmod.base.errors import JaxmodError
from jaxmod.base.files import read_text
from jaxmod.sources.urls import MASK, as_url, escaped_login, is_common_word

MAX_BYTES = 4 << 20
"""Of one file. A lock of 300 packages with every hash has about a quarter of that."""
_WRITTEN_URL = re.compile(r"""(?:[a-z][\w+]*://|(?:git\+)?(?=\$\{))[^\s"'<>]+""")
INCLUDE = re.compile(r"(-r|-c|--requirement|--constraint)s?[ \t=]*(.+)")

VARIABLE = re.compile(r"\$\{(\w+)\}")
_URL = re.compile(r"[a-z][\w+]*://\S+")
_PARTS = re.compile(r"([\w+]+://)(?:([^/]*)@)?([^/?]*)([^?]*)(?:\?(.*))?")
_PLAIN_KEYS = (
    "at",
    "branch",
    "dl",
    "download",
    "format",
    "inline",
    "job",
    "path",
    "raw",
    "ref",
    "sha",
    "tag",
    "version",
)
_TOKEN = re.compile(
    r"(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{16}|[a-f\d]{8}(-[a-f\d]{4}){3}-|^gl[a-z]+-[\w-]{20}", re.IGNORECASE
)
_CHECKSUM = re.compile(r"[a-f\d]{40}|[a-f\d]{60}|[a-f\d]{64}")
_SHORTEST_TOKEN = 8

_FIELD_WITH_URL = re.compile(rb"(?m)^(?:Requires-Dist|Project-URL|Home-page|Download-URL): .*://.*")


def limited_text(path: Path, limit: int = MAX_BYTES) -> str:
    if not path.is_file():
        raise JaxmodError(f"There is no file {path}.")
    if path.stat().st_size > limit:
        hint = "Check that it is the right file. A longer list can be split into files that include each other with -r."
        raise JaxmodError(f"{path} is over the limit of {limit >> 20} MiB for a file of requirements.", hint)
    with path.open("rb") as stream:
        return read_text(stream, limit)


def logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Those of a requirements.txt with their numbers, joined where they continue, and without comments."""
    joined, first = "", 0
    for number, line in enumerate([*text.split("\n"), ""], 1):
        first = first or number
        joined += re.sub(r"(^|\s)#.*", "", line).rstrip()
        if joined.endswith("\\"):
            joined = joined[:-1]
            continue
        if joined.strip():
            yield first, " ".join(joined.split())
        joined, first = "", 0


def urls_in(path: Path) -> Iterator[str]:
    """Those in the file and in all that it includes, also if they start with a variable."""
    left, seen = [path], set()
    while left:
        path = left.pop()
        if os.path.realpath(path) in seen:
            continue
        seen.add(os.path.realpath(path))
        for _, line in logical_lines(limited_text(path)):
            include = INCLUDE.fullmatch(line.removeprefix("- "))
            name = include and os.path.expandvars(include[2].strip("'\"")).removeprefix("file://")
            if name and (path.parent / name).is_file():
                left.append(path.parent / name)
            else:
                yield from (url.rstrip(",;") for url in _WRITTEN_URL.findall(line))


def urls_of_project(directory: Path) -> list[str]:
    """The URLs in the files where a project lists its dependencies."""
    paths = (directory / name for name in ("pyproject.toml", "setup.cfg", "setup.py", "requirements.txt"))
    return [url for path in paths if path.is_file() for url in urls_in(path) if "://" in url]


class _Url(NamedTuple):
    vcs: str
    place: str
    within: str
    """The git reference and the fragment."""

    @classmethod
    def of(cls, url: str) -> _Url:
        match = re.fullmatch(r"(git\+)([^/]*//[^/]*[^@#]*)(.*)|([^#]*)(.*)", url, re.DOTALL)
        assert match
        return cls(match[1], match[2], match[3]) if match[1] else cls("", match[4], match[5])

    def at(self, place: str) -> str:
        return self.vcs + place + self.within


def with_urls(text: str, change: Callable[[str], str]) -> str:
    return _URL.sub(lambda match: change(match[0]), text)


def expanded(text: str) -> str:
    """With the value of each variable. A password may hold `/` or `#`, so those in a login are escaped."""

    def value(match: re.Match[str]) -> str:
        if not os.environ.get(match[1]):
            hint = f"Run `export {match[1]}=...` first. jaxmod stores the variable's name, and never its value."
            raise JaxmodError(f"A URL uses the variable {match[1]}, which is not set.", hint)
        return os.environ[match[1]]

    if match := re.fullmatch(r"([\w+]+://)([^/]*)(@.*)", text):
        return match[1] + escaped_login(VARIABLE.sub(value, match[2])) + VARIABLE.sub(value, match[3])
    return VARIABLE.sub(value, text)


def variables_for_uv(urls: Iterable[str]) -> dict[str, str]:
    """The variables that `urls` use. uv expands them itself, but escapes nothing."""
    values = {}
    for url in urls:
        login = re.match(r"[\w+]+://[^/]*@", url)
        for name in filter(os.environ.get, VARIABLE.findall(url)):
            in_login = login and f"${{{name}}}" in login[0]
            values[name] = quote(os.environ[name], safe="%:") if in_login else os.environ[name]
    return values


def _is_open(text: str) -> bool:
    """Whether there is nothing left to hide."""
    return not text or MASK in text or bool(VARIABLE.search(text))


def has_login(url: str) -> bool:
    """Whether a password, or a token in the place of the user, is written out."""
    parts = _PARTS.match(url)
    if not (parts and parts[2]) or url.startswith("file:"):
        return False
    user, _, password = parts[2].partition(":")
    if password in ("", "x-oauth-basic"):
        return not (_is_open(user) or "ssh" in parts[1])
    return not _is_open(password)


def _hidden(secret: str) -> str:
    """Four digits of a hash tell two URLs apart, and are too few to find a token by."""
    return secret if _is_open(secret) else MASK + hashlib.sha256(unquote(secret).encode()).hexdigest()[:4]


def _hidden_setting(setting: str) -> str:
    key, equals, value = setting.partition("=")
    if not value.strip("="):
        return _hidden(setting)
    return setting if key in _PLAIN_KEYS else key + equals + _hidden(value)


def _stored_place(place: str, is_secret: Callable[[str], object]) -> str:
    parts = _PARTS.fullmatch(place)
    if parts is None or place.startswith("file:"):
        return place
    scheme, login, host, path, query = parts.groups()
    login = MASK if has_login(place) else login
    path = "/".join(_hidden(word) if is_secret(unquote(word)) else word for word in path.split("/"))
    if login:
        host = f"{login}@{host}"
    if query:
        path += "?" + "&".join(map(_hidden_setting, query.split("&")))
    return f"{scheme}{host}{path}"


def _stored_index(place: str) -> str:
    return _stored_place(place, lambda word: not is_common_word(word))


def _stored_package(place: str, every_word: bool, tokens: Collection[str]) -> str:
    """The path of a package is what an export must show, so only a word that looks like a token is hidden."""
    name = unquote(place.partition("?")[0].rpartition("/")[2])

    def is_secret(word: str) -> bool:
        if word == name or is_common_word(word):
            return False
        return every_word or word in tokens or bool(_TOKEN.search(word) and not _CHECKSUM.fullmatch(word))

    return _stored_place(place, is_secret)


def _compared(place: str) -> str:
    """uv drops the login and a default port, and changes the quoting and the host's case."""
    parts = _PARTS.fullmatch(place)
    if parts is None:
        return place
    host = re.sub(r":(80|443)$", "", parts[3].lower())
    return unquote(f"{parts[1]}{host}{parts[4].rstrip('/')}?{parts[5] or ''}")


def _fits(written: str, place: str) -> bool:
    """Whether `place` is what `written` gives, for any values of its variables."""
    pattern = ".*".join(map(re.escape, VARIABLE.split(_compared(written))[::2]))
    return bool(re.fullmatch(pattern, _compared(place)))


def _with_name_expanded(url: str) -> tuple[_Url, bool]:
    """A variable in a file's name or a git reference decides what is installed, so its value is stored.

    The flag says whether such a variable gave more of the URL, where a token may be anywhere.
    """
    if url.removeprefix("git+").startswith("${"):
        return _Url.of(expanded(url)), True
    vcs, place, within = _Url.of(url)
    path, mark, query = place.partition("?")
    directory, slash, name = path.rpartition("/")
    name = expanded(name)
    return _Url(vcs, directory + slash + name + mark + query, expanded(within)), "/" in name


class Secrets:
    """The URLs of one request, as they were written. `files` are read again for a secret that it was not given."""

    def __init__(self, files: Iterable[str] = ()) -> None:
        self.files = list(files)
        self._written: dict[str, str] = {}
        """By the stored form."""

    def _note(self, stored: str, written: str) -> str:
        if MASK not in written:
            self._written[stored] = written
        return stored

    def index(self, written: str) -> str:
        """The stored form of an index, or of a page of wheels."""
        return self._note(_stored_index(written), written)

    def package(self, written: str, tokens: Collection[str] = ()) -> str:
        """The stored form of a package's URL."""
        url, every_word = _with_name_expanded(written)
        return url.at(self._note(_stored_package(url.place, every_word, tokens), url.place))

    def learn(self, urls: Iterable[str]) -> None:
        """Take note of the URLs in a file, among which may be those of packages."""
        for url in urls:
            with suppress(JaxmodError):
                self.package(url)

    def stored(self, url: str, tokens: Collection[str] = ()) -> str:
        """For a package's URL as uv gives it, or as an earlier release stored it."""
        if url.startswith(("file:", "git+file:")):
            return url
        parts = _Url.of(re.sub(r"\$%7B(\w+)%7D", r"${\1}", url))
        if parts.place in self._written:
            return url
        for stored, written in self._written.items():
            if _fits(written, parts.place):
                return parts.at(stored)
        return self.package(parts.at(parts.place), tokens)

    def of_dependency(self, url: str) -> str:
        """uv also expands the variables in a package's own requirements, and does not say which."""
        values = (value for name, value in os.environ.items() if name not in ("USER", "LOGNAME"))
        return self.stored(url, {value for value in values if len(value) >= _SHORTEST_TOKEN})

    def knows(self, url: str) -> bool:
        place = _Url.of(url).place
        if MASK in place and place not in self._written:
            self._read_files()
        return MASK not in place or place in self._written

    def _read_files(self) -> None:
        for file in self.files:
            with suppress(JaxmodError, OSError):
                urls = list(urls_in(Path(file)))
                self.learn(urls)
                for url in urls:
                    self.index(as_url(url))

    def real(self, url: str) -> str:
        """For a stored URL."""
        if not self.knows(url):
            where = f", and cannot find it in {' or '.join(self.files)}" if self.files else ""
            hint = "Give the requirement again, with -r or --with. A secret that is written as ${NAME} is remembered."
            raise JaxmodError(f"jaxmod did not store the hidden part of {url}{where}.", hint)
        parts = _Url.of(url)
        return parts.at(expanded(self._written.setdefault(parts.place, parts.place)))


# Taking the secrets out of a package's metadata. A build copies the URLs of a project's dependencies into it.


def _clean_metadata(content: bytes, secrets: Secrets) -> bytes:
    def clean(line: re.Match[bytes]) -> bytes:
        return with_urls(line[0].decode("latin-1"), secrets.stored).encode("latin-1")

    return _FIELD_WITH_URL.sub(clean, content)


def _clean_origin(content: bytes, secrets: Secrets) -> bytes:
    origin = json.loads(content)
    url = secrets.stored(origin["url"])
    return content if url == origin["url"] else json.dumps({**origin, "url": url}).encode()


def _recording(record: bytes, path: str, content: bytes) -> bytes:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
    row = f"{path},sha256={digest},{len(content)}".encode()
    return re.sub(rb"(?m)^" + re.escape(path.encode()) + rb",[^\r\n]*", lambda old: row, record)


def clean_wheel(wheel: Path, secrets: Secrets) -> bytes | None:
    """The wheel with its URLs in their stored form, or None if they are so already."""
    with zipfile.ZipFile(wheel) as archive:
        path = next(filter(re.compile(r"[^/]+\.dist-info/METADATA$").match, archive.namelist()), None)
        if path is None or (metadata := _clean_metadata(archive.read(path), secrets)) == archive.read(path):
            return None
        record = path.replace("/METADATA", "/RECORD")
        changed = {path: metadata, record: _recording(archive.read(record), path, metadata)}
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as copy:
            for member in archive.infolist():
                copy.writestr(member, changed.get(member.filename) or archive.read(member))
    return packed.getvalue()


def clean_installed(
    site_packages: Path, names: Collection[str], secrets: Secrets, write: Callable[[Path, bytes], object]
) -> None:
    """Likewise for these installed packages."""
    for info in site_packages.glob("*.dist-info"):
        if canonicalize_name(info.name.partition("-")[0]) not in names:
            continue
        for path, clean in ((info / "METADATA", _clean_metadata), (info / "direct_url.json", _clean_origin)):
            if path.exists() and (cleaned := clean(path.read_bytes(), secrets)) != path.read_bytes():
                write(path, cleaned)
                write(info / "RECORD", _recording((info / "RECORD").read_bytes(), f"{info.name}/{path.name}", cleaned))
