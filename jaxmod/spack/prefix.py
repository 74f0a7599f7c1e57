"""A stack's prefix that only points to what Spack installed."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from packaging.requirements import Requirement

from jaxmod.catalog import Catalog
from jaxmod.errors import JaxmodError, Refusal
from jaxmod.installed import installed_in
from jaxmod.process import MINUTE, run
from jaxmod.spack.companions import SUPPORT
from jaxmod.spack.source import TOOLKIT_PACKAGES, Installation
from jaxmod.stack.build import finish_prefix, start_prefix
from jaxmod.stack.receipt import Receipt, site_packages_of
from jaxmod.stack.request import Request
from jaxmod.stack.toolkit import Toolkit, stamp_of
from jaxmod.stack.tree import Tree
from jaxmod.stack.verify import modules_of
from jaxmod.text import last_line
from jaxmod.versions import release_of

# Spack puts its own line first where the interpreter's path is too long for the kernel.
_PYTHON_SHEBANG = re.compile(rb"(#!.*/sbang\n)?#!.*/python[\d.]*\n")


def _site_folders(installation: Installation, request: Request) -> list[Path]:
    """The site-packages directories of Spack's packages, in search order."""
    patterns = [f"{lib}/python{request.python.series}/site-packages" for lib in ("lib", "lib64")]
    prefixes = (prefix for name, prefix in sorted(installation.prefixes.items()) if name.startswith("py-"))
    folders = [prefix / pattern for prefix in prefixes for pattern in patterns if (prefix / pattern).is_dir()]
    return [*folders, *(folder / SUPPORT for folder in folders if (folder / SUPPORT).is_dir())]


def _toolkit(installation: Installation) -> Toolkit:
    cuda = installation.prefixes["py-jaxlib"] / "cuda"
    files = {str(path.relative_to(cuda)): str(path) for path in sorted(cuda.rglob("*")) if not path.is_dir()}
    versions = {name: str(release_of(text)) for name, text in installation.versions.items() if name in TOOLKIT_PACKAGES}
    return Toolkit("spack", files, versions, stamp=stamp_of(files))


def _add_pip(installation: Installation, request: Request, prefix: Path) -> None:
    """Otherwise, with the module loaded, `pip` would belong to another Python."""
    wheel = next((installation.prefixes["py-jax"] / "share" / "jaxmod").glob("pip-*.whl"), None)
    if wheel is None:
        raise JaxmodError(
            f"{installation.prefixes['py-jax']} lacks its pip wheel.",
            "Remove that py-jax with `spack uninstall`, and try again.",
        )
    done = run(
        [prefix / "bin/python", "-I", wheel / "pip", "--isolated", "install", "--no-index", "--no-cache-dir", wheel],
        10 * MINUTE,
        environ={"PIP_CONFIG_FILE": os.devnull, **request.python.environ()},
    )
    if done.returncode:
        raise JaxmodError(f"Cannot add pip to {request.name}: {done.stderr.strip()}")


def _add_commands(installation: Installation, names: Sequence[str], prefix: Path) -> None:
    """Copy the packages' scripts to run under the stack's Python, so that they need no PYTHONPATH."""
    for name in names:
        for script in sorted(installation.prefixes[f"py-{name}"].glob("bin/*")):
            own = prefix / "bin" / script.name
            if not script.is_file() or own.exists():
                continue
            text = script.read_bytes()
            if shebang := _PYTHON_SHEBANG.match(text):
                own.write_bytes(f"#!{prefix}/bin/python\n".encode() + text[shebang.end() :])
                own.chmod(0o755)
            else:
                own.symlink_to(script)


def _check_imports(request: Request, names: Sequence[str], folders: Sequence[Path], prefix: Path) -> None:
    """Import the added packages here, since verification imports only those inside the prefix."""
    for module in (module for folder in folders for module in modules_of(folder, names)):
        command = [f"{prefix}/bin/python", "-I", "-B", "-c", f"import {module}"]
        done = run(command, 10 * MINUTE, environ={**os.environ, **request.python.environ(), "JAX_PLATFORMS": "cpu"})
        if done.returncode:
            message = f"{request.name} is not published, since `import {module}` fails: {last_line(done.stderr)}"
            raise Refusal(message, "Ask for another version of that package, or use another release of JAX.")


def build_on_spack(catalog: Catalog, tree: Tree, request: Request, installation: Installation, prefix: Path) -> Receipt:
    """A venv that holds only pip and the paths of Spack's packages, so the module needs no PYTHONPATH."""
    start_prefix(tree, request, prefix)
    _add_pip(installation, request, prefix)
    own, folders = site_packages_of(prefix, request.python), _site_folders(installation, request)
    (own / "spack.pth").write_text("".join(f"{folder}\n" for folder in folders), encoding="utf-8")
    (prefix / "spack.lock").write_bytes(installation.lock)
    nvidia = [place / "share" / name for name, place in installation.prefixes.items() if name.startswith("nvidia-")]
    packages: dict[str, str] = {}
    for folder in (own, *folders, *nvidia):
        packages = installed_in(folder) | packages
    added = [Requirement(text).name for text in request.extras]
    _add_commands(installation, added, prefix)
    _check_imports(request, added, folders, prefix)
    toolkit = request.toolkit
    if toolkit is None and request.build.cuda_major:
        toolkit = _toolkit(installation)
    return finish_prefix(catalog, request, prefix, dict(sorted(packages.items())), toolkit)
