import math

import gymnasium as gym
import numpy as np
import pytest

import agents
from agents.lif.stabilized import PARTS
from evaluation.playing.tally import Tally
from tests.problems import PRICES, play


def profit(price):
    return -0.04 * price**2 + 12 * price + 800


def noisy(sd):
    noise = np.random.default_rng(0)
    return lambda price: profit(price) + noise.normal(0, sd)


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


def test_td1s_middle_is_the_phases_nearest_the_centre():
    detector = agents.make("lif-td1-sp1", PRICES).detector
    for period in range(4, 30):
        cosines = np.cos(2 * np.pi * np.arange(period) / period)
        sides = np.sign(cosines) * (abs(cosines) > abs(cosines).min() + 1e-9)
        assert [detector.side(phase, period) for phase in range(period)] == sides.tolist()


def test_sp2_rests_and_then_makes_one_small_oscillation():
    agent = agents.make("lif-td2-sp2", PRICES, start=150, pause=30)
    swing = np.array(prices_of(agent, 125)) - 150
    probe = 2 * np.cos(2 * np.pi * np.arange(56, 76) / 20)  # The top is found on step 20 + 5.
    assert swing[25:] == pytest.approx([*[0] * 30, *probe, *[0] * 30, *-probe], abs=1e-9)
    assert (agent.verdicts, agent.alarms) == (2, 0)


@pytest.mark.parametrize(("percentage", "steps"), [(20, 2), (70, 7)])
def test_sp1_hands_back_when_enough_rewards_are_off(percentage, steps):
    agent = agents.make("lif-td2-sp1", PRICES, start=150, percentage=percentage)
    prices_of(agent, 25, noisy(0.1))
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


def test_sp1s_noise_is_the_standard_error_of_a_new_reward_at_the_centre():
    agent = agents.make("lif-td2-sp1", PRICES, start=150, learning_rate=1e-12)
    assert agent.diagnostics() == {}
    prices_of(agent, 25, noisy(0.1))
    design = np.vander(agent.oscillator.prices - 150, 3)
    variance = np.linalg.lstsq(design, agent.oscillator.rewards)[1].item() / 17
    leverage = np.linalg.inv(design.T @ design)[2, 2]
    expected = math.sqrt(variance * (1 + leverage))
    assert agent.diagnostics() == {"expected_noise": pytest.approx(expected)}


def test_the_narrow_policy_swings_less_and_still_follows_the_top():
    agent = agents.make("lif-td2-narrow", PRICES, start=150, top_amplitude=3)
    assert np.ptp(prices_of(agent, 25)) == pytest.approx(20)
    assert np.ptp(prices_of(agent, 20)) == pytest.approx(6)
    prices_of(agent, 1000, lambda price: profit(price - 15))
    assert agent.belief()["best_action"] == pytest.approx(165, abs=0.01)


def breaks(prices, centre=150):
    """The lengths of the rests, counted between the starts of the probes."""
    away = np.flatnonzero(abs(np.array(prices) - centre) > 1e-6)
    starts = away[np.diff(away, prepend=-9) > 2]
    return (np.diff(starts, prepend=-20) - 20).tolist()


def test_the_break_grows_to_its_limit_and_starts_afresh_after_a_drift():
    settings = {"policy": "growing", "pause": 12, "growth": 2, "max_pause": 52}
    agent = agents.make("lif-td2-sp2", PRICES, start=150, **settings)
    assert breaks(prices_of(agent, 25 + 288)[25:]) == [12, 24, 48, 52, 52]
    while agent.holding:
        prices_of(agent, 1, lambda price: profit(price - 20))
    while not agent.holding:
        prices_of(agent, 1, lambda price: profit(price - 20))
    assert agent.policy.rest == 12


@pytest.mark.parametrize("policy", ["growing", "sp1+sp2"])
def test_late_rewards_of_a_probe_are_not_taken_for_those_of_a_break(policy):
    agent = agents.make("lif-td2-sp2", PRICES, start=150, policy=policy, pause=10)
    prices_of(agents.delayed(agent, 45), 2000, noisy(1e-3))
    assert agent.verdicts > 20
    assert agent.alarms == 0


