"""The task's metrics, all from additive counts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from semeval_mgt.scoring.intervals import Z_95, Rate, mean_and_error
from semeval_mgt.task.subtasks import HUMAN


@dataclass(frozen=True)
class ClassScore:
    precision: float
    recall: float
    f1: float
    support: int


@dataclass(frozen=True)
class Confusion:
    """`counts[gold][predicted]`. A positive is any machine label."""

    counts: list[list[int]]

    @classmethod
    def of(cls, gold: Sequence[int], predicted: Sequence[int], classes: int) -> "Confusion":
        pairs = Counter(zip(gold, predicted, strict=True))
        return cls([[pairs[row, column] for column in range(classes)] for row in range(classes)])

    @property
    def accuracy(self) -> Rate:
        right = sum(row[label] for label, row in enumerate(self.counts))
        return Rate(right, sum(map(sum, self.counts)))

    @property
    def errors(self) -> Rate:
        return Rate(self.accuracy.total - self.accuracy.count, self.accuracy.total)

    @property
    def false_positives(self) -> Rate:
        humans = self.counts[HUMAN]
        return Rate(sum(humans) - humans[HUMAN], sum(humans))

    @property
    def false_negatives(self) -> Rate:
        machines = self.counts[HUMAN + 1 :]
        return Rate(sum(row[HUMAN] for row in machines), sum(map(sum, machines)))

    @property
    def per_class(self) -> dict[int, ClassScore]:
        """Labels found in gold or predictions, with 0 where undefined, as the organisers do."""
        scores = {}
        for label, row in enumerate(self.counts):
            right, actual, predicted = row[label], sum(row), sum(r[label] for r in self.counts)
            if actual or predicted:
                f1 = 2 * right / (actual + predicted)
                scores[label] = ClassScore(
                    right / max(predicted, 1), right / max(actual, 1), f1, actual
                )
        return scores

    @property
    def macro_f1(self) -> float:
        return sum(score.f1 for score in self.per_class.values()) / len(self.per_class)


def confusion_by(
    groups: Sequence[str], gold: Sequence[int], predicted: Sequence[int], classes: int
) -> dict[str, Confusion]:
    """One matrix per group, worst first."""
    counts: dict[str, list[list[int]]] = defaultdict(
        lambda: [[0] * classes for _ in range(classes)]
    )
    for (group, row, column), count in Counter(zip(groups, gold, predicted, strict=True)).items():
        counts[group][row][column] = count
    matrices = ((group, Confusion(matrix)) for group, matrix in counts.items())
    return dict(sorted(matrices, key=lambda item: (-(item[1].errors.value or 0), item[0])))


def mean_absolute_error(
    gold: Sequence[int], predicted: Sequence[int]
) -> tuple[float, tuple[float, float]]:
    """The error and its 95% interval."""
    mean, error = mean_and_error([abs(a - b) for a, b in zip(gold, predicted, strict=True)])
    return mean, (max(0.0, mean - Z_95 * error), mean + Z_95 * error)
