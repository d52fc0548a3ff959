"""Frozen models on the tuned path: padded ids in, one dictionary of arrays per text out."""

import math
from collections.abc import Collection, Sequence
from copy import copy
from functools import partial
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn

from semeval_mgt.compute.memory import needing_memory
from semeval_mgt.compute.probe import works
from semeval_mgt.compute.runtime import Runtime
from semeval_mgt.errors import MgtError
from semeval_mgt.lm.arrays import Arrays
from semeval_mgt.lm.batching import pad_right
from semeval_mgt.lm.hub import ModelFiles
from semeval_mgt.lm.layers import LONG_TOKENS, autocast, layers_at, tune
from semeval_mgt.lm.output_layers import (
    FREQUENT_TOKENS,
    Bf16Head,
    Int8TailHead,
    Logits,
    TiledHead,
    full_logits,
)
from semeval_mgt.lm.pretrained import load_config, load_pretrained, open_causal_model
from semeval_mgt.lm.statistics import token_statistics


def pooled_states(states: Sequence[Tensor], mask: Tensor) -> np.ndarray:
    """(batch, layer, width): the mean of normalised states over each text's tokens."""
    weights = mask.float()
    # The first position is an attention sink, whose state says little about the text.
    weights[:, 0] = 0
    weights = (weights / weights.sum(1, keepdim=True).clamp_min(1))[:, None]
    pooled = [weights @ nn.functional.layer_norm(s.float(), s.shape[-1:]) for s in states]
    return torch.cat(pooled, 1).cpu().numpy().astype(np.float16)


class CausalModel:
    """`vocabulary` leaves out the logits past that many, such as those that only pad the layer."""

    def __init__(
        self,
        files: ModelFiles,
        runtime: Runtime,
        statistics: Collection[str],
        vocabulary: int | None = None,
    ) -> None:
        model, self._checkpoint = open_causal_model(files, runtime)
        self.runtime, self.vocabulary = runtime, vocabulary
        plain = _has_plain_head(model, files.name)
        exact = _sensitive_layers(model, runtime)
        self.body = tune(model.base_model if plain else model, runtime, exact)
        head = _head_class(model.config, runtime, statistics)
        layer = model.get_output_embeddings()
        with needing_memory(runtime.device):
            self.head = head(_first_rows(layer, vocabulary), runtime) if plain else None

    def __call__(
        self, ids: Tensor, with_own_tokens: bool, depths: Sequence[float]
    ) -> tuple[Logits, list[Tensor]]:
        # Padding is on the right, where a causal model cannot see it, so it needs no mask.
        with autocast(self.runtime):
            output = self.body(input_ids=ids, use_cache=False, output_hidden_states=bool(depths))
        layers = layers_at(depths, len(output.hidden_states) - 1) if depths else []
        states = [output.hidden_states[layer] for layer in layers]
        if self.head is None:
            return full_logits(output.logits[..., : self.vocabulary], ids), states
        return self.head(output.last_hidden_state, ids, with_own_tokens), states


def _first_rows(layer: nn.Linear, count: int | None) -> nn.Linear:
    cut = nn.Linear(layer.in_features, 1, bias=False, device="meta")
    for name, values in layer.named_parameters():
        setattr(cut, name, nn.Parameter(values[:count], requires_grad=False))
    return cut


def _head_class(config: Any, runtime: Runtime, statistics: Collection[str]) -> type[TiledHead]:
    if runtime.precision == "fp32":
        return TiledHead
    # int8 is used only where its error has been measured, and where the hardware is fast at it.
    measured = config.model_type == "gpt2" and set(statistics) == {"log_prob"}
    fast = runtime.device == "cpu" and works("int8 product")
    return Int8TailHead if measured and fast and config.vocab_size > FREQUENT_TOKENS else Bf16Head


