"""Human texts that turn into a machine's in mid-sentence, which few public corpora hold.

Each joins two texts on one subject at words that they share, so that the seam mostly reads on.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from corpora import Row
from sklearn.feature_extraction.text import TfidfVectorizer

HUMAN_WORDS, MACHINE_WORDS = (3, 130), (45, 130)


def _seams(human: list[str], machine: list[str], shared: int) -> list[tuple[int, int]]:
    """The places in the two texts that follow the same `shared` words."""
    places = defaultdict(list)
    for end in range(shared, len(machine) - MACHINE_WORDS[0]):
        places[tuple(machine[end - shared : end])].append(end)
    ends = range(HUMAN_WORDS[0], min(len(human), HUMAN_WORDS[1]))
    return [(end, other) for end in ends for other in places[tuple(human[end - shared : end])]]


def _splice(human: Row, machine: Row) -> Row | None:
    rng = random.Random(machine["text"])
    first, second = human["text"].split(), machine["text"].split()
    if not (seams := _seams(first, second, 2) or _seams(first, second, 1)):
        return None
    boundary, start = rng.choice(seams)
    words = first[:boundary] + second[start : start + rng.randint(*MACHINE_WORDS)]
    return machine | {"id": f"{machine['id']}-spliced", "text": " ".join(words), "label": boundary}


def spliced(humans: Sequence[Row], machines: Sequence[Row]) -> Iterator[Row]:
    """Each machine text, after the opening of the likest human text that is still unused."""
    vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words="english")
    of_humans = vectorizer.fit_transform(row["text"] for row in humans)
    likeness = (vectorizer.transform(row["text"] for row in machines) @ of_humans.T).toarray()
    for machine, to_each in zip(machines, likeness, strict=True):
        likest = int(to_each.argmax())
        likeness[:, likest] = -1
        if row := _splice(humans[likest], machine):
            yield row
