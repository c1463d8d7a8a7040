"""Arms that have names, come and go, and are chosen with a known probability."""

import copy

import numpy as np
import pytest

import agents
from agents.compiled import compiled
from agents.live.state import leaves
from tests.live import act, carry_on, every_live_arm_agent, snapshot, veteran
from tests.problems import ARM_AGENTS, ARMS


def test_a_name_does_wherever_an_arm_is_passed_in():
    agent = agents.make("thompson", ARMS)
    agent.name_arms(["a", "b", "0", "d"])
    agent.warm_start(["b", 0], [1, 1])
    agent.observe("0", 1)
    assert agent.belief()["means"] == pytest.approx([2 / 3, 2 / 3, 2 / 3, 1 / 2])
    assert (agent.arm_number("d"), agent.arm_names[3]) == (3, "d")


@pytest.mark.parametrize(
    ("method", "argument", "message"),
    [
        ("name_arms", ["a", "b"], "4 arms need 4 names"),
        ("name_arms", "abcd", "4 arms need 4 names"),
        ("name_arms", ["a", "b", "c", "a"], "both be named 'a'"),
        ("add_arm", "7", "both be named '7'"),
        ("add_arm", "red", "'red' is retired: restore it"),
        ("add_arm", "", "1 to 1,000 characters"),
        ("add_arm", "\x1b[2J", "control characters"),
        ("add_arm", 5, "must be text"),
        ("retire_arm", "grun", "did you mean grün"),
        ("restore_arm", 4, "arm must be at most 3"),
    ],
)
def test_a_refused_change_of_arms_changes_nothing(method, argument, message):
    agent = veteran("thompson", "arms")
    agent.retire_arm("red")
    before = snapshot(agent)
    with pytest.raises((ValueError, TypeError), match=message):
        getattr(agent, method)(argument)
    assert snapshot(agent) == before


@pytest.mark.parametrize("name", ARM_AGENTS)
def test_an_added_arm_is_tried_and_the_others_are_remembered(name):
    agent = veteran(name, "arms", steps=60)
    means, pending = agent.belief().get("means"), agent.pending()
    assert agent.add_arm("new") == 4
    assert (agent.action_space.n, agent.clock, agent.pending()) == (5, 63, pending)
    if means:
        assert agent.belief()["means"][:4] == pytest.approx(means, abs=0.02)
    larger = leaves(agents.make(name, agent.action_space))
    assert all(np.shape(v.get()) == np.shape(larger[k].get()) for k, v in leaves(agent).items())
    if not agent.oracle:
        assert 4 in carry_on(agent, 2000)


@pytest.mark.parametrize("name", ARM_AGENTS)
def test_a_retired_arm_is_neither_chosen_nor_called_the_best(name):
    agent = veteran(name, "arms")
    agent.retire_arm("7")
    assert agent.belief().get("best_action") != 3
    assert 3 not in carry_on(agent, 100)
    assert act(agent, mask=[0, 1, 0, 1]) == 1
    assert 3 not in carry_on(agent, 20)
    with pytest.raises(ValueError, match="no arm available"):
        act(agent, mask=[0, 0, 0, 1])
    agent.restore_arm(3)
    assert act(agent, mask=[0, 0, 0, 1]) == 3


def test_the_last_arm_stays():
    agent = agents.make("ucb", ARMS)
    for arm in range(3):
        agent.retire_arm(arm)
    with pytest.raises(ValueError, match="last one in use"):
        agent.retire_arm(3)
    assert agent.retired_arms == [0, 1, 2]


