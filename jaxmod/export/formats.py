"""From the name that `jaxmod export` was given to the text that it prints: pins, a job script or an SBOM."""

from __future__ import annotations

import json
import re
import shlex
import uuid
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jaxmod import __version__
from jaxmod.base.errors import JaxmodError, Refusal
from jaxmod.base.files import is_same_path, keys_on_disk
from jaxmod.base.installed import Graph, distributions_in, licence_of, origin_of
from jaxmod.base.process import MINUTE, run
from jaxmod.base.pythons import find_pythons
from jaxmod.base.text import SILENT, Progress, last_line, listed
from jaxmod.catalog import CPU, Catalog
from jaxmod.gpus.detect import given_or_detected
from jaxmod.gpus.nodes import Combination, Node, for_users, node_class_named
from jaxmod.in_venv import RECORD
from jaxmod.match.choose import candidates, in_words, known_name, name_of, refusal
from jaxmod.match.limits import INCOMPATIBLE
from jaxmod.match.names import StackName, stored_name
from jaxmod.match.verdict import judge
from jaxmod.requirements.source import DIRECTORY, GIT, SDIST
from jaxmod.resolve.request import possible_requests
from jaxmod.resolve.resolver import lock_stack
from jaxmod.resolve.solver import solving
from jaxmod.schedulers.slurm import Job, gpu_type_in, job_script, read_gpu_type, read_memory, read_time
from jaxmod.sources.secrets import Secrets, with_urls
from jaxmod.sources.settings import NamedSources, configured_sources
from jaxmod.sources.urls import MASK
from jaxmod.tree.fingerprint import Inputs
from jaxmod.tree.index import Entry, Index, read_index
from jaxmod.tree.ledger import locked_pins
from jaxmod.tree.loading import Venv, read_venv
from jaxmod.tree.lock import Lock, Pin, read_lock
from jaxmod.tree.lookup import find_module, stack_named, trees_for_jobs, visible_trees, with_other_architectures
from jaxmod.tree.receipt import Receipt, read_receipt
from jaxmod.tree.root import Tree
from jaxmod.venv.activation import activated_path, prefix_gone
from jaxmod.venv.create import directory_at
from jaxmod.venv.own_packages import active_venv, own_distributions


def _check_runs(catalog: Catalog, entry: Entry, node: Node) -> None:
    verdict = judge(catalog, entry.combination, [node])
    if verdict.status == INCOMPATIBLE:
        where = f"--node {node.name}" if node.name else f"--gpu {shlex.quote(str(node.gpu))}"
        place = f"node class {node.name}" if node.name else node.gpu
        hint = f"To list the stacks that can: jaxmod query {where}"
        raise Refusal(f"{entry.name} cannot run on {place}. {in_words(verdict.reasons[:1])}", hint)


def node_class_for(catalog: Catalog, index: Index, entry: Entry, job: Job) -> str:
    """The named node class, or else the first that the stack was made for and that has what the user asks for.

    Empty if no class matches, since another class's constraint or GPU type would keep the job from starting.
    """
    gpu = catalog.find_gpu(job.gpu_type)
    if gpu:
        _check_runs(catalog, entry, Node(gpu=gpu))
    if job.node_class:
        node = node_class_named(index.node_classes(), job.node_class, "Use --partition.")
        _check_runs(catalog, entry, node)
        return node.name
    for node in entry.nodes:
        options = for_users(index.slurm_options(node.name))
        asked, own = job.slurm.get("partition"), options.get("partition")
        in_the_partition = not (asked and own) or set(asked.split(",")) <= set(own.split(","))
        has_the_type = job.gpu_type in ("", gpu_type_in(options)) or (gpu and gpu == node.gpu)
        if options and in_the_partition and has_the_type and bool(node.gpu) == (entry.stack.flavor != CPU):
            return node.name
    return ""


