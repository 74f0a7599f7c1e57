"""The shapes of the JSON in a tree's index. A stored record may have more keys than these, and keeps them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, cast

if TYPE_CHECKING:
    from jaxmod.stack.fingerprint import MadeFor

R = TypeVar("R", bound=Mapping[str, Any])

_Contents = TypedDict(
    "_Contents",
    {
        "jaxlib": str,
        "local": str,
        "python": str,
        "arch": str,
        "versions": dict[str, str],
        "with": dict[str, str],
        "cuda_from": str | None,
        "oldest_driver": str | None,
        "capabilities": list[str],
    },
)


class Contents(_Contents, total=False):
    """The optional keys are an application's."""

    summary: str
    commands: list[str]


class StoredOptions(TypedDict, total=False):
    """`Options`, less those that have their default value."""

    env: dict[str, str]
    library_path: bool
    default: bool
    deprecated: str
    hidden: bool
    kernel: bool
    module: str
    depends_on: list[str]
    class_env: dict[str, dict[str, str]]
    test: str
    description: str
    networks: dict[str, str]
    compat_directory: str
    compat: dict[str, Any]


class EarlierBuild(TypedDict):
    prefix: str
    request: MadeFor


class Tool(TypedDict, total=False):
    """The `jaxmod` module. It is empty in a tree that has none."""

    name: str
    prefix: str
    python: str
    operations: list[list[str]]


class AppliedSite(TypedDict, total=False):
    """What a tree remembers of the site.yaml that was last applied."""

    nodes: list[dict[str, Any]]
    """`Node.to_json` of each class, with its options for sbatch under `slurm`."""
    keep_days: int
    id: str
    file: str
    digest: str


def with_unknown_keys(new: R, old: Mapping[str, Any], shape: type) -> R:
    """`new`, and the keys of `old` that `shape` does not have."""
    unknown = {key: value for key, value in old.items() if key not in shape.__annotations__}
    return cast(R, {**new, **unknown})
