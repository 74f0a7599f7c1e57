"""conda's and pixi's files. Their packages are taken from the Python index, under the names that it has for them."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from jaxmod.catalog.store import read_table
from jaxmod.requirements.locks import add_pins, check_parts, lock_text, place_of
from jaxmod.requirements.project import Declared, Selection, is_part_of_jax, marked, name_in
from jaxmod.requirements.pyproject import MAIN, PythonProject, by_name, either, next_series, table_in, with_extras
from jaxmod.sources.secrets import limited_text
from jaxmod.sources.settings import Sources

LEFT_OUT = "conda's {} are left out: they are no packages of the Python index."
_RENAMED = "conda's names are changed to the index's: {}."
_UNBOUND = "conda's versions of {} mean nothing on the index, and are left out."
_OF_CUDA = ("cuda-version", "cudatoolkit", "cuda-toolkit", "cuda", "cuda-nvcc")
_SUBDIRS = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}
_SPEC = re.compile(r"(?:.*::)?([\w.-]+)\s*(.*?)\s*(?:\[(.*)\])?")


class Spec(NamedTuple):
    name: str
    version: str = ""
    build: str = ""


@cache
def _names() -> tuple[dict[str, str], set[str], re.Pattern[str]]:
    table = read_table(Path(__file__).with_name("data") / "conda.yaml")
    patterns = " ".join(table["left_out"].values()).split()
    return table["renamed"], set(table["python"].split()), re.compile("|".join(["-.*", *patterns]))


def index_name(spec: Spec) -> str:
    """With any extras. Empty if it is not a Python package."""
    renamed, of_python, left_out = _names()
    name = canonicalize_name(spec.name)
    if name in renamed or name in of_python:
        return renamed.get(name, name)
    # The build of every Python package names its Python, or says `pyh...` for any.
    is_native = re.fullmatch(r"[\w.]+", spec.build) and not re.search(r"py(\d|h|_)", spec.build)
    return "" if left_out.fullmatch(name) or (is_native and not is_part_of_jax(name)) else name


def parse_spec(text: str) -> Spec:
    """`numpy=1.26`, `numpy 1.26.* py311*`, `conda-forge::jaxlib=0.4.26=*cuda*`, or the URL of a package's file."""
    if file := re.search(r"([^/]+)-([^/-]+)-([^/-]+)\.(?:conda|tar\.bz2)(?:#.*)?$", text):
        return Spec(file[1], unquote(file[2]), file[3])
    match = _SPEC.fullmatch(text.strip())
    if not match:
        raise ValueError(f"{text[:100]!r} is not a conda package")
    rest = re.sub(r"(?<=[<>=,|])\s+|\s+(?=[,|])", "", match[2])
    rest = re.sub(r"\s+(?=[<>!])", ",", rest)
    version, build = (*re.split(r"\s+|(?<=[\w*])=(?!=)", rest, maxsplit=1), "")[:2]
    if build and re.fullmatch(r"=[^=,|]+", version) and "*" not in build:
        version = version[1:]
    settings: dict[str, str] = dict(re.findall(r"""(\w+)\s*=\s*['"]?((?<=['"])[^'"]*|[^,]*)""", match[3] or ""))
    return Spec(match[1], settings.get("version") or version, settings.get("build") or build)


def _bound(text: str) -> str:
    match = re.fullmatch(r"([<>=!~]*)(.*?)(\.?\*)*", text)
    assert match
    operator, is_a_series = match[1], bool(match[3]) or match[1] == "="
    if not match[2]:
        return ""
    version = Version(match[2].replace("_", "."))
    if operator in ("", "=", "==", "!="):
        is_a_series &= not (version.pre or version.is_postrelease or version.is_devrelease or version.local)
        return f"{'!=' if operator == '!=' else '=='}{version}{'.*' if is_a_series else ''}"
    if operator == "~=" and len(version.release) == 1:
        return f">={version}"
    # conda writes `<2.0a0` to keep pre-releases out, and to pip a bound with one would let them in.
    plain = version.base_version if version.pre == ("a", 0) else version.public
    return f"{'>=' if operator == '>' and is_a_series else operator}{plain}"


def conda_bounds(text: str) -> str:
    """`=1.26` as `==1.26.*`. Raises InvalidVersion for a version such as `2025b1x`."""
    alternatives = re.sub(r"[\s()]", "", text).split("|")
    return either([",".join(filter(None, map(_bound, each.split(",")))) for each in alternatives])


def add_python(declared: Declared, bounds: str) -> None:
    """A site has few releases of one series, so only the series counts."""
    parts = []
    for each in SpecifierSet(bounds):
        series = Version(each.version.removesuffix(".*")).release
        start = ".".join(map(str, series[:2]))
        if each.operator == "==" or (each.operator == "~=" and len(series) > 2):
            parts.append(f"=={start}.*")
        elif len(series) < 3 or (each.operator == "<" and not series[2]):
            parts.append(str(each))
        elif each.operator != "!=":
            parts.append(f">={start}" if ">" in each.operator else f"<{next_series(series[:2])}")
    declared.requires_python += parts
    declared.loose.add("python")