def checked(job: Job, progress: Progress) -> Job:
    """Refuse now what sbatch or bash would refuse later, so that the user does not wait in the queue for it."""
    slurm = dict(job.slurm)
    if "time" in slurm:
        slurm["time"] = limit = read_time(str(slurm["time"]))
        if re.fullmatch(r"\d+:\d+", limit):
            progress.warn(f"Slurm reads --time {limit} as minutes and seconds. For hours, give {limit}:00.")
    if "mem" in slurm:
        slurm["mem"] = size = read_memory(str(slurm["mem"]))
        if size.isdecimal() and 0 < int(size) < 1000:
            progress.warn(f"Slurm reads --mem {size} as megabytes. For gigabytes, give {size}G.")
    parsed = run(["/bin/bash", "-n"], MINUTE, stdin=job.command)
    if parsed.returncode or not job.command.strip():
        fault = last_line(parsed.stderr.partition("\n")[0]).removeprefix("/bin/bash: ") or "it is blank"
        raise JaxmodError(f"--command is not valid bash: {fault}.", "Check the quotes, or put the command in a script.")
    return job._replace(slurm=slurm, gpu_type=job.gpu_type and read_gpu_type(job.gpu_type))


def _published(tree: Tree, name: str | None) -> Entry | None:
    try:
        return find_module(with_other_architectures(visible_trees(tree)), name)[1]
    except JaxmodError:
        if name is None:
            raise
        return None


def _line_for(pin: Pin, hashed: bool) -> str:
    source = pin.source
    line = f"{pin.name}=={pin.version}"
    if source is not None and source.kind != SDIST:
        line = f"{pin.name} @ {source.url()}"
    if not hashed:
        return line
    digest = source.digest if source else pin.sha256
    return f"{line} --hash=sha256:{digest}"


def _own_lines(venv: Venv) -> dict[str, str]:
    lines = {}
    for name, distribution in own_distributions(venv).items():
        origin = with_urls(origin_of(distribution), Secrets().stored)
        if origin.startswith("-e "):
            lines[name] = origin
        else:
            lines[name] = f"{name} @ {origin}" if origin else f"{name}=={distribution.version}"
    return lines


def requirements_text(
    lock: Lock, own: Mapping[str, str] | None = None, records: Sequence[Mapping[str, Any]] = ()
) -> str:
    """`own` has the lines of a venv's packages, and `records` may name indexes. pip takes all hashes or none."""
    made = lock.made_for
    hashed = not own and not any(pin.source and pin.source.kind in (GIT, DIRECTORY) for pin in lock.pins)
    heading = f"{made['stack']}, for Python {made['python']} on {made['arch']} Linux"
    if hashed:
        notes = [f"{heading}. The hashes are valid only there.", "Install with: pip install --require-hashes -r FILE"]
    else:
        notes = [
            f"{heading}. Some packages have no hash, so all hashes are left out.",
            "Install with: pip install -r FILE",
        ]
    if made.get("cuda") == "site":
        notes += ["This stack takes CUDA and cuDNN from the site, so NVIDIA's wheels are not among these pins."]
    if "+" in lock.packages["jaxlib"]:
        notes += ["This jaxlib is not on the package index: give pip --find-links with JAX's own list of wheels."]
    if built := [pin.name for pin in lock.pins if pin.source and pin.source.kind == SDIST]:
        notes += [f"Built from source: {listed(built)}."]
    lines = {pin.name: _line_for(pin, hashed) for pin in lock.pins} | dict(own or {})
    options = dict.fromkeys(line for record in records for line in NamedSources.from_json(record).option_lines())
    text = "".join(f"{line}\n" for line in (*options, *(lines[name] for name in sorted(lines))))
    if MASK in text:
        notes += [f"jaxmod stores no token or password. Put each back in the place of {MASK} and its digits."]
    return "".join(f"# {note}\n" for note in notes) + text


def _stored_lock(name: object, prefix: Path) -> Lock:
    if read_receipt(prefix).source == "spack":
        hint = f"To reproduce the stack with Spack, use {prefix}/spack.lock."
        raise JaxmodError(f"{name} was installed by Spack, so it has no hashed pins for pip.", hint)
    return read_lock(prefix / "pylock.toml").without_secrets(Secrets())


def _check_is_on(catalog: Catalog, venv: Venv, name: str | None) -> None:
    """A stack that is named together with a venv must be that venv's stack."""
    if name and not known_name(catalog, stack_named([Tree(venv.root)], name)).matches(stored_name(venv.stack)):
        raise JaxmodError(f"{venv.directory} is on top of {venv.stack}, not {name}.", f"Leave out {name}, or --venv.")


def venv_to_export(catalog: Catalog, directory: str, name: str | None) -> Venv:
    venv = read_venv(directory_at(directory))
    _check_is_on(catalog, venv, name)
    if not venv.prefix.is_dir():
        raise prefix_gone(venv)
    return venv


