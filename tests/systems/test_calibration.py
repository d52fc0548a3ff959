import random

import pytest

from semeval_mgt import DecisionRule, MgtError, Score
from semeval_mgt.systems.calibration import human_scores
from semeval_mgt.systems.detector import Stretch
from semeval_mgt.systems.passages import flagged_spans


def noisy(texts):
    """Human scores that spread more in a short text, and lie higher in German."""
    found = []
    for text in texts:
        language, *words = text.split()
        value = random.Random(text).gauss(0, len(words) ** -0.5) + (language == "de")
        found.append(Score(value, group=language, length=len(words) + 1))
    return found


def texts(language, words, count, start=0):
    return [f"{language} {n} " + "w " * (words - 2) for n in range(start, start + count)]


def rule_from(*parts, rate=0.05):
    return DecisionRule.conformal(human_scores(noisy, [t for p in parts for t in p])[0], rate)


def flagged(rule, new):
    return sum(s.value >= rule.threshold(s.group, s.length) for s in noisy(new)) / len(new)


@pytest.mark.parametrize("words", [30, 500])
def test_each_length_gets_the_promised_rate(words):
    rule = rule_from(texts("en", 30, 600), texts("en", 500, 600))
    assert flagged(rule, texts("en", words, 2000, 1000)) == pytest.approx(0.05, abs=0.02)


def test_long_calibration_texts_cost_short_texts_no_false_positives():
    assert flagged(rule_from(texts("en", 500, 300)), texts("en", 40, 2000, 1000)) < 0.06


def test_openings_do_not_count_as_more_texts():
    with pytest.raises(MgtError, match="this calibration has 60"):
        rule_from(texts("en", 500, 60), rate=0.01)


def test_a_language_gets_its_own_threshold_only_with_enough_texts():
    rule = rule_from(texts("de", 60, 300), texts("es", 60, 300), texts("it", 60, 20))
    assert rule.threshold("es", 60) < 0.5 < 1 < rule.threshold("de", 60)
    assert rule.threshold("it", 60) == rule.threshold("other", 60) == rule.threshold("fi", 60)
    strict = rule.with_max_fpr(0.002)
    assert strict.threshold("es", 60) == strict.threshold("other", 60)


def test_calibrating_on_english_keeps_the_other_languages_thresholds():
    old = rule_from(texts("en", 60, 100), texts("de", 60, 100))
    new = old.recalibrated(human_scores(noisy, texts("en", 60, 100, 500))[0], 0.05)
    assert new.threshold("de", 60) == old.threshold("de", 60)
    assert new.threshold("en", 60) != old.threshold("en", 60)


def test_a_few_texts_in_another_language_neither_stop_a_calibration_nor_raise_its_rate():
    old = rule_from(texts("en", 60, 100), texts("de", 60, 100))
    scores, _ = human_scores(noisy, texts("en", 60, 100, 500) + texts("fr", 60, 2))
    assert old.recalibrated(scores, 0.05).threshold("fr", 60) == old.threshold("fr", 60)
    trained = DecisionRule.as_strict_as_possible(scores, 0.05)
    assert [trained.false_positive_rate(code, 60) for code in ("en", "fr")] == [0.05, None]


def with_passages(texts):
    return [
        score._replace(
            stretches=[Stretch(0, 400, -1.0)],
            passages=[Stretch(0, 100, random.Random(text + "!").gauss(5, 1))],
        )
        for text, score in zip(texts, noisy(texts), strict=True)
    ]


@pytest.mark.parametrize("words", [60, 500])
def test_flags_and_marked_passages_share_one_rate(words):
    scores, _ = human_scores(with_passages, texts("en", 60, 1500) + texts("en", 500, 1500))
    rule, new = DecisionRule.conformal(scores, 0.09), with_passages(texts("en", words, 3000, 9000))
    thresholds = rule.threshold("en", words), rule.passage_threshold("en", words)
    marked = [flagged_spans(s, s.value >= thresholds[0], thresholds[1])[1] > 0 for s in new]
    assert sum(marked) / len(new) == pytest.approx(0.09, abs=0.02)
    assert rule.false_positive_rate("en", words) == 0.09


def test_too_few_texts_to_share_a_rate_report_the_rate_that_they_support():
    rule = DecisionRule.conformal(human_scores(with_passages, texts("en", 500, 49))[0], 0.02)
    assert rule.false_positive_rate("en", 500) == 0.04


def test_only_passages_over_their_threshold_are_marked_in_an_unflagged_text():
    passages = [Stretch(300, 400, 6.0), Stretch(0, 90, 2.0)]
    score = Score(0.1, stretches=[Stretch(0, 400, -2.0)], passages=passages)
    assert flagged_spans(score, False, 5.0) == (((300, 400),), 0.25)
    assert flagged_spans(score, False, None) == ((), 0)
