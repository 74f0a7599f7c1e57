"""The site's Lmod or Environment Modules: what it offers, what a module sets, and what opens a hierarchy's level."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from jaxmod.base.errors import JaxmodError
from jaxmod.base.process import run

LOAD_SECONDS, LIST_SECONDS = 120, 1200
_DEEPEST_HIERARCHY = 3
_MARK = "jaxmod-snapshot"
_DEFAULTS = (".modulerc", ".modulerc.lua", ".version")
_PASTE = "Save the output of `module avail`, and give that file to --from."
_STATE = ("LOADEDMODULES", "_LMFILES_", "_ModuleTable", "__LMOD_", "__MODULES_", "MODULES_LM", "LMOD_FAMILY_")
# These are unset first. jaxmod sees only what a module changes, so values from loaded modules would hide that.
_LEFT_BY_MODULES = re.compile(
    r".*(CUDA|CUDNN|NCCL|NVHPC).*|(LD_LIBRARY_|LIBRARY_|C|CMAKE_PREFIX_|PKG_CONFIG_)PATH|.*_mod(share|quar)"
    r"|EB(ROOT|VERSION|DEVEL).*|CONDA_PREFIX|BASH_ENV|JAXMOD_.*"
)
_OF_THE_SHELL = re.compile(r"_|SHLVL|PWD|OLDPWD|PS1|BASH_ENV|SHELLOPTS|BASHOPTS|.*\W.*", re.DOTALL)
_OPENS_A_DIRECTORY = re.compile(rb"^[^#\n]*(module\s+use|(pre|ap)pend-path.*MODULEPATH)", re.MULTILINE)

_MOST_LOADS = 40


class LoadFailed(JaxmodError):
    """The module system would not load a module."""


class NoModuleSystem(JaxmodError):
    """This shell has neither Lmod nor Environment Modules."""


class Offered(NamedTuple):
    name: str
    file: str
    after: tuple[str, ...] = ()
    """In a hierarchy, the modules that must be loaded first."""


class Loaded(NamedTuple):
    directories: tuple[tuple[str, ...], ...]
    """For each module that was asked for, the directories that it put into any variable."""
    names: tuple[str, ...]
    """Every module that is loaded in the end, also those that came along."""
    files: tuple[str, ...]
    modulepath: str


def _run(command: Sequence[str], environ: Mapping[str, str], seconds: int) -> tuple[int, str, str]:
    """A modulefile that hangs may have started programs of its own."""
    done = run(command, seconds, environ=environ, kill_children=True)
    return done.returncode, done.stdout, done.stderr


def _gist(said: str) -> str:
    """The first paragraph of a module system's complaint, on one line."""
    text = re.sub(r"\x1b\[[0-9;]*m|Lmod has detected the following error:|ERROR:", "", said).strip()
    return " ".join(text.partition("\n\n")[0].split())[:400].rstrip(".")


def _variables(text: str) -> dict[str, str]:
    """From the output of `env -0`."""
    variables = {}
    for item in filter(None, text.split("\0")):
        name, _, value = item.partition("=")
        variables[name] = value
    return variables


def _new_directories(before: Mapping[str, str], after: Mapping[str, str]) -> tuple[str, ...]:
    found: list[str] = []
    for name, value in sorted(after.items()):
        if not name.startswith((*_STATE, "_", "MODULE", "LMOD_")) and not name.endswith(("_modshare", "MANPATH")):
            old = before.get(name, "").split(":")
            found += [os.path.normpath(item) for item in value.split(":") if item[:1] == "/" and item not in old]
    return tuple(dict.fromkeys(found))


