"""Scoring human texts for a decision rule, by language and by length."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import islice, pairwise
from pathlib import Path

from semeval_mgt.compute.spread import map_spread
from semeval_mgt.feedback import log
from semeval_mgt.systems.detector import Detector, Score
from semeval_mgt.systems.groups import (
    BANDS,
    OPENINGS,
    OTHER,
    PASSAGES,
    WORDS_FOR_PASSAGES,
    Key,
    band_of,
)
from semeval_mgt.systems.passages import strongest_passage
from semeval_mgt.systems.rule import DecisionRule
from semeval_mgt.systems.system import System
from semeval_mgt.task.language import ENGLISH
from semeval_mgt.text.words import WORD

# A language with this many texts gets thresholds of its own.
PLENTY = 200
# With fewer scores than this, a band's threshold at 1% rests on two or three odd texts.
FULL_BAND = 800

RuleMaker = Callable[[dict[str, list[float]]], DecisionRule]


def fitted_rule(
    detector: Detector, texts: Sequence[str], rule_from: RuleMaker, folder: Path | None = None
) -> tuple[DecisionRule, list[str]]:
    """The rule from the distinct human texts' scores, and the texts that could be judged.

    The texts that decide a threshold are read again in fp32, as `predict` would read them.
    `folder` is where the detector was loaded from.
    """
    known: dict[str, Score] = {}

    def rounded(some: Sequence[str]) -> list[Score]:
        new = [text for text in some if text not in known]
        known.update(zip(new, detector.checked_scores(new), strict=True))
        return [known[text] for text in some]

    scores, judged = human_scores(rounded, list(dict.fromkeys(texts)))
    if any(each.error for each in known.values()):
        rough = System("", detector, rule_from(scores), folder=folder)
        scores, _ = human_scores(lambda some: rough.settled(some, rounded(some)), judged)
    return rule_from(scores), judged


def human_scores(
    score: Callable[[Sequence[str]], list[Score]], texts: Sequence[str]
) -> tuple[dict[str, list[float]], list[str]]:
    """The scores by their key's name, and the texts that could be judged.

    Where short texts are scarce, the openings of long ones stand in for them.
    """
    scores = map_spread(score, texts, len(texts), "Calibrating")
    judged = [(t, s) for t, s in zip(texts, scores, strict=True) if isinstance(s.value, float)]
    if len(judged) < len(texts):
        log.warning("Left out %d texts that could not be judged.", len(texts) - len(judged))
    languages = Counter(each.group for _, each in judged)
    members: dict[str, list[tuple[str, Score]]] = defaultdict(list)
    for text, each in judged:
        is_foreign = bool(each.length) and each.group not in (ENGLISH, "")
        if is_foreign:
            members[OTHER].append((text, each))
        if not is_foreign or languages[each.group] >= PLENTY:
            members[each.group].append((text, each))
    found: dict[Key, list[float]] = defaultdict(list)
    for group, own in members.items():
        for _, each in own:
            found[Key(group, band_of(each.length))].append(float(each.value))  # type: ignore[arg-type]
            if each.stretches and each.length >= WORDS_FOR_PASSAGES:
                found[Key(group, WORDS_FOR_PASSAGES, PASSAGES)].append(strongest_passage(each))
        cut = _openings(own)
        for each in map_spread(score, cut, len(cut), "Calibrating on openings") if cut else ():
            if isinstance(each.value, float):
                found[Key(group, band_of(each.length), OPENINGS)].append(each.value)
    return {str(key): values for key, values in sorted(found.items())}, [t for t, _ in judged]


def _lot(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def _openings(judged: Sequence[tuple[str, Score]]) -> list[str]:
    """Each depends on its text alone, so that two groups that share texts share cached scores."""
    counts, openings = Counter(band_of(each.length) for _, each in judged), []
    for low, high in pairwise(BANDS):
        longer = sorted((t for t, each in judged if each.length >= high), key=_lot)
        for text in longer[: max(0, FULL_BAND - counts[low])]:
            *_, last = islice(WORD.finditer(text), low + 2 + _lot(text) % (high - low - 2))
            openings.append(text[: last.end()])
    return openings
