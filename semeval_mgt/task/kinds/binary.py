"""Human or machine. A score is one number, which a threshold divides."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from semeval_mgt.task.kinds.classes import Classes
from semeval_mgt.task.kinds.kind import LabelKind, ScoreValue

MACHINE = 1


@dataclass(frozen=True)
class Binary(Classes):
    names: tuple[str, ...] = ("human", "machine")

    has_threshold = True
    has_open_classes = False

    def with_names(self, names: Sequence[str]) -> LabelKind:
        return LabelKind.with_names(self, names)

    def names_for(self, found: Sequence[str]) -> tuple[str, ...]:
        return self.names

    def checked_score(self, value: Any) -> ScoreValue:
        return LabelKind.checked_score(self, value)

    def decide(self, value: ScoreValue, threshold: float) -> int:
        return int(cast(float, value) >= threshold)

    def margin(self, value: ScoreValue, threshold: float) -> float:
        return abs(cast(float, value) - threshold)

    def from_probabilities(self, chances: list[float]) -> ScoreValue:
        return chances[MACHINE]

    def machine_score(self, value: ScoreValue) -> float | None:
        return cast(float, value)
