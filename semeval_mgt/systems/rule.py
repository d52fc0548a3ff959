"""From scores to labels: thresholds, and the conformal rule that bounds false positives."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from semeval_mgt.errors import MgtError

ANY_GROUP = ""


def require_rate(max_fpr: float) -> None:
    if not 0 < max_fpr < 1:
        raise MgtError(f"--max-fpr is a rate between 0 and 1, such as 0.01; got {max_fpr:g}.")


def require_enough(count: int, max_fpr: float) -> None:
    require_rate(max_fpr)
    if count < (needed := math.ceil(1 / Fraction(str(max_fpr))) - 1):
        raise MgtError(
            f"A false-positive rate of {max_fpr:g} needs at least {needed:,} distinct human texts "
            f"that can be judged; this calibration has {count:,}, which supports "
            f"{1 / (count + 1):.2g} at best. Run `semeval-mgt calibrate` on more texts, or allow "
            "a higher rate."
        )


def conformal_threshold(human_scores: Sequence[float], max_fpr: float) -> float:
    """A new human text of the same kind reaches this with probability at most `max_fpr`."""
    require_enough(count := len(human_scores), max_fpr)
    place = math.ceil((count + 1) * (1 - Fraction(str(max_fpr))))
    return math.nextafter(sorted(human_scores)[place - 1], math.inf)


def most_accurate_threshold(judged: Sequence[tuple[float, int]]) -> float:
    """Midway between two neighbouring scores; of equally good ones, the one that flags fewest."""
    scores, labels = np.array(judged).reshape(-1, 2).T
    distinct, position = np.unique(scores, return_inverse=True)
    if len(distinct) < 2 or len(set(labels)) < 2:
        raise MgtError("No threshold can be fitted: the judged texts have one class, or one score.")
    gain = np.cumsum(np.bincount(position, 1 - 2 * labels))[:-1]
    best = len(gain) - 1 - int(gain[::-1].argmax())
    if gain[best] <= max(0, (1 - 2 * labels).sum()):
        raise MgtError(
            "No threshold beats giving every text one label: on these texts the scores run the "
            "wrong way round, or carry no signal."
        )
    return float(distinct[best : best + 2].mean())


@dataclass(frozen=True)
class DecisionRule:
    """A score at or above its group's threshold means machine."""

    thresholds: Mapping[str, float]
    max_fpr: float | None = None
    human_scores: Mapping[str, Sequence[float]] = field(default_factory=dict)

    @classmethod
    def at(cls, threshold: float) -> "DecisionRule":
        if not math.isfinite(threshold):
            raise MgtError("--threshold must be a finite number.")
        return cls({ANY_GROUP: threshold})

    @classmethod
    def conformal(
        cls, human_scores: Mapping[str, Sequence[float]], max_fpr: float
    ) -> "DecisionRule":
        thresholds = {group: conformal_threshold(s, max_fpr) for group, s in human_scores.items()}
        return cls(thresholds, max_fpr, human_scores)

    def threshold(self, group: str) -> float:
        return self.thresholds.get(group, max(self.thresholds.values()))

    def with_max_fpr(self, max_fpr: float) -> "DecisionRule":
        if not self.human_scores:
            raise MgtError(
                "--max-fpr needs a calibration, and this system has none. Make one with "
                "`semeval-mgt calibrate HUMAN_TEXTS --system SYSTEM --max-fpr P -o DIR`."
            )
        return self.conformal(self.human_scores, max_fpr)
