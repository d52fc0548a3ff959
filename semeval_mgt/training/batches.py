"""Which rows go into which step. The order is a function of the seed and the epoch alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from semeval_mgt.lm.batching import pad_right
from semeval_mgt.training.recipes import Recipe

# Rows are sorted by length within pools of this many batches, which keeps the order random.
BATCHES_PER_POOL = 50


@dataclass(frozen=True)
class Encoded:
    """Token ids and numeric features, a row per text."""

    ids: Sequence[np.ndarray]
    numeric: np.ndarray
    pad_id: int
    max_length: int

    @property
    def lengths(self) -> list[int]:
        return [len(ids) for ids in self.ids]

    def inputs(self, rows: Sequence[int], device: str) -> tuple[torch.Tensor, ...]:
        """Ids padded to the batch's own length, their mask, and the features."""
        sequences = [self.ids[row].tolist() for row in rows]
        numeric = torch.tensor(self.numeric[list(rows)], dtype=torch.float32, device=device)
        return *pad_right(sequences, device, self.max_length, self.pad_id), numeric


def epoch_steps(lengths: Sequence[int], recipe: Recipe, epoch: int) -> list[list[list[int]]]:
    """Optimiser steps, each a list of batches of like length."""
    rng = np.random.default_rng([recipe.seed, epoch])
    order, size = rng.permutation(len(lengths)).tolist(), recipe.batch_size
    pool = size * BATCHES_PER_POOL
    for start in range(0, len(order), pool):
        order[start : start + pool] = sorted(order[start : start + pool], key=lengths.__getitem__)
    batches = [order[start : start + size] for start in range(0, len(order), size)]
    # Batch normalisation cannot train on a lone row.
    if size > 1 and len(batches) > 1 and len(batches[-1]) == 1:
        batches[-2:] = [batches[-2] + batches[-1]]
    batches = [batches[index] for index in rng.permutation(len(batches))]
    group = recipe.gradient_accumulation
    return [batches[start : start + group] for start in range(0, len(batches), group)]
