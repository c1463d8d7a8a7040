"""The peak tracker's mathematics, against dense linear algebra and sampling."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from agents.trackers.peak import basis
from agents.trackers.peak.baseline import PREDICTORS, Baseline, Whitener
from agents.trackers.peak.basis import COUPLING, CURVE, SCALING, SIZE, TREND, VELOCITY
from agents.trackers.peak.changes import Changes
from agents.trackers.peak.filter import COMBINED, Filter
from agents.trackers.peak.gaussians import Gaussians
from agents.trackers.peak.minibatch import MiniBatch
from agents.trackers.peak.noise import Noise
from agents.trackers.peak.optimum import Optimum
from agents.trackers.peak.priors import Priors
from agents.trackers.peak.probes import Probes
from agents.trackers.peak.screen import DISCARD, LOCAL_SHIFT, ORDINARY, SHIFT, SUSPECT, Screen

PLACES = np.linspace(-1, 1, 33)


def design(points):
    x = np.asarray(points, float)[..., None]
    angles = x * basis.FREQUENCY * np.arange(1, basis.WAVES + 1)
    waves = np.stack([np.cos(angles), np.sin(angles)], -1).reshape(*x.shape[:-1], -1)
    return np.concatenate([x ** np.arange(4), waves, 0 * x, 0 * x, 0 * x, 0 * x], -1)


def random_beliefs(count=2, spread=0.1):
    rng, beliefs = np.random.default_rng(0), Gaussians(count)
    roots = spread * rng.normal(size=(count, SIZE, SIZE))
    beliefs.means[:], beliefs.covariances[:] = rng.normal(size=(count, SIZE)), roots @ roots.mT
    return beliefs


def on_curve(beliefs, k, points=PLACES):
    terms = design(points)
    return terms @ beliefs.means[k], terms @ beliefs.covariances[k] @ terms.T


def test_slopes_match_finite_differences():
    state, (at, tilt, derivative) = random_beliefs().means[0], np.zeros((3, SIZE))
    basis.terms(0.3, at)
    basis.slope_terms(at, tilt)
    basis.differentiate(state, derivative)
    slope = (design(0.3 + 1e-6) - design(0.3 - 1e-6)) @ state / 2e-6
    assert_allclose(at, design(0.3), atol=1e-14)
    assert_allclose(basis.design(PLACES), design(PLACES), atol=1e-12)
    assert_allclose([tilt @ state, at @ derivative], slope, rtol=1e-6)


def test_sliding_moves_the_whole_belief_exactly():
    beliefs = random_beliefs()
    mean, covariance = on_curve(beliefs, 0, PLACES - 0.37)
    beliefs.slide(0, 0.37)
    assert_allclose(on_curve(beliefs, 0)[0], mean, atol=1e-12)
    assert_allclose(on_curve(beliefs, 0)[1], covariance, atol=1e-12)


def test_observing_is_bayesian_regression():
    beliefs, terms, values = random_beliefs(), design(PLACES), np.sin(3 * PLACES)
    prior = np.linalg.inv(beliefs.covariances[0])
    covariance = np.linalg.inv(prior + terms.T @ terms / 0.2)
    mean = covariance @ (prior @ beliefs.means[0] + terms.T @ values / 0.2)
    for along, value in zip(terms, values, strict=True):
        beliefs.observe(0, along, value, 0.2)
    assert_allclose(beliefs.means[0], mean, atol=1e-7)
    assert_allclose(beliefs.covariances[0], covariance, atol=1e-9)


def test_merging_keeps_the_moments_of_the_mixture():
    beliefs, shares = random_beliefs(), np.array([0.7, 0.3])
    between = np.cov(beliefs.means.T, aweights=shares, bias=True)
    mean, within = shares @ beliefs.means, np.tensordot(shares, beliefs.covariances, 1)
    beliefs.merge(0, 1, 0.3)
    assert_allclose(beliefs.means[0], mean)
    assert_allclose(beliefs.covariances[0], within + between, atol=1e-12)


def test_drifting_matches_sampled_curves_that_glide():
    beliefs, rng = random_beliefs(spread=0.005), np.random.default_rng(1)
    beliefs.scale(0, VELOCITY, VELOCITY, 0.02)
    beliefs.means[0, VELOCITY] = 0.03
    states = rng.multivariate_normal(beliefs.means[0], beliefs.covariances[0], 5000)
    moved = design(PLACES - 5 * states[:, VELOCITY, None])
    curves = np.einsum("spi,si->sp", moved, states) + 5 * states[:, TREND, None]
    beliefs.predict(0, 5.0, 0.0, 0.0)
    mean, covariance = on_curve(beliefs, 0)
    assert_allclose(mean, curves.mean(0), atol=0.01)
    assert_allclose(np.diag(covariance), curves.var(0), rtol=0.08)


def test_a_jump_has_the_moments_of_its_three_moves():
    beliefs, shares = random_beliefs(spread=0), [0.25, 0.5, 0.25]
    curves = np.array([on_curve(beliefs, 0, PLACES - 0.2 * 2**0.5 * s)[0] for s in (-1, 0, 1)])
    Changes(Priors()).shift(beliefs, 0, 0.2)
    mean, covariance = on_curve(beliefs, 0)
    assert_allclose(mean, shares @ curves)
    assert_allclose(covariance, np.cov(curves.T, aweights=shares, bias=True), atol=1e-10)


def test_a_parabola_gives_its_peak_and_its_uncertainty():
    model, optimum, probes = Filter(Priors()), Optimum(), Probes(Priors())
    model.beliefs.means[COMBINED, :3] = 7, 0.92, -2  # The peak is at 0.92 / (2 · 2).
    model.beliefs.covariances[COMBINED, 1, 1] = 0.2**2
    optimum.locate(model, 0)
    probes.plan(model, optimum, False, 1.0)
    assert (optimum.peak, optimum.uncertainty(1.0)) == pytest.approx((0.23, 0.2 / 4), rel=0.02)
    assert_allclose(optimum.gaps, -2 * (PLACES - 0.23) ** 2, atol=1e-12)
    assert (probes.candidates[:, 0] < 0.23).all()
    assert_allclose(probes.candidates.mean(1), 0.23)


def test_standard_deviations_are_those_of_the_difference_from_the_peak():
    model, optimum = Filter(Priors()), Optimum()
    model.beliefs.covariances[COMBINED] = covariance = random_beliefs().covariances[0]
    model.beliefs.means[COMBINED, :CURVE] = random_beliefs().means[0, :CURVE]
    optimum.locate(model, 0)
    contrasts = design(PLACES) - design(optimum.peak)
    assert_allclose(optimum.gap_sds**2, np.diag(contrasts @ covariance @ contrasts.T), atol=1e-12)


def test_a_rise_moves_and_deepens_curves_as_it_does_their_samples():
    beliefs, rng, at_peak = random_beliefs(spread=0.005), np.random.default_rng(1), design(0.2)
    beliefs.means[0, COUPLING], beliefs.means[0, SCALING] = 0.2, 0.8
    beliefs.scale(0, COUPLING, COUPLING, 0.3)
    beliefs.copy(1, 0)
    states = rng.multivariate_normal(beliefs.means[0], beliefs.covariances[0], 5000)
    moved = np.einsum("spi,si->sp", design(PLACES - 0.5 * states[:, COUPLING, None]), states)
    heights = (states @ at_peak)[:, None]
    deepened = heights + (states @ design(PLACES).T - heights) * (1 + states[:, SCALING, None] / 2)
    beliefs.predict(0, 0.0, 0.5, 0.0)
    beliefs.deepen(1, at_peak, 0.5, 1.0, 0.0)
    for k, curves in enumerate((moved, deepened)):
        mean, covariance = on_curve(beliefs, k)
        assert_allclose(mean, curves.mean(0), atol=0.01)
        assert_allclose(np.diag(covariance), curves.var(0), rtol=0.08)


def test_a_minibatch_keeps_weighted_means_and_squares_by_price():
    batch = MiniBatch()
    batch.open(-0.5, 0.0, 0.0, 1.0)
    batch.open(0.5, 0.0, 0.0, 1.0)
    for step, (x, error, weight) in enumerate(
        [(-0.5, 1.0, 1.0), (0.5, 4.0, 1.0), (-0.5, 4.0, 0.5)]
    ):
        batch.add(batch.find(x), error, step, weight)
    assert [*batch.errors[:2], *batch.squares[:2], batch.time()] == pytest.approx([2, 4, 3, 0, 0.8])


def test_the_noise_is_learnt_for_each_price():
    noise = Noise(Priors())
    for _ in range(300):
        noise.learn(-0.5, 8.0, 8.0, 0.0)
        noise.learn(0.5, 72.0, 8.0, 0.0)
    assert (noise.at(-0.5), noise.at(0.5)) == pytest.approx((1, 9), rel=0.25)


def test_whitening_removes_a_level_that_moves_in_a_line():
    whitener, rng, weights = Whitener(), np.random.default_rng(0), random_beliefs().means[0]
    k = PREDICTORS[:, 1].argmax().item()
    for step, row in enumerate(design(rng.uniform(-1, 1, 30))):
        value = whitener.innovations(row, row @ weights + 100 - 7 * step)
        if whitener.advance(row, value, k) > 0:
            assert value == pytest.approx(row @ weights)
    assert whitener.count == 30


@pytest.mark.parametrize(
    ("level", "period", "quick"),
    [
        (lambda t: 0, 1, False),
        (lambda t: 9 * (t % 7 > 4), 7, False),
        (lambda t: 60 * np.sin(t / 40), 1, True),
    ],
)
def test_the_baseline_chooses_the_predictor_that_fits(level, period, quick):
    baseline = Baseline(Priors())
    for step, noise in enumerate(np.random.default_rng(0).standard_normal(1000)):
        baseline.compare(level(step) + noise, step, 1.0, 0.0)
    assert (PREDICTORS[baseline.chosen, 2], baseline.is_quick()) == (period, quick)


def test_an_outlier_is_believed_only_when_it_is_confirmed():
    screen = Screen(Priors())
    screen.restart(0.0, -1.0, 1.0)
    script = [
        (0.0, 1.0, ORDINARY),
        (0.0, 999.0, SUSPECT),
        (0.0, -1.0, ORDINARY),
        (0.0, 999.0, DISCARD),  # The same wild value again is a placeholder.
        (0.0, 1.0, ORDINARY),
        (0.5, 50.0, SUSPECT),
        (0.0, 0.5, ORDINARY),
        (0.5, 49.0, LOCAL_SHIFT),
        (0.0, 51.0, SHIFT),
    ]
    assert [screen.judge(x, z, z) for x, z, _ in script] == [verdict for *_, verdict in script]
