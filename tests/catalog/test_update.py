"""`catalog update`, against the real index."""

import pytest

from jaxmod.base.pythons import find_pythons
from jaxmod.catalog import Catalog
from jaxmod.catalog.store import DATA, read_releases
from jaxmod.catalog.update import update_catalog
from jaxmod.sources.settings import configured_sources


@pytest.mark.real
def test_catalog_update_restores_the_newest_release(catalog, folder):
    newest = next(iter(catalog.releases.values()))
    if not any(python.series in newest.builds[0].platforms["x86_64"].pythons for python in find_pythons()):
        pytest.skip(f"no Python here runs jax {newest.jax}")
    shipped = read_releases(DATA / "releases.yaml")
    older = {jax: row for jax, row in shipped.items() if jax != str(newest.jax)}
    lacking = Catalog({**catalog.tables, "releases": {"releases": older}})
    added, _ = update_catalog(lacking, configured_sources(), folder / "catalog.yaml")
    assert newest.jax in added
    restored, expected = read_releases(folder / "catalog.yaml")[str(newest.jax)], shipped[str(newest.jax)]
    # NVIDIA withdraws and uploads again its latest patch releases.
    for build in (*restored["builds"].values(), *expected["builds"].values()):
        build["period"] = {name: version.split(".")[:2] for name, version in build.get("period", {}).items()}
    assert restored == expected
