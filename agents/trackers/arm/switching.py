"""Worlds whose means stay put, and then are drawn anew: all together, or each on its own."""

import numpy as np

from agents.compiled import Constant, Floats, Ints, Scratch, compiled, inlined, jit
from agents.compiled.vectors import load, store, total
from agents.trackers.arm.beta import one_minus_exp, vectorised
from agents.trackers.arm.mixture import Mixture
from agents.trackers.arm.observation import Observation
from agents.trackers.arm.population import Population
from agents.trackers.arm.priors import Priors
from agents.trackers.arm.scale import Scale
from agents.trackers.arm.world import N_RATES, RATES, World, by_rate

RUNS = 12
NEWEST = RUNS - 1
PLACES = np.arange(float(RUNS))


class Switching(World):
    """A distribution over when the present run began, for every rate at once.

    A *group* is the arms that switch together. Its runs are in order of age, oldest first. The
    rates share the runs and their likelihoods, and differ only in the weights. Before a new run
    comes in, the lighter of the two neighbours that differ least gives its weight to the other.
    """

    together: Constant[bool]
    times: Ints
    """By group: the step that its weights refer to."""
    weights: Floats
    """By group, run and rate. They sum to 1 over the runs."""
    starts: Floats
    """By group and run: the earliest step on which it may have begun."""
    pulls: Floats
    """By group and run: how many rewards it holds."""
    counts: Floats
    totals: Floats
    """By arm and run: the number of its rewards, and their sum."""
    run_weights: Scratch[Floats]
    likelihoods: Scratch[Floats]

    def __init__(self, priors: Priors, n_arms: int, *, together: bool) -> None:
        super().__init__(priors)
        groups = 1 if together else n_arms
        self.together = together
        self.times = np.zeros(groups, dtype=np.int64)
        self.weights = np.zeros((groups, RUNS, N_RATES))
        self.starts, self.pulls = np.zeros((groups, RUNS)), np.zeros((groups, RUNS))
        self.counts, self.totals = np.zeros((n_arms, RUNS)), np.zeros((n_arms, RUNS))
        self.run_weights, self.likelihoods = np.zeros((2, RUNS))

    @compiled
    def reset(self, step: int) -> None:
        """Know nothing, as of this step."""
        self.times.fill(step)
        self.weights.fill(0.0)
        for group in range(len(self.times)):
            self.weights[group, 0].fill(1.0)
        for table in (self.starts, self.pulls, self.counts, self.totals):
            table.fill(0.0)

    @vectorised
    def observe(self, seen: Observation, scale: Scale, population: Population) -> None:
        group = 0 if self.together else seen.arm
        if seen.step > self.times[group]:
            self.merge(group, population.size / seen.trials)
            self.spawn(group, seen.step)
        weights, starts, likelihoods = self.weights[group], self.starts[group], self.likelihoods
        counts, totals = self.counts[seen.arm], self.totals[seen.arm]
        is_first = load(PLACES, RUNS) < int(starts[0] == 0)
        sizes = is_first * population.size + (1 - is_first) * population.switch_size
        rewards, sums = load(counts, RUNS), load(totals, RUNS)
        store(likelihoods, self.predict(rewards, sums, seen, scale, population, sizes))
        for i in range(RUNS):
            if starts[i] <= seen.step:
                counts[i] += seen.exposure
                totals[i] += seen.exposure * seen.value
                self.pulls[group, i] += seen.exposure
            elif i > 0:  # The reward is late, and belongs to whichever run came before this one.
                likelihoods[i] = likelihoods[i - 1]
        if seen.stale:
            return
        forecasts = by_rate(weights[0]) * likelihoods[0]
        for i in range(1, RUNS):
            forecasts += by_rate(weights[i]) * likelihoods[i]
        store(self.posterior, by_rate(self.posterior) * forecasts)
        scaling = 1 / forecasts
        for i in range(RUNS):
            store(weights[i], by_rate(weights[i]) * likelihoods[i] * scaling)

    @inlined
    def spawn(self, group: int, step: int) -> None:
        """One new run stands for all that began since the group's last reward."""
        weights, steps = self.weights[group], step - self.times[group]
        switched = one_minus_exp(by_rate(RATES) * steps)
        store(weights[NEWEST], switched)
        for i in range(NEWEST):
            store(weights[i], by_rate(weights[i]) * (1 - switched))
        self.starts[group, NEWEST], self.times[group] = self.times[group] + 1, step

    @vectorised
    def merge(self, group: int, prior_pulls: float) -> None:
        """Free the newest place. Young runs weigh little but must be kept to see a switch, so
        the cost is the smaller weight times the *cube* of the share of data that the two differ by.
        """
        weights, pulls, run_weights = self.weights[group], self.pulls[group], self.run_weights
        posterior = by_rate(self.posterior)
        for i in range(RUNS):
            run_weights[i] = 1e-100 + total(posterior * by_rate(weights[i]))
        place, least = 0, np.inf
        for i in range(NEWEST):
            gap = (abs(pulls[i] - pulls[i + 1]) + 1e-9) / (pulls[i] + prior_pulls)
            older, newer = run_weights[i], run_weights[i + 1]
            cost = gap * gap * gap * older * newer / (older + newer)
            if cost < least:
                place, least = i, cost
        store(weights[place], by_rate(weights[place]) + by_rate(weights[place + 1]))
        for i in range(place + 1, NEWEST):
            store(weights[i], by_rate(weights[i + 1]))
        lighter = place + (run_weights[place + 1] <= run_weights[place])
        drop(self.starts[group], lighter)
        drop(pulls, lighter)
        for arm in range(group, len(self.counts) if self.together else group + 1):
            drop(self.counts[arm], lighter)
            drop(self.totals[arm], lighter)

    @vectorised
    def forecast(self, arm: int, now: int, population: Population, mixture: Mixture) -> None:
        """A run's life is 1/rate, times the chance that the mean is newer than that run.

        For a switch that may have come since the last look, that is half the time since then.
        """
        group = 0 if self.together else arm
        weights, starts, priors = self.weights[group], self.starts[group], self.priors
        steps, posterior = max(now - self.times[group], 0), by_rate(self.posterior)
        ended = posterior * one_minus_exp(by_rate(RATES) * steps)
        newer, lasting = total(ended), posterior - ended
        unit, start = 1 / (self.rate * self.share), self.times[group] + 1.0
        lifetime = unit * newer * priors.check_lifetime
        mixture.add(newer, 0.0, 0.0, population.unseen_size, lifetime, start)
        for i in range(NEWEST, -1, -1):
            weight = total(lasting * by_rate(weights[i]))
            size = population.switch_size if starts[i] > 0 else population.size
            lifetime = unit * (newer + weight * priors.run_lifetime)
            mixture.add(weight, self.counts[arm, i], self.totals[arm, i], size, lifetime, starts[i])
            newer += weight

    @compiled
    def rescale(self, factor: float, floor: float) -> None:
        """The wins stay, and the rewards that they took are divided by the factor."""
        for arm in range(len(self.counts)):
            for i in range(RUNS):
                fewer = self.counts[arm, i] * (1 - 1 / factor)
                self.counts[arm, i] -= fewer
                self.totals[arm, i] -= fewer * floor


@jit
def drop(values: Floats, place: int) -> None:
    """Close the gap at `place`, and clear the newest place."""
    stays = load(PLACES, NEWEST) < place
    store(values, stays * load(values, NEWEST) + (1 - stays) * load(values[1:], NEWEST))
    values[NEWEST] = 0
