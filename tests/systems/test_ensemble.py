from pathlib import Path

import numpy as np
import pytest
from support import AWKWARD, GERMAN, cli, column, essay, labelled, read, refusal, write

import semeval_mgt
from semeval_mgt.lm.readers import Reader
from semeval_mgt.systems.ensemble import documents, search
from semeval_mgt.systems.ensemble.features import Features
from semeval_mgt.systems.ensemble.fit_network import genre_handicaps, make_sample
from semeval_mgt.systems.ensemble.fit_tagger import Splicer, Tagged
from semeval_mgt.systems.ensemble.reader import EncoderWindowReader, states_at
from semeval_mgt.systems.ensemble.stretches import likeliest_changes
from semeval_mgt.systems.ensemble.tagger import change_point
from semeval_mgt.systems.ensemble.training import calibrated_rule
from semeval_mgt.systems.ensemble.windows import split_windows
from semeval_mgt.systems.passages import strongest_passage
from semeval_mgt.task.subtasks import A_MONO
from semeval_mgt.text.prose import prose_of
from semeval_mgt.workflows.training_data import read_training_data

GERMAN_WORDS = (
    ["Hund", "Garten", "Onkel", "Fluss", "Nachbar", "Zaun"],
    ["Rahmen", "Ansatz", "Einblick", "Wandel", "Mehrwert", "Prozess"],
)


def german(label, seed):
    picks = np.random.default_rng([label, seed]).choice(GERMAN_WORDS[label], (8, 3))
    return " ".join(f"Der {a} ist nicht wie der {b} und auch kein {c}." for a, b, c in picks)


def train(rows, subtask, tiny, folder, **options):
    file = write(folder / "t.jsonl", rows)
    return semeval_mgt.train(
        file,
        subtask=subtask,
        system="ensemble",
        output=folder / "own",
        lm=[tiny("llama")],
        runtime=semeval_mgt.Runtime(cache=False),
        **options,
    )


@pytest.fixture(scope="module")
def own(tiny, tmp_path_factory):
    return train(labelled(180), "A-mono", tiny, tmp_path_factory.mktemp("own"))


def test_windows_cover_a_text_and_end_with_sentences():
    text = " ".join(f"Sentence number {n} is here." for n in range(3000))
    windows = split_windows(prose_of(text))
    assert ". ".join(window.text for window in windows) + "." == text


def test_length_carries_no_label_in_training():
    labels = [0] * 8 + [1] * 2 + [0] * 2 + [1] * 8
    windows = [Features(np.zeros((n, 4, 1)), np.zeros((n, 1))) for n in [12] * 10 + [60] * 10]
    weights = make_sample(windows, labels, [""] * 20, [""] * 20, 2).weights
    assert np.add.reduceat(weights, [0, 8, 10, 12]) == pytest.approx([5] * 4)


def test_a_genre_of_one_class_is_told_to_the_network_so_that_it_need_not_learn_the_subject():
    labels = np.array([1] * 90 + [0, 1] * 45 + [0] * 90)
    genres = ["adverts"] * 90 + ["news"] * 90 + [""] * 90
    handicaps = genre_handicaps(labels, np.ones(270), genres, 2)
    for_machine = handicaps[::90, 1] - handicaps[::90, 0]
    assert for_machine == pytest.approx([2 * np.log(120 / 30), 0, 0])


def test_one_odd_token_neither_starts_the_machine_nor_a_passage():
    log_odds = np.array([-4.0] * 60 + [4.0] * 40)
    log_odds[10] = 9
    assert change_point(log_odds) == 60
    assert likeliest_changes(np.array([-30, 10, -30, 40, 40, -30.0]), [12.0] * 5) == [3, 5]


def test_a_new_head_learns_a_users_data(own):
    rows = labelled(40, 900)
    verdicts = own.judge([row["text"] for row in rows])
    assert sum(v.label == row["label"] for v, row in zip(verdicts, rows, strict=True)) >= 37


def test_training_is_repeatable_and_holds_a_source_out(own, tiny, tmp_path, caplog):
    caplog.set_level("INFO", "semeval_mgt")
    assert train(labelled(180), "A-mono", tiny, tmp_path).weights_hash == own.weights_hash
    assert "Holding out wikihow to calibrate on" in caplog.text


def test_a_score_does_not_depend_on_its_neighbours(own):
    texts = [essay(n % 2, 700 + n, 4 + 3 * n) for n in range(6)]
    together = [verdict.score for verdict in own.judge(texts)]
    assert [own.judge([text])[0].score for text in texts] == pytest.approx(together, abs=1e-4)


def test_a_machine_paragraph_is_marked_to_its_edges(own):
    # A window each, since a random model's states say more of the context than of their token.
    before, inside, after = essay(0, 801, 19), essay(1, 802, 17), essay(0, 803, 19)
    (verdict,) = own.judge([text := f"{before}\n\n{inside}\n\n{after}"])
    assert [text[start:end] for start, end in verdict.spans] == [inside]
    assert verdict.is_mixed
    assert verdict.machine_share == pytest.approx(len(inside) / len(text), abs=0.01)
    passages = semeval_mgt.explain(own, text)
    assert "".join(passage.text for passage in passages) == text
    assert [passage.verdict.label for passage in passages] == [0, 1, 0]