@pytest.mark.parametrize(
    ("curve", "steps"),
    [
        (lambda price: profit(price) - 10, 3),  # SP1 sees the level fall.
        (lambda price: profit(price) + price - 150, 170),  # Only SP2 sees a tilt: figure 9.
    ],
)
def test_either_of_sp1_and_sp2_can_hand_back(curve, steps):
    agent = agents.make("lif-td2-sp2", PRICES, start=150, policy="sp1+sp2", learning_rate=1e-9)
    prices_of(agent, 25, noisy(0.1))
    prices_of(agent, steps - 1, curve)
    assert agent.holding
    prices_of(agent, 1, curve)
    assert not agent.holding


@pytest.mark.parametrize(("start", "confirmed"), [(149, True), (148.5, False)])
def test_the_second_stage_keeps_the_centre_and_is_stricter(start, confirmed):
    # y* is 0.4 for each unit from the peak: both pass TD2's 0.7, and only one the finer 0.5.
    agent = agents.make("lif-td2-sp2", PRICES, start=start, detector="two-stage", row=1)
    prices_of(agent, 21 + 59)
    assert (agent.holding, agent.oscillator.centre) == (False, pytest.approx(start))
    prices_of(agent, 1)
    assert agent.holding == confirmed


@pytest.mark.parametrize(
    ("changed", "best", "found"), [(False, 150.4, True), (False, 150.6, False), (True, 150, False)]
)
def test_the_perfect_detector_needs_a_still_curve_and_a_near_peak(changed, best, found):
    agent = agents.make("lif-td2-sp2", PRICES, start=150, detector="perfect")
    assert agent.oracle
    for _ in range(40):
        price = agent.act(truth={"changed": changed, "best_action": best})
        agent.update(price, profit(price[0]))
    assert agent.holding == found


@pytest.mark.parametrize(
    ("sd", "shortest", "longest"), [(0, 8, 8), (20, 56, 104), (1e90, 400, 400)]
)
def test_the_integration_time_follows_the_noise(sd, shortest, longest):
    agent = agents.make("lif-td2-sp2", PRICES, timing="noise")
    prices_of(agent, 21, noisy(sd))
    period = agent.diagnostics()["integration_time"]
    assert shortest <= period <= longest
    swing = 10 * np.cos(2 * np.pi * np.arange(22, 23 + period) / period)
    assert prices_of(agent, period + 1) == pytest.approx(110 + swing)
    # At 110 the slope is 3.2, so y* is 16.
    assert agent.oscillator.centre == pytest.approx(110 + 1.6 * min(20 / period, 1))


@pytest.mark.parametrize(
    "parts",
    [{kind: name} for kind, (_, known) in PARTS.items() for name in known],
    ids=str,
)
def test_every_part_refuses_nonsense_by_name(parts):
    for parameter in agents.StabilizedLiF.parameters(**parts):
        for value in (np.nan, -1, "nonsense"):
            with pytest.raises((ValueError, TypeError), match=parameter):
                agents.make("lif-td2-sp2", PRICES, **parts | {parameter: value})


def test_tests_for_change_are_scored_as_documented():
    tally = Tally(10)
    moving = [0, 0, 1, 1, 0, 0, 0, 1, 0, 1]
    tests = [[0], [1], [0], [], [0, 1, 1], [1], [], [0], [0], [1]]
    verdicts = alarms = 0
    for moves, made in zip(moving, tests, strict=True):
        verdicts, alarms = verdicts + len(made), alarms + sum(made)
        tally.add(0.0, 0.0, 0.0, 0.0)
        tally.watch(bool(moves), verdicts, alarms)
    scores = {"changes": 3, "detections": 2, "detection_delay": (2 + 0) / 2, "false_alarms": 2}
    assert tally.totals(False).items() >= (scores | {"accuracy": 3 / 8}).items()


@pytest.mark.parametrize(
    "parts",
    ["timing='noise', policy='sp1+sp2'", "detector='two-stage', policy='growing'"],
)
def test_mixed_parts_survive_saving(parts, tmp_path):
    agent = agents.make(f"lif-td1-sp2({parts})", PRICES)
    prices_of(agent, 700, noisy(10))
    agent.save(tmp_path / "agent.json")
    twin = agents.load(tmp_path / "agent.json")
    assert prices_of(twin, 700, noisy(10)) == prices_of(agent, 700, noisy(10))
    assert twin.verdicts > 0
