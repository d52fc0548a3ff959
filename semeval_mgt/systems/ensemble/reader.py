"""One pass of a model over windows: statistics for every token, and hidden states for every few."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from semeval_mgt.compute.probe import works
from semeval_mgt.compute.runtime import Runtime
from semeval_mgt.lm.arrays import Arrays, Compute
from semeval_mgt.lm.batching import pad_right
from semeval_mgt.lm.int8_llama import Int8Llama, allows_int8
from semeval_mgt.lm.layers import autocast
from semeval_mgt.lm.llama import FP32, Llama, is_plain_llama
from semeval_mgt.lm.readers import Reader
from semeval_mgt.lm.statistics import token_statistics

WINDOW_TOKENS = 512
BLOCK_TOKENS = 4
STATISTICS = ("log_prob", "entropy", "variance", "top_log_prob", "repeat_mass", "rank")
LM_DEPTHS = (1 / 3, 2 / 3, 1.0)
ENCODER_DEPTHS = (1 / 4, 1 / 2, 2 / 3)
# Scores move this many times as far as in int8: with AVX2 alone, where the weights have a bit less,
# and in bf16, where the first token is rounded too.
ROUNDING_OF_7_BITS, ROUNDING_OF_BF16 = 2.5, 2.3
ALL_COLUMNS = slice(None)


def _block_states(layers: Sequence[Tensor], row: int, tokens: slice) -> np.ndarray:
    """(block, layers side by side) in a byte each. A soft logarithm tames the huge channels."""
    states = [nn.functional.layer_norm(s[row, tokens].float(), s.shape[-1:]) for s in layers]
    joined = torch.cat(states, 1)
    blocks = torch.arange(len(joined), device=joined.device) // BLOCK_TOKENS
    sums = joined.new_zeros(int(blocks[-1]) + 1, joined.shape[1]).index_add_(0, blocks, joined)
    means = sums.div_(blocks.bincount()[:, None])
    return means.mul_(4).asinh_().mul_(23).round_().clamp_(-127, 127).cpu().numpy().astype(np.int8)


def states_at(blocks: np.ndarray, states: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The mean states in `blocks`, from those of blocks at other `starts`. Both are offsets."""
    first = (np.searchsorted(starts, blocks, "right") - 1).clip(0, len(states) - 1)
    counts = np.diff(first, append=len(states)).clip(1)
    means: np.ndarray = np.add.reduceat(states, first, dtype=np.float32) / counts[:, None]
    return means.round().astype(np.int8)


class WindowReader(Reader):
    """Gives `ids`, `states` and, from a causal model, `statistics`, for the window's own tokens."""

    lead = ""

    def windows(self, texts: Sequence[str]) -> list[Arrays]:
        reads = self.read([self.lead + text for text in texts])
        return [read | {"ids": read["ids"][self._own(len(read["ids"]))]} for read in reads]

    def token_starts(self, texts: Sequence[str]) -> list[np.ndarray]:
        """Each token's offset in its window."""
        encodings = self.tokenizer.backend.encode_batch([self.lead + text for text in texts])
        starts = (np.array([start for start, _ in each.offsets], np.int32) for each in encodings)
        return [(each[self._own(len(each))] - len(self.lead)).clip(0) for each in starts]

    @property
    def rounding(self) -> float:
        """How coarse the arithmetic is: 0 in fp32, and 1 in int8."""
        return 0.0 if self.runtime.precision == "fp32" else ROUNDING_OF_BF16

    def state_columns(self) -> list[slice]:
        """Where in `states` each model's are."""
        return [ALL_COLUMNS]

    def _own(self, count: int) -> slice:
        return slice(1, count - len(self.tokenizer.suffix))


class CausalWindowReader(WindowReader):
    # A model predicts nothing about its first token, and its state there says nothing of the text.
    lead = "\n"

    def __init__(self, model: str, runtime: Runtime) -> None:
        request = ["causal windows", STATISTICS, LM_DEPTHS]
        # Rounded entries must not pass for exact ones in the cache.
        request += ["int8"] * (allows_int8(runtime) and runtime.resolved().precision == "fp32")
        super().__init__([model], runtime, WINDOW_TOKENS, request)
        self.in_int8 = allows_int8(runtime) and is_plain_llama(self.files[0])

    @property
    def rounding(self) -> float:
        if not self.in_int8:
            return super().rounding
        return 1.0 if works("onednn int8") else ROUNDING_OF_7_BITS

    def _load(self) -> Compute:
        model: Any
        if self.in_int8:
            first_token = self.tokenizer.encode([self.lead], self.window)[0].ids[0]
            model = Int8Llama(self.files[0], self.runtime, first_token)
        elif replace(self.runtime, cache=True) == FP32 and is_plain_llama(self.files[0]):
            model = Llama(self.files[0])
        else:
            from semeval_mgt.lm.models import CausalModel

            model = CausalModel(self.files[0], self.runtime, STATISTICS)

        def compute(sequences: Sequence[Sequence[int]]) -> list[Arrays]:
            ids, _ = pad_right(sequences, self.runtime.device, self.window)
            logits, states = model(ids, True, LM_DEPTHS)
            found = token_statistics([logits], ids, STATISTICS)
            statistics = torch.cat(list(found.values()), -1).cpu().numpy()
            return [
                {
                    "statistics": statistics[row, : own.stop - 1],
                    "states": _block_states(states, row, own),
                }
                for row, own in enumerate(self._own(len(each)) for each in sequences)
            ]

        return compute


class EncoderWindowReader(WindowReader):
    """The first model's tokens make the blocks. Each other model's states stand beside its own."""

    fewest_tokens = 3

    def __init__(self, models: Sequence[str], runtime: Runtime) -> None:
        super().__init__(models[:1], runtime, WINDOW_TOKENS, ["encoder windows", ENCODER_DEPTHS])
        self._others = [EncoderWindowReader([model], runtime) for model in models[1:]]

    def windows(self, texts: Sequence[str]) -> list[Arrays]:
        reads = super().windows(texts)
        for other in self._others:
            # BERT drops characters that it has no use for, which may be all of a window's.
            pairs = zip(texts, other.token_starts(texts), strict=True)
            kept = [text if len(starts) else "?" for text, starts in pairs]
            columns = self.token_starts(texts), other.windows(kept), other.token_starts(kept)
            for read, starts, theirs, their_starts in zip(reads, *columns, strict=True):
                blocks = starts.take(np.arange(0, len(read["ids"]), BLOCK_TOKENS), mode="clip")
                moved = states_at(blocks, theirs["states"], their_starts[::BLOCK_TOKENS])
                read["states"] = np.concatenate([read["states"], moved], 1)
        return reads

    def state_columns(self) -> list[slice]:
        readers = (self, *self._others)
        widths = (reader.read(["a"])[0]["states"].shape[1] for reader in readers)
        return [slice(*ends) for ends in pairwise([0, *accumulate(widths)])]

    def _load(self) -> Compute:
        from semeval_mgt.lm.models import FrozenEncoder

        encoder = FrozenEncoder(self.files[0], self.runtime, self.window, ENCODER_DEPTHS)

        def compute(sequences: Sequence[Sequence[int]]) -> list[Arrays]:
            ids, mask = pad_right(sequences, self.runtime.device, self.window, encoder.pad_id)
            with autocast(self.runtime):
                output = encoder.model(ids, attention_mask=mask, output_hidden_states=True)
            states = [output.hidden_states[layer] for layer in encoder.layers]
            return [
                {"states": _block_states(states, row, self._own(len(each)))}
                for row, each in enumerate(sequences)
            ]

        return compute