class ModuleSystem(NamedTuple):
    name: str
    program: str
    modulepath: str

    @property
    def is_lmod(self) -> bool:
        return self.name == "Lmod"

    @property
    def roots(self) -> list[str]:
        return [directory for directory in self.modulepath.split(":") if directory]

    def _environ(self) -> dict[str, str]:
        """The user's environment, as if no module were loaded."""
        kept = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(_STATE) and not _LEFT_BY_MODULES.fullmatch(name)
        }
        directories = [directory for directory in os.get_exec_path() if not os.path.exists(f"{directory}/ptxas")]
        quiet = {"LMOD_PAGER": "none", "LMOD_COLORIZE": "no", "MODULES_PAGER": "cat", "MODULES_COLOR": "never"}
        return {**kept, **quiet, "PATH": ":".join([*directories, "/usr/bin", "/bin"]), "MODULEPATH": self.modulepath}

    def purged(self) -> ModuleSystem:
        """With MODULEPATH as it is after `module purge`. A stack's users will not have this user's modules loaded."""
        if not os.environ.get("LOADEDMODULES"):
            return self
        modulepath = self.after_purge(os.environ).get("MODULEPATH", "")
        return self._replace(modulepath=modulepath) if modulepath.strip(":") else self

    def after(self, environ: Mapping[str, str], *arguments: str) -> dict[str, str]:
        """`environ` as `module ARGUMENTS` would leave it."""
        program, env = shlex.quote(self.program), shlex.quote(shutil.which("env") or "/usr/bin/env")
        script = f'exec 3>&1 >&2; jaxmod_code=$({program} bash "$@") && eval "$jaxmod_code" || exit; {env} -0 >&3'
        shells_own = {name: value for name, value in environ.items() if _OF_THE_SHELL.fullmatch(name)}
        given = {name: value for name, value in environ.items() if name not in shells_own}
        status, output, said = _run(["bash", "--norc", "-c", script, "bash", *arguments], given, LOAD_SECONDS)
        if status:
            raise LoadFailed(f"{self.name} cannot {' '.join(arguments)}: {_gist(said) or f'exit status {status}'}.")
        after = _variables(output)
        return {name: value for name, value in after.items() if not _OF_THE_SHELL.fullmatch(name)} | shells_own

    def after_purge(self, environ: Mapping[str, str]) -> dict[str, str]:
        """As if no module had ever been loaded. A sticky one leaves its variables, but no longer counts as loaded."""
        with suppress(LoadFailed):
            if environ.get("LOADEDMODULES"):
                environ = self.after(environ, "purge")
        return {name: value for name, value in environ.items() if not name.startswith(_STATE)}

    def load(self, names: Sequence[str]) -> Loaded:
        """Load `names` in order, in a shell of its own."""
        program, env = shlex.quote(self.program), shlex.quote(shutil.which("env") or "/usr/bin/env")
        script = f"""
            snapshot() {{ printf '{_MARK}\\0' >&3; {env} -0 >&3; }}
            exec 3>&1 >&2
            snapshot
            for jaxmod_module; do
                jaxmod_code=$({program} bash load "$jaxmod_module") && eval "$jaxmod_code" || exit 1
                snapshot
            done
        """
        status, output, said = _run(["bash", "--norc", "-c", script, "bash", *names], self._environ(), LOAD_SECONDS)
        snapshots = [_variables(text) for text in output.split(f"{_MARK}\0")[1:]]
        loaded = [[name for name in each.get("LOADEDMODULES", "").split(":") if name] for each in snapshots]
        # Environment Modules 3 exits with 0 whatever happened.
        failed = next((name for name, now in zip(names, loaded[1:], strict=False) if not now), None)
        if status or failed:
            name = failed or names[min(max(len(snapshots) - 1, 0), len(names) - 1)]
            raise LoadFailed(f"{self.name} cannot load {name}: {_gist(said) or f'exit status {status}'}.")
        for name, then in zip(names, loaded[1:], strict=False):
            if name in then and name not in loaded[-1]:
                left = " ".join(loaded[-1])
                raise LoadFailed(f"{name} does not stay loaded: a later module unloads it, which leaves {left}.")
        last = snapshots[-1]
        directories = tuple(map(_new_directories, snapshots, snapshots[1:]))
        files = tuple(filter(None, last.get("_LMFILES_", "").split(":")))
        return Loaded(directories, tuple(loaded[-1]), files, last.get("MODULEPATH", ""))

    def offered(self) -> list[Offered]:
        """Every module, also the hidden ones and those deeper in a hierarchy."""
        return list(dict.fromkeys(self._spider() if self.is_lmod else self._avail((), self.roots)))

    def _spider(self) -> Iterator[Offered]:
        command = [str(Path(self.program).with_name("spider")), "-o", "spider-json", self.modulepath]
        _, output, said = _run(command, self._environ(), LIST_SECONDS)
        try:
            packages = json.loads(output.strip().rpartition("\n")[2]) or {}
        except ValueError as error:
            raise JaxmodError(f"Lmod's spider failed: {_gist(said) or 'it printed no list'}.", _PASTE) from error
        for builds in packages.values():
            for file, build in (builds or {}).items():
                on_path = os.path.normpath(build.get("mpath", "")) in map(os.path.normpath, self.roots)
                chains = sorted(build.get("parentAA") or [[]], key=lambda chain: (len(chain), chain))
                if on_path:
                    chains = [[]]
                for chain in chains:
                    yield Offered(build["fullName"], file, tuple(chain))

    def _avail(self, after: tuple[str, ...], directories: Sequence[str]) -> Iterator[Offered]:
        environ = {**self._environ(), "MODULEPATH": ":".join(directories), "MODULES_AVAIL_INDEPTH": "1"}
        environ.pop("MODULES_AVAIL_TERSE_OUTPUT", None)
        # Hidden modules are listed from version 4.6, and older ones refuse the option.
        for options in (["--all"], []):
            status, _, said = _run([self.program, "bash", "avail", "-t", *options], environ, LIST_SECONDS)
            here = list(_terse(said, after))
            if here or not (status or said.strip()):
                break
        if status and not here:
            raise JaxmodError(f"`module avail` failed: {_gist(said)}.", _PASTE)
        deeper: list[Offered] = []
        for module in here:
            if len(after) < _DEEPEST_HIERARCHY and module.name not in after and _may_open_a_directory(module.file):
                with suppress(LoadFailed):
                    chain = (*after, module.name)
                    known = self.load(after).modulepath.split(":") if after else self.roots
                    path = self.load(chain).modulepath.split(":")
                    if new := [directory for directory in path if directory not in known]:
                        deeper += self._avail(chain, new)
        yield from (*here, *deeper)


