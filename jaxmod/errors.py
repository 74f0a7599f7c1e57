"""Errors that are shown to the user as they are, without a traceback."""

from __future__ import annotations

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from jaxmod.ulimits import limit_behind


class JaxmodError(Exception):
    """The request is wrong, or the work could not be done. `hint` says what to try next."""

    exit_status = 2

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}\n{self.hint}" if self.hint else self.message


class Refusal(JaxmodError):
    """The request was understood, and the answer is no: a stack cannot run, or a check failed."""

    exit_status = 1


class NewerFormat(JaxmodError):
    """A stored file was written by a later jaxmod."""


class LimitReached(RuntimeError):
    """The work failed for lack of processes or open files, which says nothing about the stack.

    It is not a JaxmodError, so that code which goes on to the next Python or index after one does not hide it.
    """


def raise_for_limit(failure: str) -> None:
    if limit_behind(failure):
        raise LimitReached(failure)


def is_disk_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


def explained(error: Exception) -> JaxmodError:
    """Any error as one for the user."""
    if isinstance(error, JaxmodError):
        return error
    if limit := limit_behind(str(error)):
        return JaxmodError(*limit)
    if isinstance(error, OSError) and error.strerror:
        place = f"{error.filename}: " if error.filename else ""
        hint = "Free some disk space, and run this again." if is_disk_full(error) else ""
        return JaxmodError(f"{place}{error.strerror}.", hint)
    return JaxmodError(f"jaxmod failed unexpectedly: {error!r}", "Run `jaxmod --debug ...` to see where.")


@contextmanager
def os_errors_explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise explained(error) from error
    except RuntimeError as error:
        if limit_behind(str(error)):
            raise explained(error) from error
        raise