def _sensitive_layers(model: Any, runtime: Runtime) -> dict[nn.Module, float]:
    """GPT-2 amplifies rounding in its early attention: on lists, a log-probability moved by 1."""
    blocks = model.base_model.h if model.config.model_type == "gpt2" else []
    if_short = [block.attn.c_attn for block in blocks]
    for block in [*blocks[:3], *blocks[-2:]]:
        if_short += [block.attn.c_proj, block.mlp.c_fc, block.mlp.c_proj]
    # Only on a CPU is a batch as long as its texts.
    applies = (runtime.device, runtime.precision) == ("cpu", "bf16")
    always = [block.attn.c_attn for block in blocks[: len(blocks) // 2]]
    return dict.fromkeys(if_short * applies, LONG_TOKENS + 1) | dict.fromkeys(always, math.inf)


@torch.no_grad()
def _has_plain_head(model: Any, name: str) -> bool:
    """Whether logits are one linear layer over the last states; some models scale or cap them."""
    head, outputs = model.get_output_embeddings(), []
    ids = torch.arange(260, 280, 5).repeat(2, 1) % model.get_input_embeddings().num_embeddings
    ids[1, 1:] = ids[0, 0]
    hook = model.base_model.register_forward_hook(lambda _m, _i, output: outputs.append(output[0]))
    logits = model(input_ids=ids, use_cache=False).logits
    hook.remove()
    # A masked model's first position sees the later ones, and would read off its answers.
    if not torch.allclose(logits[0, 0], logits[1, 0], rtol=1e-4, atol=1e-4):
        raise MgtError(f"--lm needs a causal language model, such as gpt2; {name} is not one.")
    if type(head) is not nn.Linear or not outputs or outputs[0].shape[-1] != head.in_features:
        return False
    return torch.equal(head(outputs[0]), logits)


class CausalModels:
    """One model, or several that share a vocabulary. States come from the last one."""

    def __init__(
        self,
        files: Sequence[ModelFiles],
        runtime: Runtime,
        window: int,
        statistics: Collection[str],
        depths: Sequence[float],
    ) -> None:
        shared = min(each.config["vocab_size"] for each in files) if len(files) > 1 else None
        self.models = [CausalModel(each, runtime, statistics, shared) for each in files]
        self.device, self.window = runtime.device, window
        self.statistics, self.depths = statistics, depths

    def __call__(self, sequences: Sequence[Sequence[int]]) -> list[Arrays]:
        ids, mask = pad_right(sequences, self.device, self.window)
        outputs = [
            model(
                ids,
                "repeat_mass" in self.statistics,
                self.depths if model is self.models[-1] else (),
            )
            for model in self.models
        ]
        statistics = token_statistics([logits for logits, _ in outputs], ids, self.statistics)
        arrays = {name: values.cpu().numpy() for name, values in statistics.items()}
        results = [
            {name: _of_text(name, values[row], len(sequence)) for name, values in arrays.items()}
            for row, sequence in enumerate(sequences)
        ]
        if self.depths:
            for result, states in zip(results, pooled_states(outputs[-1][1], mask), strict=True):
                result["states"] = states
        return results


def _of_text(name: str, values: np.ndarray, tokens: int) -> np.ndarray:
    return np.asarray(values[tokens - 1] if name == "final_cross_entropy" else values[: tokens - 1])


class FrozenEncoder:
    def __init__(
        self, files: ModelFiles, runtime: Runtime, window: int, depths: Sequence[float]
    ) -> None:
        config = load_config(files.folder)
        self.layers = layers_at(depths, config.num_hidden_layers)
        config.num_hidden_layers = max(self.layers)
        load = partial(load_pretrained, transformers.AutoModel, files.folder)
        self.model = tune(load(config=copy(config)), runtime)
        if runtime.device == "cpu" and runtime.precision == "bf16":
            # Mapping the file afresh lets go of the pages that packing the weights has read.
            self.model.load_state_dict(load(config=config).state_dict(), strict=False, assign=True)
        self.runtime, self.window, self.pad_id = runtime, window, config.pad_token_id or 0

    def __call__(self, sequences: Sequence[Sequence[int]]) -> list[Arrays]:
        ids, mask = pad_right(sequences, self.runtime.device, self.window, self.pad_id)
        with autocast(self.runtime):
            output = self.model(input_ids=ids, attention_mask=mask, output_hidden_states=True)
        states = pooled_states([output.hidden_states[layer] for layer in self.layers], mask)
        return [{"states": row} for row in states]
