"""Wheels from what this Python has installed, so that a machine with no network can build a real stack."""

import zipfile
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def installed_among(names):
    present = {canonicalize_name(each.metadata["Name"]) for each in metadata.distributions()}
    return [name for name in names if name in present]


def _closure(names):
    found, wanted = {}, [Requirement(name) for name in names]
    while wanted:
        requirement = wanted.pop()
        name = canonicalize_name(requirement.name)
        extras = {"", *requirement.extras} - found.setdefault(name, set())
        found[name] |= extras
        for each in map(Requirement, metadata.requires(name) or ()):
            if any(each.marker is None or each.marker.evaluate({"extra": extra}) for extra in extras):
                wanted.append(each)
    return found


def repack(names, directory):
    """`names` and all that they need. Their scripts are left out, since an installer writes those again."""
    directory.mkdir()
    for name in _closure(names):
        distribution = metadata.distribution(name)
        tag = [line[5:] for line in distribution.read_text("WHEEL").splitlines() if line.startswith("Tag: ")][-1]
        with zipfile.ZipFile(directory / f"{name.replace('-', '_')}-{distribution.version}-{tag}.whl", "w") as wheel:
            files = [file for file in distribution.files if file.parts[0] != ".." and file.suffix != ".pyc"]
            files = [file for file in files if file.name not in ("INSTALLER", "REQUESTED", "direct_url.json")]
            for file in files:
                if file.name == "RECORD":
                    wheel.writestr(str(file), "".join(_record(each) for each in files))
                else:
                    wheel.write(file.locate(), str(file))


def _record(file):
    return f"{file},{file.hash.mode}={file.hash.value},{file.size}\n" if file.hash else f"{file},,\n"
