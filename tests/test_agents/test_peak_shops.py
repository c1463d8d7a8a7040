"""The peak tracker in a shop that sells a Poisson number of units: losses, ladders and bad data."""

import numpy as np
import pytest

import agents
from agents.trackers.peak.ladder import Ladder
from tests.live import snapshot
from tests.test_agents.test_peak_real_life import tracker


def logit(middle, visitors=40):
    return lambda price: visitors / (1 + np.exp((price - middle) / 10))


def elastic(elasticity):
    return lambda price: 50 * (price / 15) ** -elasticity


def sell(agent, demand, steps, rng, cost=25, rungs=None, report=None, noise=True):
    """The share of the best profit that it loses."""
    prices = []
    for _ in range(steps):
        price = agent.act().item()
        prices.append(price := min(rungs or [price], key=lambda rung: abs(rung - price)))
        reward = (price - cost) * (rng.poisson(demand(price)) if noise else demand(price))
        agent.update(price, report(reward, rng) if report else reward)
    allowed, prices = np.array(rungs or np.linspace(agent.low, agent.high, 1001)), np.array(prices)
    return 1 - np.mean((prices - cost) * demand(prices)) / max((allowed - cost) * demand(allowed))


def shops(low=30.0, high=100.0, count=8):
    return [(tracker(low, high, seed), np.random.default_rng(seed)) for seed in range(count)]


@pytest.mark.parametrize(
    ("low", "high", "cost", "elasticity", "bound"),
    [(1, 50, 10, 3, 0.03), (2, 200, 6, 2.5, 0.12), (1, 20, 12, 4, 0.06)],
)
def test_losses_that_dwarf_the_profit_are_avoided(low, high, cost, elasticity, bound):
    """One step at the lowest price loses the profit of about 55 to 180,000 steps."""
    losses = [sell(a, elastic(elasticity), 2000, rng, cost) for a, rng in shops(low, high)]
    assert np.mean(losses) < bound


def shop_with_a_floor():
    agent, rng = shops(1, 50)[1]
    sell(agent, elastic(3), 500, rng, cost=10)
    assert agent.window.low > 9
    return agent, rng


def test_prices_that_made_a_loss_are_tried_again_when_the_cost_falls():
    agent, rng = shop_with_a_floor()
    sell(agent, elastic(3), 1000, rng, cost=4)
    assert agent.belief()["best_action"] == pytest.approx(6, abs=1.5)


def test_a_wild_loss_at_the_first_low_price_does_not_hide_the_peak_below_it():
    for agent, rng in shops():
        for step in range(1000):
            price = agent.act().item()
            wild = step < 2 and price < 65
            agent.update(price, -1e5 if wild else (price - 25) * rng.poisson(logit(30, 400)(price)))
        assert agent.belief()["best_action"] == pytest.approx(39, abs=4)


def test_heavy_losses_stay_out_of_a_new_range():
    agent, rng = shop_with_a_floor()
    agent.set_range(0.5, 60)
    assert agent.floor.price > 9
    assert sell(agent, elastic(3), 500, rng, cost=10) < 0.05


@pytest.mark.parametrize("rungs", [[40, 65, 90], [30, 65, 100], [39, 49, 99], [45, 85]])
@pytest.mark.parametrize("noise", [True, False])
def test_a_ladder_of_a_few_prices_loses_little(rungs, noise):
    def loss(agent, rng):
        return [sell(agent, logit(m), 1500, rng, rungs=rungs, noise=noise) for m in (60, 115, 40)]

    assert np.mean([loss(*shop) for shop in shops(count=3)]) < 0.02


def test_the_best_rung_is_the_belief_until_rounding_ends():
    agent, rng = shops()[0]
    sell(agent, logit(60), 500, rng, rungs=[40, 65, 90])
    assert agent.belief()["best_action"] == pytest.approx(65)
    sell(agent, logit(60), 1000, rng)
    assert agent.belief()["best_action"] == pytest.approx(53.8, abs=4)


