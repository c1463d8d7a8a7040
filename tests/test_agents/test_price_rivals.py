import numpy as np
import pytest
from gymnasium.spaces import Box

import agents
import evaluation
from agents.prices.parabola import ParabolaFit
from tests.problems import PRICES

RIVALS = ["spsa", "discounted-ls", "tv-gp-ucb", "grid"]


def prices_played(agent, profit, steps):
    prices = []
    for _ in range(steps):
        prices.append(agent.act()[0])
        agent.update(prices[-1], profit(prices[-1]))
    return np.array(prices)


def test_spsa_pairs_rewards_by_their_decisions():
    agent = agents.make("spsa", PRICES, seed=0, probe=0.1, gain=0.01)
    prices = [agent.act()[0] for _ in range(4)]
    assert sorted(prices[:2]) == sorted(prices[2:]) == [140, 160]
    # The second pair is late, so it first gives back a tenth of the way from 150 to 151.
    for decision, slope, centre in [(1, 1, 150), (4, -7, 150), (2, 1, 151), (3, -7, 150.9 - 7 / 5)]:
        agent.update(prices[decision - 1], slope * prices[decision - 1], decision)
        assert agent.centre == pytest.approx(centre)


def test_fading_the_slope_changes_neither_the_fit_nor_what_is_known_of_the_bend():
    fit = ParabolaFit()
    for price, reward in np.random.default_rng(0).random((20, 2)):
        fit.add(price, reward)
    before, uu = (*fit.coefficients(), fit.residual(), fit.determinant() / fit.uu), fit.uu
    fit.fade_slope(0.25)
    assert (*fit.coefficients(), fit.residual(), fit.determinant() / fit.uu) == pytest.approx(
        before
    )
    assert fit.uu == uu / 4


@pytest.mark.parametrize("noise", [1, 4])
def test_a_least_squares_probe_costs_its_share_of_the_noise(noise):
    rng, agent = np.random.default_rng(0), agents.make("discounted-ls", PRICES, seed=0, probe=0.5)
    prices = prices_played(agent, lambda p: rng.normal(-0.04 * (p - 137) ** 2, noise), 2000)
    assert np.mean(0.04 * (prices[1000:] - 137) ** 2) == pytest.approx(0.5 * noise, rel=0.15)


def test_least_squares_recovers_after_its_prices_were_overruled():
    agent = agents.make("discounted-ls", PRICES, seed=0, discount=0.5)
    prices_played(agent, lambda p: -((p - 120) ** 2), 20)
    for _ in range(20_000):
        agent.observe(150, -900)
    assert prices_played(agent, lambda p: -((p - 120) ** 2), 50)[-1] == pytest.approx(120, abs=1)


def test_the_filter_gives_the_posterior_of_the_time_varying_process():
    settings = {"forgetting": 0.05, "length_scale": 0.2, "signal": 3, "n_prices": 21}
    rng, agent = np.random.default_rng(0), agents.make("tv-gp-ucb", PRICES, seed=0, **settings)
    played, rewards = rng.choice(agent.prices, 30), rng.normal(size=30)
    for price, reward in zip(played, rewards, strict=True):
        agent.act()
        agent.update(price, reward)
    choice = agent.act()[0]

    prices, steps = np.append(played, agent.prices), np.append(np.arange(30), [30] * 21)
    kernel = 9 * np.exp(-0.5 * (np.subtract.outer(prices, prices) / 20) ** 2)
    kernel *= 0.95 ** (abs(np.subtract.outer(steps, steps)) / 2)
    gains = np.linalg.solve(kernel[:30, :30] + np.eye(30), kernel[:30, 30:])
    means, variances = (rewards - rewards[0]) @ gains, 9 - (gains * kernel[:30, 30:]).sum(axis=0)
    assert agent.means == pytest.approx(means, abs=1e-6)
    assert agent.variances == pytest.approx(variances, abs=1e-6)
    assert choice == agent.prices[(means + 4 * np.sqrt(agent.noise_variance * variances)).argmax()]


def test_a_grid_scales_by_the_rewards_so_far():
    agent = agents.make("grid", PRICES, agent="thompson", n_prices=3)
    assert prices_played(agent, {100: -10, 150: 30, 200: 0}.get, 3).tolist() == [100, 150, 200]
    assert agent.inner.totals.tolist() == [0, 1, 0.25]
    agent.observe(110, 70)
    agent.observe(190, 30)
    assert agent.inner.totals.tolist() == [1, 1, 0.75]


def test_a_grid_passes_on_parameters_and_the_horizon():
    assert agents.make("grid(agent='exp3s')", PRICES, horizon=50).inner.sharing == 1 / 50
    assert agents.make("grid(window=9)", PRICES).inner.window.length == 9
    assert agents.make("grid(agent='oracle-restart')", PRICES).oracle
    with pytest.raises(TypeError, match="did you mean window"):
        agents.make("grid(windw=9)", PRICES)
    with pytest.raises(ValueError, match="among arms"):
        agents.make("grid(agent='spsa')", PRICES)


@pytest.mark.parametrize("name", RIVALS)
def test_units_do_not_matter(name):
    def shares(low, width, level, unit):
        rng, space = np.random.default_rng(0), Box(low, low + width, (1,), np.float64)

        def profit(price):
            return level + unit * rng.normal(-400 * ((price - low) / width - 0.3) ** 2, 5)

        return (prices_played(agents.make(name, space, seed=0), profit, 300) - low) / width

    assert shares(0.01, 0.002, -5, 1e-3) == pytest.approx(shares(100, 100, 1700, 1), abs=1e-6)


@pytest.mark.parametrize("name", RIVALS)
@pytest.mark.parametrize("best", [100, 200])
def test_a_peak_at_a_bound_is_found(name, best):
    rng, agent = np.random.default_rng(0), agents.make(name, PRICES, seed=0)
    prices = prices_played(agent, lambda p: rng.normal(-0.04 * (p - best) ** 2, 1), 1500)
    assert abs(np.median(prices[1000:]) - best) <= 5


@pytest.mark.parametrize("name", RIVALS)
@pytest.mark.parametrize("rewards", [[0], [1e100], [-1e100, 0, 1e100], [0, 1e-300]])
def test_extreme_rewards_leave_prices_in_range(name, rewards):
    rng, agent = np.random.default_rng(0), agents.make(name, PRICES, seed=0)
    prices = prices_played(agent, lambda _: rng.choice(rewards), 500)
    assert ((prices >= 100) & (prices <= 200)).all()


@pytest.mark.parametrize(
    ("name", "original"), [("spsa", 5447), ("discounted-ls", 4474), ("tv-gp-ucb", 5121)]
)
def test_regret_is_within_15_percent_of_the_original(name, original):
    results = evaluation.benchmark("DriftingPrice-v0", name, runs=30, jobs=1)
    assert results.runs.regret.mean() < 1.15 * original
