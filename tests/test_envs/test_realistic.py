"""Shared levels, sparse sales, ladders, bad spells and comebacks."""

import math
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import agents
import evaluation
from bandit_core import spec
from bandit_envs.levels import LEVELS
from bandit_envs.prices.drifting import CURVES
from tests.problems import play
from tests.worlds import assert_optimal, history, wavy

LEVEL_LIST = [
    {"kind": "weekends", "day": 9},
    {"kind": "campaigns", "every": 90, "length": 20},
    {"kind": "daily-swings", "day": 7, "persistence": 0.5},
]
SPELL_LIST = [
    "wild-first",
    {"kind": "placeholders", "every": 70, "length": 9},
    {"kind": "new-units", "at": 150},
]
EVERYTHING = {
    "DriftingPrice-v0": {
        "curve": "two-hills",
        "drift": [{"kind": "comeback", "calm": 222}, *LEVEL_LIST],
        "noise": ["poisson", *SPELL_LIST],
        "ladder": 7,
    },
    "DriftingArms-v0": {
        "drift": [{"kind": "comeback", "calm": 222}, *LEVEL_LIST],
        "noise": [{"kind": "sale", "prices": [1, 2, 3, 4, 5]}, *SPELL_LIST],
    },
    "PiecewiseBernoulli-v0": {"noise": ["bernoulli", *SPELL_LIST]},
}


def played(env, action, seed=0):
    """The rewards and the regrets of one action on every step."""
    env.reset(seed=seed)
    steps = [env.step(action) for _ in range(env.horizon)]
    return np.array([(reward, info["regret"]) for _, reward, _, _, info in steps]).T


def factors(level, horizon):
    env = gym.make("DriftingArms-v0", drift=level, mean_range=(1, 1), noise=0, horizon=horizon)
    return history(env)[0][:, 0]


@pytest.mark.parametrize("name", EVERYTHING)
def test_blocks_loops_copies_and_vectors_all_agree(name):
    settings = EVERYTHING[name] | {"horizon": 400}
    env, cut = gym.make(name, **settings), gym.make(name, **settings)
    for size in (1, 37):
        cut.block_size = size
        np.testing.assert_equal(history(env), history(cut))
    copy = pickle.loads(pickle.dumps(env))
    np.testing.assert_equal(played(copy, env.highest), played(env, env.highest))

    native, synced = (gym.make_vec(name, 2, mode, **settings) for mode in (None, "sync"))
    assert data_equivalence(native.reset(seed=0), synced.reset(seed=0))
    for _ in range(450):
        actions = native.action_space.sample()
        assert data_equivalence(native.step(actions), synced.step(actions), exact=True)

    agent = "ucb" if env.discrete else "lif-2"
    run = evaluation.benchmark(spec.spell(name, settings), agent, runs=1, jobs=1).runs.iloc[0]
    regret = play(
        agents.make(agent, env.action_space, seed=int(run["agent_seed"])),
        env,
        seed=int(run["world_seed"]),
    )[1]
    assert run["regret"] == pytest.approx(regret)


def test_levels_by_hand():
    weekends = {"kind": "weekends", "day": 2, "factor": 0.25}
    assert factors(weekends, 15).tolist() == [1] * 10 + [0.25] * 4 + [1]
    assert factors({"kind": "time-of-day", "day": 4}, 4) == pytest.approx([1.5, 1, 0.5, 1])
    campaign = {"kind": "campaigns", "at": 10, "length": 2, "factor": 3}
    assert factors([weekends, campaign], 12)[8:].tolist() == [1, 3, 0.75, 0.25]


def test_random_levels_follow_their_laws():
    daily = factors({"kind": "daily-swings", "day": 2, "sd": 0.3, "persistence": 0.6}, 40_000)
    logs = np.log(daily[::2])
    assert np.array_equal(daily[::2], daily[1::2])
    found = daily.mean(), logs.std(), np.corrcoef(logs[1:], logs[:-1])[0, 1]
    assert found == pytest.approx((1, 0.3, 0.6), abs=0.015)
    campaigns = factors({"kind": "campaigns", "every": 20, "length": 5}, 40_000)
    assert np.mean(campaigns == 2) == pytest.approx(1 - 0.95**5, abs=0.015)


