"""`ClickLog-v0`: the formats, and that replay gives the live result."""

import copy
import gzip

import gymnasium as gym
import numpy as np
import pytest

import agents
from bandit_envs.arms.piecewise import PiecewiseBernoulliEnv
from bandit_envs.clicks import reader
from bandit_envs.clicks.replay import ClickLogEnv

VISITS = [(7, 1), (10, 0), (10, 1), (7, 0), (7, 1), (10, 1), (7, 1), (10, 0)]
R6A = "{t} {a} {c} |user 2:0.1 1:1.0 |7 2:0.3 1:1.0 |10 2:0.4 1:1.0"


def log(header, row, visits=VISITS, order=1):
    rows = [
        row.format(t=1241160900 + t, s=t, a=a, c=c, b=bool(c)) for t, (a, c) in enumerate(visits)
    ]
    return "\n".join([header, *rows[::order]]) + "\n"


def episode(env, choose, seed=0, learn=lambda action, reward: None):
    rewards, (_, info), over = [], env.reset(seed=seed), False
    while not over:
        action = choose(info["action_mask"])
        _, reward, _, over, info = env.step(action)
        learn(action, reward)
        rewards.append(reward)
    assert "regret" not in info
    return rewards


def highest(mask):
    return int(np.flatnonzero(mask)[-1])


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", R6A),
        ("", "{t} {a} {c} |user 1 9 11 |10 |7 |\r"),
        (
            ",timestamp,item_id,click,propensity_score",
            "0,2019-11-24 00:03:0{s}.44+00:00,{a},{c},0.5",
        ),
        ("Visits\n\nClicked;Article;Time;Pool", "{b};{a}.0;01/02/2024 10:0{s};7 10"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_formats_replay_by_hand(saved, monkeypatch, header, row, order):
    monkeypatch.setattr(reader, "CHUNK", 3)
    env = ClickLogEnv(saved(gzip.compress(log(header, row, order=order).encode()), "a.gz"), keep=1)
    assert (env.articles, env.malformed) == (["7", "10"], 0)
    assert episode(env, highest) == [0, 1, 1, 0]
    choices = iter([1, 0, 1, 0])
    assert episode(env, lambda mask: next(choices)) == [0, 0, 1, 1]
    with pytest.raises(gym.error.ResetNeeded):
        env.step(0)


def test_malformed_lines_are_counted_and_reported(saved, caplog):
    good = R6A.format(t=1241160999, a=7, c=1)
    bad = ["junk", good[:25], good.replace(" 1 ", " 2 "), good.replace(" 7 ", " 8 "), good + good]
    env = ClickLogEnv(saved(log("", R6A) + "\n".join(bad)), keep=1)
    assert episode(env, highest) == [0, 1, 1, 0]
    assert env.diagnostics()["malformed_lines"] == 5
    for report in (env.note, caplog.text):
        assert "Skipped 5 malformed lines of 't.csv'; the first, line 10" in report


def drawn(rng, eras, header="arm,click,pool"):
    """A uniform log. An era is a number of visits and the rates of the articles on offer."""
    rows = [header]
    for count, rates in eras:
        pool, shown = " ".join(map(str, rates)), rng.choice(list(rates), count).tolist()
        rows += [
            f"{a},{int(u < rates[a])},{pool}" for a, u in zip(shown, rng.random(count), strict=True)
        ]
    return "\n".join(rows)


def test_replay_matches_a_learning_agents_live_result(saved):
    means, rng = [[0.1, 0.3, 0.6], [0.7, 0.3, 0.2]], np.random.default_rng(0)
    replayed, live = [], []
    for seed in range(30):
        path = saved(drawn(rng, [(2400, dict(enumerate(row))) for row in means]))
        world = PiecewiseBernoulliEnv(means=means, horizon=800)
        agent, twin = (agents.make("thompson", world.action_space, seed) for _ in range(2))
        choose = lambda mask, agent=agent: agent.act(mask=mask)  # noqa: E731
        replayed.append(np.mean(episode(ClickLogEnv(path), choose, seed, agent.update)))
        world.reset(seed=seed)
        for _ in range(800):
            live.append(world.step(action := twin.act())[1])
            twin.update(action, live[-1])
    assert np.mean(live) > 0.42  # Random play earns 0.37.
    assert np.mean(replayed) == pytest.approx(np.mean(live), abs=0.035)


@pytest.mark.parametrize("header", ["arm,click,pool", "arm,click,remark"])
def test_a_changing_pool_is_followed_and_each_visit_weighs_the_same(saved, header):
    eras = [(20_000, {0: 0.5, 1: 0.8}), (20_000, {0: 0.5, **dict.fromkeys(range(2, 9), 0.2)})]
    env = ClickLogEnv(saved(drawn(np.random.default_rng(1), eras, header)), keep=1)
    masks = []
    rewards = episode(env, lambda mask: masks.append(mask.tolist()) or highest(mask))
    assert (masks[0], masks[-1]) == ([1, 1] + [0] * 7, [1, 0] + [1] * 7)
    assert np.mean(rewards) == pytest.approx(0.5, abs=0.025)  # Unweighted, it would be 0.68.
    assert env.diagnostics()["visits"] > 39_900


def test_pools_that_differ_from_visit_to_visit_leave_a_choice(saved):
    rng = np.random.default_rng(2)
    pools = [rng.choice(4, 2, replace=False).tolist() for _ in range(12_000)]
    env = ClickLogEnv(saved(drawn(rng, [(1, {a: a / 4 for a in pool}) for pool in pools])), keep=1)
    live = np.mean([max(pool) / 4 for pool in pools])
    assert np.mean(episode(env, highest)) == pytest.approx(live, abs=0.03)


def test_runs_meet_different_halves_of_a_file_and_can_be_copied(saved):
    env = ClickLogEnv(saved(drawn(np.random.default_rng(0), [(2000, {0: 0.5, 1: 0.5})])))
    first, again, other = (episode(env, highest, seed) for seed in (0, 0, 1))
    assert first == again != other
    assert len(first) == pytest.approx(500, abs=70)
    env.reset(seed=0)
    twin = copy.deepcopy(env)
    assert [twin.step(1)[1] for _ in range(50)] == first[:50]


def test_the_synthetic_log_says_so_and_replaces_its_articles():
    env, pools = ClickLogEnv(horizon=3200), []
    rewards = episode(env, lambda mask: pools.append(set(np.flatnonzero(mask))) or highest(mask))
    assert "synthetic" in env.note
    assert (len(rewards), np.median([len(pool) for pool in pools])) == (3200, 5)
    assert not pools[0] & pools[-1]
    assert sum(episode(env, lambda mask: int(mask.argmin()))) == 0
    assert env.diagnostics()["unavailable_choices"] == 3200


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("arm,click\n", "holds 0 visits"),
        ("arm,click\na,12\nb,30\n", "line 2, has the click '12'"),
        ("arm,click,visits\na,1,40\nb,0,25\n", "line 2: '40' under 'visits' counts visits"),
        ("arm,click\na,1\na,0\n", "no choice"),
        ("arm,click\nred,1\nRed,0\n", "spell them alike"),
        ("arm,click\n" + "a,1\na,0\na,0\nb,0\n" * 200, "replay would be biased"),
        ("arm,click\n" + "a,1\n" * 200 + "b,0\n" * 200, "sort the log"),
        ("arm,click,propensity\na,1,0.7\nb,0,0.3\n", "too short to replay without bias"),
        ("time,arm,click\n1,a,1\n3,b,0\n2,a,0\n", "line 4: the time goes back"),
        ("arm,click\n" + "".join(f"{i},0\n" for i in range(10_001)), "limit of 10,000 articles"),
    ],
    ids=lambda text: text[:30],
)
def test_messages_name_the_cause(saved, text, message):
    with pytest.raises(ValueError, match=message):
        ClickLogEnv(saved(text))
