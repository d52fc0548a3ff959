import numpy as np
import pytest
import torch
import transformers
from support import SHARED, essay, needs_shared, read

from semeval_mgt import MgtError, Runtime
from semeval_mgt.lm import batching, layers
from semeval_mgt.lm.batching import plan_batches, run_batched
from semeval_mgt.lm.hub import SMOLLM_PAIR, find_model
from semeval_mgt.lm.output_layers import FREQUENT_TOKENS_IF_SHORT, Int8TailHead
from semeval_mgt.lm.perplexity import PerplexityMeter
from semeval_mgt.lm.readers import CausalReader, EncoderReader
from semeval_mgt.lm.statistics import token_statistics
from semeval_mgt.lm.tokens import load_tokenizer
from semeval_mgt.task.demo import demo_rows

STATISTICS = ("log_prob", "entropy", "variance", "top_log_prob", "cross_entropy", "repeat_mass")
EXACT = Runtime("cpu", "fp32", cache=False)
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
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
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
def test_statistics_equal_their_definitions(tiny, device, kind, precision, tolerance):
    pair = [tiny(kind), tiny(kind, seed=1)]
    results = CausalReader(pair, Runtime(device, precision), statistics=STATISTICS).read(TEXTS)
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


def test_only_a_gpu_pads_a_text_for_its_neighbours():
    lengths = [100, 500, 97, 400]
    assert plan_batches(lengths, "cpu") == [[1], [3], [0, 2]]
    assert plan_batches(lengths, "cuda") == [[1, 3, 0, 2]]
    assert list(map(len, plan_batches([1024] * 20 + [10] * 30, "cuda"))) == [16, 8, 26]


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-4), ("bf16", 0.15)])
def test_a_gpus_layers_and_batches_give_the_same_statistics_on_a_cpu(
    tiny, precision, tolerance, monkeypatch
):
    monkeypatch.setattr(layers, "uses_onednn", lambda _runtime: False)
    monkeypatch.setattr(batching, "plan_batches", lambda lengths, _: plan_batches(lengths, "cuda"))
    reader = CausalReader([tiny("gpt2")], Runtime("cpu", precision), statistics=STATISTICS)
    for result in reader.read(TEXTS):
        for name, expected in by_definition([tiny("gpt2")], result["ids"].tolist()).items():
            np.testing.assert_allclose(result[name], expected, atol=tolerance, err_msg=name)


@pytest.mark.parametrize("tokens", [50, 150])
def test_rare_tokens_in_int8_keep_the_log_probabilities(tokens):
    torch.manual_seed(0)
    layer = torch.nn.Linear(256, FREQUENT_TOKENS_IF_SHORT + 3000, bias=False).requires_grad_(False)
    ids = torch.randint(layer.out_features, (2, tokens))
    # Half the positions are sure of the next token, and one column is huge, as in GPT-2.
    hidden = torch.randn(2, tokens, 256) + layer.weight[ids.roll(-1, 1)] * 40 * (ids % 2)[..., None]
    layer.weight[:, 7] /= 100
    hidden[..., 7] *= 100
    logits = Int8TailHead(layer, Runtime("cpu", "bf16"))(hidden, ids, False)
    found = token_statistics([logits], ids, ["log_prob"])["log_prob"]
    expected = layer(hidden).log_softmax(-1).gather(2, ids.roll(-1, 1)[..., None])
    np.testing.assert_allclose(found, expected, atol=0.01)


@needs_gpu
def test_a_gpu_that_really_runs_out_of_memory_gives_the_same_results(tiny):
    reader = CausalReader([tiny("llama")], Runtime("cuda", "fp32", cache=False), 256, STATISTICS)
    texts = [essay(0, n, 20) for n in range(64)]
    expected = reader.read(texts)
    torch.cuda.empty_cache()
    failures = torch.cuda.memory_stats()["num_ooms"]
    room = torch.cuda.memory_reserved() + 30 * 2**20
    torch.cuda.set_per_process_memory_fraction(room / torch.cuda.mem_get_info()[1])
    try:
        found = reader.read(texts)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert torch.cuda.memory_stats()["num_ooms"] > failures
    for one, other in zip(found, expected, strict=True):
        np.testing.assert_allclose(one["log_prob"], other["log_prob"], atol=1e-4)


def test_out_of_memory_splits_the_batch():
    def compute(batch):
        if len(batch) > 2 or 9 in batch:
            raise torch.OutOfMemoryError
        return batch

    assert run_batched(compute, [5] * 9, "cuda") == list(range(9))
    with pytest.raises(MgtError, match="no memory for one text"):
        run_batched(compute, [5] * 10, "cuda")


@pytest.mark.downloads
@pytest.mark.parametrize("name", ["gpt2", SMOLLM_PAIR[0], "xlm-roberta-base"])
def test_no_control_token_comes_from_a_text(name):
    tokenizer = load_tokenizer(find_model(name).folder)
    ((ids, _),) = tokenizer.encode(["a <|endoftext|> b </s> c <s><pad> <|im_end|> <mask>"], 99)
    control = {
        i for i, token in tokenizer.backend.get_added_tokens_decoder().items() if token.special
    }
    assert [i for i in ids if i in control] == tokenizer.prefix + tokenizer.suffix


@pytest.mark.downloads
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
@pytest.mark.downloads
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


@pytest.mark.downloads
def test_short_texts_keep_their_perplexity_on_the_fast_path():
    texts = [row["text"][:size] for row in demo_rows() for size in (120, 280, 450)]
    found, exact = (
        [each.value for each in PerplexityMeter("gpt2", Runtime(precision=name))(texts)]
        for name in ("auto", "fp32")
    )
    assert found == pytest.approx(exact, rel=0.005)


def test_a_device_is_named_in_any_case_and_must_be_one_that_computes():
    assert Runtime("CPU").resolved().device == "cpu"
    with pytest.raises(MgtError, match="Unknown device 'meta'"):
        Runtime("meta").resolved()
