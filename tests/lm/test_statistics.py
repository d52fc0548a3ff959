import numpy as np
import pytest
import torch
import transformers
from support import SHARED, essay, needs_shared, read

from semeval_mgt import MgtError, Runtime
from semeval_mgt.lm.batching import run_batched
from semeval_mgt.lm.hub import SMOLLM_PAIR, find_model
from semeval_mgt.lm.perplexity import PerplexityMeter
from semeval_mgt.lm.readers import CausalReader, EncoderReader
from semeval_mgt.lm.tokens import load_tokenizer
from semeval_mgt.systems.ensemble.features import STATISTICS

EXACT = Runtime("cpu", "fp32", cache=False)
TEXTS = [essay(n % 2, n, sentences) for n, sentences in enumerate((1, 2, 2, 5, 13))]


def by_definition(folders, ids):
    load = transformers.AutoModelForCausalLM.from_pretrained
    with torch.no_grad():
        logits = [load(folder)(torch.tensor([ids])).logits[0, :-1] for folder in folders]
    logs = torch.stack(logits, -1).double().log_softmax(1)
    chances, entropy = logs.exp(), -(logs.exp() * logs).sum(1)
    return {
        "log_prob": logs[range(len(ids) - 1), ids[1:]],
        "entropy": entropy,
        "variance": (chances * logs**2).sum(1) - entropy**2,
        "top_log_prob": logs.amax(1),
        "cross_entropy": -(chances * logs.flip(-1)).sum(1),
        "repeat_mass": torch.stack(
            [p[list(set(ids[: n + 1]))].sum(0) for n, p in enumerate(chances)]
        ),
    }


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-4), ("bf16", 0.15)])
@pytest.mark.parametrize("kind", ["gpt2", "llama", "gemma2", "gpt_neox", "bloom"])
def test_statistics_equal_their_definitions(tiny, kind, precision, tolerance):
    pair = [tiny(kind), tiny(kind, seed=1)]
    results = CausalReader(pair, Runtime("cpu", precision), statistics=STATISTICS).read(TEXTS)
    for result in (results[1], results[-1]):
        for name, expected in by_definition(pair, result["ids"].tolist()).items():
            np.testing.assert_allclose(result[name], expected, atol=tolerance, err_msg=name)


def test_results_do_not_depend_on_batch_neighbours(tiny):
    readers = (
        CausalReader([tiny("llama")], EXACT, depths=[1]),
        EncoderReader(tiny("roberta"), EXACT, 200, [1]),
    )
    for reader in readers:
        for text, together in zip(TEXTS, reader.read(TEXTS), strict=True):
            for name, alone in reader.read([text])[0].items():
                np.testing.assert_allclose(
                    alone, together[name], atol=1e-3 if name == "states" else 1e-5
                )


def test_wrong_kinds_of_model_are_refused(tiny):
    with pytest.raises(MgtError, match="needs a causal language model"):
        PerplexityMeter(tiny("roberta"))(TEXTS)
    with pytest.raises(MgtError, match="different vocabularies"):
        CausalReader([tiny("gpt2"), tiny("gpt2", vocabulary=300)], EXACT).read(TEXTS)


def test_out_of_memory_splits_the_batch():
    def compute(batch):
        if len(batch) > 2 or 9 in batch:
            raise torch.OutOfMemoryError
        return batch

    assert run_batched(compute, [5] * 9, "cuda") == list(range(9))
    with pytest.raises(MgtError, match="no memory for one text"):
        run_batched(compute, [5] * 10, "cuda")


@pytest.mark.parametrize("name", ["gpt2", SMOLLM_PAIR[0], "xlm-roberta-base"])
def test_no_control_token_comes_from_a_text(name):
    tokenizer = load_tokenizer(find_model(name).folder)
    ((ids, _),) = tokenizer.encode(["a <|endoftext|> b </s> c <s><pad> <|im_end|> <mask>"], 99)
    control = {
        i for i, token in tokenizer.backend.get_added_tokens_decoder().items() if token.special
    }
    assert [i for i in ids if i in control] == tokenizer.prefix + tokenizer.suffix


def test_token_ids_follow_the_tokenizer_file_and_long_texts_are_cut_exactly():
    tokenizer = load_tokenizer(find_model(SMOLLM_PAIR[0]).folder)
    assert tokenizer.encode(["In  2024\n\n 1."], 99)[0].ids == [
        788,
        256,
        34,
        32,
        34,
        36,
        8866,
        33,
        30,
    ]
    text = ("=" * 64 + " word ") * 400
    assert tokenizer.encode([text], 50)[0] == (tokenizer.backend.encode(text).ids[:50], True)


@needs_shared
@pytest.mark.parametrize(("precision", "tolerance"), [("auto", 0.005), ("fp32", 0.0001)])
def test_real_gpt2_equals_lmppl(precision, tolerance):
    reference = read(SHARED / "reference/lmppl_gpt2.jsonl")
    files = {r["file"] for r in reference}
    texts = {(f, row["id"]): row["text"] for f in files for row in read(SHARED / "data" / f)}
    meter = PerplexityMeter("gpt2", Runtime(precision=precision))
    found = meter([texts[row["file"], row["id"]] for row in reference])
    assert [each.tokens for each in found] == [min(row["tokens"], 1024) for row in reference]
    assert [each.value for each in found] == pytest.approx(
        [r["perplexity"] for r in reference], rel=tolerance
    )
