"""The packages that a venv has of its own, and which of them have to follow it to another stack."""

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
        """Those that were asked for. pip's are known by the fact that nothing needs them."""
        needed = {requirement.name for needs in self._needs.values() for requirement in needs}
        return (self.versions.keys() - needed) | {Requirement(text).name for text in self.recorded}

    def built_on(self, names: Collection[str]) -> set[str]:
        """Those that need one of `names`, directly or through others."""
        found: set[str] = set()
        while True:
            reached = found.union(names)
            more = {name for name, needs in self._needs.items() if any(each.name in reached for each in needs)}
            if more <= found:
                return found.difference(names)
            found |= more

    def requirements_for(self, names: Iterable[str]) -> list[str]:
        """With the bounds that they were asked for with. One from a URL stays as it is, so its name is enough."""
        texts = []
        for name in sorted(names):
            recorded = [text for text in self.recorded if Requirement(text).name == name and "://" not in text]
            texts += recorded if recorded and name not in self.from_urls else [name]
        return texts

    def broken_by(self, versions: Mapping[str, str]) -> Iterator[str]:
        """What the packages that stay need, and would no longer get."""
        for name in sorted(self.versions.keys() - versions.keys()):
            for need in self._needs[name]:
                version = versions.get(need.name, "")
                if version[:1].isdigit() and not need.specifier.contains(version, prereleases=True):
                    yield f"{name} {self.versions[name]} needs {need.name}{need.specifier}, and gets {version}."
