"""Peak trackers that earlier releases saved, at several ages. By then the best price was 140."""

import json
from pathlib import Path

import numpy as np
import pytest

import agents
from tests.live import carry_on, snapshot

FOLDER = Path(__file__).parents[1] / "fixtures" / "peak-tracker"
BELIEFS = json.loads((FOLDER / "beliefs.json").read_bytes())


def load(name):
    return agents.load(FOLDER / f"{name}.json")


def loss(prices):
    """A random price loses 37."""
    return np.mean(0.04 * (np.array(prices) - 140) ** 2)


@pytest.mark.parametrize("name", ["new", "opening", "long-lived", "sparse"])
def test_the_belief_is_close_to_the_old_one(name):
    agent, old = load(name), BELIEFS[name]
    belief = agent.belief()
    assert agent.clock == old["clock"]
    assert belief["best_action"] == pytest.approx(old["best_action"], abs=old["uncertainty"] / 2)
    assert 0.5 < belief["uncertainty"] / old["uncertainty"] < 2.5
    assert belief["change_probability"] == pytest.approx(old["change_probability"], abs=0.05)


@pytest.mark.parametrize(
    ("name", "bound"), [("new", 1.5), ("scattering", 1.5), ("opening", 0.5), ("long-lived", 0.3)]
)
def test_it_carries_on(name, bound, tmp_path):
    agent = load(name)
    agent.save(tmp_path / "again.json")
    assert snapshot(agents.load(tmp_path / "again.json")) == snapshot(agent)
    assert loss(carry_on(agent, 500)) < bound


def test_sparse_sales_carry_on():
    agent, rng, prices = load("sparse"), np.random.default_rng(0), []
    for _ in range(2000):
        prices.append(price := agent.act().item())
        agent.update(price, (price - 80) * (rng.random() < (200 - price) / 200))
    assert np.median(prices) == pytest.approx(140, abs=15)
    assert agent.learner.restarts == 0


def test_late_zeros_that_were_counted_ahead_are_not_counted_again():
    """It is of state version 3, and its zeros come 100 steps after its sales."""
    agent = load("late-zeros")
    assert agent.belief()["best_action"] == pytest.approx(139.1975, abs=1e-4)
    before, waiting = agent.learner.batch.count, agent.pending()
    for number, price, _ in waiting:
        agent.update(price, 0.0, number)
    assert (len(waiting) > 30, agent.learner.batch.count) == (True, before)
    agent.update(agent.act(), 60.0)
    assert agent.learner.batch.count == before + 1


def test_a_cost_for_each_visitor_is_remembered():
    """It is of state version 4, and each of its visitors has cost 2."""
    agent, rng, prices = load("visitor-cost"), np.random.default_rng(0), []
    assert agent.belief()["best_action"] == pytest.approx(146.7125, abs=1e-4)
    assert agent.no_sale.net(-2.0) == 0
    restarts = agent.learner.restarts
    for _ in range(2000):
        prices.append(price := agent.act().item())
        agent.update(price, (price - 80) * (rng.random() < (200 - price) / 200) - 2)
    assert np.median(prices) == pytest.approx(140, abs=15)
    assert agent.learner.restarts == restarts


@pytest.mark.parametrize("name", ["opening", "long-lived"])
@pytest.mark.parametrize(("low", "high"), [(100, 240), (60, 170), (130, 150), (20, 400)])
def test_the_range_can_change_although_there_is_no_record(name, low, high):
    agent = load(name)
    agent.set_range(low, high)
    assert agent.belief()["best_action"] == pytest.approx(140, abs=4)
    assert np.median(carry_on(agent, 1000)[500:]) == pytest.approx(140, abs=4)


def test_a_range_that_would_lose_the_curve_is_refused():
    agent = load("long-lived")
    before = snapshot(agent)
    with pytest.raises(ValueError, match="would lose what it has learnt"):
        agent.set_range(1000, 2000)
    assert snapshot(agent) == before
