"""`jaxmod check`."""

from __future__ import annotations

import sys

import click

from jaxmod.cli.options import hardware_options, json_option, print_json, root_option, tree_at
from jaxmod.detect import given_nodes
from jaxmod.match.advice import advise, name_of
from jaxmod.match.given import read_combination
from jaxmod.match.subject import read_cpu
from jaxmod.modules.lookup import catalog_for, stack_named, visible_trees
from jaxmod.text import wrapped
from jaxmod.versions import parse_version


@click.command()
@click.argument("name", required=False)
@click.option("--jax", metavar="VERSION", help="The version of jax.")
@click.option("--jaxlib", metavar="VERSION", help="Also with its tag, as in 0.3.15+cuda11.cudnn82.")
@click.option("--flavor", metavar="FLAVOR", help="cpu, cuda11, cuda12 or cuda13.")
@click.option("--cuda", metavar="VERSION", help="The CUDA toolkit, such as 12.4.1 or 12.x.")
@click.option("--cudnn", metavar="VERSION", help="Such as 8.9.7 or 8907.")
@click.option("--python", metavar="VERSION", help="Such as 3.12.")
@hardware_options
@click.option("--arch", metavar="TARGET", help="x86_64, aarch64, or an archspec target such as zen3.")
@click.option("--glibc", metavar="VERSION", help="Such as 2.28.")
@root_option
@json_option
def check(
    gpus: tuple[str, ...],
    drivers: tuple[str, ...],
    arch: str | None,
    glibc: str | None,
    root: str | None,
    as_json: bool,
    **software: str | None,
) -> None:
    """Say whether a combination runs JAX on its GPU, and why not.

    Only what is given is judged. NAME, such as jax/0.4.28-cuda12, stands for --jax and --flavor. The exit status is
    0 for ok and degraded, and 1 for incompatible and unknown.
    """
    if not (any(software.values()) or gpus or drivers or arch or glibc):
        raise click.UsageError("There is nothing to check. Try: jaxmod check --jax 0.4.28 --cuda 12.4 --cudnn 8.9")
    catalog = catalog_for(tree_at(root))
    if name := software["name"]:
        software["name"] = stack_named(visible_trees(tree_at(root)), name)
    cpu = read_cpu(arch) if arch else None
    libc = parse_version(glibc, "glibc version") if glibc else None
    nodes = [node._replace(cpu=cpu, glibc=libc) for node in given_nodes(catalog, gpus, drivers)]
    verdict, other = advise(catalog, read_combination(**software), nodes)
    if as_json:
        alternative = other and {"name": str(name_of(other)), "verdict": other.status}
        reasons = [reason.to_json() for reason in verdict.reasons]
        print_json({"verdict": verdict.status, "reasons": reasons, "alternative": alternative})
    else:
        click.echo(verdict.status)
        for reason in verdict.reasons:
            click.echo(wrapped(f"- {reason.message}", 0, 2))
            click.echo(f"{wrapped(f'Fix: {reason.fix}', 2)}\n{wrapped(f'Source: {reason.source}', 2)}")
        if other:
            click.echo(wrapped(f"With the rest as it is, {name_of(other)} is {other.status}.", 0))
    sys.exit(0 if verdict.runs else 1)
