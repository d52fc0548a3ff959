"""Notes and progress. Both go to standard error, and both follow the `semeval_mgt` logger."""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import islice
from operator import length_hint
from typing import TypeVar

Item = TypeVar("Item")

log = logging.getLogger("semeval_mgt")

SECONDS_PER_CHUNK = 6.0
LARGEST_CHUNK = 1024
MOST_CHARACTERS_PER_CHUNK = 2_000_000
SECONDS_PER_LOG_LINE = 60.0


@contextmanager
def progress(description: str, total: int, unit: str = "texts") -> Iterator[Callable[[int], None]]:
    """Yield a counter of finished items: a bar on a terminal, a line a minute in a log."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    bar = Progress(
        TextColumn("{task.description}"),
        BarColumn(),
        TextColumn("{task.fields[state]}"),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task(description, total=total, state=f"0/{total:,}")
    drawn = log.isEnabledFor(logging.INFO) and sys.stderr.isatty()
    started = last_line = time.monotonic()
    done = 0

    def advance(count: int) -> None:
        nonlocal done, last_line
        done += count
        now = time.monotonic()
        rate = max(done, 1) / max(now - started, 1e-9)
        left = timedelta(seconds=round((total - done) / rate))
        state = f"{done:,}/{total:,}, {rate:,.1f} {unit}/s, {left} left"
        bar.update(task, completed=done, state=state)
        if not drawn and now - last_line > SECONDS_PER_LOG_LINE:
            last_line = now
            log.info("%s: %s", description, state)

    if drawn:
        with bar:
            yield advance
    else:
        yield advance


def paced_chunks(items: Iterable[Item], total: int, description: str) -> Iterator[list[Item]]:
    """Yield chunks that take the caller a few seconds each, under a progress bar.

    That bounds memory and the work that a killed run loses, on a laptop and on a GPU alike.
    """
    remaining, size = iter(items), 16
    with progress(description, total) as advance:
        while chunk := list(_up_to_a_size(islice(remaining, size))):
            started = time.monotonic()
            yield chunk
            fitting = len(chunk) * SECONDS_PER_CHUNK / max(time.monotonic() - started, 1e-3)
            size = max(8, min(int(fitting), size * 4, LARGEST_CHUNK))
            advance(len(chunk))


def _up_to_a_size(items: Iterable[Item]) -> Iterator[Item]:
    characters = 0
    for item in items:
        yield item
        if (characters := characters + length_hint(item)) > MOST_CHARACTERS_PER_CHUNK:
            return
