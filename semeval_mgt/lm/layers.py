"""The tuned path: faster layers swapped into a stock transformers model.

The residual stream and the norms stay in fp32, and only matrix products run in bf16.
"""

import math
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn

from semeval_mgt.compute.memory import needing_memory
from semeval_mgt.compute.probe import works
from semeval_mgt.compute.runtime import Runtime

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16}
# Attribute names of a linear layer and the activation that reads it, by module family.
FUSABLE_PAIRS = {
    "GPT2MLP": ("c_fc", "act"),
    "LlamaMLP": ("gate_proj", "act_fn"),
    "Qwen2MLP": ("gate_proj", "act_fn"),
    "BertIntermediate": ("dense", "intermediate_act_fn"),
    "RobertaIntermediate": ("dense", "intermediate_act_fn"),
    "XLMRobertaIntermediate": ("dense", "intermediate_act_fn"),
}
ONEDNN_ACTIVATIONS = {
    "NewGELUActivation": ("gelu", "tanh"),
    "GELUActivation": ("gelu", "none"),
    "SiLUActivation": ("swish", ""),
}
TYPICAL_ROWS = 512
# In a shorter text, rounding errors have too few tokens to average out over.
LONG_TOKENS = 128


def layers_at(depths: Sequence[float], layer_count: int) -> list[int]:
    return [max(1, round(depth * layer_count)) for depth in depths]


def uses_onednn(runtime: Runtime) -> bool:
    return runtime.device == "cpu" and works(
        "onednn fp32" if runtime.precision == "fp32" else "onednn bf16"
    )


def autocast(runtime: Runtime) -> AbstractContextManager[Any]:
    device_type = torch.device(runtime.device).type
    return torch.autocast(device_type, torch.bfloat16, enabled=runtime.precision == "bf16")


class TunedLinear(nn.Module):
    """On a CPU this runs on oneDNN. bf16 weights are packed once; fp32 ones are seldom copied."""

    def __init__(self, weight: Tensor, bias: Tensor | None, runtime: Runtime) -> None:
        super().__init__()
        self.dtype = DTYPES[runtime.precision]
        self.on_onednn = uses_onednn(runtime)
        self.activation = ("none", "")
        # oneDNN adds an fp32 bias at no cost.
        bias_dtype = torch.float32 if self.on_onednn else self.dtype
        self.bias = (
            None if bias is None else bias.detach().to(runtime.device, bias_dtype, copy=True)
        )
        with needing_memory(runtime.device):
            self.weight = weight.detach().to(runtime.device, self.dtype)
        if self.on_onednn and self.dtype == torch.bfloat16:
            pack = torch.ops.mkldnn._reorder_linear_weight
            self.weight = pack(self.weight.contiguous(), TYPICAL_ROWS)
        # With AVX2 alone, oneDNN runs transposed weights, such as GPT-2's, at half the speed.
        elif self.on_onednn and not works("native bf16"):
            self.weight = self.weight.contiguous()

    def forward(self, inputs: Tensor) -> Tensor:
        inputs = inputs.to(self.dtype)
        if not self.on_onednn:
            return nn.functional.linear(inputs, self.weight, self.bias)
        name, algorithm = self.activation
        linear = torch.ops.mkldnn._linear_pointwise.default
        output: Tensor = linear(inputs, self.weight, self.bias, name, [], algorithm)
        return output


class ExactIfShort(TunedLinear):
    """In fp32 for texts of fewer than `tokens`."""

    def __init__(
        self, weight: Tensor, bias: Tensor | None, runtime: Runtime, tokens: float
    ) -> None:
        super().__init__(weight, bias, runtime)
        self.exact = TunedLinear(weight, bias, replace(runtime, precision="fp32"))
        self.tokens = tokens

    def forward(self, inputs: Tensor) -> Tensor:
        if inputs.shape[-2] >= self.tokens:
            return super().forward(inputs)
        self.exact.activation = self.activation
        return self.exact.forward(inputs)


def tune(model: Any, runtime: Runtime, exact: Mapping[nn.Module, float] | None = None) -> Any:
    """Turn a model into an inference-only one on the runtime's device, in place.

    The `exact` linear layers stay in fp32 for texts under the given number of tokens, as does what
    their parents compute from them. A head always does: logits in bf16 would have three digits.
    """
    model.eval().requires_grad_(False)
    exact = exact or {}
    for parent in model.modules():
        if tokens := max((exact.get(child, 0) for child in parent.children()), default=0):
            _run_without_autocast(parent, runtime, tokens)
    # Older architectures reach into their layers' weights; they run as they are, under autocast.
    if model.is_backend_compatible():
        exact_below = dict.fromkeys(model.base_model.modules(), 0.0) | dict(exact)
        for parent in list(model.modules()):
            _swap_linear_layers(parent, runtime, exact_below)
        on_fast_cpu = uses_onednn(runtime) and runtime.precision == "bf16"
        if on_fast_cpu and getattr(model.config, "_attn_implementation", None) == "sdpa":
            from semeval_mgt.lm.attention import register_blocked_attention

            model.set_attn_implementation(register_blocked_attention())
    with needing_memory(runtime.device):
        return model.to(runtime.device, torch.float32)


def _run_without_autocast(module: Any, runtime: Runtime, tokens: float) -> None:
    forward = module.forward

    def exact_forward(hidden_states: Tensor, *inputs: Any, **options: Any) -> Any:
        is_short = hidden_states.shape[-2] < tokens
        with autocast(replace(runtime, precision="fp32") if is_short else runtime):
            return forward(hidden_states, *inputs, **options)

    module.forward = exact_forward


def _swap_linear_layers(
    parent: nn.Module, runtime: Runtime, exact_below: Mapping[nn.Module, float]
) -> None:
    from transformers.pytorch_utils import Conv1D

    for name, child in list(parent.named_children()):
        if type(child) is not nn.Linear and type(child) is not Conv1D:
            continue
        weight = child.weight.T if type(child) is Conv1D else child.weight
        tokens = exact_below.get(child, math.inf)
        if 0 < tokens < math.inf:
            setattr(parent, name, ExactIfShort(weight, child.bias, runtime, tokens))
        else:
            own_runtime = replace(runtime, precision="fp32") if tokens else runtime
            setattr(parent, name, TunedLinear(weight, child.bias, own_runtime))
        # Frees the original now, though the caller still holds the module.
        child.weight = nn.Parameter(torch.empty(0))
    if pair := FUSABLE_PAIRS.get(type(parent).__name__):
        linear, activation = getattr(parent, pair[0]), type(getattr(parent, pair[1])).__name__
        if uses_onednn(runtime) and activation in ONEDNN_ACTIVATIONS:
            linear.activation = ONEDNN_ACTIVATIONS[activation]
            setattr(parent, pair[1], nn.Identity())
        elif activation == "NewGELUActivation":
            # The same function in one kernel, not eight.
            setattr(parent, pair[1], nn.GELU("tanh"))
