"""Top detectors: they tell LiF when its centre has reached the peak."""

import numpy as np

from agents import checks
from agents.compiled import Ints, Struct, compiled, inlined
from agents.lif.oscillator import Oscillator


class TopDetector(Struct):
    """Declares the top once `looks_like_top` has held on `row` steps in a row."""

    oracle = False

    row: int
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
    def at_top(self, oscillator: Oscillator) -> bool:
        self.streak = self.streak + 1 if self.looks_like_top(oscillator) else 0
        if self.streak < self.row:
            return False
        self.streak = 0
        return True


class TD1(TopDetector):
    """Algorithm 6: at the top, the middle of the swing pays more than either side, on average.

    The middle is the phases whose cosine is nearest zero; they count for neither side.
    """

    sides: Ints
    """For each phase: -1 on the left, 0 in the middle, 1 on the right."""

    def __init__(self, oscillator: Oscillator, *, row: int = 20) -> None:
        super().__init__(oscillator, row)
        distances = np.abs(oscillator.cosines)
        self.sides = np.sign(oscillator.cosines).astype(int) * (distances > distances.min() + 1e-9)

    @inlined
    def looks_like_top(self, oscillator: Oscillator) -> bool:
        sides, rewards = self.sides, oscillator.rewards
        left = middle = right = 0.0
        n_left = n_right = 0
        for phase in range(len(sides)):
            if sides[phase] < 0:
                left, n_left = left + rewards[phase], n_left + 1
            elif sides[phase] > 0:
                right, n_right = right + rewards[phase], n_right + 1
            else:
                middle += rewards[phase]
        return left / n_left < middle / (len(sides) - n_left - n_right) > right / n_right


class TD2(TopDetector):
    """Algorithm 7: at the top, LiF's own estimate |y*| is at most `top_slope`."""

    top_slope: float

    def __init__(self, oscillator: Oscillator, *, row: int = 5, top_slope: float = 0.7) -> None:
        super().__init__(oscillator, row)
        self.top_slope = checks.number("top_slope", top_slope, at_least=0)

    @inlined
    def looks_like_top(self, oscillator: Oscillator) -> bool:
        return abs(oscillator.slope()) <= self.top_slope


DETECTORS: dict[str, type[TopDetector]] = {"td1": TD1, "td2": TD2}
