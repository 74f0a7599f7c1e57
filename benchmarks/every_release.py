"""Install and verify every stack that the catalog offers on this machine's CPU, with the usual libraries.

    python benchmarks/every_release.py SCRATCH [NAME]... [--flavor FLAVOR]...

Each flavor has its own root and results.json under SCRATCH/FLAVOR, so runs for different flavors can share SCRATCH and
go on at the same time. A stack is deleted once the next is installed, so a run needs about 12 GB of disk.

A run skips the stacks that have already passed, unless they are named. It ends by printing the manual's compatibility
table, from the results of all flavors. The exit status is 1 if a stack of this run failed.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from jaxmod.base.files import write_file
from jaxmod.catalog import load_catalog
from jaxmod.gpus.detect import host_cpu, host_glibc
from jaxmod.gpus.nodes import Node
from jaxmod.query.stacks import installable_stacks

# flax brings orbax, and optax brings chex. Verification takes a step with each.
LIBRARIES = ("flax", "optax", "dm-haiku", "equinox", "numpyro")
# Verification rightly refuses this pair: see Equinox's issue 1084.
UNSOUND = {"jax/0.7.0": "equinox"}


def jaxmod(root: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "jaxmod", "--root", str(root), *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def attempt(root: Path, name: str) -> dict:
    libraries = [library for library in LIBRARIES if library != UNSOUND.get(name.partition("-")[0])]
    installed = jaxmod(root, "install", name, *(f"--with={library}" for library in libraries), "--json")
    if installed.returncode:
        return {"passed": False, "error": installed.stderr.partition("Error: ")[2].strip()}
    (stack,) = json.loads(jaxmod(root, "query", name, "--installed", "--json").stdout)["stacks"]
    return {
        "passed": True,
        "components": stack["components"],
        "python": stack["python"][0],
        "checks": stack["verified"][0]["checks"],
    }


def table(results: dict[str, dict]) -> str:
    columns = {"cuda": "CUDA", "cudnn": "cuDNN", "flax": "flax", "optax": "optax"}
    rows = [["Stack", "Python", *columns.values(), "Result", "Skipped"], ["---"] * 8]
    for name, result in results.items():
        versions = [result.get("components", {}).get(key, "") for key in columns]
        skipped = [check["id"] for check in result.get("checks", []) if check["status"] == "skipped"]
        skipped = [check for check in skipped if not check.startswith("gpu-")]  # They go with `gpu`.
        outcome = "passed" if result["passed"] else "FAILED: " + " ".join(result["error"].split())
        rows.append([f"`{name}`", result.get("python", ""), *versions, outcome, ", ".join(skipped)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def offered_stacks() -> dict[str, list[str]]:
    """The stacks' names by flavor, both newest first. In that order, neighbours share most of their wheels."""
    by_flavor: dict[str, list[str]] = {}
    for stack in installable_stacks(load_catalog(), [Node(cpu=host_cpu(), glibc=host_glibc())]):
        if stack.fits:
            by_flavor.setdefault(stack.name.flavor, []).append(str(stack.name))
    return dict(sorted(by_flavor.items(), reverse=True))


def read_results(directory: Path) -> dict[str, dict]:
    path = directory / "results.json"
    return json.loads(path.read_text()) if path.exists() else {}


def sweep(directory: Path, names: list[str], repeat_passed: bool) -> bool:
    """Try the stacks of one flavor, and say whether all of them passed."""
    root, results = directory / "root", read_results(directory)
    previous = None
    for name in names:
        if name in results and results[name]["passed"] and not repeat_passed:
            continue
        results[name] = attempt(root, name)
        print(name, "passed" if results[name]["passed"] else results[name]["error"], file=sys.stderr, flush=True)
        # The write is atomic, since another run may be reading this file for its table.
        write_file(directory / "results.json", json.dumps(results, indent=1))
        was_installed = "checks" in results[name]
        if was_installed:
            if previous:
                jaxmod(root, "remove", previous)
            previous = name
    if previous:
        jaxmod(root, "remove", previous)
    return all(results[name]["passed"] for name in names)


def print_merged_table(scratch: Path, offered: dict[str, list[str]]) -> None:
    merged = {}
    for flavor, names in offered.items():
        results = read_results(scratch / flavor)
        merged |= {name: results[name] for name in names if name in results}
        if missing := [name for name in names if name not in results]:
            print(f"The table lacks {len(missing)} of the {len(names)} {flavor} stacks.", file=sys.stderr)
    print(table(merged))


def main() -> int:
    offered = offered_stacks()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scratch", type=Path, metavar="SCRATCH")
    parser.add_argument("names", nargs="*", default=[], metavar="NAME", help="only these stacks")
    parser.add_argument("--flavor", action="append", choices=list(offered), help="only this flavor; repeatable")
    arguments = parser.parse_intermixed_args()
    scratch = arguments.scratch.absolute()

    chosen = {flavor: offered[flavor] for flavor in arguments.flavor or offered}
    for name in arguments.names:
        if not any(name in names for names in chosen.values()):
            parser.error(f"{name} is not among the {', '.join(chosen)} stacks that `jaxmod query` offers here")

    passed = []
    for flavor, names in chosen.items():
        wanted = [name for name in names if name in arguments.names] if arguments.names else names
        passed.append(sweep(scratch / flavor, wanted, repeat_passed=bool(arguments.names)))
    print_merged_table(scratch, offered)
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
