"""The network that judges a run of tokens: it describes each block, averages, and decides."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from semeval_mgt.systems.ensemble.features import ID_COLUMNS, Features, joined

TOKEN_WIDTH, STATE_WIDTH, BLOCK_WIDTH, DECISION_WIDTH = 48, 32, 48, 96
ABSENT_CLASS_LOGIT = -30.0
# Evidence from the states is often only a likeness of subject to some training corpus, so part of
# it is discounted. What speaks for a human loses little, since that is what clears famous passages.
DISCOUNT, LARGEST_DISCOUNT_FOR_HUMAN = 0.45, 1.5


def probabilities(log_odds: Tensor) -> Tensor:
    """From each machine class's log-odds against the human one, which comes first."""
    return nn.functional.pad(log_odds.double(), (1, 0)).softmax(-1)


def run_means(vectors: Tensor, lengths: Tensor) -> Tensor:
    return nn.functional.embedding_bag(
        torch.arange(len(vectors)), vectors, lengths.cumsum(0) - lengths
    )


class Scaler(nn.Module):
    """Features as the training data's standard scores."""

    token_mean: Tensor
    token_deviation: Tensor
    state_mean: Tensor
    state_deviation: Tensor

    def __init__(self, token_features: int, state_features: int) -> None:
        super().__init__()
        for name, size in (("token", token_features), ("state", state_features)):
            self.register_buffer(f"{name}_mean", torch.zeros(size))
            self.register_buffer(f"{name}_deviation", torch.ones(size))

    def fit(self, typical: Sequence[Features]) -> None:
        tokens, states = (torch.from_numpy(array).float() for array in joined(typical))
        self.token_mean, self.token_deviation = tokens.mean((0, 1)), tokens.std((0, 1)) + 0.1
        self.state_mean, self.state_deviation = states.mean(0).round(), states.std(0) + 1

    def forward(self, features: Features, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
        tokens = torch.from_numpy(features.tokens).float()
        states = torch.from_numpy(features.states).to(dtype)
        return (
            tokens.sub_(self.token_mean).div_(self.token_deviation),
            states.sub_(self.state_mean.to(dtype)).mul_(
                self.state_deviation.reciprocal().to(dtype)
            ),
        )


class Network(nn.Module):
    """It tells kinds of text apart, which are classes split by generator, so that both too likely
    and too odd can mean machine. `kind_labels` gives each kind's class. It sees the states in
    `columns`.
    """

    def __init__(self, scaler: Scaler, columns: slice, kind_labels: list[int]) -> None:
        super().__init__()
        token_features, state_features = len(scaler.token_mean), len(scaler.state_mean[columns])
        self.columns, self.kind_labels = columns, torch.tensor(kind_labels)
        self.has_statistics = token_features > ID_COLUMNS
        self.per_token = nn.Linear(token_features, TOKEN_WIDTH)
        self.per_state = nn.Linear(state_features, STATE_WIDTH, bias=False)
        self.statistics_width = token_features + TOKEN_WIDTH
        self.per_block = nn.Linear(self.statistics_width + STATE_WIDTH, BLOCK_WIDTH)
        self.width = self.statistics_width + STATE_WIDTH + BLOCK_WIDTH
        self.norm = nn.BatchNorm1d(self.width)
        self.decision = nn.Sequential(
            nn.Linear(self.width + 1, DECISION_WIDTH),
            nn.GELU(),
            nn.Linear(DECISION_WIDTH, len(kind_labels)),
        )

    def describe(self, tokens: Tensor, states: Tensor) -> Tensor:
        """A vector per block, from scaled features. Its first part knows nothing of the states."""
        weight = self.per_state.weight.to(states.dtype)
        projected = nn.functional.linear(states[:, self.columns], weight).float()
        seen = torch.cat([tokens.mean(1), self.per_token(tokens).relu_().mean(1), projected], 1)
        return torch.cat([seen, self.per_block(seen).relu_()], 1)

    def kind_logits(self, normalised_means: Tensor, lengths: Tensor) -> Tensor:
        noise = 3 * lengths[:, None].float().rsqrt()
        logits: Tensor = self.decision(torch.cat([normalised_means, noise], 1))
        return logits

    def class_logits(self, kind_logits: Tensor, classes: int) -> Tensor:
        other_class = self.kind_labels != torch.arange(classes)[:, None]
        return kind_logits[:, None].masked_fill(other_class, ABSENT_CLASS_LOGIT).logsumexp(2)

    def log_odds(self, vectors: Tensor, lengths: Sequence[int], classes: int) -> Tensor:
        """(run, machine class), for consecutive runs of blocks."""
        counts = torch.from_numpy(np.array(lengths))
        means = self.norm(run_means(vectors, counts))
        with_states = self.plain_log_odds(means, counts, classes)
        if not self.has_statistics:
            return with_states
        means[:, self.statistics_width :] = 0
        from_states = with_states - self.plain_log_odds(means, counts, classes)
        return with_states - (DISCOUNT * from_states).clamp_min(-LARGEST_DISCOUNT_FOR_HUMAN)

    def plain_log_odds(self, normalised_means: Tensor, lengths: Tensor, classes: int) -> Tensor:
        """With no discount."""
        logits = self.class_logits(self.kind_logits(normalised_means, lengths), classes)
        return logits[:, 1:] - logits[:, :1]
