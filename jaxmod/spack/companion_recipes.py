"""The recipes of flax, optax and the other companions, and of the one package that holds what they need."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from jaxmod.sources.simple import ListedWheel
from jaxmod.spack.companions import COMPANIONS, SUPPORT, Slot
from jaxmod.spack.recipe_text import Need, Recipe, Resource, call, depends_on, resources_of, to_run, words
from jaxmod.spack.selection import ARCHS, Selection, pythons_of
from jaxmod.spack.syntax import among, exactly, inside, on_slots, range_of
from jaxmod.spack.wheel_lists import project_of
from jaxmod.versions import Range, Version, release_of

_BASES = {"dm-haiku": "HaikuPackage", "equinox": "EquinoxPackage"}


def _slots_of(selection: Selection, jax: Version) -> set[Slot]:
    releases = selection.catalog.releases
    return {(arch, python) for arch in ARCHS for python in pythons_of(releases[releases[jax].jaxlib])}


def _companion_needs(selection: Selection, name: str, version: Version, releases: list[Version]) -> Iterator[Need]:
    """A release of JAX has one version of each companion, so the bound on py-jax also decides the others."""
    yield Need(version, f"py-jax{among(releases, selection.chosen['jax'])}")
    python = selection.matched[releases[0]].python
    for other, specifier in selection.requirements(name, version, python).items():
        if other in COMPANIONS:
            yield Need(version, f"py-{other}")
        elif other in ("numpy", "scipy") and specifier:
            yield Need(version, f"py-{other}{inside(range_of(specifier))}")


def _companion(selection: Selection, name: str) -> Recipe:
    releases: dict[Version, list[Version]] = {}
    lacking: dict[str, list[Version]] = {}
    for jax, matched in selection.matched.items():
        if name in matched.versions:
            releases.setdefault(release_of(matched.versions[name]), []).append(jax)
            slots = _slots_of(selection, jax)
            for condition in on_slots(slots - matched.slots[name], slots):
                lacking.setdefault(condition, []).append(jax)
    chosen = dict(sorted(selection.chosen[name].items(), reverse=True))
    needs = [need for version in chosen for need in _companion_needs(selection, name, version, releases[version])]
    body = to_run(depends_on(needs, chosen))
    message = f"The {name} of this JAX, or something that it needs, has no wheel for this CPU and Python"
    for condition, found in lacking.items():
        body.append(call("conflicts", condition, when=f"^py-jax{among(found, selection.chosen['jax'])}", msg=message))
    return Recipe(
        repo="jaxmod_deps",
        name=f"py-{name}",
        base=_BASES.get(name, "CompanionPackage"),
        about=f"{name}, from its official wheel. Each version takes the releases of JAX on which it was seen to work.",
        wheels={version: list(wheels.values()) for version, wheels in chosen.items()},
        resources=[each for version, wheels in chosen.items() for each in resources_of(wheels, exactly([version]))],
        body=body,
    )


def _name_of(wheel: ListedWheel) -> str:
    """A mirror names its files after the resources, so two wheels of one project need two names."""
    return f"{project_of(wheel)}-{str(wheel.sha256)[:7]}"


def _newest_first(versions: Iterable[Version]) -> list[str]:
    choices = (exactly([version]) for version in sorted(versions, reverse=True))
    return [
        "",
        "# This settles the release of JAX first. Weighing it against the versions of NVIDIA's wheels takes minutes.",
        call("requires", *choices, policy="one_of"),
    ]


def _support(selection: Selection) -> Recipe:
    needs = []
    releases: dict[tuple[ListedWheel, str], list[Version]] = {}
    for jax, wheels in selection.support.items():
        needs.append(Need(jax, f"py-jax{exactly([jax])}"))
        # tensorstore needs a later ml_dtypes than JAX does, and Spack would reuse an older one.
        series = release_of(selection.catalog.releases[jax].period["ml-dtypes"]).cut(2)
        needs.append(Need(jax, f"py-ml-dtypes{inside(Range(low=series))}"))
        for wheel, slots in wheels.items():
            for condition in on_slots(slots, selection.matched[jax].all_slots):
                releases.setdefault((wheel, condition), []).append(jax)
    resources = [
        Resource(_name_of(wheel), words(among(found, selection.support), condition), wheel)
        for (wheel, condition), found in releases.items()
    ]
    return Recipe(
        repo="jaxmod_deps",
        name=f"py-{SUPPORT}",
        base="SupportPackage",
        about="What the companions of one JAX release need, such as absl-py and tensorstore, from the wheels.",
        wheels={jax: list(wheels) for jax, wheels in selection.support.items()},
        resources=sorted(resources, key=lambda each: (project_of(each.wheel), each.wheel.version, each.when)),
        body=[*_newest_first(selection.support), *to_run(depends_on(needs, selection.support))],
    )


def companion_recipes(selection: Selection) -> Iterator[Recipe]:
    yield from (_companion(selection, name) for name in COMPANIONS if name in selection.chosen)
    if selection.support:
        yield _support(selection)
