"""The way of a reward: through the screen and the baseline, into the opening or the filter."""

import math

import numpy as np

from agents.compiled import Constant, Floats, Scratch, Struct, compiled
from agents.compiled.hints import never_inline
from agents.trackers.peak.baseline import Baseline, Whitener
from agents.trackers.peak.basis import SIZE, dot, terms
from agents.trackers.peak.filter import COMBINED, SPARE, Filter
from agents.trackers.peak.ladder import Ladder
from agents.trackers.peak.minibatch import PRICES, MiniBatch
from agents.trackers.peak.opening import LAST, SETTLED, Opening
from agents.trackers.peak.optimum import Optimum
from agents.trackers.peak.priors import Priors
from agents.trackers.peak.probes import Probes
from agents.trackers.peak.rates import STEP
from agents.trackers.peak.screen import (
    BREAKDOWN,
    DISCARD,
    ORDINARY,
    RESCALED,
    SHIFT,
    SUSPECT,
    Screen,
)
from agents.trackers.peak.trial import Trial

NOTHING, UPDATE, REFIT = range(3)
DISORDER_MEMORY = 500.0
SHAPE_MEMORY = 1000
STEP_RISK = 0.03
"""A mini-batch ends when a step in the level has this chance of lying within it."""
AFTERMATH = 300
"""Noise that collapses within this many rewards of an outlier shows a change of units, unless a
new predictor of the level explains it."""


