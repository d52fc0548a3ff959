"""From a document's reading to its score."""

import math

from torch import Tensor

from semeval_mgt.systems.detector import Score, read_status
from semeval_mgt.systems.ensemble.documents import Document
from semeval_mgt.systems.ensemble.head import Head
from semeval_mgt.systems.ensemble.network import probabilities
from semeval_mgt.systems.ensemble.readings import Reading
from semeval_mgt.systems.ensemble.search import find_passages
from semeval_mgt.systems.ensemble.stretches import find_stretches, sentence_starts
from semeval_mgt.systems.ensemble.tagger import change_point
from semeval_mgt.task.kinds.boundary import word_at, word_count
from semeval_mgt.task.kinds.kind import LabelKind

# How far int8 moves log-odds, at three or four deviations: what a whole text shares, and the noise
# of one block, which averages out over many.
ROUNDING_BIAS, ROUNDING_NOISE = 0.12, 1.1


def notes_on(document: Document) -> tuple[str, ...]:
    disguise = "It holds look-alike letters of another alphabet, which were read as ordinary ones."
    return (*document.unread, *[disguise] * bool(document.prose.look_alikes))


def text_log_odds(reading: Reading, head: Head) -> Tensor:
    return head.log_odds(reading.vectors, reading.lengths).mean(0)


def _described(document: Document, reading: Reading, value: float | list[float]) -> Score:
    return Score(
        value,
        read_status(bool(document.unread) or reading.truncated),
        reading.perplexity,
        group=document.language,
        length=document.prose.words,
        notes=notes_on(document),
    )


def class_score(document: Document, reading: Reading, head: Head, kind: LabelKind) -> Score:
    chances = probabilities(text_log_odds(reading, head)).tolist()
    score = _described(document, reading, kind.from_probabilities(chances))
    # The slope of a probability turns an error in log-odds into its own.
    slope = max(chances) * (1 - max(chances))
    error = ROUNDING_BIAS + ROUNDING_NOISE / math.sqrt(sum(reading.lengths))
    score = score._replace(error=slope * error)
    if not head.tagger:
        return score
    sentences = sentence_starts(document)
    return score._replace(
        stretches=find_stretches(document.prose, sentences, reading, head),
        passages=find_passages(document.prose, sentences, reading, head),
    )


def boundary_score(document: Document, reading: Reading, head: Head) -> Score:
    starts, prose = reading.starts.ravel(), document.prose
    token, word = (
        change_point(head.token_log_odds(reading.vectors).ravel()),
        word_count(document.text),
    )
    if token < len(starts):
        offset = min(starts[token] + (prose.text[starts[token]] == " "), len(prose.text) - 1)
        word = word_at(document.text, int(prose.origins[offset])) if token else 0
    return _described(document, reading, float(word))