def test_a_passage_is_found_in_a_text_that_is_human_on_the_whole(own):
    before, inside, after = essay(0, 821, 57), essay(1, 822, 17), essay(0, 823, 57)
    (score,) = own.detector.score([text := f"{before}\n\n{inside}\n\n{after}"])
    (honest,) = own.detector.score([f"{before}\n\n{after}"])
    start, end, strength = score.passages[0]
    assert text[start:end] == inside and strength > strongest_passage(honest) + 3


def test_a_passage_needs_more_in_a_longer_text(own, monkeypatch):
    text = f"{essay(0, 821, 57)}\n\n{essay(1, 822, 17)}\n\n{essay(0, 823, 57)}"
    (charged,) = own.detector.score([text])
    monkeypatch.setattr(search, "COST_OF_LENGTH", 0.0)
    (free,) = own.detector.score([text])
    cost = strongest_passage(free) - strongest_passage(charged)
    assert cost > 0.5 and cost == pytest.approx(np.log(charged.length / 400), abs=1e-3)


def test_a_long_text_is_read_to_its_end_or_says_where_it_stopped(own, monkeypatch):
    text = f"{essay(0, 810, 400)}\n\n{essay(1, 811, 45)}"
    (whole,) = own.judge([text])
    assert whole.status == "judged" and whole.spans[-1][1] > 0.98 * len(text)
    monkeypatch.setattr(documents, "MOST_CHARACTERS", 5000)
    (cut,) = own.judge([text])
    assert (cut.status, cut.notes) == (
        "partly read",
        ("Only the first 5,000 characters were read.",),
    )


def test_what_cannot_be_judged_gets_no_score_and_loads_no_model(own, monkeypatch):
    monkeypatch.setattr(Reader, "_compute", property(lambda _: pytest.fail("a model was loaded")))
    names = "\n".join(f"Item {n}" for n in range(50))
    verdicts = own.judge([*AWKWARD[:6], GERMAN, names])
    assert [v.status for v in verdicts] == [*["too short"] * 6, "unsupported language", "not prose"]
    assert {(v.label, v.score) for v in verdicts} == {(0, None)}


def test_foreign_passages_do_not_reach_the_english_head(own):
    (verdict,) = own.judge([" ".join([essay(0, 5, 40), *(german(1, n) for n in range(4))])])
    assert (verdict.label, verdict.status) == (0, "partly read")
    assert "not in English" in verdict.notes[0]


def test_a_data_files_scores_are_cached(own, monkeypatch):
    predict = ["predict", write("new.jsonl", labelled(6, 900)), "--system", own.folder.parent]
    cli(*predict, "--scores", "first.jsonl", "-o", "p.jsonl")
    monkeypatch.setattr(Reader, "read", lambda *_: pytest.fail("a text was read again"))
    cli(*predict, "--scores", "second.jsonl", "-o", "p.jsonl")
    assert read("first.jsonl") == read("second.jsonl")


def test_calibrate_sets_thresholds_by_length(own):
    humans = write("h.jsonl", [{"id": n, "text": essay(0, 500 + n, 14)} for n in range(39)])
    mine = semeval_mgt.calibrate(humans, system=own.folder.parent, max_fpr=0.1, output="mine")
    assert {"en 20", "en 50", "en 100", "en 100 passages"} <= mine.rule.thresholds.keys()
    verdicts = mine.judge(column(humans, "text"))
    assert sum(v.label for v in verdicts) == sum(bool(v.spans) for v in verdicts) == 2


def test_the_threshold_can_be_the_most_accurate_on_dev(tiny, tmp_path):
    dev = write("dev.jsonl", labelled(40, 900))
    system = train(labelled(60), "A-mono", tiny, tmp_path, dev=dev, threshold_by="accuracy")
    assert system.rule.max_fpr is None and len(system.rule.thresholds) == 1
    assert [v.label for v in system.judge(column(dev, "text"))] == column(dev, "label")
    flags = ["--system", "ensemble", "--lm", tiny("llama"), "--threshold-by", "accuracy"]
    assert "needs --dev" in refusal("train", dev, "--subtask", "A-mono", "-o", "x", *flags)


def test_each_language_goes_to_its_own_head(tiny, tmp_path):
    foreign = [{"id": 500 + n, "text": german(n % 2, n), "label": n % 2} for n in range(90)]
    rows = labelled(60) + foreign
    system = train(rows, "A-multi", tiny, tmp_path, multilingual_model=tiny("xlm-roberta"))
    new = [write_text(n % 2, 900 + n) for write_text in (essay, german) for n in range(20)]
    assert system.detector.heads.keys() == {"en", "other"}
    assert sum(v.label == n % 2 for n, v in enumerate(system.judge(new))) >= 36


