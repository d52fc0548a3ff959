"""Where the machine starts, as an index into `text.split(" ")`. A score is that index too.

Two spaces make an empty word and a line break splits nothing. An index equal to the number of
words means that the machine wrote none.
"""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from semeval_mgt.task.kinds.kind import LabelKind, Metric, ScoreValue


def word_count(text: str) -> int:
    return text.count(" ") + 1


def word_at(text: str, offset: int) -> int:
    """The index of the word that holds the character at `offset`."""
    return text.count(" ", 0, offset)


def word_start(text: str, word: int) -> int:
    """The offset of a word's first character, or the text's length if it has no such word."""
    if word >= word_count(text):
        return len(text)
    return len(text) - len(text.split(" ", max(word, 0))[-1])


@dataclass(frozen=True)
class Boundary(LabelKind):
    may_be_negative: bool = False

    metric = Metric("mae", "mean absolute error", "MAE", is_rate=False)
    error_names = ("too early", "too late")

    @property
    def allowed(self) -> str:
        return "a word index" if self.may_be_negative else "a word index, 0 or more"

    def allows(self, label: int) -> bool:
        return label >= 0 or self.may_be_negative

    def as_predicted(self) -> LabelKind:
        """Some systems write -1 for "no boundary", and the organisers score it as it stands."""
        return Boundary(may_be_negative=True)

    def check_label(self, label: int, text: str) -> None:
        if label > (words := word_count(text)):
            raise ValueError(f"the label is word {label:,}, but the text has {words:,} words.")

    def check_training(self, labels: Sequence[int]) -> list[str]:
        if max(labels) <= 1:
            raise ValueError(
                "every label is 0 or 1, as in subtask A; subtask C needs the index of the first "
                "machine word."
            )
        return []

    def checked_score(self, value: Any) -> ScoreValue:
        try:
            if cast(float, word := super().checked_score(value)) >= 0:
                return word
        except ValueError:
            pass
        raise ValueError(self.allowed)

    def decide(self, value: ScoreValue, threshold: float) -> int:
        return round(cast(float, value))

    def margin(self, value: ScoreValue, threshold: float) -> float:
        return 0.5 - abs(cast(float, value) - self.decide(value, threshold))

    def unjudged_label(self, text: str) -> int:
        return word_count(text)

    def flagged_from(self, label: int, text: str) -> int | None:
        return word_start(text, label)

    def outcome(self, predicted: int, label: int) -> int:
        return abs(predicted - label)

    def error_name(self, predicted: int, label: int) -> str:
        return self.error_names[predicted > label]

    def describe(self, label: int) -> str:
        return f"machine after {label:,} word{'s' * (label != 1)}"

    def summarise(self, labels: Sequence[int]) -> str:
        middle = statistics.median_low(labels or [0])
        return f"placed the boundary in {len(labels):,} texts, at a median of word {middle:,}"
