"""Telling the user early how long a run will take."""

import time

from semeval_mgt.feedback import log
from semeval_mgt.training.recipes import Recipe

TIMED_STEPS = 3
HOUR, DAY = 3600, 86_400
# About the share of the large model's work that a base one needs.
BASE_MODEL_COST = 0.28


def in_words(seconds: float) -> str:
    for unit, size in (("days", DAY), ("hours", HOUR), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.1f} {unit}"
    return f"{seconds:.0f} seconds"


class Pace:
    """Times a few steps after the first, which pays for warm-up, and reports once."""

    def __init__(self, lengths: list[int], epochs_left: float, recipe: Recipe) -> None:
        self.lengths, self.epochs_left, self.recipe = lengths, epochs_left, recipe
        self.steps, self.tokens, self.started = 0, 0, 0.0

    def count(self, rows: list[int]) -> None:
        self.steps += 1
        if self.steps == 1:
            self.started = time.monotonic()
            return
        self.tokens += sum(self.lengths[row] for row in rows)
        if self.steps == TIMED_STEPS + 1:
            self.report(self.tokens / (time.monotonic() - self.started))

    def report(self, tokens_per_second: float) -> None:
        seconds = sum(self.lengths) * self.epochs_left / tokens_per_second
        rate = f"{tokens_per_second:,.0f} tokens/s"
        log.info("Measured %s: expect about %s, less if it stops early.", rate, in_words(seconds))
        if seconds > DAY:
            large = "large" in self.recipe.model
            length = min(self.recipe.max_length, 128)
            smaller = sum(min(each, length) for each in self.lengths) / tokens_per_second
            log.warning(
                "That is days. %s--max-length %d --epochs 1 would take about %s. Fewer rows cut "
                "it further, and `--system ensemble` needs no fine-tuning.",
                "--model xlm-roberta-base " if large else "",
                length,
                in_words(smaller * (BASE_MODEL_COST if large else 1)),
            )
