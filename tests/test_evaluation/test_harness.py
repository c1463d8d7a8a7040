import time

import gymnasium as gym
import numba
import numpy as np
import pandas as pd
import pytest

import agents
import evaluation
from bandit_core.spec import spell
from evaluation import statistics
from evaluation.harness import execute
from evaluation.plan import make_plan
from evaluation.playing.compiled_loop import CompiledLoop
from evaluation.playing.plain_loop import BanditLoop
from evaluation.playing.run import Run
from evaluation.playing.tally import Tally
from tests.problems import EVERY_AGENT, SIMULATED, WORLDS, play, world


def both_loops(name, env, **delay):
    """The totals and the trace of the compiled loop, and of the plain one."""
    outcomes = []
    for loop in (CompiledLoop, BanditLoop):
        agent, run = agents.make(name, env.action_space, seed=1), Run(env, env.horizon, True)
        agent = agents.delayed(agent, **delay) if delay else agent
        outcomes.append((run.play(agent, 0, loop) | {"seconds": 0}, run.trace()))
    return outcomes


@pytest.mark.parametrize(("name", "kind"), EVERY_AGENT)
def test_every_agent_acts_the_same_in_both_loops(name, kind):
    fast, slow = both_loops(name, world(kind))
    assert len(fast[1]["actions"]) == 800
    np.testing.assert_equal(fast, slow)


@pytest.mark.parametrize(("name", "kind"), [("per-arm-cts", "arms"), ("lif-td2-perfect", "prices")])
def test_a_delay_acts_the_same_in_both_loops(name, kind):
    fast, slow = both_loops(name, world(kind), steps=7)
    np.testing.assert_equal(fast, slow)
    assert fast[0]["regret"] != both_loops(name, world(kind))[0][0]["regret"]


@pytest.mark.parametrize("name", SIMULATED)
def test_every_world_pays_the_same_in_both_loops(name):
    np.testing.assert_equal(*both_loops("random", gym.make(name)))


def test_a_run_can_be_replayed_from_its_seeds():
    results = evaluation.benchmark(spell(*WORLDS["arms"]), "global-cts", runs=3, horizon=800)
    row, env = results.runs.iloc[2], world("arms")
    agent = agents.make("global-cts", env.action_space, seed=row["agent_seed"])
    assert play(agent, env, seed=int(row["world_seed"]))[1] == pytest.approx(row["regret"])


def test_results_depend_on_neither_workers_nor_order():
    names, env = ["thompson", "ucb", "global-cts"], "SwitchingBernoulli-v0"
    one = evaluation.benchmark(env, names, runs=30, jobs=1)
    two = evaluation.benchmark(env, names[::-1], runs=30, jobs=2)
    summaries = [results.summary().drop(columns="seconds_per_step") for results in (one, two)]
    pd.testing.assert_frame_equal(*summaries, check_exact=True)
    curves = [r.curves.sort_values(["agent", "step"], ignore_index=True) for r in (one, two)]
    pd.testing.assert_frame_equal(*curves, check_exact=True)


def test_the_summary_and_the_curves_hold_the_intervals_of_the_runs():
    results = evaluation.benchmark("SwitchingBernoulli-v0", ["ucb", "discounted-ucb"], runs=30)
    regrets = results.runs.pivot(index="run", columns="agent", values="regret")
    first, second = results.summary().to_dict("records")
    ours, best = regrets[second["agent"]], regrets[first["agent"]]
    interval, gaps = statistics.interval(ours.to_numpy())[1:], (ours - best).to_numpy()
    assert (second["regret_low"], second["regret_high"]) == pytest.approx(interval)
    assert (second["gap_low"], second["gap_high"]) == pytest.approx(statistics.interval(gaps)[1:])
    assert second["p_value"] == pytest.approx(statistics.paired_p_value(gaps))
    end = results.curves[results.curves["agent"] == second["agent"]].iloc[-1]
    assert (end["step"], end["regret_low"], end["regret_high"]) == pytest.approx(
        (10_000, *interval)
    )


def test_random_play_scores_what_theory_says():
    env = "SwitchingBernoulli-v0(switch_rate=0.1)"
    [row] = evaluation.benchmark(env, "random", runs=20).summary().to_dict("records")
    assert row["regret_mean"] == pytest.approx(10_000 * (5 / 6 - 1 / 2), rel=0.02)
    assert row["wrong_rate"] == pytest.approx(0.8, abs=0.005)


def test_pairs_that_do_not_fit_are_skipped_and_said_so(caplog):
    envs = ["DriftingPrice-v0", "DriftingPriceDiscrete-v0"]
    results = evaluation.benchmark(envs, ["lif-2", "thompson"], runs=1, horizon=10)
    assert results.summary()["agent"].tolist() == ["lif-2"]
    assert len(results.skipped) == 3
    assert "thompson on DriftingPriceDiscrete-v0: it needs rewards from 0 to 1" in caplog.text


