"""`arm-tracker` on what real data has: shared levels, late rewards, bad spells, calm and logs."""

import copy
import dataclasses

import gymnasium as gym
import numpy as np
import pytest

import agents
import evaluation
from agents.arms.propensity import deal
from agents.trackers.arm.outage import Outage
from agents.trackers.arm.priors import FITTED
from agents.trackers.arm.tracker import ArmTracker
from tests.test_agents.test_arm_tracker import coins, play, tracker

CLOSE_RATES = "n_arms=3, mean_range=(0.03, 0.08)"


class WithoutLevel(ArmTracker):
    fitted = dataclasses.replace(FITTED, shared=0.0)
    fitted_switchback = dataclasses.replace(ArmTracker.fitted_switchback, takeover=np.inf)


def regret(settings, agent="arm-tracker", runs=30, delay=0):
    env = f"DriftingArms-v0({settings})"
    results = evaluation.benchmark(env, agent, runs=runs, seed=3, delay=delay, jobs=1)
    return results.runs["regret"].mean()


def feed(agent, batch, means, rng):
    arms = np.array([decision.action for decision in batch])
    rewards = rng.random(len(arms)) < np.take(means, arms)
    agent.update_many([decision.number for decision in batch], rewards)
    return arms, rewards


@pytest.mark.parametrize(
    "level",
    [{"kind": "weekends", "day": 1000}, {"kind": "daily-swings", "day": 1000, "sd": 0.3}],
    ids=lambda level: level["kind"],
)
def test_a_shared_level_costs_it_little_more_than_thompson_sampling(level):
    settings, delay = f"{CLOSE_RATES}, drift={level}, horizon=28_000", {"batch": 1000}
    ours, theirs = (regret(settings, name, 100, delay) for name in ("arm-tracker", "thompson"))
    assert ours < 1.2 * theirs


def test_a_level_that_is_added_is_not_taken_for_switches():
    """A swing that comes just as an arm is tried can shake the belief in a rare run."""
    rng, losses, beliefs = np.random.default_rng(0), np.zeros(2), []
    for _ in range(10):
        swings = np.repeat(rng.normal(0, 2, 40), 200)[:, None]
        table = rng.normal([-1, -0.5, 0], 1, (8000, 3)) + swings
        pair = tracker(3), WithoutLevel(gym.spaces.Discrete(3), seed=0)
        losses += [np.sum(1 - play(agent, table) / 2) for agent in pair]
        beliefs.append(pair[0].belief()["shared_level"])
    assert sum(belief > 0.9 for belief in beliefs) >= 9
    assert losses[0] < 0.6 * losses[1]


