"""Exceptions that mean "your input, not our bug"."""

from collections.abc import Iterable
from itertools import islice


class MgtError(Exception):
    """A problem the user can fix. The message names the cause and, where known, the fix."""


class WriteError(MgtError):
    """A file could not be written, as on a full disk."""


class DivergedError(MgtError):
    """Training's gradients stopped being finite."""


class StoppedError(MgtError):
    """A signal stopped training, after a checkpoint was saved."""


def first_few(values: Iterable[object], count: int, limit: int = 5) -> str:
    """List the first of `count` values for a message."""
    shown = ", ".join(repr(value) for value in islice(values, limit))
    return shown if count <= limit else f"{shown} and {count - limit:,} more"


def first_line(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0]
