"""Looking for machine passages in a text that reads as human on the whole.

Every run of sentences is judged, and compared with the text around it. The tagger's stretches
would miss many of these, since they often cut a paragraph in the wrong place.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn

from semeval_mgt.systems.detector import Stretch
from semeval_mgt.systems.ensemble.head import Head
from semeval_mgt.systems.ensemble.readings import Reading
from semeval_mgt.systems.ensemble.stretches import FEWEST_BLOCKS, own_spans
from semeval_mgt.systems.ensemble.tagger import NEIGHBOURS
from semeval_mgt.systems.groups import BANDS, WORDS_FOR_PASSAGES
from semeval_mgt.text.prose import Prose

# About 130 words and 350. A longer machine part is found in pieces.
TYPICAL_BLOCKS, MOST_BLOCKS = 40, 110
# The networks have met no longer run than a window.
WINDOW_BLOCKS = 70
# A writer whose whole essay is a little like a machine's must not be marked for its best part.
WEIGHT_OF_SURROUNDINGS = 0.5
COST_OF_AN_END_IN_A_PARAGRAPH = 1.0
# A thesis has many more chances to be marked. This is paid each time that a text is e times longer.
COST_OF_LENGTH = 1.0
RUNS_AT_ONCE = 4096


def _strengths(head: Head, sums: Tensor, first: Tensor, last: Tensor) -> Tensor:
    """For the runs of blocks from `first` to `last`, given the running `sums` of their vectors."""
    low, high = (first - NEIGHBOURS).clamp_min(0), (last + NEIGHBOURS).clamp_max(sums.shape[1] - 1)
    inside, lengths = sums[:, last] - sums[:, first], last - first
    outside, around = sums[:, high] - sums[:, low] - inside, high - low - lengths
    own = head.plain_log_odds(inside / lengths[:, None], lengths)
    others = head.plain_log_odds(outside / around[:, None], around.clamp_max(WINDOW_BLOCKS))
    contrast = (own - WEIGHT_OF_SURROUNDINGS * others) * (lengths / TYPICAL_BLOCKS).sqrt()
    return contrast * (own > 0)


def _runs(edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pair of `edges` that encloses a passage and leaves some text outside it."""
    most = min(MOST_BLOCKS, edges[-1] - FEWEST_BLOCKS)
    lows, highs = (np.searchsorted(edges, edges + size) for size in (FEWEST_BLOCKS, most + 1))
    ends = list(map(np.arange, lows, highs))
    return np.repeat(np.arange(len(edges)), list(map(len, ends))), np.concatenate(ends)


def find_passages(
    prose: Prose, sentences: dict[int, bool], reading: Reading, head: Head
) -> list[Stretch]:
    """The runs that stand out, the strongest first. They do not overlap."""
    if prose.words < WORDS_FOR_PASSAGES:
        return []
    offsets = [0, *sentences, len(prose.text)]
    edges = np.append(reading.blocks_at(offsets[:-1]), len(reading.starts))
    first, last = _runs(edges)
    if not len(first):
        return []
    sums = nn.functional.pad(reading.vectors.cumsum(1), (0, 0, 1, 0))
    runs = torch.from_numpy(edges[np.stack([first, last])]).split(RUNS_AT_ONCE, 1)
    strengths = torch.cat([_strengths(head, sums, *some) for some in runs]).numpy()
    costs = COST_OF_AN_END_IN_A_PARAGRAPH * ~np.array([True, *sentences.values(), True])
    strengths = strengths - costs[first] - costs[last]
    strengths -= COST_OF_LENGTH * math.log(max(1, prose.words / BANDS[-1]))
    is_taken, found = np.zeros(len(edges), bool), list[Stretch]()
    for run in np.argsort(-strengths)[: np.count_nonzero(strengths > 0)]:
        if not (own := is_taken[first[run] : last[run]]).any():
            own[:] = True
            spans = own_spans(prose, offsets[first[run]], offsets[last[run]])
            found += [Stretch(*span, float(strengths[run])) for span in spans]
    return found
