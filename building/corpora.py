"""Which rows the shipped systems are trained and calibrated on. No evaluation file is read."""

import hashlib
import json
import random
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from semeval_mgt.systems.ensemble.windows import WINDOW_BYTES, cut_near

Row = dict[str, Any]

# How many (human, machine) rows a corpus gives, where that is not all of them. These corpora are
# large and uniform, or hold one class, so more of them would teach little for its cost.
MOST_ROWS = {
    "alpaca_eval": (0, 2800),
    "gpt2_decoding": (900, 1100),
    "gpt_exam_essays": (0, 1000),
    "slop_2025": (0, 1300),
    "tocsin_base": (99, 2400),
    "uchendu_news": (0, 450),
    "maide_up": (1500, 1500),
    "cred_zh": (800, 800),
    "hc3_zh": (600, 600),
    "agt2025_zh": (500, 500),
    "katfish": (310, 400),
    # Polished text is another question, so only its human originals are used.
    "multilingual_polished": (900, 0),
}
# The same for the rows that are used again with some words swapped. No machine's stories are among
# them, since those would be too like a human's ornate prose.
SWAPPED_ROWS = {
    "alpaca_eval": (0, 200),
    "asap": (300, 0),
    "biscope": (400, 0),
    "clear_readers": (150, 0),
    "detectrl": (200, 0),
    "gpt_exam_essays": (0, 800),
    "hc3": (100, 200),
    "mono_train": (250, 400),
    "robustatd": (200, 0),
}
SHORTEST_TO_SWAP = 500
# The networks never see these. Their human rows set the thresholds.
CALIBRATION = {
    *("uppsala_essays", "moses", "agt2025", "hanna", "raid_sample"),
    *("multilingual_polished", "airabic", "nlpcc2026_zh"),
    # Its humans wrote old books and its machines modern answers, which would teach the wrong thing.
    "arabic_detector_custom",
}
# A text gives one window. These give two: reworded text is scarce, and so are news and
# encyclopedias in other languages.
READ_TWICE = {"hart_humanised", "multi_train", "iu_wiki", "m4_id_llama2"}
# Here only humans give two: a machine's reworded story is much like a polished human one, and
# pupils' arguments are scarce.
HUMANS_READ_TWICE = {
    *("creative", "writing", "writing_prompt", "classic_fiction", "speeches"),
    *("asap_set1", "asap_set2", "asap_set8"),
}
# Sources that are one genre, by how their names start. The first match counts.
GENRES = {
    "essays": ("asap_fce", "essays", "asap_set1", "asap_set2", "asap_set8"),
    "school answers": ("asap_set",),
    "stories": ("creative", "writing", "stories", "books", "gutenberg_lit"),
    "news": ("xsum", "news", "cnn"),
    "abstracts": ("arxiv",),
    "encyclopedias": ("wikipedia", "simple_wiki", "squad", "wiki_csai"),
}
# English rows for the other languages' networks: of any kind, and articles.
ENGLISH_ROWS, ENGLISH_ARTICLES = 4000, 6500
ARTICLES = {"wikipedia", "wiki_csai", "xsum", "squad", "NewsArticle", "pubmed", "arxiv"}
WITH_PAIRED_ARTICLES = {"mono_train", "hc3", "detectrl", "l2r", "fastdetectgpt", "biscope"}
# ASAP hides names behind tags, which would give its class away.
_TAG = re.compile(r"@([A-Z]+)\d*")
_FOR_TAG = {
    "PERSON": ("Maria", "Daniel", "Mrs. Lee", "Sam"),
    "DR": ("Dr. Brown", "Dr. Patel"),
    "LOCATION": ("America", "Texas", "Europe"),
    "CITY": ("Boston", "Chicago"),
    "STATE": ("Ohio", "Florida"),
    "ORGANIZATION": ("the school", "the university"),
    "NUM": ("two", "10", "five", "30"),
    "PERCENT": ("40%", "75%"),
    "MONEY": ("$20", "$100"),
    "DATE": ("summer", "2008", "Monday"),
    "TIME": ("night", "8:00"),
    "MONTH": ("may",),
}


def in_text_order(rows: Iterable[Row]) -> list[Row]:
    """A shuffle that depends on the texts alone."""
    return sorted(rows, key=lambda row: hashlib.sha256(json.dumps(row["text"]).encode()).digest())