def export_venv_requirements(venv: Venv) -> tuple[str, str]:
    entry = read_index(Tree(venv.root)).entries.get(venv.stack)
    records: list[Mapping[str, Any]] = [keys_on_disk(venv.directory / RECORD), entry.request if entry else {}]
    return venv.stack, requirements_text(_stored_lock(venv.stack, venv.prefix), _own_lines(venv), records)


def export_venv_conda(catalog: Catalog, venv: Venv) -> tuple[str, str]:
    _, text = export_conda(catalog, Tree(venv.root), venv.stack)
    if own := _own_lines(venv):
        arguments = []
        for line in own.values():
            if line.startswith("-e "):
                arguments += ["-e", line.removeprefix("-e ")]
            else:
                arguments.append(line)
        text += f"# After `conda activate`, add the venv's packages:\n#   pip install {shlex.join(arguments)}\n"
    return venv.stack, text


def export_requirements(catalog: Catalog, tree: Tree, name: str | None, progress: Progress = SILENT) -> tuple[str, str]:
    """The installed stack's own lock, or else the one that `jaxmod install` would make here."""
    if entry := _published(tree, name):
        return entry.name, requirements_text(_stored_lock(entry.name, Path(entry.prefix)), records=[entry.request])
    inputs = Inputs(known_name(catalog, name or "jax"), tuple(given_or_detected(catalog)))
    request = next(possible_requests(catalog, inputs, find_pythons()))
    progress.step(f"{request.name} is not installed. Choosing its wheels for Python {request.python.series}")
    with solving(configured_sources(), request.release, progress) as solver:
        return str(request.name), requirements_text(lock_stack(catalog, request, solver))


def conda_command(catalog: Catalog, name: StackName, combination: Combination, nodes: Sequence[Node]) -> str:
    """conda-forge compiles its own jaxlib, so only the release, the CUDA series and the GPUs' limits carry over."""
    verdict = judge(catalog, combination, nodes)
    if not verdict.build:
        raise JaxmodError(f"The catalog does not have {name}.", "Run `jaxmod catalog update`.")
    specs = [f"python={combination.python.removesuffix('t')}"] if combination.python else []
    specs += [f"jax={name.version}", f"jaxlib={verdict.build.jaxlib}={name.flavor}*"]
    start = ["conda", "create", "--name", name.slug, "--override-channels", "--channel", "conda-forge"]
    notes = [f"This installs conda-forge's own build of {name}. conda-forge lacks some releases."]
    override = ""
    if major := verdict.build.cuda_major:
        drivers = (catalog.cuda_of_driver(node.driver) for node in nodes if node.driver)
        newest = max(cuda for cuda in catalog.toolkit_drivers if cuda[0] <= major)
        override = f"CONDA_OVERRIDE_CUDA={min(filter(None, drivers), default=newest).cut(2)} "
        caps = (limit for limit in verdict.limits if limit.id == "gpu-unsupported" and limit.components == ("cudnn",))
        specs += [f"cuda-version={major}", *dict.fromkeys(f"cudnn{limit.allowed}" for limit in caps)]
        notes += [
            "CONDA_OVERRIDE_CUDA stands in for the driver that a login node lacks.",
            "After `conda activate`, point XLA at the environment's CUDA:",
            '  export XLA_FLAGS="--xla_gpu_cuda_data_dir=$CONDA_PREFIX $XLA_FLAGS"',
        ]
    return "".join(f"# {note}\n" for note in notes) + override + shlex.join([*start, *specs]) + "\n"


def export_conda(catalog: Catalog, tree: Tree, name: str | None) -> tuple[str, str]:
    if entry := _published(tree, name):
        text = conda_command(catalog, entry.stack, entry.combination, entry.nodes)
        added = " ".join(f"{package}=={version}" for package, version in entry.contents["with"].items())
        return entry.name, text + (f"# The stack also has: {added}\n" if added else "")
    asked, nodes = known_name(catalog, name or "jax"), given_or_detected(catalog)
    best = next(candidates(catalog, asked, Combination(), nodes), None)
    if best is None:
        raise refusal(catalog, asked, Combination(), nodes)
    stack = name_of(best)
    return str(stack), conda_command(catalog, stack, Combination(jax=stack.version, flavor=stack.flavor), nodes)


