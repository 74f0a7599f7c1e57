"""Spack as a source of stacks: Spack installs, and a prefix of jaxmod's points to the installation."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jaxmod.catalog import Catalog
from jaxmod.errors import JaxmodError
from jaxmod.files import remove_folder
from jaxmod.installed import installed_in
from jaxmod.process import HOUR, MINUTE, run, run_watching
from jaxmod.progress import Progress
from jaxmod.spack.environment import Choices, Stack, write_environment
from jaxmod.spack.generate import FOLDER, RECORD
from jaxmod.stack.build import finish_prefix, start_prefix
from jaxmod.stack.receipt import Receipt, site_packages_of
from jaxmod.stack.request import Request
from jaxmod.stack.toolkit import Toolkit, link_toolkit, stamp_of
from jaxmod.stack.tree import Tree
from jaxmod.text import listed
from jaxmod.versions import release_of

_TOOLKIT_PACKAGES = ("cuda", "cudnn", "nccl")
_INSTALLING = re.compile(r"==> Installing (\S+)-[a-z0-9]{32}(.*)")


@dataclass(frozen=True)
class Installation:
    lock: bytes
    """The environment's spack.lock."""
    versions: Mapping[str, str]
    prefixes: Mapping[str, Path]
    """Of py-jax and of what it needs to run, by Spack's names."""

    @property
    def digest(self) -> list[str]:
        """Each prefix ends in its spec's hash, and differs between two Spacks."""
        return sorted(map(str, self.prefixes.values()))


def find_spack() -> str:
    """Spack's setup script defines a shell function, but it also sets both of these."""
    root = os.environ.get("SPACK_ROOT")
    if program := shutil.which("spack") or (root and shutil.which(f"{root}/bin/spack")):
        return program
    raise JaxmodError("There is no `spack` on PATH.", "Source Spack's setup-env.sh, or install from the wheels.")


def _spack(folder: Path, progress: Progress, *arguments: str) -> list[str]:
    """Run Spack in the environment. All that it says goes to spack.log."""
    lines = []
    with (folder / "spack.log").open("a", encoding="utf-8") as log:

        def on_line(line: str) -> None:
            log.write(f"{line}\n")
            lines.append(line)
            if match := _INSTALLING.match(line):
                progress.step(f"Spack is installing {match[1]}{match[2]}")

        status = run_watching([find_spack(), "--color=never", "-D", str(folder), *arguments], 24 * HOUR, on_line)
    if status:
        first = next((number for number, line in enumerate(lines) if line.startswith("==> Error")), len(lines) - 10)
        said = "".join(f"\n  {line}" for line in lines[max(first, 0) :][:15] if line)
        raise JaxmodError(f"`spack {arguments[0]}` failed:{said}", f"The whole output is in {folder}/spack.log.")
    return lines


def _needed_to_run(lock: Mapping[str, Any]) -> dict[str, Any]:
    found, waiting = {}, [root["hash"] for root in lock["roots"]]
    while waiting:
        if (key := waiting.pop()) not in found:
            found[key] = lock["concrete_specs"][key]
            edges = found[key].get("dependencies", [])
            waiting += [edge["hash"] for edge in edges if {"link", "run"} & set(edge["parameters"]["deptypes"])]
    return found


def _as_externals(folder: Path, toolkit: Toolkit) -> Choices:
    """The site's CUDA may be spread over many prefixes, so Spack is shown one directory of links to it."""
    links = folder / f"toolkit-{toolkit.stamp}"
    remove_folder(links)
    link_toolkit(links, toolkit)
    versions = {name: toolkit.versions[name] for name in _TOOLKIT_PACKAGES if name in toolkit.versions}
    return Choices("spack", externals={name: (version, links / "cuda") for name, version in versions.items()})


def _check_is_ours(folder: Path) -> None:
    """A site may keep its own Spack, or its own environments, under ROOT/spack."""
    if (folder / "spack.yaml").exists() and not (folder / FOLDER / RECORD).exists():
        raise JaxmodError(
            f"{folder} holds a Spack environment that jaxmod did not make, so it is left alone.",
            "Move it away, or give the stack a label.",
        )


