"""Lists the public functions, classes and constants of the jaxmod that runs this, with their arguments.

PATH/TO/THAT/RELEASES/python -I tests/formats/interface.py > tests/formats/COMMIT.txt
"""

import ast
import importlib
import inspect
import pkgutil

import jaxmod


def arguments(function):
    """`name`, `name=` with a default, `*name` for keyword-only, and `...` where any is taken."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return ["..."]
    words = []
    for parameter in parameters:
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            words.append("...")
            continue
        star = "*" if parameter.kind == parameter.KEYWORD_ONLY else ""
        default = "" if parameter.default is parameter.empty else "="
        words.append(f"{star}{parameter.name}{default}")
    return words


def _defined_in(module):
    for statement in ast.parse(inspect.getsource(module)).body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            yield statement.name
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
            yield from (node.id for node in names if isinstance(node.ctx, ast.Store) and node.id[0].isupper())


def _line(path, value):
    if callable(value):
        return f"{path}({', '.join(arguments(value))})"
    return path


def lines():
    for found in pkgutil.walk_packages(jaxmod.__path__, "jaxmod."):
        if found.name == "jaxmod.__main__" or found.name.startswith("jaxmod.share"):
            continue
        module = importlib.import_module(found.name)
        for name in sorted({*_defined_in(module), *getattr(module, "__all__", ())}):
            if name.startswith("_") or len(name) == 1:
                continue
            value = getattr(module, name)
            yield _line(f"{found.name}:{name}", value)
            if inspect.isclass(value):
                for member in sorted(vars(value)):
                    if not member.startswith("_"):
                        yield _line(f"{found.name}:{name}.{member}", getattr(value, member))


if __name__ == "__main__":
    print("\n".join(lines()))
