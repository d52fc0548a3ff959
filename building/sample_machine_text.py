"""Sample extra machine text from small local models, across decoding settings.

Public corpora hold little text that was sampled hot or under a repetition penalty, and a
detector that never saw any takes "surprising" for "human". They also hold no school essays by
weak models, without which it takes a child's subject for a child. A killed run continues.
"""

import random
import re
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

from semeval_mgt import read_rows
from semeval_mgt.files.output import write_jsonl

# None is the detector's own model, whose samples it would know too easily.
GENERATORS = (
    "google/flan-t5-base",
    "HuggingFaceTB/SmolLM2-360M-Instruct",
    "google/flan-t5-base",
    "openai-community/gpt2",
)
DECODING: tuple[dict[str, Any], ...] = (
    {"do_sample": True, "temperature": 1.3, "top_k": 20},
    {"do_sample": False, "repetition_penalty": 2.0},
    {"do_sample": True, "temperature": 1.1, "top_k": 50, "repetition_penalty": 1.2},
    {"do_sample": True, "temperature": 1.3, "top_k": 50},
    {"do_sample": True, "temperature": 0.8, "top_k": 40, "repetition_penalty": 1.5},
    {"do_sample": True, "temperature": 1.0, "top_k": 50, "no_repeat_ngram_size": 3},
    {"do_sample": True, "temperature": 1.5, "top_k": 12, "repetition_penalty": 1.05},
)
ESSAY_GENERATORS = ("google/flan-t5-base", "google/flan-t5-base", "openai-community/gpt2")
ESSAY_DECODING: tuple[dict[str, Any], ...] = (
    {"do_sample": True, "temperature": 0.7, "top_k": 50, "repetition_penalty": 1.2},
    {"do_sample": True, "temperature": 0.9, "top_k": 50, "no_repeat_ngram_size": 4},
    {"do_sample": True, "temperature": 0.8, "top_k": 20},
    {"do_sample": True, "temperature": 1.0, "top_k": 10, "repetition_penalty": 1.1},
)
REQUESTS = (
    "Write an essay that argues for or against this: {}",
    "Write a long article that begins: {}",
    "Explain in your own words, in detail: {}",
    "Give your opinion, with reasons and examples: {}",
)
BATCH_SIZE = 48


def first_sentence(text: str) -> str:
    return re.split(r"(?<=[.?!]) ", " ".join(text.split()[:24]))[0]


def sample_batch(
    number: int, name: str, decoding: dict[str, Any], humans: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    rng = random.Random(number)
    torch.manual_seed(number)
    seq2seq = "t5" in name
    loader: Any = AutoModelForSeq2SeqLM if seq2seq else AutoModelForCausalLM
    model = loader.from_pretrained(name, dtype=torch.bfloat16)
    tokenizer: Any = AutoTokenizer.from_pretrained(name, padding_side="left")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    seeds = rng.sample(humans, BATCH_SIZE)
    prompts = [first_sentence(row["text"]) for row in seeds]
    if seq2seq or tokenizer.chat_template:
        prompts = [rng.choice(REQUESTS).format(prompt) for prompt in prompts]
    if tokenizer.chat_template:
        chats = [[{"role": "user", "content": prompt}] for prompt in prompts]
        prompts = tokenizer.apply_chat_template(chats, tokenize=False, add_generation_prompt=True)
    inputs = tokenizer(prompts, return_tensors="pt", padding=True)
    length = rng.choice((112, 144, 176, 208))
    output = model.generate(
        **inputs,
        max_new_tokens=length,
        min_new_tokens=length * 2 // 3,
        pad_token_id=tokenizer.pad_token_id,
        **decoding,
    )
    written = output if seq2seq else output[:, inputs["input_ids"].shape[1] :]
    texts = tokenizer.batch_decode(written, skip_special_tokens=True)
    return [
        {
            "id": f"sampled-{number}-{index}",
            "text": text.strip(),
            "label": 1,
            "model": name.split("/")[1],
            "source": seed["source"],
            "decoding": decoding,
        }
        for index, (text, seed) in enumerate(zip(texts, seeds, strict=True))
    ]


def sample_machine_text(training_files: list[Path], output: Path) -> None:
    """Prompt each model, under each setting, with first sentences of human training rows."""
    rows = [row for file in training_files for row in read_rows(file, "A-mono")]
    humans = [row.fields for row in rows if row.label == 0 and len(first_sentence(row.text)) > 40]
    pupils = [row for row in humans if row["source"].startswith("asap") and "@" not in row["text"]]
    batches = [
        (names[turn % len(names)], settings[turn % len(settings)], seeds)
        for names, settings, seeds in (
            (GENERATORS, DECODING, humans),
            (ESSAY_GENERATORS, ESSAY_DECODING, pupils),
        )
        for turn in range(len(names) * len(settings))
    ]
    for number, batch in enumerate(batches):
        if not (target := output / f"{number:03}.jsonl").exists():
            write_jsonl(target, sample_batch(number, *batch))
