import numpy as np
import pytest
from scipy import stats

from agents.sampling import TAIL, Random


def test_the_stream_is_numpys_sfc64():
    rng = Random(7)
    assert [rng.bits() for _ in range(50)] == np.random.SFC64(7).random_raw(50).tolist()


def test_normal_draws_have_the_right_body_and_tail():
    normal = Random(0).bind("normal")
    draws = np.array([normal() for _ in range(1_000_000)])
    assert stats.kstest(draws, "norm").pvalue > 0.01
    assert draws.var() == pytest.approx(1, abs=0.005)
    for edge in (3, TAIL, 4):
        beyond = int((abs(draws) > edge).sum())
        assert stats.binomtest(beyond, len(draws), 2 * stats.norm.sf(edge)).pvalue > 0.01


@pytest.mark.parametrize(("a", "b"), [(1, 1), (1, 2), (1.5, 1), (3, 40), (9000, 1000)])
def test_beta_draws(a, b):
    beta = Random(1).bind("beta", float, float)
    assert stats.kstest([beta(a, b) for _ in range(50_000)], stats.beta(a, b).cdf).pvalue > 0.01
