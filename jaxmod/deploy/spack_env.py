"""`jaxmod spack env`: a Spack environment whose modules are named and loaded as the tree's own are."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from jaxmod.deploy.wanted import check_module
from jaxmod.errors import JaxmodError
from jaxmod.modules.layout import Layout
from jaxmod.modules.naming import module_name, read_dependency, read_template
from jaxmod.spack.environment import Choices, Stack
from jaxmod.stack.request import read_extras
from jaxmod.stack.tree import Tree


def choices_for(
    tree: Tree, cuda_from: str | None, deps: bool, extras: Sequence[str], module: str | None, depends_on: Sequence[str]
) -> Choices:
    template = Layout.of(tree).name if module is None else read_template(module)
    modules = tuple(dict.fromkeys(map(read_dependency, depends_on)))

    def name_of(stack: Stack, versions: Mapping[str, str]) -> str:
        if stack.python is None and "{python}" in template:
            hint = "Give --python, or choose another name with --module."
            raise JaxmodError(
                f"The module name {template} needs a Python version, but that choice is left to Spack.", hint
            )
        name = module_name(template, stack.name, versions, stack.python.series if stack.python else "")
        check_module(name, modules)
        return name

    return Choices(cuda_from, deps, extras=read_extras(extras), depends_on=modules, module_name=name_of)
