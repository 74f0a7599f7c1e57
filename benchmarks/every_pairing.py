"""Lock every release for four node classes, and install and verify each distinct pairing of ptxas and cuDNN.

    python benchmarks/every_pairing.py SCRATCH

A pairing is installed with the newest release that locks to it, and deleted once the next is in. The results gather
in SCRATCH/pairings.json, and a second run goes on where the first stopped. The manual's table is printed at the end.
"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from every_release import jaxmod

from jaxmod.base.pythons import find_pythons
from jaxmod.base.versions import Version
from jaxmod.catalog import CPU, load_catalog
from jaxmod.gpus.detect import given_or_detected
from jaxmod.query.stacks import installable_stacks
from jaxmod.resolve.request import possible_requests
from jaxmod.resolve.resolver import judge_lock, lock_stack
from jaxmod.resolve.solver import solving
from jaxmod.sources.settings import configured_sources
from jaxmod.tree.fingerprint import Inputs

CLASSES = {"V100": "535.183.01", "A100": "550.127.08", "H100": "570.124.06", "B200": "580.95.05"}


def lock_all(scratch: Path) -> list[dict]:
    catalog, sources, pythons, wanted = load_catalog(), configured_sources(), list(find_pythons()), []
    for gpu, driver in CLASSES.items():
        nodes = given_or_detected(catalog, [gpu], [driver])
        stacks = [stack for stack in installable_stacks(catalog, nodes) if stack.fits and stack.name.flavor != CPU]
        wanted += [
            (gpu, next(possible_requests(catalog, Inputs(stack.name, tuple(nodes)), pythons))) for stack in stacks
        ]

    def lock(gpu, request) -> dict:
        with solving(sources, request.release, cache=scratch / "cache") as solver:
            packages = lock_stack(catalog, request, solver).packages
        versions, verdict = catalog.versions_in(packages, request.build.flavor), judge_lock(catalog, request, packages)
        row = {"name": str(request.name), "gpu": gpu, "verdict": verdict.status}
        row["reasons"] = [reason.id for reason in verdict.reasons]
        return row | {component: str(versions[component]) for component in ("ptxas", "cudnn")}

    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(lambda job: lock(*job), wanted))


def main(scratch: Path) -> int:
    root, record = scratch / "root", scratch / "pairings.json"
    scratch.mkdir(exist_ok=True)
    results = json.loads(record.read_text()) if record.exists() else {"locks": lock_all(scratch), "installed": {}}
    record.write_text(json.dumps(results, indent=1))
    pairings: dict[tuple[Version, Version], list[dict]] = {}
    for row in results["locks"]:
        pairings.setdefault((Version(row["ptxas"]), Version(row["cudnn"])), []).append(row)
    previous, rows = None, [["ptxas", "cuDNN", "Locks", "Installed as", "For", "Result"], ["---"] * 6]
    for number, ((ptxas, cudnn), locks) in enumerate(sorted(pairings.items())):
        key, first = f"{ptxas} {cudnn}", locks[0]
        if results["installed"].get(key) != "passed":
            name = f"{first['name']}-{number}"
            done = jaxmod(root, "install", name, "--gpu", first["gpu"], "--driver", CLASSES[first["gpu"]], "--json")
            outcome = "FAILED: " + " ".join(done.stderr.partition("Error: ")[2].split())
            if done.returncode == 0:
                versions = set(json.loads(done.stdout)["packages"].values())
                outcome = "passed" if {str(ptxas), str(cudnn)} <= versions else "FAILED: it locked other versions"
                if previous:
                    jaxmod(root, "remove", previous)
                previous = name
            results["installed"][key] = outcome
            record.write_text(json.dumps(results, indent=1))
            print(number + 1, "of", len(pairings), key, outcome, file=sys.stderr, flush=True)
        rows.append([ptxas, cudnn, len(locks), f"`{first['name']}`", first["gpu"], results["installed"][key]])
    if previous:
        jaxmod(root, "remove", previous)
    print("\n".join(f"| {' | '.join(map(str, row))} |" for row in rows))
    return 0 if set(results["installed"].values()) == {"passed"} else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).absolute()) if sys.argv[1:] else __doc__)
