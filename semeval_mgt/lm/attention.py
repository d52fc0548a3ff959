"""Attention as bf16 matrix products, which on a CPU beat torch's fused kernel severalfold."""

from typing import Any

import torch
from torch import Tensor

NAME = "semeval_mgt_blocked"
QUERY_BLOCK = 128
_FUTURE = torch.full((QUERY_BLOCK, QUERY_BLOCK), -torch.inf, dtype=torch.bfloat16).triu(1)


def register_blocked_attention() -> str:
    from transformers import AttentionInterface, AttentionMaskInterface
    from transformers.masking_utils import sdpa_mask

    AttentionInterface.register(NAME, blocked_attention)
    AttentionMaskInterface.register(NAME, sdpa_mask)
    return NAME


def blocked_attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    **options: Any,
) -> tuple[Tensor, None]:
    """Inputs are (batch, heads, tokens, width). Causal blocks skip keys that they cannot see."""
    if any(options.get(name) is not None for name in ("softcap", "position_bias", "s_aux")):
        from transformers.integrations.sdpa_attention import sdpa_attention_forward

        return sdpa_attention_forward(module, query, key, value, attention_mask, **options)
    batch, heads, length, width = query.shape
    groups = key.shape[1]
    causal = attention_mask is None and getattr(module, "is_causal", False)
    # Softmax ignores a shift of all keys, and smaller scores lose less to bf16 rounding.
    key = key - key[:, :, 1:9].mean(2, keepdim=True) if length > 1 else key
    dtype = torch.bfloat16 if torch.is_autocast_enabled("cpu") else torch.float32
    keys, values = key.to(dtype).contiguous(), value.to(dtype).contiguous()
    queries = (query * (options.get("scaling") or width**-0.5)).to(dtype)
    if attention_mask is not None and attention_mask.dtype == torch.bool:
        attention_mask = torch.where(attention_mask, 0.0, -torch.inf).to(torch.bfloat16)
    output = values.new_empty(batch, length, heads, values.shape[-1])
    for start in range(0, length, QUERY_BLOCK):
        stop = min(start + QUERY_BLOCK, length)
        rows, seen = stop - start, stop if causal else length
        # Heads that share keys are stacked as extra rows.
        block = queries[:, :, start:stop].reshape(batch, groups, -1, width)
        scores = (block @ keys[:, :, :seen].contiguous().mT).view(batch, heads, rows, seen)
        if causal:
            scores[..., start:] += _FUTURE[:rows, :rows]
        elif attention_mask is not None:
            scores += attention_mask.expand(-1, -1, length, -1)[:, :, start:stop]
        mixed = (
            scores.softmax(-1).to(values.dtype).view(batch, groups, -1, seen) @ values[:, :, :seen]
        )
        output[:, start:stop] = mixed.view(batch, heads, rows, -1).transpose(1, 2)
    return output, None
