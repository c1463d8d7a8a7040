"""Give a learner a curve that was learnt elsewhere: on another range, or by an earlier release."""

import numpy as np

from agents.compiled import Floats
from agents.live.state import leaves
from agents.trackers.peak.basis import COUPLING, CURVE, LEVEL, SIZE, TREND, VELOCITY, design
from agents.trackers.peak.filter import COMBINED
from agents.trackers.peak.learner import Learner

POINTS = 65


def adopt(learner: Learner, mean: Floats, covariance: Floats, clock: int) -> None:
    """Carry on from this belief about the curve, its velocity and its trend.

    The learner must already hold the units, the noise and the size of the curve.
    """
    model, optimum, sample = learner.model, learner.optimum, learner.opening.sample
    for path, value in {"due": 0, "fitted": True, "explored": True}.items():
        leaves(learner.opening)[path].set(value)
    model.beliefs.means[COMBINED] = np.pad(mean, (0, SIZE - COUPLING))
    model.beliefs.covariances[COMBINED] = np.pad(covariance, (0, SIZE - COUPLING))
    model.restart(int(model.time))
    optimum.locate(model, clock)
    learner.probes.plan(model, optimum, False, learner.screen.sale_share())
    model.height.restart(optimum.height)
    learner.baseline.restart(sample.origin + sample.unit * optimum.height)


def move(learner: Learner, left: float, right: float, clock: int) -> None:
    """Describe the curve on a new window, in which the old one runs from `left` to `right`.

    The new curve is the prior, conditioned on agreeing with the old curve where the two overlap.
    """
    model, changes, ratio = learner.model, learner.model.changes, (right - left) / 2
    growth = min(1 / ratio, 3.0)
    changes.cubic, changes.waves = changes.cubic * growth**4, changes.waves * growth**2
    prior = changes.prior_variances()[:CURVE]
    prior[LEVEL] = 100 * changes.size() ** 2 + model.height.latest**2

    points = np.linspace(max(left, -1), min(right, 1), POINTS)
    new, old = design(points)[:, :CURVE], design((points - left) / ratio - 1)[:, :CURVE]
    slack = model.noise.variance / 30 + 1e-8 * prior[LEVEL]
    gain = np.linalg.solve(new * prior @ new.T + slack * np.eye(POINTS), new * prior).T
    change = np.zeros((COUPLING, COUPLING))
    change[:CURVE, :CURVE], change[VELOCITY, VELOCITY], change[TREND, TREND] = gain @ old, ratio, 1
    mean = change @ model.beliefs.means[COMBINED, :COUPLING]
    covariance = change @ model.beliefs.covariances[COMBINED, :COUPLING, :COUPLING] @ change.T
    covariance[:CURVE, :CURVE] += (np.eye(CURVE) - gain @ new) * prior

    learner.batch.clear()
    learner.ladder.clear()
    learner.opening.sample.clear()
    leaves(learner.trial)["open"].set(False)
    learner.probes.patrol_share = 0.0
    learner.whitener.restart()
    model.noise.restart(model.noise.count, model.noise.kurtosis)
    adopt(learner, mean, (covariance + covariance.T) / 2, clock)
