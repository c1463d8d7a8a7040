import random
from pathlib import Path

import numpy as np
import pytest

from agents import ArmAgent
from agents.third_party.check import check
from tests.problems import ARMS, EVERY_AGENT, PRICES

EXAMPLES = Path(__file__).parents[2] / "examples"


class Good:
    def __init__(self, action_space, seed=None):
        self.arms, self.rng = int(action_space.n), np.random.default_rng(seed)

    def act(self, observation):
        return self.rng.integers(self.arms)

    def update(self, action, reward):
        pass


def variant(**members):
    return type("Variant", (Good,), members)


def seeded_with(seed_of):
    return variant(__init__=lambda self, space, seed: Good.__init__(self, space, seed_of(seed)))


def constant(action):
    return variant(__init__=lambda self, space: None, act=lambda self: action)


def sharing():
    seen = []
    return variant(act=lambda self: seen.append(0) or len(seen) // 400)


class Uncompiled(ArmAgent):
    def choose(self):
        return 0


@pytest.mark.parametrize(
    "agent", [Good, constant(0), constant(150.0), f"{EXAMPLES}/my_agent.py:MyAgent(epsilon=0.5)"]
)
def test_a_sound_agent_has_no_faults(agent):
    assert check(agent) == []


@pytest.mark.parametrize(("name", "kind"), EVERY_AGENT)
def test_every_built_in_agent_passes(name, kind):
    assert check(name, ARMS if kind == "arms" else PRICES) == []


@pytest.mark.parametrize(
    ("agent", "space", "words"),
    [
        (constant(4), ARMS, "returned 4, an invalid action: it must be an int from 0 to 3"),
        (constant(1.0), ARMS, "must be an int"),
        (constant(np.nan), PRICES, "finite numbers"),
        (constant([150, 150]), PRICES, "shape (1,)"),
        (constant(0.5), PRICES, "will be clipped"),
        (variant(update=None), None, "has no update"),
        (variant(update=lambda self, action, reward: 1 / 0), None, "test_check.py, line"),
        (variant(act=lambda self, mask=None: 0), None, "its mask ruled out"),
        (seeded_with(lambda seed: None), None, "ignores its seed: given the same rewards"),
        (seeded_with(lambda seed: 42), None, "every run gets the same random numbers"),
        (variant(__init__=lambda self, space: Good.__init__(self, space)), None, "takes no seed"),
        (variant(act=lambda self: random.randrange(2)), None, "global generator of `random`"),
        (variant(act=lambda self: np.random.randint(2)), None, "NumPy's global"),  # noqa: NPY002
        (sharing(), None, "not on the class or in a global"),
        (lambda space, same=Good(ARMS): same, ARMS, "the same agent"),  # noqa: B008
        (variant(belief=lambda self: {"x": self.rng.random()}), None, "Looking must change"),
        (variant(belief=lambda self: [1]), None, "must return a dict"),
        (Uncompiled, None, "Uncompiled.choose must be marked @compiled"),
        ("ucb", PRICES, "declined to play"),
    ],
)
def test_each_fault_is_put_in_words(agent, space, words, caplog):
    [fault] = check(agent, space)
    assert words in fault
    assert fault in caplog.text
