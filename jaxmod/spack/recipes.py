"""The recipes of JAX, of NVIDIA's wheels, of flax and the other companions, and of what they need."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence

from packaging.specifiers import SpecifierSet

from jaxmod.base.text import listed
from jaxmod.base.versions import Range, Version, release_of
from jaxmod.catalog import Flavor, Release
from jaxmod.match.choose import flavor_order
from jaxmod.match.limits import nccl_specifier
from jaxmod.sources.simple import ListedWheel
from jaxmod.spack.recipe_text import (
    Need,
    Recipe,
    RecipeConflict,
    Resource,
    among,
    block,
    call,
    conflicts_of,
    depends_on,
    exactly,
    files_of,
    inside,
    on_slots,
    range_of,
    resources_of,
    runs,
    spack_package,
    to_run,
    variants_of,
    words,
)
from jaxmod.spack.selection import ARCHS, COMPANIONS, PIP, SUPPORT, Selection, Slot, project_of, pythons_of

_BASES = {"dm-haiku": "HaikuPackage", "equinox": "EquinoxPackage"}

_THESE = "{these releases}"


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


def _span(series: Sequence[str]) -> Range:
    return Range(Version(series[0]), Version(series[-1]).next())


def _needs(
    selection: Selection, project: str, version: Version, pythons: Sequence[str], release: Release | None = None
) -> Iterator[Need]:
    """With `release`, nothing may be of a later series than at its cut-off date, as those break old releases."""
    series_of: dict[str, list[str]] = {}
    for python in pythons:
        for name, specifier in selection.requirements(project, version, python).items():
            newest = release.period.get(name) if release else None
            span = range_of(specifier) & Range(high=release_of(newest).cut(2).next() if newest else None)
            if name != "jaxlib":
                series_of.setdefault(f"py-{name}{inside(span)}", []).append(python)
    for spec, series in sorted(series_of.items()):
        yield Need(version, spec, "" if series == list(pythons) else f"^python{inside(_span(series))}")


def _recipe(selection: Selection, repo: str, project: str, base: str, about: str, body: list[str]) -> Recipe:
    """Of a package that installs one distribution."""
    chosen = dict(sorted(selection.chosen[project].items(), reverse=True))
    resources = [each for version, wheels in chosen.items() for each in resources_of(wheels, exactly([version]))]
    wheels = {version: list(held.values()) for version, held in chosen.items()}
    name = project if project.startswith("nvidia-") else f"py-{project}"
    return Recipe(repo, name, base, about, wheels, resources, body)


def _conflicts(selection: Selection) -> Iterator[str]:
    """One for all the releases that are refused for the same reason."""
    known = selection.chosen["jaxlib"]
    merged: dict[RecipeConflict, list[Version]] = {}
    for release in selection.jaxlibs:
        for conflict in conflicts_of(selection, release):
            message = conflict.message.replace(f"jaxlib {release.jaxlib} ", f"jaxlib {_THESE} ")
            merged.setdefault(conflict._replace(message=message), []).append(release.jaxlib)
    for (spec, when, message, archs), versions in merged.items():
        these = listed(f"{run[0]} to {run[-1]}" if run[1:] else run[0] for run in runs(versions, known))
        condition, text = words(among(versions, known), when), message.replace(_THESE, these).removesuffix(".")
        if archs is None:
            yield call("conflicts", spec, when=condition, msg=text)
        else:
            first = f'f"{words("cuda_arch={arch}", spec)}"'
            yield f"for arch in cuda_archs{archs}:"
            yield f"    conflicts({first}, when={json.dumps(condition)}, msg={json.dumps(text)})"


def _cuda_needs(selection: Selection) -> Iterator[str]:
    catalog = selection.catalog
    by_variants: dict[str, list[Need]] = {}
    for release in selection.jaxlibs:
        for build in (build for build in release.builds if build.plugin and build.platforms):
            from_wheels = by_variants.setdefault(f"{variants_of(build)} cuda_from=wheels", [])
            for name, versions in selection.nvidia[build.jaxlib, build.flavor].items():
                nccl = "+nccl" if name == catalog.distribution("nccl", build.flavor) else ""
                from_wheels.append(Need(build.jaxlib, name + exactly(versions), nccl))
            if floor := nccl_specifier(catalog, build):
                from_spack = by_variants.setdefault(f"{variants_of(build)} cuda_from=spack", [])
                from_spack.append(Need(build.jaxlib, f"nccl{inside(range_of(SpecifierSet(floor)))}", "+nccl"))
    for variants, needs in by_variants.items():
        yield from block(f'with when("{variants}"):', depends_on(needs, selection.chosen["jaxlib"]))


def _jaxlib(selection: Selection) -> Recipe:
    majors = [str(flavor.cuda_major) for flavor in sorted({flavor for _, flavor in selection.nvidia}, key=flavor_order)]
    libraries: dict[str, list[str]] = {}
    for component in selection.catalog.components.values():
        if component.library:
            libraries.setdefault(spack_package(component.id), []).append(component.library)
    plugins = sorted(project for project in selection.chosen if Flavor.of_plugin(project))
    needs: list[Need] = []
    resources: list[Resource] = []
    wheels = {}
    for release in selection.jaxlibs:
        version, this = release.jaxlib, exactly([release.jaxlib])
        needs += _needs(selection, "jaxlib", version, pythons_of(release), release)
        resources += resources_of(selection.chosen["jaxlib"][version], this)
        for build in (build for build in release.builds if build.plugin and build.platforms):
            for project in build.plugin_wheels:
                resources += resources_of(selection.chosen[project][version], f"{this} {variants_of(build)}")
        held = (selection.chosen[project].get(version, {}) for project in ("jaxlib", *plugins))
        wheels[version] = [wheel for of_project in held for wheel in of_project.values()]
    body = [
        "",
        f'variant("cuda_major", default="{majors[0]}", values={json.dumps(sorted(majors))}, when="+cuda", '
        'description="The major version of CUDA")',
        f"cuda_libraries = {json.dumps(libraries)}",
        *to_run([*depends_on(needs, wheels), *_cuda_needs(selection)]),
        "",
        *_conflicts(selection),
    ]
    about = "JAX's compiled part and its CUDA plugin, from the official wheels, with a matched CUDA and cuDNN."
    return Recipe("jaxmod", "py-jaxlib", "JaxlibPackage", about, wheels, resources, body)


def _jax(selection: Selection) -> Recipe:
    needs = []
    for release in selection.releases:
        needs.append(Need(release.jax, f"py-jaxlib{exactly([release.jaxlib])}"))
        needs += _needs(selection, "jax", release.jax, pythons_of(selection.catalog.releases[release.jaxlib]), release)
    body = to_run(depends_on(needs, selection.chosen["jax"]))
    return _recipe(selection, "jaxmod", "jax", "JaxPackage", "JAX, from its official wheel.", body)


def _nvidia(selection: Selection, project: str) -> Recipe:
    body, chosen = [], selection.chosen[project]
    for arch in ARCHS:
        if lacking := [version for version, wheels in chosen.items() if (arch, "") not in wheels]:
            message = f"NVIDIA has no wheel of this {project} for {arch}"
            body += ["", call("conflicts", f"target={arch}:", when=among(lacking, chosen), msg=message)]
    about = f"NVIDIA's {project} wheel, unpacked for py-jaxlib."
    return _recipe(selection, "jaxmod", project, "NvidiaWheelPackage", about, body)


def _dependency(selection: Selection, project: str) -> Recipe:
    known = sorted({python for release in selection.jaxlibs for python in pythons_of(release)}, key=Version)
    needs, conflicts = [], []
    for version, wheels in sorted(selection.chosen[project].items(), reverse=True):
        specifier = selection.python_specifier(project, version)
        built = sorted({python.rstrip("t") for _, python in wheels if python}, key=Version)
        needs.append(Need(version, f"python{inside(_span(built) if built else range_of(specifier))}"))
        needs += _needs(selection, project, version, built or [x for x in known if f"{x}.99" in specifier])
        for arch, python in ((arch, python) for arch in ARCHS for python in built if (arch, python) not in wheels):
            message = f"{project} {version} has no wheel for Python {python} on {arch}"
            when = f"{exactly([version])} target={arch}:"
            conflicts.append(call("conflicts", f"^python@{python}", when=when, msg=message))
    body = [*to_run(depends_on(needs, selection.chosen[project])), *conflicts]
    about = f"{project}, from its official wheels."
    return _recipe(selection, "jaxmod_deps", project, "PythonWheelPackage", about, body)


def render(selection: Selection) -> dict[str, str]:
    """Each recipe's files, by their paths under spack_repo/."""
    recipes = [_jaxlib(selection), _jax(selection), *companion_recipes(selection)]
    for project in sorted(selection.chosen):
        if project.startswith("nvidia-"):
            recipes.append(_nvidia(selection, project))
        elif project not in ("pip", "jax", "jaxlib", *COMPANIONS) and not Flavor.of_plugin(project):
            recipes.append(_dependency(selection, project))
    pip = selection.chosen["pip"][PIP]["", ""]
    return {path: text for recipe in recipes for path, text in files_of(recipe, pip).items()}
