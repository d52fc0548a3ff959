"""Running one contender in a process of its own, and summing up repeated rounds."""

import json
import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
# A child starts with its parent's peak memory, so a small process stands between.
LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - started, usage.ru_maxrss)
sys.exit(status != 0)
"""


@dataclass(frozen=True)
class Measured:
    """`seconds` is the contender's own timing where it reports one, and else the process's."""

    seconds: float
    mebibytes: float
    result: Any


def measure(*command: object) -> Measured:
    done = subprocess.run(
        [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)], capture_output=True, text=True
    )
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stderr}")
    *_, last, usage = ["", *done.stdout.splitlines()]
    seconds, peak = map(float, usage.split())
    timed = json.loads(last) if last.startswith('{"seconds"') else {}
    mebibytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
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
