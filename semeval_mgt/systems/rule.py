"""From scores to labels: thresholds, and the conformal rule that bounds false positives."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import numpy as np

from semeval_mgt.errors import MgtError
from semeval_mgt.systems.groups import (
    ANY_GROUP,
    OPENINGS,
    OTHER,
    PASSAGES,
    WORDS_FOR_PASSAGES,
    Key,
    band_of,
)
from semeval_mgt.task.language import ENGLISH

Rate = float | Fraction

# A band with fewer scores than this borrows its neighbours', or its threshold would be luck.
FEWEST_PER_BAND = 100
# Long texts' scores are tight only within a genre, and a new genre's can all lie higher. So past
# this many words, a threshold must also hold with the shorter texts' scores added.
LONG_WORDS = 100
# The part of the rate that goes to marked passages, in texts that are long enough for them.
PASSAGES_SHARE = Fraction(1, 3)


def require_rate(max_fpr: Rate) -> None:
    if not 0 < max_fpr < 1:
        raise MgtError(f"--max-fpr is a rate between 0 and 1, such as 0.01; got {max_fpr:g}.")


def texts_needed(max_fpr: Rate) -> int:
    require_rate(max_fpr)
    return math.ceil(1 / Fraction(str(max_fpr))) - 1


def require_enough(count: int, max_fpr: Rate) -> None:
    if count < (needed := texts_needed(max_fpr)):
        raise MgtError(
            f"A false-positive rate of {max_fpr:g} needs at least {needed:,} distinct human texts "
            f"that can be judged; this calibration has {count:,}, which supports "
            f"{1 / (count + 1):.2g} at best. Run `semeval-mgt calibrate` on more texts, or allow "
            "a higher rate."
        )


def conformal_threshold(human_scores: Sequence[float], max_fpr: Rate) -> float:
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


def _text_counts(human_scores: Mapping[str, Sequence[float]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for name, scores in human_scores.items():
        if not (key := Key.of(name)).part:
            counts[key.group] += len(scores)
    return counts


def _side(name: str) -> str:
    group = Key.of(name).group
    return group if group in (ENGLISH, ANY_GROUP) else OTHER


def _supporting(
    human_scores: Mapping[str, Sequence[float]], max_fpr: float
) -> dict[str, Sequence[float]]:
    """Without English, or without the other languages, if their texts are too few for the rate."""
    counts, needed = _text_counts(human_scores), texts_needed(max_fpr)
    return {name: each for name, each in human_scores.items() if counts[_side(name)] >= needed}


def _shared_rates(
    group: str, human_scores: Mapping[str, Sequence[float]], max_fpr: float
) -> tuple[Fraction, Fraction] | None:
    """The rates for a long text and for its passages, or None if these were not calibrated.

    They add up to `max_fpr`, or to more where the texts are too few to support its parts.
    """
    count = len(human_scores.get(str(Key(group, WORDS_FOR_PASSAGES, PASSAGES)), ()))
    if count < texts_needed(max_fpr):
        return None
    rate, lowest = Fraction(str(max_fpr)), Fraction(1, count + 1)
    for_passages = max(1, rate * PASSAGES_SHARE // lowest) * lowest
    return max(rate - for_passages, lowest), for_passages


def _band_threshold(key: Key, scores: Mapping[Key, Sequence[float]], max_fpr: Rate) -> float:
    """From the band's own scores or, if they are few, its neighbours' too: shorter texts' first."""
    needed = texts_needed(max_fpr)
    fewest = max(needed, FEWEST_PER_BAND)
    own = [*scores.get(key, ()), *scores.get(key._replace(part=OPENINGS), ())]
    bands = [other for other in scores if other.group == key.group and not other.part]
    if len(own) >= fewest:
        shorter = [
            x for other in bands if LONG_WORDS <= other.band < key.band for x in scores[other]
        ]
        return max(conformal_threshold(each, max_fpr) for each in (own, own + shorter))
    pooled: list[float] = []
    for other in sorted(bands, key=lambda k: (k.band > key.band, abs(k.band - key.band))):
        pooled += scores[other] if len(pooled) < fewest else ()
    # What is borrowed from longer texts must not lower a short text's threshold.
    return max(conformal_threshold(each, max_fpr) for each in (own, pooled) if len(each) >= needed)


