"""The packages that one run of `jaxmod venv` installs: chosen, and tried before the venv is touched."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from packaging.requirements import Requirement

from jaxmod.catalog import Catalog
from jaxmod.errors import Refusal
from jaxmod.files import write_user_file
from jaxmod.installed import installed_in
from jaxmod.packages.project import specifier_of
from jaxmod.packages.reading import Requirements
from jaxmod.packages.texts import with_url
from jaxmod.progress import Progress
from jaxmod.researcher.additions import FROM_SOURCE, choose_pins
from jaxmod.researcher.installer import Installer
from jaxmod.researcher.own_packages import OwnPackages
from jaxmod.sources.config import Sources
from jaxmod.sources.http import Client
from jaxmod.sources.listings import Listings
from jaxmod.sources.metadata import clean_installed
from jaxmod.stack.receipt import Receipt, site_packages_of
from jaxmod.stack.venv_record import Venv
from jaxmod.text import counted


@dataclass
class PackageChange:
    catalog: Catalog
    venv: Venv
    receipt: Receipt
    own: OwnPackages
    wanted: Requirements
    moving: bool
    sources: Callable[[], Sources]
    progress: Progress
    earlier: Mapping[str, str] = field(default_factory=dict)
    """The versions in the stack that the venv stood on before."""

    def _check_no_swap(self, name: str, version: str) -> None:
        """The earlier stack's package may be from an index that only the stack's owner knows."""
        stated = specifier_of(name, map(Requirement, (*self.wanted.packages, *self.wanted.project.constraints)))
        if "://" not in version and stated.contains(self.earlier[name], prereleases=True):
            Listings(Client(self.sources())).check_not_swapped(name, self.earlier[name], "", version)

    def tried_pins(self, installer: Installer, interrupted: Mapping[str, str], check: bool) -> dict[str, str]:
        """The packages to install, once they are known to import. The venv's packages stay as they are."""
        wanted, own, receipt = self.wanted, self.own, self.receipt
        if "pip" not in {**receipt.packages, **installed_in(receipt.site_packages), **own.versions, **interrupted}:
            wanted = wanted._replace(packages=(*wanted.packages, "pip"))
        pins = dict(interrupted)
        if wanted.packages or (self.moving and own.versions):
            has_sources = wanted.project.build or any("://" in text for text in wanted.packages)
            shell = installer.shell if has_sources else None
            pins |= choose_pins(
                self.catalog, receipt, wanted, own, self.moving, self.sources(), installer.scratch, self.progress, shell
            )
        for name in pins.keys() & self.earlier.keys() - {*receipt.packages, *own.versions}:
            self._check_no_swap(name, pins[name].removeprefix(FROM_SOURCE))
        if pins:
            self.progress.step(f"Installing {counted(len(pins), 'package')}")
            installer.stage(pins, self.sources(), wanted.project.hashes)
        names = {Requirement(text).name for text in wanted.packages} | (own.wanted if self.moving else set())
        if check and (problem := installer.failing_import(self.venv.folder, names)):
            hint = "Ask for another version with --with. If the package imports only on other nodes, add --no-check."
            raise Refusal(f"On {receipt.name}, {problem}\nNothing in {self.venv.folder} was changed.", hint)
        for warning in own.broken_by(pins):
            self.progress.warn(warning)
        self._remove_old_secrets()
        return pins

    def _remove_old_secrets(self) -> None:
        """From what an earlier release installed by its URL. What pip installed is the user's own business."""
        names = [Requirement(text).name for text in self.own.recorded if "://" in text]
        site_packages = site_packages_of(self.venv.folder, self.receipt.python)
        clean_installed(site_packages, names, self.wanted.project.named.secrets, write_user_file)

    def recorded(self) -> list[str]:
        """The requirements to record, so that their bounds still apply when the venv moves to another stack."""
        asked = {Requirement(text).name for text in self.wanted.packages}
        stored = self.wanted.project.named.secrets.stored
        earlier = [with_url(text, stored) for text in self.own.recorded if Requirement(text).name not in asked]
        return sorted([*earlier, *self.wanted.packages])
