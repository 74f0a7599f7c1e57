"""Reading site.yaml. Every problem is reported at once, with its line."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from jaxmod.catalog import CPU, Catalog, load_catalog
from jaxmod.catalog.flavor import DEFAULT_GPU_FLAVOR
from jaxmod.deploy.wanted import WantedStack, arch_of
from jaxmod.detect import read_driver
from jaxmod.errors import JaxmodError
from jaxmod.files import check_format
from jaxmod.match.advice import advise, name_of
from jaxmod.match.choose import known_name
from jaxmod.match.limits import INCOMPATIBLE
from jaxmod.match.names import StackName
from jaxmod.match.subject import Combination, Node, node_class_named, read_cpu
from jaxmod.match.verdict import judge
from jaxmod.modules.entries import Options
from jaxmod.pythons import Interpreter, inspect_python, series_of
from jaxmod.quoting import check_safe
from jaxmod.site.document import Document, Value, truth, whole_number
from jaxmod.site.model import Site
from jaxmod.stack.environment import check_variable
from jaxmod.stack.request import read_extra
from jaxmod.stack.tree import Tree
from jaxmod.text import listed
from jaxmod.versions import parse_version

FORMAT = 1

SITE_KEYS = {
    "version": "The format of this file: 1.",
    "root": "The tree. A relative path is relative to this file. Default: as for `--root`.",
    "python": "The Python for every stack: a path, or a version such as 3.12. Default: one that fits each stack.",
    "nodes": "The node classes, by name.",
    "stacks": "The stacks, each a name alone or a mapping.",
    "index": "The main package index, in place of pip's or uv's. `${NAME}` stands for an environment variable.",
    "extra_indexes": "Indexes that are asked before the main one. `${NAME}` works here too.",
    "wheel_folders": "Directories of wheels, or pages of links to them.",
    "library_path": "`false` leaves `LD_LIBRARY_PATH` out of the modules of wheel stacks. Default: true.",
    "keep_days": "For how long `site gc` keeps what is no longer published. Default: 30.",
    "jaxmod_module": "`false` leaves out the `jaxmod` module. Default: true.",
    "title": "The heading of the page that `site docs` writes.",
}
NODE_KEYS = {
    "gpu": "The model or compute capability: A100, a100-sxm4-80gb, sm_80, 8.0.",
    "gpu_count": "The GPUs in one node.",
    "driver": "The NVIDIA driver's version.",
    "target": "x86_64, aarch64 or an archspec target. Default: x86_64 if another class names one, else this machine's.",
    "glibc": "The version of glibc. Default: this machine's.",
    "slurm": "sbatch options for `verify --slurm` and the job script of `site docs`.",
}
STACK_KEYS = {
    "name": "The full name, such as jax/0.4.28-cuda12.",
    "with": "Packages to add, as they were 30 days after that JAX was released.",
    "python": "This stack's own Python.",
    "nodes": "The node classes that it must suit. Default: all.",
    "cuda": "The site's own CUDA: `{modules: [...]}` or `{prefixes: [...]}`.",
    "from": "`wheels` or `spack`. Default: wheels.",
    "default": "`true` makes it what `module load jax` takes.",
    "env": "Variables that the module sets. `XLA_FLAGS` is added to the user's own.",
    "deprecated": "A message to show at each load.",
    "hidden": "`true` keeps it out of `module avail` and `jaxmod query`. It still loads by name.",
    "library_path": "This stack's own `library_path`.",
    "kernel": "`true` adds ipykernel, and publishes a Jupyter kernel under `ROOT/share/jupyter`.",
}
SLURM_KEYS = ("account", "constraint", "gres", "mem", "nodelist", "nodes", "partition", "qos", "reservation", "time")


@cache
def named_python(text: str) -> Interpreter:
    return inspect_python(text)


def _line_of_text(text: str) -> str:
    text = " ".join(text.split())
    if not text.isprintable() or len(text) > 500:
        raise JaxmodError("It must be at most 500 printable characters.")
    return text


def _place(text: str) -> str:
    if not re.fullmatch(r"(https?|file)://\S+|(?!.*://).+", text) or not text.isprintable():
        raise JaxmodError("It must be a directory, or an http, https or file URL.")
    return text


def _slurm_value(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9\[][A-Za-z0-9_.,:=@/+&|*\[\]-]{0,199}", text):
        raise JaxmodError(f"{text[:60]!r} is not a value that sbatch takes.")
    return text


def _source(text: str) -> str:
    if text.lower() not in ("wheels", "spack"):
        raise JaxmodError(f"{text[:60]!r} is neither wheels nor spack.")
    return text.lower()


def _safe(what: str, text: str) -> str:
    check_safe(text, what)
    return text


class _Reader:
    def __init__(self, path: Path, root: str | None) -> None:
        self.document = Document(path)
        self.top = self.document.mapping(self.document.load(), "site.yaml", SITE_KEYS)
        version = self.document.scalar(self.top.get("version"), "version", whole_number)
        if version:
            check_format(version, FORMAT, path)
        elif version == 0 or "version" not in self.top or self.top["version"].content is None:
            self.document.note(1, "The file must have the line `version: 1`.")
        self.root = Tree.at(root or self.document.scalar(self.top.get("root"), "root", self._folder)).root
        self.catalog = load_catalog([self.root, Tree.at().root])
        self.slurm: dict[str, dict[str, str]] = {}
        self.nodes = self._nodes()

    def _path(self, text: str) -> str:
        if not text or not text.isprintable():
            raise JaxmodError("The path is empty, or has a control character.")
        return os.path.abspath(self.document.path.parent / os.path.expanduser(text))

    def _folder(self, text: str) -> str:
        return _safe("The path", self._path(text))

    def _python(self, text: str) -> str:
        path = self._path(text)
        return path if "/" in text else text

    def _nodes(self) -> tuple[Node, ...]:
        document, nodes = self.document, {}
        for name, value in document.mapping(self.top.get("nodes"), "nodes").items():
            if not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,63}", name, re.ASCII):
                document.note(value.key_line, f"The node class {name[:60]!r} needs a name of letters, digits and _ . -")
            elif name.lower() in nodes:
                document.note(value.key_line, f"The node class {name} differs from another only in case.")
            keys = document.mapping(value, f"Node class {name}", NODE_KEYS)
            nodes[name.lower()] = Node(
                name,
                document.scalar(keys.get("gpu"), "gpu", self.catalog.gpu),
                document.scalar(keys.get("driver"), "driver", read_driver),
                document.scalar(keys.get("target"), "target", read_cpu),
                document.scalar(keys.get("glibc"), "glibc", partial(parse_version, what="glibc version")),
                document.scalar(keys.get("gpu_count"), "gpu_count", whole_number),
            )
            options = document.mapping(keys.get("slurm"), "slurm", SLURM_KEYS)
            read = {key: document.scalar(item, key, _slurm_value) for key, item in options.items()}
            self.slurm[name] = {key: text for key, text in read.items() if text}
        if any(node.cpu for node in nodes.values()):
            # Otherwise the same file would mean other trees on an Arm node than on an x86 one.
            return tuple(node._replace(cpu=node.cpu or read_cpu("x86_64")) for node in nodes.values())
        return tuple(nodes.values())

    def _class(self, text: str) -> Node:
        return node_class_named(self.nodes, text, "Describe it under `nodes`.")

    def _name(self, text: str) -> StackName:
        name = known_name(self.catalog, text[:100])
        if name.flavor is None:
            example = StackName(name.version or next(iter(self.catalog.releases)), DEFAULT_GPU_FLAVOR)
            raise JaxmodError(f"{text} could come to mean another stack.", f"Give the full name, such as {example}.")
        return name

    def _variables(self, value: Value | None) -> dict[str, str]:
        def checked(name: str, text: str) -> str:
            check_variable(name, text)
            return text

        items = self.document.mapping(value, "env").items()
        read = {
            name: self.document.scalar(Value(x.line, x.content or ""), "env", partial(checked, name))
            for name, x in items
        }
        return {name: text for name, text in read.items() if text}

    def _stack(self, value: Value, python: str | None, library_path: bool) -> WantedStack | None:
        document = self.document
        keys = {"name": value} if isinstance(value.content, str) else document.mapping(value, "A stack", STACK_KEYS)
        if isinstance(value.content, dict) and (keys.get("name") or Value(0, None)).content is None:
            document.note(value.line, "This stack has no `name`.")

        def switch(key: str, default: bool = False) -> bool:
            chosen = document.scalar(keys.get(key), key, truth)
            return default if chosen is None else chosen

        cuda = document.mapping(keys.get("cuda"), "cuda", ("modules", "prefixes"))
        message = document.scalar(keys.get("deprecated"), "deprecated", _line_of_text) or ""
        message = {"true": "use another version", "false": "", "no": ""}.get(message.lower(), message)
        options = Options(
            env=self._variables(keys.get("env")),
            library_path=switch("library_path", library_path),
            default=switch("default"),
            deprecated=message,
            hidden=switch("hidden"),
            kernel=switch("kernel"),
        )
        if "nodes" in keys and keys["nodes"].content == []:
            document.note(keys["nodes"].line, "nodes is empty. Leave it out to mean every class.")
        classes = document.scalars(keys.get("nodes"), "nodes", self._class)
        extras = set(document.scalars(keys.get("with"), "with", read_extra))
        if options.kernel:
            extras.add("ipykernel")
        name = document.scalar(keys.get("name"), "name", self._name)
        stack = WantedStack(
            name=name or StackName(),
            line=value.line,
            nodes=tuple(
                node for node in self.nodes if node in classes or not document.items(keys.get("nodes"), "nodes")
            ),
            extras=tuple(sorted(extras)),
            python=document.scalar(keys.get("python"), "python", self._python) or python,
            cuda={
                "modules": document.scalars(cuda.get("modules"), "modules", partial(_safe, "The module")),
                "prefixes": document.scalars(cuda.get("prefixes"), "prefixes", self._folder),
            },
            source=document.scalar(keys.get("from"), "from", _source) or "wheels",
            options=options,
        )
        return stack if name else None

    def site(self) -> Site:
        document, top = self.document, self.top
        python = document.scalar(top.get("python"), "python", self._python)
        library_path = document.scalar(top.get("library_path"), "library_path", truth) is not False
        if "stacks" not in top or top["stacks"].content is None:
            document.note(1, "The file has no `stacks`. To retire them all, say `stacks: []`.")
        read = (self._stack(item, python, library_path) for item in document.items(top.get("stacks"), "stacks"))
        site = Site(
            path=document.path,
            root=self.root,
            nodes=self.nodes,
            slurm=self.slurm,
            stacks=tuple(filter(None, read)),
            index=document.scalar(top.get("index"), "index", _place),
            extra_indexes=document.scalars(top.get("extra_indexes"), "extra_indexes", _place),
            wheel_folders=document.scalars(top.get("wheel_folders"), "wheel_folders", _place),
            jaxmod_module=document.scalar(top.get("jaxmod_module"), "jaxmod_module", truth) is not False,
            title=document.scalar(top.get("title"), "title", _line_of_text) or Site.title,
        )
        keep_days = document.scalar(top.get("keep_days"), "keep_days", whole_number)
        return site if keep_days is None else replace(site, keep_days=keep_days)


def wanted_by(stack: WantedStack) -> Combination:
    from_wheels = not any(stack.cuda.values())
    return Combination(
        stack.name.version, None, stack.name.flavor, "", series_of(stack.python, named_python), {}, from_wheels
    )


def _impossible(catalog: Catalog, stack: WantedStack, nodes: Sequence[Node]) -> Iterator[str]:
    wanted = wanted_by(stack)
    if judge(catalog, wanted, nodes).status != INCOMPATIBLE:
        return
    verdict, other = advise(catalog, wanted, nodes)
    reasons = [reason for reason in verdict.reasons if reason.severity == INCOMPATIBLE]
    fitting = [node.name for node in stack.nodes if judge(catalog, wanted, [node]).status != INCOMPATIBLE]
    for reason in reasons:
        fix = f"Use {name_of(other)}." if other and reason.node else reason.fix
        if fitting and reason.node:
            fix = f"{fix[:-1]}, or limit this stack with `nodes: [{', '.join(fitting)}]`."
        where = f" on node class {reason.node}" if reason.node else ""
        yield f"{stack.name} cannot run{where}: {reason.message}\n{fix}"


def _conflicts(catalog: Catalog, site: Site, judged: bool) -> Iterator[tuple[int, str]]:
    lines: dict[StackName, int] = {}
    defaults: Mapping[str, list[WantedStack]] = {arch: [] for arch in site.architectures}
    for stack in site.stacks:
        name = stack.name
        if name in lines:
            yield stack.line, f"{name} is already on line {lines[name]}. A label tells two apart: {name}-other."
        lines.setdefault(name, stack.line)
        if any(stack.cuda.values()) and name.flavor == CPU:
            yield stack.line, f"{name} cannot take `cuda`: it uses none."
        elif any(stack.cuda.values()) and stack.source == "spack":
            yield stack.line, f"{name} cannot take `cuda`: Spack does that."
        for arch in dict.fromkeys(map(arch_of, stack.nodes)) or site.architectures:
            if judged:
                for problem in _impossible(catalog, stack, stack.nodes_on(arch)):
                    yield stack.line, problem
            if stack.options.default:
                defaults[arch].append(stack)
    for arch, stacks in defaults.items():
        if len(stacks) > 1:
            yield stacks[1].line, f"Only one stack can be the default, not {listed(x.name for x in stacks)}."
        gpu = any(x.name.flavor != CPU and x.is_for(arch) and not x.options.hidden for x in site.stacks)
        for stack in stacks:
            if stack.options.hidden:
                yield stack.line, f"{stack.name} cannot be both hidden and the default."
            if gpu and stack.name.flavor == CPU:
                yield (
                    stack.line,
                    f"{stack.name} cannot be the default beside GPU stacks: jobs would run on the CPU unawares.",
                )


def load_site(path: Path, root: str | None = None, judged: bool = True) -> tuple[Site, Catalog]:
    """The site, and the catalog with its tree's overlay. `root` stands in for the file's own.

    Unless `judged`, a stack that cannot run is let through, for the commands that look after what is published.
    """
    if not path.is_file():
        hint = "" if path.exists() else f"`jaxmod site init {path}` writes one."
        raise JaxmodError(f"There is no file {path}.", hint)
    reader = _Reader(path, root)
    site = reader.site()
    for line, problem in _conflicts(reader.catalog, site, judged):
        reader.document.note(line, problem)
    reader.document.raise_problems()
    return site, reader.catalog
