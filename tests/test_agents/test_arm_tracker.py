"""How `arm-tracker` behaves."""

import json
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import agents
import bandit_envs  # noqa: F401
import evaluation
from bandit_core.spec import parse

FIRST_MODEL = Path(__file__).parents[1] / "fixtures" / "arm-tracker-1"
"""Files in format 1, each with the belief that the agent had when it was saved."""


def tracker(n_arms, seed=0):
    return agents.make("arm-tracker", gym.spaces.Discrete(n_arms), seed=seed)


def play(agent, table):
    """Row t of the table holds each arm's reward on step t."""
    arms = []
    for rewards in np.asarray(table, float).tolist():
        arms.append(agent.act())
        agent.update(arms[-1], rewards[arms[-1]])
    return np.array(arms)


def coins(means, steps, seed=0):
    return np.random.default_rng(seed).random((steps, len(means))) < means


def regrets(env, names, **options):
    results = evaluation.benchmark([env], names, seed=1, jobs=1, **options)
    return results.summary().set_index("agent")["regret_mean"]


def test_it_loses_much_less_than_cts_that_is_told_the_rate():
    regret = regrets("SwitchingBernoulli-v0", ["arm-tracker", "global-cts"], runs=20)
    assert regret["arm-tracker"] < 0.8 * regret["global-cts"]


def test_it_settles_down_when_nothing_changes():
    regret = regrets("SwitchingBernoulli-v0(switch_rate=0)", ["arm-tracker", "thompson"], runs=150)
    assert regret["arm-tracker"] < 1.3 * regret["thompson"]


@pytest.mark.parametrize(
    ("env", "world"),
    [
        ("SwitchingBernoulli-v0", "together"),
        ("PerArmSwitchingBernoulli-v0", "apart"),
        ("DriftingArms-v0(drift='random-walk', noise=0.05)", "wandering"),
        ("DriftingArms-v0(drift='sinusoidal', noise=0.05)", "trending"),
    ],
)
def test_it_tells_what_kind_of_world_it_is_in(env, world):
    name, parameters = parse(env)
    env, agent, shares = gym.make(name, **parameters), tracker(5), []
    env.reset(seed=0)
    for step in range(10_000):
        arm = agent.act()
        agent.update(arm, env.step(arm)[1])
        if step % 200 == 0:
            shares.append(agent.belief()["worlds"][world])
    assert np.mean(shares[20:]) > 0.5
    assert 5e-5 < agent.belief()["change_rate"] < 1e-2


def test_a_neglected_arm_that_became_the_best_is_found():
    agent = tracker(3)
    play(agent, coins([0.5, 0.1, 0.2], 2000))
    assert np.mean(play(agent, coins([0.5, 0.95, 0.2], 3000))[-500:] == 1) > 0.9


def test_the_change_probability_responds_to_the_data():
    agent = tracker(2)
    play(agent, coins([0.9, 0.4], 3000))
    calm = agent.belief()
    assert calm["change_probability"] < 0.1
    assert abs(calm["means"][0] - 0.9) < 3 * calm["uncertainty"] < 0.05
    play(agent, coins([0.1, 0.4], 60))
    assert agent.belief()["change_probability"] > 0.9
    assert agent.belief()["best_action"] == 1


@pytest.mark.parametrize(("factor", "offset"), [(2.0**-300, 0), (2.0**300, 0), (4, -(2.0**30))])
def test_the_units_of_the_rewards_change_nothing(factor, offset):
    table = np.random.default_rng(0).normal([0, 0.5, 1], 1, (1000, 3))
    table = np.round(np.concatenate([table, table[:, ::-1]]) * 1024) / 1024
    arms = play(tracker(3), table)
    assert np.mean(arms[-500:] == 0) > 0.9
    np.testing.assert_array_equal(play(tracker(3), factor * table + offset), arms)


def test_profit_that_is_mostly_zero_is_judged_by_its_mean():
    """One run in ten is misled for long by its early profits, and rounding decides which."""
    amounts = np.random.default_rng(0).exponential([10, 80, 20], (9, 20_000, 3))
    runs = [play(tracker(3), coins([0.1, 0.03, 0.05], 20_000) * table) for table in amounts]
    assert np.median([np.mean(arms[10_000:] == 1) for arms in runs]) > 0.9


@pytest.mark.parametrize("order", [[1, 2, 3], [3, 1, 2], [2, 3, 1], [0, 0, 1], [1, 1, 0]])
def test_rewards_without_noise_lead_to_the_best_arm(order):
    arms = play(tracker(3), [order] * 500)
    assert np.mean(np.take(order, arms) == max(order)) > 0.9


