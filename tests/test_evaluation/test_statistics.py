import numpy as np
import pytest
from scipy import stats

from evaluation import statistics, tables


def test_without_skew_it_is_students_interval_and_test():
    values = np.array([1.0, 2, 4, 6, 7])
    student = stats.ttest_1samp(values, 0)
    assert statistics.interval(values) == pytest.approx((4, *student.confidence_interval()))
    assert statistics.paired_p_value(values) == pytest.approx(student.pvalue)


@pytest.mark.parametrize("seed", range(20))
def test_the_ends_are_where_the_test_changes_its_verdict(seed):
    rng = np.random.default_rng(seed)
    values = rng.lognormal(0, 1, rng.integers(3, 60)) * rng.choice([-1, 1])
    _, low, high = statistics.interval(values)
    student = stats.ttest_1samp(values, 0).confidence_interval()
    assert low <= student.low + 1e-9 < student.high <= high + 2e-9
    assert [statistics.paired_p_value(values - end) for end in (low, high)] == pytest.approx(
        [0.05] * 2
    )
    skewness = stats.skew(values, bias=False) / np.sqrt(len(values))
    assert statistics.skewness_of_mean(values) == pytest.approx(skewness)


def test_a_skewed_mean_is_covered_more_often_than_by_students_interval():
    samples, mean = np.random.default_rng(0).lognormal(0, 1.2, (2000, 50)), np.exp(1.2**2 / 2)
    _, low, high = np.transpose([statistics.interval(sample) for sample in samples])
    student = np.mean(stats.ttest_1samp(samples, mean, axis=1).pvalue > 0.05)
    assert student < 0.88 < 0.91 < np.mean((low < mean) & (mean < high))


def test_one_run_has_no_interval_and_equal_runs_have_no_width():
    assert np.isnan(statistics.interval(np.ones(1))[1:]).all()
    assert statistics.interval(np.ones(4)) == (1, 1, 1)
    assert [statistics.paired_p_value(np.full(4, value)) for value in (0.0, 1.0)] == [1, 0]


def test_a_lopsided_interval_is_shown_by_its_ends():
    shown = [tables.estimate(100, *ends) for ends in ((90, 112), (90, 160), (np.nan, np.nan))]
    assert shown == ["100 ± 12", "100 (90 to 160)", "100"]
