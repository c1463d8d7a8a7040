"""A bank of filters on the arms' log rates, one for each kind of world."""

from typing import NamedTuple

import numpy as np

from agents.traffic.base import Floats
from agents.traffic.tracker.comparison import (
    TINY,
    Comparison,
    compare,
    likelihood,
    posterior_variances,
    total,
)
from agents.traffic.tracker.noise import Noise, Scatter
from agents.traffic.tracker.priors import Priors
from agents.traffic.tracker.worlds import Worlds

LONGEST_ODDS = 15.0
"""No world falls further behind the likeliest than this, in log-odds."""
TRAFFIC_MEMORY = 0.8
NOVELTY_DOUBT = 0.022
"""The daily variance of how a new arm's lift fades, over the square of that lift."""


class Belief(NamedTuple):
    """What a bank believes, averaged over its worlds."""

    means: Floats
    """By segment and arm: the log rate, up to a constant for each segment."""
    variances: Floats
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
    """Arrays are by world, segment and arm. An arm that has not been seen is like any other."""

    def __init__(
        self, shape: tuple[int, ...], worlds: Worlds, scatter: Scatter, priors: Priors
    ) -> None:
        self.worlds, self.priors = worlds, priors
        self.evidence = np.zeros_like(worlds.log_prior)
        self.means = np.zeros((len(self.evidence), *shape))
        self.variances = self.means + worlds.variance + worlds.lift**2
        self.seen = np.zeros(shape)
        self.freshness = np.ones(shape)
        """How much is left of each arm's novelty."""
        self.noise = Noise(len(self.evidence), priors.luck, scatter)
        self.recent_counts, self.recent_days = np.zeros((shape[0], 1)), TINY

    def learn(
        self, exposure: Floats, counts: Floats, days: float, blur: Floats | float = 0.0
    ) -> None:
        """Counts are expected in proportion to `exposure`, whose relative variance is `blur`."""
        priors, noise = self.priors, self.noise
        centre, leads, variances = self.predicted(days)
        self.seen = np.maximum(self.seen, exposure > 0)
        all_counts, kept = total(counts), TRAFFIC_MEMORY**days
        self.recent_counts = kept * self.recent_counts + all_counts
        self.recent_days = kept * self.recent_days + min(days, 1)
        expected = exposure * np.exp(leads)
        expected *= all_counts / (total(expected) + TINY)

        # What a switch would do to an arm's mean and variance, and whether there has been one.
        shifts = (priors.kept - 1) * leads
        leaps = (1 - priors.kept**2) * self.worlds.variance + shifts * shifts
        both = np.array([variances, variances + leaps])
        fits = compare(counts, expected, both, noise.parts[0], noise.parts[1] + blur)
        fit = Comparison(*(part[0] for part in fits))
        misfits, likelihoods = likelihood(counts, both, fits)
        rest = 1 - fit.leverage
        visibility = leaps * fit.precision * rest
        misfit = np.minimum(misfits[0] / rest, total(misfits[0]))
        switched = self.weigh_switches(misfit, visibility, likelihoods, days)
        self.learn_noise(counts, fit, rest)

        # This much more variance gives the gain that the mixture of both cases would have.
        variances += switched * leaps / (1 + (1 - switched) * visibility)
        shifts *= switched
        expected *= np.exp(shifts)
        fit = compare(counts, expected, variances, noise.parts[0], noise.parts[1] + blur)
        self.means = centre + leads + shifts + fit.moves
        self.variances = posterior_variances(variances, fit)

    def predicted(self, days: float) -> tuple[Floats, Floats, Floats]:
        """The arms' centre, their leads over it and their variances, if none switches."""
        worlds, seen = self.worlds, self.seen
        lifts = worlds.lift * self.freshness
        settled = (self.means - lifts) * seen
        centre = total(settled) / np.maximum(total(seen), 1)
        lasting = (1 - worlds.wander) ** days
        self.freshness = self.freshness * np.exp(-days / self.priors.fading * seen)
        leads = (settled - centre * seen) * np.sqrt(lasting) + worlds.lift * self.freshness
        doubt = lifts * lifts
        drifted = worlds.variance + lasting * (self.variances - worlds.variance)
        drifted += min(NOVELTY_DOUBT * days, 1) * doubt
        return centre, leads, np.where(seen, drifted, worlds.variance + doubt)

    def weigh_switches(
        self, misfit: Floats, visibility: Floats, likelihoods: Floats, days: float
    ) -> Floats:
        """Each arm's chance of having switched, where none, one or all have. It adds the evidence.

        Args:
            misfit: Half the arm's squared residual from the level of the other arms.
            visibility: What a switch would add to that residual's variance, as a multiple of it.
            likelihoods: Their logarithms, if none has switched and if all have.
        """
        hazard = 1 - (1 - self.worlds.hazard) ** days
        together = hazard * self.priors.together
        one = misfit * visibility / (1 + visibility) - np.log1p(visibility) / 2
        every = likelihoods[1] - likelihoods[0]
        top = np.maximum(np.maximum.reduce(one, -1, keepdims=True, initial=0), every)
        one, every = np.exp(one - top) * self.seen * hazard, np.exp(every - top) * together
        odds = total(one) + every + np.exp(-top)
        fit = likelihoods[0] + top + np.log(odds / (1 + hazard * total(self.seen) + together))
        evidence = self.priors.memory**days * self.evidence + np.add.reduce(fit, 1, keepdims=True)
        self.evidence = np.maximum(evidence - evidence.max(), -LONGEST_ODDS)
        return (one + every) / odds

    def learn_noise(self, counts: Floats, fit: Comparison, rest: Floats) -> None:
        """A squared residual is worth little where less than a count was expected."""
        expected, precision = fit.expected + TINY, fit.precision
        squares = (counts / expected - 1) ** 2 * precision / rest
        shares = self.noise.parts * precision
        shares[0] /= expected
        self.noise.learn(
            squares, shares, rest * precision / (2 * precision + shares[0] ** 2 + TINY)
        )

    def likeliest(self) -> int:
        return int((self.evidence + self.worlds.log_prior).argmax())

    def belief(self) -> Belief:
        worlds, seen = self.worlds, self.seen
        chances = np.exp(self.evidence + worlds.log_prior).ravel()
        chances /= chances.sum()

        def average(values: Floats) -> Floats:
            return (chances @ values.reshape(len(chances), -1)).reshape(values.shape[1:])

        centre = total((self.means - worlds.lift * self.freshness) * seen) / total(seen).clip(1)
        means = np.where(seen, self.means, centre + worlds.lift)
        variances = np.where(seen, self.variances, worlds.variance + worlds.lift**2)
        # Each world has a constant of its own. They are made to agree on the best known arms.
        anchor = seen / average(variances)
        means -= total(means * anchor) / (total(anchor) + TINY)
        mean, spread = average(means), average(worlds.variance).item()
        scale, luck = (average(part).item() for part in self.noise.parts)
        return Belief(
            means=mean,
            variances=average(variances + (means - mean) ** 2),
            drift=average(worlds.variance * (2 * worlds.hazard + worlds.wander)).item(),
            hazard=average(worlds.variance * worlds.hazard).item() / spread,
            spread=spread,
            traffic=self.recent_counts / (self.recent_days * scale),
            scale=scale,
            luck=luck,
        )
