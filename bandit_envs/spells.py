"""Bad spells: steps on which the reward is reported wrongly. Means and regret stay as they are."""

from collections.abc import Sequence

import numpy as np

from bandit_envs import checks
from bandit_envs.arrays import Bools, Floats
from bandit_envs.payoff import Reward, State
from bandit_envs.processes import Generators, Spans, step_numbers

Bounds = tuple[float, float]


class Spell:
    """While it lasts, a reward is reported as `gain` · reward + `offset`."""

    gain = 1.0
    offset = 0.0

    def begin(self, generators: Generators) -> None:
        pass

    def lasts(self, start: int, steps: int) -> Bools:
        """Whether it holds on each of the `step_numbers`."""
        raise NotImplementedError

    def widen(self, bounds: Bounds) -> Bounds:
        """The bounds of what is reported, in the spell or out of it, for rewards within these."""
        ends = [self.gain * end + self.offset if self.gain else self.offset for end in bounds]
        return min(*ends, *bounds), max(*ends, *bounds)


class Placeholders(Spell):
    """For `length` steps, every reward is reported as `value`.

    Spells start at random, `every` steps apart on average; or there is one, from step `at`.
    """

    gain = 0.0

    def __init__(
        self, value: float = 99_999, length: int = 24, every: int = 3000, at: int | None = None
    ) -> None:
        self.offset, self.spans = checks.number("value", value), Spans(length, every, at)

    def begin(self, generators: Generators) -> None:
        self.spans.begin(generators)

    def lasts(self, start: int, steps: int) -> Bools:
        return self.spans.cover(start, steps)


class WildFirst(Placeholders):
    """The first reward is reported as `value`."""

    def __init__(self, value: float = 1e6) -> None:
        super().__init__(value, length=1, at=1)


class NewUnits(Spell):
    """From step `at` on, rewards are reported `factor` times as large."""

    def __init__(self, factor: float = 0.01, at: int = 2000) -> None:
        self.gain, self.at = checks.number("factor", factor, 1e-6, 1e6), checks.integer("at", at)

    def lasts(self, start: int, steps: int) -> Bools:
        return step_numbers(start, steps) >= self.at


def distortions(spells: Sequence[Spell], start: int, steps: int) -> Floats:
    """The gain and the offset on each of the `step_numbers`. The spells act in their order."""
    table = np.tile([1.0, 0.0], (steps + 1, 1))
    for spell in spells:
        during = spell.lasts(start, steps)
        table[during] = spell.gain * table[during] + (0, spell.offset)
    return table


def misreported(reward: Reward, column: int) -> Reward:
    """For states that hold their `distortions` from `column` on."""

    def reported(mean: float, point: float, state: State, variate: float) -> float:
        return state[column] * reward(mean, point, state, variate) + state[column + 1]

    return reported


SPELLS: dict[str, type[Spell]] = {
    "placeholders": Placeholders,
    "wild-first": WildFirst,
    "new-units": NewUnits,
}
