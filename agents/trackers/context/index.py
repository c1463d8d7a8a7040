"""Each arm's index: its mean, plus the value of what a pull may reveal while it stays true."""

import math

import numpy as np

from agents.compiled import Bools, Floats, Ints, Scratch, Struct, compiled, inlined, jit
from agents.trackers.context.filters import FILTERS, FIRST_DRIFT, FIRST_TREND, RATES, RUNS
from agents.trackers.context.model import Model
from agents.trackers.context.worlds import APART, TOGETHER

WEIGHT, MEAN, VARIANCE, LIFE = range(4)
NEGLIGIBLE = 0.003
"""A filter with less weight has no say in a forecast."""
ALONE = 2.0
"""Where no feature matters, no request explores unasked, so a pull counts this much more."""


class Index(Struct):
    """An arm's forecast is a mixture of normal distributions. All here is scratch space."""

    parts: Scratch[Floats]
    counts: Scratch[Ints]
    """By arm: the parts of its mixture, and how many there are."""

    def __init__(self, n_arms: int) -> None:
        self.parts, self.counts = np.zeros((n_arms, FILTERS + 1, 4)), np.zeros(n_arms, np.int64)

    @compiled
    def forecast(self, model: Model, now: int, means: Floats, deviations: Floats) -> None:
        """Fill the mixtures, and their means and deviations, for the loaded context."""
        filters, worlds, priors, x = model.filters, model.worlds, model.priors, model.terms.values
        filters.square(x)
        prior_mean, prior_variance = filters.prior(x)
        offset = model.rewards.base + model.level.mean if model.rewards.are_binary() else math.nan
        hazards = worlds.together.hazard(priors), worlds.apart.hazard(priors)
        for arm in range(len(means)):
            worlds.look_up(arm)
            parts, count, stamp = self.parts[arm], 0, filters.stamps[arm]
            steps = max(now - stamp, 0)
            stays = (
                math.exp(-hazards[TOGETHER] * worlds.together.unseen(0, now)),
                math.exp(-hazards[APART] * worlds.apart.unseen(arm, now)),
            )
            switched = 0.0
            for k in range(FILTERS):
                weight = worlds.weights[k]
                if k < FIRST_DRIFT:
                    stay = stays[k // RUNS] if worlds.starts[k] <= stamp else 0.0
                    switched, weight = switched + weight * (1 - stay), weight * stay
                if weight < NEGLIGIBLE:
                    continue
                mean, variance = filters.forecast(arm, k, x, steps)
                if k < FIRST_DRIFT:
                    life = 1 / hazards[k // RUNS]
                else:
                    rate = RATES[k - FIRST_DRIFT]
                    kept = math.exp(-rate * steps)
                    mean = prior_mean + kept * (mean - prior_mean)
                    variance = prior_variance + kept * kept * (variance - prior_variance)
                    life = priors.trend_life if k >= FIRST_TREND else priors.wander_life
                    life *= variance / prior_variance / rate
                put(parts[count], weight, mean, variance, life, offset)
                count += 1
            life = min(priors.checking * steps, 1 / hazards[APART])
            # If all switched together, what a pull reveals lasts as long as it would at the start.
            seen = worlds.chances[TOGETHER] * (1 - stays[TOGETHER])
            sure = min(max(switched - seen - worlds.chances[APART] * (1 - stays[APART]), 0), 1)
            life += sure / max(switched, 1e-12) * (1 / hazards[TOGETHER] - life)
            put(parts[count], switched, prior_mean, prior_variance, life, offset)
            self.counts[arm] = count + 1
            total = first = second = 0.0
            for part in parts[: count + 1]:
                total += part[WEIGHT]
                first += part[WEIGHT] * part[MEAN]
                second += part[WEIGHT] * (part[MEAN] ** 2 + part[VARIANCE])
            means[arm] = first / total
            deviations[arm] = math.sqrt(max(second / total - means[arm] ** 2, 0.0))

    @compiled
    def score(
        self, model: Model, now: int, means: Floats, available: Bools, pending: Floats, out: Floats
    ) -> None:
        """A part of a mixture adds its expected gain over the best other arm, times the number of
        later requests that would profit from knowing it.

        That number grows with the part's life, with the share of its variance that one pull
        removes, and with how little is known yet. It falls with the number of terms, and fastest
        where they are continuous, as varied requests then explore unasked.
        """
        priors, best, second = model.priors, -math.inf, -math.inf
        for arm in range(len(means)):
            if available[arm]:
                best, second = max(best, means[arm]), max(second, min(best, means[arm]))
        noise, boldness = model.noise, priors.boldness
        if model.rewards.are_binary():
            log_odds = min(max(model.rewards.base + model.level.mean + best, -8.0), 8.0)
            noise, boldness = 2 + 2 * math.cosh(log_odds), boldness * priors.binary_boldness
        terms, segments = self.breadth(model)
        power = priors.terms_power + segments * (priors.segments_power - priors.terms_power)
        boldness *= (1 + ALONE * max(2 - terms, 0.0)) / terms**power
        _, unknown = model.filters.prior(model.terms.values)
        horizon = priors.least_horizon + priors.horizon_factor * now
        for arm in range(len(means)):
            out[arm] = means[arm]
            if not available[arm] or second == -math.inf:
                continue
            noise = model.noise_of(arm) if model.stakes.differ else noise
            is_leader, waiting = means[arm] == best, priors.pending_weight * pending[arm] / terms
            for part in self.parts[arm, : self.counts[arm]]:
                variance = part[VARIANCE] * noise / (noise + waiting * part[VARIANCE])
                lead = second - part[MEAN] if is_leader else part[MEAN] - best
                if variance > 0 and lead > -4 * math.sqrt(variance):
                    uses = min(part[LIFE], horizon) * variance / (variance + noise)
                    gain = expected_gain(lead, math.sqrt(variance))
                    novelty = (20 * variance / unknown) ** priors.novelty_power
                    worth = boldness * (uses / 30) ** priors.life_power * novelty
                    out[arm] += part[WEIGHT] * worth * gain

    @inlined
    def breadth(self, model: Model) -> tuple[float, float]:
        """How many terms matter, and the share of their variance that is not continuous."""
        terms, total, squares, discrete = model.terms, 0.0, 0.0, 0.0
        for term in range(terms.count):
            variance, factor = model.filters.variances[term], terms.pairs[term, 0]
            total, squares = total + variance, squares + variance * variance
            discrete += variance if factor == 0 or terms.two_valued[factor - 1] else 0.0
        return total * total / squares, discrete / total


@jit
def put(
    part: Floats, weight: float, mean: float, variance: float, life: float, offset: float
) -> None:
    """With an `offset`, these are log-odds. They become the log-odds of the expected chance."""
    if not math.isnan(offset):
        shrink = 1 / (1 + math.pi / 8 * variance)
        mean, variance = math.sqrt(shrink) * (offset + mean) - offset, shrink * variance
    part[WEIGHT], part[MEAN], part[VARIANCE], part[LIFE] = weight, mean, variance, life


@jit
def expected_gain(lead: float, deviation: float) -> float:
    """E[max(X, 0)] for a normal X with this mean and deviation, to within a few percent."""
    z = abs(lead) / deviation
    return max(lead, 0.0) + 0.3989 * deviation * math.exp(-z * (1.2 + 0.37 * z))
