"""Training windows. Each depends on its text alone, so the cache serves any subset of a corpus."""

import random

from semeval_mgt.systems.ensemble.windows import WINDOW_BYTES, cut, normalise

SHORTEST_CROP_BYTES = 200
SHARE_WITH_SLIPS = 0.12
_SMALL_WORDS = frozenset({"a", "an", "the", "to", "of", "is", "are", "in", "on", "for"})


def training_crop(normalised: str, *, add_slips: bool, draw: int = 0) -> str:
    """A window whose length and place are drawn without regard to the label."""
    rng = random.Random(f"{draw} {normalised}")
    encoded = normalised.encode()
    size = min(rng.randint(SHORTEST_CROP_BYTES, WINDOW_BYTES + 400), WINDOW_BYTES)
    start = 0 if rng.random() < 0.5 else rng.randint(0, max(0, len(encoded) - size))
    crop = cut(encoded, start, start + size)
    return _with_slips(crop, rng) if add_slips and rng.random() < SHARE_WITH_SLIPS else crop


def _with_slips(text: str, rng: random.Random) -> str:
    """Published prose has been edited. Learners' has not, and their slips must not look machine."""
    rate = rng.uniform(0.02, 0.12)
    words = [_slip(word, rng) if rng.random() < rate else word for word in text.split(" ")]
    return normalise(" ".join(words))


def _slip(word: str, rng: random.Random) -> str:
    if word in _SMALL_WORDS:
        return rng.choice(["", *sorted(_SMALL_WORDS)[:: rng.randint(2, 5)]])
    if not word.isalpha() or word.istitle():
        return word.lower().strip(",.").replace("'", "")
    if word.endswith(("s", "ed")) and rng.random() < 0.6:
        return word.removesuffix("s").removesuffix("ed")
    if len(word) < 4:
        return word
    at = rng.randrange(1, len(word) - 1)
    head, letter, tail = word[:at], word[at], word[at + 1 :]
    dropped, doubled = head + tail, head + letter * 2 + tail
    swapped, misspelt = head + tail[0] + letter + tail[1:], head + rng.choice("aeiou") + tail
    return rng.choice([dropped, doubled, swapped, misspelt, word + "s"])
