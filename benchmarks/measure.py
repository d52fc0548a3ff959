"""Running one contender in a process of its own, and summing up repeated rounds."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Measured:
    """`seconds` is the contender's own timing where it reports one, and else the process's."""

    seconds: float
    mebibytes: float
    result: Any


def measure(*command: object) -> Measured:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as notes:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=notes)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0)
        notes.seek(0)
        if status:
            raise SystemExit(f"{command} failed:\n{notes.read()}")
        last = output.read().rstrip().rpartition("\n")[2]
    mebibytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    timed = json.loads(last) if last.startswith('{"seconds"') else {}
    return Measured(timed.get("seconds", seconds), mebibytes, timed.get("result"))


def contender(name: str, *arguments: object, python: object = sys.executable) -> Measured:
    return measure(python, HERE / "contenders.py", name, *arguments)


def command(*arguments: object) -> Measured:
    return measure(Path(sys.executable).with_name("semeval-mgt"), *arguments)


def summary(values: Sequence[float], unit: str) -> str:
    """The median, and the range over the rounds."""
    middle = statistics.median(values)
    digits = 0 if middle >= 100 else 1 if middle >= 10 else 2
    spread = f" ({min(values):,.{digits}f}-{max(values):,.{digits}f})" if len(values) > 1 else ""
    return f"{middle:,.{digits}f}{unit}{spread}"


def row(
    name: str, ours: Sequence[Measured], peer: Sequence[Measured], target: str = ""
) -> list[str]:
    def cell(rounds: Sequence[Measured]) -> str:
        seconds = statistics.median(each.seconds for each in rounds)
        return f"{summary([seconds], ' s')}, {max(each.mebibytes for each in rounds):,.0f} MiB"

    ratios = [theirs.seconds / own.seconds for own, theirs in zip(ours, peer, strict=True)]
    return [name, cell(ours), cell(peer), summary(ratios, "x"), target]


def in_turns(rounds: int, *runs: Callable[[int], Measured]) -> list[list[Measured]]:
    """Contenders alternate, so that a slow spell on the machine hits them all."""
    return [
        list(each) for each in zip(*([run(n) for run in runs] for n in range(rounds)), strict=True)
    ]