def export_job(
    catalog: Catalog, tree: Tree, name: str | None, job: Job, progress: Progress = SILENT
) -> tuple[str, str]:
    job = checked(job, progress)
    venv = None if job.venv is None else read_venv(job.venv)
    if venv is None and name is None and (active := active_venv()):
        venv = read_venv(active)
    trees = [Tree(venv.root)] if venv else trees_for_jobs(visible_trees(tree), [job.node_class])
    found, entry = find_module(trees, venv.stack if venv else name)
    if venv:
        _check_is_on(catalog, venv, name)
        if not is_same_path(made_at := activated_path(venv.directory), venv.directory):
            hint = f"To repair it: jaxmod venv {shlex.quote(str(venv.directory))}"
            raise JaxmodError(f"{venv.directory} was moved or copied from {made_at}.", hint)
    if job.gpu_type and entry.stack.flavor == CPU:
        raise JaxmodError(f"{entry.name} uses no GPU.", "Leave --gpu-type out, or name a GPU stack.")
    index = read_index(found)
    job = job._replace(venv=venv.directory if venv else None, node_class=node_class_for(catalog, index, entry, job))
    return entry.name, job_script(entry, index.layout, job, index.slurm_options(job.node_class))


def _purl(name: str, version: str) -> str:
    return f"pkg:pypi/{name}@{quote(version)}"


def _packages(
    receipt: Receipt, own: Mapping[str, metadata.Distribution]
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The components, and what each depends on. A hash is that of the wheel."""
    distributions = {**distributions_in(receipt.site_packages), **own}
    packages = {**receipt.packages, **{name: each.version for name, each in own.items()}}
    hashes = {pin.name: pin.sha256 for pin in locked_pins(receipt.prefix) if pin.name not in own}
    components, dependencies, graph = [], [], Graph(distributions, receipt.python.series)
    for name, version in sorted(packages.items()):
        purl = _purl(name, version)
        component: dict[str, Any] = {"type": "library", "bom-ref": purl, "name": name, "version": version, "purl": purl}
        if name in hashes:
            component["hashes"] = [{"alg": "SHA-256", "content": hashes[name]}]
        if name in distributions:
            if licence := licence_of(distributions[name]):
                component["licenses"] = [{"license": {"name": licence}}]
            needs = sorted({need.name for need in graph.needs[name]} & packages.keys())
            dependencies.append({"ref": purl, "dependsOn": [_purl(each, packages[each]) for each in needs]})
        components.append(component)
    return components, dependencies


def _from_the_site(catalog: Catalog, entry: Entry, receipt: Receipt) -> list[dict[str, Any]]:
    """What the stack uses from outside its prefix: the Python, the site's CUDA, and the site's modules."""
    found = [{"type": "platform", "bom-ref": "python", "name": "CPython", "version": str(receipt.python.version)}]
    if receipt.toolkit and receipt.toolkit.source != "wheels":
        for component, version in receipt.toolkit.versions.items():
            title = catalog.components[component].title
            found.append({"type": "library", "bom-ref": f"site:{component}", "name": title, "version": version})
    for module in entry.options.get("depends_on", ()):
        found.append({"type": "library", "bom-ref": f"module:{module}", "name": module, "description": "A site module"})
    return found


def export_sbom(catalog: Catalog, tree: Tree, name: str | None, venv: Venv | None = None) -> tuple[str, str]:
    """The document has no timestamp, so that one stack always gives the same text."""
    if venv:
        _, entry = find_module([Tree(venv.root)], venv.stack)
    else:
        _, entry = find_module(with_other_architectures(visible_trees(tree)), name)
    receipt = read_receipt(venv.prefix if venv else Path(entry.prefix))
    components, dependencies = _packages(receipt, own_distributions(venv) if venv else {})
    components += _from_the_site(catalog, entry, receipt)
    stack = {"type": "application", "bom-ref": entry.name, "name": entry.module, "version": str(entry.stack.version)}
    document = {
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "serialNumber": uuid.uuid5(uuid.NAMESPACE_URL, json.dumps([entry.prefix, stack, components])).urn,
        "version": 1,
        "metadata": {
            "tools": {"components": [{"type": "application", "name": "jaxmod", "version": __version__}]},
            "component": stack,
        },
        "components": components,
        "dependencies": [{"ref": entry.name, "dependsOn": [each["bom-ref"] for each in components]}, *dependencies],
    }
    return entry.name, json.dumps(document, indent=2) + "\n"
