"""A system is a detector, its decision rule and the record of what they were fitted on."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from semeval_mgt.analysis.shift import Profile
from semeval_mgt.systems.detector import Detector, Score, Status
from semeval_mgt.systems.passages import flagged_spans
from semeval_mgt.systems.rule import DecisionRule
from semeval_mgt.task.provenance import DataFile
from semeval_mgt.task.subtasks import HUMAN


class Verdict(NamedTuple):
    """A text that cannot be judged has label 0 (human) and no score.

    `spans` are the flagged passages, as character offsets into the text, and `machine_share` is
    their share of its prose; it is None where a system marks no passages. `false_positive_rate`
    bounds how many honest texts of this length get a flag or a span. `notes` are for the reader.
    """

    label: int
    score: float | list[float] | None
    status: Status
    perplexity: float | None = None
    spans: tuple[tuple[int, int], ...] = ()
    machine_share: float | None = None
    false_positive_rate: float | None = None
    notes: tuple[str, ...] = ()

    @property
    def is_mixed(self) -> bool:
        """Whether part of the text is flagged, and part is not."""
        return self.machine_share is not None and 0 < self.machine_share < 1


def text_hashes(texts: Iterable[str]) -> np.ndarray:
    digests = (
        hashlib.sha256(text.strip().encode("utf-8", "surrogatepass")).digest()[:8] for text in texts
    )
    return np.frombuffer(b"".join(digests), "<i8")


@dataclass
class System:
    """`seen` holds hashes of the texts used for `training` and for `selection`."""

    name: str
    detector: Detector
    rule: DecisionRule
    profile: Profile | None = None
    fitted_on: list[DataFile] = field(default_factory=list)
    seen: dict[str, np.ndarray] = field(default_factory=dict)
    report: dict[str, Any] = field(default_factory=dict)
    folder: Path | None = None
    weights_hash: str | None = None

    def judge(self, texts: Sequence[str]) -> list[Verdict]:
        """A verdict for each of `texts`. Nothing of them is written to disk."""
        if isinstance(texts, str):
            raise TypeError("judge() takes a list of texts, not one string.")
        scores = self.settled(texts, self.detector.checked_scores(texts))
        return list(map(self._verdict, texts, scores))

    def settled(self, texts: Sequence[str], rounded: Sequence[Score]) -> list[Score]:
        """The scores of `texts`, with those that rounding could put on either side made exact."""
        scores = list(rounded)
        if close := [row for row, score in enumerate(scores) if self._is_close(score)]:
            exact = self._exact_detector.checked_scores([texts[row] for row in close])
            for row, score in zip(close, exact, strict=True):
                scores[row] = score
        return scores

    def _is_close(self, score: Score) -> bool:
        if score.value is None or not score.error:
            return False
        threshold = self.rule.threshold(score.group, score.length)
        return self.detector.subtask.kind.margin(score.value, threshold) <= score.error

    def _verdict(self, text: str, score: Score) -> Verdict:
        kind, rule = self.detector.subtask.kind, self.rule
        if score.value is None:
            return Verdict(kind.unjudged_label(text), None, score.status, notes=score.notes)
        label = kind.decide(score.value, rule.threshold(score.group, score.length))
        verdict = Verdict(label, score.value, score.status, score.perplexity)
        rate = rule.false_positive_rate(score.group, score.length)
        verdict = verdict._replace(false_positive_rate=rate, notes=score.notes)
        if not score.stretches:
            return verdict
        threshold = rule.passage_threshold(score.group, score.length)
        spans, share = flagged_spans(score, label != HUMAN, threshold)
        return verdict._replace(spans=spans, machine_share=share)

    @cached_property
    def _exact_detector(self) -> Detector:
        return self.detector.exact_copy(self.folder)