def _flavor_lines(specs: Iterable[Spec]) -> list[str]:
    """A CUDA that is not for jaxlib says nothing of JAX, and nor does a build that names no major."""
    specs = list(specs)
    build = "".join(spec.build for spec in specs if spec.name == "jaxlib")
    of_cuda = (re.match(r"=*(1\d)(?:[.*][\d.*]*)?$", spec.version) for spec in specs if spec.name in _OF_CUDA)
    major = re.search(r"cuda(1\d)", build) or ("cuda" in build and next(filter(None, of_cuda), None))
    return [f"jax[cuda{major[1]}]"] if major else []


def add_specs(declared: Declared, specs: Iterable[Spec], pip_wins: bool = True) -> None:
    """Beside the lines for pip that `declared` has. conda runs pip last, so those replace its own packages."""
    specs = list(specs)
    of_pip = {name_in(line): line for line in declared.lines if re.search(r"[<>=@]", line.partition(";")[0])}
    if "jax" in of_pip and pip_wins:
        of_pip.setdefault("jaxlib", "jaxlib @ pip")
    elif not of_pip.keys() & {"jax", "jaxlib"} or not pip_wins:
        declared.lines += _flavor_lines(specs)
    named_for_pip = set(map(name_in, declared.lines))
    taken = {canonicalize_name(spec.name) for spec in specs if index_name(spec)}
    for spec in specs:
        if spec.name == "python":
            add_python(declared, conda_bounds(spec.version))
            continue
        if spec.name == "pip":
            continue
        text = index_name(spec)
        name = name_in(text)
        if not text:
            declared.note(LEFT_OUT, *([] if canonicalize_name(spec.name) in taken else [spec.name]))
            continue
        if name != canonicalize_name(spec.name):
            declared.note(_RENAMED, f"{spec.name} to {name}")
        try:
            bounds = conda_bounds(spec.version)
        except InvalidVersion:
            bounds = ""
            declared.note(_UNBOUND, spec.name)
        if name.startswith("opencv-") and re.fullmatch(r"==\d+\.\d+\.\d+", bounds):
            bounds += ".*"  # Its wheels add a fourth number.
        if name in of_pip and pip_wins and not _is_within(bounds, of_pip[name]):
            continue
        declared.lines.append(text + bounds)
        if name not in of_pip and (bounds or name not in named_for_pip):
            declared.loose.add(name)


def _is_within(bounds: str, line: str) -> bool:
    """Whether pip would leave conda's release in place."""
    pin = re.fullmatch(r"==([^,*]+)(\.\*)?", bounds)
    asked = re.search(r"[<>=!~][^;]*?(?=$|;| -)", line)
    return bool(pin and asked and "@" not in line and SpecifierSet(asked[0]).contains(pin[1], prereleases=True))


def _yaml(text: str) -> Any:
    import yaml  # Slow to import, and the other formats have no use for it.

    try:
        return yaml.load(text.replace("\N{NO-BREAK SPACE}", " "), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).replace('"<unicode string>", ', "").split())) from error


def read_environment(path: Path) -> Declared:
    # conda-lock and conda-build take a comment such as `# [osx]` as a condition.
    text = re.sub(r"(?m)^.*# *\[(osx|win|not linux|not unix)\w*\] *$", "", limited_text(path))
    table, declared, specs = _yaml(text), Declared(path), []
    if not isinstance(table, dict) or not isinstance(table.get("dependencies"), list):
        raise ValueError("it has no list of `dependencies`, as conda's environment.yml has")
    for entry in filter(None, table["dependencies"]):
        if isinstance(entry, dict):
            declared.lines += [re.sub(r"(-[rc] +)file:(?!//)", r"\1", line) for line in entry.get("pip") or () if line]
            specs += [parse_spec(entry[key]) for key in entry.keys() & {"sel(linux)", "sel(unix)"}]
        else:
            specs.append(parse_spec(entry))
    add_specs(declared, specs)
    declared.note("Its `variables` are not set: {}. Give them with --env.", *(table.get("variables") or ()))
    return declared


# pixi.


def _features_of(manifest: Mapping[str, Any], groups: Iterable[str]) -> tuple[str, list[str]]:
    """The environment whose lock counts, and its features. The default feature has no name."""
    environments: dict[str, Any] = {"default": []} | by_name(manifest.get("environments", {}))

    def features(name: str) -> list[str]:
        entry = environments[name]
        entry = entry if isinstance(entry, dict) else {"features": entry}
        return [*([] if entry.get("no-default-feature") else [""]), *map(name_in, entry.get("features", ()))]

    chosen = [name for name in groups if name in environments] or ["default"]
    wanted = [
        *(each for name in chosen for each in features(name)),
        *(name for name in groups if name not in environments),
    ]
    having = [name for name in (*chosen, *environments) if set(wanted) <= set(features(name))]
    return min(having, key=lambda name: len(features(name)), default=chosen[0]), list(dict.fromkeys(wanted))


