"""`arm-tracker` when how late a reward comes depends on the arm, or on the reward."""

import heapq

import numpy as np
import pytest

import evaluation
from agents.trackers.arm.backlog import Backlog
from agents.trackers.arm.pending import SLOW, STALE, TIMELY, Pending
from tests.test_agents.test_arm_tracker import tracker

RATES = np.array([0.1, 0.14, 0.2, 0.3])


def regret(delay, runs, switch=False):
    """The mean over runs of 4,000 steps. `delay` is a function of a generator, arm and reward."""
    lost = 0
    for seed in range(runs):
        agent, rng, queue = tracker(4, seed), np.random.default_rng(seed), []
        for step in range(4000):
            rates = RATES[::-1] if switch and step >= 2000 else RATES
            arm = agent.act()
            reward, lost = int(rng.random() < rates[arm]), lost + 0.3 - rates[arm]
            heapq.heappush(queue, (step + delay(rng, arm, reward), agent.clock, arm, reward))
            while queue and queue[0][0] <= step:
                _, number, arm, reward = heapq.heappop(queue)
                agent.update(arm, reward, decision=number)
    return lost / runs


def test_one_slow_arm_costs_little_more_than_waiting_for_all():
    assert regret(lambda _, arm, __: 300 * (arm == 0), 12) < 1.3 * regret(lambda *_: 300, 12)


def test_sales_that_come_at_any_time_within_a_window_cost_little_more_than_waiting_for_all():
    def window(rng, _, reward):
        return min(rng.geometric(1 / 40), 200) if reward else 200

    assert regret(window, 16, switch=True) < 1.3 * regret(lambda *_: 200, 16, switch=True)


def test_a_reward_is_slow_if_its_arms_always_are_and_otherwise_stale():
    pending = Pending(2)
    assert {pending.close(0, step, step) for step in range(1, 1000, 2)} == {TIMELY}
    assert pending.close(1, 500, 1000) == SLOW
    assert pending.close(0, 502, 1000) == STALE


@pytest.mark.parametrize(("stragglers", "released"), [(0, [3, 5, 8]), (4, [3, 5])])
def test_waiting_sales_come_out_in_the_order_of_their_steps(stragglers, released):
    backlog = Backlog(1)
    backlog.note(1.0, 20)
    backlog.note(0.0, 10)
    for step in (15, 5, 8, 3):
        assert backlog.hold(0, 1.0, step)
    popped = [backlog.pop(stragglers) for _ in range(4)]
    assert [step for arm, _, step in popped if arm == 0] == released


def test_a_level_that_is_new_with_each_batch_is_not_taken_for_switches():
    level = {"kind": "daily-swings", "day": 400, "sd": 0.4}
    env = f"DriftingArms-v0(n_arms=3, drift={level}, mean_range=(0.15, 0.35), horizon=30_000)"
    names, delay = ["arm-tracker", "random"], {"batch": 400}
    results = evaluation.benchmark(env, names, runs=40, seed=3, delay=delay, jobs=1)
    regrets = results.runs.groupby("agent")["regret"].mean()
    assert regrets["arm-tracker"] < 0.11 * regrets["random"]
