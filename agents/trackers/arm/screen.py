"""Wild rewards: placeholders are kept out, and a change of units starts the model afresh."""

import numpy as np

from agents.compiled import Bools, Floats, Struct, compiled, inlined, jit
from agents.trackers.arm.placeholders import Placeholders

OPENING, SETTLED = 10, 40
"""After this many rewards that differ, the range is roughly known; and well known."""

NEAR, FAR = 0.5, 3.0
"""A reward this many widths outside the range is wild if it repeats; and in any case."""

FIRST_SALE = 100.0
"""An arm's first sale is not wild unless it lies this many widths above the range."""

NEW_UNITS, STUCK = 12, 5000
"""Wild rewards are the new normal after this many that differ, or this many of any kind."""

NARROW = 8
"""The range is out of date if recent rewards fill only one part in this many."""

LONGEST_WAIT = 1500
"""No more rewards that differ are needed to show that."""

RECENT = 4
"""It takes this many rewards of an arm to show that it has come into that part."""

NOBODY, SEVERAL = -1, -2


class Screen(Struct):
    """Rewards are numbered as they come. A *spell* is wild rewards with nothing but zeros between.

    The first reward of a spell counts as the end of the range, and the others do not count.
    Another arm is then tried. If spells keep coming from one arm at a time, they are jackpots or
    an arm's true mean, and each widens the range.
    """

    placeholders: Placeholders
    lowest: float
    highest: float
    previous: float
    n_distinct: int
    """How many rewards within the range differed from the one before."""
    recent: Floats
    """By arm: its latest rewards that counted, newest first, or NaN. Zeros in a row are one."""
    suspect: int
    """The arm that must be tried next, to tell whether rewards are to be believed."""

    spell_start: int
    spell_length: int
    spell_distinct: int
    spell_arm: int
    lone_spells: int
    """How many spells have come from a single arm."""

    stretch_start: int
    stretch_lowest: float
    stretch_highest: float
    stretch_distinct: int
    """The stretch is the latest rewards, as far back as they fit in a narrow part of the range."""
    usual_stretch: float
    """About the longest of late."""
    next_check: int
    """The length of stretch at which an arm whose latest reward lies outside it is tried again."""
    checked: int
    """That arm."""

    def __init__(self, n_arms: int) -> None:
        self.placeholders = Placeholders(n_arms)
        self.recent = np.zeros((n_arms, RECENT))

    @compiled
    def reset(self) -> None:
        self.lowest = self.stretch_lowest = np.inf
        self.highest = self.stretch_highest = -np.inf
        self.n_distinct = self.spell_length = self.lone_spells = self.stretch_distinct = 0
        self.suspect = self.checked = NOBODY
        self.usual_stretch, self.next_check = 0.0, 0
        self.recent.fill(np.nan)

    @compiled
    def admit(self, arm: int, reward: float, number: int, awaits_sale: bool) -> float:
        """What the reward counts as, or NaN if it does not count."""
        # A placeholder that came before any range was known has become one end of the range.
        lowest, highest = self.lowest, self.highest
        is_first = awaits_sale or np.isnan(self.recent[arm, 1])
        if reward in (lowest, highest):
            lowest, highest, is_first = self.stretch_lowest, self.stretch_highest, True
        stray = self.placeholders.spot(arm, reward, lowest, highest, is_first)
        if stray and not self.spell_length:
            self.stretch_start = number + 1  # A fresh start must not bring it back.
            return np.nan
        differs, self.previous = reward != self.previous, reward
        width = self.highest - self.lowest
        beyond = max(self.lowest - reward, reward - self.highest)
        reach = NEAR if self.n_distinct >= SETTLED and not (differs and self.spell_length) else FAR
        if awaits_sale and reward > self.highest and not self.spell_length:
            reach = FIRST_SALE
        if self.n_distinct >= OPENING and beyond > reach * width > 0:
            self.extend_spell(arm, differs, number)
            if self.spell_length > 1:
                return np.nan
            slack = FAR * width if self.lone_spells >= 2 else 0.0
            reward = min(max(reward, self.lowest - slack), self.highest + slack)
        else:
            self.n_distinct += differs
            if self.spell_length and (reward != 0 or arm != self.spell_arm >= 0):
                self.lone_spells += self.spell_arm != SEVERAL
                self.spell_length = 0
        self.include(arm, reward)
        if width > 0:  # Stretches grow longer with the range.
            self.usual_stretch *= min((self.highest - self.lowest) / width, 4.0) ** 2
        self.extend_stretch(reward, differs, number)
        return reward

    @inlined
    def include(self, arm: int, reward: float) -> None:
        self.lowest, self.highest = min(self.lowest, reward), max(self.highest, reward)
        recent = self.recent[arm]
        if reward != 0 or recent[0] != 0:
            for i in range(RECENT - 1, 0, -1):
                recent[i] = recent[i - 1]
            recent[0] = reward

    @inlined
    def extend_spell(self, arm: int, differs: bool, number: int) -> None:
        if self.spell_length == 0:
            self.spell_start, self.spell_distinct, self.spell_arm = number, 0, arm
        self.spell_length += 1
        self.spell_distinct += differs
        if arm != self.spell_arm:
            self.spell_arm = SEVERAL

    @inlined
    def extend_stretch(self, reward: float, differs: bool, number: int) -> None:
        lowest, highest = min(self.stretch_lowest, reward), max(self.stretch_highest, reward)
        if NARROW * (highest - lowest) >= self.highest - self.lowest:
            length = self.stretch_distinct
            self.usual_stretch = max(self.usual_stretch * 0.99, length, 1.0)
            if self.n_distinct < OPENING:
                self.usual_stretch = 1.0
            self.stretch_start, self.stretch_distinct, self.checked = number, 0, NOBODY
            lowest = highest = reward
        self.stretch_lowest, self.stretch_highest = lowest, highest
        self.stretch_distinct += differs

    @compiled
    def fresh_start(self, arm: int, available: Bools, scores: Floats) -> int:
        """The number of the reward from which to learn afresh, or -1. It may name a `suspect`."""
        if self.spell_length:
            if self.spell_distinct >= NEW_UNITS or self.spell_length >= STUCK:
                return self.spell_start
            if self.spell_length == 2 and self.spell_arm == arm and self.previous != 0:
                self.suspect = runner_up(arm, available, scores)
            return -1
        if self.stretch_distinct < min(max(SETTLED, 10 * self.usual_stretch), LONGEST_WAIT):
            return -1
        farthest = self.farthest(available)
        if farthest == NOBODY or (arm == self.checked and self.distance(arm) == 0):
            return self.stretch_start
        if arm == self.checked and self.previous != 0:
            self.suspect = arm
        elif self.stretch_distinct >= self.next_check:
            self.suspect = self.checked = farthest
            self.next_check = 4 * self.stretch_distinct
        return -1

    @inlined
    def farthest(self, available: Bools) -> int:
        found, greatest = NOBODY, 0.0
        for arm in range(len(available)):
            if available[arm] and self.distance(arm) > greatest:
                found, greatest = arm, self.distance(arm)
        return found

    @compiled
    def distance(self, arm: int) -> float:
        """How far the arm's recent rewards lie beyond those that would not end the stretch."""
        middle = (self.stretch_lowest + self.stretch_highest) / 2
        reach = greatest = (self.highest - self.lowest) / NARROW
        for reward in self.recent[arm]:
            if abs(reward - middle) > greatest:
                greatest = abs(reward - middle)
        return greatest - reach


@jit
def runner_up(leader: int, available: Bools, scores: Floats) -> int:
    found = NOBODY
    for arm in range(len(scores)):
        if available[arm] and arm != leader and (found == NOBODY or scores[arm] > scores[found]):
            found = arm
    return found
