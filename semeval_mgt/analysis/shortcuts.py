"""How well surface marks alone give the label away."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from semeval_mgt.scoring.intervals import Rate

Labelled = tuple[Sequence[str], Sequence[int]]


def _last_character(text: str) -> str:
    last = text.rstrip()[-1:]
    return "letter or digit" if last.isalnum() else last


MARKS: dict[str, Callable[[str], Hashable]] = {
    "nothing (the commonest label)": lambda _text: None,
    "length": lambda text: round(3 * math.log2(len(text) + 1)),
    "whitespace": lambda text: (
        *(mark in text for mark in ("\n", "\n\n", "\r", "\t", "  ", " ,", "\u00a0")),
        text[:1].isspace(),
        text[-1:].isspace(),
    ),
    "quote style": lambda text: tuple(mark in text for mark in "'\"’“`"),
    "last character": _last_character,
}


@dataclass(frozen=True)
class Shortcut:
    """Accuracy of giving each text the commonest training label among texts with the same mark."""

    mark: str
    on_train: Rate
    on_gold: Rate


def _accuracy(
    fitted: Sequence[tuple[Hashable, int]], tested: Sequence[tuple[Hashable, int]]
) -> Rate:
    votes: dict[Hashable, Counter[int]] = defaultdict(Counter)
    for (value, label), count in Counter(fitted).items():
        votes[value][label] = count
    guess = {value: labels.most_common(1)[0][0] for value, labels in votes.items()}
    commonest = max(Counter(label for _, label in fitted).most_common(1), default=(0, 0))[0]
    return Rate(sum(guess.get(value, commonest) == label for value, label in tested), len(tested))


def find_shortcuts(train: Labelled, gold: Labelled) -> list[Shortcut]:
    """On train, the rule is fitted on one half of each class and measured on the other."""
    shortcuts = []
    for name, mark in MARKS.items():
        seen, new = (
            list(zip(map(mark, texts), labels, strict=True)) for texts, labels in (train, gold)
        )
        seen.sort(key=lambda pair: pair[1])
        shortcuts.append(Shortcut(name, _accuracy(seen[::2], seen[1::2]), _accuracy(seen, new)))
    return shortcuts
