"""The past as it looks now: each arm's rate over time, and the changes.

The tracker's beliefs are smoothed backwards, as by Rauch, Tung and Striebel.
"""

from typing import NamedTuple

import numpy as np

from agents.traffic.tracker.bank import Belief
from agents.traffic.tracker.model import Dispersion
from bandit_envs.arrays import Bools, Floats
from driftbandits.splitting.history import History

SUDDEN = 2.0
"""A belief that moves by more standard deviations than this in one period has met a switch."""
CHANGE_DAYS = (3, 10)
SURE, LEAST_CHANGE = 3.0, 0.02
"""A change is reported if over so many days it is so many standard deviations, and so large."""


class Path(NamedTuple):
    """One part of the log rates, by period, segment and arm."""

    means: Floats
    variances: Floats
    gains: Floats
    """How much of the next period's error is this period's too."""
    fresh: Floats
    """The variance of the rest of this period's error."""

    def variance_of_sum(self, slopes: Floats) -> float:
        """Of the log rates, each times its slope."""
        if slopes.shape != self.means.shape:
            slopes = slopes.sum(axis=1, keepdims=True)
        variance, carried = 0.0, np.zeros_like(slopes[0])
        for slope, gain, fresh in zip(slopes, self.gains, self.fresh, strict=True):
            variance += float(((carried + slope) ** 2 * fresh).sum())
            carried = (carried + slope) * gain
        return variance


class Change(NamedTuple):
    period: int
    segment: int
    arm: int
    ratio: float


def smoothed(beliefs: list[Belief], days: Floats, known: Bools) -> Path:
    """From one part's belief after each period. `known` is whether the arm was seen by then."""
    means, filtered = (np.array([belief[field] for belief in beliefs]) for field in (0, 1))
    known = known if known.shape == means.shape else np.max(known, axis=1, keepdims=True)
    # Each belief has a constant of its own. They are made to agree on the best known arms.
    moves, anchor = np.diff(means, axis=0), known[:-1] / (filtered[1:] + filtered[:-1])
    shifts = (moves * anchor).sum(axis=2, keepdims=True) / (
        anchor.sum(axis=2, keepdims=True) + 1e-12
    )
    means[1:] -= shifts.cumsum(axis=0)
    drifts = np.array([belief.drift for belief in beliefs[:-1]]) * days[1:]
    predicted = filtered[:-1] + drifts[:, None, None]
    predicted += np.maximum((moves - shifts) ** 2 - SUDDEN**2 * predicted, 0)
    gains = np.concatenate([filtered[:-1] / predicted, np.zeros_like(means[:1])])
    fresh, variances = filtered * (1 - gains), filtered.copy()
    for t in reversed(range(len(means) - 1)):
        means[t] += gains[t] * (means[t + 1] - means[t])
        variances[t] = fresh[t] + gains[t] ** 2 * variances[t + 1]
    return Path(means, variances, gains, fresh)


class Hindsight:
    """Arrays are by period, segment and arm.

    Args:
        beliefs: After each period, that of each part.
        exposures: The visits behind each period's outcomes.
        offered: By segment and arm, whether it is on offer now.
        noise: How a period's outcome scatters.
    """

    def __init__(
        self,
        history: History,
        beliefs: list[list[Belief]],
        exposures: Floats,
        offered: Bools,
        noise: Dispersion,
    ) -> None:
        self.history, self.exposures, self.noise = history, exposures, noise
        known = np.logical_or.accumulate(history.listed)
        self.live = known & (np.logical_or.accumulate(history.listed[::-1])[::-1] | offered)
        self.paths = [
            smoothed(list(part), history.days, known) for part in zip(*beliefs, strict=True)
        ]
        self.means = sum((path.means for path in self.paths), np.zeros_like(exposures))
        self.variances = sum((path.variances for path in self.paths), np.zeros_like(exposures))

    def leads(self) -> Floats:
        """Log rates with the shared level taken out: the typical arm on offer stays where it is."""
        moves = np.ma.masked_array(np.diff(self.means, axis=0), ~(self.live[1:] & self.live[:-1]))
        shared = np.ma.median(moves, axis=2, keepdims=True).filled(0)
        leads = self.means - np.concatenate(
            [np.zeros_like(self.means[:1, :, :1]), shared.cumsum(axis=0)]
        )
        centre = (leads * self.live).sum(axis=(0, 2)) / self.live.sum(axis=(0, 2)).clip(1)
        return leads - centre[:, None]

    def changes(self) -> list[Change]:
        """Steps of one arm against the typical arm, the surest first."""
        leads, count = self.leads(), len(self.means)
        middle = np.ma.median(np.ma.masked_array(self.variances, ~self.live), axis=2, keepdims=True)
        variances = self.variances + middle.filled(0) / self.live.sum(axis=2, keepdims=True).clip(1)
        per_day = max(round(1 / float(np.median(self.history.days))), 1)
        found = []
        for reach in (days * per_day for days in CHANGE_DAYS):
            starts = np.arange(count - 1)
            ends = np.minimum(starts + reach, count - 1)
            sizes = (leads[ends] - leads[starts]) * self.live[ends] * self.live[starts]
            scores = np.abs(sizes) / np.sqrt(variances[ends] + variances[starts])
            for t, s, k in np.argwhere((scores > SURE) & (np.abs(sizes) > LEAST_CHANGE)).tolist():
                steps = np.diff(leads[t : ends[t] + 1, s, k]) * np.sign(sizes[t, s, k])
                found.append(
                    (scores[t, s, k], t + 1 + int(steps.argmax()), s, k, sizes[t, s, k] > 0)
                )
        kept: dict[tuple[int, int, bool], list[int]] = {}
        changes, near = [], CHANGE_DAYS[-1] * per_day
        for _, t, s, k, rose in sorted(found, reverse=True):
            alike = kept.setdefault((s, k, rose), [])
            if all(abs(t - other) > near for other in alike):
                alike.append(t)
                change = Change(t, s, k, self.step(t, s, k, near))
                if (change.ratio > 1) == rose:
                    changes.append(change)
        return changes

    def step(self, t: int, segment: int, arm: int, reach: int) -> float:
        """The arm's rate over the others' in the periods from `t`, over the same before it.

        Beliefs take a step gradually, so these are Mantel and Haenszel's ratios of the outcomes.
        """
        first = max(t - reach, 0)
        window = slice(first, t + reach), segment
        expected = self.exposures[window] * np.exp(self.means[window].mean(axis=0))
        share = expected[:, arm] / (expected.sum(axis=1) + 1e-300)
        own, every = self.history.outcome[window][:, arm], self.history.outcome[window].sum(axis=1)
        parts = np.add.reduceat([own * (1 - share), (every - own) * share], [0, t - first], axis=1)
        before, after = (parts[0] + self.noise.scale / 2) / (parts[1] + self.noise.scale / 2)
        return float(after / before)