@pytest.mark.parametrize("curve", [*CURVES, wavy])
def test_a_level_multiplies_the_whole_curve(curve):
    drift, level = ["jumps", "level"], {"kind": "weekends", "day": 1}
    plain, dipping = (
        gym.make("DriftingPrice-v0", curve=curve, drift=drift, noise=0, horizon=7)
        for drift in (drift, [level, *drift])
    )
    for price in (100, 140, 190):
        assert played(dipping, price) == pytest.approx(played(plain, price) * [*[1] * 5, 0.5, 0.5])


@pytest.mark.parametrize("level", LEVELS)
def test_a_level_multiplies_the_same_arms_and_chances_stop_at_one(level):
    plain, moved = (
        history(gym.make("DriftingArms-v0", drift=drift, noise=1))[0]
        for drift in ("switching", [level, "switching"])
    )
    ratios = moved / plain
    np.testing.assert_allclose(ratios, ratios[:, :1].repeat(5, axis=1))
    assert np.ptp(ratios) >= 0.5
    chances = history(gym.make("DriftingArms-v0", drift=[level, "switching"]))[0]
    assert np.array_equal(chances, moved.clip(max=1))


@pytest.mark.parametrize(
    ("name", "noise"), [("DriftingPrice-v0", 5), ("DriftingArms-v0", "bernoulli")]
)
def test_bad_spells_change_rewards_and_never_regret(name, noise):
    spells = [
        {"kind": "wild-first", "value": -7},
        {"kind": "placeholders", "value": 900, "at": 4, "length": 3},
        {"kind": "new-units", "factor": 0.5, "at": 6},
    ]
    (rewards, regrets), (reported, same) = (
        played(gym.make(name, drift="random-walk", noise=named, horizon=20), 1)
        for named in (noise, [noise, *spells])
    )
    assert reported.tolist() == [-7, *rewards[1:3], 900, 900, 450, *rewards[6:] / 2]
    assert np.array_equal(same, regrets)


def test_random_spells_differ_between_episodes_of_a_fixed_course():
    env = gym.make("StaticPrice-v0", noise=[0, {"kind": "placeholders", "every": 99}], horizon=500)
    assert not np.array_equal(played(env, 150, seed=0), played(env, 150, seed=1))


@pytest.mark.parametrize(
    ("spell", "bounds"),
    [
        ({"kind": "placeholders", "value": 0}, (0, 1)),
        ({"kind": "placeholders", "value": -1}, (-1, 1)),
        ({"kind": "new-units", "factor": 100}, (0, 100)),
    ],
)
def test_reward_bounds_hold_what_is_reported(spell, bounds):
    env = gym.make("DriftingArms-v0", noise=["bernoulli", spell])
    env.reset(seed=0)
    assert (env.reward_bounds, env.peek()["means"].shape) == (bounds, (5,))
    with pytest.raises(ValueError, match="mean_range"):
        gym.make("DriftingArms-v0", noise=["bernoulli", spell], mean_range=(-1, 2))


def test_an_arm_pays_its_price_or_nothing():
    noise = {"kind": "sale", "prices": [5, 20]}
    env = gym.make("PiecewiseBernoulli-v0", means=[[1, 2]], noise=noise, horizon=20_000)
    for arm, price, chance in (0, 5, 0.2), (1, 20, 0.1):
        rewards = played(env, arm)[0]
        assert set(rewards) == {0, price}
        assert np.mean(rewards > 0) == pytest.approx(chance, abs=0.008)


def test_a_ladder_charges_the_nearest_rung():
    env = gym.make("StaticPrice-v0", peak=137, noise=0, ladder=30, horizon=1)
    for asked, charged in (100, 100), (114, 100), (116, 130), (176, 190), (200, 190):
        assert env.ladder.charged(asked) == charged
        loss = 0.04 * (charged - 137) ** 2
        assert played(env, asked)[:, 0] == pytest.approx([1700 - loss, loss - 0.04 * 7**2])
    sales = gym.make("StaticPrice-v0", curve="linear", noise="sale", ladder=30, horizon=100)
    assert set(played(sales, 141)[0]) == {0, 130 - 80}
    shop = gym.make("StaticPrice-v0", price_range=(9.99, 49.99), ladder=5, peak=60)
    assert history(shop)[1][0] == pytest.approx(49.99)


