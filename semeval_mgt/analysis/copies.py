"""Finding the same text in two files, though its case, punctuation or layout differ."""

import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

# A Chinese or Japanese character counts as a word, since those scripts have no spaces.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_NOT_WORD = bytes(c if chr(c).isalnum() else 32 for c in range(128)).lower() + bytes(
    range(128, 256)
)
OPENING_WORDS = 12
SHINGLE_WORDS = 5
SKETCH_SIZE = 24
NEAR_COPY_SHARE = 0.5


def words(text: str) -> list[bytes]:
    if text.isascii():
        return text.encode().translate(_NOT_WORD).split()
    folded = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(_WORD.findall(folded)).encode().split()


def opening(text: str) -> str:
    return b" ".join(words(text[:400])[:OPENING_WORDS]).decode()


def _sketch(text: str) -> list[int]:
    """The smallest hashes of the text's runs of words: similar texts share most of them."""
    hashes = np.fromiter(map(zlib.crc32, words(text)), np.uint64)
    count = max(1, len(hashes) - SHINGLE_WORDS + 1) if len(hashes) else 0
    shingles = np.zeros(count, np.uint64)
    for offset in range(min(SHINGLE_WORDS, len(hashes))):
        shingles = (shingles + hashes[offset : offset + count]) * np.uint64(0x9E3779B97F4A7C15)
    return list(dict.fromkeys(np.sort(shingles)[: 2 * SKETCH_SIZE].tolist()))[:SKETCH_SIZE]


@dataclass(frozen=True)
class Copy:
    """Row numbers in the two files, and the estimated share of word runs in common."""

    row: int
    original: int
    similarity: float


def find_copies(texts: Iterable[str], originals: Iterable[str]) -> list[Copy]:
    """For each of `texts` that is a copy or near copy of one of `originals`, the closest."""
    rows_with: dict[int, list[int]] = {}
    sizes = []
    for row, text in enumerate(texts):
        sizes.append(len(sketch := _sketch(text)))
        for shingle in sketch:
            rows_with.setdefault(shingle, []).append(row)
    best: dict[int, Copy] = {}
    for original, text in enumerate(originals):
        sketch = _sketch(text)
        matches = [rows_with[shingle] for shingle in sketch if shingle in rows_with]
        if len(matches) < NEAR_COPY_SHARE * len(sketch):
            continue
        for row, shared in Counter(row for rows in matches for row in rows).items():
            similarity = shared / max(sizes[row], len(sketch))
            if similarity >= NEAR_COPY_SHARE and (
                row not in best or similarity > best[row].similarity
            ):
                best[row] = Copy(row, original, similarity)
    return [best[row] for row in sorted(best)]
