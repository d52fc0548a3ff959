import re
import textwrap
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from support import AWKWARD, GERMAN, cli, column, essay, labelled, refusal, write, write_texts

import semeval_mgt
from semeval_mgt.lm.hub import SMOLLM_PAIR, find_model
from semeval_mgt.lm.readers import Reader
from semeval_mgt.systems.ensemble.detector import combine_windows
from semeval_mgt.systems.ensemble.features import Window
from semeval_mgt.systems.ensemble.fitting import make_sample
from semeval_mgt.systems.ensemble.windows import MOST_WINDOWS, normalise, split_windows
from semeval_mgt.task.demo import demo_rows


@pytest.fixture(scope="module")
def shipped():
    return semeval_mgt.load_system(runtime=semeval_mgt.Runtime(cache=False))


@pytest.fixture
def small_models(tiny):
    return ["--lm", tiny("llama"), "--lm", tiny("llama", seed=1), "--model", tiny("roberta")]


@pytest.mark.parametrize(
    "text",
    [
        "A well-known, long-lived tree—an oak (so it’s said) stood there. " * 9,
        "渡轮中午开走了，没有人挥手。" * 20,
    ],
)
def test_layout_does_not_reach_the_models(text):
    wrapped = ["\r\n".join(textwrap.wrap(text, width)) for width in range(20, 60)]
    spaced = [
        text.replace(" ", " \t\u00a0"),
        "\u200b".join(text),
        f"\ufeff {text}\n",
        text.replace("’", "'"),
    ]
    assert {normalise(each) for each in wrapped + spaced} == {normalise(text)}


def test_windows_cover_a_text_or_say_that_they_do_not():
    words = [f"w{n}" for n in range(9000)]
    windows, whole = split_windows(" ".join(words[:700]))
    assert whole and " ".join(windows).split() == words[:700]
    windows, whole = split_windows(" ".join(words))
    assert not whole and len(windows) == MOST_WINDOWS and windows[-1].endswith("w8999")


def test_a_machine_half_is_not_averaged_away():
    assert combine_windows(torch.tensor([[-6.0], [-6.0], [5.0], [5.0]])).item() == 4
    assert combine_windows(torch.tensor([[-3.0], [-2.0]])).item() == -2.5


def test_length_carries_no_label_in_training():
    labels = [0] * 9 + [1] + [0] + [1] * 9
    weights = make_sample(
        [Window(n, {}) for n in [50] * 10 + [250] * 10], labels, [""] * 20, 2
    ).weights
    assert np.add.reduceat(weights, [0, 9, 10, 11]) == pytest.approx([5] * 4)


def test_shipped_head_on_the_demo_and_on_a_human_opening(shipped):
    human, machine = (
        [row["text"] for row in demo_rows() if row["label"] == label] for label in (0, 1)
    )
    assert sum(verdict.label for verdict in shipped.judge(human)) <= 1
    assert sum(verdict.label for verdict in shipped.judge(machine)) >= 8
    (mixed,) = shipped.judge([" ".join([human[0], *machine[:4]])])
    assert mixed.label == 1


def test_shipped_head_does_not_judge_what_it_cannot(shipped):
    verdicts = shipped.judge([*AWKWARD, GERMAN * 3])
    statuses = [verdict.status for verdict in verdicts]
    assert statuses[:6] == ["too short"] * 6
    assert statuses[6:] == [
        "unsupported language",
        "too short",
        "partly read",
        "unsupported language",
    ]
    assert all(v.label == 0 and v.score is None for v in verdicts if v.status != "partly read")


def test_no_model_loads_for_a_text_that_is_too_short(monkeypatch):
    monkeypatch.setattr(Reader, "_compute", property(lambda _: pytest.fail("a model was loaded")))
    (verdict,) = semeval_mgt.load_system().judge([AWKWARD[0]])
    assert verdict.status == "too short"