@pytest.mark.parametrize(("before", "wild"), [(0, 1e9), (5, 1e9), (500, 1e12), (500, -1e12)])
def test_one_wild_reward_does_not_throw_it_off(before, wild):
    agent, rng = tracker(3), np.random.default_rng(0)
    play(agent, rng.normal([0, 1, 0.5], 1, (before, 3)))
    agent.observe(0, wild)
    assert np.mean(play(agent, rng.normal([0, 1, 0.5], 1, (5000, 3)))[-2000:] == 1) > 0.9


def test_a_batch_is_split_by_what_is_left_to_learn():
    agent, means = tracker(4), np.array([0.10, 0.12, 0.02, 0.30])
    rng, splits = np.random.default_rng(0), []
    for _ in range(4):
        batch = agent.act_many(400, draws=None)
        arms = np.array([decision.action for decision in batch])
        agent.update_many([decision.number for decision in batch], rng.random(400) < means[arms])
        splits.append(np.bincount(arms, minlength=4))
    assert splits[0].min() >= 90
    assert splits[-1][3] > 340


def test_rewards_that_never_came_do_not_block_an_arm():
    agent = tracker(2)
    agent.act_many(500, mask=[False, True], draws=None)
    assert np.mean(play(agent, coins([0.3, 0.8], 500))[100:] == 1) > 0.9


def test_a_warm_start_heeds_the_order_of_the_history():
    agent = tracker(2)
    history = np.concatenate([coins([0.9, 0.3], 1500), coins([0.3, 0.6], 300)])
    agent.warm_start([0, 1] * 1800, history.ravel())
    assert agent.belief()["means"] == pytest.approx([0.3, 0.6], abs=0.07)
    assert np.mean([decision.action for decision in agent.act_many(100, draws=None)]) > 0.9


@pytest.mark.parametrize("seed", range(30))
def test_any_rewards_in_any_order_leave_a_finite_belief(seed):
    rng = np.random.default_rng(seed)
    n_arms = int(rng.choice([1, 2, 7, 70]))
    values = rng.choice([0, 1, -1e100, 1e100, 5e-324, 1e-190, 0.1, 1e9 + 1], rng.integers(1, 5))
    agent = tracker(n_arms, seed)
    for _ in range(20):
        agent.act_many(int(rng.integers(40)), draws=None)
        waiting = agent.pending()
        for place in rng.permutation(len(waiting))[: rng.integers(40)]:
            number, arm, _ = waiting[place]
            agent.update(arm, float(rng.choice(values)), decision=number)
        json.dumps(agent.belief(), allow_nan=False)
        assert np.isfinite(agent.scores).all()
        assert sum(agent.belief()["worlds"].values()) == pytest.approx(1)


def test_pending_pulls_are_counted_on_a_grid_of_prices_too():
    agent = agents.make("grid(agent='arm-tracker')", gym.spaces.Box(0.0, 1.0, (1,), np.float64))
    agent.act_many(22)
    assert agent.inner.outstanding.counts.tolist() == [2] * 11


@pytest.mark.parametrize("name", ["new", "long-lived", "amounts"])
def test_a_file_of_the_first_model_keeps_its_belief_and_carries_on(name):
    agent = agents.load(FIRST_MODEL / f"{name}.json")
    saved, belief = json.loads((FIRST_MODEL / f"{name}.belief").read_bytes()), agent.belief()
    assert belief["best_action"] == saved["best_action"]
    assert belief["means"] == pytest.approx(saved["means"], abs=0.2 * saved["uncertainty"])
    assert belief["uncertainties"] == pytest.approx(saved["uncertainties"], rel=0.25)
    for number, arm, _ in agent.pending():
        agent.update(arm, 0 if name == "long-lived" else 250, decision=number)
    table = coins([0.2, 0.3, 0.6], 3000)
    if name == "amounts":
        table = np.random.default_rng(0).normal([200, 230, 260], 40, (3000, 3))
    assert np.mean(play(agent, table[:500]) == 2) > (0.7 if name == "new" else 0.95)
    assert np.mean(play(agent, table[:, ::-1])[1500:] == 0) > 0.9


def test_a_file_with_an_impossible_trend_keeps_its_belief_and_carries_on():
    file = FIRST_MODEL.with_name("arm-tracker-4") / "refunds.json"
    agent, saved = agents.load(file), json.loads(file.with_suffix(".belief").read_bytes())
    assert agent.belief()["means"] == pytest.approx(saved["means"], abs=0.02)
    assert agent.forecaster.scale.varied == 4
    assert agent.forecaster.absolute.trending.states[:, -1].min() > 0
    assert np.mean(play(agent, 30 * coins([0.03, 0.04, 0.15, 0.05], 6000))[4000:] == 2) > 0.8


def test_a_file_of_the_first_model_that_placeholders_had_spoilt_recovers():
    agent = agents.load(FIRST_MODEL / "spoilt.json")
    table = np.random.default_rng(0).normal([200, 230, 260], 40, (3000, 3))
    assert np.mean(play(agent, table)[2000:] == 2) > 0.9
