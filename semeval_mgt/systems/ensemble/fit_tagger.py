"""Training the tagger, on mixed texts and on windows of one class spliced together."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from semeval_mgt.systems.ensemble.features import Features, joined
from semeval_mgt.systems.ensemble.fit_network import (
    FEWEST_STEPS,
    descend,
    parameter_groups,
    training_dtype,
)
from semeval_mgt.systems.ensemble.head import Head
from semeval_mgt.systems.ensemble.reader import BLOCK_TOKENS
from semeval_mgt.systems.ensemble.tagger import Tagger, change_log_probs
from semeval_mgt.task.subtasks import HUMAN, MACHINE

Item = TypeVar("Item")

BATCH, LEARNING_RATE, WEIGHT_DECAY = 32, 4e-3, 0.1
MOST_STEPS, STEPS_PER_TEXT = 1000, 0.2
SPLICE_BLOCKS, FEWEST_PART_BLOCKS = (24, 180), 5
SHARE_SPLICED_AMONG_MIXED = 0.12
BOUNDARY_LOSS_WEIGHT, BOUNDARY_BLUR_TOKENS = 0.4, 3
NETWORK_RATE, NETWORK_STATE_RATE = 1e-3, 4e-4
# The authors of a spliced text in turn. A tagger that sees no all-human texts marks most of them.
ANY_MIX = ((0,), (0,), (1,), (0, 1), (1, 0), (0, 1, 0), (0, 1, 0), (1, 0, 1))
CONTINUATIONS = ((0, 1),) * 4 + ((0,), (1,))


class Tagged(NamedTuple):
    """A text's features, and its labels as (block, token in the block)."""

    features: Features
    labels: np.ndarray


def _one_of(items: Sequence[Item], rng: np.random.Generator) -> Item:
    return items[int(rng.integers(len(items)))]


class Splicer:
    """Makes mixed texts from windows of one genre, so that a change of subject says nothing."""

    def __init__(
        self,
        windows: Sequence[Features],
        labels: Sequence[int],
        genres: Sequence[str],
        patterns: Sequence[Sequence[int]],
    ) -> None:
        self.patterns, self.genres = patterns, genres
        self.windows: dict[tuple[str | None, int], list[Features]] = defaultdict(list)
        for window, label, genre in zip(windows, labels, genres, strict=True):
            for key in (genre, None):
                self.windows[key, MACHINE if label else HUMAN].append(window)

    def __call__(self, blocks: int, rng: np.random.Generator) -> Tagged:
        pattern = _one_of(self.patterns, rng)
        genre = _one_of(self.genres, rng)
        spare = blocks - FEWEST_PART_BLOCKS * len(pattern)
        sizes = FEWEST_PART_BLOCKS + rng.multinomial(spare, rng.dirichlet([1.5] * len(pattern)))
        parts = [
            self._run(self.windows[genre, label] or self.windows[None, label], size, rng)
            for label, size in zip(pattern, sizes, strict=True)
        ]
        labels = np.repeat(pattern, sizes * BLOCK_TOKENS).reshape(-1, BLOCK_TOKENS)
        return Tagged(joined(parts), labels)

    @staticmethod
    def _run(windows: Sequence[Features], size: int, rng: np.random.Generator) -> Features:
        first = _one_of(windows, rng)
        # An author seldom changes where a window starts.
        parts = [first.part(int(rng.integers(first.blocks // 2 + 1)), first.blocks)]
        while sum(part.blocks for part in parts) < size:
            parts.append(_one_of(windows, rng))
        return joined(parts).part(0, size)


def _boundary_loss(log_odds: Tensor, labels: Tensor) -> Tensor:
    """It fits the very posterior whose median is the answer."""
    places = torch.arange(labels.shape[1] + 1) - (1 - labels).sum(1, keepdim=True)
    near_boundary = (-places.abs() / BOUNDARY_BLUR_TOKENS).softmax(1)
    return -(near_boundary * change_log_probs(log_odds)).sum(1).mean()


def fit_tagger(
    head: Head, splicer: Splicer, mixed: Sequence[Tagged], rng: np.random.Generator
) -> Tagger:
    """With `mixed` texts, which have one boundary each, the head's network is trained further."""
    network, by_length = head.networks[0], sorted(mixed, key=lambda text: len(text.labels))
    tagger = Tagger(network.width)

    def batch() -> Sequence[Tagged]:
        if not mixed or rng.random() < SHARE_SPLICED_AMONG_MIXED:
            blocks = int(rng.integers(*SPLICE_BLOCKS)) // 4 * 4
            return [splicer(blocks, rng) for _ in range(BATCH)]
        # Texts of like length, cut to the shortest, need no padding.
        centre = int(rng.integers(len(by_length)))
        near = by_length[max(0, centre - 3 * BATCH) : centre + 3 * BATCH]
        alike = [text for text in near if len(text.labels) >= 0.8 * len(by_length[centre].labels)]
        return [alike[index] for index in rng.permutation(len(alike))[:BATCH]]

    def loss_at(_step: int) -> Tensor:
        texts = batch()
        blocks = min(len(text.labels) for text in texts)
        features = joined([text.features.part(0, blocks) for text in texts])
        labels = torch.from_numpy(np.stack([t.labels[:blocks].ravel() for t in texts])).float()
        vectors = network.norm(network.describe(*head.scaler(features, training_dtype())))
        log_odds = tagger(vectors.unflatten(0, (len(texts), blocks))).flatten(1)
        loss = nn.functional.binary_cross_entropy_with_logits(log_odds, labels)
        return loss + BOUNDARY_LOSS_WEIGHT * _boundary_loss(log_odds, labels) if mixed else loss

    texts = len(splicer.genres) + len(mixed)
    steps = min(MOST_STEPS * (1 + bool(mixed)), max(FEWEST_STEPS, int(STEPS_PER_TEXT * texts)))
    groups = [{"params": tagger.parameters(), "lr": LEARNING_RATE, "weight_decay": WEIGHT_DECAY}]
    if mixed:
        groups += parameter_groups(network.requires_grad_(), NETWORK_RATE, NETWORK_STATE_RATE)
    descend(groups, steps, loss_at)
    network.requires_grad_(False)
    return tagger.eval().requires_grad_(False)
