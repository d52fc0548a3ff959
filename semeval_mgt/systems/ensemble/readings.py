"""A document after the model's pass: a vector for each block, and a place for each token."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from semeval_mgt.systems.ensemble.documents import Document
from semeval_mgt.systems.ensemble.features import Features, features_of, in_blocks
from semeval_mgt.systems.ensemble.reader import STATISTICS, WindowReader
from semeval_mgt.systems.ensemble.windows import Window

# A thesis is read a part at a time, so that its states never all exist.
WINDOWS_AT_ONCE = 256


class ReadWindow(NamedTuple):
    """`starts` is (block, token in the block): offsets in the prose, which padding repeats."""

    features: Features
    starts: np.ndarray
    perplexity: float | None
    truncated: bool


class Reading(NamedTuple):
    """`lengths` counts each window's blocks. `perplexity` is that of the first window."""

    vectors: Tensor
    lengths: list[int]
    starts: np.ndarray
    perplexity: float | None
    truncated: bool

    def blocks_at(self, offsets: Sequence[int]) -> np.ndarray:
        """The first block that lies mostly after each offset in the prose."""
        # A token starts with the space before its word.
        return np.searchsorted(self.starts[:, 1] + 1, offsets)


def read_windows(reader: WindowReader, windows: Sequence[Window]) -> Iterator[ReadWindow]:
    for first in range(0, len(windows), WINDOWS_AT_ONCE):
        part = windows[first : first + WINDOWS_AT_ONCE]
        texts = [window.text for window in part]
        reads = zip(part, reader.windows(texts), reader.token_starts(texts), strict=True)
        for window, read, starts in reads:
            perplexity = None
            if "statistics" in read:
                log_probs = read["statistics"][:, STATISTICS.index("log_prob")]
                perplexity = math.exp(-log_probs.mean(dtype=float))
            places = starts.take(np.arange(len(read["ids"])), mode="clip") + window.start
            features = features_of(read, window.has_loop)
            yield ReadWindow(features, in_blocks(places), perplexity, bool(read["truncated"][0]))


def read_documents(
    reader: WindowReader, documents: Sequence[Document], describe: Callable[[Features], Tensor]
) -> Iterator[Reading]:
    stream = read_windows(reader, [window for each in documents for window in each.windows])
    for document in documents:
        vectors, starts, perplexities, truncated = zip(
            *(
                (describe(read.features), read.starts, read.perplexity, read.truncated)
                for read in islice(stream, len(document.windows))
            ),
            strict=True,
        )
        lengths = list(map(len, starts))
        yield Reading(
            torch.cat(vectors, 1), lengths, np.concatenate(starts), perplexities[0], any(truncated)
        )