def test_a_switch_is_found_under_a_shared_level():
    weekends = np.where(np.arange(12_000) // 200 % 7 > 4, 0.5, 1)[:, None]
    means = np.repeat([[0.6, 0.4, 0.3], [0.25, 0.4, 0.3]], 6000, axis=0) * weekends
    tables = np.random.default_rng(0).random((8, *means.shape)) < means
    arms = np.array([play(tracker(3), table) for table in tables])
    assert np.mean(arms[:, 4000:6000] == 0) > 0.9
    assert np.mean(arms[:, 10_000:] == 1) > 0.8


def test_zeros_that_come_late_cost_no_more_than_waiting_for_all():
    settings, waiting = f"{CLOSE_RATES}, drift='none', horizon=20_000", {"batch": 500}
    all_late = regret(settings, delay=waiting | {"steps": 1500})
    assert all_late < 1.2 * regret(settings, "thompson", delay=waiting | {"steps": 1500})
    assert regret(settings, delay=waiting | {"zeros": 1500}) < 1.3 * all_late


@pytest.mark.parametrize(
    ("slow", "day", "amounts"), [(0, 300, False), (0, 300, True), (1, 300, False), (0, 4000, False)]
)
def test_means_are_unbiased_while_one_kind_of_reward_is_three_days_late(slow, day, amounts):
    agent, rng, days = tracker(2), np.random.default_rng(0), []
    for _ in range(12):
        numbers = np.array([decision.number for decision in agent.act_many(day, draws=None)])
        rewards = (rng.random(day) < 0.3) * (rng.uniform(0.5, 1.5, day) if amounts else 1)
        is_slow = (rewards != 0) == slow
        days.append((numbers[is_slow], rewards[is_slow]))
        agent.update_many(numbers[~is_slow], rewards[~is_slow])
        if len(days) > 3:
            agent.update_many(*days[-4])
    belief = agent.belief()
    assert belief["means"][belief["best_action"]] == pytest.approx(0.3, abs=0.06)


@pytest.mark.parametrize("size", [100, 600])
def test_a_batch_from_before_a_change_does_no_harm_after_it(size):
    wrong = np.zeros(2)
    for seed in range(4):
        agent, rng = tracker(3, seed), np.random.default_rng(seed)
        play(agent, coins([0.8, 0.3, 0.5], 1500, seed))
        late = agent.act_many(size, draws=None)
        for means in [[0.8, 0.3, 0.5]] + [[0.2, 0.3, 0.5]] * 15:
            feed(agent, agent.act_many(100, draws=None), means, rng)
        unfed = copy.deepcopy(agent)
        feed(agent, late, [0.8, 0.3, 0.5], rng)
        wrong += [
            np.mean([d.action != 2 for d in a.act_many(300, draws=None)]) for a in (agent, unfed)
        ]
    assert wrong[0] / 4 < wrong[1] / 4 + 0.03


def normals(steps, seed=0):
    return np.random.default_rng(seed).normal([10, 11, 12], 1, (steps, 3))


@pytest.mark.parametrize("wild", [1e3, 1e18, 1e99, -1e3, -1e18])
@pytest.mark.parametrize("step", [0, 1, 4])
def test_a_wild_opening_reward_is_forgotten(wild, step):
    agent, table = tracker(3), normals(1500)
    table[step] = wild
    assert np.mean(play(agent, table)[500:] == 2) > 0.95
    assert agent.belief()["means"][2] == pytest.approx(12, abs=0.3)


@pytest.mark.parametrize("placeholder", [99_999, -999, 0])
@pytest.mark.parametrize("length", [1, 24, 700])
def test_it_recovers_from_placeholders(placeholder, length):
    agent, table = tracker(3), normals(5000)
    table[1000 : 1000 + length] = table[2500 : 2500 + length] = placeholder
    assert np.mean(play(agent, table)[4000:] == 2) > 0.9
    assert agent.belief()["means"][2] == pytest.approx(12, abs=0.3)


@pytest.mark.parametrize("placeholder", [-1, 999])
def test_placeholders_among_clicks_leave_what_was_learnt(placeholder):
    agent = tracker(2)
    play(agent, coins([0.03, 0.08], 6000))
    before = agent.belief()
    play(agent, np.full((300, 2), placeholder))
    assert agent.belief()["means"] == pytest.approx(before["means"], abs=0.015)


@pytest.mark.parametrize("amounts", [False, True])
def test_an_outage_costs_little_and_leaves_what_was_learnt(amounts):
    table = coins([0.15, 0.3, 0.5, 0.2], 3800)
    table = table * np.random.default_rng(1).uniform(5, 15, table.shape) if amounts else table
    table[3000:3500] = 0
    arms = play(tracker(4), table)
    assert np.mean(arms[3000:3500] == 2) > 0.7
    assert np.mean(arms[3500:] == 2) > 0.85


def test_zeros_from_the_best_arms_alone_are_no_outage():
    table = coins([0.5, 0.45, 0.05, 0.1], 6000)
    table[2000:, :2] = 0
    assert np.mean(play(tracker(4), table)[2500:] >= 2) > 0.9


def test_a_lasting_fall_of_all_arms_is_believed():
    agent = tracker(2)
    play(agent, np.concatenate([coins([0.3, 0.6], 2000), coins([0.004, 0.002], 8000)]))
    assert max(agent.belief()["means"]) < 0.015


def test_the_surprise_of_a_streak_is_that_of_each_arms_record():
    outage = Outage(2)
    for step, (arm, reward) in enumerate([(0, 1), (0, 1), (0, 1), (1, 1), (0, 0), (1, 0)], 1):
        outage.note(arm, reward, step)
    assert outage.surprises == pytest.approx([np.log(4), np.log(2)], rel=0.01)
    outage.note(0, 0.0, 8)  # The reward of step 7 is missing, and may be a sale.
    assert outage.surprise == 0


@pytest.mark.parametrize("factor", [1e-4, 0.01, 0.1, 100])
@pytest.mark.parametrize(
    "rewards", [normals(4000), coins([0.1, 0.3, 0.6], 4000)], ids=["real", "0/1"]
)
def test_it_follows_a_change_of_units(factor, rewards):
    agent = tracker(3)
    arms = play(agent, np.concatenate([rewards[:2000], factor * rewards[2000:]]))
    assert np.mean(arms[3000:] == 2) > 0.9
    assert agent.belief()["means"][2] == pytest.approx(factor * rewards[:, 2].mean(), rel=0.15)


def test_an_arm_that_alone_pays_a_wild_loss_is_dropped():
    table = normals(2000)
    table[1000:, 2] = -5000
    assert np.sum(play(tracker(3), table)[1000:] == 2) < 20


def test_jackpots_that_keep_coming_count_in_full():
    table = coins([0.5, 0.45], 12_000) + 300 * coins([0, 0.02], 12_000, seed=1)
    agent = tracker(2)
    agent.warm_start([0, 1] * 12_000, table.ravel())
    assert agent.belief()["means"] == pytest.approx([0.5, 6.45], abs=2)


def test_a_neglected_arm_is_found_after_a_long_calm():
    settings = "drift={'kind': 'comeback', 'calm': 100_000, 'lead': 0.3}, horizon=%d"
    after, before = (regret(settings % steps, runs=6) for steps in (115_000, 100_000))
    assert (after - before) / 0.3 < 5000


def test_importance_weights_from_its_log_give_the_true_rates():
    """Late batches leave the worse arms out of the plan, and the weights must allow for that."""
    rates, totals, rows = np.array([0.2, 0.5, 0.8]), np.zeros((2, 3)), 0
    agent, rng = tracker(3), np.random.default_rng(0)
    for _ in range(300):
        batch = agent.act_many(400)
        arms, rewards = feed(agent, batch, rates, rng)
        weights = 1 / np.array([decision.probability for decision in batch])
        totals += np.bincount(arms, weights, 3), np.bincount(arms, weights * rewards, 3)
        rows += len(batch)
    assert totals[0] / rows == pytest.approx([1, 1, 1], abs=0.01)
    assert totals[1] / rows == pytest.approx(rates, abs=0.07)


def test_each_place_of_a_dealt_batch_has_the_logged_probabilities():
    rng, available = np.random.default_rng(0), np.array([True, True, True, True, False])
    hands = [deal(np.array([0, 1, 1, 1]), available, 0.2, rng) for _ in range(4000)]
    assert hands[0].probabilities == pytest.approx([0.2, 0.6, 0.1, 0.1, 0])
    for arms in np.array([hand.arms for hand in hands]).T:
        frequencies = np.bincount(arms, minlength=5) / len(hands)
        assert frequencies == pytest.approx(hands[0].probabilities, abs=0.025)


@pytest.mark.parametrize("name", ["arm-tracker", "m-ucb(exploration=0.3)"])
def test_a_split_batch_logs_each_arms_share(name):
    agent = agents.make(name, gym.spaces.Discrete(3), seed=0)
    agent.warm_start([0, 1, 2] * 20, coins([0.4, 0.5, 0.6], 20).ravel())
    batch = agent.act_many(300)
    shares = np.bincount([decision.action for decision in batch]) / 300
    assert shares.min() > 0
    assert [d.probability for d in batch] == pytest.approx([shares[d.action] for d in batch])
    assert agent.pending() == batch
