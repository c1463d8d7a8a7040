"""Stabilization policies: they hold the price at the top, and tell LiF when the curve drifts."""

import math

import numpy as np

from agents.compiled import Bools, Constant, Struct, compiled, inlined
from agents.lif.oscillator import Oscillator
from agents.lif.swing import SwingFit
from bandit_core import checks

NO_VERDICT, STILL, DRIFT = range(3)

RECENT = 10
"""SP1 looks at this many rewards."""


class StabilizationPolicy(Struct):
    """Holds the centre and never hands back, unless a subclass says otherwise."""

    oracle = False

    def __init__(self, oscillator: Oscillator) -> None:
        pass

    @compiled
    def reveal(self, drifting: bool, best_price: float) -> None:
        pass

    @compiled
    def begin(self, oscillator: Oscillator, step: int) -> None:
        """Take over from `step` on. The oscillator's window still holds the last swing."""

    @inlined
    def price(self, oscillator: Oscillator, step: int) -> float:
        return oscillator.centre

    @inlined
    def judge(
        self, oscillator: Oscillator, price: float, reward: float, step: int, now: int
    ) -> int:
        """The verdict on hearing, at step `now`, the reward of `step`."""
        return NO_VERDICT

    @inlined
    def foresee(self) -> int:
        """The verdict on this very step, before it is played. Only an oracle has one."""
        return NO_VERDICT

    def diagnostics(self) -> dict[str, float]:
        return {}


class Perfect(StabilizationPolicy):
    """Algorithm 8, an oracle: it hands back on the first step on which the curve moves."""

    oracle = True

    drifting: bool

    @compiled
    def reveal(self, drifting: bool, best_price: float) -> None:
        self.drifting = drifting

    @inlined
    def foresee(self) -> int:
        return DRIFT if self.drifting else STILL


class SP1(StabilizationPolicy):
    """Algorithm 10: drift shows as rewards that differ from what the last swing promised.

    A parabola through the last oscillation gives the expected reward and the expected noise: the
    standard error of a new reward about the fit, s · sqrt(1 + 3 / T). A reward more than 1.96 of
    these off is flagged, and the curve has drifted when `percentage` of the last 10 are.
    """

    percentage: Constant[float]
    fit: SwingFit
    expected: float
    noise: float
    flags: Bools
    flagged: int
    fits: int
    total_noise: float

    def __init__(self, oscillator: Oscillator, *, percentage: float = 20) -> None:
        self.percentage = checks.number("percentage", percentage, above=0, at_most=100)
        self.fit = SwingFit()
        self.flags = np.zeros(RECENT, dtype=bool)

    @compiled
    def begin(self, oscillator: Oscillator, step: int) -> None:
        self.fit.through(oscillator)
        self.expected = self.fit.top()
        self.noise = self.fit.noise() * math.sqrt(1 + 3 / oscillator.period)
        self.fits += 1
        self.total_noise += self.noise
        self.flags.fill(False)
        self.flagged = 0

    @inlined
    def judge(
        self, oscillator: Oscillator, price: float, reward: float, step: int, now: int
    ) -> int:
        flag = abs(reward - self.expected) > 1.96 * self.noise
        self.flagged += int(flag) - int(self.flags[step % RECENT])
        self.flags[step % RECENT] = flag
        return DRIFT if 100 * self.flagged >= self.percentage * RECENT else STILL

    def diagnostics(self) -> dict[str, float]:
        return {"expected_noise": self.total_noise / self.fits} if self.fits else {}


class SP2(StabilizationPolicy):
    """Algorithm 12: rest, then make one small oscillation to see whether the top is still flat.

    Args:
        pause: The steps of rest between oscillations (the thesis' "break").
        drift_slope: The curve has drifted when |y*| of the small oscillation reaches this.
        probe_amplitude: The size of that oscillation: 2, a fiftieth of the range.
    """

    pause: Constant[int]
    drift_slope: Constant[float]
    probe_amplitude: Constant[float]
    rest: int
    """The length of the breaks, from the step `began` on."""
    began: int

    def __init__(
        self,
        oscillator: Oscillator,
        *,
        pause: int = 150,
        drift_slope: float = 0.1,
        probe_amplitude: float | None = None,
    ) -> None:
        self.pause = checks.integer("pause", pause, at_least=0)
        self.drift_slope = checks.number("drift_slope", drift_slope, at_least=0)
        self.probe_amplitude = checked_amplitude("probe_amplitude", probe_amplitude, oscillator)

    @compiled
    def begin(self, oscillator: Oscillator, step: int) -> None:
        self.schedule(oscillator, step, self.pause)

    @compiled
    def schedule(self, oscillator: Oscillator, step: int, rest: int) -> None:
        self.began, self.rest = step, rest
        oscillator.restart(step)

    @inlined
    def probes(self, oscillator: Oscillator, step: int) -> bool:
        return (step - self.began) % (self.rest + oscillator.period) >= self.rest

    @inlined
    def price(self, oscillator: Oscillator, step: int) -> float:
        if self.probes(oscillator, step):
            return oscillator.price(self.probe_amplitude, step)
        return oscillator.centre

    @inlined
    def judge(
        self, oscillator: Oscillator, price: float, reward: float, step: int, now: int
    ) -> int:
        if step < self.began:
            return NO_VERDICT
        if not self.probes(oscillator, step):
            return self.judge_break(oscillator, price, reward, step, now)
        oscillator.add(price, reward, step)
        if not oscillator.full():
            return NO_VERDICT
        oscillator.restart(oscillator.steps.max() + 1)
        if abs(oscillator.slope()) >= self.drift_slope:
            return DRIFT
        self.found_still(oscillator, now)
        return STILL

    @inlined
    def judge_break(
        self, oscillator: Oscillator, price: float, reward: float, step: int, now: int
    ) -> int:
        return NO_VERDICT

    @inlined
    def found_still(self, oscillator: Oscillator, now: int) -> None:
        pass


def checked_amplitude(name: str, amplitude: float | None, oscillator: Oscillator) -> float:
    """By default, a fiftieth of the range."""
    width = oscillator.high - oscillator.low
    return checks.number(
        name, width / 50 if amplitude is None else amplitude, above=0, at_most=width
    )
