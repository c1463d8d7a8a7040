"""For any valid parameters, rewards and order of calls: actions stay in the space, beliefs stay
finite, and a refused call leaves the state unchanged. Each case follows from its seed."""

import json
import random

import gymnasium as gym
import numpy as np
import pytest

import agents
from agents.live import document
from tests.live import act, every_agent, snapshot

CASES, CALLS = 8, 120
RANGES = [(100, 200), (0, 1), (-5, 5), (1e-6, 2e-6), (0.01, 1e9)]
CANDIDATES = [0, 1, 2, 4, 7, 50, 1e-9, 1e-3, 0.1, 0.5, 0.999, 1e4, True, False]


def any_agent(name, kind, rng):
    """A random space, with every random parameter that the agent accepts."""
    if kind == "arms":
        space = gym.spaces.Discrete(rng.choice([1, 2, 3, 9]))
    else:
        space = gym.spaces.Box(*rng.choice(RANGES), (1,), rng.choice([np.float32, np.float64]))
    agent = agents.make(name, space, seed=rng.randrange(100))
    for parameter in agent.parameters():
        settings = agent.settings | {parameter: rng.choice(CANDIDATES)}
        try:
            agent = agents.make(name, space, seed=rng.randrange(100), **settings)
        except (ValueError, TypeError):
            continue
    return agent


class User:
    """Each method is one kind of call, with random arguments."""

    def __init__(self, agent, rng):
        self.agent, self.rng = agent, rng
        self.scale = rng.choice([0, 1e-100, 1, 1, 1e3, 1e100])
        self.calls = [self.play, self.play, self.ask, self.answer, self.batch, self.history]
        self.calls += [self.change_arms if isinstance(agent, agents.ArmAgent) else self.move_range]
        self.calls += [self.overhear] * (not agent.needs_own_probes)

    def reward(self):
        low, high = self.agent.reward_bounds
        size = self.rng.choice([1, -1, self.rng.random(), self.rng.random()])
        return min(max(self.scale * size, low), high)

    def action(self):
        space = self.agent.action_space
        if isinstance(space, gym.spaces.Discrete):
            return self.rng.randrange(space.n)
        low, high = space.low.item(), space.high.item()
        return self.rng.choice([low, high, self.rng.uniform(low, high)])

    def ask(self):
        agent = self.agent
        if not isinstance(agent, agents.ArmAgent):
            price = act(agent)
            assert agent.action_space.low.item() <= price <= agent.action_space.high.item()
            return price
        active = sorted(set(range(agent.n_arms)) - set(agent.retired_arms))
        masked = self.rng.random() < 0.3
        offered = self.rng.sample(active, self.rng.randint(1, len(active))) if masked else active
        arm = act(agent, mask=[n in offered for n in range(agent.n_arms)] if masked else None)
        assert arm in offered
        return arm

    def play(self):
        for _ in range(self.rng.randrange(12)):
            self.agent.update(self.ask(), self.reward(), self.agent.clock)

    def answer(self):
        if pending := self.agent.pending():
            number, action, _ = self.rng.choice(pending)
            self.agent.update(action, self.reward(), decision=number)

    def batch(self):
        for _ in range(self.rng.randrange(30)):
            self.ask()
        numbers = [d.number for d in self.agent.pending() if self.rng.random() < 0.8]
        self.agent.update_many(numbers, [self.reward() for _ in numbers])

    def history(self):
        rows = range(self.rng.randrange(6))
        self.agent.warm_start([self.action() for _ in rows], [self.reward() for _ in rows])

    def overhear(self):
        self.agent.observe(self.action(), self.reward())

    def move_range(self):
        low, high = self.agent.low, self.agent.high
        if self.rng.random() < 0.2:
            shift = self.rng.uniform(-0.6, 0.6) * (high - low)
            self.agent.set_range(low + shift, high + shift + 0.1 * (high - low))

    def change_arms(self):
        agent, chance = self.agent, self.rng.random()
        if chance < 0.2:
            agent.add_arm()
        elif chance < 0.6 and len(agent.retired_arms) < agent.n_arms - 1:
            agent.retire_arm(self.action())
        else:
            agent.restore_arm(self.action())

    def blunders(self):
        agent, action, reward = self.agent, self.action(), self.reward()
        waiting = [decision.number for decision in agent.pending()]
        return [
            lambda: agent.update(action, self.rng.choice([np.nan, -np.inf, 1e101, "1", None])),
            lambda: agent.update(self.rng.choice([np.nan, -1e101, "?", None]), reward),
            lambda: agent.update(action, reward, decision=agent.clock + 1),
            lambda: agent.update_many([*waiting, 0], [reward] * (len(waiting) + 1)),
            lambda: agent.warm_start([action, action], [reward, np.inf]),
            lambda: agent.act(mask=[]),
            lambda: agent.act_many(-1),
        ]


@every_agent
def test_any_order_of_calls_keeps_the_agent_sound(name, kind):
    for case in range(CASES):
        rng = random.Random(f"{name} {case}")
        user = User(any_agent(name, kind, rng), rng)
        print("Case", case, user.agent, "with rewards of size", user.scale)
        for call in range(CALLS):
            rng.choice(user.calls)()
            if call % 4 == 0:
                json.dumps(user.agent.belief(), allow_nan=False)
            if call % 50 == 10:
                before = snapshot(user.agent)
                for blunder in user.blunders():
                    with pytest.raises((ValueError, TypeError)):
                        blunder()
                assert snapshot(user.agent) == before
                user.agent = document.rebuild(json.loads(before))
