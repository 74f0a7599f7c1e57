"""What `query` says about the stacks that it leaves out, and when nothing matches."""

from __future__ import annotations

import re
from collections.abc import Sequence

from jaxmod.catalog import Catalog
from jaxmod.catalog.gpu_names import other_vendor
from jaxmod.match.terms import read_term
from jaxmod.query.old_releases import NOT_ON_THE_INDEX
from jaxmod.query.stacks import Found
from jaxmod.text import listed, wrapped


def _span(stacks: Sequence[Found]) -> str:
    """`jax 0.4.7 to 0.4.21`."""
    versions = sorted({stack.name.version or () for stack in stacks})
    return f"jax {versions[0]}" if len(versions) == 1 else f"jax {versions[0]} to {versions[-1]}"


def _is_gone(stack: Found) -> bool:
    return any(reason.id == NOT_ON_THE_INDEX for reason in stack.verdict.reasons)


def is_an_old_release(stack: Found) -> bool:
    """Whether `left_out_lines` gives its reason, which all such stacks share."""
    return stack.needs_site_cuda or _is_gone(stack)


def how_many_left_out(count: int, requirements: str) -> str:
    verb, are = ("does", "is") if count == 1 else ("do", "are")
    fault = f"{verb} not suit the requirements or this hardware" if requirements else "cannot run on this hardware"
    return wrapped(f"{count} that {fault} {are} left out; --all says why.", 4)


def left_out_lines(stacks: Sequence[Found], requirements: str = "") -> list[str]:
    """What follows a listing or a detail view, for the matching stacks that it does not show."""
    lines = []
    if on_site := [stack for stack in stacks if stack.needs_site_cuda]:
        newest = max(stack.name.version or () for stack in on_site)
        flavors = listed(sorted({str(stack.name.flavor) for stack in on_site}), "or")
        said = f"For {flavors}, {_span(on_site)} does not come with CUDA, so it needs the site's."
        lines += [wrapped(f"{said} To see which modules fit:", 4), f"      jaxmod query --site {newest}"]
    if gone := [stack for stack in stacks if _is_gone(stack)]:
        said = f"For the CPU, the package index no longer has the jaxlib of {_span(gone)}."
        lines.append(wrapped(f"{said} {gone[0].verdict.reasons[0].fix}", 4))
    if others := sum(not is_an_old_release(stack) for stack in stacks):
        lines.append(how_many_left_out(others, requirements))
    return lines


def _what_to_try(catalog: Catalog, term: str, installed: bool) -> str:
    if vendor := other_vendor(term):
        return f"GPUs from {vendor} are not supported yet."
    if installed:
        return "Drop --installed to see what can be installed, or add the site's tree with `module use`."
    if read_term(term).names_a_release:
        known = f"jax {min(catalog.all_releases)} to {max(catalog.all_releases)}"
        update = "`jaxmod catalog update` reads new releases."
        return f"The catalog has {known}, but not every release has every flavor. {update}"
    if cuda := re.fullmatch(r"(?i)cuda\W*(\d+\.\d+)", term):
        return f"A stack brings its own CUDA. If nvidia-smi shows CUDA {cuda[1]}, use --cuda {cuda[1]}."
    if term:
        return "Give a release, a GPU, or a package in a published stack. For any other package, use --with PACKAGE."
    return "Without options, `jaxmod query` lists every stack."


def nothing_matches(catalog: Catalog, term: str, installed: bool) -> str:
    what = "published stack" if installed else "stack"
    said = f"No {what} matches {term!r}." if term else f"No {what} matches."
    return f"{said}\n{_what_to_try(catalog, term, installed)}"
