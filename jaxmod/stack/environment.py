"""What loading a stack does, as one list of operations. Modulefiles, `jaxmod run` and the probe all render it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from jaxmod.errors import JaxmodError
from jaxmod.stack.receipt import Receipt

SET, PREPEND, APPEND, FLAG, LOAD = "set", "prepend", "append", "flag", "load"

_RESERVED = {
    "PATH": "the module manages it",
    "LD_LIBRARY_PATH": "the module manages it",
    "CUDA_ROOT": "the module manages it",
    "PYTHONPATH": "it would break every other Python in the shell",
    "PYTHONHOME": "it would break every other Python in the shell",
    "JAX_PLATFORMS": "sbatch would carry it from the login node to the GPU node",
    "JAX_PLATFORM_NAME": "sbatch would carry it from the login node to the GPU node",
}
# Any character outside this set is changed by some shell or module system, and zsh expands a leading `=`.
_UNSAFE_IN_VALUE = r"[^A-Za-z0-9 /._+@=,:%^#;|&()<>*?-]|(?<![^:])="
_LONGEST_VALUE = 1000


class Operation(NamedTuple):
    kind: str
    """SET a variable, PREPEND or APPEND a directory to a path, add a FLAG to a list of words, or LOAD a module."""
    name: str
    value: str = ""


def check_variable(name: str, value: str) -> None:
    """Refuse a variable that a site wants set, if a module cannot carry it safely."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,99}", name):
        raise JaxmodError(f"{name!r} is not the name of a variable.")
    reason = "the module manages it" if name.startswith(("JAXMOD_", "LMOD_", "MODULE")) else _RESERVED.get(name)
    if reason:
        raise JaxmodError(f"A stack cannot set {name}: {reason}.")
    if match := re.search(_UNSAFE_IN_VALUE, value):
        raise JaxmodError(f"The value of {name} has {match[0]!r}, which not every shell and module system passes on.")
    if len(value) > _LONGEST_VALUE or not value.strip():
        raise JaxmodError(f"The value of {name} must have 1 to {_LONGEST_VALUE} characters.")
    if name == "XLA_FLAGS" and not all(word.startswith("--") for word in value.split()):
        raise JaxmodError("Each word of XLA_FLAGS must be a flag, such as --xla_gpu_autotune_level=2.")


def names_a_file(flags: str) -> bool:
    """XLA reads a value that does not start with a dash as the name of a file, and aborts if more follows."""
    return bool(flags.strip()) and not flags.lstrip().startswith("-")


def _with_flag(flags: str, flag: str) -> str:
    if not flags:
        return flag
    if flags.split()[-1:] == [flag]:
        return flags
    return f"{flags} {flag}"


@dataclass(frozen=True)
class Environment:
    operations: tuple[Operation, ...]

    @classmethod
    def from_json(cls, rows: Iterable[Iterable[str]]) -> Environment:
        return cls(tuple(Operation(*row) for row in rows))

    def to_json(self) -> list[list[str]]:
        return [list(operation) for operation in self.operations]

    @property
    def modules(self) -> list[str]:
        return [operation.name for operation in self.operations if operation.kind == LOAD]

    def changes(self, environ: Mapping[str, str]) -> dict[str, str]:
        """The variables that loading gives new values. The site's modules are not run: `cuda/` links to their files."""
        changed: dict[str, str] = {}
        for kind, name, value in self.operations:
            old = changed.get(name, environ.get(name, ""))
            if kind == SET:
                changed[name] = value
            elif kind in (PREPEND, APPEND):
                others = [folder for folder in old.split(":") if folder != value] if old else []
                changed[name] = ":".join([value, *others] if kind == PREPEND else [*others, value])
            elif kind == FLAG and not names_a_file(old):
                changed[name] = _with_flag(old, value)
        return changed

    def applied_to(self, environ: Mapping[str, str]) -> dict[str, str]:
        return {**environ, **self.changes(environ)}


def _operations(receipt: Receipt, variables: Mapping[str, str], library_path: bool) -> Iterator[Operation]:
    prefix = receipt.prefix
    if receipt.toolkit:
        for module in receipt.toolkit.modules:
            yield Operation(LOAD, module)
    yield Operation(SET, "JAXMOD_PREFIX", str(prefix))
    yield Operation(PREPEND, "PATH", f"{prefix}/bin")
    yield from (Operation(APPEND, "LD_LIBRARY_PATH", folder) for folder in receipt.python.library_path)
    for name, value in variables.items():
        if name == "XLA_FLAGS":
            for flag in value.split():
                yield Operation(FLAG, name, flag)
        else:
            yield Operation(SET, name, value)
    if receipt.toolkit:
        # From 0.4.35 JAX puts CUDA_ROOT in the place of the flag, so the flag alone loses to a cuda module.
        yield Operation(FLAG, "XLA_FLAGS", f"--xla_gpu_cuda_data_dir={prefix}/cuda")
        yield Operation(SET, "CUDA_ROOT", f"{prefix}/cuda")
        # The wheels' RPATH does not keep a foreign nvJitLink or cuDNN out, and an external CUDA has no RPATH at all.
        if library_path or receipt.toolkit.source != "wheels":
            yield Operation(PREPEND, "LD_LIBRARY_PATH", f"{prefix}/cuda/lib")


def stack_environment(
    receipt: Receipt, variables: Mapping[str, str] | None = None, library_path: bool = True
) -> Environment:
    return Environment(tuple(_operations(receipt, variables or {}, library_path)))
