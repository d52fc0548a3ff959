"""What a benchmark run is given, and the inputs that it makes from the data."""

import json
import random
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Any

Row = dict[str, Any]

TEST_ROWS = 42_378
# Per kind of text: its file, its language, and the characters kept of each row.
KINDS = {
    "English essays": ("task/mono_test", "en", None),
    "English exam essays": ("wide/essays_test", "en", None),
    "English texts with a boundary": ("task/c_dev", "en", None),
    "short English texts": ("task/mono_train", "en", 300),
    "Chinese texts": ("task/multi_train", "zh", None),
    "Arabic texts": ("task/multi_dev", "ar", None),
    "mixed English texts": ("task/mono_train", "en", None),
}


@dataclass(frozen=True)
class Bench:
    data: Path
    paper_python: Path
    encoder: Path
    rounds: int
    work: Path

    def write(self, name: str, rows: Iterable[Row]) -> Path:
        with (path := self.work / f"{name}.jsonl").open("w") as stream:
            stream.writelines(json.dumps(each | {"id": n}) + "\n" for n, each in enumerate(rows))
        return path

    def rows(self, kind: str) -> list[Row]:
        file, language, characters = KINDS[kind]
        rows = map(json.loads, (self.data / f"{file}.jsonl").read_bytes().splitlines())
        kept = [
            r | {"text": r["text"][:characters]} for r in rows if r.get("lang", "en") == language
        ]
        random.Random(2).shuffle(kept)
        return kept

    def samples(self, kind: str, size: int) -> list[Path]:
        """Other texts for each round."""
        rows = iter(self.rows(kind))
        return [self.write(f"{kind}-{size}-{n}", islice(rows, size)) for n in range(self.rounds)]

    def essays(self, count: int) -> Path:
        """The essays over and over, for work that does not care what a text says."""
        return self.write(f"essays-{count}", islice(cycle(self.rows("English essays")), count))

    def labels(self, name: str, count: int) -> Path:
        rng = random.Random(name)
        chances = (rng.random() for _ in range(count))
        return self.write(name, ({"label": round(chance), "probs": chance} for chance in chances))
