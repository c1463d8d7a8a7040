"""Threads, copies, assignments and subclasses cannot spoil an agent."""

import copy
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest

import agents
import evaluation
from agents.compiled import Floats, compiled
from agents.compiled.fields import Role
from agents.live.state import leaves
from evaluation.playing.compiled_loop import CompiledLoop
from evaluation.playing.plain_loop import BanditLoop
from evaluation.playing.run import Run
from tests.live import carry_on, every_agent, snapshot, veteran
from tests.problems import ARMS, PRICES, world


@pytest.fixture
def hasty_threads():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(usual)


@pytest.mark.parametrize(("name", "space"), [("thompson", ARMS), ("quadratic-ts", PRICES)])
def test_calls_are_atomic_across_threads(name, space, hasty_threads):
    agent = agents.make(name, space, seed=0)
    options = {"draws": None} if space is ARMS else {}

    def counted(agent):
        return agent.pulls.sum() if space is ARMS else agent.fit.count

    def work(thread):
        numbers = []
        for turn in range(400):
            first, second = agent.act_many(2, **options)
            agent.update(first.action, 0.5, decision=first.number)
            agent.update_many([second.number], [0.5])
            numbers += first.number, second.number
            if turn % 20 == 0:
                twin = pickle.loads(pickle.dumps(agent)) if thread % 2 else copy.copy(agent)
                assert counted(twin) + len(twin.pending()) == twin.clock
        return numbers

    with ThreadPoolExecutor(4) as pool:
        numbers = sorted(number for part in pool.map(work, range(4)) for number in part)
    assert (numbers, counted(agent), agent.pending()) == (list(range(1, 3201)), 3200, [])


@every_agent
def test_a_shallow_copy_is_independent(name, kind):
    agent = veteran(name, kind, steps=20)
    before, twin = snapshot(agent), copy.copy(agent)
    assert snapshot(twin) == before
    twin.add_arm() if kind == "arms" else twin.set_range(90, 210)
    carry_on(twin, 20)
    assert snapshot(agent) == before


def test_a_copy_of_a_delayed_agent_is_independent():
    agent = agents.delayed(agents.make("thompson", ARMS, seed=0), 3)
    agent.update(agent.act(), 1.0)
    twin = copy.copy(agent)
    for _ in range(5):
        twin.update(twin.act(), 1.0)
    assert (agent.pulls.sum(), twin.pulls.sum()) == (0, 3)


@every_agent
def test_no_assignment_can_send_compiled_code_outside_an_array(name, kind):
    agent = veteran(name, kind, steps=20)
    before = snapshot(agent)
    for tried in (agent, copy.copy(agent), pickle.loads(pickle.dumps(agent))):
        for owner, field, role in leaves(tried).values():
            value = getattr(owner, field.name)
            free = np.asarray(value).dtype.kind in "fu" and role is not Role.CONSTANT
            if isinstance(value, np.ndarray):
                with pytest.raises(AttributeError, match=field.name):
                    setattr(owner, field.name, np.zeros(value.size + 1, value.dtype))
                assert free or not value.flags.writeable, field.name
            elif not free:
                with pytest.raises(AttributeError, match=field.name):
                    setattr(owner, field.name, 3000)
        with pytest.raises(AttributeError, match="rng"):
            tried.rng = agent.rng
    assert snapshot(agent) == before


def test_a_refused_assignment_names_the_way():
    with pytest.raises(AttributeError, match="use set_range"):
        agents.make("peak-tracker", PRICES).high = 300
    with pytest.raises(AttributeError, match="use add_arm"):
        agents.make("ucb", ARMS).n_arms = 3000
    with pytest.raises(AttributeError, match="add_arm"):
        agents.make("ucb", ARMS).action_space = gym.spaces.Discrete(9)


class Contrary(agents.Thompson):
    """Plays arm 0 whatever its algorithm chose, and keeps fields of its own from Python."""

    __module__ = "agents.arms.contrary"
    marks: Floats

    def __init__(self, action_space, seed=None):
        super().__init__(action_space, seed)
        self.marks = np.zeros(2)

    def act(self, observation=None):
        self.marks = self.marks + 1
        super().act()
        return 0

    def diagnostics(self):
        return {"calls": self.marks[0], "first": self.pulls[0]}


@pytest.mark.parametrize("delay", [0, 5])
def test_a_subclass_in_the_package_that_overrides_act_is_called(delay):
    results = evaluation.benchmark(
        "SwitchingBernoulli-v0", Contrary, runs=1, horizon=50, delay=delay
    )
    assert results.runs.loc[0, ["calls", "first"]].tolist() == [50, 50 - delay]


def test_an_act_that_may_overrule_the_algorithm_logs_no_probability():
    class First(agents.Thompson):
        def act(self, observation=None, mask=None):
            return 0

    assert First(ARMS).act_many(2) == [(1, 0, None), (2, 0, None)]
    with pytest.raises(TypeError, match="its own act"):
        First(ARMS).probabilities()


def test_a_users_own_whole_numbers_stay_assignable():
    class Counting(agents.Thompson):
        calls: int

    agent = Counting(ARMS)
    agent.calls += 1
    assert agent.calls == 1


def test_decisions_from_before_a_run_do_not_confuse_it():
    def waiting(action_space, seed):
        agent = agents.make("thompson", action_space, seed)
        agent.act_many(30, mask=np.arange(action_space.n) == 0, draws=None)
        return agent

    results = evaluation.benchmark("ClickLog-v0", waiting, runs=1, horizon=50)
    assert (results.failures, results.runs["steps"].tolist()) == ([], [50])


class Stamper(agents.ArmAgent):
    """Notes each decision's number as its context, and counts rewards that come back with it."""

    matched: int

    def __init__(self, action_space, seed=None):
        super().__init__(action_space, seed)
        self.decision_context = np.zeros(2)

    @compiled
    def advance(self):
        self.decision_context[1] = self.clock

    @compiled
    def choose(self):
        return self.clock % self.n_arms

    @compiled
    def learn(self, arm, reward, step):
        self.matched += self.decision_context[1] == step


@pytest.mark.parametrize("loop", [CompiledLoop, BanditLoop])
def test_a_context_comes_back_with_its_late_reward(loop):
    agent = Stamper(ARMS)
    Run(world("arms", 100), 100, False).play(agents.delayed(agent, 3, batch=10), 0, loop)
    assert agent.matched == 97


def test_a_context_waits_in_the_file(tmp_path, monkeypatch):
    monkeypatch.setitem(agents.registry.REGISTRY, "stamper", Stamper)
    monkeypatch.setattr(Stamper, "name", "stamper", raising=False)
    agent = Stamper(ARMS)
    agent.act_many(3)
    agent.save(tmp_path / "agent.json")
    agent = agents.load(tmp_path / "agent.json")
    assert [decision.context.tolist() for decision in agent.pending()] == [[0, 1], [0, 2], [0, 3]]
    agent.update_many([3, 1], [0, 0])
    assert agent.matched == 2
