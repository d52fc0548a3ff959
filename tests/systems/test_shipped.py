"""The weights in the package, on texts written for these tests and on Python's own manual."""

import json
import math
import os

import pytest
from support import GERMAN, SHARED, needs_shared, python, read, refusal

from semeval_mgt import Runtime, load_system
from semeval_mgt.task.demo import demo_rows

EXACT = Runtime("cpu", "fp32", cache=False)
BEES = (
    "My uncle kept bees behind the petrol station, and every August he paid us in comb for "
    "hauling the supers up the lane. I never liked the taste, though I said I did."
)
ADVERT = (
    "Die Digitalisierung spielt in der heutigen Welt eine entscheidende Rolle. Sie bietet "
    "zahlreiche Vorteile, bringt jedoch auch Herausforderungen mit sich. Insgesamt ist es wichtig, "
    "eine ausgewogene Balance zwischen Innovation und Datenschutz zu finden, um eine nachhaltige "
    "Zukunft zu gewährleisten."
)
HUMAN, MACHINE = ([row["text"] for row in demo_rows() if row["label"] == x] for x in (0, 1))


@pytest.fixture(scope="module")
def english():
    return load_system(runtime=Runtime(cache=False))


def log_odds(verdicts):
    return [math.log(verdict.score / (1 - verdict.score)) for verdict in verdicts]


@pytest.mark.downloads
def test_the_scores_are_those_that_the_thresholds_were_set_for():
    """A change that moves these needs a new `Ensemble.version`, or new weights."""
    mono, multi = (load_system(subtask=name, runtime=EXACT) for name in ("A-mono", "A-multi"))
    assert log_odds(mono.judge([BEES, MACHINE[0]])) == pytest.approx([-3.623, 5.034], abs=0.01)
    assert multi.judge([BEES]) == mono.judge([BEES])
    assert log_odds(multi.judge([GERMAN, ADVERT])) == pytest.approx([-5.822, 4.972], abs=0.01)


@pytest.mark.downloads
def test_a_window_is_read_even_if_one_encoder_drops_all_of_it():
    reader = load_system(subtask="A-multi", runtime=EXACT).detector.reader("other")
    dropped, plain = reader.windows(["\ue000\ue001" * 40, GERMAN])
    assert dropped["states"].shape[1] == plain["states"].shape[1] == 2 * 3 * 768


@pytest.mark.downloads
@pytest.mark.parametrize("instructions", ["ALL", "AVX2"])
def test_the_fast_path_stays_within_the_error_that_decides_a_second_reading(instructions):
    texts = [*HUMAN[:3], " ".join(HUMAN[3:]), BEES]
    script = f"""
import json, semeval_mgt
scores = semeval_mgt.load_system().detector.score({texts!r})
print(json.dumps([(score.value, score.error) for score in scores]))
"""
    done = python("-c", script, env=os.environ | {"ONEDNN_MAX_CPU_ISA": instructions})
    exact = load_system(runtime=EXACT).judge(texts)
    for (value, error), verdict in zip(json.loads(done.stdout), exact, strict=True):
        assert value == pytest.approx(verdict.score, abs=error + 1e-4)


@pytest.mark.downloads
def test_the_demo_is_told_apart(english):
    assert not any(verdict.label for verdict in english.judge(HUMAN))
    assert sum(verdict.label for verdict in english.judge(MACHINE)) >= len(MACHINE) - 2


@pytest.mark.downloads
def test_a_machine_paragraph_among_human_ones_is_marked():
    text = "\n\n".join([*HUMAN[:2], MACHINE[2], *HUMAN[2:4]])
    (verdict,) = load_system(max_fpr=0.05).judge([text])
    assert verdict.is_mixed
    assert [text[start:end] for start, end in verdict.spans] == [MACHINE[2]]


@pytest.mark.downloads
def test_no_wrapping_hides_a_machine_text(english):
    text = MACHINE[0]
    bullets = "- " + text.replace(". ", ".\n- ")
    wrapped = [f'"{text}"', f"References\n\n{text}", bullets, text.replace("e", "е"), text * 3]
    assert [verdict.label for verdict in english.judge(wrapped)] == [1] * 5


@pytest.mark.downloads
def test_subtask_c_finds_where_the_machine_starts():
    pairs = list(zip(HUMAN[:5], MACHINE, strict=False))
    verdicts = load_system(subtask="C").judge([" ".join(pair) for pair in pairs])
    errors = [abs(v.label - len(h.split(" "))) for v, (h, _) in zip(verdicts, pairs, strict=True)]
    assert sorted(errors)[2] <= 8


@pytest.mark.downloads
@pytest.mark.parametrize(("humans", "machines"), [(1, 4), (4, 1)])
def test_subtask_c_does_not_expect_the_boundary_in_one_place(humans, machines):
    openings = [" ".join(HUMAN[n : n + humans]) for n in range(5)]
    texts = [" ".join([each, *MACHINE[n : n + machines]]) for n, each in enumerate(openings)]
    pairs = zip(load_system(subtask="C").judge(texts), openings, strict=True)
    # Within a sentence, in texts of about 800 words.
    assert sorted(abs(v.label - len(each.split(" "))) for v, each in pairs)[2] <= 25


@needs_shared
@pytest.mark.downloads
@pytest.mark.parametrize("name", ["bible", "famous_poems", "reference_list", "repeated_text"])
def test_honest_texts_that_a_model_knows_or_expects_are_not_flagged(english, name):
    rows = [row for row in read(SHARED / f"cases/verdicts/{name}.jsonl") if not row["label"]]
    assert rows and not any(v.label for v in english.judge([row["text"] for row in rows]))


@pytest.mark.parametrize("language", ["es", "zh"])
@pytest.mark.parametrize("words", [20, 50, 100])
def test_a_language_with_enough_humans_is_held_to_the_rate_on_its_own(language, words):
    rule, band = load_system(subtask="A-multi").rule, f"{language} {words}"
    scores = [*rule.human_scores.get(band, ()), *rule.human_scores.get(f"{band} openings", ())]
    flagged = sum(score >= rule.threshold(language, words) for score in scores)
    assert 0 < flagged <= rule.max_fpr * len(scores)


def test_max_fpr_uses_the_shipped_calibration():
    strict, lax = (load_system(max_fpr=rate).rule.threshold("en", 150) for rate in (0.005, 0.1))
    assert strict > lax
    assert "at least 999,999" in refusal("predict", "--text", "a", "--max-fpr", 1e-6)
