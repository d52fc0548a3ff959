"""Perplexity by class, as in the paper's Tables 1 and 4, with medians and quartiles."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np


@dataclass(frozen=True)
class Distribution:
    """The perplexities of one class of one file under one model."""

    file: str
    lm: str
    label: str
    values: Sequence[float]

    @property
    def mean(self) -> float:
        return float(np.mean(self.values))

    @property
    def quartiles(self) -> list[float]:
        return [float(value) for value in np.quantile(self.values, (0.25, 0.5, 0.75))]

    @property
    def median(self) -> float:
        return self.quartiles[1]


def find_reversals(distributions: Sequence[Distribution]) -> list[str]:
    """Say where machine text is the more predictable class in one file and the less in another."""
    by_key = {(each.lm, each.file, each.label): each for each in distributions}
    pairs = [
        (human, by_key[lm, file, "machine"])
        for (lm, file, label), human in by_key.items()
        if label == "human" and (lm, file, "machine") in by_key
    ]
    sentences = []
    for one, other in combinations(pairs, 2):
        gaps = {
            name: [getattr(machine, name) - getattr(human, name) for human, machine in (one, other)]
            for name in ("mean", "median")
        }
        flipped = [name for name, (first, second) in gaps.items() if first * second < 0]
        if flipped and one[0].lm == other[0].lm:
            below, above = (one, other) if gaps[flipped[0]][0] < 0 else (other, one)
            sentences.append(
                f"The classes' order reverses under {one[0].lm}: by {' and '.join(flipped)}, "
                f"machine perplexity is below human in {below[0].file} and above it in "
                f"{above[0].file}. A threshold fitted on one will not carry over to the other."
            )
    return sentences
