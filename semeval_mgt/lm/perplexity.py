"""Perplexity as lmppl defines it: tokens 2 to n of the text as it is, up to the window."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from semeval_mgt.compute.runtime import Runtime
from semeval_mgt.lm.arrays import Arrays
from semeval_mgt.lm.hub import DEFAULT_LM, DEFAULT_WINDOW
from semeval_mgt.lm.readers import CausalReader

# In a shorter text, rounding errors have too few tokens to average out over, and can pass 1%.
FEWEST_TOKENS_FOR_BF16 = 128
# On a CPU, GPT-2 reads a short text with more of its layers in fp32.
FEWEST_TOKENS_FOR_GPT2 = 48


class Perplexity(NamedTuple):
    """`value` is None for a text of under two tokens, or of white space alone."""

    value: float | None
    tokens: int
    truncated: bool


def perplexity_of(statistics: Arrays) -> float:
    return math.exp(-statistics["log_prob"][:, 0].mean(dtype=float))


class PerplexityMeter:
    """Perplexities of texts under one causal model, on the tuned path and through the cache."""

    def __init__(
        self, lm: str = DEFAULT_LM, runtime: Runtime | None = None, window: int = DEFAULT_WINDOW
    ) -> None:
        runtime = (runtime or Runtime()).resolved()
        self.exact_reader = CausalReader([lm], replace(runtime, precision="fp32"), window)
        self.reader = self.exact_reader
        if runtime.precision != "fp32":
            model = (self.exact_reader.files[0].config.get("model_type"), runtime.device)
            fewest = FEWEST_TOKENS_FOR_GPT2 if model == ("gpt2", "cpu") else FEWEST_TOKENS_FOR_BF16
            self.reader = CausalReader([lm], runtime, window, fewest_tokens=fewest)

    def __call__(self, texts: Sequence[str]) -> list[Perplexity]:
        reads = self.reader.read(texts)
        short = [row for row, read in enumerate(reads) if "log_prob" not in read]
        for row, read in zip(short, self.exact_reader.read([texts[r] for r in short]), strict=True):
            reads[row] = read
        return [
            Perplexity(
                perplexity_of(read) if "log_prob" in read and text.strip() else None,
                len(read["ids"]),
                bool(read["truncated"][0]),
            )
            for text, read in zip(texts, reads, strict=True)
        ]
