"""The parts of `arm-tracker` against SciPy, brute force and hand-worked cases."""

import dataclasses
import itertools

import gymnasium as gym
import numpy as np
import pytest
from scipy import optimize, special, stats

import agents
from agents.trackers.arm import beta, mixture
from agents.trackers.arm.backlog import Backlog
from agents.trackers.arm.drifting import Drifting
from agents.trackers.arm.level import Level
from agents.trackers.arm.observation import Observation
from agents.trackers.arm.population import Population
from agents.trackers.arm.priors import FITTED
from agents.trackers.arm.scale import Scale
from agents.trackers.arm.switching import Switching
from agents.trackers.arm.world import RATES


def excess(a, b, level):
    return a / (a + b) * stats.beta.sf(level, a + 1, b) - level * stats.beta.sf(level, a, b)


def test_elementary_functions_are_as_exact_as_they_claim():
    for x in np.geomspace(1e-300, 1e300, 1001):
        assert beta.log(x) == pytest.approx(np.log(x), rel=1e-8)
    for x in np.geomspace(1e-12, 10, 200):
        assert beta.exp_minus.py_func(x) == pytest.approx(np.exp(-x), rel=0.02)
        assert beta.one_minus_exp.py_func(x) == pytest.approx(
            -np.expm1(-x), rel=min(0.03, x), abs=0
        )


@pytest.mark.parametrize(("a", "b"), [(1, 1), (10, 1), (3, 2), (1, 30), (5, 100), (5e3, 5e3)])
def test_beta_evidence_and_tail_follow_scipy(a, b):
    for wins, losses in [(1, 0), (0.3, 0.7), (40, 3), (1e4, 2e4)]:
        exact = special.betaln(a + wins, b + losses) - special.betaln(a, b)
        assert beta.log_evidence.py_func(a, b, wins, losses) == pytest.approx(exact, abs=0.01)
    mean = a / (a + b)
    for level in stats.beta.ppf([0.02, 0.3, 0.6, 0.9, 0.995], a, b):
        divergence = stats.entropy([mean, 1 - mean], [level, 1 - level])
        gain, _ = beta.tail.py_func(mean, a + b, level, divergence)
        assert gain == pytest.approx(excess(a, b, level), rel=0.2)


def started(part, *arguments):
    part.reset(*arguments)
    return part


def yes_or_no(n_arms):
    scale = started(Scale(FITTED, n_arms))
    scale.floor = 0.0
    return scale


def seen(arm, reward, step, trials=1.0):
    return Observation(arm, step, float(reward), trials, 1.0, 1.0, 1.0, float(reward), False)


def uniform(n_arms):
    return started(Population(FITTED, n_arms))


@pytest.mark.parametrize("together", [True, False])
def test_the_switching_filter_sums_over_every_history_of_switches(together):
    history = [(0, 1, 1), (1, 0, 2), (0, 1, 30), (0, 0, 31), (1, 1, 90), (0, 0, 200), (1, 1, 201)]
    world = started(Switching(FITTED, 2, together=together), 1)
    world.posterior[:] = 1
    for row in history:
        world.observe(seen(*row), yes_or_no(2), uniform(2))

    def evidence(rows):
        gaps, total = np.diff([step for *_, step in rows]), 0
        for cuts in itertools.product([False, True], repeat=len(gaps)):
            stays = np.exp(-np.outer(gaps, RATES))
            chance = np.where(np.array(cuts)[:, None], 1 - stays, stays).prod(axis=0)
            counts = np.ones((len(rows), 2, 2))
            for run, (arm, reward, _) in zip(np.cumsum([0, *cuts]), rows, strict=True):
                counts[run, arm, reward] += 1
            total += chance * special.beta(counts[..., 0], counts[..., 1]).prod()
        return total

    groups = [history] if together else [[r for r in history if r[0] == a] for a in (0, 1)]
    exact = np.prod([evidence(rows) for rows in groups], axis=0)
    np.testing.assert_allclose(world.posterior, exact, rtol=0.01)
    np.testing.assert_allclose(world.posterior[2:], exact[2:], rtol=1e-5)


