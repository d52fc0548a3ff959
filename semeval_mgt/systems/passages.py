"""Which parts of a text to flag."""

from semeval_mgt.systems.detector import Score
from semeval_mgt.text.tracked import Span


def strongest_passage(score: Score) -> float:
    return max((passage.log_odds for passage in score.passages), default=0.0)


def flagged_spans(
    score: Score, is_flagged: bool, threshold: float | None
) -> tuple[tuple[Span, ...], float]:
    """The spans and their share of the prose. With no `threshold`, only flagged texts have any."""
    if is_flagged:
        marked = [each for each in score.stretches if each.log_odds > 0] or list(score.stretches)
    else:
        marked = sorted(p for p in score.passages if threshold and p.log_odds >= threshold)
    size, whole = (sum(each.end - each.start for each in x) for x in (marked, score.stretches))
    return tuple((each.start, each.end) for each in marked), min(1.0, size / whole)
