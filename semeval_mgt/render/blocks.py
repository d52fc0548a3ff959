"""The pieces of a report, as plain strings that the terminal, HTML, Markdown and LaTeX all take."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from semeval_mgt.scoring.intervals import Rate

# Control characters could move a terminal's cursor, and direction overrides reorder a line.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Line:
    """`kind` is text, heading, note or warning."""

    text: str
    kind: str = "text"


@dataclass(frozen=True)
class Table:
    """The first `text_columns` are aligned left, and the rest, numbers, right."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1
    caption: str = ""


@dataclass(frozen=True)
class Quote:
    source: str
    text: str


Block = Line | Table | Quote


def harmless(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text.replace("\r\n", "\n"))


def percent(rate: Rate) -> str:
    return "-" if rate.value is None else f"{rate.value:.1%}"


def percent_with_interval(rate: Rate) -> str:
    low, high = rate.interval
    return "-" if rate.value is None else f"{percent(rate)} ({100 * low:.1f}-{100 * high:.1f})"
