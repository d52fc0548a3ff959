import pytest

from semeval_mgt import MgtError
from semeval_mgt.systems.rule import conformal_threshold, most_accurate_threshold


@pytest.mark.parametrize(
    ("count", "rate", "flagged"), [(20, 0.05, 1), (100, 0.07, 7), (130, 0.02, 2)]
)
def test_conformal_rate_holds_exactly_when_each_text_is_left_out(count, rate, flagged):
    scores = list(range(count))
    others = (scores[:n] + scores[n + 1 :] for n in scores)
    assert sum(n >= conformal_threshold(rest, rate) for n, rest in enumerate(others)) == flagged


def test_ties_are_not_flagged():
    assert conformal_threshold([0.5] * 30, 0.1) > 0.5


def test_too_few_texts_says_how_many_are_needed():
    with pytest.raises(MgtError, match="at least 99 distinct human texts"):
        conformal_threshold([0.0] * 98, 0.01)


def test_fitted_threshold_and_reversed_scores():
    assert most_accurate_threshold([(1.0, 0), (2.0, 0), (4.0, 1), (9.0, 1)]) == 3
    with pytest.raises(MgtError, match="wrong way round"):
        most_accurate_threshold([(1.0, 1), (2.0, 1), (4.0, 0), (9.0, 0)])
