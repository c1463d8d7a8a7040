import gymnasium as gym
import numpy as np
import pytest

from bandit_envs.payoff import PEAK
from bandit_envs.prices.drifting import DriftingPriceEnv
from bandit_envs.prices.drifts import DRIFTS, Drift, Movement
from bandit_envs.simulated import Course


def steps(env, action):
    env.reset(seed=0)
    return [env.step(action) for _ in range(env.horizon)]


def test_the_curve_is_equation_2():
    [(observation, reward, _, _, info)] = steps(gym.make("StaticPrice-v0", noise=0, horizon=1), 120)
    assert reward == pytest.approx(-0.04 * 120**2 + 12 * 120 + 800)
    assert info == {"regret": 36.0, "best_action": 150.0, "action": 120.0, "changed": False}
    assert observation.tolist() == [120, 1664]


def test_the_drifts_and_the_noise_are_the_thesis():
    played = steps(gym.make("DriftingPrice-v0"), np.array([150.0]))
    peaks = {step: info["best_action"] for step, (*_, info) in enumerate(played, 1)}
    expected = {2000: 150, 2001: 149.975, 2400: 140, 3800: 150, 4200: 160, 6400: 130, 9000: 170}
    assert {step: peaks[step] for step in expected} == pytest.approx(expected)
    assert sum(info["changed"] for *_, info in played) == 4000
    noise = [reward + info["regret"] - 1700 for _, reward, _, _, info in played]
    assert (np.mean(noise), np.std(noise)) == pytest.approx((0, 5), abs=0.15)


def test_prices_are_clipped_and_regret_is_against_the_best_in_range():
    [(*_, info)] = steps(gym.make("StaticPrice-v0", peak=230, horizon=1), np.array([500.0]))
    assert (info["action"], info["best_action"], info["regret"]) == (200, 200, 0)


def test_a_grid_pays_for_missing_the_optimum():
    [(*_, info)] = steps(gym.make("DriftingPriceDiscrete-v0", peak=137, horizon=1), 7)
    assert (info["best_action"], info["regret"]) == (7, pytest.approx(0.04 * 2**2))


@pytest.mark.parametrize("drift", [[(5, 5, 1)], [(1, 9, 1), (5, 12, 1)], [(1, 2)], 3])
def test_a_bad_drift_schedule_is_refused(drift):
    with pytest.raises(ValueError, match="drift"):
        gym.make("DriftingPrice-v0", drift=drift)


class Nudge(Drift):
    def begin(self, generators):
        self.shift = generators(1)[0].normal()

    def move(self, start, steps):
        return Movement(shift=self.shift)


class NudgedEnv(DriftingPriceEnv):
    def course(self, start, steps):
        changed, states, optima = super().course(start, steps)
        shift = self.np_random.normal()
        states[:, PEAK] += shift
        return Course(changed, states, optima + shift)


def first_optimum(env, seed):
    env.reset(seed=seed)
    return env.peek()["best_action"]


def test_a_subclass_with_a_random_course_shares_no_block():
    env = NudgedEnv()
    assert first_optimum(env, 0) != first_optimum(env, 1)


@pytest.mark.parametrize(
    "alter",
    [
        lambda env: env.drifts.append(Nudge(env.curve)),
        lambda env: env.compose("parabola", "nudge", 5, None, None, None),
        lambda env: env.compose("parabola", "none", 5, 120, None, None),
    ],
)
def test_an_altered_problem_does_not_reuse_the_old_block(alter, monkeypatch):
    monkeypatch.setitem(DRIFTS, "nudge", Nudge)
    env = DriftingPriceEnv()
    assert first_optimum(env, 0) == 150
    alter(env)
    optima = {first_optimum(env, seed) for seed in (0, 1)}
    assert optima == {120} or len(optima - {150}) == 2


def test_the_built_in_fixed_course_is_made_once():
    env = DriftingPriceEnv()
    blocks = [env.reset(seed=seed) and env.next_block() for seed in (0, 1)]
    assert blocks[0].states is blocks[1].states
