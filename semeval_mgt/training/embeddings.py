"""Training only the embedding rows that the data uses.

Two thirds of XLM-RoBERTa-base's weights are embeddings, and AdamW would visit them all at every
step. A row that no text uses gets weight decay and nothing else, so the result is the same.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn


class CompactEmbedding(nn.Module):
    position: Tensor

    def __init__(self, full: nn.Embedding, used: Tensor) -> None:
        super().__init__()
        position = torch.zeros(full.num_embeddings, dtype=torch.long)
        position[used] = torch.arange(len(used))
        self.register_buffer("position", position, persistent=False)
        self.padding_idx = None if full.padding_idx is None else int(position[full.padding_idx])
        # A last row of ones, never looked up, records the decay that the unused rows are owed.
        ones = torch.ones(1, full.embedding_dim)
        self.weight = nn.Parameter(torch.cat([full.weight.detach()[used], ones]))

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(self.position[ids], self.weight, self.padding_idx)


@contextmanager
def compact_embeddings(encoder: Any, used: Tensor) -> Iterator[None]:
    full = encoder.get_input_embeddings()
    tied = sum(p is full.weight for _, p in encoder.named_parameters(remove_duplicate=False)) > 1
    if type(full) is not nn.Embedding or tied:
        yield
        return
    if full.padding_idx is not None:
        used = torch.cat([used, torch.tensor([full.padding_idx])]).unique()
    compact = CompactEmbedding(full, used)
    encoder.set_input_embeddings(compact)
    yield
    trained = compact.weight.detach().cpu()
    full.weight.data *= trained[-1, 0]
    full.weight.data[used] = trained[:-1]
    encoder.set_input_embeddings(full)