def test_an_oracle_is_marked_and_is_never_the_best():
    results = evaluation.benchmark("DriftingPrice-v0", ["lif-td2-perfect", "lif-2"], runs=2)
    assert results.summary()[["oracle", "best"]].values.tolist() == [
        [True, "lif-2"],
        [False, "lif-2"],
    ]
    assert "lif-td2-perfect [oracle]" in repr(results)


def test_the_horizon_reaches_agents_that_take_one():
    results = evaluation.benchmark("StaticPrice-v0(noise=0)", "epsilon-first", runs=1, horizon=200)
    regret = results.curves.set_index("step")["regret_mean"]
    assert regret[19] < regret[20] == pytest.approx(regret[200])


def test_detection_scores_by_hand():
    tally = Tally(8)
    moving, alarms = [0, 0, 1, 1, 0, 0, 1, 0], [0, 1, 0, 0, 1, 1, 0, 0]
    for step in range(8):
        tally.add(0.0, 0.0, 0.0, 0.0)
        tally.watch(bool(moving[step]), step + 1, sum(alarms[: step + 1]))
    expected = {"changes": 2, "detections": 1, "detection_delay": 2, "false_alarms": 2}
    assert tally.totals(True).items() >= (expected | {"accuracy": 2 / 8}).items()


def veteran(action_space, seed):
    """An agent that comes to its run with a past, in which it has raised alarms."""
    agent = agents.make("cusum-ucb(samples=5, threshold=1)", action_space, seed)
    agent.warm_start([0] * 40, [1] * 20 + [0] * 20)
    assert agent.alarms
    return agent


def test_a_delay_invents_no_rewards_for_an_agents_past():
    pulls = []
    for loop in (CompiledLoop, BanditLoop):
        env = world("arms", 30)
        agent = veteran(env.action_space, 1)
        Run(env, 30, False).play(agents.delayed(agent, 20), 0, loop)
        pulls.append(agent.pulls.tolist())
    assert pulls[0] == pulls[1]


@pytest.mark.parametrize("delay", [0, 1])
def test_alarms_from_an_agents_past_are_not_scored(delay):
    env = "SwitchingBernoulli-v0(switch_rate=0, mean_range=(0, 0))"
    [run] = evaluation.benchmark(env, veteran, runs=1, horizon=20, delay=delay).runs.itertuples()
    assert (run.false_alarms, run.accuracy) == (0, 1)


def test_a_diagnostic_cannot_take_a_column_of_the_summary():
    class Boastful:
        def act(self):
            return 0

        def update(self, action, reward):
            pass

        def diagnostics(self):
            return {"regret_mean": -1, "luck": 2}

    results = evaluation.benchmark("SwitchingBernoulli-v0", Boastful, runs=2, horizon=50, jobs=1)
    summary = results.summary()
    assert summary.columns.is_unique
    assert summary.loc[0, ["regret_mean", "luck"]].tolist() == [results.runs["regret"].mean(), 2]


def test_the_time_of_a_step_leaves_out_compiling():
    class Compiles:
        def act(self):
            if not spent:
                began = time.perf_counter()
                numba.njit(lambda: np.sort(np.arange(3.0)).sum())()
                spent.append(time.perf_counter() - began)
            return 0

        def update(self, action, reward):
            pass

    spent = []
    results = evaluation.benchmark("SwitchingBernoulli-v0", Compiles, runs=1, horizon=5, jobs=1)
    assert results.runs["seconds"].item() < spent[0] / 2


def test_a_traced_belief_is_the_one_that_chose_the_action():
    class Turns:
        turn = 0

        def act(self):
            return self.turn

        def update(self, action, reward):
            self.turn = (self.turn + 1) % 5

        def belief(self):
            return {"best_action": self.turn}

    [trace] = evaluation.benchmark("SwitchingBernoulli-v0", Turns, runs=1, horizon=12).traces
    beliefs = [(belief["step"], belief["best_action"]) for belief in trace["beliefs"]]
    assert beliefs == list(zip(range(1, 13), trace["actions"], strict=True))


def test_an_environment_that_is_plainly_registered_keeps_the_compiled_loop(monkeypatch):
    monkeypatch.setitem(
        gym.registry, "Mine-v0", gym.envs.registration.EnvSpec("Mine-v0", type(world("arms")))
    )
    plan = make_plan(["Mine-v0", WORLDS["arms"][0]], "ucb", runs=2, horizon=100)
    assert [pair.loop for pair in plan.pairs] == [CompiledLoop] * 2
    regrets = execute(plan, jobs=1).runs["regret"].tolist()
    assert regrets[:2] == regrets[2:]


def test_a_pattern_of_delay_acts_the_same_in_both_loops():
    fast, slow = both_loops("per-arm-cts", world("arms"), steps=2, batch=30, zeros=45)
    np.testing.assert_equal(fast, slow)
