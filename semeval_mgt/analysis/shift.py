"""Whether unlabelled input looks unlike what a system was fitted on."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from semeval_mgt.task.language import language_of

SAMPLE_SIZE = 400
FEWEST_TEXTS = 30
SHORTEST_FOR_LANGUAGE = 60
QUANTILES = (0.1, 0.25, 0.5, 0.75, 0.9)
# Rarer than this in training, a language is the identifier's noise.
KNOWN_LANGUAGE_SHARE = 0.01
NEW_LANGUAGE_SHARE = 0.1
LOPSIDED_BY = 0.25
# Length differs between any two collections, and harms less, so it must move further.
PERPLEXITY_GAP, LENGTH_GAP = 0.25, 0.6


@dataclass(frozen=True)
class Profile:
    """`length`, in characters, and `perplexity` are QUANTILES; empty where unknown."""

    languages: list[str]
    machine_share: float | None = 0.5
    length: list[float] = field(default_factory=list)
    perplexity: list[float] = field(default_factory=list)


def sample_step(count: int) -> int:
    return max(1, count // SAMPLE_SIZE)


def _languages(texts: Sequence[str]) -> list[str]:
    return [language_of(text) for text in texts if len(text) >= SHORTEST_FOR_LANGUAGE]


@dataclass(frozen=True)
class Sample:
    """What is kept of some of the input's texts."""

    lengths: list[int]
    languages: list[str]

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Sample":
        sample = cls([], [])
        for text in texts:
            sample.lengths.append(len(text))
            sample.languages.extend(_languages([text]))
        return sample


def profile_of(
    texts: Sequence[str], labels: Sequence[int], perplexities: Sequence[float]
) -> Profile:
    found = Counter(_languages(texts[:: sample_step(len(texts) // 5)]))
    return Profile(
        sorted(
            code for code, count in found.items() if count >= KNOWN_LANGUAGE_SHARE * found.total()
        ),
        sum(map(bool, labels)) / len(labels),
        np.quantile([len(text) for text in texts], QUANTILES).tolist(),
        np.quantile(perplexities, QUANTILES).tolist() if len(perplexities) else [],
    )


def _sampling_error(values: Sequence[float]) -> float:
    return 0.5 / math.sqrt(len(values))


def _largest_gap(values: Sequence[float], fitted: Sequence[float]) -> float:
    """How far the share of values under each training quantile is from that quantile's own."""
    ordered = np.sort(values)
    under, up_to = (
        np.searchsorted(ordered, fitted, side) / len(ordered) for side in ("left", "right")
    )
    return float(np.maximum(under - QUANTILES, QUANTILES - up_to).max())


def find_shifts(
    profile: Profile,
    sample: Sample,
    perplexities: Sequence[float],
    labels: Sequence[int],
) -> list[str]:
    """One sentence for each thing that has moved."""
    lengths, languages = sample.lengths, sample.languages
    shifts = []
    for name, values, fitted, allowed in (
        ("Perplexity", perplexities, profile.perplexity, PERPLEXITY_GAP),
        ("Length in characters", lengths, profile.length, LENGTH_GAP),
    ):
        enough = fitted and len(values) >= FEWEST_TEXTS
        if enough and _largest_gap(values, fitted) > allowed + _sampling_error(values):
            shifts.append(
                f"{name} has moved: its median is {np.median(values):,.1f} here and was "
                f"{fitted[2]:,.1f} in training."
            )
    new = Counter(code for code in languages if code not in profile.languages)
    if new and new.total() >= NEW_LANGUAGE_SHARE * len(languages):
        shifts.append(
            f"The language is new: {new.total() / len(languages):.0%} of texts are in "
            f"{', '.join(code for code, _ in new.most_common(3))} or another that the system "
            f"was not fitted on ({', '.join(profile.languages)})."
        )
    if profile.machine_share is not None and len(labels) >= FEWEST_TEXTS:
        share = sum(map(bool, labels)) / len(labels)
        if abs(share - profile.machine_share) > LOPSIDED_BY + _sampling_error(labels):
            shifts.append(
                f"The class balance is lopsided: {share:.0%} of texts are labelled machine, "
                f"against {profile.machine_share:.0%} in training."
            )
    return shifts
