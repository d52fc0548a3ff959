"""Training the network on windows of one class each."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from semeval_mgt.compute.probe import works
from semeval_mgt.feedback import progress
from semeval_mgt.systems.ensemble.features import LOOP_COLUMN, Features, joined
from semeval_mgt.systems.ensemble.network import Network, Scaler, run_means
from semeval_mgt.task.subtasks import HUMAN

# Chosen with corpora, genres and generators held out of the training files.
BATCH, LEARNING_RATE, WEIGHT_DECAY = 96, 6e-3, 0.05
STATE_RATE, STATE_WEIGHT_DECAY = 6e-4, 0.5
KIND_LOSS_WEIGHT = 0.3
STATE_DROPOUT, SHARE_WITHOUT_STATES = 0.3, 0.3
SHARE_SHORTENED, FEWEST_BLOCKS = 0.4, 7
# People paste and sing in loops too, so a loop alone must not decide.
SHARE_WITH_FALSE_LOOP = 0.004
# How strongly a genre's mix of classes is taken as known, and the texts added to each class.
GENRE_HANDICAP, GENRE_PRIOR_TEXTS = 2.0, 30
FEWEST_STEPS, FEWEST_PER_KIND = 80, 60
LENGTH_BANDS = (10, 14, 20, 28, 38, 50)


@dataclass(frozen=True)
class Sample:
    """Training windows. `kinds` indexes `kind_labels`: the classes, split by generator."""

    windows: list[Features]
    labels: np.ndarray
    weights: np.ndarray
    kinds: np.ndarray
    kind_labels: list[int]
    handicaps: np.ndarray


def genre_handicaps(
    labels: np.ndarray, weights: np.ndarray, genres: Sequence[str], classes: int
) -> np.ndarray:
    """(window, class): logits that training adds, and scoring does not.

    Where a genre has mostly one class, these already say so, and the network gains nothing by
    learning that genre's subjects. A window with no genre gets none.
    """
    names, genre_of = np.unique(genres, return_inverse=True)
    counts = np.full((len(names), classes), float(GENRE_PRIOR_TEXTS))
    np.add.at(counts, (genre_of, labels), weights * (names != "")[genre_of])
    handicaps: np.ndarray = GENRE_HANDICAP * np.log(counts / counts.max(1, keepdims=True))
    return handicaps[genre_of].astype(np.float32)


def make_sample(
    windows: list[Features],
    labels: list[int],
    generators: Sequence[str],
    genres: Sequence[str],
    classes: int,
) -> Sample:
    pairs = list(zip(labels, generators, strict=True))
    counts = Counter(pairs)
    kinds = [(x, g if x != HUMAN and counts[x, g] >= FEWEST_PER_KIND else "") for x, g in pairs]
    distinct = {kind: index for index, kind in enumerate(sorted(set(kinds)))}
    # In each band of length the classes weigh the same, so that length says nothing.
    bands = np.digitize([window.blocks for window in windows], LENGTH_BANDS).tolist()
    cells, sizes = Counter(zip(bands, labels, strict=True)), Counter(bands)
    present = Counter(band for band, _ in cells)
    weights = [
        sizes[band] / present[band] / cells[band, label] if present[band] > 1 else 0.1
        for band, label in zip(bands, labels, strict=True)
    ]
    bounded = np.array(weights, np.float32).clip(max=5)
    return Sample(
        windows,
        np.array(labels),
        bounded,
        np.array([distinct[kind] for kind in kinds]),
        [label for label, _ in distinct],
        genre_handicaps(np.array(labels), bounded, genres, classes),
    )


def parameter_groups(network: Network, rate: float, state_rate: float) -> list[dict[str, object]]:
    rest = [each for each in network.parameters() if each is not network.per_state.weight]
    return [
        {"params": rest, "lr": rate, "weight_decay": WEIGHT_DECAY},
        {
            "params": [network.per_state.weight],
            "lr": state_rate,
            "weight_decay": STATE_WEIGHT_DECAY,
        },
    ]


def descend(
    groups: Iterable[dict[str, object]], steps: int, loss_at: Callable[[int], Tensor]
) -> None:
    """AdamW under one cycle of each group's learning rate."""
    optimizer = torch.optim.AdamW(groups, fused=True)
    rates = [group["lr"] for group in optimizer.param_groups]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rates, steps, pct_start=0.1)
    with progress("Fitting", steps, "steps") as advance, torch.enable_grad():
        for step in range(steps):
            optimizer.zero_grad()
            loss_at(step).backward()
            optimizer.step()
            schedule.step()
            advance(1)


def training_dtype() -> torch.dtype:
    return torch.bfloat16 if works("native bf16") else torch.float32


def random_part(window: Features, fewest: int, rng: np.random.Generator) -> Features:
    if window.blocks <= fewest:
        return window
    length = int(rng.integers(fewest, window.blocks))
    start = int(rng.integers(window.blocks - length + 1)) * int(rng.random() < 0.5)
    return window.part(start, start + length)


def _varied(window: Features, rng: np.random.Generator) -> Features:
    if rng.random() < SHARE_SHORTENED:
        window = random_part(window, FEWEST_BLOCKS, rng)
    if rng.random() < SHARE_WITH_FALSE_LOOP:
        window = window._replace(tokens=window.tokens.copy())
        window.tokens[..., LOOP_COLUMN] = 1
    return window


def fit_network(
    sample: Sample,
    scaler: Scaler,
    columns: slice,
    classes: int,
    epochs: int,
    rng: np.random.Generator,
) -> Network:
    network, count = Network(scaler, columns, sample.kind_labels), len(sample.windows)
    per_epoch = math.ceil(count / BATCH)
    batches = [
        batch
        for _ in range(max(epochs, math.ceil(FEWEST_STEPS / per_epoch)))
        for batch in np.array_split(rng.permutation(count), per_epoch)
    ]

    def loss_at(step: int) -> Tensor:
        rows = batches[step]
        windows = [_varied(sample.windows[row], rng) for row in rows]
        lengths = torch.tensor([window.blocks for window in windows])
        vectors = network.describe(*scaler(joined(windows), training_dtype()))
        means = network.norm(run_means(vectors, lengths))
        # States can tell a corpus by its subject, so the statistics must also do without them.
        kept = torch.ones_like(means)
        of_states = kept[:, network.statistics_width :]
        of_states.copy_(nn.functional.dropout(of_states, STATE_DROPOUT))
        of_states *= torch.rand(len(rows), 1) >= SHARE_WITHOUT_STATES * network.has_statistics
        logits = network.kind_logits(means * kept, lengths)
        labels, kinds = torch.from_numpy(sample.labels[rows]), torch.from_numpy(sample.kinds[rows])
        error = nn.functional.cross_entropy
        by_class = network.class_logits(logits, classes) + torch.from_numpy(sample.handicaps[rows])
        losses = error(by_class, labels, reduction="none")
        losses = losses + KIND_LOSS_WEIGHT * error(logits, kinds, reduction="none")
        return (losses * torch.from_numpy(sample.weights[rows])).mean()

    descend(parameter_groups(network, LEARNING_RATE, STATE_RATE), len(batches), loss_at)
    return network.eval().requires_grad_(False)
