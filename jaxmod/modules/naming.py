"""The names of modules: a site's template for those that jaxmod writes, and those that a stack depends on."""

from __future__ import annotations

import re
from collections.abc import Mapping

from jaxmod.errors import JaxmodError
from jaxmod.match.names import StackName
from jaxmod.text import did_you_mean, listed

FIELDS = ("version", "flavor", "label", "cuda", "cudnn", "python")
TOOL_FAMILY = "jaxmod"
_FIELD = re.compile(r"\{([^{}]*)\}")
_PART = r"[A-Za-z0-9][A-Za-z0-9._+-]{0,99}"


def check_module_name(name: str) -> None:
    """Refuse a name that would leave the module directory, or that a module system or a shell would misread."""
    parts = name.split("/")
    if not all(re.fullmatch(_PART, part) for part in parts) or len(parts) > 5:
        raise JaxmodError(
            f"{name[:100]!r} cannot be the name of a module.",
            "Each part between slashes starts with a letter or a digit, and has only letters, digits and . _ + -",
        )
    if len(parts) == 1:
        raise JaxmodError(f"The module name {name} has no version.", f"Write it as in {name}/1.0.")
    if name.endswith((".lua", "/default")) or parts[0] == TOOL_FAMILY:
        raise JaxmodError(f"The module name {name} is reserved.", "Choose another name.")


def read_template(text: str) -> str:
    """A module's name, which may have fields in braces."""
    for field in _FIELD.findall(text):
        if field not in FIELDS:
            hint = did_you_mean(field, FIELDS, 1) or f"The fields are {listed(FIELDS)}."
            raise JaxmodError(f"A module's name has no field {field[:60]!r}.", hint)
    try:
        check_module_name(_FIELD.sub(lambda match: "" if match[1] == "label" else match[1].upper(), text))
    except JaxmodError as error:
        if "{" not in text:
            raise
        raise JaxmodError(f"The template {text[:100]!r} gives an invalid name. {error.message}", error.hint) from None
    return text


def module_name(template: str, stack: StackName, versions: Mapping[str, str], python: str) -> str:
    """`versions` holds the versions of the stack's components. With no template, a module has its stack's own name."""
    if not template:
        return str(stack)
    fields = {"version": str(stack.version), "flavor": str(stack.flavor), "python": python}
    fields["label"] = f"-{stack.label}" if stack.label else ""
    for component in ("cuda", "cudnn"):
        if component in versions:
            fields[component] = ".".join(versions[component].split(".")[:2])
        elif f"{{{component}}}" in template:
            raise JaxmodError(
                f"{stack} has no {{{component}}} for its module's name.", "Give the stack its own `module`."
            )
    return _FIELD.sub(lambda match: fields[match[1]], template)


def family_of(module: str) -> str:
    """What `module load` takes for the default version. It is also the directory of the modulefile."""
    return module.rpartition("/")[0]


def is_named_jax(module: str) -> bool:
    return re.fullmatch(r"(.*/)?(py-)?jax", family_of(module), re.IGNORECASE) is not None


def names_an_application(template: str) -> bool:
    """`colabfold/1.6` does. `ml/{version}` does not, since that is the site's name for JAX itself."""
    return bool(template) and not is_named_jax(template) and not template.rpartition("/")[2].startswith("{version}")


def in_version_order(name: str) -> list[tuple[int, int, str]]:
    return [(1, int(word), "") if word.isdigit() else (0, 0, word) for word in re.findall(r"[0-9]+|[a-zA-Z]+", name)]


def read_dependency(name: str) -> str:
    """One of the site's own modules, with or without its version. A hidden one has a dot before its version."""
    if not re.fullmatch(rf"{_PART}(/\.?{_PART}){{0,4}}", name):
        raise JaxmodError(
            f"{name[:100]!r} is not the name of a module.", "Give one module at a time, as `module load` takes it."
        )
    return name


def read_family(name: str) -> str:
    """Lmod uses the family in the name of an environment variable."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,63}", name):
        raise JaxmodError(f"{name[:60]!r} cannot be the name of a module family.", "Use letters, digits and _.")
    return name
