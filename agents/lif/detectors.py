"""Top detectors: they tell LiF when its centre has reached the peak."""

from typing import Any

from agents.compiled import Constant, Struct, compiled, inlined
from agents.lif.oscillator import Oscillator
from bandit_core import checks


class TopDetector(Struct):
    """Declares the top once `looks_like_top` has held on `row` steps in a row."""

    oracle = False

    row: Constant[int]
    streak: int

    def __init__(self, oscillator: Oscillator, row: int) -> None:
        self.row = checks.integer("row", row)

    @compiled
    def reveal(self, drifting: bool, best_price: float) -> None:
        pass

    @inlined
    def looks_like_top(self, oscillator: Oscillator) -> bool:
        raise NotImplementedError

    @inlined
    def in_a_row(self, oscillator: Oscillator) -> bool:
        self.streak = self.streak + 1 if self.looks_like_top(oscillator) else 0
        if self.streak < self.row:
            return False
        self.streak = 0
        return True

    @inlined
    def at_top(self, oscillator: Oscillator) -> bool:
        return self.in_a_row(oscillator)

    @inlined
    def measuring(self) -> bool:
        """Whether LiF must keep its centre where it is for now."""
        return False


class TD1(TopDetector):
    """Algorithm 6: at the top, the middle of the swing pays more than either side, on average.

    The middle is the phases whose cosine is nearest zero; they count for neither side.
    """

    def __init__(self, oscillator: Oscillator, *, row: int = 20) -> None:
        super().__init__(oscillator, row)

    @inlined
    def side(self, phase: int, period: int) -> int:
        """-1 on the left, 0 in the middle, 1 on the right. In integers: cos(π/2) is not 0.0."""
        quarter_steps = period - 4 * min(phase, period - phase)
        return int(quarter_steps > 2) - int(quarter_steps < -2)

    @inlined
    def looks_like_top(self, oscillator: Oscillator) -> bool:
        period, rewards = oscillator.period, oscillator.rewards
        left = middle = right = 0.0
        n_left = n_right = 0
        for phase in range(period):
            side = self.side(phase, period)
            if side < 0:
                left, n_left = left + rewards[phase], n_left + 1
            elif side > 0:
                right, n_right = right + rewards[phase], n_right + 1
            else:
                middle += rewards[phase]
        return left / n_left < middle / (period - n_left - n_right) > right / n_right


class TD2(TopDetector):
    """Algorithm 7: at the top, LiF's own estimate |y*| is at most `top_slope`."""

    top_slope: Constant[float]

    def __init__(self, oscillator: Oscillator, *, row: int = 5, top_slope: float = 0.7) -> None:
        super().__init__(oscillator, row)
        self.top_slope = checks.number("top_slope", top_slope, at_least=0)

    @inlined
    def looks_like_top(self, oscillator: Oscillator) -> bool:
        return abs(oscillator.slope()) <= self.top_slope


class TwoStage(TD2):
    """Proposed in the thesis: TD2 finds the top roughly, and a longer look confirms it.

    The centre stays put for the second stage. If that fails, the search goes on.

    Args:
        oscillations: How many the second stage integrates over.
        fine_slope: The most that |y*| over all of them may be.
    """

    oscillations: Constant[int]
    fine_slope: Constant[float]
    steps_left: int
    total: float

    def __init__(
        self,
        oscillator: Oscillator,
        *,
        oscillations: int = 3,
        fine_slope: float = 0.5,
        **settings: Any,
    ) -> None:
        super().__init__(oscillator, **settings)
        self.oscillations = checks.integer("oscillations", oscillations)
        self.fine_slope = checks.number("fine_slope", fine_slope, at_least=0)

    @inlined
    def at_top(self, oscillator: Oscillator) -> bool:
        if not self.measuring():
            if self.in_a_row(oscillator):
                self.steps_left, self.total = self.oscillations * oscillator.period, 0.0
            return False
        self.steps_left -= 1
        if self.steps_left % oscillator.period == 0:
            self.total += oscillator.slope()
        return self.steps_left == 0 and abs(self.total) <= self.fine_slope * self.oscillations

    @inlined
    def measuring(self) -> bool:
        return self.steps_left > 0


class PerfectTop(TopDetector):
    """Proposed in the thesis, an oracle: the curve is still, and the centre is near its peak.

    Args:
        tolerance: How near: 0.5, a two-hundredth of the range.
    """

    oracle = True

    tolerance: Constant[float]
    drifting: bool
    best_price: float

    def __init__(self, oscillator: Oscillator, *, tolerance: float | None = None) -> None:
        super().__init__(oscillator, row=1)
        near = (oscillator.high - oscillator.low) / 200 if tolerance is None else tolerance
        self.tolerance = checks.number("tolerance", near, above=0)

    @compiled
    def reveal(self, drifting: bool, best_price: float) -> None:
        self.drifting, self.best_price = drifting, best_price

    @inlined
    def looks_like_top(self, oscillator: Oscillator) -> bool:
        return not self.drifting and abs(oscillator.centre - self.best_price) < self.tolerance
