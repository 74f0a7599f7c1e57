"""Verifying a stack on this node: before it is published, and on request."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from jaxmod.catalog import Catalog
from jaxmod.deploy.audit import moved_from
from jaxmod.deploy.change import Change
from jaxmod.deploy.group import tree_umask
from jaxmod.deploy.network import network_checks
from jaxmod.detect import has_driver, host_gpus
from jaxmod.errors import JaxmodError, Refusal
from jaxmod.installed import installed_in
from jaxmod.match.subject import ForwardCompat, Node
from jaxmod.modules.entries import Options, environment_for
from jaxmod.modules.index import Entry, read_index
from jaxmod.modules.layout import Layout
from jaxmod.modules.loading import at_its_level, environment_of, with_modules, without_modules
from jaxmod.modules.tested import Standing, stamps_of
from jaxmod.stack.environment import LOAD, NEEDED, Environment
from jaxmod.stack.fingerprint import MadeFor
from jaxmod.stack.node_class import CLASS_JOB_VARIABLE, CLASS_VARIABLE
from jaxmod.stack.receipt import Receipt, read_receipt
from jaxmod.stack.results import FAILED, NOT_ON_A_GPU, PASSED, Check, Result, record_result
from jaxmod.stack.tree import Tree
from jaxmod.stack.verify import clean_environ, gpu_skip_reason, probe_plan, run_probe
from jaxmod.text import listed
from jaxmod.toolkits.system import NoModuleSystem


def _with_the_sites_modules(environment: Environment) -> dict[str, str]:
    """A clean environment with the stack's own modules. A module that only this shell has loaded must not count."""
    if not environment.modules:
        return clean_environ(os.environ)
    kept = clean_environ(without_modules(os.environ))
    drivers = {name: value for name, value in clean_environ(os.environ).items() if name == "LD_LIBRARY_PATH"}
    return with_modules(environment, kept | drivers)


def _files_used(receipt: Receipt, environment: Environment, environ: Mapping[str, str]) -> dict[str, str]:
    """Stamps of what a test uses outside the prefix: the Python, the site's CUDA, and every loaded modulefile."""
    paths = [receipt.python.path]
    if receipt.toolkit and receipt.toolkit.source != "wheels":
        paths += receipt.toolkit.files.values()
    if environment.modules:
        names, files = (environ.get(variable, "").split(":") for variable in ("LOADEDMODULES", "_LMFILES_"))
        paths += files
        # A module without a version follows the default, which its directory decides.
        families = tuple(f"{module}/" for module in environment.modules)
        paths += [os.path.dirname(file) for name, file in zip(names, files, strict=False) if name.startswith(families)]
    return stamps_of(filter(None, paths))


def files_used(receipt: Receipt, environment: Environment) -> dict[str, str]:
    """For a job. If a module does not load here, the job will tell whether it loads there."""
    environ: Mapping[str, str] = {}
    with suppress(JaxmodError):
        environ = _with_the_sites_modules(environment)
    return _files_used(receipt, environment, environ)


def _module_checks(receipt: Receipt, environment: Environment, environ: Mapping[str, str]) -> list[Check]:
    """The probe ignores PYTHONPATH, and users' programs do not."""
    if not any(operation.value == NEEDED for operation in environment.operations if operation.kind == LOAD):
        return []
    for folder in filter(None, environ.get("PYTHONPATH", "").split(":")):
        for name, version in installed_in(Path(folder)).items():
            if receipt.packages.get(name, version) != version and name not in ("pip", "setuptools"):
                detail = f"they put {folder} on PYTHONPATH, whose {name} {version} hides {receipt.packages[name]}"
                return [Check("modules", FAILED, detail)]
    return [Check("modules", PASSED, f"loaded {listed(environ.get('LOADEDMODULES', '').split(':'))}")]


def _class_check(plan: Mapping[str, Any], environment: Environment, environ: Mapping[str, str], name: str) -> Check:
    """XLA aborts on a flag that it does not know, and it does so on the CPU too."""
    only_jax: dict[str, Any] = {**plan, "imports": [], "steps": [], "frameworks": [], "test": "", "cuda": None}
    checks = run_probe(only_jax, environment, {**environ, CLASS_VARIABLE: name, CLASS_JOB_VARIABLE: ""})
    if failed := [check for check in checks if check.status == FAILED]:
        return Check(f"env-{name}", FAILED, f"with the variables of node class {name}: {failed[0].detail}")
    return Check(f"env-{name}", PASSED, f"JAX runs on the CPU with the variables of node class {name}")


