"""What the user is told when a source does not build."""

from __future__ import annotations

import textwrap
import time

from jaxmod.errors import JaxmodError
from jaxmod.files import user_folder
from jaxmod.sources import uv

_LINES_SHOWN = 15


def build_failure(name: str, failure: uv.UvFailed) -> JaxmodError:
    log = user_folder("XDG_CACHE_HOME", "~/.cache") / "logs" / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}.log"
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        log.write_text(failure.build_log + "\n", encoding="utf-8")
        where = f"The full log is in {log}."
    except OSError as error:
        where = f"The full log could not be saved as {log}: {error.strerror}."
    lines = [line[:300] for line in failure.build_log.splitlines() if line.strip()]
    end = textwrap.indent(textwrap.dedent("\n".join(lines[-_LINES_SHOWN:])), "  ")
    hint = f"{where} If a compiler or library is missing, name its module in the stack's --depends-on or `depends_on`."
    return JaxmodError(f"Cannot build {name} from source. The build log ends with:\n{end}", hint)