def _for_linux(feature: Mapping[str, Any], key: str) -> dict[str, Any]:
    targets = [feature.get("target", {}).get(name, {}) for name in ("unix", "linux", _subdir())]
    return {name: value for table in (feature, *targets) for name, value in table.get(key, {}).items()}


def _subdir() -> str:
    return _SUBDIRS.get(os.uname().machine, "")


def _pypi_lines(declared: Declared, feature: Mapping[str, Any]) -> Iterator[str]:
    directory, options = declared.file.parent, feature.get("pypi-options", {})
    urls = [*options.get("extra-index-urls", ()), options.get("index-url")]
    yield from (f"--extra-index-url {url}" for url in urls if url)
    yield from (f"--find-links {place_of(each, directory)}" for each in options.get("find-links", ()))

    def line(name: str, value: Any) -> str:
        entry = {"version": value} if isinstance(value, str) else value
        place, version = place_of(entry, directory), entry.get("version", "*")
        if "index" in entry:
            declared.index_of[name] = entry["index"]
        where = f" @ {place}" if place else re.sub(r"^\*$", "", re.sub(r"^(?=\d)", "==", version))
        text = marked(with_extras(name, entry.get("extras", ())) + where, entry.get("env-markers"))
        return f"-e {text}" if entry.get("editable") else text

    declared.overrides += [line(*each) for each in by_name(options.get("dependency-overrides", {})).items()]
    yield from (line(*each) for each in by_name(_for_linux(feature, "pypi-dependencies")).items())


def _locked_by_pixi(path: Path, environment: str) -> tuple[list[Spec], list[str]]:
    """conda's packages, and pins for those from the index. Each file's name has all that is needed."""
    listing = _yaml(re.split(r"(?m)^packages:", lock_text(path))[0])
    if "environments" not in listing:
        raise ValueError(f"{path.name} is of a version before 4. Run `pixi lock` to write it again")
    entries = by_name(listing["environments"]).get(environment, {}).get("packages", {}).get(_subdir(), ())
    pins = []
    for url in (entry["pypi"] for entry in entries if "pypi" in entry):
        file = re.search(r"/([^/]+?)-(\d[^/-]*)(?:-[^/]+\.whl|\.tar\.gz|\.zip)(?:#.*)?$", unquote(url))
        if file and url.startswith("http"):
            pins.append(f"{file[1]}=={file[2]}")
    return [parse_spec(entry["conda"]) for entry in entries if entry.get("conda", "").endswith(("conda", "bz2"))], pins


def _add_pixi_lock(declared: Declared, path: Path, environment: str) -> None:
    specs, pins = _locked_by_pixi(path, environment)
    locked = Declared(path, lines=pins)
    add_specs(locked, specs)
    declared.python = "".join(re.findall(r"3\.\d+", "".join(locked.requires_python))[:1])
    declared.lines += _flavor_lines(specs)
    # Only the file's own bounds are firm.
    bounded = {name_in(line) for line in declared.lines if re.search(r"[<>=@]", line)} - declared.loose
    urls = {name_in(line) for line in declared.lines if " @ " in line}
    pins = [line for line in locked.lines if "==" in line and name_in(line) not in urls]
    add_pins(declared, pins)
    declared.loose |= locked.loose - bounded


def read_pixi(path: Path, selection: Selection, sources: Callable[[], Sources]) -> Declared:
    table = table_in(path)
    manifest = table["tool"]["pixi"] if path.name == "pyproject.toml" else table
    features = {"": manifest} | by_name(manifest.get("feature", {}))
    of_project = [table.get("project", {}).get("optional-dependencies", {}), table.get("dependency-groups", {})]
    extras, groups = map(by_name, of_project)
    known = {*features, *extras, *groups, *by_name(manifest.get("environments", {})), "default"} - {""}
    environment, chosen = _features_of(
        manifest, [name for name in (*selection.groups, *selection.extras) if name in known]
    )
    declared = Declared(path)
    check_parts(path, "extra", selection.extras, known)
    if path.name == "pyproject.toml":
        parts = Selection(tuple(extras.keys() & chosen), (MAIN, *(groups.keys() & chosen)))
        declared = PythonProject(path, sources).read(parts, lock="pixi.lock")
    declared.groups = known | {MAIN}
    specs = []
    for feature in (features[name] for name in chosen if name in features):
        declared.lines += list(_pypi_lines(declared, feature))
        for name, value in _for_linux(feature, "dependencies").items():
            entry = {"version": value} if isinstance(value, str) else value
            spec = parse_spec(f"{name} {entry.get('version', '')}")
            specs.append(spec._replace(build=entry.get("build", spec.build)))
    add_specs(declared, specs, pip_wins=False)
    if path.with_name("pixi.lock").is_file():
        _add_pixi_lock(declared, path.with_name("pixi.lock"), environment)
    return declared
