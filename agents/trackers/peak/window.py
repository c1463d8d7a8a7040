"""The part of the price range that the curve describes: all of it, unless few prices sell."""

from agents.compiled import Struct, compiled
from agents.sampling import Random
from agents.trackers.peak.sample import NARROW, Sample

LEEWAY = 0.2
"""The curve still holds this far outside the window, as a share of its width."""
CHANCE = 0.003
"""The window narrows if the chance of sales lying so close together is less than this, times
the share of sales among the rewards there: rare sales get many chances to seem close."""
DOUBT = 4.0
"""How many times more it searches outside the window if sales are very rare."""
PRESSURE = 40.0
"""It widens after this many more sales at an edge than elsewhere. One far beyond it is enough."""


class Window(Struct):
    """The curve resolves a hill of a tenth of the window. A narrower one needs a closer look."""

    low: float
    high: float
    pressure: float
    age: int
    """How many decisions have been made since it narrowed; 0 if it is the whole range."""

    def __init__(self, low: float, high: float) -> None:
        self.low, self.high = low, high

    @compiled
    def reset(self, low: float, high: float) -> None:
        self.low, self.high, self.pressure, self.age = low, high, 0.0, 0

    @compiled
    def search_share(self, sale_share: float) -> float:
        """The share of decisions that look for buyers all over the range. It never quite ends.

        Sparse sales may have lain close together by chance. It takes many misses to show that they
        did not, so the search is then keener, and its age is counted in sales.
        """
        if not self.age:
            return 0.0
        return (1 + DOUBT * (1 - sale_share)) / (self.age * sale_share + 20) + 1e-4

    @compiled
    def search(self, low: float, high: float, rng: Random) -> float:
        """A price from the whole range or, half the time, from a lesser stretch around the window.

        In a wide range, buyers just beyond a narrow window would otherwise never be met.
        """
        width = self.high - self.low
        reach = width * ((high - low) / width) ** (2 * rng.uniform())
        low, high = max(low, self.low - reach), min(high, self.high + reach)
        return low + (high - low) * rng.uniform()

    @compiled
    def point(self, price: float) -> float:
        return 2 * (price - self.low) / (self.high - self.low) - 1

    @compiled
    def price(self, x: float) -> float:
        return self.low + (x + 1) / 2 * (self.high - self.low)

    @compiled
    def narrow(self, sample: Sample) -> bool:
        """Close in on the sales of a sample of scattered prices, if they lie close together.

        On each side it keeps a margin with enough ties to show that the sales end there.
        """
        sales, tied = sample.tally()
        left, right = sample.span(False)
        first, last = sample.span(True)
        if sales < 4 or not 0 < right - left < NARROW or last - first < 1.2:
            return False
        inside = sales + sample.ties_between(left, right)
        if (inside / (sales + tied)) ** (sales - 1) > CHANCE * (sales / inside):
            return False
        margin, enough = (right - left) / 2, 1.5 * inside / sales
        start, end = left - margin, right + margin
        while start > -1 and sample.ties_between(start, left) < enough:
            start -= margin + (left - start) / 8
        while end < 1 and sample.ties_between(right, end) < enough:
            end += margin + (end - right) / 8
        start, end = max(start, -1.0), min(end, 1.0)
        if end - start > 0.5 + 0.6 * sales / inside:
            return False
        self.low, self.high = (
            self.price(start) if start > -1 else self.low,
            self.price(end) if end < 1 else self.high,
        )
        self.pressure, self.age = 0.0, 1
        sample.rescale(start, end)
        return True

    @compiled
    def widen(self, x: float, low: float, high: float) -> bool:
        """Note a sale, and go back to the whole range if too many have pressed on an edge."""
        outwards = max(-x if self.low > low else 0.0, x if self.high < high else 0.0)
        self.pressure = max(self.pressure + (1 if outwards > 0.8 else -1), 0)
        if self.pressure < PRESSURE and outwards <= 1 + 2 * LEEWAY:
            return False
        self.reset(low, high)
        return True
