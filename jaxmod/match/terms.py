"""What people type after `jaxmod query`: a requirement, `latest`, a GPU, or part of a name."""

import re
from typing import NamedTuple

from jaxmod.catalog import Catalog
from jaxmod.errors import JaxmodError
from jaxmod.versions import Version

_TYPED_VERSION = r"(?:v(?=0\.))?\d{1,8}(?:\.(?:\d{1,8}|[x*]))*"
_CLAUSE = rf"(?:[<>=!~]=|[<>=@/-])?{_TYPED_VERSION}"
# These patterns are compiled on first use, since a query without a term needs none of them.
_REQUIREMENT = rf"""
    (?:py-)? (?P<project>jaxlib|jax)?
    (?:\[ (?P<extras>[\w,-]*) \])?
    (?P<clauses> {_CLAUSE} (?:,{_CLAUSE})* )?
    (?:[+-] (?P<build>(?:cpu|cuda)[\d.]*(?:cudnn\d+)?|gpu) )?
"""
_PART_OF_A_NAME = r"(jax/)?\d[\d.]*(-(cpu|cuda\d*))?"
_LATEST = r"(jax(/|@|-|==?))?(latest|newest)"


class Term(NamedTuple):
    text: str = ""
    """What is left to look for in the names and contents of stacks."""
    project: str = "jax"
    specifier: str = ""
    """The versions of `project`, as for pip."""
    flavor: str = ""
    """A flavor or its beginning."""
    latest: bool = False

    @property
    def names_a_release(self) -> bool:
        return bool(self.specifier or re.match(r"(jax/)?v?0\.\d", self.text.lower()))

    def admits(self, jax: Version | None, jaxlib: object, flavor: str | None) -> bool:
        if not str(flavor).startswith(self.flavor):
            return False
        if not self.specifier:
            return True
        from packaging.specifiers import SpecifierSet

        return SpecifierSet(self.specifier).contains(str(jax if self.project == "jax" else jaxlib))


def _specifier(clauses: str) -> str:
    """`==0.4` is taken for 0.4.x, as people mean it, and not for 0.4.0, as pip does."""
    parts = []
    for sign, number in re.findall(r"([<>=!~]*)v?(\d[\d.x*]*)", clauses):
        version = re.sub(r"\.[x*].*", "", number)
        if sign in ("", "="):
            sign = "=="
        if sign == "~=" and "." not in version:
            raise JaxmodError(f"~={number} is not a range of versions.", "Give one such as jax~=0.4.28.")
        is_a_series = sign in ("==", "!=") and (version != number or version.count(".") < 2)
        parts.append(f"{sign}{version}.*" if is_a_series else f"{sign}{version}")
    return ",".join(parts)


def _flavor_in(text: str) -> str:
    """In an extra such as cuda12_pip, or in a tag such as cuda12.cudnn89. `cuda` alone is any GPU flavor."""
    match = re.search(r"cpu|cuda(1\d|9)?", text.replace("gpu", "cuda"))
    return match[0] if match else ""


def _words(typed: str) -> list[str]:
    """A name and its version are one word, also in `jax == 0.4.28` and `cuda 12.2`."""
    text = " ".join(typed.lower().split())
    text = re.sub(r"(?<=[<>=@,]) |(?<=[a-z\]]) (?=[<>=!~@])| (?=,)", "", text)
    return re.sub(r"\b(jax|jaxlib|cuda|cudnn|python) (?=v?\d)", r"\1==", text).split()


def _with_word(term: Term, word: str) -> Term | None:
    """`term` narrowed by one word. None for a plain search word, such as scipy, or a partial name such as 0.4.2."""
    if re.fullmatch(_LATEST, word):
        return term._replace(latest=True)
    if re.fullmatch(r"cpu|gpu|cuda\d\d", word):
        return term._replace(flavor=_flavor_in(word))
    match = re.fullmatch(_REQUIREMENT, word, re.ASCII | re.VERBOSE)
    if not match or not (match["project"] or match["clauses"]) or re.fullmatch(_PART_OF_A_NAME, word, re.ASCII):
        return None
    return term._replace(
        project=match["project"] or term.project,
        specifier=",".join(filter(None, [term.specifier, _specifier(match["clauses"] or "")])),
        flavor=_flavor_in(match["build"] or match["extras"] or "") or term.flavor,
    )


def read_term(typed: str) -> Term:
    term, others = Term(), []
    for word in _words(typed):
        if narrowed := _with_word(term, word):
            term = narrowed
        else:
            others.append(word)
    return term._replace(text=" ".join(others))


def split_off_gpu(catalog: Catalog, typed: str) -> tuple[str, str]:
    """The words that name a GPU, and the others."""
    words = _words(typed)
    of_stacks = [word for word in words if _with_word(Term(), word) or re.match(r"jax|cud|python|0\.", word)]
    gpu = " ".join(word for word in words if word not in of_stacks)
    if re.search("[a-z]", gpu) and catalog.find_gpu(gpu):
        return gpu, " ".join(of_stacks)
    return "", typed
