"""Stand-ins for Slurm's commands, to end a job in any way. The job's script really runs, with the real Lmod."""

import os

from jaxmod.base.files import write_file
from support.command import jaxmod_json
from support.shells import ModuleSystem

STACK = "jax/0.6.2-cpu"
RUN = "bash job.sh >job.out 2>&1"
# The small wheels' JAX has no collectives.
SRUN = """echo 'jaxmod-check {"id":"collective","status":"passed","detail":""}' > task-0.out"""


class Batch:
    def __init__(self, site):
        self.site, self.folder = site, site.path.parent
        self.env = {"PATH": f"{self.folder}/bin:{os.environ['PATH']}", "LMOD_CMD": ModuleSystem("lmod").program}
        self.set(sbatch=f"{RUN}; echo 1", squeue="echo COMPLETED None", sacct="exit 1", scancel="true")
        self.set(srun=f"cp plan.json {self.folder}/given-to-srun; {SRUN}")

    def set(self, **programs):
        for name, script in programs.items():
            write_file(self.folder / "bin" / name, f"#!/bin/bash\n{script}\n", 0o755)
        return self

    def verify(self, *options, status=0, **env):
        arguments = ["verify", STACK, "--slurm", "--root", self.site.root, *options]
        return jaxmod_json(*arguments, env=self.env | env, status=status)
