"""The rows that the shipped subtask C system is trained on: a human opening, then machine text."""

import random
from collections.abc import Iterator
from pathlib import Path

from corpora import Row, all_english, in_text_order, read
from splices import spliced

MOST_ROWS = {
    "llmdetect": 1300,
    "mixset_complete": 420,
    "seqxgpt_ood": 550,
    "seqxgpt_bench": 200,
    "coauthor": 700,
    "roft_pilot": 150,
    "continued": 600,
}
# (human corpus, machine corpus): how many to splice. None's machine texts open with human words.
MOST_SPLICES = {
    ("mono_train", "mono_train"): 1200,
    ("dna_detectllm", "dna_detectllm"): 450,
    ("arxiv_llama31", "arxiv_llama31"): 250,
    ("biscope", "biscope"): 450,
    ("l2r", "l2r"): 450,
    ("detectrl", "detectrl"): 250,
    ("robustatd", "robustatd"): 200,
    ("hc3", "hc3"): 150,
    ("asap", "gpt_exam_essays"): 300,
}
HUMAN_WORDS, MACHINE_WORDS = (15, 150), (50, 190)
FEWEST_SHARED_WORDS = 12

# Their machine parts are short or by base models, which is too often like a human's to train on.
NOT_IN_PARTS = {"coauthor", "seqxgpt_ood", "seqxgpt_bench", "roft_pilot", "fastdetectgpt"}
BASE_MODEL_CORPORA = {"seqxgpt_ood", "seqxgpt_bench", "roft_pilot"}
BASE_MODELS = {"opt-2.7b", "gpt2-xl", "gpt-j-6B", "gpt-neo-2.7B", "gpt-neox-20b", "davinci"}


def is_by_base_model(corpus: str, model: str) -> bool:
    """M4's davinci is an instructed model, and Fast-DetectGPT's is not."""
    return corpus in BASE_MODEL_CORPORA or (corpus == "fastdetectgpt" and model in BASE_MODELS)


def _continued(data: Path) -> Iterator[Row]:
    """Machine texts that open with their human pair's words. The boundary is in mid-sentence."""
    rows = [r for r in read(data / "wide/train.jsonl") if r["corpus"] == "fastdetectgpt"]
    humans = {
        tuple(words[:FEWEST_SHARED_WORDS]): words
        for words in (row["text"].split() for row in rows if row["label"] == 0)
    }
    for row in rows:
        words = row["text"].split()
        if row["label"] and (human := humans.get(tuple(words[:FEWEST_SHARED_WORDS]))):
            pairs = enumerate(zip(words, human, strict=False))
            if shared := next((n for n, (one, other) in pairs if one != other), 0):
                yield row | {"text": " ".join(words), "label": shared}


def _splices(data: Path) -> Iterator[Row]:
    rows = [row for row in in_text_order(all_english(data))[::-1] if "dipper" not in row["model"]]
    for corpora, most in MOST_SPLICES.items():
        humans, machines = (
            [row for row in rows if (row["corpus"], row["label"]) == (corpus, label)]
            for label, corpus in enumerate(corpora)
        )
        yield from spliced(humans, machines[:most])


def _shortened(row: Row) -> Row:
    """Most of a long text is far from its boundary, and teaches little for its cost."""
    rng, words, boundary = random.Random(row["text"]), row["text"].split(" "), row["label"]
    start = max(0, boundary - rng.randint(*HUMAN_WORDS))
    while start and not words[start - 1].endswith((".", "?", "!")):
        start -= 1
    kept = words[start : boundary + rng.randint(*MACHINE_WORDS)]
    return row | {"text": " ".join(kept), "label": boundary - start}


def mixed_rows(data: Path) -> list[Row]:
    files = {file.stem: read(file) for file in data.glob("mixed/*.jsonl")}
    files["continued"] = list(_continued(data))
    return [
        _shortened(row)
        for name, most in MOST_ROWS.items()
        for row in in_text_order(files[name])[:most]
    ] + list(_splices(data))
