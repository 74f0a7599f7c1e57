"""A real Slurm on this machine alone, bound to the loopback address."""

import getpass
import os
import shutil
import socket
import subprocess
import time

from support.shells import need

_CONF = """ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
ReturnToService=2
KillWait=2
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
GresTypes=gpu,shard
NodeName=localhost NodeHostname={host} NodeAddr=127.0.0.1 CPUs=8 RealMemory=64000 Gres=gpu:a100:2,shard:8
PartitionName=main Nodes=localhost Default=YES State=UP
PartitionName=gpu Nodes=localhost State=UP
PartitionName=closed Nodes=localhost State=DOWN
"""


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Slurm:
    """Partitions `main` and `gpu` run jobs, and `closed` never does. Its memory and its two A100s are only declared.

    Slurm's commands reach it under `env`.
    """

    def __init__(self, folder):
        search = f"{os.environ['PATH']}:/usr/sbin"
        programs = [need(shutil.which(name, path=search), "Slurm") for name in ("slurmctld", "slurmd", "sbatch")]
        for name in ("state", "spool"):
            (folder / name).mkdir()
        host, ports = socket.gethostname().partition(".")[0], (_free_port(), _free_port())
        (folder / "slurm.conf").write_text(_CONF.format(host=host, ports=ports, user=getpass.getuser(), folder=folder))
        gres = ["Name=gpu Type=a100 File=/dev/null", "Name=gpu Type=a100 File=/dev/zero", "Name=shard Count=8"]
        (folder / "gres.conf").write_text("\n".join([*gres, ""]))
        self.env = {"SLURM_CONF": str(folder / "slurm.conf")}
        quiet = {"env": {**os.environ, **self.env}, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._daemons = [subprocess.Popen([programs[0], "-D"], **quiet)]
        self._daemons.append(subprocess.Popen([programs[1], "-D", "-N", "localhost"], **quiet))
        for _ in range(200):
            if "idle" in self.run("sinfo", "--noheader", "--partition=main", "--format=%T").stdout:
                return
            time.sleep(0.2)
        self.close()
        raise RuntimeError("Slurm did not start:\n" + "".join(log.read_text() for log in folder.glob("*.log")))

    def run(self, *command, env=None, **options):
        environ = {**os.environ, **self.env, **(env or {})}
        return subprocess.run(list(map(str, command)), env=environ, capture_output=True, text=True, **options)

    def close(self):
        self.run("scancel", "--user", getpass.getuser())
        for daemon in self._daemons:
            daemon.terminate()
        for daemon in self._daemons:
            daemon.wait(60)
