"""Running another program for a check."""

import os
import signal
import subprocess
import tempfile
from typing import Any, Dict, List

from .driver import why_no_gpu
from .parts import ON_CPU, SECONDS
from .report import Failure


def run_command(command: List[str], plan: Dict[str, Any], share: float = 1.0) -> str:
    """It runs in an empty directory, for a `share` of the part's time. Returns where JAX was let run."""
    environ = {**os.environ, "XLA_PYTHON_CLIENT_PREALLOCATE": "false", "PYTHONDONTWRITEBYTECODE": "1"}
    environ["PYTHONNOUSERSITE"] = "1"
    uses_gpu = plan["cuda"] and (plan["cuda"]["gpu_required"] or why_no_gpu(plan["cuda"]) is None)
    if not uses_gpu:
        environ.update(ON_CPU)
    seconds = 0.9 * share * plan.get("seconds", SECONDS)
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            command,
            env=environ,
            cwd=scratch,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            status = process.wait(seconds)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise Failure(f"no answer after {seconds:.0f} seconds") from None
        output.seek(max(output.seek(0, os.SEEK_END) - 2000, 0))
        lines = output.read().decode(errors="replace").strip().splitlines()
    if status:
        how = signal.Signals(-status).name if status < 0 else f"exit status {status}"
        raise Failure(f"it ended with {how}: {' / '.join(lines[-3:])[-500:] or 'it printed nothing'}")
    return "with the GPU in view" if uses_gpu else "on the CPU"
