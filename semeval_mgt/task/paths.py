"""File names as the Python API takes them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

PathLike = str | Path
Paths = PathLike | Sequence[PathLike]
Name = TypeVar("Name", bound=PathLike)

PIPE = "-"


def as_list(names: Name | Sequence[Name]) -> list[Name]:
    """A repeatable option also takes one value, which must not be read letter by letter."""
    return list(names) if isinstance(names, Sequence) and not isinstance(names, str) else [names]