def test_foreign_passages_do_not_reach_the_english_head(shipped):
    english = " ".join(row["text"] for row in demo_rows()[:2])
    (verdict,) = shipped.judge([f"{english} {GERMAN * 8}"])
    assert (verdict.label, verdict.status) == (0, "partly read")


def test_shipped_multilingual_head_judges_other_languages():
    (verdict,) = semeval_mgt.load_system(subtask="A-multi").judge([GERMAN * 2])
    assert verdict.status == "judged" and 0 < verdict.score < 1


def test_max_fpr_uses_the_shipped_calibration():
    strict, lax = (
        semeval_mgt.load_system(max_fpr=rate).rule.threshold("en") for rate in (0.005, 0.1)
    )
    assert strict > lax
    assert "at least 999,999" in refusal("predict", "--text", "a", "--max-fpr", 1e-6)


@pytest.mark.parametrize("subtask", ["A-mono", "A-multi", "B"])
def test_a_new_head_learns_a_users_data(subtask, small_models, tiny):
    extra = ["--multilingual-model", tiny("xlm-roberta")] if subtask == "A-multi" else []
    cli(
        "train",
        write("t.jsonl", labelled(120)),
        "--subtask",
        subtask,
        "--system",
        "ensemble",
        "-o",
        "own",
        *small_models,
        *extra,
    )
    cli("predict", write("new.jsonl", labelled(30, 900)), "--system", "own", "-o", "p.jsonl")
    assert semeval_mgt.score("p.jsonl").metric >= 0.9


def test_essays_get_a_table_and_an_explanation(small_models):
    cli(
        "train",
        write("t.jsonl", labelled(120)),
        "--subtask",
        "A-mono",
        "--system",
        "ensemble",
        "-o",
        "own",
        *small_models,
    )
    Path("class").mkdir()
    for name, text in {
        "[b]ann.txt": essay(1, 900, 14),
        "bo.md": "Too short.",
        "cy.pdf": "",
    }.items():
        Path("class", name).write_text(text)
    result = cli("predict", "class", "--system", "own", "--explain")
    rows = [line.split()[:4] for line in result.stdout.splitlines()]
    assert ["bo.md", "too", "short", "to"] in rows and ["[b]ann.txt", "machine"] in [
        r[:2] for r in rows
    ]
    assert "Among 1 honest text, expect up to 0.02 false flags" in result.stdout
    assert len(re.findall(r"^\[[a-z ,]+, [<>\d.]+%\] The", result.stdout, re.MULTILINE)) == 2
    assert "Skipped class/cy.pdf" in result.stderr
    assert not Path("submissions").exists()


@pytest.mark.parametrize("system", ["fast-detectgpt", "binoculars"])
def test_zero_shot_systems_need_a_calibration_for_another_model(system, tiny):
    lms = ["--lm", tiny("llama")] + ["--lm", tiny("llama", seed=1)] * (system == "binoculars")
    humans = write_texts("h.jsonl", [essay(0, n) for n in range(39)])
    assert "its own calibration" in refusal("predict", humans, "--system", system, *lms)
    calibrate = ["calibrate", humans, "--system", system, *lms, "-o", "mine", "--max-fpr"]
    assert "at least 99" in refusal(*calibrate, 0.01)
    cli(*calibrate, 0.1)
    cli("predict", humans, "--system", "mine", "-o", "p.jsonl")
    assert sum(column("p.jsonl", "label")) == 3


@pytest.mark.parametrize("system", ["fast-detectgpt", "binoculars"])
def test_shipped_zero_shot_systems_flag_greedy_text_and_not_a_human_one(system):
    generate = transformers.pipeline("text-generation", str(find_model(SMOLLM_PAIR[1]).folder))
    greedy = generate("Exercise is good because", max_new_tokens=96, do_sample=False)
    texts = [demo_rows()[0]["text"], greedy[0]["generated_text"], GERMAN]
    verdicts = semeval_mgt.load_system(system).judge(texts)
    assert [verdict.label for verdict in verdicts] == [0, 1, 0]
    assert verdicts[2].status == "unsupported language"
