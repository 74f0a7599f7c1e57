"""URLs that may hold secrets: in the login, in the query, or as a token in the path."""

from __future__ import annotations

import re
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit, urlunsplit

MASK = "***"
# Nothing tells a token from the name of a repository, so any other word in the path of an index counts as secret.
_COMMON_WORDS = re.compile(
    r"|\+?simple|\+f|index|pypi|python|packages?|files|wheels?|whl|links|public|basic|api|v\d|root|content|projects"
    r"|groups|repo|repos|repository|artifactory|nexus|pulp|mirrors?|web|_packaging|-|cpu|cu(da)?\d{2,3}"
    r"|jax|jaxlib|jax-releases|jax_\w+_releases\.html|index\.html"
)
_FILE_ENDINGS = (".whl", ".tar.gz", ".metadata")


def as_url(place: str) -> str:
    if "://" in place:
        return with_escaped_login(place)
    return Path(place).expanduser().absolute().as_uri()


def escaped_login(login: str) -> str:
    user, colon, password = login.partition(":")
    return quote(user, safe="%${}") + colon + quote(password, safe="%${}")


def with_escaped_login(url: str) -> str:
    """People paste passwords with `/`, `#` or `?` as they are, which would make part of the password the host."""
    scheme, _, rest = url.partition("://")
    login, at, place = rest.rpartition("@")
    if scheme == "file" or not at:
        return url
    # In these two forms the @ belongs to the path: https://host/a@b, and https://host:8443/@scope/simple.
    has_no_password = re.match(r"[^:/#?]*[/#?]", login)
    is_scope = re.fullmatch(r"[^:/]+:\d+/(.*/)?", login) and re.match(r"[\w-]+(/|$)", place)
    if has_no_password or is_scope:
        return url
    return f"{scheme}://{escaped_login(login)}@{place}"


def with_login(url: str, user: str, password: str) -> str:
    scheme, _, place = url.partition("://")
    place = re.sub(r"^[^/]*@", "", place)
    return f"{scheme}://{quote(user, safe='')}:{quote(password, safe='')}@{place}"


def file_name(url: str) -> str:
    return unquote(urlsplit(url).path.rpartition("/")[2])


def local_path(url: str) -> Path:
    """Of a `file:` URL."""
    return Path(unquote(urlsplit(url).path))


def public_url(url: str) -> str:
    """`url` without its login and query. The path stays, so this is for making a request, not for showing."""
    parts = urlsplit(with_escaped_login(url))
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path, "", ""))


def is_common_word(word: str) -> bool:
    """Whether a part of a URL's path is certainly no token."""
    return bool(_COMMON_WORDS.fullmatch(word)) or word.endswith(_FILE_ENDINGS)


def secret_words(url: str) -> set[str]:
    """The parts of a URL's path that could be a token."""
    if url.startswith("file:"):
        return set()
    words = urlsplit(public_url(url)).path.split("/")
    return {unquote(word) for word in words if not is_common_word(word)}


def masked(url: str, secrets: set[str]) -> str:
    """`url` without its login and query, and with MASK for each of `secrets` in its path."""
    parts = urlsplit(public_url(url))
    words = [MASK if unquote(word) in secrets else word for word in parts.path.split("/")]
    return urlunsplit(parts._replace(path="/".join(words)))


def shown_url(url: str) -> str:
    """`url` as a message may show it."""
    return masked(url, secret_words(url))


def _redacted(match: re.Match[str]) -> str:
    url = match[0].rstrip("`'\").,;:>")
    try:
        return shown_url(url) + match[0][len(url) :]
    except ValueError:
        return MASK


def redact(text: str) -> str:
    """`text` with the secrets taken out of every URL in it."""
    text = re.sub(r"(?<=://)(?!/)\S*@", "", text)
    text = re.sub(r"(://[^\s?`]*)\?[^\s`)]*", r"\1", text)
    return re.sub(r"(?:https?|ssh)://\S+", _redacted, text)