@pytest.mark.parametrize("smooth", [True, False])
def test_the_kalman_filter_is_gaussian_process_regression(smooth):
    steps, rewards = np.array([1, 5, 6, 40, 90, 300]), np.array([0.2, 0.9, 0.4, 0.7, 0.8, 0.6])
    world, population, trials = started(Drifting(FITTED, 1, smooth=smooth), 0), uniform(1), 10.0
    for step, reward in zip(steps.tolist(), rewards.tolist(), strict=True):
        world.observe(seen(0, reward, step, trials), yes_or_no(1), population)
    for h, rate in enumerate(RATES):
        lags = rate * np.abs(steps[:, None] - steps)
        kernel = (1 + smooth * lags) * np.exp(-lags)
        gains = np.linalg.solve(kernel + population.size / trials * np.eye(6), kernel[-1])
        level, _, variance, *_ = world.states[0, :, h]
        assert level == pytest.approx(0.5 + gains @ (rewards - 0.5), rel=1e-3)
        assert variance == pytest.approx(1 - gains @ kernel[-1], rel=1e-3)


@pytest.mark.parametrize(("wins", "losses"), [(0, 0), (8, 1), (2, 200)])
def test_the_index_solves_its_equation(wins, losses):
    belief, lifetime, a, b = mixture.Mixture(), 500.0, 1 + wins, 1 + losses
    belief.weights[:8] = np.eye(8)[0]
    belief.counts[0], belief.totals[0], belief.prior_sizes[:] = wins + losses, wins, 2
    belief.length, belief.lifetimes[0] = 8, lifetime
    belief.find_moments(yes_or_no(1), 1.0, 0.5)
    uses = lifetime / (1 + a + b)
    worth = FITTED.linear_bonus * uses + FITTED.root_bonus * np.sqrt(uses)
    exact = optimize.brentq(lambda x: x - a / (a + b) - worth * excess(a, b, x), 0, 1)
    for guess in (0.0, 1.0):
        bonus = belief.index(FITTED, 1.0, 0.0, 0.0, 1e12, 1.0, guess) - a / (a + b)
        assert bonus == pytest.approx(exact - a / (a + b), rel=0.06)


def taught(rewards_by_arm):
    """An agent that has seen the rows of this table, one arm after the other."""
    rows, n_arms = np.shape(rewards_by_arm)
    agent = agents.make("arm-tracker", gym.spaces.Discrete(n_arms), seed=0)
    agent.warm_start(np.tile(np.arange(n_arms), rows), np.ravel(rewards_by_arm))
    return agent


def test_a_reward_of_two_values_is_exactly_one_trial():
    agent = taught(np.where(np.random.default_rng(0).random((200, 2)) < [0.2, 0.6], 7.3, -0.1))
    assert agent.forecaster.scale.trials(0) == agent.forecaster.scale.trials(1) == 1


def test_the_noise_of_each_arm_is_measured():
    rng = np.random.default_rng(0)
    agent = taught(rng.normal(-50, [3, 3, 3, 9], (900, 4)))
    errors = np.array(agent.belief()["uncertainties"]) * 30
    assert errors[3] == pytest.approx(9, rel=0.35)
    assert errors[0] < 0.8 * errors[3]


@pytest.mark.parametrize(("a", "b"), [(1, 1), (4, 120), (30, 20)])
def test_the_prior_is_learnt_from_the_arms(a, b):
    rng = np.random.default_rng(0)
    population = taught(rng.random((300, 100)) < rng.beta(a, b, 100)).forecaster.absolute.population
    assert population.mean == pytest.approx(a / (a + b), rel=0.15)
    assert population.spread == pytest.approx(stats.beta.std(a, b), rel=0.35)


def test_a_new_prior_leaves_the_kalman_filter_with_the_same_rewards():
    world, rewards = started(Drifting(FITTED, 1, smooth=False), 0), [1, 0, 0, 0, 1, 0]
    for step, reward in enumerate(rewards, 1):
        world.observe(seen(0, reward, step), yes_or_no(1), uniform(1))
    world.change_prior(0.5, 0.1, 10.0)  # From a size of 2 to one of 20.
    mean, _, variance, *_ = world.states[0, :, -1]
    assert (mean, variance) == pytest.approx(((0.1 * 20 + 2) / 26, 20 / 26), rel=1e-4)