def test_a_ladder_keeps_the_points_that_led_to_each_rung():
    ladder = Ladder()
    for asked, charged in [(0.4, 0.5), (-0.9, -0.5), (0.1, 0.5), (-0.3, -0.5), (-0.1, 0.0)]:
        ladder.add(asked, charged, 0.5)
    table = np.array([ladder.starts, ladder.rungs, ladder.ends]).T[: ladder.size]
    assert table.tolist() == [[-0.9, -0.5, -0.3], [-0.1, 0.0, -0.1], [0.1, 0.5, 0.4]]
    ladder.add(0.2, 0.25, 0.25)  # That point used to lead elsewhere.
    assert (ladder.size, ladder.coarse) == (1, False)


@pytest.mark.parametrize(("edge", "kept"), [(70, 0.3), (50, 0.3), (80, 0.6)])
def test_the_uncertainty_covers_a_best_price_on_the_edge_of_a_cliff(edge, kept):
    def demand(price):
        return 40 * (1 - price / 200) * np.where(price < edge, 1, kept)

    beliefs = []
    for agent, rng in shops():
        for _ in range(10):
            sell(agent, demand, 250, rng)
            beliefs.append(agent.belief())
    errors, spreads = np.array([(b["best_action"] - edge, b["uncertainty"]) for b in beliefs]).T
    assert np.mean(abs(errors) <= 2 * spreads) >= 0.85
    assert spreads.mean() < 2 * abs(errors).mean()


def loss_after(prices, demand):
    losses = []
    for agent, rng in shops(count=40):
        past = prices(rng)
        agent.warm_start(past, (past - 25) * rng.poisson(demand(past)))
        losses.append(sell(agent, logit(60), 200, rng))
    return np.mean(losses)


def varied(rng):
    return rng.uniform(30, 100, 200)


@pytest.fixture(scope="module")
def loss_without_history():
    return loss_after(lambda rng: np.zeros(0), logit(60))


@pytest.mark.parametrize(
    ("prices", "demand"),
    [
        (varied, logit(90)),
        (varied, logit(45)),
        (varied, logit(75, visitors=22)),
        (varied, logit(60, visitors=120)),
        (lambda rng: np.repeat([35.0, 85.0], 100), logit(60)),
    ],
    ids=["higher", "lower", "the same profit at its peak", "busier", "two prices"],
)
def test_a_misleading_history_is_hardly_worse_than_none(prices, demand, loss_without_history):
    assert loss_after(prices, demand) < 1.2 * loss_without_history


def test_a_sound_history_is_better_than_none(loss_without_history):
    assert loss_after(varied, logit(60)) < 0.85 * loss_without_history


@pytest.mark.parametrize(
    ("share", "spoil"),
    [
        (0.3, lambda reward: -1.0),
        (0.3, lambda reward: 9999.0),
        (0.02, lambda reward: 100 * reward),
        (0.1, lambda reward: 100 * reward),
        (0.1, lambda reward: reward / 100),
    ],
    ids=["-1", "9999", "a few in cents", "many in cents", "many in hundreds"],
)
def test_frequent_bad_rewards_are_passed_over(share, spoil):
    def report(reward, rng):
        return spoil(reward) if rng.random() < share else reward

    losses = [[sell(a, logit(m), 1500, r, report=report) for m in (60, 80)] for a, r in shops()]
    assert np.mean(losses) < 0.025


@pytest.mark.parametrize("rungs", [None, [8, 22, 36, 50]])
def test_a_saved_agent_keeps_its_floor_and_its_ladder(rungs, tmp_path):
    agent, rng = shops(1, 50)[0]
    sell(agent, elastic(3), 300, rng, cost=25, rungs=rungs)
    agent.save(tmp_path / "agent.json")
    twin = agents.load(tmp_path / "agent.json")
    for each in (agent, twin):
        sell(each, elastic(3), 300, np.random.default_rng(1), cost=25, rungs=rungs)
    assert snapshot(twin) == snapshot(agent)