def _terse(listing: str, after: tuple[str, ...]) -> Iterator[Offered]:
    directory = ""
    for line in map(str.strip, listing.splitlines()):
        name = re.split(r"[\s(<{]", line, maxsplit=1)[0]
        if line.startswith("/") and line.endswith(":"):
            directory = line[:-1]
        elif directory and name and os.path.isfile(f"{directory}/{name}"):
            yield Offered(name, f"{directory}/{name}", after)


def _may_open_a_directory(modulefile: str) -> bool:
    """Environment Modules knows no hierarchy until it is entered, and loading every module would take minutes."""
    try:
        with open(modulefile, "rb") as stream:
            return bool(_OPENS_A_DIRECTORY.search(stream.read(1 << 16)))
    except OSError:
        return False


def find_module_system(more_directories: Sequence[str] = ()) -> ModuleSystem:
    """The module system that this shell's `module` runs. Under cron there is none, so the usual places are tried."""
    lmod, home = os.environ.get("LMOD_CMD", ""), os.environ.get("MODULESHOME", "")
    tcl = [os.environ.get("MODULES_CMD")]
    if home:
        tcl += [f"{home}/libexec/modulecmd.tcl", f"{home}/bin/modulecmd"]
    candidates = [("Lmod", lmod), *(("Environment Modules", program) for program in tcl)]
    # Both systems set MODULESHOME, so it tells which was set up last. If that is not Lmod, LMOD_CMD is a leftover.
    if home and not os.path.exists(f"{home}/libexec/lmod"):
        candidates.append(candidates.pop(0))
    candidates += [("Lmod", "/usr/share/lmod/lmod/libexec/lmod"), ("Environment Modules", shutil.which("modulecmd"))]
    modulepath = ":".join(filter(None, [os.environ.get("MODULEPATH"), *more_directories]))
    for name, program in candidates:
        if program and modulepath.strip(":") and os.path.isfile(program) and os.access(program, os.X_OK):
            return ModuleSystem(name, program, modulepath)
    lacking = "Neither Lmod nor Environment Modules was found" if modulepath.strip(":") else "MODULEPATH is not set"
    raise NoModuleSystem(
        f"{lacking}, so the site's modules cannot be read.",
        "Use a shell in which `module avail` works. `scan` and `query` also read a saved listing, with --from.",
    )


def watched_paths(modulefiles: Sequence[str], roots: Sequence[str]) -> list[str]:
    """What changes when one of `modulefiles` is edited or removed, or gets a sibling or a new default."""
    watched = dict.fromkeys([*roots, *modulefiles])
    for file in modulefiles:
        for directory in list(map(str, Path(file).parents))[:3]:
            if directory in watched and directory not in roots:
                break
            watched.update(dict.fromkeys([directory, *(f"{directory}/{rc}" for rc in _DEFAULTS)]))
            if directory in roots:
                break
    return list(watched)


class Level(NamedTuple):
    modules: tuple[str, ...]
    """To be loaded in this order. Empty for a directory that needs none, or that no module opens."""
    modulepath: tuple[str, ...]
    """Once they are loaded."""


def _named_in(directory: Path, roots: Sequence[str]) -> Iterator[str]:
    """Sites name such a directory after the modules that open it, so only those are tried, the likeliest first."""
    path, names = str(directory).lower(), []
    for root in roots:
        with suppress(OSError):
            for family in sorted(os.listdir(root)):
                if family[0] != "." and family.lower() in path and os.path.isdir(f"{root}/{family}"):
                    versions = (name.removesuffix(".lua") for name in os.listdir(f"{root}/{family}"))
                    names += [f"{family}/{version}" for version in versions if version[:1] not in (".", "")]

    def likelihood(name: str) -> tuple[bool, bool, str]:
        version = name.partition("/")[2].lower()
        return version in path, version.partition(".")[0] in path, name

    yield from sorted({name for name in names if not name.endswith("/default")}, key=likelihood, reverse=True)


def level_of(system: ModuleSystem, directory: Path) -> Level:
    """`system` must be purged. Each step is proved by loading the module."""
    wanted, loads = os.path.realpath(directory), 0

    def search(modules: tuple[str, ...], modulepath: Sequence[str], opened: Sequence[str]) -> Level | None:
        nonlocal loads
        if wanted in map(os.path.realpath, modulepath):
            return Level(modules, tuple(modulepath))
        for name in _named_in(directory, opened):
            if name in modules or loads >= _MOST_LOADS:
                continue
            loads += 1
            with suppress(LoadFailed):
                after = system.load([*modules, name]).modulepath.split(":")
                new = [each for each in after if each not in modulepath]
                if new and (found := search((*modules, name), after, new)):
                    return found
        return None

    return search((), system.roots, system.roots) or Level((), tuple(system.roots))
