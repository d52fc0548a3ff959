"""From token scores to runs of whole sentences with one author each."""

import re
from itertools import pairwise

import numpy as np

from semeval_mgt.systems.detector import Stretch
from semeval_mgt.systems.ensemble.documents import Document
from semeval_mgt.systems.ensemble.head import Head
from semeval_mgt.systems.ensemble.readings import Reading
from semeval_mgt.text.prose import Prose
from semeval_mgt.text.tracked import Span
from semeval_mgt.text.words import SENTENCE_END

# What a change of author costs, in summed token log-odds. It is likeliest between paragraphs.
CHANGE_IN_PARAGRAPH, CHANGE_BETWEEN_PARAGRAPHS = 25.0, 6.0
LARGEST_TOKEN_LOG_ODDS = 4.0
# A learner's paragraph can score a little above 0, and must not join the machine's beside it.
BENEFIT_OF_DOUBT = 0.7
# About 35 words. A shorter run is too little to judge, and joins its neighbours.
FEWEST_BLOCKS = 11
# So many of the user's characters between two of the prose are something that was left out.
LEFT_OUT_CHARACTERS = 60
_PARAGRAPH_BREAK = re.compile(r"(?:[.!?:\"'”’)。！？؟*][ \t]*|\n[ \t]*)\r?\n\s*")


def sentence_starts(document: Document) -> dict[int, bool]:
    """Their offsets in the prose, but for the first, and whether each starts a paragraph."""
    prose = document.prose
    starts = {found.end(): False for found in SENTENCE_END.finditer(prose.text)}
    for found in _PARAGRAPH_BREAK.finditer(document.text, 0, int(prose.origins[-1])):
        starts[prose.offset_of(found.end())] = True
    return dict(sorted(starts.items()))


def likeliest_changes(evidence: np.ndarray, costs: list[float]) -> list[int]:
    """The units before which the author changes. `costs[i]` is for a change after unit i."""
    human, machine, came_from_other = 0.0, float(evidence[0]), []
    for unit, cost in zip(evidence[1:].tolist(), costs, strict=True):
        came_from_other.append((machine - cost > human, human - cost > machine))
        human, machine = max(human, machine - cost), max(machine, human - cost) + unit
    state, changes = int(machine > human), []
    for index in reversed(range(len(costs))):
        if came_from_other[index][state]:
            state = 1 - state
            changes.append(index + 1)
    return changes[::-1]


def find_stretches(
    prose: Prose, sentences: dict[int, bool], reading: Reading, head: Head
) -> list[Stretch]:
    """The tagger proposes the runs, and the networks judge each one as they would a text."""
    offsets, blocks = [0, *sentences], len(reading.starts)
    costs = [
        CHANGE_BETWEEN_PARAGRAPHS if new else CHANGE_IN_PARAGRAPH for new in sentences.values()
    ]
    # A token starts with the space before its word.
    units = np.searchsorted(offsets, reading.starts.ravel() + 1, "right") - 1
    tokens = head.token_log_odds(reading.vectors).ravel() - BENEFIT_OF_DOUBT
    limit = LARGEST_TOKEN_LOG_ODDS
    evidence = np.bincount(units, tokens.clip(-limit, limit), len(offsets))
    cuts, edges = {0: 0}, reading.blocks_at(offsets).tolist()
    for unit in likeliest_changes(evidence, costs):
        block = edges[unit]
        if min(block - max(cuts), blocks - block) >= FEWEST_BLOCKS:
            cuts[block] = offsets[unit]
    cuts[blocks] = len(prose.text)
    log_odds = head.log_odds(reading.vectors, np.diff(list(cuts)).tolist())[:, 0].tolist()
    return [
        Stretch(*span, odds)
        for (start, end), odds in zip(pairwise(cuts.values()), log_odds, strict=True)
        for span in own_spans(prose, start, end)
    ]


def own_spans(prose: Prose, start: int, end: int) -> list[Span]:
    """Spans of the user's text that hold this prose, and no quotation or list between."""
    gaps = start + 1 + np.flatnonzero(np.diff(prose.origins[start:end]) > LEFT_OUT_CHARACTERS)
    pieces = (
        (first + (prose.text[first] == " "), last - (prose.text[last - 1] == " "))
        for first, last in pairwise([start, *gaps.tolist(), end])
    )
    return [prose.original(first, last) for first, last in pieces if first < last]