@pytest.mark.parametrize("curve", [*CURVES, wavy])
def test_the_best_rung_beats_every_price(curve):
    drift = ["random-walk", {"kind": "swap", "every": 900}]
    assert_optimal(gym.make("DriftingPrice-v0", curve=curve, drift=drift, ladder=13, horizon=3000))


def test_only_the_neglected_choice_shows_a_comeback():
    drift = {"kind": "comeback", "calm": 3}
    means = history(gym.make("DriftingArms-v0", drift=drift, horizon=4))[0]
    before, after = means[2:]
    assert np.flatnonzero(means[0] != after).tolist() == [before.argmin()]
    assert after.max() == pytest.approx(before.max() + 0.2)
    for height in (100, -40):
        env = gym.make(
            "DriftingPrice-v0", curve="two-hills", drift=drift, height=height, noise=0, horizon=4
        )
        rewards, regrets = played(env, 130)
        assert rewards == pytest.approx([height] * 4)
        assert regrets == pytest.approx([0, 0, 0, abs(height) * (1 / 0.7 - 1)])


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("DriftingArms-v0", {"drift": ["switching", "comeback"]}, "only one of"),
        ("DriftingArms-v0", {"drift": "weekend"}, "weekends"),
        ("DriftingArms-v0", {"noise": "sale"}, "sale needs prices"),
        ("DriftingArms-v0", {"noise": {"kind": "sale", "prices": [1, 2]}}, "each of 5 arms"),
        ("DriftingArms-v0", {"noise": {"kind": "sale", "prices": [0] * 5}}, "prices"),
        ("DriftingArms-v0", {"noise": [1, "poisson"]}, "unknown bad spell"),
        ("DriftingPrice-v0", {"noise": "placeholders"}, r"after a noise.*\[5, 'placeholders'\]"),
        ("DriftingPrice-v0", {"drift": "comeback"}, "two-hills"),
        ("DriftingPrice-v0", {"drift": {"kind": "weekends", "factor": 0}}, "factor"),
        ("DriftingPrice-v0", {"ladder": 101}, "ladder"),
        ("DriftingPriceDiscrete-v0", {"ladder": 5}, "n_prices"),
    ],
)
def test_bad_parts_are_refused(name, settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        gym.make(name, **settings)


def kinds_in(problem):
    parts = [*problem["drift"], *problem["noise"]]
    return {part["kind"] for part in parts} | problem.keys()


NEW_KINDS = {*LEVELS, "placeholders", "wild-first", "new-units", "comeback", "sale"}


@pytest.mark.parametrize("price_range", [(100, 200), (-3, 0.5), (0, 1e-3)])
def test_realistic_prices_are_valid_and_have_every_kind(price_range):
    env = gym.make("RandomPrice-v0", price_range=price_range, horizon=300, realistic=True)
    seen = set()
    for seed in range(100):
        assert_optimal(env, seed)
        assert math.isfinite(env.mean(env.highest, history(env, seed)[0][-1].tolist()))
        seen |= kinds_in(env.problem)
    assert seen >= {*NEW_KINDS, "ladder"}


@pytest.mark.parametrize("horizon", [1, 50])
def test_realistic_arms_have_every_kind_and_say_what_they_drew(horizon):
    env, seen = gym.make("RandomArms-v0", horizon=horizon, realistic=True), set()
    for seed in range(150):
        assert np.isfinite(played(env, 0, seed)).all()
        low, high = gym.make("DriftingArms-v0", **env.problem).reward_bounds
        assert env.reward_bounds[0] <= low < high <= env.reward_bounds[1]
        seen |= kinds_in(env.problem)
    assert seen >= NEW_KINDS


@pytest.mark.parametrize(
    ("name", "total"), [("RandomPrice-v0", 866_224.0265), ("RandomArms-v0", 732)]
)
def test_without_the_option_seeds_draw_the_worlds_of_the_first_release(name, total):
    env = gym.make(name, horizon=50)
    assert sum(played(env, env.highest, seed)[0].sum() for seed in range(40)) == pytest.approx(
        total
    )


def test_a_later_noise_widens_the_reward_bounds():
    env = gym.make("DriftingArms-v0")
    env.compose("none", (0, 1), ["bernoulli", "placeholders"])
    assert env.reward_bounds == (0, 99_999)
