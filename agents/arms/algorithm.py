"""What every algorithm for arms has."""

import functools
from collections.abc import Callable
from typing import Annotated, TypeVar

import numpy as np

from agents.algorithm import Algorithm
from agents.compiled import Bools, Constant, Floats, Ints, compiled, jit
from agents.sampling import Random

Seen = TypeVar("Seen")


class ArmAlgorithm(Algorithm):
    """Most fill `scores` and return `best_arm()`, which respects the mask of available arms.

    An array with an entry for each arm has the arms on its first axis.
    """

    action_type = int

    n_arms: Annotated[Constant[int], "use add_arm"]
    available: Annotated[Bools, "use a mask, or retire_arm"]
    scores: Floats
    """A subclass that fills them for each choice declares them again, as scratch space."""

    @compiled
    def best_arm(self) -> int:
        """The available arm with the highest score. Ties are broken at random."""
        return highest(self.scores, self.available, self.rng)

    @compiled
    def count_choices(self, spare: np.ndarray, draws: int, counts: Ints) -> bool:
        """Count the arms of `draws` trial choices, made with `spare` as the generator's state.

        `counts` must start at 0. Returns whether the choice leaves nothing to chance.
        """
        state, certain = self.rng.state, False
        own = state[0], state[1], state[2], state[3]
        state[0], state[1], state[2], state[3] = spare[0], spare[1], spare[2], spare[3]
        for _ in range(draws):
            arm = self.choose()
            certain = state[3] == spare[3]  # That word counts the generator's draws.
            counts[arm] += draws if certain else 1
            if certain:
                break
        spare[0], spare[1], spare[2], spare[3] = state[0], state[1], state[2], state[3]
        state[0], state[1], state[2], state[3] = own
        return certain

    @functools.cached_property
    def call_count_choices(self) -> Callable[[np.ndarray, int, Ints], bool]:
        return self.bind("count_choices", np.zeros(0, np.uint64), int, np.zeros(0, np.int64))

    def decide_and_look(self, look: Callable[[int], Seen]) -> tuple[int, Seen]:
        """Decide, and show `look` the arm before `commit` can change what would be chosen."""
        advance, choose, commit = self.call_stages
        self.skip(1)
        advance()
        arm = choose()
        seen = look(arm)
        commit(arm)
        return arm, seen

    @functools.cached_property
    def call_stages(self) -> tuple[Callable[[], None], Callable[[], int], Callable[[int], None]]:
        return self.bind("advance"), self.bind("choose"), self.bind("commit", int)

    def spare_generator(self) -> np.ndarray:
        """A state for trial choices, which is unrelated to the agent's own draws."""
        return Random(int(self.rng.state[0]) + self.clock).state

    def offer(self, arms: Bools) -> None:
        """Make just these arms available. There must be at least one."""
        self.fields["available"].get(self)[:] = arms


@jit
def highest(scores: Floats, available: Bools, rng: Random) -> int:
    """A free function, so that it is compiled once for all agents."""
    best, top, ties = -1, -np.inf, 0
    for arm in range(len(available)):
        if not available[arm]:
            continue
        if best < 0 or scores[arm] > top:
            best, top, ties = arm, scores[arm], 1
        elif scores[arm] == top:
            ties += 1
            if rng.uniform() * ties < 1:
                best = arm
    return best
