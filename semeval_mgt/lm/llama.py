"""A Llama-family model on a CPU, in fp32. It starts in a fraction of the time of transformers."""

from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import torch
from safetensors import safe_open
from torch import Tensor, nn

from semeval_mgt.compute.runtime import Runtime
from semeval_mgt.lm.attention import blocked_attention
from semeval_mgt.lm.hub import ModelFiles
from semeval_mgt.lm.layers import DTYPES, TunedLinear, autocast, layers_at
from semeval_mgt.lm.output_layers import Logits, TiledHead

Product = Callable[[Tensor], Tensor]

WEIGHTS = "model.safetensors"
FP32 = Runtime("cpu", "fp32")
_CAUSAL = SimpleNamespace(is_causal=True)
_PLAIN_LLAMA = {
    "model_type": "llama",
    "hidden_act": "silu",
    "attention_bias": False,
    "mlp_bias": False,
    "tie_word_embeddings": True,
    "rope_scaling": None,
}


def is_plain_llama(files: ModelFiles) -> bool:
    config = files.config
    return (
        all(config.get(name) == value for name, value in _PLAIN_LLAMA.items())
        and "rope_theta" in config
        and (files.folder / WEIGHTS).exists()
    )


class FirstToken(NamedTuple):
    """What a layer makes of a text's first token: a key and a value, and the stream after it."""

    key: Tensor
    value: Tensor
    stream: Tensor


class _Layer:
    def __init__(self, model: "Llama", weights: Any, prefix: str) -> None:
        def get(name: str) -> Tensor:
            return model.stored(weights.get_tensor(f"{prefix}.{name}.weight"))

        query, key, value = (get(f"self_attn.{part}_proj") for part in "qkv")
        # Each pair that a position turns is put side by side, to be turned as a complex number.
        paired = torch.cat([query, key]).unflatten(0, (-1, 2, model.head_width // 2))
        norm = get("input_layernorm")
        self.query_key = model.reading(paired.transpose(1, 2).flatten(0, 2), norm, in_fp32=True)
        self.value = model.reading(value, norm)
        norm = get("post_attention_layernorm")
        self.gate = model.reading(get("mlp.gate_proj"), norm, with_silu=True)
        self.up = model.reading(get("mlp.up_proj"), norm)
        self.attention_output = model.writing(get("self_attn.o_proj"))
        self.down = model.writing(get("mlp.down_proj"))


class Llama:
    """It is called as `CausalModel` is. A subclass can change the arithmetic of its products."""

    # Results to use for this first token, layer by layer, in place of the model's own.
    known_first: tuple[int, Sequence[FirstToken]] = (-1, ())

    def __init__(self, files: ModelFiles, runtime: Runtime = FP32) -> None:
        config, path = files.config, files.folder / WEIGHTS
        self.runtime, self.epsilon = runtime, config["rms_norm_eps"]
        self.heads, self.groups = config["num_attention_heads"], config["num_key_value_heads"]
        self.head_width = width = config.get("head_dim") or config["hidden_size"] // self.heads
        self.frequencies = config["rope_theta"] ** (-torch.arange(0, width, 2) / width)
        with safe_open(path, "pt") as weights:
            self.layers = [
                _Layer(self, weights, f"model.layers.{number}")
                for number in range(config["num_hidden_layers"])
            ]
        # Opened afresh, which lets go of the pages that the layers have read.
        with safe_open(path, "pt") as weights:
            self.embeddings = weights.get_tensor("model.embed_tokens.weight")
            self.final_norm = weights.get_tensor("model.norm.weight").float()
        self._make_output_layer()

    def _make_output_layer(self) -> None:
        layer = nn.Linear(1, 1, bias=False, device="meta")
        layer.weight = nn.Parameter(self.embeddings, requires_grad=False)
        self.head = TiledHead(layer, self.runtime)

    def stored(self, weight: Tensor) -> Tensor:
        return weight.to(DTYPES[self.runtime.precision])

    def reading(
        self, weight: Tensor, norm: Tensor, *, in_fp32: bool = False, with_silu: bool = False
    ) -> Product:
        """A product with what `_normalised` gives. The norm's weights are folded into it."""
        product = TunedLinear(weight * norm, None, self.runtime)
        return nn.Sequential(product, nn.SiLU(inplace=True)) if with_silu else product.forward

    def writing(self, weight: Tensor) -> Product:
        """A product whose result is added to the stream."""
        return TunedLinear(weight, None, self.runtime).forward

    def _norm_factor(self, stream: Tensor) -> Tensor:
        length: Tensor = torch.linalg.vector_norm(stream, dim=-1, keepdim=True)
        return length.square_().div_(stream.shape[-1]).add_(self.epsilon).rsqrt_()

    def _normalised(self, stream: Tensor) -> Tensor:
        return stream * self._norm_factor(stream)

    def _to_stream(self, states: Tensor) -> Tensor:
        return states

    def _from_stream(self, stream: Tensor) -> Tensor:
        return stream.clone()

    def _logits(self, stream: Tensor, last: Tensor, ids: Tensor, with_own_tokens: bool) -> Logits:
        return self.head(last, ids, with_own_tokens)

    def _add_layer(
        self, layer: _Layer, stream: Tensor, turns: Tensor, known: FirstToken | None
    ) -> tuple[Tensor, Tensor]:
        """Add the layer's results to `stream`. Return its keys and values."""
        inputs, shape, width = self._normalised(stream), (-1, len(turns)), self.head_width
        paired = layer.query_key(inputs).view(*shape, self.heads + self.groups, width // 2, 2)
        torch.view_as_complex(paired).mul_(turns)
        query, key = paired.flatten(3).transpose(1, 2).split([self.heads, self.groups], 1)
        value = layer.value(inputs).view(*shape, self.groups, width).transpose(1, 2)
        if known:
            key[:, :, :1], value[:, :, :1] = known.key, known.value
        with autocast(self.runtime):
            attended, _ = blocked_attention(_CAUSAL, query, key, value, None)
        stream += layer.attention_output(attended.view(len(stream), -1))
        inputs = self._normalised(stream)
        stream += layer.down(layer.gate(inputs).mul_(layer.up(inputs)))
        if known:
            stream[:: len(turns)] = known.stream
        return key, value

    def first_token(self, token: int) -> list[FirstToken]:
        stream, turns = self._to_stream(self.embeddings[[token]].float()), self._turns(1)
        return [
            FirstToken(*self._add_layer(layer, stream, turns, None), stream.clone())
            for layer in self.layers
        ]

    def _turns(self, length: int) -> Tensor:
        angles = torch.arange(length)[:, None, None] * self.frequencies
        return torch.polar(torch.ones_like(angles), angles)

    def __call__(
        self, ids: Tensor, with_own_tokens: bool, depths: Sequence[float]
    ) -> tuple[Logits, list[Tensor]]:
        turns, (token, firsts) = self._turns(ids.shape[1]), self.known_first
        is_known = bool((ids[:, 0] == token).all())
        stream = self._to_stream(self.embeddings[ids.flatten()].float())
        wanted, states = layers_at(depths, len(self.layers)), {}
        for number, layer in enumerate(self.layers, 1):
            self._add_layer(layer, stream, turns, firsts[number - 1] if is_known else None)
            if number in wanted or number == len(self.layers):
                states[number] = self._from_stream(stream).unflatten(0, ids.shape)
        last = states[len(self.layers)]
        last *= self._norm_factor(last) * self.final_norm
        logits = self._logits(stream, last, ids, with_own_tokens)
        return logits, [states[number] for number in wanted]
