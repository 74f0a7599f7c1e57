"""The first `site apply` of six real CPU stacks, beside six installs in turn into one root.

    python benchmarks/apply_speed.py SCRATCH [ROUNDS]

It needs about 5 GB in SCRATCH.
"""

import os
import sys
from pathlib import Path

from timing import JAXMOD, cpu_seconds, medians, report, timed

from jaxmod.base.files import remove_directory, write_file

STACKS = [f"jax/{version}-cpu" for version in ("0.4.28", "0.4.35", "0.5.3", "0.6.2", "0.7.2", "0.8.2")]


def main(scratch: Path, rounds: int) -> None:
    site = scratch / "site"
    busy: dict[str, list[float]] = {"site apply": [], "installs in turn": []}

    def from_nothing(kind: str, commands: list[list[object]]) -> float:
        remove_directory(site)
        write_file(site / "site.yaml", f"version: 1\nroot: tree\njaxmod_module: false\nstacks: {STACKS}\n")
        os.sync()
        before = cpu_seconds()
        seconds = sum(map(timed, commands))
        busy[kind].append((cpu_seconds() - before) / seconds)
        return seconds

    apply = [[JAXMOD, "site", "apply", site / "site.yaml"]]
    installs = [[JAXMOD, "install", name, "--root", site / "tree"] for name in STACKS]
    works = [lambda: from_nothing("site apply", apply), lambda: from_nothing("installs in turn", installs)]
    together, in_turn = medians(works, rounds, warm_up=False)
    report("First `site apply` of six CPU stacks", together, "six installs in turn", in_turn, 0.75)
    print()
    for kind, cores in busy.items():
        print(f"{kind}: {sum(cores) / len(cores):.2f} of {len(os.sched_getaffinity(0))} cores busy")
    remove_directory(site)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), int(sys.argv[2]) if sys.argv[2:] else 3)