@dataclass(frozen=True)
class DecisionRule:
    """A score at or above the threshold for its language and length means machine."""

    thresholds: Mapping[str, float]
    max_fpr: float | None = None
    human_scores: Mapping[str, Sequence[float]] = field(default_factory=dict)

    @classmethod
    def at(cls, threshold: float) -> "DecisionRule":
        """One `threshold` for every text."""
        if not math.isfinite(threshold):
            raise MgtError("--threshold must be a finite number.")
        return cls({ANY_GROUP: threshold})

    @classmethod
    def conformal(
        cls, human_scores: Mapping[str, Sequence[float]], max_fpr: float
    ) -> "DecisionRule":
        """Thresholds that flag or mark at most `max_fpr` of texts like those of `human_scores`."""
        counts, needed = _text_counts(human_scores), texts_needed(max_fpr)
        # A language with too few texts for this rate falls back on all the foreign ones.
        spare = counts.keys() - {ENGLISH, OTHER} if OTHER in counts else set()
        groups = [group for group in counts if group not in spare or counts[group] >= needed]
        require_enough(min((counts[group] for group in groups), default=0), max_fpr)
        scores = {Key.of(name): values for name, values in human_scores.items()}
        keys = {k._replace(part="") if k.part == OPENINGS else k for k in scores}
        thresholds = {}
        for key in sorted(key for key in keys if key.group in groups):
            shared = _shared_rates(key.group, human_scores, max_fpr)
            if not key.part:
                rate = shared[0] if shared and key.band >= WORDS_FOR_PASSAGES else max_fpr
                thresholds[str(key)] = _band_threshold(key, scores, rate)
            elif shared:
                thresholds[str(key)] = conformal_threshold(scores[key], shared[1])
        return cls(thresholds, max_fpr, human_scores)

    @classmethod
    def as_strict_as_possible(
        cls, human_scores: Mapping[str, Sequence[float]], max_fpr: float
    ) -> "DecisionRule":
        """`conformal`, at a higher rate if there are too few texts for `max_fpr`.

        A few texts in another language do not raise the rate: theirs gets the strictest threshold.
        """
        count = max(_text_counts(human_scores).values(), default=0)
        if 0 < count < texts_needed(max_fpr):
            max_fpr = min(0.999, math.ceil(1000 / (count + 1)) / 1000)
        return cls.conformal(_supporting(human_scores, max_fpr), max_fpr)

    @cached_property
    def _by_group(self) -> dict[tuple[str, str], dict[int, float]]:
        found: dict[tuple[str, str], dict[int, float]] = {}
        for name, threshold in self.thresholds.items():
            key = Key.of(name)
            found.setdefault((key.group, key.part), {})[key.band] = threshold
        return found

    def _serving(self, group: str) -> str | None:
        """The group whose thresholds a text of this language gets."""
        names = (group, *[OTHER] * (group != ENGLISH), ANY_GROUP)
        return next((name for name in names if (name, "") in self._by_group), None)

    def threshold(self, group: str = ANY_GROUP, length: int = 0) -> float:
        """For a text of this language and number of words. An unknown group gets the strictest."""
        if (name := self._serving(group)) is None:
            return max(self.text_thresholds.values())
        bands = self._by_group[name, ""]
        return bands[max((b for b in bands if b <= band_of(length)), default=min(bands))]

    def passage_threshold(self, group: str, length: int) -> float | None:
        """What a passage must reach in such a text, if passages were calibrated."""
        if (name := self._serving(group)) is None or length < WORDS_FOR_PASSAGES:
            return None
        return self.thresholds.get(str(Key(name, WORDS_FOR_PASSAGES, PASSAGES)))

    def false_positive_rate(self, group: str, length: int) -> float | None:
        """How many honest texts of this language and length get a flag or a marked passage."""
        if self.max_fpr is None or (name := self._serving(group)) is None:
            return None
        if self.passage_threshold(group, length) is None:
            return self.max_fpr
        shared = _shared_rates(name, self.human_scores, self.max_fpr)
        return min(1.0, float(sum(shared))) if shared else self.max_fpr

    @property
    def text_thresholds(self) -> dict[str, float]:
        return {name: value for name, value in self.thresholds.items() if not Key.of(name).part}

    def with_max_fpr(self, max_fpr: float) -> "DecisionRule":
        if not self.human_scores:
            raise MgtError(
                "--max-fpr needs a calibration, and this system has none. Make one with "
                "`semeval-mgt calibrate HUMAN_TEXTS --system SYSTEM --max-fpr P -o DIR`."
            )
        return self.conformal(self.human_scores, max_fpr)

    def recalibrated(
        self, human_scores: Mapping[str, Sequence[float]], max_fpr: float
    ) -> "DecisionRule":
        """A rule from new scores. English and the other languages are judged by different heads,
        so a side with too few new texts keeps its own scores, if they support the rate.
        """
        require_enough(max(_text_counts(human_scores).values(), default=0), max_fpr)
        new = _supporting(human_scores, max_fpr)
        renewed = set(map(_side, new))
        kept = _supporting(self.human_scores, max_fpr)
        return self.conformal(
            {n: s for n, s in kept.items() if _side(n) not in renewed} | new, max_fpr
        )
