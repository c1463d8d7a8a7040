"""The stabilization policies that Berens (2016) proposes in its last pages, but does not try."""

from typing import Any

from agents.compiled import Constant, compiled, inlined
from agents.lif.oscillator import Oscillator
from agents.lif.policies import NO_VERDICT, SP1, SP2, StabilizationPolicy, checked_amplitude
from bandit_core import checks


class Narrow(StabilizationPolicy):
    """Go on with LiF-II at a smaller amplitude, for good. It tests nothing, and never hands back.

    Args:
        top_amplitude: The amplitude from the top on: 2, a fiftieth of the range. y* shrinks with
            it, and so does the pace at which the centre can follow a drift.
    """

    top_amplitude: Constant[float]

    def __init__(self, oscillator: Oscillator, *, top_amplitude: float | None = None) -> None:
        self.top_amplitude = checked_amplitude("top_amplitude", top_amplitude, oscillator)

    @compiled
    def begin(self, oscillator: Oscillator, step: int) -> None:
        oscillator.amplitude = self.top_amplitude
        oscillator.restart(step)

    @inlined
    def price(self, oscillator: Oscillator, step: int) -> float:
        return oscillator.price(oscillator.amplitude, step)

    @inlined
    def judge(
        self, oscillator: Oscillator, price: float, reward: float, step: int, now: int
    ) -> int:
        ready = oscillator.full()
        oscillator.add(price, reward, step)
        if ready:
            oscillator.climb()
        return NO_VERDICT


class SureSP2(SP2):
    """SP2 whose probe, by default, tells drift from the thesis' noise.

    The thesis' best SP2 raises the alarm on nine probes in ten of a still curve, so it seldom
    rests twice in a row, and a proposal for what to do between probes would change nothing. This
    one swings as widely as the search does, and allows y* twice its standard deviation.
    """

    def __init__(
        self,
        oscillator: Oscillator,
        *,
        drift_slope: float = 1.6,
        probe_amplitude: float | None = None,
        **settings: Any,
    ) -> None:
        amplitude = oscillator.amplitude if probe_amplitude is None else probe_amplitude
        super().__init__(oscillator, drift_slope=drift_slope, probe_amplitude=amplitude, **settings)


class GrowingSP2(SureSP2):
    """The break grows with each probe that finds no drift. After a drift it is `pause` again.

    Args:
        pause: The first break.
        growth: The factor by which it grows.
        max_pause: The longest break: four times `pause`.
    """

    growth: Constant[float]
    max_pause: Constant[int]

    def __init__(
        self,
        oscillator: Oscillator,
        *,
        pause: int = 50,
        growth: float = 1.5,
        max_pause: int | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(oscillator, pause=pause, **settings)
        self.growth = checks.number("growth", growth, at_least=1)
        longest = 4 * self.pause if max_pause is None else max_pause
        self.max_pause = checks.integer("max_pause", longest, at_least=self.pause)

    @inlined
    def found_still(self, oscillator: Oscillator, now: int) -> None:
        rest = round(min(self.rest * self.growth, self.max_pause))
        if rest != self.rest:
            self.schedule(oscillator, now + 1, rest)


class SP1AndSP2(SureSP2):
    """SP2 probes the slope, SP1 watches the rewards in the breaks, and either can hand back.

    Args:
        percentage: As for `SP1`.
    """

    watcher: SP1

    def __init__(self, oscillator: Oscillator, *, percentage: float = 30, **settings: Any) -> None:
        super().__init__(oscillator, **settings)
        self.watcher = SP1(oscillator, percentage=percentage)

    @compiled
    def begin(self, oscillator: Oscillator, step: int) -> None:
        self.watcher.begin(oscillator, step)
        self.schedule(oscillator, step, self.pause)

    @inlined
    def judge_break(
        self, oscillator: Oscillator, price: float, reward: float, step: int, now: int
    ) -> int:
        return self.watcher.judge(oscillator, price, reward, step, now)

    def diagnostics(self) -> dict[str, float]:
        return self.watcher.diagnostics()
