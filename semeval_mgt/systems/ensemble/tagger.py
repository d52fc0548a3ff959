"""The network that scores every token, from how it differs from the rest of its text."""

import numpy as np
import torch
from torch import Tensor, nn

from semeval_mgt.systems.ensemble.reader import BLOCK_TOKENS

INPUT_WIDTH, MEMORY_WIDTH, DROPOUT = 80, 56, 0.15
# A block is compared with this many on either side, which in an essay is all of them.
NEIGHBOURS = 200
# Neighbouring tokens' scores rest on the same evidence, so their sum overstates it.
TEMPERING = 0.05


def _local_means(vectors: Tensor) -> Tensor:
    count = vectors.shape[1]
    sums = nn.functional.pad(vectors.cumsum(1), (0, 0, 1, 0))
    low = (torch.arange(count) - NEIGHBOURS).clamp_min(0)
    high = (torch.arange(count) + NEIGHBOURS).clamp_max(count)
    return (sums[:, high] - sums[:, low]) / (high - low)[:, None]


class Tagger(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.inputs = nn.Sequential(
            nn.Dropout(DROPOUT), nn.Linear(2 * width, INPUT_WIDTH), nn.GELU(), nn.Dropout(DROPOUT)
        )
        self.memory = nn.LSTM(INPUT_WIDTH, MEMORY_WIDTH, batch_first=True, bidirectional=True)
        self.outputs = nn.Linear(2 * MEMORY_WIDTH, BLOCK_TOKENS)

    def forward(self, vectors: Tensor) -> Tensor:
        """From normalised (text, block, feature) to log-odds: (text, block, token in the block)."""
        vectors = vectors / 3
        means = _local_means(vectors)
        remembered, _ = self.memory(self.inputs(torch.cat([vectors - means, means], -1)))
        log_odds: Tensor = self.outputs(remembered)
        return log_odds


def change_log_probs(log_odds: Tensor) -> Tensor:
    """That each token is the first by a machine, and last, that none is."""
    return nn.functional.pad(-TEMPERING * log_odds.cumsum(-1), (1, 0)).log_softmax(-1)


def change_point(log_odds: np.ndarray) -> int:
    """The first machine token, or the count if there is none: the median of its posterior.

    The median is the guess with the least absolute error.
    """
    mass = change_log_probs(torch.from_numpy(log_odds).double()).exp().cumsum(0)
    return int((mass < 0.5).sum())
