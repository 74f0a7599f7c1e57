"""A combination from versions as people paste them."""

from __future__ import annotations

import re

from jaxmod.catalog import Catalog
from jaxmod.catalog.flavor import Flavor
from jaxmod.errors import JaxmodError
from jaxmod.match.names import StackName, read_name
from jaxmod.match.subject import Combination
from jaxmod.versions import Version, parse_cuda, parse_cudnn, parse_version


def read_python(text: str) -> str:
    """The series of `3.12`, `Python 3.12.4`, `cp312` or `3.13t`."""
    match = re.fullmatch(
        r"(?:python|cp|py|v)? ?([23])\.?(\d{1,2})(?:\.(?:\d+\w*?|x))?(t?)", text.strip().lower(), re.ASCII
    )
    if not match:
        raise JaxmodError(f"{text!r} is not a Python version.", "Give one such as 3.12.")
    return f"{match[1]}.{int(match[2])}{match[3]}"


def read_flavor(text: str) -> Flavor:
    flavor = text.strip().lower()
    if not re.fullmatch(r"cpu|cuda\d\d?", flavor, re.ASCII):
        raise JaxmodError(f"{text!r} is not a flavor.", "The flavors are cpu, cuda11, cuda12 and cuda13.")
    return Flavor(flavor)


def read_cuda(catalog: Catalog, text: str) -> Version:
    """`12.2`, `cuda/12.2` or `CUDA Version: 12.2`."""
    version = parse_cuda(re.sub(r"(?i)^\s*cuda(?: version:)?[ /_-]*", "", text))
    if not 9 <= version[0] <= max(catalog.toolkit_drivers)[0] + 1:
        hint = "Give a CUDA version such as 12.2. For a driver version such as 535.104.05, use --driver."
        raise JaxmodError(f"{version} is not a version of CUDA that JAX has run on.", hint)
    return version


def _release(text: str, project: str) -> Version:
    """`0.5` is 0.5.0, as it is for pip."""
    version = parse_version(re.sub(rf"^\s*{project}[ =/@-]*", "", text), f"{project} version")
    if text.strip().endswith(("x", "*")):
        raise JaxmodError(
            f"{text!r} stands for several releases.", f"Give one release. `jaxmod query {version}` lists them."
        )
    return version if len(version) > 2 else Version.of(*(*version, 0, 0)[:3])


def read_combination(
    name: str | None = None,
    jax: str | None = None,
    jaxlib: str | None = None,
    flavor: str | None = None,
    cuda: str | None = None,
    cudnn: str | None = None,
    python: str | None = None,
    **others: str | None,
) -> Combination:
    """`others` are the versions of further components and packages that the rules name."""
    stack = read_name(name) if name else StackName()
    if stack is None:
        raise JaxmodError(f"{name!r} is not the name of a stack.", "A name looks like jax/0.4.28-cuda12.")
    if (stack.version and jax) or (stack.flavor and flavor):
        raise JaxmodError(f"{name} already gives the version and the flavor.", "Leave out --jax and --flavor.")
    jaxlib, _, local = (jaxlib or "").partition("+")
    versions = {
        "cuda": parse_cuda(cuda) if cuda else None,
        "cudnn": parse_cudnn(cudnn) if cudnn else None,
    }
    versions.update({key: parse_version(text, f"{key} version") for key, text in others.items() if text})
    return Combination(
        jax=_release(jax, "jax") if jax else stack.version,
        jaxlib=_release(jaxlib, "jaxlib") if jaxlib else None,
        flavor=read_flavor(flavor) if flavor else stack.flavor,
        local=local.strip().lower(),
        python=read_python(python) if python else None,
        versions={component: version for component, version in versions.items() if version},
    )
