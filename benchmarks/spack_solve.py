"""The packages to build and the time to solve, with jaxmod's Spack repos and with builtin alone.

    python benchmarks/spack_solve.py [ROUNDS]

It uses the `spack` on PATH with its configuration, and ignores what is installed. The cases take turns, so that a busy
machine slows all alike. Each time is the best of ROUNDS (default 3), for the whole of `spack concretize`.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from jaxmod.base.files import shipped

# Builtin refuses a spec with no cuda_arch, and needs Clang for its newest releases; 0.6.2 is in both.
JAXLIB = "py-jaxlib@0.6.2+cuda cuda_arch=80"
REPOS = {"builtin": (), "jaxmod": ("jaxmod",), "jaxmod and jaxmod_deps": ("jaxmod_deps", "jaxmod")}
CASES = [*((JAXLIB, repos) for repos in REPOS), ("py-dm-haiku", "builtin"), ("py-dm-haiku", "jaxmod and jaxmod_deps")]


def spack(*arguments: str | Path) -> str:
    done = subprocess.run(["spack", *arguments], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout.strip()


def solve(folder: Path, spec: str, repos: dict[str, str]) -> tuple[int, int, float, float]:
    """The packages to install, those of them that need a compiler, and the wall and CPU seconds."""
    manifest = {"repos:": repos, "specs": [spec], "view": False, "concretizer": {"reuse": False}}
    (folder / "spack.yaml").write_text(json.dumps({"spack": manifest}))
    wall, cpu = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    spack("-D", folder, "concretize", "--force")
    wall, cpu = time.monotonic() - wall, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu
    nodes = [
        x for x in json.loads((folder / "spack.lock").read_text())["concrete_specs"].values() if "external" not in x
    ]
    languages = [{name for edge in x.get("dependencies", []) for name in edge["parameters"]["virtuals"]} for x in nodes]
    return len(nodes), sum(bool(used & {"c", "cxx", "fortran"}) for used in languages), wall, cpu


def main(rounds: int = 3) -> None:
    builtin = spack("location", "--repo", "builtin")
    results: dict[tuple[str, str], list[tuple[int, int, float, float]]] = {case: [] for case in CASES}
    for _ in range(rounds):
        for spec, case in CASES:
            with tempfile.TemporaryDirectory() as folder:
                repos = {name: str(shipped("spack_repo") / name) for name in REPOS[case]}
                results[spec, case].append(solve(Path(folder), spec, {**repos, "builtin": builtin}))
    print(f"Spack {spack('--version')}\n")
    print("| Spec | Repos | Packages to build | Compiled | Solve, wall | Solve, CPU |\n|---|---|---|---|---|---|")
    for (spec, case), runs in results.items():
        packages, compiled, wall, cpu = map(min, zip(*runs, strict=True))
        print(f"| `{spec}` | {case} | {packages} | {compiled} | {wall:.0f} s | {cpu:.0f} s |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
