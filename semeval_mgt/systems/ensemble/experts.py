"""Fitting one expert on one fold."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn

from semeval_mgt.systems.ensemble.features import Window
from semeval_mgt.systems.ensemble.head import StatesExpert, TokenNetwork

# Chosen with whole domains held out of the training files.
STATES_REGULARISATION = 0.001
TOKEN_EPOCHS, TOKEN_BATCH, TOKEN_LEARNING_RATE, TOKEN_WEIGHT_DECAY = 12, 64, 1e-2, 0.02
KIND_LOSS_WEIGHT = 0.5
FEWEST_STEPS = 60
ABSENT_CLASS_LOGIT = -30.0


@dataclass(frozen=True)
class Sample:
    """Training windows. `kinds` indexes `kind_labels`: the classes, split by generator."""

    windows: list[Window]
    labels: np.ndarray
    weights: np.ndarray
    kinds: np.ndarray
    kind_labels: np.ndarray
    classes: int


def weighted_loss(logits: Tensor, targets: np.ndarray, weights: np.ndarray) -> Tensor:
    losses = nn.functional.cross_entropy(logits, torch.from_numpy(targets), reduction="none")
    return (losses * torch.from_numpy(weights)).mean()


def fit_states_expert(sample: Sample, rows: np.ndarray, view: str) -> StatesExpert:
    states = np.stack([sample.windows[row].views[view] for row in rows]).astype(np.float32)
    mean, deviation = states.mean(0), states.std(0) + 1e-4
    model = LogisticRegression(C=STATES_REGULARISATION, max_iter=500, tol=1e-3)
    model.fit((states - mean) / deviation, sample.labels[rows], sample.weights[rows])
    weight, bias = (
        np.zeros((sample.classes, len(mean))),
        np.full(sample.classes, ABSENT_CLASS_LOGIT),
    )
    # With two classes, scikit-learn gives one row: the second against the first.
    fitted = model.classes_[-len(model.coef_) :]
    bias[model.classes_] = 0
    weight[fitted] = model.coef_ / deviation
    bias[fitted] = model.intercept_ - weight[fitted] @ mean
    expert = StatesExpert(len(mean), sample.classes - 1)
    expert.load_state_dict(
        {"weight": torch.tensor(weight[1:] - weight[0]), "bias": torch.tensor(bias[1:] - bias[0])}
    )
    return expert


def fit_token_network(sample: Sample, rows: np.ndarray, rng: np.random.Generator) -> TokenNetwork:
    tokens = [window.views["tokens"] for window in sample.windows]
    network = TokenNetwork(len(sample.kind_labels), sample.classes)
    typical = torch.from_numpy(
        np.concatenate([tokens[row] for row in rng.permutation(rows)[:1000]])
    )
    network.mean, network.deviation = typical.mean(0), typical.std(0) + 1e-3
    network.kind_labels = torch.tensor(sample.kind_labels)
    per_epoch = math.ceil(len(rows) / TOKEN_BATCH)
    epochs = max(TOKEN_EPOCHS, math.ceil(FEWEST_STEPS / per_epoch))
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=TOKEN_WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, TOKEN_LEARNING_RATE, epochs * per_epoch, pct_start=0.1
    )
    for _ in range(epochs):
        for batch in np.array_split(rng.permutation(rows), per_epoch):
            logits, weights = (
                network.kind_logits([tokens[row] for row in batch]),
                sample.weights[batch],
            )
            loss = weighted_loss(network.class_logits(logits), sample.labels[batch], weights)
            optimizer.zero_grad()
            (
                loss + KIND_LOSS_WEIGHT * weighted_loss(logits, sample.kinds[batch], weights)
            ).backward()
            optimizer.step()
            schedule.step()
    return network.eval()
