"""The indexes, proxy and certificates that pip and uv are set up to use, and the places that requirements name."""

from __future__ import annotations

import configparser
import os
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from jaxmod.base.errors import JaxmodError
from jaxmod.sources.secrets import Secrets
from jaxmod.sources.urls import as_url, local_path, masked, public_url, secret_words, with_escaped_login, with_login
from jaxmod.sources.uv import index_settings, may_be_configured, named_logins, public_index, stored_login

KEY = "sources"
TO_FORGET = "If no package comes from there, take it out of the file, and give the file with -r again."
_JAX_S_PAGES = re.compile(r"https?://storage\.googleapis\.com/(jax|libtpu)-[\w-]*(releases|wheels)(/.*)?")


def is_a_page_of_jax(url: str) -> bool:
    """Many projects name these, and a cluster may not reach them. The catalog knows which wheels are there."""
    return bool(_JAX_S_PAGES.fullmatch(url))


@dataclass(frozen=True)
class Sources:
    """URLs may hold credentials, so they stay out of `repr`, and pass through `redact` before they are shown."""

    index: str | None = field(repr=False)
    extra_indexes: tuple[str, ...] = field(default=(), repr=False)
    wheel_folders: tuple[str, ...] = field(default=(), repr=False)
    """Directories, or pages of links, as for pip's --find-links."""
    proxy: str | None = field(default=None, repr=False)
    certificates: str | None = None
    client_certificate: str | None = None
    trusted_hosts: tuple[str, ...] = ()
    optional: frozenset[str] = field(default=frozenset(), repr=False)
    """The places that only pip's configuration names. pip carries on if one is down."""
    named_in: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The file of requirements that names a place."""
    index_of: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The one index that a package may come from."""
    explicit: frozenset[str] = field(default=frozenset(), repr=False)
    """The extra indexes that serve only the packages which `index_of` gives them."""
    asked_by_site: tuple[str, ...] = ()
    """What the stacks of a site ask for. An index that has one of these is alive, even if it has no front page."""
    secrets: Secrets = field(default_factory=Secrets, repr=False, compare=False)
    """For the packages that are named by their URL."""
    answers: dict[str, bool] = field(default_factory=dict, repr=False, compare=False)
    """Whether each optional place answered, once it has been asked."""
    sound: set[str] = field(default_factory=set, repr=False, compare=False)
    """The indexes that were found to need no relay."""

    @property
    def indexes(self) -> tuple[str, ...]:
        """In the order in which uv asks them."""
        return (*self.extra_indexes, self.index) if self.index else ()

    def serves(self, place: str, name: str) -> bool:
        return place == self.index_of[name] if name in self.index_of else place not in self.explicit

    def stored_url(self, url: str) -> str:
        """A wheel's URL without this machine's secrets."""
        if url.startswith("file:"):
            return url
        secrets: set[str] = set()
        for place in (*self.indexes, *self.wheel_folders):
            secrets |= secret_words(place)
        return masked(url, secrets)

    def with_logins(self) -> Sources:
        """Put the logins that uv has stored into the URLs, so that jaxmod's own downloads use them too."""
        named = named_logins()

        def logged_in(url: str) -> str:
            if not url.startswith("http") or urlsplit(url).password is not None:
                return url
            login = named.get(public_url(url).rstrip("/")) or stored_login(url)
            return with_login(url, *login) if login else url

        places = {url: logged_in(url) for url in (*self.indexes, *self.extra_indexes, *self.wheel_folders)}
        return replace(
            self,
            index=self.index and places[self.index],
            extra_indexes=tuple(places[url] for url in self.extra_indexes),
            wheel_folders=tuple(places[url] for url in self.wheel_folders),
            optional=frozenset(places[url] for url in self.optional if url in places),
            named_in={places[url]: file for url, file in self.named_in.items()},
            index_of={name: places[url] for name, url in self.index_of.items()},
            explicit=frozenset(places[url] for url in self.explicit),
        )

    def uv_environ(self) -> dict[str, str]:
        """These settings for uv. On its command line, other users could read the credentials."""
        extras = [url for url in self.extra_indexes if url not in self.explicit]
        settings = {
            "UV_DEFAULT_INDEX": self.index,
            "UV_INDEX": " ".join(extras) if self.index else None,
            "UV_FIND_LINKS": ",".join(as_url(directory) for directory in self.wheel_folders),
            "UV_INSECURE_HOST": " ".join(self.trusted_hosts),
            "SSL_CERT_FILE": self.certificates,
            "SSL_CLIENT_CERT": self.client_certificate,
            "HTTP_PROXY": self.proxy,
            "HTTPS_PROXY": self.proxy,
        }
        # uv would trust only the authorities that it brings, and a site's own is not among them.
        if not self.certificates and system_certificates():
            settings["UV_SYSTEM_CERTS"] = "true"
        return {key: value for key, value in settings.items() if value}


