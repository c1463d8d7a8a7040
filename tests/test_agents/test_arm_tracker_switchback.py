"""`arm-tracker` under a shared level that dwarfs the noise."""

import dataclasses
import json

import numpy as np
import pytest
from scipy import stats

import agents
from agents.trackers.arm.switchback.effects import DEGREES, Comparison, Effects
from agents.trackers.arm.switchback.model import Switchback, variance_beyond_one_step
from agents.trackers.arm.switchback.priors import FITTED
from agents.trackers.arm.world import RATES
from tests.test_agents.test_arm_tracker import FIRST_MODEL, play, tracker
from tests.test_agents.test_arm_tracker_shops import loss

WEEK = np.array([1, 1.1, 1.1, 1.2, 1.4, 0.6, 0.3])
DAY = np.array([0.1] * 6 + [0.4, 0.8, 1.2] + [1.5] * 8 + [1.8, 2.1, 2, 1.6, 1.1, 0.6, 0.2])
EFFECTS = np.array([0, 0.2, 0.5, 1])


def hourly(rng, steps=2500, day=DAY):
    means = 20 * (1 + 0.3 * rng.permutation(EFFECTS)) * np.resize(day, steps)[:, None]
    return means, rng.poisson(means).astype(float)


def closed_at_night(rng):
    return hourly(rng, day=DAY * (DAY > 1))


def daily(rng):
    season = np.resize(WEEK, 730) * (1 + 0.4 * np.sin(np.arange(730) / 58))
    means = 1000 * (1 + 0.15 * rng.permutation(EFFECTS)) * season[:, None]
    return means, means * rng.lognormal(0, 0.08, means.shape)


def wandering(rng, steps=2500):
    means = rng.permutation(EFFECTS) + rng.normal(0, 0.5, (steps, 1)).cumsum(axis=0)
    return means, rng.normal(means)


def jumping(rng):
    means = rng.permutation(EFFECTS) + np.repeat(rng.normal(0, 10, (25, 1)), 100, axis=0)
    return means, rng.normal(means)


def noiseless(rng):
    means, _ = jumping(rng)
    return means, means


@pytest.mark.parametrize("world", [hourly, closed_at_night, daily, wandering, jumping, noiseless])
def test_it_loses_a_small_share_of_what_random_play_does(world):
    assert loss(world, 8) < 0.16


def test_a_batch_is_spread_over_the_swings_within_it():
    assert loss(hourly, 8, batch=40) < 0.16


def test_rewards_may_come_in_any_order_and_some_never():
    agent, rng = tracker(4), np.random.default_rng(0)
    means, rewards = wandering(rng, 3000)
    for _ in range(100):
        batch = agent.act_many(30)
        for number, arm, _ in (batch[i] for i in rng.permutation(30)[:26]):
            agent.update(arm, rewards[number - 1, arm], decision=number)
    assert agent.belief()["shared_level"] == 1
    assert agent.belief()["best_action"] == means[0].argmax()


@pytest.mark.parametrize("fall", [8, 10_000])
def test_a_fall_of_the_leader_is_found(fall):
    def world(rng):
        means = np.where(np.arange(4000)[:, None] < 2000, [0, 2, 4, 6], [0, 2, 4, 6 - fall])
        return means, rng.normal(means + rng.normal(0, 1, (4000, 1)).cumsum(axis=0))

    runs = [play(tracker(4), world(np.random.default_rng(seed))[1]) for seed in range(6)]
    assert np.mean(np.array(runs)[:, 2400:] == 3) < 0.03


@pytest.mark.parametrize("factor", [0.01, 100])
def test_it_follows_a_change_of_units(factor):
    def world(rng):
        means, rewards = daily(rng)
        return means, rewards * np.where(np.arange(730) < 200, 1, factor)[:, None]

    assert loss(world, 10) < 0.25


def test_arms_that_switch_on_their_own_are_not_taken_for_a_level():
    rng, votes = np.random.default_rng(0), []
    for _ in range(5):
        agent = tracker(4)
        for means in rng.uniform(0, 20, (10, 4)):
            play(agent, rng.normal(means, 1, (300, 4)))
            votes.append(agent.switchback.votes)
    assert np.count_nonzero(votes) <= 2


def test_it_steps_down_when_the_level_comes_to_rest():
    agent, rng = tracker(4), np.random.default_rng(0)
    _, rewards = wandering(rng, 500)
    play(agent, rewards)
    assert agent.switchback.votes > 0
    arms = play(agent, rng.normal(rewards[-1].mean() + EFFECTS, 1, (11_000, 4)))
    assert agent.switchback.votes == 0
    assert np.mean(arms[-1000:] == 3) > 0.9


def test_a_short_campaign_does_not_leave_it_in_charge_for_long():
    agent, rewards = tracker(4), np.random.default_rng(0).normal(10 + EFFECTS, 1, (2600, 4))
    rewards[100:140] *= 2
    play(agent, rewards[:300])
    assert agent.switchback.votes > 0
    play(agent, rewards[300:])
    assert agent.switchback.votes == 0


@pytest.mark.parametrize("delay", [0, 8])
def test_a_challenger_that_leaps_ahead_is_found_under_a_season(delay):
    found = 0
    for seed in range(8):
        means = np.where(np.arange(1200)[:, None] < 250, [10, 11, 12], [17, 11, 12])
        rewards = np.random.default_rng(seed).normal(means + 20 * np.resize(WEEK, 1200)[:, None])
        agent = agents.delayed(tracker(3), steps=delay) if delay else tracker(3)
        found += np.mean(play(agent, rewards)[-200:] == 0) > 0.8
    assert found >= 7


