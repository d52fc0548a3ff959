"""Texts in, cached statistics out. A model is loaded only when the cache lacks a text."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import safetensors.numpy

from semeval_mgt.compute.runtime import Runtime, require_main_environment
from semeval_mgt.errors import MgtError
from semeval_mgt.lm.arrays import Arrays, Compute
from semeval_mgt.lm.cache import Cache
from semeval_mgt.lm.hub import DEFAULT_WINDOW, ModelFiles, find_model
from semeval_mgt.lm.tokens import load_tokenizer

# Raise it with any change to tokenising, the models' layers or the statistics' arithmetic.
STATISTICS_VERSION = 2
FEWEST_TOKENS = 2
# The most that a kill can lose. A resumed run meets its first new texts in a very large chunk.
TEXTS_PER_SAVE_ON_CPU, TEXTS_PER_SAVE_ON_GPU = 64, 4096


class Reader(ABC):
    """Every result has `ids` and `truncated`; the statistics are there from `fewest_tokens` up."""

    fewest_tokens = FEWEST_TOKENS

    def __init__(self, models: Sequence[str], runtime: Runtime, window: int, request: Any) -> None:
        require_main_environment()
        if window < FEWEST_TOKENS:
            raise MgtError(f"--lm-max-length must be at least {FEWEST_TOKENS}.")
        self.files: list[ModelFiles] = [find_model(model) for model in models]
        self.runtime = runtime.resolved()
        self.window = min(window, *(files.max_tokens or window for files in self.files))
        self.tokenizer = load_tokenizer(self.files[0].folder)
        self._cache = Cache() if runtime.cache else None
        # A revision covers the tokenizer's files too.
        revisions = [files.revision for files in self.files]
        self._signature = json.dumps(
            [STATISTICS_VERSION, revisions, self.window, self.runtime.precision, request]
        )

    @abstractmethod
    def _load(self) -> Compute: ...

    @cached_property
    def _compute(self) -> Compute:
        return self._load()

    def read(self, texts: Sequence[str]) -> list[Arrays]:
        keys = [self._key(text) for text in texts]
        stored = self._cache.get(keys) if self._cache else {}
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in stored}
        longest_first = sorted(missing, key=lambda key: -len(missing[key]))
        size = TEXTS_PER_SAVE_ON_CPU if self.runtime.device == "cpu" else TEXTS_PER_SAVE_ON_GPU
        for part in (longest_first[i : i + size] for i in range(0, len(missing), size)):
            results = self._read_fresh([missing[key] for key in part])
            fresh = dict(zip(part, map(safetensors.numpy.save, results), strict=True))
            if self._cache:
                self._cache.put(fresh)
            stored |= fresh
        return [safetensors.numpy.load(stored[key]) for key in keys]

    def _key(self, text: str) -> bytes:
        return hashlib.sha256((self._signature + text).encode("utf-8", "surrogatepass")).digest()

    def _read_fresh(self, texts: Sequence[str]) -> list[Arrays]:
        from semeval_mgt.lm.batching import run_batched

        tokens = self.tokenizer.encode(texts, self.window)
        results = [
            {"ids": np.array(ids, np.int32), "truncated": np.array([truncated])}
            for ids, truncated in tokens
        ]
        readable = [row for row, each in enumerate(tokens) if len(each.ids) >= self.fewest_tokens]
        if readable:
            compute, sequences = self._compute, [tokens[row].ids for row in readable]
            computed = run_batched(
                lambda batch: compute([sequences[index] for index in batch]),
                [len(ids) for ids in sequences],
                self.runtime.device,
            )
            for row, arrays in zip(readable, computed, strict=True):
                results[row] |= {name: np.ascontiguousarray(a) for name, a in arrays.items()}
        return results


class CausalReader(Reader):
    """Statistics of tokens 2 to n, each an array of (token, model).

    - `log_prob`, `top_log_prob`: of the actual token and of the model's favourite.
    - `entropy`, `variance`: minus the mean, and the variance, of the model's log-probability.
    - `cross_entropy`: of the next model in the list under this model's distribution.
    - `cross_variance`: the variance of the next model's log-probability under the same.
    - `final_cross_entropy`: one number per model, of the prediction after the last token.
    - `rank`: the actual token's place among the model's predictions, from 1.
    - `repeat_mass`: the probability of all tokens that the text has already used.

    `depths`, as fractions of the last model's layers, add their mean hidden `states`.
    """

    def __init__(
        self,
        models: Sequence[str],
        runtime: Runtime,
        window: int = DEFAULT_WINDOW,
        statistics: Sequence[str] = ("log_prob",),
        depths: Sequence[float] = (),
        fewest_tokens: int = FEWEST_TOKENS,
    ) -> None:
        request: list[Any] = ["causal", sorted(statistics), depths]
        request += [fewest_tokens] if fewest_tokens > FEWEST_TOKENS else []
        super().__init__(models, runtime, window, request)
        self.statistics, self.depths, self.fewest_tokens = statistics, depths, fewest_tokens
        if len(self.files) > 1:
            smallest = min(self.files, key=lambda files: files.config["vocab_size"])
            self.tokenizer = load_tokenizer(smallest.folder)

    def _load(self) -> Compute:
        from semeval_mgt.lm.models import CausalModels

        first = self.files[0]
        for other in self.files[1:]:
            one, two = (load_tokenizer(f.folder).backend.get_vocab(False) for f in (first, other))
            if one != two:
                raise MgtError(
                    f"{first.name} and {other.name} have different vocabularies, so they cannot "
                    "be compared token by token. Use a base model and its tuned sibling."
                )
        return CausalModels(self.files, self.runtime, self.window, self.statistics, self.depths)


class EncoderReader(Reader):
    """An encoder's mean hidden `states` at the given fractions of its layers."""

    def __init__(self, model: str, runtime: Runtime, window: int, depths: Sequence[float]) -> None:
        super().__init__([model], runtime, window, ["encoder", depths])
        self.depths = depths

    def _load(self) -> Compute:
        from semeval_mgt.lm.models import FrozenEncoder

        return FrozenEncoder(self.files[0], self.runtime, self.window, self.depths)
