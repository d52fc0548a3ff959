"""Which passages of a text drove its verdict."""

import re
from typing import NamedTuple

from semeval_mgt.systems.system import System, Verdict

SHORTEST_PASSAGE_BYTES = 350
_SENTENCE = re.compile(
    r".{1,600}?(?:[.!?؟۔][\"'”’)]*\s+|[。！？]\s*|\Z)|.{1,600}\s|.{1,600}", re.DOTALL
)


class Passage(NamedTuple):
    text: str
    verdict: Verdict


def split_passages(text: str) -> list[str]:
    """Whole sentences, joined until they are long enough to judge. Together they are the text."""

    def is_short(passage: str) -> bool:
        return len(" ".join(passage.split()).encode(errors="replace")) < SHORTEST_PASSAGE_BYTES

    passages = [""]
    for sentence in _SENTENCE.findall(text):
        if is_short(passages[-1]):
            passages[-1] += sentence
        else:
            passages.append(sentence)
    if len(passages) > 1 and is_short(passages[-1]):
        passages[-2:] = [passages[-2] + passages[-1]]
    return passages


def explain(system: System, text: str) -> list[Passage]:
    """Judge each passage of the text on its own."""
    passages = split_passages(text)
    return list(map(Passage, passages, system.judge(passages)))
