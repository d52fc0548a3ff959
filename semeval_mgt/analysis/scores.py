"""What a detector's scores say beyond its labels."""

import math
from dataclasses import dataclass

import numpy as np

from semeval_mgt.scoring.intervals import Z_95, Rate

FALSE_POSITIVE_BUDGETS = (0.01, 0.05)
RELIABILITY_BINS = 10
HISTOGRAM_BINS = 30


@dataclass(frozen=True)
class OperatingPoint:
    """The outcome of flagging every score at or above `threshold`."""

    name: str
    threshold: float
    false_positives: Rate
    detected: Rate

    @property
    def accuracy(self) -> Rate:
        right = self.detected.count + self.false_positives.total - self.false_positives.count
        return Rate(right, self.detected.total + self.false_positives.total)


@dataclass(frozen=True)
class ScoreAnalysis:
    """`reliability`, for probabilities only, pairs a mean score with the machine share."""

    auc: float
    auc_interval: tuple[float, float]
    roc: tuple[np.ndarray, np.ndarray]
    points: list[OperatingPoint]
    reliability: list[tuple[float, Rate]]
    bin_edges: np.ndarray
    histograms: dict[str, np.ndarray]


def auc_with_interval(human: np.ndarray, machine: np.ndarray) -> tuple[float, tuple[float, float]]:
    """DeLong's interval. Inputs are sorted."""
    places = [
        (np.searchsorted(other, own, "left") + np.searchsorted(other, own, "right"))
        / (2 * len(other))
        for own, other in ((machine, human), (human, machine))
    ]
    auc = float(places[0].mean())
    half = Z_95 * math.sqrt(sum(each.var() / max(len(each) - 1, 1) for each in places))
    return auc, (max(0.0, auc - half), min(1.0, auc + half))


def split_scores(scores: np.ndarray, is_machine: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sorted human and machine scores, without the rows that have none (NaN)."""
    known = ~np.isnan(scores)
    return np.sort(scores[known & ~is_machine]), np.sort(scores[known & is_machine])


def score_faults(human: np.ndarray, machine: np.ndarray) -> tuple[bool, list[str]]:
    """Whether the scores can be analysed at all, and what is wrong with them."""
    if not len(human) or not len(machine):
        return False, ["The scored rows hold only one class, so there is no ROC or AUC."]
    if human[0] == human[-1] == machine[0] == machine[-1]:
        return False, [f"The scores are constant (all {human[0]:g}), so there is no ROC or AUC."]
    auc, _ = auc_with_interval(human, machine)
    if auc < 0.5:
        return True, [
            "The scores look reversed: human texts score higher than machine ones "
            f"(AUC {auc:.3f}). Higher must mean machine."
        ]
    return True, []


def analyse_scores(
    human: np.ndarray, machine: np.ndarray, threshold: float | None
) -> ScoreAnalysis:
    both = np.concatenate([human, machine])
    candidates = np.append(np.unique(both), np.nextafter(both.max(), np.inf))
    false_positives, detected = (len(s) - np.searchsorted(s, candidates) for s in (human, machine))

    def point(name: str, at: float) -> OperatingPoint:
        flagged = (Rate(int((scores >= at).sum()), len(scores)) for scores in (human, machine))
        return OperatingPoint(name, float(at), *flagged)

    points = [
        point(
            f"at most {budget:.0%} flagged",
            candidates[np.argmax(false_positives <= budget * len(human))],
        )
        for budget in FALSE_POSITIVE_BUDGETS
    ]
    points.append(point("most accurate", candidates[np.argmax(detected - false_positives)]))
    are_probabilities = both.min() >= 0 and both.max() <= 1
    if are_probabilities:
        points += [point("fixed", at) for at in (0.5, 0.9, 0.99)]
    if threshold is not None:
        points.append(point("asked for", threshold))
    # A few outliers would squeeze everything else into one bin.
    span = (0.0, 1.0) if are_probabilities else np.quantile(both, (0.01, 0.99))
    edges = np.histogram_bin_edges(both, HISTOGRAM_BINS, (span[0], span[1]))
    by_class = {"human": human, "machine": machine}
    return ScoreAnalysis(
        *auc_with_interval(human, machine),
        (false_positives / len(human), detected / len(machine)),
        points,
        _reliability(both, np.arange(len(both)) >= len(human)) if are_probabilities else [],
        edges,
        {name: np.histogram(s.clip(edges[0], edges[-1]), edges)[0] for name, s in by_class.items()},
    )


def _reliability(scores: np.ndarray, is_machine: np.ndarray) -> list[tuple[float, Rate]]:
    bins = np.minimum((scores * RELIABILITY_BINS).astype(int), RELIABILITY_BINS - 1)
    members = (bins == each for each in np.unique(bins))
    return [
        (float(scores[m].mean()), Rate(int(is_machine[m].sum()), int(m.sum()))) for m in members
    ]