def system_certificates() -> str | None:
    """The file or directory of the authorities that this machine trusts. A Python from conda knows only its own."""
    places = (os.environ.get("SSL_CERT_DIR"), "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt")
    others = ("/etc/ssl/ca-bundle.pem", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem")
    return next((place for place in (*places, *others) if place and os.path.exists(place)), None)


def _pip_settings() -> dict[str, str]:
    """What `pip install` would read, later files overriding earlier ones as they do for pip."""
    named = os.environ.get("PIP_CONFIG_FILE")
    files = [f"{directory}/pip/pip.conf" for directory in (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":")]
    files.append("/etc/pip.conf")
    if not (named and os.path.exists(named)):
        files += ["~/.pip/pip.conf", f"{os.environ.get('XDG_CONFIG_HOME') or '~/.config'}/pip/pip.conf"]
    files += [f"{sys.prefix}/pip.conf", named or ""]
    sections: dict[str, dict[str, str]] = {"global": {}, "install": {}}
    if named == os.devnull:
        files = []
    for name in files:
        parser = configparser.RawConfigParser()
        try:
            parser.read(os.path.expanduser(name), encoding="utf-8-sig")
        except (configparser.Error, UnicodeError) as error:
            raise JaxmodError(f"pip's configuration in {name} cannot be read.", "Correct that file.") from error
        for section in filter(parser.has_section, sections):
            sections[section].update((key.replace("_", "-"), value) for key, value in parser.items(section))
    variables = {}
    for variable, text in os.environ.items():
        if variable.startswith("PIP_"):
            variables[variable.removeprefix("PIP_").lower().replace("_", "-")] = text
    settings: dict[str, str] = {}
    for level in (sections["global"], sections["install"], variables):
        # pip ignores an empty value, so an empty PIP_INDEX_URL leaves the index of pip.conf in force.
        settings.update((key, text) for key, text in level.items() if text)
    return settings


@cache
def default_index() -> str:
    """The public index, as uv knows it."""
    return public_index()


def is_the_public_index(url: str) -> bool:
    """Also under its older name, which has `python.` before the last word."""
    return url.rstrip("/").replace(".python.org/", ".org/") == default_index()


def configured_sources() -> Sources:
    """uv's main index if one is set, else pip's, else the public one; and the extra indexes and directories of both."""
    pip, uv = _pip_settings(), index_settings(user_settings=True) if may_be_configured() else {}
    index: str | None = uv.get("index-url", [default_index()])[0]
    if index == default_index():
        no_index = pip.get("no-index", "").lower() in ("1", "true", "yes", "on")
        index = None if no_index else as_url(pip.get("index-url", default_index()))
    extras = [*uv.get("extra-index-url", []), *pip.get("extra-index-url", "").split()]
    directories = [*uv.get("find-links", []), *pip.get("find-links", "").split()]
    of_uv = set(map(as_url, [*uv.get("extra-index-url", []), *uv.get("find-links", [])]))
    sources = Sources(
        index=index,
        extra_indexes=tuple(dict.fromkeys(map(as_url, extras))),
        # pip passes over a directory that is not there, where uv would stop.
        wheel_folders=tuple(
            dict.fromkeys(as_url(place) for place in directories if "://" in place or Path(place).expanduser().exists())
        ),
        proxy=with_escaped_login(pip["proxy"]) if "proxy" in pip else None,
        certificates=os.environ.get("SSL_CERT_FILE") or pip.get("cert") or os.environ.get("REQUESTS_CA_BUNDLE"),
        client_certificate=os.environ.get("SSL_CLIENT_CERT") or pip.get("client-cert"),
        trusted_hosts=tuple(pip.get("trusted-host", "").split()),
        optional=frozenset(map(as_url, [*extras, *directories])) - of_uv - {index},
    )
    return sources.with_logins()


# The indexes and wheel directories that files of requirements name. They are part of a request, and stored with it.


class FileSources(NamedTuple):
    """URLs are in their stored form. A file with none is listed for the secrets in its packages' URLs."""

    file: str
    indexes: tuple[str, ...] = ()
    wheel_folders: tuple[str, ...] = ()
    index_of: tuple[tuple[str, str], ...] = ()
    """Packages, each with its one index. An empty URL stands for the main index."""

    @property
    def places(self) -> tuple[str, ...]:
        return (*self.indexes, *self.wheel_folders, *(f"{name}={url}" for name, url in self.index_of))


@dataclass(frozen=True)
class NamedSources:
    files: tuple[FileSources, ...] = ()
    secrets: Secrets = field(default_factory=Secrets, repr=False, compare=False)
    read: tuple[str, ...] = field(default=(), compare=False)
    """All the files that this run was given."""

    @property
    def portable(self) -> list[str]:
        """The places, in a form that is the same in every checkout."""
        places = (place for each in self.files for place in each.places)
        return sorted({re.sub(r"^file://.*/(?=[^/])", "file:", place) for place in places})

    def option_lines(self) -> list[str]:
        """As a file of requirements has them."""
        urls = (url for each in self.files for url in (*each.indexes, *dict(each.index_of).values()))
        indexes = [f"--extra-index-url {url}" for url in dict.fromkeys(urls) if url]
        return indexes + [f"--find-links {place}" for each in self.files for place in each.wheel_folders]

    def to_json(self) -> dict[str, Any]:
        rows = []
        for file, indexes, directories, pinned in self.files:
            row = {"file": file, "indexes": [*indexes], "wheel_folders": [*directories], "index_of": dict(pinned)}
            rows.append({key: value for key, value in row.items() if value})
        return {KEY: rows} if rows else {}

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> NamedSources:
        files = tuple(
            FileSources(
                row["file"],
                tuple(row.get("indexes", ())),
                tuple(row.get("wheel_folders", ())),
                tuple(row.get("index_of", {}).items()),
            )
            for row in record.get(KEY, ())
        )
        return cls(files, Secrets(each.file for each in files))

    def after(self, earlier: NamedSources) -> NamedSources:
        """With what an earlier run was given, except by a file that was read again."""
        kept = tuple(each for each in earlier.files if each.file not in self.read)
        self.secrets.files += [each.file for each in kept]
        return replace(self, files=(*self.files, *kept))

    def _real(self, place: str, file: str) -> str:
        try:
            url = as_url(self.secrets.real(place))
        except JaxmodError as error:
            raise JaxmodError(f"{file}: {error.message}", error.hint) from error
        if url.startswith("file:") and not local_path(url).exists():
            hint = f"Restore it. {TO_FORGET}"
            raise JaxmodError(f"{file} names {local_path(url)}, which does not exist.", hint)
        return url

    def added_to(self, configured: Sources) -> Sources:
        """These come before the configured ones, and none of them may fail."""
        sources = replace(configured, secrets=self.secrets)
        named: dict[str, str] = {}

        def real(places: Iterable[str], file: str) -> list[str]:
            urls = [self._real(place, file) for place in places if not is_a_page_of_jax(place)]
            named.update(dict.fromkeys(urls, file))
            return urls

        indexes = [url for each in self.files for url in real(each.indexes, each.file)]
        directories = [url for each in self.files for url in real(each.wheel_folders, each.file)]
        index_of: dict[str, str] = {}
        for each in self.files:
            for name, place in each.index_of:
                index_of.update((name, url) for url in (real([place], each.file) if place else [sources.index]) if url)
        if not (named or index_of):
            return sources
        extras = dict.fromkeys([*indexes, *sources.extra_indexes, *index_of.values()])
        return replace(
            sources,
            extra_indexes=tuple(each for each in extras if each != sources.index),
            wheel_folders=tuple(dict.fromkeys([*directories, *sources.wheel_folders])),
            optional=sources.optional.difference(named),
            named_in=named,
            index_of=index_of,
            explicit=frozenset(index_of.values()).difference(indexes, sources.indexes),
        ).with_logins()
