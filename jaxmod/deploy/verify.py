"""Verifying a stack on this node: before it is published, and on request."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from jaxmod.catalog import Catalog
from jaxmod.deploy.audit import moved_from
from jaxmod.deploy.change import Change
from jaxmod.detect import host_gpus
from jaxmod.errors import JaxmodError, Refusal
from jaxmod.match.subject import Node
from jaxmod.modules.entries import Options
from jaxmod.modules.index import Entry
from jaxmod.stack.environment import Environment, stack_environment
from jaxmod.stack.fingerprint import MadeFor
from jaxmod.stack.receipt import Receipt, read_receipt
from jaxmod.stack.results import Result, record_result
from jaxmod.stack.tree import Tree
from jaxmod.stack.verify import gpu_skip_reason, probe_plan, run_probe


def verify_here(
    catalog: Catalog,
    receipt: Receipt,
    environment: Environment,
    nodes: Sequence[Node],
    extras: Iterable[str],
    gpu_required: bool = False,
) -> Result:
    """Run the probe on this node."""
    here = host_gpus(catalog)
    skip_reason = "" if gpu_required else gpu_skip_reason(catalog, receipt, nodes, here.nodes())
    checks = run_probe(probe_plan(catalog, receipt, nodes, extras, gpu_required, skip_reason), environment)
    gpu = here.cards[0].name if here.cards else None
    return Result.of(checks, host=os.uname().nodename, gpu=gpu, driver=str(here.driver) if here.driver else None)


def receipt_to_verify(tree: Tree, entry: Entry) -> Receipt:
    """A module of a copied tree would pass with the files of the original."""
    if original := moved_from(tree, entry.prefix):
        raise Refusal(
            f"{entry.name} was built in {original}, and this tree is a copy of that.",
            "`jaxmod site apply` or `jaxmod install` builds it here.",
        )
    return read_receipt(Path(entry.prefix))


def verify_published(catalog: Catalog, tree: Tree, entry: Entry, gpu_required: bool = False) -> Result:
    """Run the probe on this node, and record the result if the tree is the user's to write."""
    receipt = receipt_to_verify(tree, entry)
    if gpu_required and receipt.toolkit is None:
        raise JaxmodError(f"{entry.name} uses no GPU.", "Leave --require-gpu out, or name a GPU stack.")
    environment = Environment.from_json(entry.operations)
    result = verify_here(catalog, receipt, environment, entry.nodes, entry.request["with"], gpu_required)
    # Asking for a GPU on a node that has none says nothing about the stack.
    if result.gpu or not gpu_required:
        with suppress(OSError):
            record_result(tree, receipt.prefix, result)
    return result


def verify_before_publishing(
    catalog: Catalog, change: Change, receipt: Receipt, made_for: MadeFor, options: Options, new: bool = False
) -> None:
    """Refuse a stack that fails. `new` says that its files were just unpacked, and so cannot have been damaged."""
    change.progress.step(f"Verifying {receipt.name}")
    environment = stack_environment(receipt, options.env, options.library_path)
    nodes = [Node.from_json(node) for node in made_for["nodes"]]
    result = verify_here(catalog, receipt, environment, nodes, made_for["with"])
    change.confirm()
    if result.failures:
        causes = "".join(f"\n  {check.id}: {check.detail}" for check in result.failures)
        hint = "" if new else "If its files were damaged, build it anew with --rebuild."
        raise Refusal(f"{receipt.name} failed verification, and was not published:{causes}", hint)
    record_result(change.tree, receipt.prefix, result)