def install_with_spack(catalog: Catalog, tree: Tree, request: Request, progress: Progress) -> Installation:
    """Install in an environment under the root, which takes Spack's own store, mirrors and configuration."""
    if request.extras:
        raise JaxmodError(
            f"A stack from Spack cannot take {listed(request.extras)}.",
            "Add packages to an environment from `jaxmod spack env`, or put them on top with `jaxmod venv`.",
        )
    find_spack()
    folder = tree.root / "spack" / request.name.slug
    _check_is_ours(folder)
    choices = _as_externals(folder, request.toolkit) if request.toolkit else Choices()
    stack = Stack(request.name, request.release, request.build, request.python)
    spec = write_environment(catalog, folder, [stack], request.nodes, choices, progress, force=True).specs
    (folder / "spack.log").unlink(missing_ok=True)
    progress.step(f"Spack is solving {spec[str(request.name)]}")
    _spack(folder, progress, "concretize", "--force")
    _spack(folder, progress, "install", "--fail-fast")
    rows = (line.split(None, 2) for line in _spack(folder, progress, "find", "--format", "@@ {hash} {prefix}"))
    places = {row[1]: Path(row[2]) for row in rows if len(row) == 3 and row[0] == "@@"}
    lock = (folder / "spack.lock").read_bytes()
    try:
        nodes = _needed_to_run(json.loads(lock))
        prefixes = {node["name"]: places[key] for key, node in nodes.items()}
        return Installation(lock, {node["name"]: node["version"] for node in nodes.values()}, prefixes)
    except (KeyError, TypeError, ValueError) as error:
        hint = "jaxmod works with Spack 1.0 and 1.1."
        raise JaxmodError(f"Cannot tell from {folder}/spack.lock what Spack installed: {error!r}.", hint) from error


def _site_folders(installation: Installation, request: Request) -> list[Path]:
    patterns = [f"{lib}/python{request.python.series}/site-packages" for lib in ("lib", "lib64")]
    prefixes = (prefix for name, prefix in sorted(installation.prefixes.items()) if name.startswith("py-"))
    return [prefix / pattern for prefix in prefixes for pattern in patterns if (prefix / pattern).is_dir()]


def _toolkit(installation: Installation) -> Toolkit:
    cuda = installation.prefixes["py-jaxlib"] / "cuda"
    files = {str(path.relative_to(cuda)): str(path) for path in sorted(cuda.rglob("*")) if not path.is_dir()}
    versions = {
        name: str(release_of(text)) for name, text in installation.versions.items() if name in _TOOLKIT_PACKAGES
    }
    return Toolkit("spack", files, versions, stamp=stamp_of(files))


def _add_pip(installation: Installation, request: Request, prefix: Path) -> None:
    """Without its own, `pip` in a shell with the module loaded would be another Python's."""
    wheel = next((installation.prefixes["py-jax"] / "share" / "jaxmod").glob("pip-*.whl"), None)
    if wheel is None:
        raise JaxmodError(
            f"{installation.prefixes['py-jax']} lacks its pip wheel.", "Have Spack uninstall it, and try again."
        )
    done = run(
        [prefix / "bin/python", "-I", wheel / "pip", "--isolated", "install", "--no-index", "--no-cache-dir", wheel],
        10 * MINUTE,
        environ={"PIP_CONFIG_FILE": os.devnull, **request.python.environ()},
    )
    if done.returncode:
        raise JaxmodError(f"Cannot add pip to {request.name}: {done.stderr.strip()}")


def build_on_spack(catalog: Catalog, tree: Tree, request: Request, installation: Installation, prefix: Path) -> Receipt:
    """A venv that holds only pip and the paths of Spack's packages, so the module needs no PYTHONPATH."""
    start_prefix(tree, request, prefix)
    _add_pip(installation, request, prefix)
    own, folders = site_packages_of(prefix, request.python), _site_folders(installation, request)
    (own / "spack.pth").write_text("".join(f"{folder}\n" for folder in folders), encoding="utf-8")
    (prefix / "spack.lock").write_bytes(installation.lock)
    nvidia = [place / "share" / name for name, place in installation.prefixes.items() if name.startswith("nvidia-")]
    packages = dict(sorted(item for folder in (own, *folders, *nvidia) for item in installed_in(folder).items()))
    toolkit = request.toolkit
    if toolkit is None and request.build.cuda_major:
        toolkit = _toolkit(installation)
    return finish_prefix(catalog, request, prefix, packages, toolkit)
