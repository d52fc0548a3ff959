"""All that is trained for one reader's features: a scaler, a few networks and a tagger."""

import json
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from semeval_mgt.systems.ensemble.features import Features
from semeval_mgt.systems.ensemble.network import Network, Scaler
from semeval_mgt.systems.ensemble.tagger import Tagger


class Head(nn.Module):
    """The networks differ by their random start, and by the model whose states they see.

    The tagger reads the first one's vectors.
    """

    def __init__(
        self, scaler: Scaler, networks: Sequence[Network], classes: int, tagger: Tagger | None
    ) -> None:
        super().__init__()
        self.scaler, self.networks, self.classes = scaler, list(networks), classes
        self.members, self.tagger = nn.ModuleList(networks), tagger
        self.eval().requires_grad_(False)

    def with_first_network(self) -> "Head":
        """All that a boundary's tagger needs, as a copy that it may train further."""
        return Head(self.scaler, deepcopy(self.networks[:1]), self.classes, None)

    def describe(self, window: Features) -> Tensor:
        """(network, block, feature)"""
        scaled = self.scaler(window, torch.float32)
        return torch.stack([network.describe(*scaled) for network in self.networks])

    def log_odds(self, vectors: Tensor, lengths: Sequence[int]) -> Tensor:
        """(run, machine class), for consecutive runs of the blocks that `describe` gave."""
        pairs = zip(self.networks, vectors, strict=True)
        return torch.stack([net.log_odds(own, lengths, self.classes) for net, own in pairs]).mean(0)

    def plain_log_odds(self, means: Tensor, lengths: Tensor) -> Tensor:
        """One for each run's mean vectors, to compare runs of one text, which share a subject."""
        pairs = zip(self.networks, means, strict=True)
        each = [net.plain_log_odds(net.norm(own), lengths, self.classes) for net, own in pairs]
        return torch.stack(each).mean(0)[:, 0]

    def token_log_odds(self, vectors: Tensor) -> np.ndarray:
        """(block, token in the block)"""
        assert self.tagger
        return self.tagger.forward(self.networks[0].norm(vectors[0])[None])[0].numpy()

    def save(self, stem: Path) -> None:
        shape = {
            "features": [len(self.scaler.token_mean), len(self.scaler.state_mean)],
            "kind_labels": self.networks[0].kind_labels.tolist(),
            "columns": [[each.columns.start, each.columns.stop] for each in self.networks],
            "classes": self.classes,
            "tagger": self.tagger is not None,
        }
        stem.with_suffix(".json").write_text(json.dumps(shape))
        stem.with_suffix(".safetensors").write_bytes(save(self.state_dict()))

    @classmethod
    def load(cls, stem: Path) -> "Head":
        shape = json.loads(stem.with_suffix(".json").read_bytes())
        scaler = Scaler(*shape["features"])
        # Making layers draws random numbers, which are the host program's.
        with torch.random.fork_rng([]):
            networks = [
                Network(scaler, slice(*ends), shape["kind_labels"]) for ends in shape["columns"]
            ]
            tagger = Tagger(networks[0].width) if shape["tagger"] else None
        head = cls(scaler, networks, shape["classes"], tagger)
        head.load_state_dict(load_file(stem.with_suffix(".safetensors")))
        return head
