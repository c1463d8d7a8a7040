"""`ClickLog-v0` replays a log without bias, or refuses it."""

import numpy as np
import pytest
from gymnasium.spaces import Discrete

import agents
from bandit_envs.clicks.log import read_log
from bandit_envs.clicks.replay import ClickLogEnv
from bandit_envs.files.source import Source


def text(arms, clicks, chances=None, name="propensity"):
    columns = [arms, np.asarray(clicks, int), *([] if chances is None else [chances])]
    header = "arm,click" if chances is None else f"arm,click,{name}"
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))])


def rate(env, choose, runs):
    rewards = []
    for seed in range(runs):
        (_, info), over = env.reset(seed=seed), False
        while not over:
            _, reward, _, over, info = env.step(choose(np.flatnonzero(info["action_mask"])))
            rewards.append(reward)
    return np.mean(rewards)


def favouring(rng, visits, share, turn, n_arms=5):
    """Arms take turns to pay 0.9 rather than 0.1, and the logger gives that arm this `share`."""
    best = np.arange(visits) // turn % n_arms
    others = (best + rng.integers(1, n_arms, size=visits)) % n_arms
    arms = np.where(rng.random(visits) < share, best, others)
    clicks = rng.random(visits) < np.where(arms == best, 0.9, 0.1)
    return arms, clicks, np.where(arms == best, share, (1 - share) / (n_arms - 1))


@pytest.mark.parametrize("name", ["propensity_score", "probability"])
def test_rejection_sampling_finds_the_true_rate(saved, name):
    rng = np.random.default_rng(0)
    arms, clicks, chances = favouring(rng, 40_000, 0.8, 2000)
    assert clicks[arms == 0].mean() > 0.7  # Each arm's true rate over the log is 0.26.
    env = ClickLogEnv(saved(text(arms, clicks, chances, name)))
    assert "leaves about 1,000 steps" in env.note
    assert rate(env, min, 4) == pytest.approx(0.26, abs=0.025)
    assert rate(env, rng.choice, 4) == pytest.approx(0.26, abs=0.025)


def test_a_live_agents_own_log_gives_the_true_rate(saved):
    rng, agent, rows = np.random.default_rng(0), agents.make("exp3s", Discrete(2), 0), []
    for batch in range(150):
        decisions = agent.act_many(100, draws=100)
        means = (0.9, 0.1) if batch // 25 % 2 else (0.1, 0.9)
        clicks = [int(rng.random() < means[decision.action]) for decision in decisions]
        agent.update_many([decision.number for decision in decisions], clicks)
        rows += [(d.action, c, d.probability) for d, c in zip(decisions, clicks, strict=True)]
    arms, clicks, chances = zip(*rows, strict=True)
    assert np.mean(clicks) > 0.7
    env = ClickLogEnv(saved(text(arms, clicks, chances, "probability")))
    assert rate(env, rng.choice, 30) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(
    ("share", "turn", "stated", "message"),
    [
        (0.9, 200, None, "repeats the last article in 4.% of the visits after no click"),
        (0.29, 4000, None, "times as often as a uniform random choice would in one stretch"),
        (0.9, 200, 0.2, "repeats the last article"),
        (0.9, 200, 1, "has a propensity of 1"),
        (0.2, 200, 1, "has a propensity of 1"),
        (0.2, 200, 0.5, "no propensity below 0.5, which is impossible"),
        (0.9, 200, [0.5, 0.125], "Its propensities do not make up for that"),
        (0.2, 200, ["0.3", "0.1", ""], "every visit needs a propensity"),
        (0.2, 200, [0.2, 0], r"line \d: the propensity '0.0' is not in \(0, 1\]"),
    ],
)
def test_even_totals_do_not_hide_an_adaptive_log(saved, share, turn, stated, message):
    arms, clicks, _ = favouring(np.random.default_rng(0), 20_000, share, turn)
    stated = stated and np.resize(stated, 20_000)
    with pytest.raises(ValueError, match=message):
        ClickLogEnv(saved(text(arms, clicks, stated)))


def test_a_logger_that_stays_only_after_a_click_is_refused(saved):
    rng = np.random.default_rng(0)
    clicks = rng.random(2000) < 0.5
    arms = np.cumsum(np.append(0, ~clicks[:-1])) % 2
    with pytest.raises(ValueError, match="100% of the visits after a click"):
        ClickLogEnv(saved(text(arms, clicks)))


def test_an_abandoned_article_is_not_taken_for_a_withdrawn_one(saved):
    rng = np.random.default_rng(0)
    early, late = rng.integers(3, size=3000), rng.choice(2, 9000, p=[0.7, 0.3])
    chances = np.append(np.full(3000, 1 / 3), np.where(late, 0.3, 0.7))
    with pytest.raises(ValueError, match=r"shows '2' 0\.2\d times as often"):
        ClickLogEnv(saved(text(np.append(early, late), np.zeros(12_000), chances)))


@pytest.mark.parametrize("seed", range(4))
def test_honest_uniform_logs_pass(saved, seed):
    rng = np.random.default_rng(seed)
    for _ in range(15):
        n_arms, visits = rng.choice([2, 3, 5, 34, 80]), int(10 ** rng.uniform(1.3, 3.8))
        arms, clicks = rng.integers(n_arms, size=visits), rng.random(visits) < rng.random()
        chances = [None, np.full(visits, round(1 / n_arms, 2)), [""] * visits][rng.integers(3)]
        log = read_log(Source.of(saved(text(arms, clicks, chances))))
        assert (log.visits, log.is_uniform) == (visits, True)


def test_an_article_that_has_only_just_come_is_no_sign_of_bias(saved):
    arms = np.append(np.random.default_rng(0).integers(3, size=5000), [3, 0, 3])
    _, info = ClickLogEnv(saved(text(arms, np.zeros(len(arms))))).reset(seed=0)
    assert info["action_mask"].tolist() == [1, 1, 1, 0]
