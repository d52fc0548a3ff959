"""One of several authors. The first is always the human, and a score has a number for each."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from semeval_mgt.errors import MgtError
from semeval_mgt.task.kinds.kind import LabelKind, Metric, ScoreValue, as_plain, is_finite_number

HUMAN = 0
FALSE_POSITIVE = "false positive"
FALSE_NEGATIVE = "false negative"
WRONG_GENERATOR = "wrong generator"


def name_key(name: str) -> str:
    """The form in which the names of classes and groups are compared."""
    return unicodedata.normalize("NFC", name.strip()).casefold()


@dataclass(frozen=True)
class Classes(LabelKind):
    """`aliases` pairs other spellings of a class with its label."""

    names: tuple[str, ...]
    aliases: tuple[tuple[str, int], ...] = ()

    metric = Metric("accuracy", "accuracy", "accuracy", is_rate=True)
    has_one_author = True
    has_open_classes = True
    error_names = (FALSE_POSITIVE, FALSE_NEGATIVE, WRONG_GENERATOR)

    @property
    def allowed(self) -> str:
        return ", ".join(f"{label} ({name})" for label, name in enumerate(self.names))

    def allows(self, label: int) -> bool:
        return 0 <= label < len(self.names)

    def check_training(self, labels: Sequence[int]) -> list[str]:
        present = set(labels)
        if len(present) == 1:
            only = self.names[labels[0]]
            raise ValueError(
                f"only one class ({only}) in all {len(labels):,} rows; training needs two."
            )
        absent = ", ".join(name for label, name in enumerate(self.names) if label not in present)
        return [f"no rows of {absent}, so the system cannot learn them."] if absent else []

    @cached_property
    def _labels(self) -> dict[str, int]:
        return dict(self.aliases) | {name_key(name): n for n, name in enumerate(self.names)}

    def label_named(self, name: str) -> int | None:
        return self._labels.get(name_key(name))

    def with_names(self, names: Sequence[str]) -> LabelKind:
        if len(names) < 2 or len(set(map(name_key, names))) < len(names):
            raise MgtError(f"Classes must be two or more distinct names; got {list(names)}.")
        keeps_numbering = tuple(names[: len(self.names)]) == self.names
        return Classes(tuple(names), self.aliases if keeps_numbering else ())

    def names_for(self, found: Sequence[str]) -> tuple[str, ...]:
        """These classes if they cover `found`; else the human, then the rest in alphabet order."""
        distinct = list(dict.fromkeys(found))
        if all(self.label_named(name) is not None for name in distinct):
            return self.names
        spelt = {name_key(name): name.strip() for name in reversed(distinct)}
        machines = (spelt[key] for key in sorted(spelt) if self.label_named(key) != HUMAN)
        return (self.names[HUMAN], *machines)

    def checked_score(self, value: Any) -> ScoreValue:
        given = as_plain(value)
        numbers = list(map(as_plain, given)) if isinstance(given, list | tuple) else []
        if len(numbers) != len(self.names) or not all(map(is_finite_number, numbers)):
            raise ValueError(f"{len(self.names)} finite numbers")
        return list(map(float, numbers))

    def decide(self, value: ScoreValue, threshold: float) -> int:
        chances = cast(list[float], value)
        return chances.index(max(chances))

    def margin(self, value: ScoreValue, threshold: float) -> float:
        runner_up, best = sorted(cast(list[float], value))[-2:]
        return best - runner_up

    def unjudged_label(self, text: str) -> int:
        return HUMAN

    def flags_whole_text(self, label: int) -> bool:
        return label != HUMAN

    def stratum(self, label: int) -> int:
        return label

    def machine_score(self, value: ScoreValue) -> float | None:
        return 1 - cast(list[float], value)[HUMAN]

    def outcome(self, predicted: int, label: int) -> int:
        return int(predicted == label)

    def error_name(self, predicted: int, label: int) -> str:
        if label == HUMAN:
            return FALSE_POSITIVE
        return FALSE_NEGATIVE if predicted == HUMAN else WRONG_GENERATOR

    def describe(self, label: int) -> str:
        return self.names[label]

    def summarise(self, labels: Sequence[int]) -> str:
        flagged = sum(label != HUMAN for label in labels)
        return f"labelled {flagged:,} of {len(labels):,} texts as machine"
