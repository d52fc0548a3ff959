"""Mixed texts in which a machine takes over in mid-sentence, smoothly. A killed run continues.

In public corpora a machine mostly starts with a new sentence, and in spliced texts with a jolt. A
tagger that meets only those waits for one or the other, and answers late. Here a local model ends
the human's sentence, and a published machine text on the same subject goes on from there.
"""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from corpora import Row, read
from transformers import AutoModelForCausalLM, AutoTokenizer

from semeval_mgt.files.output import write_jsonl
from semeval_mgt.text.words import SENTENCE_END

# Not the detector's own model, whose words it would know too easily.
MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
PROMPT_WORDS, MOST_TOKENS, TEMPERATURE = 32, 34, 0.7
BATCH_SIZE = 64


class Gap(NamedTuple):
    """A human opening that stops in mid-sentence, and whole sentences from the machine's `row`."""

    opening: list[str]
    rest: list[str]
    row: Row


class Bridger:
    def __init__(self) -> None:
        self.model: Any = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.bfloat16)
        self.tokenizer: Any = AutoTokenizer.from_pretrained(MODEL, padding_side="left")

    def __call__(self, gaps: Sequence[Gap]) -> Iterator[Row]:
        """Without the gaps whose sentence the model did not end."""
        prompts = [" ".join(gap.opening[-PROMPT_WORDS:]) for gap in gaps]
        torch.manual_seed(random.Random(prompts[0]).getrandbits(32))
        inputs = self.tokenizer(prompts, return_tensors="pt", padding=True)
        output = self.model.generate(
            **inputs, max_new_tokens=MOST_TOKENS, do_sample=True, temperature=TEMPERATURE, top_k=20
        )
        written = output[:, inputs["input_ids"].shape[1] :]
        texts = self.tokenizer.batch_decode(written, skip_special_tokens=True)
        for gap, text in zip(gaps, texts, strict=True):
            line = text.partition("\n")[0] + " "
            if text.startswith(" ") and (end := SENTENCE_END.search(line)):
                words = [*gap.opening, *line[: end.end()].split(), *gap.rest]
                kept = {name: gap.row[name] for name in ("id", "model", "source")}
                yield kept | {"text": " ".join(words), "label": len(gap.opening)}


def bridged(gaps: Sequence[Gap], folder: Path) -> Iterator[Row]:
    bridger = None
    for start in range(0, len(gaps), BATCH_SIZE):
        if not (target := folder / f"bridged-{start:05}.jsonl").exists():
            bridger = bridger or Bridger()
            write_jsonl(target, list(bridger(gaps[start : start + BATCH_SIZE])))
        yield from read(target, "bridged")
