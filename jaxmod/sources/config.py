"""The package indexes, proxy and certificates that this machine's pip and uv are set up to use."""

from __future__ import annotations

import configparser
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from jaxmod.errors import JaxmodError
from jaxmod.sources.secrets import Secrets
from jaxmod.sources.urls import as_url, masked, public_url, secret_words, with_escaped_login, with_login
from jaxmod.sources.uv import index_settings, named_logins, stored_login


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
    asked_by_site: tuple[str, ...] = ()
    """What the stacks of a site ask for. An index that has one of these is alive, even if it has no front page."""
    secrets: Secrets = field(default_factory=Secrets, repr=False, compare=False)
    """For the packages that are named by their URL."""
    answers: dict[str, bool] = field(default_factory=dict, repr=False, compare=False)
    """Whether each optional place answered, once it has been asked."""

    @property
    def indexes(self) -> tuple[str, ...]:
        """In the order in which uv asks them."""
        return (*self.extra_indexes, self.index) if self.index else ()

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
        )

    def uv_environ(self) -> dict[str, str]:
        """These settings for uv. On its command line, other users could read the credentials."""
        settings = {
            "UV_DEFAULT_INDEX": self.index,
            "UV_INDEX": " ".join(self.extra_indexes) if self.index else None,
            "UV_FIND_LINKS": ",".join(as_url(folder) for folder in self.wheel_folders),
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
    return next((place for place in (*places, "/etc/ssl/ca-bundle.pem") if place and os.path.exists(place)), None)


def _pip_settings() -> dict[str, str]:
    """What `pip install` would read, later files overriding earlier ones as they do for pip."""
    named = os.environ.get("PIP_CONFIG_FILE")
    files = [f"{folder}/pip/pip.conf" for folder in (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":")]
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
    return index_settings(user_settings=False)["index-url"][0]


def configured_sources() -> Sources:
    """uv's main index if one is set, else pip's, else the public one; and the extra indexes and directories of both."""
    pip, uv = _pip_settings(), index_settings(user_settings=True)
    index: str | None = uv.get("index-url", [default_index()])[0]
    if index == default_index():
        no_index = pip.get("no-index", "").lower() in ("1", "true", "yes", "on")
        index = None if no_index else as_url(pip.get("index-url", default_index()))
    extras = [*uv.get("extra-index-url", []), *pip.get("extra-index-url", "").split()]
    folders = [*uv.get("find-links", []), *pip.get("find-links", "").split()]
    of_uv = set(map(as_url, [*uv.get("extra-index-url", []), *uv.get("find-links", [])]))
    sources = Sources(
        index=index,
        extra_indexes=tuple(dict.fromkeys(map(as_url, extras))),
        # pip passes over a directory that is not there, where uv would stop.
        wheel_folders=tuple(
            dict.fromkeys(as_url(place) for place in folders if "://" in place or Path(place).expanduser().exists())
        ),
        proxy=with_escaped_login(pip["proxy"]) if "proxy" in pip else None,
        certificates=os.environ.get("SSL_CERT_FILE") or pip.get("cert") or os.environ.get("REQUESTS_CA_BUNDLE"),
        client_certificate=os.environ.get("SSL_CLIENT_CERT") or pip.get("client-cert"),
        trusted_hosts=tuple(pip.get("trusted-host", "").split()),
        optional=frozenset(map(as_url, [*extras, *folders])) - of_uv - {index},
    )
    return sources.with_logins()