def test_each_encoder_has_networks_of_its_own(tiny, tmp_path):
    encoders = [tiny("xlm-roberta"), tiny("roberta", seed=1, vocabulary=270)]
    rows = [{"id": n, "text": german(n % 2, n), "label": n % 2} for n in range(90)]
    system = train(rows, "A-multi", tiny, tmp_path, multilingual_model=encoders)
    verdicts = system.judge(new := [german(n % 2, 900 + n) for n in range(20)])
    assert sum(v.label == n % 2 for n, v in enumerate(verdicts)) >= 18
    assert semeval_mgt.load_system(tmp_path / "own").judge(new) == verdicts

    head, runtime = system.detector.heads["other"], system.detector.runtime
    states = system.detector.reader("other").windows(new[:1])[0]["states"]
    first = EncoderWindowReader(encoders[:1], runtime).windows(new[:1])[0]["states"]
    window = Features(np.zeros((len(states), 4, 7)), states)
    second_erased = window._replace(states=np.concatenate([first, first * 0], 1))
    is_same = (head.describe(window) == head.describe(second_erased)).flatten(1).all(1)
    assert is_same.tolist() == [True, False, True, False]


def test_states_move_to_the_blocks_of_another_tokenizer():
    states, starts = np.array([[100], [120], [-30], [7], [9]], np.int8), np.arange(1, 50, 10)
    moved = states_at(np.array([0, 21, 25, 33]), states, starts)
    assert moved.tolist() == [[110], [-30], [-30], [8]]


def test_subtask_b_learns_three_classes(tiny, tmp_path):
    def text(label, seed):
        return essay(label % 2, seed).replace("were", "were not" if label == 2 else "were")

    rows = [{"id": n, "text": text(n % 3, n), "label": n % 3} for n in range(120)]
    verdicts = train(rows, "B", tiny, tmp_path).judge([text(n % 3, 900 + n) for n in range(30)])
    assert sum(verdict.label == n % 3 for n, verdict in enumerate(verdicts)) >= 27


def test_subtask_c_counts_the_words_of_the_text_as_it_was_given(tiny, tmp_path):
    def row(n, gap=" "):
        opening = essay(0, n, 3 + n % 7).replace(" ", gap)
        return {"id": str(n), "text": f"{opening} {essay(1, n)}", "label": opening.count(" ") + 1}

    train(list(map(row, range(120))), "C", tiny, tmp_path)
    new = [row(900 + n, gap) for n, gap in enumerate([" ", "  ", "\n"] * 4)]
    cli("predict", write("new.jsonl", new), "--system", Path("own"), "-o", "p.jsonl")
    assert semeval_mgt.score("p.jsonl", "new.jsonl", subtask="C").metric < 4
    assert semeval_mgt.load_system("own").detector.arithmetic == "fp32"


def test_training_sets_thresholds_on_the_scores_that_predict_would_compare(own):
    humans = [row["text"] for row in labelled(160, 2000) if not row["label"]]
    runtime = semeval_mgt.Runtime("cpu", "bf16")
    rounded = semeval_mgt.load_system(own.folder.parent, runtime=runtime).detector
    found, exact = (calibrated_rule(d, humans, None) for d in (rounded, rounded.exact_copy(None)))
    assert found.text_thresholds == pytest.approx(exact.text_thresholds, rel=1e-5)
    assert found.human_scores != exact.human_scores


def test_it_still_learns_where_every_genre_has_one_class(tiny, tmp_path):
    rows = [row | {"source": f"corpus {row['label']}"} for row in labelled(180)]
    unseen = labelled(40, 900)
    verdicts = train(rows, "A-mono", tiny, tmp_path).judge([row["text"] for row in unseen])
    assert sum(v.label == row["label"] for v, row in zip(verdicts, unseen, strict=True)) >= 37


def test_a_moved_boundary_falls_anywhere_and_keeps_its_labels():
    def window(authors):
        return Features(np.zeros((len(authors), 4, 1)), np.array(authors)[:, None])

    splicer = Splicer([window([0] * 9), window([1] * 9)], [0, 1], ["news"] * 2)
    labels = (np.arange(80) >= 22).reshape(20, 4)
    text, rng = Tagged(window(labels[:, 0] * 1), labels, "news"), np.random.default_rng(0)
    moved = [splicer.moved(text, 30, rng) for _ in range(600)]
    assert {int((~each.labels[:, 0]).sum()) for each in moved} == set(range(31))
    for each in moved:
        assert each.labels.ravel().tolist() == sorted(each.labels.ravel())
        assert each.features.states[:, 0].tolist() == each.labels[:, 0].tolist()


def test_the_most_accurate_threshold_does_not_depend_on_rounding(own):
    options = own.detector.options | {"threshold_by": "accuracy"}
    rounded = type(own.detector)(A_MONO, options, semeval_mgt.Runtime("cpu", "bf16"))
    rounded.load(own.folder)
    texts = [row["text"] for row in labelled(160, 2000) if not row["label"]]
    exact = [score.value for score in rounded.exact_copy(None).score(texts)]
    middle = np.median(exact)
    rows = [{"id": n, "text": t, "label": int(exact[n] > middle)} for n, t in enumerate(texts)]
    dev = read_training_data(write("dev.jsonl", rows), None, A_MONO, "label", "").train
    assert calibrated_rule(rounded, texts, dev).threshold() == pytest.approx(middle, rel=1e-5)
