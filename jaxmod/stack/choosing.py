"""`install jax --with X`: of the stacks that the hardware allows, the newest that the requirements allow too."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from jaxmod.catalog import Catalog
from jaxmod.packages.reading import Requirements
from jaxmod.packages.solver import Solver
from jaxmod.packages.suiting import Trials
from jaxmod.progress import Progress
from jaxmod.sources.config import Sources
from jaxmod.sources.mirrors import Sample, relayed
from jaxmod.stack.request import Request


def best_request(
    catalog: Catalog, requests: Sequence[Request], sources: Sources, cache: Path, progress: Progress
) -> Request:
    """`requests` are best first. If none suits, the first is returned, and its lock will say why."""
    first = requests[0]
    targets = {request.python.series: request.target for request in reversed(requests)}
    sample = Sample(str(first.release.jax), first.release.date)
    with relayed(sources, sample, cache / "jaxmod-downloads", progress) as relay:
        trials = Trials(catalog, Solver(relay, cache), Requirements(first.extras, first.project), targets.values())
        with_old_packages = []
        for request in requests:
            target = targets[request.python.series]
            if not trials.could_share_cuda(request.release, request.build, request.nodes, target):
                continue
            solution = trials.solution(request.release, target)
            if solution is None or not trials.shares_cuda(request.release, request.build, request.nodes, solution):
                continue
            if not trials.falls_back(request.release, target, solution):
                return request
            with_old_packages.append(request)
    return with_old_packages[0] if with_old_packages else first
