"""A price agent's range changes."""

import numpy as np
import pytest

import agents
from agents.compiled import compiled
from tests.live import LIVE, SAVED, carry_on, snapshot, veteran
from tests.problems import PRICES

LEARNERS = [name for name, kind in LIVE if kind == "prices" and name != "random"]


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize(("low", "high"), [(120, 260), (60, 170)])
def test_what_was_learnt_carries_over(name, low, high, tmp_path):
    agent = veteran(name, "prices", steps=3000)
    pending = agent.pending()
    agent.set_range(low, high)
    agent.save(tmp_path / "agent.json")
    agent = agents.load(tmp_path / "agent.json")
    assert (agent.low, agent.action_space.high.item(), agent.pending()) == (low, high, pending)
    assert agent.belief()["best_action"] == pytest.approx(140, abs=9)
    prices = carry_on(agent, 1500)
    assert low <= min(prices) <= max(prices) <= high
    assert np.median(prices) == pytest.approx(140, abs=12)


@pytest.mark.parametrize("name", [name for name in LEARNERS if name != "epsilon-first"])
def test_a_peak_that_was_out_of_reach_is_found(name):
    agent = agents.make(name, PRICES, seed=0)
    agent.set_range(50, 125)
    carry_on(agent, 1000)
    agent.set_range(50, 180)
    assert np.median(carry_on(agent, 4000)[-1000:]) == pytest.approx(140, abs=9)


def test_a_parabola_is_the_same_fit_in_the_new_units():
    moved, direct = (agents.make("quadratic-ts", PRICES) for _ in range(2))
    history = [110, 130, 150, 155, 190], [3, 7, 8, 6, 1]
    moved.warm_start(*history)
    for agent in (moved, direct):
        agent.set_range(20, 230)
    direct.warm_start(*history)
    for name in moved.fit.fields:
        assert getattr(moved.fit, name) == pytest.approx(getattr(direct.fit, name))


def test_the_first_centre_need_not_lie_in_a_later_range():
    agent = agents.make("lif-2(start=110)", PRICES)
    agent.set_range(150, 250)
    assert agent.belief()["best_action"] == 150


def test_a_refused_range_changes_nothing():
    agent = agents.make("lif-2(amplitude=30)", PRICES)
    before = snapshot(agent)
    for low, high, message in ((5, 5, "above 5"), (0, np.inf, "finite"), (0, 10, "amplitude")):
        with pytest.raises(ValueError, match=message):
            agent.set_range(low, high)
    assert snapshot(agent) == before

    class Fixed(agents.PriceAgent):
        @compiled
        def choose(self):
            return self.low

    with pytest.raises(TypeError, match="carry_over"):
        Fixed(PRICES).set_range(0, 1)


@pytest.mark.parametrize("name", ["grid", "tv-gp-ucb", "peak-tracker"])
def test_a_mistyped_range_can_be_put_right(name):
    agent = veteran(name, "prices", steps=2000)
    agent.set_range(1000, 2000)
    agent.set_range(100, 200)
    assert agent.belief()["best_action"] == pytest.approx(140, abs=5)


@pytest.mark.parametrize("name", ["grid", "tv-gp-ucb"])
def test_a_file_with_no_record_does_not_lose_what_it_learnt(name):
    agent = agents.load(SAVED / "format-1" / f"{name}.prices.json")
    with pytest.raises(ValueError, match="feed it 256 more"):
        agent.set_range(100, 220)
    carry_on(agent, 253)
    agent.set_range(100, 220)
    assert agent.high == 220
