"""What every kind of label must say about itself."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar

from semeval_mgt.errors import MgtError

ScoreValue = float | list[float]


@dataclass(frozen=True)
class Metric:
    """The mean of each row's outcome. A `is_rate` outcome is 1 or 0, and higher is better."""

    key: str
    name: str
    heading: str
    is_rate: bool

    def sort_key(self, value: float) -> float:
        """Sorts the best value first."""
        return -value if self.is_rate else value


class LabelKind(ABC):
    """Validation, decision, metric and wording. Checks raise ValueError with the cause."""

    metric: ClassVar[Metric]
    # Whether a threshold turns a score into a label, so that a system can be calibrated.
    has_threshold: ClassVar[bool] = False
    # Whether a label names the one author of a whole text, so that texts are human or machine.
    has_one_author: ClassVar[bool] = False
    # Whether a user's data may bring classes of its own.
    has_open_classes: ClassVar[bool] = False
    # The ways to be wrong, the gravest first.
    error_names: ClassVar[tuple[str, ...]] = ("error",)
    # One per label, where labels are classes.
    names: tuple[str, ...] = ()

    @property
    @abstractmethod
    def allowed(self) -> str:
        """The valid labels, for a message."""

    @abstractmethod
    def allows(self, label: int) -> bool:
        """Whether `label` is one of this kind's."""

    def as_predicted(self) -> "LabelKind":
        """The kind that a prediction file's labels are checked against."""
        return self

    def check_label(self, label: int, text: str) -> None:  # noqa: B027
        """Refuse an allowed label that cannot belong to this training `text`."""

    def check_training(self, labels: Sequence[int]) -> list[str]:
        """Refuse `labels` that nothing can be learned from, and return warnings about the rest."""
        return []

    def label_named(self, name: str) -> int | None:
        """The label that a word stands for, in any letter case."""
        return None

    def with_names(self, names: Sequence[str]) -> "LabelKind":
        """The same kind with a user's classes."""
        raise MgtError("Only subtask B takes its classes from the data.")

    def names_for(self, found: Sequence[str]) -> tuple[str, ...]:
        """The classes of data whose labels are the words `found`."""
        return self.names

    def checked_score(self, value: Any) -> ScoreValue:
        """A detector's score as plain floats. The ValueError says what was wanted."""
        if not is_finite_number(number := as_plain(value)):
            raise ValueError("one finite number")
        return float(number)

    @abstractmethod
    def decide(self, value: ScoreValue, threshold: float) -> int:
        """The label for a score. Kinds without a threshold ignore it."""

    @abstractmethod
    def margin(self, value: ScoreValue, threshold: float) -> float:
        """How far the score may be off before `decide` changes."""

    @abstractmethod
    def unjudged_label(self, text: str) -> int:
        """The label that accuses nobody, for a `text` that has no score."""

    def flags_whole_text(self, label: int) -> bool:
        """Whether `label` says that a machine wrote the text."""
        return False

    def flagged_from(self, label: int, text: str) -> int | None:
        """The offset from which `label` gives the text to a machine, if labels point into texts."""
        return None

    def stratum(self, label: int) -> int:
        """The group of labels whose share a sample keeps."""
        return 0

    def from_probabilities(self, chances: list[float]) -> ScoreValue:
        """The score of a classifier that gives one probability per class."""
        return chances

    def machine_score(self, value: ScoreValue) -> float | None:
        """One number that is higher for a machine's text, if this kind has such a thing."""
        return None

    @abstractmethod
    def outcome(self, predicted: int, label: int) -> int:
        """One row's part in the metric."""

    def error_name(self, predicted: int, label: int) -> str:
        """Which of `error_names` a wrong prediction is."""
        return self.error_names[0]

    @abstractmethod
    def describe(self, label: int) -> str:
        """A label in words."""

    @abstractmethod
    def summarise(self, labels: Sequence[int]) -> str:
        """What a system did to give `labels`, as the rest of a sentence that starts with it."""


def as_plain(value: Any) -> Any:
    """An array or a tensor as Python's own numbers and lists."""
    return value.tolist() if hasattr(value, "tolist") else value


def is_finite_number(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)