class Learner(Struct):
    """It knows prices as points of [-1, 1], and keeps the probes up to date with the belief."""

    priors: Constant[Priors]
    opening: Opening
    screen: Screen
    baseline: Baseline
    whitener: Whitener
    batch: MiniBatch
    model: Filter
    optimum: Optimum
    probes: Probes
    ladder: Ladder
    trial: Trial
    newest: int
    used: int
    """The latest step whose reward has come, now and at the latest decision. A reward of a step
    before `used` is out of order."""
    disorder: float
    """The recent share of such rewards."""
    restarts: int
    opened_at: int
    """How often a new opening has begun, and at which step the latest did."""
    shaped_at: int
    """The latest step at which the reward was clearly seen to depend on the price, or else 0."""
    ceiling: float
    """The most that a step without a sale may pay: 0 or, on a flat curve, any ordinary reward."""
    row: Scratch[Floats]

    def __init__(self, priors: Priors) -> None:
        self.priors, self.opening, self.screen = priors, Opening(priors), Screen(priors)
        self.baseline, self.whitener, self.batch = Baseline(priors), Whitener(), MiniBatch()
        self.model, self.optimum, self.probes = Filter(priors), Optimum(), Probes(priors)
        self.ladder, self.trial, self.row = Ladder(), Trial(), np.zeros(SIZE)

    @compiled
    def restart(self) -> None:
        """Begin a new opening. The old probes serve until it is fitted, and the rates stay."""
        self.opening.restart()
        self.batch.clear()
        self.trial.open = False
        self.model.changed_at = self.opened_at = self.newest
        self.restarts += 1

    @compiled
    def abandon(self) -> None:
        """Begin a new opening, with no probes to fall back on."""
        self.restart()
        self.probes.planned, self.probes.patrol_share = False, 0.0
        self.optimum.forget()
        self.ladder.clear()
        self.shaped_at, self.ceiling = 0, 0.0
        for k in range(SPARE + 1):
            self.model.beliefs.clear(k)

    @compiled
    def learn(self, x: float, reward: float, step: int, scattered: bool) -> int:
        """Take a reward in, and return the work that is now due."""
        never_inline()
        opening, batch = self.opening, self.batch
        age, self.newest = self.used - step, max(self.newest, step)
        self.disorder += ((age > 0) - self.disorder) / DISORDER_MEMORY
        if age > 0 and step < self.model.changed_at:
            return NOTHING  # It tells of a curve that is gone.
        i, error, z, value = -1, 0.0, 0.0, 0.0
        if opening.fitted:
            i = self.entry(x)
            error, z, value = self.measure(i, reward, step)
            if self.screen.is_placeholder(x, reward, z):
                opening.sample.retract(reward)
                return UPDATE if batch.size == PRICES else NOTHING
            self.trial.add(x, z, self.screen.sale_share())
        if opening.due > 0 and opening.add(x, reward, scattered):
            return REFIT
        if not opening.fitted:
            return NOTHING
        if age > 0:
            self.add_late(i, reward, step, age, error, z)
        urgent = age <= 0 and self.add(i, reward, step, error, z, value)
        urgent = urgent or batch.count * self.model.rates.per_step[STEP] > STEP_RISK
        ready = urgent or batch.size == PRICES or batch.ready(i, self.screen.sale_share())
        return UPDATE if ready and opening.fitted else NOTHING

    @compiled
    def entry(self, x: float) -> int:
        batch, model, i = self.batch, self.model, self.batch.find(x)
        if i == batch.size:
            forecast, variance = model.forecast(x)
            batch.open(x, forecast, variance, model.noise.at(x))
            for j in range(len(model.along)):
                batch.regressors[i, j] = model.along[j]
        return i

    @compiled
    def measure(self, i: int, reward: float, step: int) -> tuple[float, float, float]:
        """A reward's error, the same in standard deviations, and its value.

        Under a quick baseline they are those of its innovation, whose regressors are left in `row`.
        """
        batch, baseline, beliefs = self.batch, self.baseline, self.model.beliefs
        value = self.opening.sample.in_units(reward - baseline.season(baseline.chosen, step))
        error = value - batch.forecasts[i]
        if baseline.is_quick():
            terms(batch.points[i], self.row)
            value = self.whitener.innovations(self.row, value)
            error = value - dot(self.row, beliefs.means[COMBINED])
            batch.variances[i] = beliefs.variance(COMBINED, self.row)
        return error, error / math.sqrt(batch.noises[i] + batch.variances[i]), value

    @compiled
    def add(self, i: int, reward: float, step: int, error: float, z: float, value: float) -> bool:
        """Screen a reward and add it to the mini-batch. Tells whether the filter should run."""
        screen, whitener, batch = self.screen, self.whitener, self.batch
        quick = self.baseline.is_quick()
        starting = quick and whitener.count < 2
        verdict = ORDINARY if starting else screen.judge(batch.points[i], reward, z)
        if verdict == SHIFT and self.opening.explored and self.opening.due > SETTLED:
            self.opening.due = 0  # Its rewards are no longer of one curve.
        if verdict == SHIFT and quick and whitener.count > 8:
            whitener.restart()  # A step in the level.
            return False
        weight = 1.0
        if verdict == DISCARD or (verdict == SUSPECT and abs(z) > 2 * screen.threshold):
            weight = 0.0
            whitener.skip()
        elif quick:
            weight = whitener.advance(self.row, value, self.baseline.chosen)
        if verdict == SUSPECT:
            self.probes.recheck(batch.points[i])
            self.ladder.recheck(batch.points[i])
            error *= min(screen.threshold / abs(z), 1.0)
        if weight > 0:
            self.model.noise.learn_tails(z if verdict == ORDINARY else screen.threshold)
            batch.add(i, error, step, weight)
            if quick:
                batch.average_in(i, self.row, weight)
        switched = verdict != DISCARD and self.watch_level(i, reward, step)
        self.check_model()
        return switched or verdict != ORDINARY

    @compiled
    def add_late(self, i: int, reward: float, step: int, age: int, error: float, z: float) -> None:
        """Add a reward that is out of order, weighted by the chance that nothing has changed."""
        screen, batch, model = self.screen, self.batch, self.model
        weight = math.exp(-age * model.pace(screen.sale_share()) * model.rates.total())
        if abs(z) > screen.threshold and not (screen.sale_share() < 1 and screen.plausible(reward)):
            weight *= abs(z) < 2 * screen.threshold
            error *= screen.threshold / abs(z)
        if weight > 0.01 and not self.baseline.is_quick():
            batch.add(i, error, step, weight)

    @compiled
    def watch_level(self, i: int, reward: float, step: int) -> bool:
        """Let the baseline's predictors compete, and tell whether another has won.

        Rewards that are sparse or out of order show no level to predict.
        """
        baseline, noise, unit = self.baseline, self.model.noise, self.opening.sample.unit
        if self.screen.sale_share() < 1 or self.disorder > 0.25:
            switched, baseline.chosen = baseline.chosen > 0, 0
            return switched
        level = reward + unit * (self.optimum.height - self.batch.forecasts[i])
        variance = (self.batch.noises[i] + self.batch.variances[i]) * unit * unit
        before = baseline.chosen
        if not baseline.compare(level, step, variance, self.model.rates.per_step[STEP]):
            return False
        self.whitener.restart()
        ratio = baseline.mean_squares[baseline.chosen] / baseline.mean_squares[before]
        noise.count = min(noise.count, 32.0)
        if ratio < 0.1 and self.opening.due:
            self.opening.due = 1
        elif ratio < 0.1 and baseline.is_quick():
            self.restart()  # All that was learnt was blurred by the level.
        return True

    @compiled
    def check_model(self) -> None:
        """Start afresh if the rewards are no longer on the scale that the model has learnt."""
        screen, baseline = self.screen, self.baseline
        sample, height = self.opening.sample, self.optimum.height
        if screen.rescaled > RESCALED:
            screen.rescaled, self.model.noise.count = 0.0, 4.0
            explained = baseline.chosen_at and baseline.count - baseline.chosen_at < 3 * AFTERMATH
            shaken = screen.calm < AFTERMATH or screen.sale_share() < 1
            if shaken and not (explained or self.opening.due):
                self.restart()
        elif screen.outliers >= BREAKDOWN:
            self.restart()
        elif screen.calm > 0 and not screen.plausible(sample.origin + sample.unit * height):
            self.restart()  # The curve has swollen until nothing is an outlier.

    @compiled
    def is_shaped(self, memory: int) -> bool:
        return self.shaped_at > max(self.newest - memory, 0)

    @compiled
    def check_shape(self) -> None:
        """A flat curve may show only what visitors cost, with their rare sales left out as wild."""
        optimum, sample = self.optimum, self.opening.sample
        if optimum.depth(-4.0) > 0:
            self.shaped_at = self.newest
        sd = math.sqrt(self.model.noise.variance)
        flat = self.screen.sale_share() == 1 and optimum.depth(1.0) < sd
        self.ceiling = max(sample.origin + sample.unit * (optimum.height + 4 * sd), 0.0) * flat

    @compiled
    def work(self, task: int, clock: int) -> None:
        """Refit the opening or update the filter, and then plan the probes."""
        never_inline()
        opening, baseline, model, optimum = self.opening, self.baseline, self.model, self.optimum
        sample, first = opening.sample, not opening.fitted
        if task == REFIT:
            tie_share = opening.fit(model, baseline, self.whitener)
            model.restart(self.newest)
            self.screen.restart(tie_share, sample.origin - sample.unit, sample.origin + sample.unit)
            self.screen.previous = sample.previous
        elif self.batch.count > 0:
            locality = self.priors.neighbour_locality if optimum.on_same_hill else 1.0
            model.update(
                self.batch, optimum.peak, optimum.challenger, locality, self.screen.sale_share()
            )
        if baseline.is_quick() and not first:  # The filter no longer sees the level, so it is told.
            model.set_level(optimum.peak, sample.in_units(baseline.levels[baseline.chosen]))
        self.batch.clear()
        optimum.locate(model, clock)
        if not math.isfinite(optimum.height + optimum.slope_sd + model.noise.variance):
            self.abandon()  # Rewards of wildly different sizes have overflowed the filter.
            return
        if not (opening.due or self.is_shaped(SHAPE_MEMORY // 2)):
            self.check_shape()
        if opening.explored:
            self.ladder.plan(model, optimum)
            # Rewards that only repeat never end an opening.
            endless = opening.due > 0 and self.newest - self.opened_at > 2 * LAST
            self.screen.exact = self.ladder.planned and (endless or model.is_noiseless())
            self.probes.plan(model, optimum, opening.due > 0, self.screen.sale_share())
        if task == REFIT:
            model.height.restart(optimum.height)
        if first:
            baseline.restart(sample.origin + sample.unit * optimum.height)