def read(file: Path, corpus: str = "") -> list[Row]:
    """Rows named by file and corpus. Only `wide/train` holds several corpora."""
    rows = [json.loads(line) for line in file.read_bytes().splitlines()]
    for row in rows:
        row["corpus"] = corpus or (row["corpus"] if file.stem == "train" else file.stem)
        row["id"] = f"{file.stem}-{row['id']}"
        # Textbook dialogues are plain enough to be flagged, unless the networks have met some.
        if row["source"] == "dialogsum":
            row["corpus"] = "dialogsum"
        if row["corpus"] == "asap":
            row["text"] = _without_tags(row["text"])
    return rows


def _without_tags(text: str) -> str:
    rng = random.Random(text)
    return _TAG.sub(lambda tag: rng.choice(_FOR_TAG.get(tag[1], ("",))), text)


def _first(rows: list[Row], most: dict[str, tuple[int, int]], otherwise: int) -> list[Row]:
    kept, counts = [], dict[tuple[str, int], int]()
    for row in rows:
        corpus, label = key = row["corpus"], row["label"]
        counts[key] = counts.get(key, 0) + 1
        if counts[key] <= most.get(corpus, (otherwise, otherwise))[label]:
            kept.append(row)
    return kept


def _split(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    chosen = _first(in_text_order(rows), MOST_ROWS, len(rows))
    training = [row for row in chosen if row["corpus"] not in CALIBRATION]
    scarce = [
        row
        for row in training
        if (
            row["label"] == 0 if row["source"] in HUMANS_READ_TWICE else row["corpus"] in READ_TWICE
        )
    ]
    return (
        training + [_second_half(r) for r in scarce if len(r["text"].encode()) > WINDOW_BYTES],
        [row for row in chosen if row["corpus"] in CALIBRATION and row["label"] == 0],
    )


def all_english(data: Path) -> list[Row]:
    files = [data / "task/mono_train.jsonl", data / "wide/train.jsonl", *data.glob("pool/*.jsonl")]
    return [row for file in sorted(files) for row in read(file)]


def rows_to_swap(data: Path) -> list[Row]:
    """From the far end of the order, which training leaves out of the corpora that it caps."""
    rows = [row for row in in_text_order(all_english(data)) if len(row["text"]) > SHORTEST_TO_SWAP]
    return in_text_order(_first(rows[::-1], SWAPPED_ROWS, 0))


def english(data: Path, sampled: Path) -> tuple[list[Row], list[Row]]:
    """The training rows and the calibration rows."""
    made = [row for file in sorted(sampled.glob("*.jsonl")) for row in read(file, "sampled")]
    training, calibration = _split(all_english(data) + made)
    learners = [r for r in calibration if r["corpus"] == "uppsala_essays"]
    return training, calibration + list(map(_excerpt, learners))


def with_genre(row: Row) -> Row:
    """Training keeps a genre from deciding the class. Known text has none: there it should."""
    genres = (genre for genre, starts in GENRES.items() if row["source"].startswith(starts))
    return row | {"source": "" if row["corpus"] == "famous_human" else next(genres, row["source"])}


def _excerpt(row: Row) -> Row:
    """The learners' essays are all long, and learners write short ones too."""
    rng = random.Random(row["text"])
    sentences = re.split(r"(?<=[.!?])\s+", row["text"])
    words = " ".join(sentences[rng.randrange(len(sentences) // 2 + 1) :]).split()
    return row | {"id": f"{row['id']}-excerpt", "text": " ".join(words[: rng.randint(40, 199)])}


def other_languages(data: Path) -> tuple[list[Row], list[Row]]:
    """The same for languages other than English."""
    files = [data / "task/multi_train.jsonl", data / "wide/multilingual_polished.jsonl"]
    rows = [row for file in [*files, *sorted(data.glob("languages/*.jsonl"))] for row in read(file)]
    # ImBD's Portuguese "human" rows hold translated conversations with a chatbot.
    training, calibration = _split([row for row in rows if row["lang"] not in ("en", "pt")])
    return [row | {"source": f"{row['lang']} {row['source']}"} for row in training], calibration


def english_for_other_languages(data: Path) -> list[Row]:
    """The encoder's states are alike across languages, and English has more genres."""
    rows = _split(all_english(data))[0]
    articles = [row for row in rows[ENGLISH_ROWS:] if row["source"] in ARTICLES]
    paired = [row for row in articles if row["corpus"] in WITH_PAIRED_ARTICLES]
    return list(map(with_genre, rows[:ENGLISH_ROWS] + paired[:ENGLISH_ARTICLES]))


def _second_half(row: Row) -> Row:
    text = row["text"]
    start = cut_near(text, len(text) // 2, len(text) // 10)
    return row | {"id": f"{row['id']}-second-half", "text": text[start:]}
