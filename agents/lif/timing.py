"""The integration time: as it was given, or set from the noise as Berens (2016) proposes."""

import math

import numpy as np

from agents.compiled import Constant, Struct, compiled, inlined
from agents.lif.oscillator import Oscillator
from agents.lif.plain import MAX_INTEGRATION_TIME
from agents.lif.swing import SwingFit
from bandit_core import checks

SHORTEST = 8
"""A shorter oscillation would leave SP1's parabola next to nothing to estimate the noise from."""


class Timing(Struct):
    """Keeps the integration time, unless a subclass says otherwise."""

    def __init__(self, oscillator: Oscillator) -> None:
        pass

    @inlined
    def retunes(self, oscillator: Oscillator, step: int) -> bool:
        """Given a full window: whether a new oscillation, of a new length, begins at `step`."""
        return False


class NoiseTiming(Timing):
    """The first oscillation estimates the noise, and later ones are as long as that calls for.

    LiF-II overshoots if it moves too far within one oscillation, so a longer one lowers the
    learning rate in proportion.

    Args:
        steps_per_noise: The integration time for each unit of the noise's standard deviation; the
            thesis has 20 for 5. The result is rounded to a multiple of 4, and is at least 8.
        max_integration_time: The longest that it may be.
    """

    steps_per_noise: Constant[float]
    fit: SwingFit
    settled: bool

    def __init__(
        self,
        oscillator: Oscillator,
        *,
        steps_per_noise: float = 4.0,
        max_integration_time: int = 400,
    ) -> None:
        self.steps_per_noise = checks.number("steps_per_noise", steps_per_noise, above=0)
        longest = checks.integer(
            "max_integration_time",
            max_integration_time,
            at_least=max(oscillator.period, SHORTEST),
            at_most=MAX_INTEGRATION_TIME,
        )
        self.fit = SwingFit()
        for slots in ("cosines", "prices", "rewards", "steps"):  # Compiled code cannot grow them.
            setattr(oscillator, slots, np.resize(getattr(oscillator, slots), longest))

    @inlined
    def retunes(self, oscillator: Oscillator, step: int) -> bool:
        if self.settled:
            return False
        self.settled = True
        self.fit.through(oscillator)
        quarters = min(self.steps_per_noise * self.fit.noise() / 4, len(oscillator.cosines) // 4)
        self.retune(oscillator, max(4 * round(quarters), SHORTEST))
        oscillator.restart(step)
        return True

    @compiled
    def retune(self, oscillator: Oscillator, period: int) -> None:
        oscillator.learning_rate *= min(oscillator.period / period, 1.0)
        oscillator.period, oscillator.total = period, 0.0
        for phase in range(period):
            oscillator.cosines[phase] = math.cos(2 * math.pi * phase / period)
            oscillator.rewards[phase] = 0.0
