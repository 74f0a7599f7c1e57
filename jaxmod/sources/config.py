"""The package indexes, proxy and certificates that this machine's pip and uv are set up to use."""

from __future__ import annotations

import configparser
import os
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from jaxmod.errors import JaxmodError
from jaxmod.sources.urls import as_url, masked, secret_words, with_escaped_login
from jaxmod.sources.uv import index_settings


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

    @property
    def indexes(self) -> tuple[str, ...]:
        """In the order in which uv asks them."""
        return (*self.extra_indexes, self.index) if self.index else ()

    def stored_url(self, url: str) -> str:
        """A wheel's URL as a lock may hold it. `find_masked` gets the real one back from the configured indexes."""
        if url.startswith("file:"):
            return url
        secrets: set[str] = set()
        for place in (*self.indexes, *self.wheel_folders):
            secrets |= secret_words(place)
        return masked(url, secrets)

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
        return {key: value for key, value in settings.items() if value}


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
    settings = sections["global"] | sections["install"]
    for variable, text in os.environ.items():
        if variable.startswith("PIP_"):
            settings[variable.removeprefix("PIP_").lower().replace("_", "-")] = text
    return {key: text for key, text in settings.items() if text}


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
    return Sources(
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
    )
