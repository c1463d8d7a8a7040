import math

import gymnasium as gym
import numpy as np
import pytest

import agents
import evaluation
from tests.problems import PRICES, play


def profit(price):
    return -0.04 * price**2 + 12 * price + 800


def prices_of(agent, steps, curve=profit):
    prices = []
    for _ in range(steps):
        prices.append(agent.act()[0])
        agent.update(prices[-1], curve(prices[-1]))
    return prices


@pytest.mark.parametrize("name", ["lif-1", "lif-2"])
def test_plain_lif_follows_the_pseudo_code(name):
    centre, products, expected = 110, [], []
    for t in range(1, 200):
        expected.append(centre + 10 * math.cos(2 * math.pi * t / 20))
        products.append(profit(expected[-1]) * math.cos(2 * math.pi * t / 20))
        if t % 20 == 0 if name == "lif-1" else t > 20:
            centre += 0.1 * sum(products[-20:]) / 20
    assert prices_of(agents.make(name, PRICES), 199) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("period", "sides"), [(8, [1, 1, 0, -1, -1, -1, 0, 1]), (6, [1, 0, 0, -1, 0, 0])]
)
def test_td1s_middle_is_the_phases_nearest_the_centre(period, sides):
    assert (
        agents.make("lif-td1-sp1", PRICES, integration_time=period).detector.sides.tolist() == sides
    )


def test_sp2_rests_and_then_makes_one_small_oscillation():
    agent = agents.make("lif-td2-sp2", PRICES, start=150, pause=30)
    swing = np.array(prices_of(agent, 125)) - 150
    probe = 2 * np.cos(2 * np.pi * np.arange(56, 76) / 20)  # The top is found on step 20 + 5.
    assert swing[25:] == pytest.approx([*[0] * 30, *probe, *[0] * 30, *-probe], abs=1e-9)
    assert (agent.verdicts, agent.alarms) == (2, 0)


@pytest.mark.parametrize(("percentage", "steps"), [(20, 2), (70, 7)])
def test_sp1_hands_back_when_enough_rewards_are_off(percentage, steps):
    agent = agents.make("lif-td2-sp1", PRICES, start=150, percentage=percentage)
    noise = np.random.default_rng(0)
    prices_of(agent, 25, lambda price: profit(price) + noise.normal(0, 0.1))
    assert agent.holding
    assert agent.policy.expected == pytest.approx(1700, abs=0.2)
    prices_of(agent, steps - 1, lambda price: 1690)
    assert agent.holding
    prices_of(agent, 1, lambda price: 1690)
    centre = agent.oscillator.centre
    prices_of(agent, 20)
    assert (agent.holding, agent.oscillator.centre) == (False, centre)


@pytest.mark.parametrize("curve", [lambda price: 3.0, lambda price: (price - 150) ** 2])
def test_sp1_copes_with_a_flat_or_convex_top(curve):
    agent = agents.make("lif-td2-sp1", PRICES, start=150)
    prices_of(agent, 25, curve)
    assert agent.policy.expected == pytest.approx(curve(150), abs=1e-6)


@pytest.mark.parametrize("name", ["lif-1", "lif-2", "lif-td1-sp1", "lif-td2-sp2"])
def test_defaults_stretch_with_the_price_range(name):
    regrets = []
    for price_range in [(100, 200), (0.5, 2.5)]:
        env = gym.make("DriftingPrice-v0", price_range=price_range, horizon=3000)
        regrets.append(play(agents.make(name, env.action_space), env)[1])
    assert regrets[0] == pytest.approx(regrets[1])


def test_an_optimum_at_a_bound_is_found():
    agent = agents.make("lif-2", PRICES)
    assert max(prices_of(agent, 1000, lambda price: price)) == 200
    assert agent.belief()["best_action"] == 200


def test_regret_is_that_of_the_thesis():
    thesis = {
        "lif-2": 22_820,
        "lif-td1-perfect": 11_452,
        "lif-td2-perfect": 11_289,
        "lif-td2-sp1": 11_809,
        "lif-td2-sp2": 8_916,
    }
    summary = evaluation.benchmark("DriftingPrice-v0", list(thesis), runs=200, jobs=1).summary()
    assert dict(summary[["agent", "regret_mean"]].values) == pytest.approx(thesis, rel=0.05)
