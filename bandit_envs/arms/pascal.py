"""Five options with moving response rates, in the spirit of the PASCAL 2006 challenge.

The challenge's own generator was a closed program. These tasks share its themes, not its numbers.
Each is a function of the time in days, of shape (steps, 1), and returns the rates, (steps, 5).
"""

from collections.abc import Callable

import numpy as np

from bandit_envs import checks
from bandit_envs.arms.base import ArmEnv
from bandit_envs.arrays import Bools, Floats
from bandit_envs.noise import Bernoulli

OPTIONS = 5
LADDER = np.linspace(0.1, 0.5, OPTIONS)


class Draws:
    """An endless table of uniform numbers, by spell, kind and option, that is read at any place."""

    shape = (2, OPTIONS)

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.phases, order = self.spells(0, 0)[0]
        self.ladder = LADDER[order.argsort()]

    def spells(self, first: int, last: int) -> Floats:
        bits = np.random.PCG64(self.seed).advance(int(first) * 2 * OPTIONS)
        return np.random.Generator(bits).random((last - first + 1, *self.shape))


def cycle(days: Floats, period: float, phases: Floats | float) -> Floats:
    return np.sin(2 * np.pi * (days / period + phases))


def frequent_swaps(days: Floats, draws: Draws) -> Floats:
    """The rates 0.1 to 0.5 are dealt out again at one random moment in every two days."""
    spell, part = np.divmod(days[:, 0] / 2, 1)
    first, row = int(spell[0]), (spell - spell[0]).astype(int) + 1
    moments, orders = draws.spells(first + 1, int(spell[-1]) + 2).swapaxes(0, 1)
    before_swap = part < moments[row, 0]
    return LADDER[orders.argsort()][row - before_swap]


def long_bumps(days: Floats, draws: Draws) -> Floats:
    """Every four weeks each option rises from 0.1, once, in a bell with an sd of three days."""
    month = (days[:, 0] // 28).astype(int)
    places, heights = draws.spells(month[0] + 1, month[-1] + 3).swapaxes(0, 1)
    rates = np.zeros((len(days), OPTIONS))
    for shift in (-1, 0, 1):
        row = month - month[0] + 1 + shift
        peaks = 28 * ((month + shift)[:, None] + places[row])
        bumps = (0.2 + 0.3 * heights[row]) * np.exp(-0.5 * ((days - peaks) / 3) ** 2)
        rates = np.maximum(rates, bumps)
    return 0.1 + rates


def weekly(days: Floats, draws: Draws) -> Floats:
    """Each option has its own best time of the week; all share a small daily cycle."""
    return 0.3 + 0.2 * cycle(days, 7, draws.phases) + 0.05 * cycle(days, 1, 0)


def daily(days: Floats, draws: Draws) -> Floats:
    """Each option has its own best time of the day; all share a small weekly cycle."""
    return 0.3 + 0.2 * cycle(days, 1, draws.phases) + 0.05 * cycle(days, 7, 0)


def weekly_close(days: Floats, draws: Draws) -> Floats:
    """The options' weekly cycles are small beside the daily one that they share."""
    return 0.3 + 0.03 * cycle(days, 7, draws.phases) + 0.1 * cycle(days, 1, 0)


def constant(days: Floats, draws: Draws) -> Floats:
    """The rates 0.1 to 0.5, in a random order."""
    return np.broadcast_to(draws.ladder, (len(days), OPTIONS))


TASKS: dict[str, Callable[[Floats, Draws], Floats]] = {
    task.__name__.replace("_", "-"): task
    for task in (frequent_swaps, long_bumps, weekly, daily, weekly_close, constant)
}


class PascalStyleEnv(ArmEnv):
    """Five options on a web page, whose response rates move with the day, the week or the news.

    ## Action
    `Discrete(5)`: the option to show.

    ## Reward
    1 with the option's response rate as its chance, and otherwise 0.

    ## Arguments
    `task="frequent-swaps"`: or "long-bumps", "weekly", "daily", "weekly-close" or "constant".
    `day=2_000`: the steps in a day. `horizon=100_000`. The seed draws orders, phases and bumps.

    The observation, the end and `info` are those of `BanditEnv` and `SimulatedEnv`.
    """

    note = "A counterpart of the PASCAL 2006 tasks, not their generator: compare by ranking."

    def __init__(
        self,
        task: str = "frequent-swaps",
        day: int = 2_000,
        horizon: int = 100_000,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(OPTIONS, Bernoulli(), horizon, render_mode)
        self.task, self.day = checks.choice("task", task, TASKS), checks.integer("day", day)

    def begin(self) -> None:
        [rng] = self.generators(1)
        self._draws = Draws(int(rng.integers(2**63)))

    def means(self, start: int, steps: int) -> tuple[Bools, Floats]:
        days = np.arange(start - 1, start + steps).clip(0)[:, None] / self.day
        rates = TASKS[self.task](days, self._draws)
        changed = (rates[1:] != rates[:-1]).any(axis=1)
        return changed, rates[np.append(True, changed)]
