"""Batches of like length under a token budget, run one per core or split on out-of-memory."""

import ctypes
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

import torch

from semeval_mgt.compute.memory import is_out_of_memory
from semeval_mgt.errors import MgtError

Result = TypeVar("Result")

# On a CPU a batch should stay in the core's cache; a GPU wants it large.
CPU_TOKEN_BUDGET = 1024
GPU_TOKEN_BUDGET = 16_384
# An estimate of the padding that a GPU reads in the time it takes to start another batch.
GPU_SPARE_PADDING = 4096
# Past this, workers wait for the interpreter lock, so each gets more threads instead.
MOST_WORKERS = 4


def padded_length(length: int, device: str) -> int:
    """Few distinct shapes mean few kernels to compile and keep."""
    step = 8 if device == "cpu" and length <= 128 else 16 if device == "cpu" else 32
    return -(-length // step) * step


def plan_batches(lengths: Sequence[int], device: str) -> list[list[int]]:
    """Indices by batch, longest first. On a CPU no text is padded for its neighbours."""
    budget = CPU_TOKEN_BUDGET if device == "cpu" else GPU_TOKEN_BUDGET
    spare_padding = 0 if device == "cpu" else GPU_SPARE_PADDING
    batches: list[list[int]] = []
    open_width = padding = 0
    for index in sorted(range(len(lengths)), key=lambda i: -lengths[i]):
        width = padded_length(lengths[index], device)
        padding += open_width - width
        if not batches or padding > spare_padding or (len(batches[-1]) + 1) * open_width > budget:
            batches.append([])
            open_width, padding = width, 0
        batches[-1].append(index)
    return batches


def pad_right(
    sequences: Sequence[Sequence[int]], device: str, limit: int, pad_id: int = 0
) -> tuple[torch.Tensor, torch.Tensor]:
    """Ids and the mask of real tokens."""
    lengths = torch.tensor([len(ids) for ids in sequences])
    width = min(padded_length(int(lengths.max()), device), limit)
    ids = torch.tensor([[*ids, *[pad_id] * (width - len(ids))] for ids in sequences])
    return ids.to(device), (torch.arange(width) < lengths[:, None]).to(device)


def run_batched(
    compute: Callable[[list[int]], Sequence[Result]], lengths: Sequence[int], device: str
) -> list[Result]:
    """Call `compute` on batches of indices, and return its results in input order."""

    def run(batch: list[int]) -> list[Result]:
        try:
            with torch.inference_mode():
                return list(compute(batch))
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
            if len(batch) == 1:
                raise MgtError(
                    f"{device} has no memory for one text of {lengths[batch[0]]:,} tokens. "
                    "Use a smaller model or --device cpu."
                ) from error
        # Outside the handler, whose traceback keeps the failed batch's tensors alive.
        half = len(batch) // 2
        return run(batch[:half]) + run(batch[half:])

    batches = plan_batches(lengths, device)
    threads = torch.get_num_threads()
    workers = max(count for count in range(1, MOST_WORKERS + 1) if threads % count == 0)
    if device != "cpu" or workers == 1 or len(batches) < workers or not _models_share_threads():
        outputs = [run(batch) for batch in batches]
    else:
        try:
            outputs = list(_pool(workers, threads // workers).map(run, batches))
        finally:
            torch.set_num_threads(threads)
    _return_free_memory()
    by_index = {
        index: result
        for batch, results in zip(batches, outputs, strict=True)
        for index, result in zip(batch, results, strict=True)
    }
    return [by_index[index] for index in range(len(lengths))]


@cache
def _models_share_threads() -> bool:
    """Without this module, transformers mixes up the hidden states of two threads' batches."""
    package = find_spec("transformers")
    origin = Path((package and package.origin) or "")
    return (origin.parent / "utils" / "output_capturing.py").exists()


def _return_free_memory() -> None:
    """glibc keeps what batches of many shapes have freed, which grows to hundreds of megabytes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


@cache
def _pool(workers: int, threads_each: int) -> ThreadPoolExecutor:
    def limit_threads() -> None:
        # torch sets up a new thread on first use, which would undo the limit if it came later.
        torch.get_num_threads()
        torch.set_num_threads(threads_each)
        # Sharp attention makes denormal numbers, which are slow. This affects only this thread.
        torch.set_flush_denormal(True)

    return ThreadPoolExecutor(workers, initializer=limit_threads)
