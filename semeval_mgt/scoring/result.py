"""Everything that `score` knows about one prediction file."""

from dataclasses import asdict, dataclass, field
from typing import Any

from semeval_mgt.scoring.labels import Gold, Predictions, require_same_ids
from semeval_mgt.scoring.leaderboard import Rank, rank
from semeval_mgt.scoring.metrics import Confusion, confusion_by, mean_absolute_error
from semeval_mgt.task.subtasks import Subtask


@dataclass
class Result:
    """`metric` ranks the subtask: accuracy, or for C, which has no `confusion`, the mean error."""

    predictions: str
    gold: str
    subtask: Subtask
    rows: int
    metric: float
    interval: tuple[float, float]
    rank: Rank | None
    confusion: Confusion | None = None
    slices: dict[str, dict[str, Confusion]] = field(default_factory=dict)
    caveats: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """What `score --json` prints."""
        name = "accuracy" if self.confusion else "mae"
        summary: dict[str, Any] = {
            "predictions": self.predictions,
            "gold": self.gold,
            "subtask": self.subtask.name,
            "rows": self.rows,
            name: self.metric,
            f"{name}_interval": list(self.interval),
            "rank": asdict(self.rank) if self.rank else None,
            "caveats": self.caveats,
        }
        if self.confusion is None:
            return summary
        per_class = self.confusion.per_class.items()
        return summary | {
            "macro_f1": self.confusion.macro_f1,
            # With one label per row the two are the same number.
            "micro_f1": self.metric,
            **_error_counts(self.confusion),
            "labels": list(self.subtask.classes),
            "per_class": {self.subtask.classes[label]: asdict(score) for label, score in per_class},
            "slices": {
                by: {group: _error_counts(matrix) for group, matrix in groups.items()}
                for by, groups in self.slices.items()
            },
        }


def _error_counts(confusion: Confusion) -> dict[str, Any]:
    return {
        "error_rate": confusion.errors.value,
        "false_positives": confusion.false_positives.count,
        "false_positive_rate": confusion.false_positives.value,
        "false_negatives": confusion.false_negatives.count,
        "false_negative_rate": confusion.false_negatives.value,
        "confusion": confusion.counts,
    }


def aligned_labels(predictions: Predictions, gold: Gold) -> list[int]:
    """The predicted labels in gold's order."""
    require_same_ids(predictions.name, predictions.labels, f"the gold {gold.name}", gold.labels)
    return [predictions.labels[key] for key in gold.labels]


def evaluate(name: str, predicted: list[int], gold: Gold) -> Result:
    actual, classes = list(gold.labels.values()), len(gold.subtask.classes)
    if not classes:
        error, interval = mean_absolute_error(actual, predicted)
        return Result(
            name, gold.name, gold.subtask, len(actual), error, interval, rank(gold, error)
        )
    confusion = Confusion.of(actual, predicted, classes)
    accuracy = confusion.accuracy.count / len(actual)
    result = Result(
        name,
        gold.name,
        gold.subtask,
        len(actual),
        accuracy,
        confusion.accuracy.interval,
        rank(gold, accuracy),
        confusion,
        {
            by: confusion_by(groups, actual, predicted, classes)
            for by, groups in gold.columns.items()
        },
    )
    if len(set(predicted)) == 1 and len(set(actual)) > 1:
        result.caveats.append(f"Every prediction is {gold.subtask.classes[predicted[0]]}.")
    elif gold.subtask.is_binary and result.interval[1] < 0.5:
        result.caveats.append("Accuracy is below chance. Check that 0 means human and 1 machine.")
    return result
