"""Agents in mid-life, for the tests of live use.

`python -m tests.live` writes a saved file, in the present format, for each agent that has none.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import agents
from agents.live import document, migration, storage
from tests.problems import ARMS, EVERY_AGENT, PRICES

SAVED = Path(__file__).parent / "fixtures" / "agents"
SPACES = {"arms": ARMS, "prices": PRICES}
LIVE = [pair for pair in EVERY_AGENT if not agents.make(pair[0], SPACES[pair[1]]).oracle]

every_agent = pytest.mark.parametrize(("name", "kind"), EVERY_AGENT)
every_live_agent = pytest.mark.parametrize(("name", "kind"), LIVE)
every_live_arm_agent = pytest.mark.parametrize("name", [n for n, kind in LIVE if kind == "arms"])


def act(agent, **options):
    """The next action, as a plain number. An oracle is told that nothing changes."""
    means = np.linspace(0, 1, getattr(agent, "n_arms", 0))
    truth = {"changed": False, "best_action": 3 if len(means) else 140.0, "means": means}
    return np.asarray(agent.act(truth=truth, **options)).item()


def payoff(action, rng):
    """Higher arms pay more often; prices pay most at 140."""
    if isinstance(action, int):
        return float(rng.random() < (action + 0.5) / 4)
    return 1700 - 0.04 * (action - 140) ** 2 + 5 * rng.normal()


def carry_on(agent, steps, seed=0):
    """Give the pending decisions their rewards and play on; returns the actions."""
    rng, actions = np.random.default_rng(seed), []
    for number, action, _ in agent.pending():
        agent.update(action, payoff(action, rng), decision=number)
    for _ in range(steps):
        actions.append(act(agent))
        agent.update(actions[-1], payoff(actions[-1], rng))
    return actions


def veteran(name, kind, steps=150):
    """An agent that has played, and waits for three rewards."""
    agent = agents.make(name, SPACES[kind], seed=1)
    if kind == "arms":
        agent.name_arms(["red", "grün", "=blue", "7"])
    carry_on(agent, steps, seed=1)
    for _ in range(3):
        act(agent)
    return agent


def snapshot(agent):
    """Everything that the agent would save."""
    return json.dumps(document.describe(agent))


def save_fixtures():
    folder = SAVED / f"format-{migration.FORMAT}"
    folder.mkdir(parents=True, exist_ok=True)
    for name, kind in EVERY_AGENT:
        if not (path := folder / f"{name}.{kind}.json").exists():
            agent = veteran(name, kind)
            if kind == "arms":
                agent.retire_arm("red")
            agent.save(path)
            record = {"belief": agent.belief(), "actions": carry_on(agent, 30)}
            path.with_suffix(".next").write_text(storage.compact(record) + "\n", "utf-8")
            print("Wrote", path.name)


if __name__ == "__main__":
    save_fixtures()
