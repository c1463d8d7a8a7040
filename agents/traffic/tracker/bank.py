"""A bank of filters on the arms' log rates, one for each kind of world."""

from typing import NamedTuple

import numpy as np

from agents.traffic.base import Floats, shares
from agents.traffic.tracker.comparison import (
    TINY,
    Comparison,
    compare,
    likelihood,
    posterior_variances,
    total,
)
from agents.traffic.tracker.drift import Drift
from agents.traffic.tracker.noise import Noise, Scatter
from agents.traffic.tracker.priors import Priors
from agents.traffic.tracker.streak import Streak
from agents.traffic.tracker.worlds import Worlds

LONGEST_ODDS = 8.0
"""No world falls further behind the likeliest than this, in log-odds."""
TRAFFIC_MEMORY = 0.8


class Belief(NamedTuple):
    """What a bank believes, averaged over its worlds."""

    means: Floats
    """By segment and arm: the log rate, up to a constant for each segment."""
    variances: Floats
    core_variances: Floats
    """Their geometric mean over the worlds. A small chance of a wild world widens a variance far
    more than it widens an interval."""
    drift: float
    """What a day adds to a variance."""
    hazard: float
    spread: float
    """The variance of the arms about their centre."""
    traffic: Floats
    """By segment: how many Poisson counts a whole day's traffic is worth."""
    scale: float
    luck: float


class Bank:
    """Arrays are by world, segment and arm."""

    def __init__(
        self, shape: tuple[int, ...], worlds: Worlds, scatter: Scatter, priors: Priors
    ) -> None:
        self.worlds, self.priors = worlds, priors
        self.evidence = np.zeros_like(worlds.log_prior)
        self.chances = shares(np.exp(worlds.log_prior).ravel())
        self.drift = Drift(shape, worlds, priors)
        self.means, self.variances = self.drift.filled(self.drift.blank, self.drift.blank)
        self.streak = Streak(self.drift.blank)
        self.noise = Noise(len(self.evidence), priors.luck, scatter)
        self.recent_counts, self.recent_days = np.zeros((shape[0], 1)), TINY

    def learn(
        self, exposure: Floats, counts: Floats, days: float, blur: Floats | float = 0.0
    ) -> None:
        """Counts are expected in proportion to `exposure`, whose relative variance is `blur`."""
        priors, noise, drift = self.priors, self.noise, self.drift
        centre, leads, variances = drift.advance(self.means, self.variances, days)
        drift.see(exposure)
        all_counts, kept = total(counts), TRAFFIC_MEMORY**days
        self.recent_counts = kept * self.recent_counts + all_counts
        self.recent_days = kept * self.recent_days + min(days, 1)
        counts = counts + drift.blank  # Arrays of one shape are the quickest to combine.
        expected = exposure * np.exp(leads)
        expected *= all_counts / (total(expected) + TINY)

        counts = noise.trimmed(counts, expected, variances)

        # What a switch would do to an arm's mean and variance, and whether there has been one.
        shifts = (priors.kept - 1) * leads
        leaps = (1 - priors.kept**2) * drift.variance + shifts * shifts
        both = np.array([variances, variances + leaps])
        fits = compare(counts, expected, both, noise.scale, noise.luck + blur)
        fit = Comparison(*(part[0] for part in fits))
        misfits, likelihoods = likelihood(counts, both, fits)
        rest = 1 - fit.leverage
        visibility = leaps * fit.precision * rest
        misfit = np.minimum(misfits[0] / rest, total(misfits[0]))
        switched = self.weigh_switches(misfit, visibility, likelihoods, days)
        noise.learn(counts, fit, rest, self.chances)

        # This much more variance gives the gain that the mixture of both cases would have.
        variances += switched * leaps / (1 + (1 - switched) * visibility)
        excess = (counts / (fit.expected + TINY) - 1) * fit.precision
        variances += self.streak.doubt(
            fit.precision * rest, excess, drift.span.hazard, switched, days
        )
        shifts *= switched
        expected *= np.exp(shifts)
        fit = compare(counts, expected, variances, noise.scale, noise.luck + blur)
        self.means = centre + leads + shifts + fit.moves
        self.variances = posterior_variances(variances, fit)

    def weigh_switches(
        self, misfit: Floats, visibility: Floats, likelihoods: Floats, days: float
    ) -> Floats:
        """Each arm's chance of having switched, where none, one or all have. It adds the evidence.

        Args:
            misfit: Half the arm's squared residual from the level of the other arms.
            visibility: What a switch would add to that residual's variance, as a multiple of it.
            likelihoods: Their logarithms, if none has switched and if all have.
        """
        drift, hazard = self.drift, self.drift.span.hazard
        together = hazard * self.priors.together
        one = misfit * visibility / (1 + visibility) - np.log1p(visibility) / 2
        every = likelihoods[1] - likelihoods[0]
        top = np.maximum(np.maximum.reduce(one, -1, keepdims=True, initial=0), every)
        one, every = np.exp(one - top) * drift.seen * hazard, np.exp(every - top) * together
        odds = total(one) + every + np.exp(-top)
        fit = likelihoods[0] + top + np.log(odds / (1 + hazard * drift.count + together))
        evidence = self.priors.memory**days * self.evidence + np.add.reduce(fit, 1, keepdims=True)
        self.evidence = np.maximum(evidence - evidence.max(), -LONGEST_ODDS)
        self.chances = shares(np.exp(self.evidence + self.worlds.log_prior).ravel())
        return (one + every) / odds

    def belief(self) -> Belief:
        worlds, drift, chances = self.worlds, self.drift, self.chances

        def average(values: Floats) -> Floats:
            return (chances @ values.reshape(len(chances), -1)).reshape(values.shape[1:])

        means, variances = drift.filled(self.means - drift.centre(self.means), self.variances)
        # Each world has a constant of its own. They are made to agree on the best known arms.
        anchor = drift.seen[0] / average(variances)
        means -= total(means * anchor) / (total(anchor) + TINY)
        mean, spread = average(means), average(worlds.variance).item()
        variances = variances + (means - mean) ** 2
        return Belief(
            means=mean,
            variances=average(variances),
            core_variances=np.exp(average(np.log(variances))),
            drift=average(worlds.variance * (2 * worlds.hazard + worlds.wander)).item(),
            hazard=average(worlds.variance * worlds.hazard).item() / spread,
            spread=spread,
            traffic=self.recent_counts / (self.recent_days * self.noise.scale),
            scale=self.noise.scale,
            luck=average(self.noise.luck).item(),
        )
