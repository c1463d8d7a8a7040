"""Stabilization policies: they hold the price at the top, and tell LiF when the curve drifts."""

import numpy as np

from agents import checks
from agents.compiled import Bools, Struct, compiled, inlined
from agents.lif.oscillator import Oscillator
from agents.prices.parabola import ParabolaFit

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
    def judge(self, oscillator: Oscillator, price: float, reward: float, step: int) -> int:
        return NO_VERDICT

    @inlined
    def foresee(self) -> int:
        """The verdict on this very step, before it is played. Only an oracle has one."""
        return NO_VERDICT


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

    A parabola through the last oscillation gives the expected reward (its top; its value at the
    centre if it has none) and the noise. A reward more than 1.96 standard deviations off is
    flagged, and the curve has drifted when `percentage` of the last 10 are.
    """

    percentage: float
    fit: ParabolaFit
    expected: float
    noise: float
    flags: Bools
    flagged: int

    def __init__(self, oscillator: Oscillator, *, percentage: float = 20) -> None:
        self.percentage = checks.number("percentage", percentage, above=0, at_most=100)
        self.fit = ParabolaFit()
        self.flags = np.zeros(RECENT, dtype=bool)

    @compiled
    def begin(self, oscillator: Oscillator, step: int) -> None:
        fit = self.fit
        fit.fade(0.0)
        fit.origin, fit.scale = oscillator.centre, oscillator.amplitude
        for phase in range(oscillator.period):
            fit.add(oscillator.prices[phase], oscillator.rewards[phase])
        slope, bend = fit.coefficients()
        self.expected = fit.value(-slope / (2 * bend) if bend < 0 else 0.0)
        self.noise = fit.noise()
        self.flags.fill(False)
        self.flagged = 0

    @inlined
    def judge(self, oscillator: Oscillator, price: float, reward: float, step: int) -> int:
        flag = abs(reward - self.expected) > 1.96 * self.noise
        self.flagged += int(flag) - int(self.flags[step % RECENT])
        self.flags[step % RECENT] = flag
        return DRIFT if 100 * self.flagged >= self.percentage * RECENT else STILL


class SP2(StabilizationPolicy):
    """Algorithm 12: rest, then make one small oscillation to see whether the top is still flat.

    Args:
        pause: The steps of rest between oscillations (the thesis' "break").
        drift_slope: The curve has drifted when |y*| of the small oscillation reaches this.
        probe_amplitude: The size of that oscillation: 2, a fiftieth of the range.
    """

    pause: int
    drift_slope: float
    probe_amplitude: float
    began: int

    def __init__(
        self,
        oscillator: Oscillator,
        *,
        pause: int = 150,
        drift_slope: float = 0.1,
        probe_amplitude: float | None = None,
    ) -> None:
        width = oscillator.high - oscillator.low
        amplitude = width / 50 if probe_amplitude is None else probe_amplitude
        self.pause = checks.integer("pause", pause, at_least=0)
        self.drift_slope = checks.number("drift_slope", drift_slope, at_least=0)
        self.probe_amplitude = checks.number("probe_amplitude", amplitude, above=0, at_most=width)

    @compiled
    def begin(self, oscillator: Oscillator, step: int) -> None:
        self.began = step
        oscillator.restart(step)

    @inlined
    def probes(self, oscillator: Oscillator, step: int) -> bool:
        return (step - self.began) % (self.pause + oscillator.period) >= self.pause

    @inlined
    def price(self, oscillator: Oscillator, step: int) -> float:
        if self.probes(oscillator, step):
            return oscillator.price(self.probe_amplitude, step)
        return oscillator.centre

    @inlined
    def judge(self, oscillator: Oscillator, price: float, reward: float, step: int) -> int:
        if not self.probes(oscillator, step):
            return NO_VERDICT
        oscillator.add(price, reward, step)
        if not oscillator.full():
            return NO_VERDICT
        oscillator.restart(oscillator.steps.max() + 1)
        return DRIFT if abs(oscillator.slope()) >= self.drift_slope else STILL


POLICIES: dict[str, type[StabilizationPolicy]] = {"sp1": SP1, "sp2": SP2, "perfect": Perfect}
