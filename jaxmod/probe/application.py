"""The stack's own `test`."""

from typing import Any, Dict

from .command import run_command
from .report import check


def check_application(plan: Dict[str, Any]) -> None:
    def test() -> str:
        where = run_command(["/bin/sh", "-ec", plan["test"]], plan)
        return f"`{' '.join(plan['test'].split())[:200]}` succeeds {where}"

    check("test", test)
