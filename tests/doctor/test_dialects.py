"""`doctor`'s commands mean the same in each real shell."""

import json
import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jaxmod.doctor.faults import without_directories
from support.shells import SHELLS, need

_DIRECTORIES = st.text("ab /'\"\\!$`{}[]*?#;&()~é", min_size=1, max_size=12).map("/".__add__)


@pytest.mark.long
@pytest.mark.parametrize("shell", SHELLS)
@settings(max_examples=25)
@given(kept=st.lists(_DIRECTORIES, max_size=3))
def test_a_path_loses_the_unwanted_directory_and_nothing_else(shell, kept):
    environ = {"PYTHONPATH": ":".join(["/unwanted", *kept]), "LANG": "C.UTF-8"}
    (command,) = without_directories(environ, "PYTHONPATH", ["/unwanted"])
    show = f"{sys.executable} -I -c 'import json, os; print(json.dumps(os.getenv(\"PYTHONPATH\")))'"
    script = f"{command.text(shell)}\n{show}\n"
    program = need(shutil.which(shell), shell)
    done = subprocess.run([program, *SHELLS[shell]], input=script, env=environ, capture_output=True, text=True)
    assert json.loads(done.stdout) == (":".join(kept) or None), done.stderr
