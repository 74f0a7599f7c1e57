"""Facts that only the wheels themselves give: JAX's documents and metadata are wrong about them in places."""

from __future__ import annotations

import io
import json
import re
import struct
import tempfile
import zipfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from elftools.elf.elffile import ELFFile
from packaging.requirements import Requirement

from jaxmod.errors import JaxmodError
from jaxmod.process import MINUTE, run
from jaxmod.pythons import Interpreter
from jaxmod.text import last_line
from jaxmod.versions import Version, parse_cuda, parse_cudnn

_FATBIN_MAGIC = b"\x50\xed\x55\xba"
_PTX, _SASS = 1, 2
_ASK_VERSIONS = """
import json, sys
sys.path.insert(0, sys.argv[1])
import _versions
print(json.dumps([_versions.cuda_runtime_build_version(), _versions.cudnn_build_version()]))
"""


def requirements_of(wheel: zipfile.ZipFile, extras: tuple[str, ...] = ()) -> list[Requirement]:
    """What the wheel always needs on Linux or, given `extras`, what the first of them that it has adds."""
    name = next(name for name in wheel.namelist() if name.endswith(".dist-info/METADATA"))
    distribution = metadata.PathDistribution(zipfile.Path(wheel, name.removesuffix("METADATA")))
    declared = [Requirement(text) for text in distribution.requires or ()]

    def needed(extra: str) -> list[Requirement]:
        platform = {"sys_platform": "linux", "extra": extra}
        return [item for item in declared if item.marker is None or item.marker.evaluate(platform)]

    if not extras:
        return [item for item in declared if "extra" not in str(item.marker)]
    always = needed("")
    for extra in extras:
        if added := [item for item in needed(extra) if item not in always]:
            return added
    return []


def minimum_jaxlib(jax: zipfile.ZipFile) -> Version:
    """The oldest jaxlib that `import jax` accepts."""
    match = re.search(rb"^_minimum_jaxlib_version\b[^=\n]*= *['\"]([\d.]+)", jax.read("jax/version.py"), re.MULTILINE)
    if not match:
        raise JaxmodError("jax/version.py does not name a minimum jaxlib.")
    return Version(match[1].decode())


def _fatbin_entries(section: bytes) -> Iterator[tuple[int, int]]:
    """The kind and the `sm_` number of each entry in an ELF file's `.nv_fatbin` section."""
    start = section.find(_FATBIN_MAGIC)
    while start >= 0:
        header, size = struct.unpack_from("<HQ", section, start + 6)
        entry, end = start + header, start + header + size
        while entry < end:
            kind, _, header, size, _, _, _, target = struct.unpack_from("<HHIQIIII", section, entry)
            yield kind, target
            entry += max(header + size, 1)
        start = section.find(_FATBIN_MAGIC, end)


def gpu_code(plugin: zipfile.ZipFile) -> tuple[list[Version], Version | None]:
    """The compute capabilities that the plugin has machine code for, and the one that it has PTX for."""
    targets: dict[int, set[Version]] = {_PTX: set(), _SASS: set()}
    for name in plugin.namelist():
        if name.endswith("/_prng.so"):
            section = ELFFile(io.BytesIO(plugin.read(name))).get_section_by_name(".nv_fatbin")
            if section is None:
                continue
            for kind, target in _fatbin_entries(section.data()):
                targets.get(kind, set()).add(Version.of(*divmod(target, 10)))
    if not targets[_SASS]:
        raise JaxmodError("The plugin has no GPU code in _prng.so, where earlier releases have it.", "Upgrade jaxmod.")
    return sorted(targets[_SASS]), min(targets[_PTX], default=None)


def built_with(plugin: zipfile.ZipFile, python: Interpreter) -> tuple[Version, Version]:
    """The CUDA and the cuDNN that the plugin was compiled against. The plugin reports both without loading them."""
    with tempfile.TemporaryDirectory() as scratch:
        module = next(name for name in plugin.namelist() if name.endswith("/_versions.so"))
        folder = Path(plugin.extract(module, scratch)).parent
        done = run([python.path, "-I", "-c", _ASK_VERSIONS, folder], 2 * MINUTE, environ=python.environ())
    if done.returncode:
        raise JaxmodError(f"The plugin does not load here: {last_line(done.stderr)}")
    cuda, cudnn = json.loads(done.stdout)
    return parse_cuda(str(cuda)), parse_cudnn(str(cudnn))
