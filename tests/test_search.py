"""The search that fits the trackers' priors."""

import math

import numpy as np
import pytest

from benchmarks.search import relative_loss, search


def noisy_bowl(priors, problem):
    """Least at a rate of 0.01 and a share of 0.9. Problems differ far more than priors do."""
    rng = np.random.default_rng(problem)
    rate = math.log(priors["rate"] / 0.01) + rng.normal(0, 0.5)
    return rate**2 + 30 * (priors["share"] - 0.9) ** 2 + rng.normal(0, 100)


def fitted(**options):
    start = {"rate": 0.1, "share": 0.5}
    return search(noisy_bowl, start, shares=["share"], pairs=30, pace=0.05, report=len, **options)


def test_it_finds_the_least_mean_loss():
    assert fitted() == pytest.approx({"rate": 0.01, "share": 0.9}, rel=0.1)


def test_a_loose_prior_moves_further():
    moves = [math.log(0.1 / fitted(rounds=1, loose=loose)["rate"]) for loose in ([], ["rate"])]
    assert moves[1] > 2 * moves[0] > 0


def test_the_relative_loss_counts_small_and_large_problems_alike():
    loss = relative_loss(lambda priors, problem, seed: priors["a"] * 100**problem, {"a": 1}, 2)
    assert [loss({"a": 2}, trial) for trial in range(3)] == pytest.approx([math.log(2)] * 3)


def test_it_depends_on_its_seed_alone():
    assert fitted(seed=1, rounds=3) == fitted(seed=1, rounds=3) != fitted(seed=2, rounds=3)
