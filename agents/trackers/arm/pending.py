"""How many of each arm's rewards are still on their way, and how late they usually come."""

import numpy as np

from agents.compiled import Floats, Ints, Struct, inlined

TIMELY, SLOW, STALE = range(3)
"""A reward that trails the others far more than is usual is slow if that is usual for its arm, and
otherwise stale."""

SLACK = 32
"""Trailing by this many steps is never too much."""


class Pending(Struct):
    """A reward is given up for lost once it trails those that came by twice the usual delay.

    That is longer for an arm whose rewards are slower than the rest, as with a longer free trial.
    """

    counts: Floats
    latest: Ints
    """By arm: the step of its latest pull."""
    newest: int
    """The latest step whose reward has been learnt."""
    delay: float
    """A running mean of how late rewards come."""
    disorder: float
    """The same, of how far they trail the newest. One late batch moves it little."""
    answers: Floats
    trails: Floats
    own_newest: Ints
    """By arm: how many rewards have come, how far they trail as a rule, and their latest step."""
    patience: Floats
    """By arm: a guess at how far. It doubles whenever the arm is given up on, until it answers."""
    batch_start: int
    """The clock when a reward last came. The decisions since then are the present batch."""
    batch_counts: Floats
    """By arm: its pulls in the batch of its latest pull."""
    batch_size: float
    """A running mean of the batches' lengths."""

    def __init__(self, n_arms: int) -> None:
        self.counts, self.batch_counts = np.zeros(n_arms), np.zeros(n_arms)
        self.answers, self.trails, self.patience = np.zeros((3, n_arms))
        self.latest, self.own_newest = np.zeros((2, n_arms), dtype=np.int64)

    @inlined
    def count(self, arm: int) -> float:
        delay = max(self.delay, self.trails[arm], self.patience[arm])
        return min(self.counts[arm], max(self.latest[arm] - self.newest + 2 * delay, 0.0))

    @inlined
    def in_batch(self, arm: int) -> float:
        return self.batch_counts[arm] if self.latest[arm] > self.batch_start else 0.0

    @inlined
    def projected(self, arm: int, now: int) -> float:
        """The count when the batch ends, if the arm keeps its share of it.

        Choosing by this spreads each arm's pulls over the batch, so that all meet the same level.
        """
        rest = max(self.batch_size / max(now - self.batch_start, 1) - 1, 0.0)
        return self.count(arm) + rest * self.in_batch(arm)

    @inlined
    def share(self, arm: int, now: int) -> float:
        """The arm's share of the latest decisions, or -1 if all of them have their rewards."""
        if now > self.batch_start + 1:
            return self.in_batch(arm) / (now - self.batch_start)
        return min(self.count(arm) / self.delay, 1.0) if self.delay > 1 else -1.0

    @inlined
    def lag(self) -> float:
        """The steps lost between a decision and the first that its reward can change."""
        return self.delay + max(self.batch_size - 1, 0.0)

    @inlined
    def stragglers(self) -> float:
        """The disorder, less what a batch that comes all at once has within it."""
        return max(self.disorder - self.batch_size, 0.0)

    @inlined
    def open(self, arm: int, step: int) -> None:
        self.batch_counts[arm] = self.in_batch(arm) + 1
        count = self.count(arm)
        if count < self.counts[arm] / 2:
            self.patience[arm] = 2 * self.patience[arm] + 1
        self.counts[arm], self.latest[arm] = count + 1, step

    @inlined
    def end_batch(self, now: int) -> None:
        if now > self.batch_start:
            length = now - self.batch_start
            usual = self.batch_size if self.batch_size else length
            self.batch_size = min(length, (length + usual) / 2)
            self.batch_start = now

    @inlined
    def close(self, arm: int, step: int, now: int) -> int:
        """Returns whether the reward is `TIMELY`, `SLOW` or `STALE`."""
        behind, age = max(self.newest - step, 0), TIMELY
        self.answers[arm], self.patience[arm] = self.answers[arm] + 1, 0.0
        if step + SLACK > self.own_newest[arm]:
            self.trails[arm] += (behind - self.trails[arm]) / min(self.answers[arm], 64) + 1e-30
        if behind > 3 * self.disorder + SLACK:
            usual = behind < 2 * self.trails[arm] and step + self.trails[arm] > self.own_newest[arm]
            age = SLOW if usual else STALE
        self.own_newest[arm] = max(self.own_newest[arm], step)
        self.disorder += (behind - self.disorder) / (64 + 4 * behind) + 1e-30
        self.counts[arm] = max(self.counts[arm] - 1, 0.0)
        self.newest = max(self.newest, step)
        self.delay += (now - step - self.delay) / 64 if self.delay > 1e-9 else (now - step) / 64
        return age
