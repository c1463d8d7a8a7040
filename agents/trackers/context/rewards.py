"""What the rewards are like: their range, their unit, and whether they have just two values."""

import math

from agents.compiled import Struct, compiled, inlined
from agents.contexts.outcomes import Outcomes
from agents.trackers.context.stakes import Stakes

OPENING = 16
"""So many rewards are taken as they come."""
WILD = 3.0
"""A reward is wild if it lies more than this many widths outside the range."""
NEW_UNITS, STUCK = 12, 5000
"""So many wild rewards in a row are the new normal: if they differ, and if they do not."""
UNIT = 2.0
"""Where prices differ, the unit is so many usual rewards."""
QUIET, QUIET_RANGE = 128, 0.3
"""The units have shrunk if so many rewards, repeats aside, span this many deviations of noise."""


class Rewards(Struct):
    values: int
    """How many different ones there are: 0, 1, 2, or 3 for more."""
    low: float
    high: float
    centre: float
    unit: float
    """The model works with (reward - centre) / unit. With two values, that is 0 or 1."""
    base: float
    """With two values: the log-odds of the higher."""
    streak: int
    last_wild: float
    streak_varies: bool
    singles: int
    """How many wild rewards have come alone."""
    quiet: int
    quiet_low: float
    quiet_high: float
    """The latest rewards that lie in a narrow range: their number, and its ends."""
    last: float

    @inlined
    def are_binary(self) -> bool:
        return self.values == 2

    @inlined
    def admit(self, reward: float, count: int, explained: bool) -> float:
        """What the reward counts as, after `count` others. NaN if it is to be passed over.

        A wild reward counts as the end of the range. More in a row are placeholders or new units.
        From the third that comes alone they are jackpots, and each widens the range.
        """
        reach = WILD * (self.high - self.low)
        usual = self.low - reach <= reward <= self.high + reach
        if count < OPENING or reach == 0 or usual or explained:
            self.singles += self.streak == 1
            self.streak, self.streak_varies = 0, False
            return reward
        self.streak_varies |= self.streak > 0 and reward != self.last_wild
        self.streak, self.last_wild = self.streak + 1, reward
        if self.streak > 1:
            return math.nan
        reach = reach if self.singles >= 2 else 0.0
        return min(max(reward, self.low - reach), self.high + reach)

    @inlined
    def have_new_units(self) -> bool:
        return self.streak >= (NEW_UNITS if self.streak_varies else STUCK)

    @inlined
    def have_shrunk(self, reward: float, noise: float) -> bool:
        """Whether this reward completes a stretch that is far too narrow for the noise."""
        low, high = min(self.quiet_low, reward), max(self.quiet_high, reward)
        if self.are_binary() or high - low >= QUIET_RANGE * math.sqrt(noise) * self.unit:
            self.quiet, low, high = 0, reward, reward
        self.quiet += reward != self.last
        self.quiet_low, self.quiet_high, self.last = low, high, reward
        return self.quiet == QUIET and high > low

    @inlined
    def forget(self) -> None:
        self.values = self.streak = self.singles = self.quiet = 0

    @inlined
    def include(self, reward: float) -> bool:
        """Widen the range. Returns whether the reward is a new value, where there were few."""
        is_new = self.values == 0 or (self.values < 3 and self.low != reward != self.high)
        self.low = min(self.low, reward) if self.values else reward
        self.high = max(self.high, reward) if self.values else reward
        self.values += is_new
        return is_new

    @compiled
    def measure(self, history: Outcomes, stakes: Stakes) -> None:
        """Take the unit from a history. A lone reward far outside all the others is drawn in."""
        rewards, rows = history.rewards, history.count()
        if OPENING <= rows <= 4 * OPENING and not stakes.differ:
            for sign in (1.0, -1.0):
                top, second, least = history.slot(history.first), -math.inf, math.inf
                for number in range(history.first + 1, history.end):
                    slot = history.slot(number)
                    if sign * rewards[slot] > sign * rewards[top]:
                        top, slot = slot, top
                    second, least = (
                        max(second, sign * rewards[slot]),
                        min(least, sign * rewards[slot]),
                    )
                may_be_price = sign > 0 and stakes.stands_alone(history.arms[top])
                if (
                    not may_be_price
                    and sign * rewards[top] - second > 10 * WILD * (second - least) > 0
                ):
                    rewards[top], self.values = sign * second, 0
        mean = squares = 0.0
        for number in range(history.first, history.end):
            reward = rewards[history.slot(number)]
            self.include(reward)
            gap = reward - mean
            mean += gap / (number - history.first + 1)
            squares += gap * (reward - mean)
        width = self.high - self.low
        if self.are_binary():
            rate = ((mean - self.low) / width * rows + 0.5) / (rows + 1)
            self.centre, self.unit, self.base = self.low, width, math.log(rate / (1 - rate))
        elif stakes.differ:  # The noise of the dearest arm says nothing of how the means differ.
            self.centre, self.base = stakes.usual_reward(), 0.0
            self.unit = UNIT * self.centre
        else:
            self.centre, self.base = mean, 0.0
            self.unit = max(math.sqrt(squares / rows), 1e-3 * width) or 1.0
