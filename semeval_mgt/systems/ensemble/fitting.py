"""Fitting a head so that its mixer and calibration see only domains that the experts did not."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold
from torch import Tensor, nn

from semeval_mgt.errors import MgtError
from semeval_mgt.feedback import log, progress
from semeval_mgt.systems.ensemble.experts import (
    Sample,
    fit_states_expert,
    fit_token_network,
    weighted_loss,
)
from semeval_mgt.systems.ensemble.features import Window
from semeval_mgt.systems.ensemble.head import Head, Mixer, opinion
from semeval_mgt.task.subtasks import HUMAN

LENGTH_BANDS = (24, 32, 48, 72, 104, 144, 192, 240)
SHORTEST_TRAINING_WINDOW = LENGTH_BANDS[0]
# The minimum length is the first band, in tokens, whose held-out windows reach this AUC.
USEFUL_AUC = 0.9
LARGEST_MINIMUM = 72
FEWEST_PER_CLASS = 10
FEWEST_PER_KIND = 60
FEWEST_DOMAINS, MOST_FOLDS, RANDOM_FOLDS = 3, 7, 4
ALWAYS_TRAINED_ON = -1


@dataclass(frozen=True)
class HeldOut:
    """Per held-out window: its row in the sample, each expert's log-odds, and the mixer's."""

    rows: np.ndarray
    opinions: Tensor
    log_odds: Tensor


def make_sample(
    windows: list[Window], labels: Sequence[int], generators: Sequence[str], classes: int
) -> Sample:
    pairs = list(zip(labels, generators, strict=True))
    counts = Counter(pairs)
    kinds = [(x, g if x != HUMAN and counts[x, g] >= FEWEST_PER_KIND else "") for x, g in pairs]
    distinct = sorted(set(kinds))
    # In each band of length the classes weigh the same, so that length says nothing.
    bands, array = (
        np.digitize([window.length for window in windows], LENGTH_BANDS),
        np.array(labels),
    )
    cells = Counter(zip(bands.tolist(), labels, strict=True))
    mean_cell = {
        b: np.mean([n for (band, _), n in cells.items() if band == b]) for b in set(bands.tolist())
    }
    present = Counter(band for band, _ in cells)
    weights = np.array(
        [
            mean_cell[b] / cells[b, x] * (1 if present[b] > 1 else 0.1)
            for b, x in zip(bands.tolist(), labels, strict=True)
        ],
        np.float32,
    )
    indices = np.array([distinct.index(kind) for kind in kinds])
    return Sample(
        windows, array, weights, indices, np.array([label for label, _ in distinct]), classes
    )


def has_enough(labels: Sequence[int] | np.ndarray) -> bool:
    humans = int((np.asarray(labels) == HUMAN).sum())
    return min(humans, len(labels) - humans) >= FEWEST_PER_CLASS


def assign_folds(
    labels: np.ndarray, domains: Sequence[str], openings: Sequence[str], seed: int
) -> np.ndarray:
    """Whole domains per fold; at random when there are few, or one class has a single domain."""
    if not has_enough(labels) or len(set(openings)) < 2 * FEWEST_PER_CLASS:
        raise MgtError(
            f"The ensemble needs at least {FEWEST_PER_CLASS} human and {FEWEST_PER_CLASS} machine "
            f"texts that open differently, of {SHORTEST_TRAINING_WINDOW} tokens or more. "
            "Except in A-multi, they must be English."
        )
    sizeable = sum(count >= 2 * FEWEST_PER_CLASS for count in Counter(domains).values())
    splits = []
    if sizeable >= FEWEST_DOMAINS:
        splits = list(GroupKFold(min(sizeable, MOST_FOLDS)).split(labels, groups=domains))
    if not splits or not all(has_enough(labels[kept]) for kept, _ in splits):
        log.info(
            "Too few sources to hold any out: the calibration holds only for texts like these."
        )
        splits = list(
            GroupKFold(RANDOM_FOLDS, shuffle=True, random_state=seed).split(labels, groups=openings)
        )
    folds = np.zeros(len(labels), int)
    for fold, (_, held) in enumerate(splits):
        folds[held] = fold
    return folds


def fit_head(sample: Sample, folds: np.ndarray, seed: int) -> tuple[Head, HeldOut]:
    torch.manual_seed(seed)
    rng, count = np.random.default_rng(seed), int(folds.max()) + 1
    views = sample.windows[0].views
    widths = {view: len(array) for view, array in views.items() if view != "tokens"}
    head = Head(widths, len(sample.kind_labels) if "tokens" in views else 0, count, sample.classes)
    opinions = torch.zeros(len(folds), len(head.experts), sample.classes - 1)
    with progress("Fitting", count * len(head.experts), "experts") as advance:
        for column, view in enumerate(list(head.experts)):
            members: list[nn.Module] = []
            for fold in range(count):
                kept, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
                members.append(
                    fit_states_expert(sample, kept, view)
                    if view in widths
                    else fit_token_network(sample, kept, rng)
                )
                opinions[held, column] = opinion(
                    members[-1:], [sample.windows[row] for row in held], view
                )
                advance(1)
            head.experts[view] = nn.ModuleList([_average(members)] if view in widths else members)
    rows = np.flatnonzero(folds != ALWAYS_TRAINED_ON)
    head.mixer, mixed = fit_mixer(sample, rows, opinions[rows])
    head.fewest_tokens = _minimum_length(sample, rows, mixed)
    return head.eval(), HeldOut(rows, opinions[rows], mixed)


def _average(linear_experts: list[nn.Module]) -> nn.Module:
    states = [expert.state_dict() for expert in linear_experts]
    linear_experts[0].load_state_dict(
        {k: torch.stack([s[k] for s in states]).mean(0) for k in states[0]}
    )
    return linear_experts[0]


def fit_mixer(sample: Sample, rows: np.ndarray, opinions: Tensor) -> tuple[Mixer, Tensor]:
    mixer = Mixer(opinions.shape[1], sample.classes)
    lengths = torch.tensor([sample.windows[row].length for row in rows])
    start = nn.utils.parameters_to_vector(mixer.parameters()).detach().clone()
    optimizer = torch.optim.LBFGS(mixer.parameters(), max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        logits = nn.functional.pad(mixer(opinions, lengths), (1, 0))
        # A weak pull to the start keeps the weights finite on data that separates perfectly.
        drift = (nn.utils.parameters_to_vector(mixer.parameters()) - start).square().sum()
        total = weighted_loss(logits, sample.labels[rows], sample.weights[rows]) + drift / (
            2 * len(rows)
        )
        total.backward()
        return total

    optimizer.step(loss)
    return mixer, mixer(opinions, lengths).detach()


def _minimum_length(sample: Sample, rows: np.ndarray, mixed: Tensor) -> int:
    bands = np.digitize([sample.windows[row].length for row in rows], LENGTH_BANDS) - 1
    labels, scores = sample.labels[rows], mixed.logsumexp(1).numpy()
    for band, shortest in enumerate(LENGTH_BANDS[: LENGTH_BANDS.index(LARGEST_MINIMUM)]):
        inside = bands == band
        if (
            has_enough(labels[inside])
            and roc_auc_score(labels[inside] != HUMAN, scores[inside]) >= USEFUL_AUC
        ):
            return shortest
    return min(
        LARGEST_MINIMUM, int(np.quantile([sample.windows[row].length for row in rows], 0.25))
    )