@every_live_arm_agent
def test_asking_for_probabilities_disturbs_nothing(name):
    agent, unasked = veteran(name, "arms", steps=30), veteran(name, "arms", steps=30)
    assert agent.probabilities().sum() == pytest.approx(1)
    assert agent.probabilities(mask=[1, 1, 0, 0])[2:].tolist() == [0, 0]
    assert snapshot(agent) == snapshot(unasked)
    decisions = agent.act_many(30, draws=3)
    actions, plan = [d.action for d in decisions], [unasked.act() for _ in range(30)]
    assert all(0 < decision.probability <= 1 for decision in decisions)
    assert agent.pending()[3:] == decisions
    if actions == plan:
        assert carry_on(agent, 50) == carry_on(unasked, 50)
    else:  # The batch was dealt, and may have given one place to an arm that the plan left out.
        counts, planned = (np.bincount(arms, minlength=4) for arms in (actions, plan))
        assert np.abs(counts - planned).sum() <= 2 * agent.plans_batches
        assert [d.probability for d in decisions] == pytest.approx(planned[actions] / 30, abs=0.006)


@every_live_arm_agent
def test_probabilities_match_the_frequencies_over_seeds(name):
    agent = veteran(name, "arms", steps=12)
    twin, chosen, reported = copy.deepcopy(agent), [], {}
    pairs = list(zip(leaves(twin).values(), leaves(agent).values(), strict=True))
    for seed in range(500):
        for own, original in pairs:
            own.set(original.get())
        twin.rng.state[:] = np.random.SFC64(seed).state["state"]["state"]
        _, arm, probability = twin.act_many(1, draws=4000 if seed < 5 else None)[0]
        chosen.append(arm)
        reported |= {arm: probability} if probability else {}
    frequencies = np.bincount(chosen, minlength=4) / len(chosen)
    assert agent.probabilities(draws=4000) == pytest.approx(frequencies, abs=0.08)
    assert reported == pytest.approx({arm: frequencies[arm] for arm in reported}, abs=0.08)


@pytest.mark.parametrize("name", ["thompson", "gaussian-thompson", "exp3s", "random"])
def test_a_steady_agent_has_the_same_chances_throughout_a_batch(name):
    agent = veteran(name, "arms", steps=12)
    assert agent.steady
    state = agent.rng.state.copy()
    first = agent.act_many(2000, mask=[1, 1, 0, 1])
    agent.rng.state[:] = state
    arms = [agent.act(mask=[1, 1, 0, 1]) for _ in first]
    assert [decision.action for decision in first] == arms
    chances = agent.probabilities(mask=[1, 1, 0, 1], draws=50_000)
    assert [decision.probability for decision in first] == pytest.approx(chances[arms], abs=0.03)


def test_a_subclass_of_a_steady_agent_promises_nothing():
    class Timed(agents.Thompson):
        pass

    assert not Timed.steady


def test_probabilities_worked_by_hand():
    agent = agents.make("thompson", ARMS, seed=0)
    agent.update(0, 1)  # Beta(2, 1) beats three uniform draws with a chance of 2 / 5.
    assert agent.probabilities(draws=40_000) == pytest.approx([0.4, 0.2, 0.2, 0.2], abs=0.01)
    agent = agents.make("ucb", ARMS, seed=0)
    agent.warm_start(range(4), [0.1, 0.2, 0.9, 0.3])
    assert agent.act_many(1) == [(5, 2, 1.0)]


class Restless(agents.ArmAgent):
    """It picks at random, but never the arm that it played last."""

    last: int

    @compiled
    def choose(self):
        for arm in range(self.n_arms):
            self.scores[arm] = arm != self.last
        return self.best_arm()

    @compiled
    def commit(self, arm):
        self.last = arm


def test_probabilities_are_those_from_before_the_choice_is_committed():
    agent = Restless(ARMS, seed=0)
    assert agent.probabilities(draws=9000) == pytest.approx([0, 1 / 3, 1 / 3, 1 / 3], abs=0.02)
    chances = [decision.probability for decision in agent.act_many(10, draws=9000)]
    assert chances == pytest.approx([1 / 3] * 10, abs=0.02)


def test_inverse_probabilities_weigh_every_arm_alike():
    agent = agents.make("thompson", ARMS, seed=0)
    agent.warm_start([0, 0, 0], [1, 1, 1])
    _, arms, probabilities = zip(*agent.act_many(4000, draws=50), strict=True)
    weights = np.bincount(arms, np.reciprocal(probabilities)) / 4000
    assert weights == pytest.approx([1, 1, 1, 1], abs=0.12)
