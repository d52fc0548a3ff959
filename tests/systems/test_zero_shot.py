"""Each score against its paper's formula, written out on plain transformers."""

import gc
import weakref

import pytest
import torch
import transformers
from support import GERMAN, cli, column, essay, labelled, refusal, write, write_texts

from semeval_mgt import MgtError, Runtime, Status, load_system
from semeval_mgt.lm.hub import SMOLLM_PAIR, find_model
from semeval_mgt.lm.models import CausalModels
from semeval_mgt.lm.tokens import load_tokenizer

EXACT = Runtime("cpu", "fp32", cache=False)
FIVE = ["log-likelihood", "log-rank", "entropy", "lrr", "fast-detectgpt"]
TEXTS = [essay(0, 1, 4), essay(1, 2, 9)]
RUSSIAN = "Паром ушёл в полдень, и никто не помахал ему с пристани. Мы долго стояли у воды. " * 3
CHINESE = "渡轮中午开走了，码头上没有人挥手。"


@torch.no_grad()
def by_formula(models, text):
    folders = [find_model(model).folder for model in models]
    ids = torch.tensor(load_tokenizer(folders[0]).backend.encode(text).ids)
    load = transformers.AutoModelForCausalLM.from_pretrained
    logits = [load(folder, dtype=torch.float32)(ids[None]).logits[0] for folder in folders]
    size = min(each.shape[1] for each in logits)
    sampling, scoring = (logits[n][:, :size].double().log_softmax(1) for n in (0, -1))
    actual = scoring[:-1].gather(1, ids[1:, None])[:, 0]
    places = scoring[:-1].argsort(1, descending=True) == ids[1:, None]
    log_rank = (places.nonzero()[:, 1] + 1).log().mean()
    expected = (sampling.exp() * scoring).sum(1)
    variance = (sampling.exp() * scoring**2).sum(1) - expected**2
    return {
        "log-likelihood": actual.mean(),
        "log-rank": -log_rank,
        "entropy": expected[:-1].mean(),
        "lrr": -actual.mean() / log_rank,
        "fast-detectgpt": (actual.sum() - expected[:-1].sum()) / variance[:-1].sum().sqrt(),
        "binoculars": -actual.mean() / expected.mean(),
    }


def assert_formulas(names, models, texts):
    expected = [by_formula(models, text) for text in texts]
    for name in names:
        verdicts = load_system(name, lm=models, threshold=0, runtime=EXACT).judge(texts)
        wanted = [float(each[name]) for each in expected]
        assert [v.score for v in verdicts] == pytest.approx(wanted, rel=1e-4), name


@pytest.mark.parametrize("kind", ["gpt2", "gemma2"])
def test_scores_of_one_model(tiny, kind):
    assert_formulas(FIVE, [tiny(kind)], TEXTS)


@pytest.mark.parametrize("kind", ["llama", "gemma2"])
def test_scores_of_a_pair_whose_output_layers_differ_in_padding(tiny, kind):
    pair = [tiny(kind, padding=200), tiny("gpt2", seed=1)]
    assert_formulas(["fast-detectgpt", "binoculars"], pair, TEXTS)


@pytest.mark.parametrize("name", [*FIVE, "binoculars"])
def test_a_wrong_number_of_models_is_refused(tiny, name):
    with pytest.raises(MgtError, match="of --lm, as in"):
        load_system(name, lm=[tiny("gpt2")] * 3, threshold=0)


def test_systems_that_are_open_together_share_one_model_and_one_pass(tiny, monkeypatch):
    calls, original = [], CausalModels.__call__

    def counted(self, ids):
        calls.extend([weakref.ref(self)] * len(ids))
        return original(self, ids)

    monkeypatch.setattr(CausalModels, "__call__", counted)
    systems = [load_system(name, lm=tiny("gpt2"), threshold=0, runtime=EXACT) for name in FIVE]
    assert len({system.judge(TEXTS)[0].score for system in systems}) == 5
    assert len(calls) == len(TEXTS) and calls[0]() is calls[1]()
    del systems
    gc.collect()
    assert calls[0]() is None


@pytest.mark.parametrize("name", ["perplexity", "lrr"])
def test_a_threshold_serves_only_the_languages_that_it_was_fitted_on(tiny, name):
    rows = labelled(8)[::2] + [{"id": f"de {n}", "text": GERMAN * n} for n in (1, 2)]
    options = ["--system", name, "--lm", tiny("gpt2"), "--subtask", "A-multi", "--max-fpr", 0.5]
    cli(
        "calibrate",
        write("h.jsonl", [{"id": r["id"], "text": r["text"]} for r in rows]),
        *options,
        "-o",
        "m",
    )
    texts = [TEXTS[0], GERMAN, RUSSIAN, CHINESE]
    for system, judged in (
        (load_system("m"), 2),
        (load_system("m", max_fpr=0.4), 2),
        (load_system("m", threshold=1), 4),
    ):
        foreign = [v for v in system.judge(texts) if v.status == Status.UNSUPPORTED_LANGUAGE]
        assert [(v.label, v.score) for v in foreign] == [(0, None)] * (4 - judged)


@pytest.mark.parametrize("system", ["fast-detectgpt", "binoculars"])
def test_another_model_needs_a_calibration_of_its_own(system, tiny):
    lms = ["--lm", tiny("llama"), "--lm", tiny("llama", seed=1)]
    humans = write_texts("h.jsonl", [essay(0, n) for n in range(39)])
    assert "its own calibration" in refusal("predict", humans, "--system", system, *lms)
    cli("calibrate", humans, "--system", system, *lms, "-o", "mine", "--max-fpr", 0.1)
    cli("predict", humans, "--system", "mine", "-o", "p.jsonl")
    assert sum(column("p.jsonl", "label")) == 3


@pytest.mark.downloads
def test_the_papers_threshold_judges_english_alone():
    verdicts = load_system("perplexity").judge([RUSSIAN, CHINESE, "Ask Tom."])
    assert [v.status for v in verdicts] == ["unsupported language"] * 2 + ["judged"]


@pytest.mark.downloads
def test_the_shipped_systems_follow_the_formulas_and_have_thresholds():
    text = (
        "My uncle kept bees behind the petrol station, and every August he paid us in comb for "
        "hauling the supers up the lane. I never liked the taste, though I said I did."
    )
    for names, models in ((FIVE, SMOLLM_PAIR[:1]), (["binoculars"], SMOLLM_PAIR)):
        expected = by_formula(models, text)
        systems = [load_system(name, runtime=EXACT) for name in names]
        for name, system in zip(names, systems, strict=True):
            (verdict,) = system.judge([text])
            assert verdict.score == pytest.approx(float(expected[name]), abs=1e-3), name
            assert verdict.label == 0 and system.rule.max_fpr == 0.02


@pytest.mark.parametrize("name", ["log-rank", "fast-detectgpt"])
def test_a_score_at_its_threshold_gets_the_label_of_fp32(tiny, name):
    def judge(runtime, threshold):
        return load_system(name, lm=[tiny("gpt2")], threshold=threshold, runtime=runtime).judge

    rounded = Runtime("cpu", "bf16", cache=False)
    exact, rough = (judge(runtime, 99)(TEXTS[:1])[0].score for runtime in (EXACT, rounded))
    between = (exact + rough) / 2 * (-1 if name == "log-rank" else 1)
    assert exact != rough
    assert judge(rounded, between)(TEXTS[:1]) == judge(EXACT, between)(TEXTS[:1])
