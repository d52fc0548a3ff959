"""Every command and its Python call, from start to finish."""

import html
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from typing import Any
from unittest import mock

import pandas as pd
from bench import TEST_ROWS, Bench
from measure import command, contender, summary

COLUMNS = ["Work", "Command, cold", "warm", "Python call, cold", "warm", "Peak"]
CALLS = {"cache": "cache_info"}
INPUT_KEYWORDS = {"check": "input_file", "submit": "inputs"}
MODEL_COMMANDS = ("predict", "perplexity", "train", "tune", "calibrate", "benchmark")


def _timed(title: str, name: str, *files: Any, cached: bool = True, **options: Any) -> list[str]:
    """`cached` is False for work that keeps nothing in the cache, and so has no warm run."""
    runs_models = name in MODEL_COMMANDS
    count = 2 if runs_models and cached else 1
    flags = [part for key, v in options.items() for part in (f"--{key.replace('_', '-')}", v)]
    if "input" in options:
        options[INPUT_KEYWORDS[name]] = options.pop("input")
    call = json.dumps([[files] if len(files) > 1 else files, options], default=str)
    with tempfile.TemporaryDirectory() as scratch:
        runs = []
        with mock.patch.dict(os.environ, SEMEVAL_MGT_CACHE=scratch):
            for _ in range(count):
                with chdir(tempfile.mkdtemp(dir=scratch)):
                    runs.append(command(name, *files, *flags))
        with mock.patch.dict(os.environ, SEMEVAL_MGT_CACHE=f"{scratch}/calls"):
            calls = contender("python_call", CALLS.get(name, name), call, count, int(runs_models))

    def cells(seconds: list[float]) -> list[str]:
        return [summary([each], " s") for each in seconds] + [""] * (2 - count)

    peak = f"{max(run.mebibytes for run in runs):,.0f} MiB"
    return [title, *cells([run.seconds for run in runs]), *cells(calls.result), peak]


def _with_models(bench: Bench) -> Iterator[list[str]]:
    for kind, count in (
        ("English essays", 1),
        ("English essays", 24),
        ("short English texts", 150),
        ("Chinese texts", 24),
        ("Arabic texts", 24),
    ):
        file = bench.write("input", bench.rows(kind)[-count:])
        texts = f"{count} {kind}" if count > 1 else "one essay"
        subtask = "A-mono" if "English" in kind else "A-multi"
        yield _timed(f"`predict`, {texts}", "predict", file, subtask=subtask)
        yield _timed(f"`perplexity`, {texts}", "perplexity", file)
        if "English" in kind:
            title = f"`predict` with a `baseline`, {texts}"
            yield _timed(title, "predict", file, system=bench.encoder, cached=False)
    file = bench.write("input", bench.rows("English essays")[-24:])
    for system in ("perplexity", "fast-detectgpt", "binoculars"):
        yield _timed(f"`predict --system {system}`, 24 essays", "predict", file, system=system)
    short = bench.rows("short English texts")[-100:]
    humans = bench.write("humans", (row for row in short if row["label"] == 0))
    title = f"`calibrate`, {sum(row['label'] == 0 for row in short)} short texts"
    yield _timed(title, "calibrate", humans, max_fpr=0.1, output="out")
    file = bench.write("input", short)
    fit: dict[str, Any] = {"subtask": "A-mono", "output": "out"}
    for system in ("perplexity", "ensemble"):
        yield _timed(
            f"`train --system {system}`, 100 short texts", "train", file, system=system, **fit
        )
    fit |= {"system": "baseline", "epochs": 1, "max_length": 32, "cached": False}
    yield _timed("`train --system baseline`, an epoch of those at 32 tokens", "train", file, **fit)
    yield _timed("`tune`, one such trial", "tune", file, trials=1, **fit)


def _without_models(bench: Bench) -> Iterator[list[str]]:
    for count in (100, TEST_ROWS):
        gold, rows = bench.essays(count), f"{count:,} rows"
        ours, other = bench.labels("ours", count), bench.labels("other", count)
        yield _timed(f"`score`, {rows}", "score", ours, gold=gold)
        yield _timed(f"`check --input`, {rows}", "check", ours, input=gold, subtask="A-mono")
        yield _timed(f"`report`, {rows}", "report", ours, gold=gold)
        yield _timed(f"`compare` two files of {rows}", "compare", ours, other, gold=gold)
        yield _timed(
            f"`submit`, {rows}", "submit", ours, input=gold, subtask="A-mono", output="s.zip"
        )
    train = bench.write("train", bench.rows("mixed English texts"))
    yield _timed(f"`report --train`, {rows} against 8,448", "report", ours, gold=gold, train=train)
    yield _timed("`download --system`, models on disk", "download", system="ensemble")
    yield _timed("`cache`", "cache")
    shown = command("--help")
    yield ["`--help`", summary([shown.seconds], " s"), "", "", "", f"{shown.mebibytes:,.0f} MiB"]


def features(bench: Bench) -> Iterator[list[str]]:
    """Documents, subtask C, `benchmark` and table formats, each on a small and a larger input."""
    for count in (1, 16):
        (folder := bench.work / f"class-{count}").mkdir()
        for number, row in enumerate(bench.rows("English exam essays")[-count:]):
            (folder / f"{number}.html").write_text(f"<p>{html.escape(row['text'])}</p>", "utf-8")
        title = f"`predict` to a page and a spreadsheet, a class of {count}"
        yield _timed(title, "predict", folder, html="page.html", output="out.csv", cached=False)
        file = bench.write("input", bench.rows("English texts with a boundary")[-count:])
        yield _timed(f"`predict --subtask C`, a file of {count}", "predict", file, subtask="C")
    for count in (4, 24):
        file = bench.write("input", bench.rows("short English texts")[-count:])
        yield _timed(f"`benchmark`, {count} short texts", "benchmark", file, subtask="A-mono")
    for count in (100, 10_000):
        ours, frame = bench.labels("ours", count), pd.read_json(bench.essays(count), lines=True)
        for suffix, write in (("csv", frame.to_csv), ("xlsx", frame.to_excel)):
            write(gold := bench.work / f"gold.{suffix}", index=False)
            yield _timed(f"`score`, {count:,} rows of {suffix}", "score", ours, gold=gold)


def every_command(bench: Bench) -> Iterator[list[str]]:
    yield from _without_models(bench)
    yield from _with_models(bench)