def verify_here(
    catalog: Catalog,
    receipt: Receipt,
    environment: Environment,
    nodes: Sequence[Node],
    extras: Iterable[str],
    gpu_required: bool = False,
    options: Options | None = None,
) -> Result:
    """Run the probe on this node."""
    here, options = host_gpus(catalog), options or Options()
    compat = ForwardCompat.from_json(options.compat) if options.compat else None
    skip_reason = "" if gpu_required else gpu_skip_reason(catalog, receipt, nodes, here.nodes(), compat)
    plan = probe_plan(catalog, receipt, nodes, extras, gpu_required, skip_reason, options.test)
    plan["without_libcuda"] = bool(compat) and not has_driver()
    try:
        environ = _with_the_sites_modules(environment)
    except NoModuleSystem:
        raise
    except JaxmodError as error:
        environ, checks = {}, [Check("modules", FAILED, error.message)]
    else:
        checks = [*_module_checks(receipt, environment, environ), *run_probe(plan, environment, environ)]
        checks += [_class_check(plan, environment, environ, name) for name in environment.node_classes]
        checks += network_checks(receipt, environment, environ, options.networks)
    gpu = here.cards[0].name if here.cards else None
    driver = str(here.driver) if here.driver else None
    files = _files_used(receipt, environment, environ)
    return Result.of(checks, host=os.uname().nodename, gpu=gpu, driver=driver, files=files)


def lacks_gpu_test(tree: Tree, entry: Entry) -> bool:
    return Standing(tree, read_index(tree)).lacks_gpu_test(entry)


def receipt_to_verify(tree: Tree, entry: Entry) -> Receipt:
    """A module of a copied tree would pass with the files of the original."""
    if original := moved_from(tree, entry.prefix):
        raise Refusal(
            f"{entry.name} was built in {original}, and this tree is a copy of that root.",
            "`jaxmod site apply` or `jaxmod install` builds it here.",
        )
    return read_receipt(Path(entry.prefix))


def verify_published(catalog: Catalog, tree: Tree, entry: Entry, gpu_required: bool = False) -> Result:
    """Run the probe on this node, and record the result if the tree is the user's to write."""
    receipt = receipt_to_verify(tree, entry)
    if gpu_required and receipt.toolkit is None:
        raise JaxmodError(f"{entry.name} uses no GPU.", "Leave --require-gpu out, or name a GPU stack.")
    environment = environment_of(tree, entry)
    options = Options.from_json(entry.options)
    result = verify_here(catalog, receipt, environment, entry.nodes, entry.request["with"], gpu_required, options)
    result = result._replace(
        setup=Standing(tree, read_index(tree)).setup(entry.request["nodes"], entry.options, result)
    )
    # Asking for a GPU on a node that has none says nothing about the prefix, and nor does a module that is missing.
    had_its_gpu = not gpu_required or not any(check.detail.startswith("no GPU was found") for check in result.failures)
    if had_its_gpu and not any(check.id == "modules" for check in result.failures):
        with suppress(OSError), tree_umask(tree):
            record_result(tree, receipt.prefix, result)
    return result


def verify_before_publishing(
    catalog: Catalog, change: Change, receipt: Receipt, made_for: MadeFor, options: Options, new: bool = False
) -> None:
    """Refuse a stack that fails. `new` says that its files were just unpacked, and so cannot have been damaged."""
    change.progress.step(f"Verifying {receipt.name}")
    environment = at_its_level(Layout.of(change.tree), environment_for(catalog, receipt, made_for, options))
    nodes = [Node.from_json(node) for node in made_for["nodes"]]
    result = verify_here(catalog, receipt, environment, nodes, made_for["with"], options=options)
    change.confirm()
    if result.failures:
        causes = "".join(f"\n  {check.id}: {check.detail}" for check in result.failures)
        hint = "" if new else "If its files were damaged, build it again with --rebuild."
        raise Refusal(f"{receipt.name} failed verification, and was not published:{causes}", hint)
    if result.gpu and result.skipped_the_gpu:
        why = next(check.detail for check in result.checks if check.id == "gpu")
        change.progress.warn(f"{receipt.name} is {NOT_ON_A_GPU}: {why}.")
    setup = Standing(change.tree, change.index).setup(made_for["nodes"], options.to_json(), result)
    record_result(change.tree, receipt.prefix, result._replace(setup=setup))
