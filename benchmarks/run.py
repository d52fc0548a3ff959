"""Time the toolkit beside its peers, for docs/speed.md. Keep the machine idle."""

import json
import os
import random
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import click
from measure import command, contender, in_turns, row

Rows = Iterator[list[str]]
TEST_ROWS = 42_378
ENCODER_TOKENS = 128


@dataclass(frozen=True)
class Bench:
    data: Path
    paper_python: Path
    encoder: Path
    rounds: int
    work: Path

    def write(self, name: str, rows: Iterable[dict[str, Any]]) -> Path:
        with (path := self.work / f"{name}.jsonl").open("w") as stream:
            stream.writelines(json.dumps(each | {"id": n}) + "\n" for n, each in enumerate(rows))
        return path

    def rows(self, file: str) -> list[dict[str, Any]]:
        rows = [
            json.loads(line) for line in (self.data / f"{file}.jsonl").read_bytes().splitlines()
        ]
        random.Random(1).shuffle(rows)
        return rows

    def samples(self, file: str, size: int) -> list[Path]:
        """Other texts for each round."""
        rows = self.rows(file)
        return [
            self.write(f"{size}-{n}", rows[n * size : (n + 1) * size]) for n in range(self.rounds)
        ]

    def labels(self, name: str, count: int) -> Path:
        rng = random.Random(name)
        chances = (rng.random() for _ in range(count))
        return self.write(name, ({"label": round(chance), "probs": chance} for chance in chances))


def language_models(bench: Bench) -> Rows:
    files = bench.samples("task/mono_test", 16)

    def lmppl(number: int, size: int) -> Any:
        return contender("lmppl", files[number], size, python=bench.paper_python)

    best = min((1, 2, 4), key=lambda size: lmppl(0, size).seconds)
    peer, ours, ensemble = in_turns(
        bench.rounds,
        lambda n: lmppl(n, best),
        lambda n: contender("our_perplexity", files[n]),
        lambda n: contender("our_system", "ensemble", files[n]),
    )
    pairs = [
        pair
        for a, b in zip(ours, peer, strict=True)
        for pair in zip(a.result, b.result, strict=True)
    ]
    error = max(abs(value / exact - 1) for (value, _), exact in pairs)
    rate = sum(tokens for (_, tokens), _ in pairs) / sum(each.seconds for each in ours)
    name = f"GPT-2 perplexity of 16 essays ({rate:,.0f} tokens/s, worst error {error:.2%})"
    yield row(f"{name}; lmppl at batch {best}", ours, peer, "3x, 0.5%, 1,536 MiB")
    yield row("ensemble on the same essays; the same lmppl run", ensemble, peer, "1x, 2,560 MiB")


def encoders(bench: Bench) -> Rows:
    files = bench.samples("wide/train", 96)
    ours, peer = in_turns(
        bench.rounds,
        lambda n: contender("our_system", bench.encoder, files[n], ENCODER_TOKENS),
        lambda n: contender("stock_pipeline", bench.encoder, files[n], ENCODER_TOKENS),
    )
    same = [
        x == y
        for a, b in zip(ours, peer, strict=True)
        for x, y in zip(a.result, b.result, strict=True)
    ]
    name = f"roberta-base labels 96 texts ({sum(same)} of {len(same)} labels unchanged); pipeline"
    yield row(name, ours, peer, "3x, 99.5%")
    files, model = bench.samples("wide/train", 48), "FacebookAI/roberta-base"
    ours, peer = in_turns(
        bench.rounds,
        lambda n: contender("our_trainer", model, files[n], ENCODER_TOKENS),
        lambda n: contender("stock_trainer", model, files[n], ENCODER_TOKENS),
    )
    yield row("roberta-base, an epoch of 48 texts; Trainer", ours, peer, "2x")


def scoring(bench: Bench) -> Rows:
    gold = bench.write("gold", islice(cycle(bench.rows("task/mono_test")), TEST_ROWS))
    files = [bench.labels(f"team{n}", TEST_ROWS) for n in range(5)]
    small = bench.labels("small", 100)
    peer, score, report, compare, helped, tiny = in_turns(
        bench.rounds,
        lambda _: contender("organisers_scorer", files[0], gold),
        lambda _: command("score", files[0], "--gold", gold),
        lambda _: command("report", files[0], "--gold", gold, "--html", bench.work / "page.html"),
        lambda _: command("compare", *files, "--gold", gold),
        lambda _: command("--help"),
        lambda _: command("score", small, "--gold", small),
    )
    size = f"{TEST_ROWS:,} rows, {gold.stat().st_size / 1e6:.0f} MB"
    yield row(f"score, {size}; the organisers' method", score, peer, "3x, an eighth of the memory")
    yield row("report --html on the same; the same scoring run", report, peer, "0.25x")
    yield row("compare five such files; the same scoring run", compare, peer, "0.67x")
    yield row("--help", helped, target="0.3 s")
    yield row("score, 100 rows", tiny, target="0.3 s")


def scale(bench: Bench) -> Rows:
    for count in (170_000, 1_700_000):
        file = bench.labels("many", count)
        yield row(
            f"check, {count:,} rows",
            [command("check", file, "--subtask", "A-mono")],
            target="linear",
        )
    gold = bench.write("gold", islice(cycle(bench.rows("task/mono_test")), 420_000))
    yield row(
        "score, 420,000 rows, 1 GB",
        [command("score", bench.labels("many", 420_000), "--gold", gold)],
        target="300 MiB",
    )
    essays, output = bench.rows("task/mono_test")[:12], ["-o", bench.work / "out.jsonl"]
    huge = " ".join(each["text"] for each in essays) * 400
    for name, rows, target in (
        ("one essay", essays[:1], ""),
        ("one text of 10 kB", [{"text": huge[5000:15_000]}], ""),
        ("one text of 10 MB", [{"text": huge[:10_000_000]}], "little more"),
        ("12 essays", essays, ""),
    ):
        yield row(
            f"predict, {name}",
            [command("predict", bench.write("in", rows), *output)],
            target=target,
        )
    cached = command("predict", bench.write("in", islice(cycle(essays), 34_272)), *output)
    yield row("predict, 34,272 rows that repeat those 12, cached", [cached], target="60 s")


SECTIONS = {each.__name__: each for each in (language_models, encoders, scoring, scale)}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--paper-python", type=Path, default=".venv-paper/bin/python", show_default=True)
@click.option("--encoder", type=Path, default="models/small/mono/baseline", show_default=True)
@click.option("--rounds", default=3, show_default=True)
@click.option("--only", multiple=True, type=click.Choice(list(SECTIONS)))
def main(data: Path, paper_python: Path, encoder: Path, rounds: int, only: tuple[str, ...]) -> None:
    click.echo("| Work; peer | Ours | Peer | Speed ratio | Target |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as work:
        os.environ["SEMEVAL_MGT_CACHE"] = work
        for name in only or SECTIONS:
            for cells in SECTIONS[name](Bench(data, paper_python, encoder, rounds, Path(work))):
                click.echo(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
