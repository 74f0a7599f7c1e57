"""Puts a venv's stack on sys.path. `jaxmod venv` copies this package into each venv, as `_jaxmod_venv`.

It runs at every start of a Python that may be as old as 3.6 and has no jaxmod. This file reads the last decision about
which build to use. `following` makes a new one when the tree or the venv's packages have changed.

In: the venv's record, and the notices of its tree.
Out: the right build's packages on sys.path.
Start at `start`, below.
"""

import os
import sys

RECORD, DECISION = "jaxmod.json", ".jaxmod-build"
BUILD_VARIABLE = "JAXMOD_VENV_BUILD"
"""Keeps a job and its children on the build that it started with."""
NOTICE_VARIABLE = "JAXMOD_VENV_NOTICE"
"""What the user has been told already."""
STUB_MARK = "-v00"
"""Between the name and the version of a stub's .dist-info. To uv it is only another spelling of the version."""


def text_of(path: str) -> str:
    try:
        with open(path, "rb") as stream:
            return os.fsdecode(stream.read()).strip()
    except OSError:
        return ""


def quoted(text: str) -> str:
    """For sh. Importing shlex would take as long as all the rest."""
    return "'" + text.replace("'", "'\\''") + "'"


def _stamp(path: str) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


class Place:
    """A venv, known by where its files are now."""

    def __init__(self, site_packages: str) -> None:
        self.site_packages = site_packages
        self.directory, *below = site_packages.rsplit("/", 3)
        self._below = "/".join(below)

    def packages_of(self, prefix: str) -> str:
        return f"{prefix}/{self._below}"

    def key(self, published: str) -> str:
        """Changes with everything that a decision depends on. `published` is the tree's file about the stack."""
        installed = sorted(name for name in os.listdir(self.site_packages) if name.endswith("-info"))
        return ascii((_stamp(f"{self.directory}/{RECORD}"), _stamp(published), installed))


class Decision:
    def __init__(self, published: str, attached: str, prefix: str, obstacle: str, operations: str) -> None:
        self.published = published
        self.attached = attached
        """The build that `jaxmod venv` last put the venv on."""
        self.prefix = prefix
        self.obstacle = obstacle
        """What keeps the venv from running the published build."""
        self.operations = operations
        """The build's, as the arguments that switch.sh takes."""

    def pin(self, place: Place) -> str:
        return f"{os.path.realpath(place.directory)}:{os.path.basename(self.published)}:{self.prefix}"

    def notice(self, place: Place, is_pinned: bool = False) -> str:
        stem = self.published[: -len(".json")]
        ending = text_of(f"{os.path.dirname(stem)}/{os.path.basename(self.prefix)}")
        if not os.path.isdir(self.prefix):
            ending = f"The build under it, {self.prefix}, is gone."
        deprecation = text_of(f"{stem}@deprecated")
        start = f"Warning about the venv {place.directory}:"
        if not (ending or deprecation):
            return self.obstacle and f"{start} {self.obstacle}"
        import shlex

        command = f"jaxmod venv {shlex.quote(place.directory)}"
        if is_pinned:
            advice = "This shell or job stays on that build until you activate the venv again."
        elif deprecation or not os.path.exists(self.published):
            advice = f"To move the venv to another stack: {command} --stack NAME"
        else:
            advice = f"To move the venv to the current build: {command}"
        facts = [deprecation and deprecation.rstrip(".") + ".", ending, self.obstacle]
        return " ".join([start, *filter(None, facts), advice])


def decision(place: Place) -> Decision:
    key, *fields = text_of(f"{place.directory}/{DECISION}").split("\n")
    if len(fields) == 6 and key == place.key(fields[0]):
        return Decision(*fields[:5])
    from .following import follow

    return follow(place)


class _RepeatInNotebook:
    """What a kernel prints as it starts goes to the server's log. What it prints as jax is imported, the user sees."""

    def __init__(self, notice: str) -> None:
        self._notice = notice

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "jax" and "ipykernel" in sys.modules and self._notice:
            print(self._notice, file=sys.stderr)
            self._notice = ""


def _hide_stubs() -> None:
    """The stubs are for uv alone. importlib.metadata, and so pip, must find the stack's own records."""
    from importlib.machinery import PathFinder

    find = getattr(PathFinder, "find_distributions", None)

    def without_stubs(*arguments: object, **options: object) -> object:
        assert find
        return (each for each in find(*arguments, **options) if STUB_MARK not in each._path.name)

    if find:
        PathFinder.find_distributions = without_stubs  # type: ignore[method-assign, assignment]


def here() -> Place:
    return Place(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))


def for_activate() -> None:
    """Print the operations for `activate`, and any notice."""
    place = here()
    chosen = decision(place)
    notice = chosen.notice(place)
    if not os.path.isdir(chosen.prefix):
        sys.exit(notice)
    if notice:
        print(notice, file=sys.stderr)
    variables = {BUILD_VARIABLE: chosen.pin(place), NOTICE_VARIABLE: notice}
    own = [f"set {name} {quoted(value)}" for name, value in variables.items() if value]
    sys.stdout.buffer.write(os.fsencode(" ".join([chosen.operations, *own])))


def start() -> None:
    import atexit
    import site

    # Python may read a venv's .pth files twice.
    if any(isinstance(finder, _RepeatInNotebook) for finder in sys.meta_path):
        return
    place = here()
    chosen = decision(place)
    owner, _, pinned = os.environ.get(BUILD_VARIABLE, "").rpartition(":")
    is_pinned = chosen.pin(place) == f"{owner}:{chosen.prefix}" and pinned != chosen.prefix and os.path.isdir(pinned)
    if is_pinned:
        chosen.prefix, chosen.obstacle = pinned, ""
    os.environ[BUILD_VARIABLE] = chosen.pin(place)
    notice = chosen.notice(place, is_pinned)
    sys.meta_path.insert(0, _RepeatInNotebook(notice))
    if notice and os.environ.get(NOTICE_VARIABLE) != notice and sys.stderr:
        os.environ[NOTICE_VARIABLE] = notice
        print(notice, file=sys.stderr)
    _hide_stubs()
    # pip does not see the stubs, so it may have installed a package beside one.
    atexit.register(lambda: "pip" in sys.modules and decision(place))
    # Unlike a bare path, this also reads the stack's own .pth files.
    site.addsitedir(place.packages_of(chosen.prefix))
