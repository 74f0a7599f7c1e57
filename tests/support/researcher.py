"""A researcher who sets a shell up, asks `doctor`, and types what it prints."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

COMPUTE = "import jax, jax.scipy.linalg; assert jax.numpy.ones(3).sum() == 3"
_TO_REACH_THE_INDEX = re.compile(r"PIP_|UV_|XDG_|SSL_|REQUESTS_|TMPDIR|.*_proxy", re.IGNORECASE)


@dataclass
class Visit:
    report: str

    @property
    def causes(self):
        return re.findall(r"\s\[([a-z-]+)\]$", self.report, re.MULTILINE)

    @property
    def commands(self):
        return re.findall(r"^  (.+)", self.report.partition("To fix this:")[2], re.MULTILINE)

    @property
    def words(self):
        return " ".join(self.report.split())


class Researcher:
    def __init__(self, folder, modules, shell="bash"):
        self.modules, self.shell, self.home = modules, shell, folder / "home"
        (self.home / "bin").mkdir(parents=True, exist_ok=True)
        for name in ("jaxmod", "uv"):
            if not (self.home / "bin" / name).exists():
                (self.home / "bin" / name).symlink_to(Path(sys.executable).with_name(name))
        self.env = {name: value for name, value in os.environ.items() if _TO_REACH_THE_INDEX.match(name)}
        self.env |= {"PATH": f"{self.home}/bin:/usr/bin:/bin", "HOME": str(self.home), "SHELL": shell}
        self.env["JAXMOD_ROOT"] = str(self.home / "jaxmod")

    def run(self, *lines, check=True):
        return self.modules.run(*lines, shell=self.shell, env=self.env, cwd=self.home, check=check)

    def asks(self, *setup, options=""):
        session = self.run(*setup, f"jaxmod doctor {options}", check=False)
        assert "Python  " in session.stdout, session.stderr
        return Visit(session.stdout)

    def is_cured(self, *setup, options="", then="pass"):
        """After the commands, as printed, JAX computes, the code in `then` runs, and `doctor` finds nothing."""
        visit = self.asks(*setup, options=options)
        assert visit.commands, visit.report
        (self.home / "work.py").write_text(f"{COMPUTE}\n{then}\n")
        work = "env JAX_PLATFORMS=cpu python work.py"
        session = self.run(*setup, *visit.commands, work, f"jaxmod doctor {options}")
        assert session.stdout.rstrip().endswith("Nothing is wrong with JAX.")
        return visit
