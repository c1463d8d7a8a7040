"""How likely an agent is to choose each arm, found by letting a copy choose over and over."""

import numpy as np

from agents.arms.algorithm import ArmAlgorithm
from agents.compiled import Ints
from agents.compiled.fields import Role
from agents.live.state import clone, leaves
from agents.sampling import Random
from bandit_core import checks

DRAWS = 1000
MAX_DRAWS = 10**7


class Rehearsal:
    """A twin of an algorithm with random numbers of its own, so that nothing is disturbed."""

    def __init__(self, agent: ArmAlgorithm, draws: int) -> None:
        self.draws = checks.integer("draws", draws, at_most=MAX_DRAWS)
        self.twin = clone(agent)
        self.choose = self.twin.bind("choose")
        self.generators, self.pairs = [], []
        for own, original in zip(leaves(self.twin).values(), leaves(agent).values(), strict=True):
            if isinstance(own.owner, Random):
                own.set(Random(int(original.get()[0]) + agent.clock).state)
                self.generators.append(own.get())
            elif own.role is Role.LEARNT:
                self.pairs.append((own, original))

    def catch_up(self) -> None:
        for own, original in self.pairs:
            own.set(original.get())

    def counts(self) -> Ints:
        """How often each arm comes up in `draws` choices."""
        before = [state.tobytes() for state in self.generators]
        first = self.choose()
        if before == [state.tobytes() for state in self.generators]:  # Chance plays no part.
            return self.draws * np.bincount([first], minlength=self.twin.n_arms)
        others = [self.choose() for _ in range(self.draws - 1)]
        return np.bincount([first, *others], minlength=self.twin.n_arms)

    def probability_of(self, chosen: int) -> float:
        """The chance of the arm that the agent has just chosen.

        The real choice counts as one more draw. So the estimate is never 0, and its inverse is an
        unbiased importance weight, but for a factor of 1 - (1 - p)^(draws + 1).
        """
        self.catch_up()
        return (int(self.counts()[chosen]) + 1) / (self.draws + 1)