@pytest.mark.parametrize("growth", [0.05, 3.0, 400.0])
def test_a_new_prior_divides_the_information_about_a_trend_by_its_growth(growth):
    world = started(Drifting(FITTED, 1, smooth=True), 0)
    for step, reward in [(1, 0.2), (5, 0.9), (6, 0.4), (40, 0.7), (90, 0.8), (300, 0.6)]:
        world.observe(seen(0, reward, step, 50.0), yes_or_no(1), uniform(1))
    before = world.states[0].T.copy()
    world.change_prior(0.5, 0.3, growth)
    for (mean, slope, p, q, r), after in zip(before, world.states[0].T, strict=True):
        precision = np.linalg.inv([[p, q], [q, r]])
        covariance = np.linalg.inv(np.eye(2) + (precision - np.eye(2)) / growth)
        means = covariance @ ((precision @ [mean, slope] - [0.5, 0]) / growth + [0.3, 0])
        assert after == pytest.approx([*means, *covariance[np.triu_indices(2)]], abs=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_a_trends_covariance_stays_between_zero_and_the_priors_as_that_changes(seed):
    world, rng = started(Drifting(FITTED, 1, smooth=True), 0), np.random.default_rng(seed)
    for step in range(1, 600):
        world.observe(seen(0, rng.random(), step, 20.0), yes_or_no(1), uniform(1))
        if step % 100 == 0:
            world.change_prior(0.5, 0.5, rng.choice([0.1, 30, 300]))
            _, _, p, q, r = world.states[0]
            variances = np.linalg.eigvalsh(np.array([[p, q], [q, r]]).T)
            assert -1e-9 < variances.min() <= variances.max() < 1 + 1e-6


def test_rewards_that_a_level_may_explain_count_as_one_normal_measurement():
    world, exposure, value, usual = Switching(FITTED, 1, together=False), 3.0, 0.1, 0.4
    counts, wins = np.array([1e4, 30, 0]), np.array([4000.0, 6, 0])
    pooled = Observation(0, 1, 0.3, 1.0, 9.0, 0.8, exposure, value, False, usual)
    world.counts[0, :3], world.totals[0, :3], world.times[0] = counts, wins, 1
    world.observe(pooled, yes_or_no(1), uniform(1))
    mean, variance = stats.beta.stats(1 + wins, 1 + counts - wins)
    noise = usual * (1 - usual) / (FITTED.lone_evidence * exposure)
    exact = stats.norm.pdf(value, mean, np.sqrt(variance + noise))
    assert world.likelihoods[:3] / world.likelihoods[0] == pytest.approx(exact / exact[0], rel=0.01)


def test_the_level_of_one_run_and_an_arms_share_of_it_worked_by_hand():
    k, fixed = FITTED.level_wins, dataclasses.replace(FITTED, level_span=1e12, level_floor=0.0)
    level = Level(fixed, 2)
    level.restart(1)
    level.means[:] = 0.2, 0.4
    for arm, trials, wins in [(0, 50.0, 4), (1, 200.0, 41)]:
        level.extend_streak(seen(arm, wins / trials, 1, trials))
        level.end_streak(yes_or_no(2), uniform(2))
    whole = k + 10 + 80
    assert level.factor == pytest.approx((k + 45) / whole)
    assert level.variance() == pytest.approx((k + 45) / whole**2)
    leader = (k + 20) / whole, (k / whole) ** 2 + 20 / whole, level.factor, 10 / whole
    assert level.contrast(1) == pytest.approx(leader)
    assert level.contrast(0).weight == pytest.approx(1)


@pytest.mark.parametrize("shape", [3, 60])
def test_the_size_of_the_levels_swings_is_learnt(shape):
    level, rng = Level(dataclasses.replace(FITTED, level_floor=0.0), 1), np.random.default_rng(0)
    level.restart(0)
    level.means[:], scale, population, variances = 0.1, yes_or_no(1), uniform(1), []
    for step, factor in enumerate(np.repeat(rng.gamma(shape, 1 / shape, 300), 100).tolist(), 1):
        level.extend_streak(seen(0, rng.binomial(100, 0.1 * factor) / 100, step, 100.0))
        level.end_streak(scale, population)
        variances.append(1 / level.shape)
    assert np.mean(variances[15_000:]) == pytest.approx(1 / shape, rel=0.3)


def test_an_overfull_backlog_keeps_each_arms_count_and_sum_and_roughly_their_times():
    backlog, rng = Backlog(3), np.random.default_rng(0)
    arms, rewards = rng.choice(3, 6000, p=[0.9, 0.09, 0.01]), rng.uniform(1, 2, 6000)
    backlog.lags[0] = 1e6
    for step, (arm, reward) in enumerate(zip(arms.tolist(), rewards.tolist(), strict=True)):
        assert backlog.hold(arm, reward, step)
    backlog.lags[0] = 0
    held, amounts, steps = map(np.array, zip(*(backlog.pop(0.0) for _ in arms), strict=True))
    assert backlog.pop(0.0)[0] == -1
    assert np.bincount(held).tolist() == np.bincount(arms).tolist()
    assert np.bincount(held, amounts) == pytest.approx(np.bincount(arms, rewards))
    for arm in range(3):
        assert np.abs(np.sort(steps[held == arm]) - np.flatnonzero(arms == arm)).max() < 60
