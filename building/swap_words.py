"""Copies of texts in which some words are swapped for less likely ones. A killed run continues.

Rewording tools and hot sampling do this to a strong model's text, and a learner with a thesaurus
does it too, so both classes get it.
"""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from corpora import Row
from transformers import AutoModelForMaskedLM, AutoTokenizer

from semeval_mgt.files.output import write_jsonl

MODEL = "FacebookAI/roberta-base"
SHARE_SWAPPED, CANDIDATES, TEMPERATURE = (0.1, 0.5), 8, 1.5
SHORTEST_WORD, MOST_TOKENS = 4, 192
ROWS_PER_FILE = 250


class Swapper:
    def __init__(self) -> None:
        self.model = AutoModelForMaskedLM.from_pretrained(MODEL, dtype=torch.bfloat16)
        self.tokenizer: Any = AutoTokenizer.from_pretrained(MODEL)
        pieces = self.tokenizer.convert_ids_to_tokens([*range(len(self.tokenizer))])
        # The tokenizer writes a leading space as a letter outside ASCII.
        self.starts_word = torch.tensor([not p[0].isascii() or not p.isalpha() for p in pieces])
        self.is_word = self.starts_word & torch.tensor(
            [
                len(p) > SHORTEST_WORD and p[1:].isascii() and p[1:].isalpha() and p[1:].islower()
                for p in pieces
            ]
        )

    @torch.inference_mode()
    def __call__(self, text: str) -> str:
        rng = random.Random(text)
        torch.manual_seed(rng.getrandbits(32))
        ids = torch.tensor(self.tokenizer(text, truncation=True, max_length=MOST_TOKENS).input_ids)
        whole = self.is_word[ids] & self.starts_word[ids.roll(-1)]
        chosen = whole & (torch.rand(len(ids)) < rng.uniform(*SHARE_SWAPPED))
        # The model sees the words that it replaces, so its other guesses mean much the same.
        states = self.model.roberta(ids[None]).last_hidden_state[0, chosen]
        logits = self.model.lm_head(states).float().masked_fill(~self.is_word, -torch.inf)
        best = logits.scatter(1, ids[chosen, None], -torch.inf).topk(CANDIDATES)
        draws = torch.multinomial((best.values / TEMPERATURE).softmax(1), 1)
        ids[chosen] = best.indices.gather(1, draws)[:, 0]
        return str(self.tokenizer.decode(ids, skip_special_tokens=True))


def swap_words(rows: Sequence[Row], output: Path) -> None:
    swapper = None
    for start in range(0, len(rows), ROWS_PER_FILE):
        if not (target := output / f"swapped-{start:05}.jsonl").exists():
            swapper = swapper or Swapper()
            write_jsonl(
                target,
                [
                    {
                        "id": row["id"],
                        "text": swapper(row["text"]),
                        "label": row["label"],
                        "model": "swapped words" if row["label"] else "human",
                        "source": row["source"],
                    }
                    for row in rows[start : start + ROWS_PER_FILE]
                ],
            )
