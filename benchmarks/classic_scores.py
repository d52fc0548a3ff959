"""Time five zero-shot scores together, against one of them and against plain transformers."""

import gc
import json
import random
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np
import torch
import transformers
from torch import Tensor

import semeval_mgt
from semeval_mgt.compute.runtime import configure_own_process
from semeval_mgt.lm.hub import SMOLLM_PAIR, find_model

WINDOW = 512
WARM_UP = ["The ferry left at noon, and nobody waved from the pier that day. " * 4]
Scores = dict[str, list[Any]]


def _of_actual(values: Tensor, ids: Tensor) -> Tensor:
    return values.gather(1, ids[:, None])[:, 0]


def _log_likelihood(logits: Tensor, ids: Tensor) -> Tensor:
    return -torch.nn.functional.cross_entropy(logits, ids)


def _log_rank(logits: Tensor, ids: Tensor) -> Tensor:
    # Counting is far cheaper than MGTBench's sort of the vocabulary, which favours this side.
    return -((logits > _of_actual(logits, ids)[:, None]).sum(1) + 1).log().mean()


def _entropy(logits: Tensor, _ids: Tensor) -> Tensor:
    return (logits.softmax(1) * logits.log_softmax(1)).sum(1).mean()


def _lrr(logits: Tensor, ids: Tensor) -> Tensor:
    return _log_likelihood(logits, ids) / _log_rank(logits, ids)


def _fast_detectgpt(logits: Tensor, ids: Tensor) -> Tensor:
    logs, chances = logits.log_softmax(1), logits.softmax(1)
    mean = (chances * logs).sum(1)
    variance = (chances * logs**2).sum(1) - mean**2
    return (_of_actual(logs, ids) - mean).sum() / variance.sum().sqrt()


PLAIN: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "log-likelihood": _log_likelihood,
    "log-rank": _log_rank,
    "entropy": _entropy,
    "lrr": _lrr,
    "fast-detectgpt": _fast_detectgpt,
}


def plain(lm: str, device: str) -> Callable[[list[str]], Scores]:
    """One fp32 model, and a pass per method and text."""
    folder = find_model(lm).folder
    model: Any = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    tokenizer: Any = transformers.PreTrainedTokenizerFast.from_pretrained(folder)
    model.to(device)

    @torch.inference_mode()
    def score(method: str, text: str) -> float:
        ids = torch.tensor(tokenizer(text).input_ids[:WINDOW], device=device)
        return float(PLAIN[method](model(ids[None]).logits[0, :-1], ids[1:]))

    return lambda texts: {name: list(map(partial(score, name), texts)) for name in PLAIN}


def ours(names: list[str], lm: str, device: str) -> Callable[[list[str]], Scores]:
    runtime = semeval_mgt.Runtime(device, cache=False)
    # No score is near this threshold, so no text is read twice.
    systems = {n: semeval_mgt.load_system(n, lm=[lm], threshold=99, runtime=runtime) for n in names}
    return lambda texts: {n: [v.score for v in each.judge(texts)] for n, each in systems.items()}


def timed(
    load: Callable[[], Callable[[list[str]], Scores]], texts: list[str]
) -> tuple[float, Scores]:
    """Without loading. Each contender is loaded anew, so that none remembers a text."""
    gc.collect()
    score = load()
    score(WARM_UP)
    started = time.perf_counter()
    found = score(texts)
    return time.perf_counter() - started, found


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option("--texts", "count", default=16, show_default=True, help="Texts per round.")
@click.option("--rounds", default=3, show_default=True)
@click.option("--lm", default=SMOLLM_PAIR[0], show_default=True)
@click.option("--device", default="cpu", show_default=True)
def main(file: Path, count: int, rounds: int, lm: str, device: str) -> None:
    """FILE holds English texts as JSON Lines. Each round takes other ones."""
    configure_own_process()
    pool = [json.loads(line)["text"] for line in file.read_bytes().splitlines()]
    random.Random(0).shuffle(pool)
    contenders = {
        "one": partial(ours, ["log-likelihood"], lm, device),
        "five": partial(ours, list(PLAIN), lm, device),
        "plain": partial(plain, lm, device),
    }
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    gaps: dict[str, list[float]] = {name: [] for name in PLAIN}
    for start in range(0, rounds * count, count):
        found = {}
        for name, load in contenders.items():
            taken, found[name] = timed(load, pool[start : start + count])
            seconds[name].append(taken)
        for name in PLAIN:
            pairs = zip(found["five"][name], found["plain"][name], strict=True)
            gaps[name] += [abs(own - theirs) for own, theirs in pairs if own is not None]
    for name, taken_by_round in seconds.items():
        click.echo(f"{name}: {statistics.median(taken_by_round):.2f} s for {count} texts")
    for slower, faster in (("five", "one"), ("plain", "five")):
        ratios = np.divide(seconds[slower], seconds[faster])
        spread = f"{ratios.min():.2f}-{ratios.max():.2f}"
        click.echo(f"{slower} / {faster}: {np.median(ratios):.2f} ({spread})")
    click.echo("Largest differences: " + ", ".join(f"{n} {max(g):.4f}" for n, g in gaps.items()))


if __name__ == "__main__":
    main()
