"""What every algorithm for a price has."""

from typing import Annotated, ClassVar, Self

from agents.algorithm import Algorithm
from agents.compiled import Constant, compiled
from agents.live.record import Outcomes, record_of, relearn
from agents.live.state import take_over

Bound = Annotated[Constant[float], "use set_range"]


class PriceAlgorithm(Algorithm):
    """`choose` returns a float in [low, high]."""

    action_type = float
    leeway: ClassVar[float] = 0.0
    """How far outside the range `learn` can take a price, as a share of the range's width."""

    low: Bound
    high: Bound

    @compiled
    def clip(self, price: float) -> float:
        return min(max(price, self.low), self.high)

    @compiled
    def random_price(self) -> float:
        return self.clip(self.low + self.rng.uniform() * (self.high - self.low))

    def learnable(self) -> tuple[float, float]:
        """The lowest and the highest price that `learn` can take."""
        low, high = self.low, self.high
        return low - self.leeway * (high - low), high + self.leeway * (high - low)

    def carry_over(self, old: Self) -> None:
        """Take up what `old` has learnt on another range. This one is new, but for its clock."""
        if (record := record_of(old)) is None:
            raise TypeError(
                f"{type(self).__name__} cannot change its range: it has neither a `record` to "
                "learn from afresh, nor a method carry_over(old)"
            )
        outcomes, (low, high) = record.outcomes(), self.learnable()
        kept = (low <= outcomes.actions) & (outcomes.actions <= high)
        relearn(self, Outcomes._make(column[kept] for column in outcomes))
        take_over(self, old, *(f"record.{name}" for name in record.fields))  # For a later range.
