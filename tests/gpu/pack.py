"""Download the wheels that run.py needs into tests/gpu/wheels/, for a machine with no network.

python tests/gpu/pack.py PYTHON_VERSION
"""

import shutil
import subprocess
import sys
from importlib.metadata import requires
from pathlib import Path

WHEELS = Path(__file__).with_name("wheels")
LARGEST = 50e6

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    # lupa is a Lua interpreter, for the modulefile on a machine with no Lmod.
    wanted = [*(text for text in requires("jaxmod-hpc") if "extra ==" not in text), "lupa"]
    shutil.rmtree(WHEELS, ignore_errors=True)
    options = ["--quiet", "--only-binary=:all:", f"--python-version={sys.argv[1]}", f"--dest={WHEELS}"]
    subprocess.run([sys.executable, "-m", "pip", "download", *options, *wanted], check=True)
    size = sum(path.stat().st_size for path in WHEELS.iterdir())
    print(f"{WHEELS} holds {size / 1e6:.0f} MB.")
    sys.exit(0 if size < LARGEST else f"That is more than {LARGEST / 1e6:.0f} MB.")
