"""The packages installed in a venv itself, and which of them must be chosen again on another stack."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from importlib.metadata import Distribution

from packaging.requirements import Requirement

from jaxmod.installed import always_required, distributions_in, origin_of
from jaxmod.stack.receipt import read_receipt, site_packages_of
from jaxmod.stack.venv_record import Venv


def own_distributions(venv: Venv) -> dict[str, Distribution]:
    return distributions_in(site_packages_of(venv.folder, read_receipt(venv.prefix).python))


class OwnPackages:
    def __init__(self, distributions: Mapping[str, Distribution], python: str, recorded: Iterable[str] = ()) -> None:
        """`recorded` are the requirements that `jaxmod venv` was given in earlier runs."""
        self.distributions = distributions
        self.versions = {name: each.version for name, each in distributions.items()}
        self.recorded = [text for text in recorded if Requirement(text).name in distributions]
        self._needs = {name: always_required(each, python) for name, each in distributions.items()}

    @property
    def from_urls(self) -> set[str]:
        return {name for name, each in self.distributions.items() if origin_of(each)}

    @property
    def wanted(self) -> set[str]:
        """The packages that the user asked for: the recorded ones, and any that no other package depends on."""
        needed = {requirement.name for needs in self._needs.values() for requirement in needs}
        return (self.versions.keys() - needed) | {Requirement(text).name for text in self.recorded}

    def built_on(self, names: Collection[str]) -> set[str]:
        """The packages that depend on one of `names`, directly or indirectly."""
        found: set[str] = set()
        while True:
            reached = found.union(names)
            more = {name for name, needs in self._needs.items() if any(each.name in reached for each in needs)}
            if more <= found:
                return found.difference(names)
            found |= more

    def requirements_for(self, names: Iterable[str]) -> list[str]:
        """Each name with the bounds that the user gave it. A package from a URL is kept, so it needs none."""
        texts = []
        for name in sorted(names):
            recorded = [text for text in self.recorded if Requirement(text).name == name and "://" not in text]
            texts += recorded if recorded and name not in self.from_urls else [name]
        return texts

    def broken_by(self, versions: Mapping[str, str]) -> Iterator[str]:
        """A warning for each requirement of an installed package that the new `versions` would break."""
        for name in sorted(self.versions.keys() - versions.keys()):
            for need in self._needs[name]:
                version = versions.get(need.name, "")
                if version[:1].isdigit() and not need.specifier.contains(version, prereleases=True):
                    yield f"{name} {self.versions[name]} needs {need.name}{need.specifier}, but will get {version}."
