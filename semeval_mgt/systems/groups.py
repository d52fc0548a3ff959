"""The names of a rule's thresholds: by language and by band of length, as in "en 100"."""

from bisect import bisect_right
from typing import NamedTuple

ANY_GROUP = ""
# Every language but English, together. It serves those that have too few texts of their own.
OTHER = "other"
# The fewest words in each band. Long texts' scores are far tighter than short ones'.
BANDS = (20, 50, 100, 200, 400)
# A shorter text is judged only as a whole. All longer ones share a threshold for their passages.
WORDS_FOR_PASSAGES = 100
# Scores of long texts that were cut to a band, and of each text's most machine-like passage.
OPENINGS, PASSAGES = "openings", "passages"


def band_of(words: int) -> int:
    """0 stands for a detector that gives no length."""
    return BANDS[max(0, bisect_right(BANDS, words) - 1)] if words else 0


class Key(NamedTuple):
    group: str
    band: int = 0
    part: str = ""

    def __str__(self) -> str:
        return f"{self.group} {self.band} {self.part}".rstrip() if self.band else self.group

    @classmethod
    def of(cls, name: str) -> "Key":
        rest, _, last = name.rpartition(" ")
        if last in (OPENINGS, PASSAGES) and (key := cls.of(rest)).band:
            return key._replace(part=last)
        return cls(rest, int(last)) if " " in name and last.isdigit() else cls(name)
