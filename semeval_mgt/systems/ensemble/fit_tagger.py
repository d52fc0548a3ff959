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
MOST_STEPS, MOST_BOUNDARY_STEPS, STEPS_PER_TEXT = 1000, 2000, 0.2
SPLICE_BLOCKS, FEWEST_PART_BLOCKS = (24, 180), 5
SHARE_MOVED, MOVED_BLOCKS = 0.4, (16, 160)
# How far a moved boundary may fall outside its text, which then has one author.
OVERHANG = 0.04
BOUNDARY_BLUR_TOKENS = 3
NETWORK_RATE, NETWORK_STATE_RATE = 3e-4, 1.2e-4
# The authors of a spliced text in turn. A tagger that sees no all-human texts marks most of them.
ANY_MIX = ((0,), (0,), (1,), (0, 1), (1, 0), (0, 1, 0), (0, 1, 0), (1, 0, 1))


class Tagged(NamedTuple):
    """A text's features, and its labels as (block, token in the block)."""

    features: Features
    labels: np.ndarray
    genre: str


def _one_of(items: Sequence[Item], rng: np.random.Generator) -> Item:
    return items[int(rng.integers(len(items)))]


class Splicer:
    """Makes mixed texts from windows of one genre, so that a change of subject says nothing."""

    def __init__(
        self, windows: Sequence[Features], labels: Sequence[int], genres: Sequence[str]
    ) -> None:
        self.genres = genres
        self.windows: dict[tuple[str | None, int], list[Features]] = defaultdict(list)
        for window, label, genre in zip(windows, labels, genres, strict=True):
            for key in (genre, None):
                self.windows[key, MACHINE if label else HUMAN].append(window)

    def __call__(self, blocks: int, rng: np.random.Generator) -> Tagged:
        pattern = _one_of(ANY_MIX, rng)
        genre = _one_of(self.genres, rng)
        spare = blocks - FEWEST_PART_BLOCKS * len(pattern)
        sizes = FEWEST_PART_BLOCKS + rng.multinomial(spare, rng.dirichlet([1.5] * len(pattern)))
        parts = [self._run(genre, x, size, rng) for x, size in zip(pattern, sizes, strict=True)]
        labels = np.repeat(pattern, sizes * BLOCK_TOKENS).reshape(-1, BLOCK_TOKENS)
        return Tagged(joined(parts), labels, genre)

    def moved(self, text: Tagged, blocks: int, rng: np.random.Generator) -> Tagged:
        """The text, cut or lengthened at each end so that its boundary may fall anywhere.

        Otherwise a tagger learns where its training texts' boundaries lie, and answers there.
        """
        place = int(blocks * np.clip(rng.uniform(-OVERHANG, 1 + OVERHANG), 0, 1))
        start = int((~text.labels[:, 0]).sum()) - place
        own = text.features.part(max(0, start), start + blocks)
        before = max(0, -start)
        after = blocks - before - own.blocks
        parts = [
            self._run(text.genre, HUMAN, before, rng),
            own,
            self._run(text.genre, MACHINE, after, rng),
        ]
        labels = text.labels[max(0, start) : start + blocks]
        labels = np.pad(labels, ((before, after), (0, 0)), constant_values=(HUMAN, MACHINE))
        return Tagged(joined(parts), labels, text.genre)

    def _run(self, genre: str, label: int, size: int, rng: np.random.Generator) -> Features:
        windows = self.windows[genre, label] or self.windows[None, label]
        first = _one_of(windows, rng)
        # An author seldom changes where a window starts.
        parts = [first.part(int(rng.integers(first.blocks // 2 + 1)), first.blocks)]
        while sum(part.blocks for part in parts) < size:
            parts.append(_one_of(windows, rng))
        return joined(parts).part(0, size)


def _boundary_loss(log_odds: Tensor, labels: Tensor) -> Tensor:
    """It fits the very posterior whose median is the answer.

    A loss on each token would teach that all text after a suspect passage is a machine's.
    """
    places = torch.arange(labels.shape[1] + 1) - (1 - labels).sum(1, keepdim=True)
    near_boundary = (-places.abs() / BOUNDARY_BLUR_TOKENS).softmax(1)
    return -(near_boundary * change_log_probs(log_odds)).sum(1).mean()


def _of_like_length(by_length: Sequence[Tagged], rng: np.random.Generator) -> list[Tagged]:
    """Cut to the shortest, these need no padding."""
    centre = int(rng.integers(len(by_length)))
    near = by_length[max(0, centre - 3 * BATCH) : centre + 3 * BATCH]
    alike = [text for text in near if len(text.labels) >= 0.8 * len(by_length[centre].labels)]
    return [alike[index] for index in rng.permutation(len(alike))[:BATCH]]


def fit_tagger(
    head: Head, splicer: Splicer, mixed: Sequence[Tagged], rng: np.random.Generator
) -> Tagger:
    """Without `mixed` texts it looks for any mix.

    With them it looks for one boundary, and the head's network is trained further.
    """
    network, by_length = head.networks[0], sorted(mixed, key=lambda text: len(text.labels))
    tagger = Tagger(network.width)
    loss = _boundary_loss if mixed else nn.functional.binary_cross_entropy_with_logits

    def batch() -> Sequence[Tagged]:
        if not mixed:
            blocks = int(rng.integers(*SPLICE_BLOCKS)) // 4 * 4
            return [splicer(blocks, rng) for _ in range(BATCH)]
        if rng.random() >= SHARE_MOVED:
            return _of_like_length(by_length, rng)
        blocks = int(np.exp(rng.uniform(*np.log(MOVED_BLOCKS)))) // 4 * 4
        return [splicer.moved(_one_of(mixed, rng), blocks, rng) for _ in range(BATCH)]

    def loss_at(_step: int) -> Tensor:
        texts = batch()
        blocks = min(len(text.labels) for text in texts)
        features = joined([text.features.part(0, blocks) for text in texts])
        labels = torch.from_numpy(np.stack([t.labels[:blocks].ravel() for t in texts])).float()
        vectors = network.norm(network.describe(*head.scaler(features, training_dtype())))
        return loss(tagger(vectors.unflatten(0, (len(texts), blocks))).flatten(1), labels)

    steps = max(FEWEST_STEPS, int(STEPS_PER_TEXT * (len(splicer.genres) + len(mixed))))
    groups = [{"params": tagger.parameters(), "lr": LEARNING_RATE, "weight_decay": WEIGHT_DECAY}]
    if mixed:
        groups += parameter_groups(network.requires_grad_(), NETWORK_RATE, NETWORK_STATE_RATE)
    descend(groups, min(steps, MOST_BOUNDARY_STEPS if mixed else MOST_STEPS), loss_at)
    network.requires_grad_(False)
    return tagger.eval().requires_grad_(False)