def test_a_rule_against_playing_an_arm_twice_does_not_stop_the_checks():
    agent, (_, rewards) = tracker(4), wandering(np.random.default_rng(0), 3000)
    arms, mask = [], np.ones(4, bool)
    for row in rewards:
        arms.append(agent.act(mask=mask))
        agent.update(arms[-1], row[arms[-1]])
        mask = np.arange(4) != arms[-1]
    assert np.bincount(arms[1000:], minlength=4).min() > 0


def test_an_observation_does_not_displace_the_reward_of_its_step():
    agent, (means, rewards) = tracker(4), wandering(np.random.default_rng(0), 1500)
    control, arms = int(means[0].argmin()), []
    for row in rewards:
        arms.append(agent.act())
        agent.observe(control, row[control])
        agent.update(arms[-1], row[arms[-1]])
    assert agent.switchback.votes > 0
    assert np.mean(np.array(arms[500:]) == means[0].argmax()) > 0.8


def test_the_belief_covers_the_present_means():
    covered = []
    for seed in range(6):
        agent, (means, rewards) = tracker(4), wandering(np.random.default_rng(seed), 1200)
        for end in range(200, 1201, 20):
            play(agent, rewards[agent.clock : end])
            belief = agent.belief()
            errors = np.abs(belief["means"] - means[end - 1])
            covered.append(errors < 2 * np.array(belief["uncertainties"]))
    assert 0.9 < np.mean(covered) < 0.995


def test_a_retired_leader_gives_way_and_a_new_arm_is_tried():
    agent, rng = tracker(3), np.random.default_rng(0)
    rewards = rng.normal(2 * np.arange(4) + rng.normal(0, 1, (1500, 1)).cumsum(axis=0))
    play(agent, rewards[:500])
    agent.retire_arm(2)
    assert np.mean(play(agent, rewards[500:1000]) == 1) > 0.9
    agent.add_arm()
    assert np.mean(play(agent, rewards[1000:]) == 3) > 0.9


def test_a_saved_agent_makes_the_same_choices(tmp_path):
    agent, (_, rewards) = tracker(4), hourly(np.random.default_rng(0))
    play(agent, rewards[:1200])
    assert agent.switchback.season.period == 24
    agent.save(tmp_path / "agent.json")
    loaded = agents.load(tmp_path / "agent.json")
    np.testing.assert_array_equal(play(loaded, rewards[1200:]), play(agent, rewards[1200:]))


def test_a_file_from_before_the_model_keeps_its_belief_and_learns_the_season():
    file = FIRST_MODEL.with_name("arm-tracker-5") / "hourly.json"
    agent, saved = agents.load(file), json.loads(file.with_suffix(".belief").read_bytes())
    assert agent.belief()["means"] == pytest.approx(saved["means"])
    day = 1 + 0.9 * np.sin(np.arange(2000)[:, None] * np.pi / 12)
    arms = play(agent, np.random.default_rng(0).poisson([20, 23, 26] * day))
    assert np.mean(arms[1000:] == 2) > 0.9


def watching(arms, rewards):
    model = Switchback(FITTED, max(arms) + 1)
    for step, (arm, reward) in enumerate(zip(arms, rewards, strict=True), 1):
        model.observe(int(arm), float(reward), step)
    return model


@pytest.mark.parametrize("period", [0, 2, 7, 24, 61, 168])
def test_the_period_is_found_beside_a_trend_and_the_arms(period):
    rng, steps = np.random.default_rng(period), np.arange(1200)
    arms = rng.integers(3, size=len(steps))
    season = np.resize(rng.normal(0, 4, period), len(steps))
    assert watching(arms, rng.normal(season + steps / 50 + 2 * arms)).season.period == period


def test_a_rise_is_set_against_the_other_cycles_worked_by_hand():
    model = watching([0, 0, 0, 1, 0, 1, 0, 0], [1, 5, 2, 9, 1, 7, 0, 3])
    model.season.period = 2
    # Step 6 rises by 6, and steps 2, 4 and 8 by 4, 7 and 3. Step 4 has the same two arms.
    assert model.compare(6) == pytest.approx((6 - 14 / 3, 2 / 3, -2 / 3, False))


def test_one_comparison_is_a_kalman_step_and_the_next_weighs_the_rates_by_students_t():
    priors = dataclasses.replace(FITTED, renewal=0.0, overlap=1.0, first_variance=2.0)
    effects = Effects(priors, 3)
    effects.reset()
    effects.observe(Comparison(1, 0, 1, 1.0, -1.0, 2.0))
    assert effects.means == pytest.approx([0.8, -0.8, 0])
    assert effects.variances[:2] == pytest.approx([1.2, 1.2])
    effects.observe(Comparison(41, 1, 0, 1.0, -1.0, 5.0))
    variances = 1 + 2 * (1.2 + 2 * 0.8**2 * 40 * RATES)
    exact = effects.rate_prior * stats.t.pdf(5, DEGREES, scale=np.sqrt(variances))
    assert effects.posterior == pytest.approx(exact / exact.sum())


@pytest.mark.parametrize("seed", range(5))
def test_the_variance_beyond_one_step_is_the_least_over_all_steps(seed):
    values = 1e6 + np.random.default_rng(seed).normal(0, 1, 30).cumsum()
    least = min(i * values[:i].var() + (30 - i) * values[i:].var() for i in range(1, 30))
    assert variance_beyond_one_step(values) == pytest.approx(least / 30)
